"""A typed number is read as it was meant, or the page asks."""

import pytest
from playwright.sync_api import expect

from tests.browser.tool import Tool, as_text, linear_rows

READ = """async (cases) => {
  const { READERS } = await import("./static/shared/typed.js");
  const read = (type, text) => READERS[type](text, "alpha");
  return cases.map(([type, text]) => {
    try {
      return read(type, text);
    } catch ({ remedies }) {
      return { asks: remedies.map(({ retype }) => read(type, text.replace(...retype))) };
    }
  });
}"""
IN_ANY_LANGUAGE = [
    ("number", "−2,5", -2.5),
    ("number", "2.14", 2.14),
    ("number", "0.025", 0.025),
    ("numbers", "2025,2026 2027", [2025, 2026, 2027]),
    ("number", "1.234,5", 1234.5),
    ("number", "1,000,000", 1e6),
    ("number", "1,2,3", {"asks": []}),
    *[("count", text, 20_000) for text in ("20,000", "20.000", "20 000")],
    ("share", "2,5 %", 0.025),
    ("share", "5", {"asks": [0.05]}),
    ("share", "97,5", {"asks": [0.025, 0.975]}),
    ("numbers", "2025,2026", [2025, 2026]),
    ("numbers", "1,2,3", [1, 2, 3]),
    ("numbers", "1,5; 2,5", [1.5, 2.5]),
    ("numbers", "1,5", {"asks": [[1, 5], [1.5]]}),
    ("shares", "0.05,0.01", [0.05, 0.01]),
    ("shares", "0,05", [0.05]),
    ("integers", "10, 20,000", [10, 20_000]),
    ("cells", "-99,99", {"asks": [["-99,99"], ["-99", "99"]]}),
    ("cells", '"-99,99"; n/a,-1', ["-99,99", "n/a", "-1"]),
]


@pytest.mark.parametrize(
    ("page", "decimal", "doubtful"), [("en-US", "2.145", "2,145"), ("de-DE", "2,145", "2.145")], indirect=["page"]
)
def test_how_typed_numbers_are_read(page, decimal, doubtful):
    Tool(page, "predict")
    cases = [*IN_ANY_LANGUAGE, ("number", decimal, 2.145), ("number", doubtful, {"asks": [2145, 2.145]})]
    assert page.evaluate(READ, [list(case) for case in cases]) == [expected for *_, expected in cases]


def test_a_mark_with_a_decimal_comma_is_one_mark(page):
    rows = [[-99.99 if at < 4 else a, *rest] for at, (a, *rest) in enumerate(linear_rows(30, 2))]
    tool = Tool(page, "regression")
    tool.paste(as_text(["a", "b", "y"], rows, ";").replace(".", ","))
    tool.open("Reading options")
    tool.submit(method="ols", missing="-99,99")
    tool.press("The one value -99,99")
    expect(tool.result).to_contain_text("From 26 rows (4 left out)")


@pytest.mark.parametrize("typed", ["95", "95%", "0.95"])
def test_a_confidence_level_is_offered_as_one(page, typed):
    tool = Tool(page, "lookup")
    tool.submit(alpha=typed)
    tool.press("Use 95% confidence, which is α = 5%")
    expect(tool.figure).to_have_text("2.14479")
    expect(tool.field("alpha")).to_have_value("5%")


def test_a_probability_short_of_1_is_not_shown_as_1(page):
    tool = Tool(page, "testing")
    tool.paste("p\n0.9999997\n1")
    tool.submit()
    expect(tool.listing("Tests").locator("tbody td:nth-of-type(1)")).to_have_text(["0.9999997", "1.000"])


def test_nothing_is_called_certain_that_only_rounds_to_1(page):
    expect(Tool(page, "lookup?find=p-value&distribution=chi2&df=10&statistic=0.001").sentence).to_contain_text(
        "just under 1"
    )
    expect(Tool(page, "power?find=power&n=20000").figure).to_have_text("Power over 99.9999%")


def test_a_refused_level_is_offered_as_confidence_and_a_listed_value_is_named_by_its_label(page):
    tool = Tool(page, "sequential")
    tool.submit(alpha="0,95")
    tool.press("Use 95% confidence, which is α = 5%")
    expect(tool.figure).to_contain_text("2.024")
    tool.field("spacing").select_option(index=1)
    tool.submit(information="60% 30% 100%")
    expect(tool.error).to_contain_text("Value 2 of “")
