"""An answer is a change to a control. It is listed while the form bears it out, and goes with what it was about."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.tool import Tool, as_text, linear_rows, workbook

NAMES, ROWS = ["a", "b", "c", "y"], linear_rows(40, 3)
IN_TIME_ORDER = "Take the rows to be in time order"


def with_cells(column, value, rows):
    changed = [[*row] for row in ROWS]
    for row in rows:
        changed[row][column] = value
    return changed


def test_an_answer_is_not_listed_above_folds_that_belie_it(page):
    tool = Tool(page, "regression")
    tool.paste(as_text(NAMES, np.random.default_rng(0).normal(size=(120, 4)).cumsum(axis=0).round(2)))
    tool.submit(method="ridge")
    expect(tool.result).to_contain_text("held out in stretches of neighbouring rows")
    tool.press(IN_TIME_ORDER)
    expect(tool.answers).to_have_text([IN_TIME_ORDER])
    tool.open("More options")
    tool.submit(cv__method="kfold")
    expect(tool.result).to_contain_text("held out at random")
    expect(tool.answers).to_have_count(0)

    tool.press("Use the default folds")
    tool.press("Shuffle the rows")
    expect(tool.answers).to_have_text(["Shuffle the rows"])


def test_rows_that_were_left_out_for_a_logarithm_are_counted_and_come_back_without_it(page):
    rows = np.add(ROWS, [9, 9, 9, 0])
    rows[[3, 5], 2] = 0
    rows[20, 3] += 9
    tool = Tool(page, "regression")
    tool.paste(as_text(NAMES, rows.round(2)))
    tool.open("More options")
    tool.button("Add: Logarithm").click()
    tool.submit(method="ols")
    tool.press(tool.remedies)
    expect(tool.result).to_contain_text("From 38 rows (2 left out)")
    tool.press("Refit without these rows")
    tool.button("Remove").click()
    expect(tool.cleared).to_contain_text("can't be transformed (2); Leave out line 22")
    tool.submit()
    expect(tool.result).to_contain_text("From 40 rows and")
    expect(tool.answers).to_have_count(0)


def test_outlying_rows_come_back_for_another_target(page):
    tool = Tool(page, "regression")
    tool.paste(as_text(NAMES, with_cells(3, ROWS[7][3] + 9, [7])))
    tool.submit(method="ols")
    tool.press("Refit without these rows")
    tool.submit(method="ridge")
    assert tool.sent()["exclude_rows"] == [7]
    tool.submit(targets="c")
    assert "exclude_rows" not in tool.sent()


def test_a_guessed_target_is_fixed_once_it_is_fitted(page):
    tool = Tool(page, "regression")
    tool.paste(as_text(NAMES, with_cells(3, -99.99, range(24))))
    tool.submit(method="ols")
    tool.press(tool.remedies.filter(has_text="missing"))
    assert tool.sent()["targets"] == ["y"]
    expect(tool.result).to_contain_text("From 16 rows (24 left out)")


def test_an_answer_does_not_tick_what_the_user_unticked(page):
    rows = with_cells(2, "lost", [4])
    rows[9][0] = "lost"
    tool = Tool(page, "regression")
    tool.paste(as_text(NAMES, rows))
    tool.tick("c").uncheck()
    tool.submit(method="ols")
    tool.press(tool.remedies.filter(has_text="missing"))
    assert tool.sent()["exclude"] == ["c"]


def test_another_table_under_the_same_name_starts_afresh_and_a_mended_one_does_not(page):
    table = as_text(NAMES, ROWS)
    typed = {"lines": "1:21", "decimal": "point", "components": "1"}
    tool = Tool(page, "regression")
    tool.choose_file("data.csv", table.encode())
    tool.open("Reading options")
    tool.submit(method="pls", **typed)
    for content, kept in [
        (table + "5", typed),
        (table + "\n1,1,1,1", typed | {"lines": ""}),
        (as_text(NAMES, linear_rows(90, 3, seed=1)), dict.fromkeys(typed, "")),
    ]:
        tool.choose_file("data.csv", content.encode())
        expect(tool.figure).to_have_count(0)
        tool.submit()
        assert {name: tool.field(name).input_value() for name in typed} == kept
    expect(tool.result).to_contain_text("From 90 rows")

    tool.choose_file("data.xlsx", workbook(data=[NAMES, *ROWS]))
    tool.submit(lines="1:21")
    tool.choose_file("data.xlsx", workbook(data=[NAMES, *ROWS, *ROWS[:1]]))
    expect(tool.field("lines")).to_have_value("")


def test_the_number_of_tests_and_their_df_go_with_their_table(page):
    tool = Tool(page, "testing")
    tool.paste("name,t\nvalue,3.1\nsize,2.9")
    tool.open("More options")
    tool.submit(tests="10", df="4")
    tool.paste("factor,t\na,3.3\nb,3.5\nc,4")
    expect(tool.cleared).to_contain_text("Tests tried in all: 10; Degrees of freedom: 4")
    tool.submit()
    expect(tool.figure).to_have_text("3 of 3 survive")


def test_a_double_click_answers_one_question(page):
    tool = Tool(page, "regression")
    tool.paste(as_text(NAMES, ROWS))
    remedies = [{"description": "Without a", "fields": {"exclude": ["a"]}}]
    problem = {"code": "new_doubt", "detail": "Which is it?", "remedies": remedies}
    page.route("**/ols", lambda route: route.fulfill(status=422, json=problem), times=2)
    page.clock.install()
    tool.submit(method="ols")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 10)
    tool.press("Without a")
    tool.remedies.click(force=True)
    expect(tool.answers).to_have_count(1)
    page.clock.run_for(600)
    expect(tool.remedies).to_be_enabled()


def test_no_answer_is_forgotten_once_the_service_answers(page):
    for path, address, act in [
        ("**/v1/tables", "lookup", lambda tool: None),
        ("**/columns", "regression", lambda tool: tool.paste(as_text(NAMES, ROWS))),
    ]:
        page.route(path, lambda route: route.abort())
        act(tool := Tool(page, address))
        expect(tool.error).to_contain_text("did not answer")
        page.unroute(path)
        tool.press("Try again")
        expect(tool.view.locator(".figure, .preview:visible")).to_have_count(1)
        expect(tool.error).to_have_count(0)


def test_a_file_is_said_to_be_read(page):
    tool, held = Tool(page, "regression"), []
    page.route("**/columns", lambda route: held.append(route))
    with page.expect_request("**/columns"):
        tool.start_paste(as_text(NAMES, ROWS))
    expect(tool.view.get_by_text("Reading the pasted table…")).to_be_visible()
    page.unroute("**/columns")
    expect(tool.view.get_by_text("40 rows and 4 columns.")).to_be_visible()


def test_a_fitted_target_stays_out_of_the_diagnosis(page):
    tool = Tool(page, "regression")
    tool.paste(as_text(["a", "b", "y"], linear_rows(30, 2)))
    tool.submit(method="ols")
    tool.submit(method="collinearity")
    expect(tool.figure).to_have_text("Weak collinearity")
    expect(tool.field("targets")).to_have_value("y")


def test_rows_are_numbered_as_the_service_s_messages_number_them(page):
    frame = pd.DataFrame(linear_rows(30, 2), columns=["a", "b", "y"])
    file = frame.assign(a=frame.a.mask(frame.index == 4)).to_parquet()
    tool = Tool(page, "regression")
    tool.choose_file("rows.parquet", file)
    tool.submit(method="ols")
    tool.press("Predict new rows")
    tool = Tool(page, "predict")
    tool.choose_file("rows.parquet", file)
    tool.submit()
    expect(tool.result).to_contain_text("There is no result for row 4 (counting from 0).")
    row = tool.csv("Predictions")[5]
    assert (row[0], "row 4 (counting from 0)" in row[-1]) == ("4", True)

    tool = Tool(page, "testing")
    tool.paste("p\n0.01\n\nNA\n0.003\n0.5")
    tool.submit()
    assert [row[:2] for row in tool.csv("Tests")] == [
        ["Line", "p"],
        ["2", "0.01"],
        ["3", ""],
        ["4", ""],
        ["5", "0.003"],
        ["6", "0.5"],
    ]
