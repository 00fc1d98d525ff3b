"""Reading a table, and keeping a result with the inputs that gave it."""

import pytest
from playwright.sync_api import expect

from tests.browser.tool import Tool, as_text, linear_rows

ROWS = linear_rows(12, 3)
TABLE = as_text(["a", "b", "c", "y"], ROWS)
OTHER_ROWS = linear_rows(12, 3, seed=1)


def test_an_answer_to_earlier_data_is_never_shown(page):
    tool, held = Tool(page, "regression"), []
    tool.paste(TABLE)
    page.route("**/ols", lambda route: held.append(route))
    tool.set(method="ols")
    with page.expect_request("**/ols"):
        tool.button("Fit").click()
    expect(tool.view.get_by_text("Working…")).to_be_visible()
    with page.expect_event("requestfailed"):
        tool.start_paste(as_text(["d", "e", "f", "z"], OTHER_ROWS))
        page.unroute("**/ols")
    expect(tool.field("targets")).to_have_value("z")
    expect(tool.figure).to_have_count(0)
    expect(page.locator("#model-in-use")).to_contain_text("None yet")


def test_any_change_marks_the_result(page):
    tool = Tool(page, "regression")
    tool.paste(TABLE)
    tool.submit(method="ols")
    for change in (tool.tick("c").uncheck, tool.button("All").click, lambda: tool.set(method="ridge")):
        expect(tool.button("Download the model")).to_be_visible()
        change()
        expect(tool.outdated).to_be_visible()
        expect(tool.view.get_by_text("Download the model")).to_be_hidden()
        tool.submit()
    expect(tool.sentence).to_contain_text("Ridge")
    tool.open("Reading options")
    tool.set(decimal="point")
    expect(tool.figure).to_have_count(0)
    page.get_by_role("link", name="Predict", exact=True).click()
    expect(page.get_by_text("have changed since this fit")).to_be_visible()


def test_a_correction_keeps_every_choice_and_other_data_drops_the_settings(page):
    tool = Tool(page, "regression")
    tool.paste(TABLE)
    tool.open("Reading options")
    tool.set(decimal="point", method="ridge", penalty="7", targets="a")
    tool.tick("c").uncheck()

    tool.paste(TABLE + "5")
    for name, value in {"decimal": "point", "penalty": "7", "targets": "a"}.items():
        expect(tool.field(name)).to_have_value(value)
    expect(tool.tick("c")).not_to_be_checked()

    tool.paste(as_text(["a", "b", "c", "y"], OTHER_ROWS))
    for name, value in {"decimal": "", "penalty": "", "targets": "a"}.items():
        expect(tool.field(name)).to_have_value(value)
    expect(tool.tick("c")).not_to_be_checked()

    tool.paste(as_text(["a", "e", "c", "z"], ROWS))
    expect(tool.field("targets")).to_have_value("z")
    expect(tool.tick("c")).to_be_checked()


def test_nothing_carries_over_to_the_example(page):
    tool = Tool(page, "regression")
    tool.paste("a;y\n1,000;2\n2,500;3\n3,100;5")
    tool.submit()
    expect(tool.error).to_contain_text("Set “Decimal mark”")
    tool.set(decimal="comma", method="pls", components="1")
    tool.button("Load an example").click()
    expect(tool.sentence).to_contain_text("PLS with 2 components, chosen by cross-validation")
    expect(tool.field("decimal")).to_have_value("")


def test_a_file_in_any_encoding_is_named_and_previewed(page):
    text = "Größe;Länge;Preis\n" + "".join(f"{row},5;{row * row % 7};{3 * row}\n" for row in range(1, 9))
    tool = Tool(page, "regression")
    tool.choose_file("Häuser.csv", f"Erhebung 2024\n{text}".encode("utf-16"))
    expect(tool.view).to_contain_text("Häuser.csv: 8 rows and 3 columns.")
    expect(tool.view).to_contain_text("semicolons between cells, a decimal comma")
    expect(tool.listing("Columns").locator("tbody tr").first).to_contain_text("Größenumbers01.52.5")
    expect(tool.listing("Left out, as not observations")).to_contain_text("Erhebung 2024")


def test_a_dropped_file(page):
    tool = Tool(page, "tables")
    script = "text => { const data = new DataTransfer(); data.items.add(new File([text], 'a.csv')); return data }"
    tool.view.dispatch_event("drop", {"dataTransfer": page.evaluate_handle(script, TABLE)})
    expect(page.get_by_text("a.csv: 12 rows and 4 columns.")).to_be_visible()


@pytest.mark.parametrize(("others", "target"), [(["octane"], "octane"), (["fat", "water"], "")])
def test_a_wavelength_is_not_guessed_as_the_target(page, others, target):
    names = others + [f"nm{900 + 2 * step}" for step in range(30)]
    tool = Tool(page, "regression")
    tool.paste(as_text(names, linear_rows(8, len(names) - 1)))
    expect(tool.field("targets")).to_have_value(target)


def test_errors_list_the_bad_cells_and_scroll_into_view(page):
    page.set_viewport_size({"width": 360, "height": 500})
    tool = Tool(page, "regression")
    rows = [[*row] for row in ROWS]
    rows[2][0], rows[7][1] = "set header", "8.z"
    tool.paste(as_text(["a", "b", "c", "y"], rows))
    tool.submit()
    for words in ("'set header' in column 'a' on line 4", "'8.z' in column 'b' on line 9", "tick “category”"):
        expect(tool.error).to_contain_text(words)
    expect(tool.error).to_be_in_viewport()

    for content, cause in [(b"PK\x03\x04\x00\xff", "The file is a damaged workbook"), (b"", "The file is empty")]:
        tool.choose_file("data.xlsx", content)
        expect(tool.error).to_contain_text(cause)
        expect(tool.field("csv")).to_have_attribute("aria-invalid", "true")
