"""Each remedy is a button. What it sets can be seen and undone, and goes when its data goes."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.tool import HOSTILE, Tool, as_text, linear_rows

NAMES, ROWS = ["a", "b", "c", "y"], linear_rows(24, 3)
TABLE = as_text(NAMES, ROWS)


def shops(rows):
    return as_text(["shop", *NAMES], [[f"shop {at}", *row] for at, row in enumerate(rows)])


def refuse_once(page, operation, fields):
    problem = {"code": "new_doubt", "detail": "Which is it?", "remedies": [{"description": HOSTILE, "fields": fields}]}
    page.route(f"**/{operation}", lambda route: route.fulfill(status=422, json=problem), times=1)


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({"penalty": 3, "cv": {"method": "forward", "folds": 4}}, {"penalty": "3", "cv.folds": "4"}),
        ({"missing": ["-9", "n, a"], "targets": ["c"]}, {"missing": '-9, "n, a"', "targets": "c"}),
        ({"exclude": ["a"], "transforms": [{"kind": "polynomial", "degree": 3}]}, {"degree": "3"}),
        ({"intercept": False, "cv": {"method": "kfold", "seed": 7}, "select": None}, {}),
    ],
)
def test_a_remedy_may_set_any_field(page, fields, shown):
    tool = Tool(page, "regression")
    tool.paste(TABLE)
    tool.submit(method="ridge")
    before = tool.sent()
    refuse_once(page, "ridge", fields)
    tool.submit()
    tool.press(HOSTILE)
    assert tool.sent() == {name: value for name, value in (before | fields).items() if value is not None}
    expect(tool.answers).to_have_text([HOSTILE])
    for name, text in shown.items():
        expect(tool.field(name)).to_have_value(text)

    tool.press(f"Undo: {HOSTILE}")
    tool.submit()
    assert tool.sent() == before
    expect(tool.answers).to_have_count(0)


def test_an_answer_gives_way_to_a_control_that_the_user_sets(page):
    tool = Tool(page, "regression")
    tool.paste(TABLE)
    refuse_once(page, "ols", {"cv": {"method": "kfold", "seed": 7}})
    tool.submit(method="ols")
    tool.press(HOSTILE)
    tool.open("More options")
    tool.submit(cv__method="loo")
    assert tool.sent()["cv"] == {"method": "loo"}
    expect(tool.answers).to_have_count(0)


def test_a_refit_without_outlying_rows_lasts_until_the_table_changes(page):
    rows = [[*row] for row in ROWS]
    rows[7][-1] += 50
    tool = Tool(page, "regression")
    tool.paste(shops(rows))
    tool.submit(method="ols")
    warning = tool.result.locator(".warning", has_text="typing errors: shop 7 (line 9)")
    tool.press(warning.get_by_role("button", name="Refit without these rows"))
    assert tool.sent()["exclude_rows"] == [7]
    expect(tool.result).to_contain_text("From 23 rows (1 left out)")

    tool.paste(shops(rows).replace("\nshop 3,", "\nshop 3b,0,0,0,0\nshop 3,"))
    expect(tool.cleared).to_contain_text("Leave out shop 7 (line 9)")
    tool.submit()
    expect(tool.result).to_contain_text("From 25 rows")


def test_a_refit_without_a_dominant_row(page):
    tool = Tool(page, "regression")
    tool.paste(shops([*ROWS[:9], [40, 30, 50, 60], *ROWS[9:]]))
    tool.submit(method="ols")
    tool.press("Leave out line 11 ('shop 9')")
    assert tool.sent()["exclude_rows"] == [9]
    expect(tool.answers).to_have_text(["Leave out line 11 ('shop 9')"])


WITH_NINES = as_text(NAMES, [[-99.99 if at % 8 == 0 else a, *rest] for at, (a, *rest) in enumerate(ROWS)])
WITH_COUNTER = as_text(["run", *NAMES], [[at + 1, *row] for at, row in enumerate(ROWS)])
DOUBTS = {
    "doubtful_rows": shops(ROWS) + "\nTotal,9,9,9,9",
    "doubtful_column": WITH_COUNTER,
    "doubtful_value": WITH_NINES,
    "similar_levels": as_text(["g", *NAMES], [["xXz"[at % 3], *row] for at, row in enumerate(ROWS)]),
    "second_table": f"{TABLE}\n\nLast year\n{as_text(NAMES, linear_rows(15, 3, seed=1))}",
    "doubtful_decimal": "a;y\n" + "".join(f"{at % 5 + 1},{at}00;{at * at}\n" for at in range(1, 10)),
}


@pytest.mark.parametrize("code", DOUBTS)
def test_each_of_the_services_doubts_is_asked_and_each_answer_gives_its_fit(page, code):
    tool = Tool(page, "regression")
    request = {"csv": DOUBTS[code], "targets": ["y"]}
    problem = tool.post("ols", **request)
    assert problem["code"] == code
    tool.paste(TABLE)
    tool.set(method="ols")
    tool.paste(DOUBTS[code])
    for remedy in problem["remedies"]:
        tool.submit()
        expect(tool.error).to_have_text(problem["detail"])
        tool.press(remedy["description"])
        on_page, expected = (tool.post("ols", **body) for body in (tool.sent(), request | remedy["fields"]))
        assert on_page["model"]["equations"] == expected["model"]["equations"]
        tool.press(f"Undo: {remedy['description']}")


def test_a_list_of_features_does_not_settle_a_doubt_about_another_column(page):
    spectrum = [f"nm{900 + 2 * step}" for step in range(20)]
    rows = [[at + 1, 7 * at % 31, *row] for at, row in enumerate(linear_rows(30, 21))]
    tool = Tool(page, "regression")
    tool.paste(as_text(["run", "shop_id", "water", *spectrum, "fat"], rows))
    expect(tool.tick("run")).to_have_js_property("indeterminate", True)
    tool.tick("shop_id").check()
    tool.button("All").click()
    tool.submit(method="pls", targets="fat")
    tool.press("Leave out “run”")
    assert tool.sent()["features"] == ["shop_id", "water", *spectrum]
    expect(tool.result).to_contain_text("Beside the spectrum, the features include “water”.")


@pytest.mark.parametrize("page", ["de-DE"], indirect=True)
def test_where_decimals_have_commas_a_point_in_a_paste_may_separate_thousands(page):
    rows = [[60 + 7 * at % 40, f"{176 + 9 * at}.600"] for at in range(12)]
    tool = Tool(page, "regression")
    tool.paste(as_text(["Fläche", "Preis"], rows, "\t"))
    tool.press("Points separate thousands: 176.600 is 176600")
    expect(tool.listing("Columns")).to_contain_text("176600")
    expect(tool.field("decimal")).to_have_value("comma")

    tool.paste(TABLE.replace(",", "\t"))
    expect(tool.listing("Columns")).to_be_visible()
    expect(tool.answers).to_have_count(0)


def test_which_column_of_tests_is_asked(page):
    tool = Tool(page, "testing")
    tool.paste("name,t,Wahrscheinlichkeit\na,2.9,0.0441\nb,2.6,0.06\nc,0.4,0.7096")
    tool.submit(method="holm")
    tool.press(tool.remedies.filter(has_text="Wahrscheinlichkeit").first)
    expect(tool.figure).to_have_text("0 of 3 survive")
    expect(tool.field("values")).to_have_value(re.compile("p_column.*Wahrscheinlichkeit"))
