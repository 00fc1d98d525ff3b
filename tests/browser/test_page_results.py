"""A result, and each of its buttons, belongs to the inputs that gave it. What it says is true."""

import json
import os
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.tool import Tool, as_text, linear_rows, upload

NAMES = ["a", "b", "c", "y"]
TABLE = as_text(NAMES, linear_rows(12, 3))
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


def test_a_file_that_was_saved_again_is_noticed(page, tmp_path):
    file = tmp_path / "shops.csv"
    file.write_text(TABLE)
    tool = Tool(page, "regression")
    tool.view.get_by_label("Choose a file").set_input_files(file)
    tool.wait_until_read()
    tool.submit(method="ols")
    file.write_text(TABLE + "\n1,1,1,1")
    os.utime(file, (0, file.stat().st_mtime + 5))
    tool.submit()
    expect(tool.error).to_contain_text("shops.csv has changed")
    expect(tool.figure).to_have_count(0)
    tool.view.get_by_label("Choose a file").set_input_files(file)
    tool.submit()
    expect(tool.result).to_contain_text("From 13 rows")


def test_predict_new_rows_uses_the_fit_that_it_stands_under(page):
    tool = Tool(page, "regression")
    tool.paste(TABLE)
    tool.submit(method="ols")
    other = json.dumps(tool.post("ridge", csv=TABLE, targets=["a"])["model"]).encode()
    page.get_by_label("Open a saved model").set_input_files(upload("other.json", other))
    in_use = page.locator("#model-in-use")
    expect(in_use).to_contain_text("other.json")
    tool.submit()
    expect(in_use).to_contain_text("other.json")
    tool.button("Predict new rows").click()
    expect(in_use).to_contain_text("Least squares for y")


def test_with_a_test_share_the_headlines_buttons_hold_the_headlines_model(page):
    tool = Tool(page, "regression")
    tool.paste(as_text(NAMES, linear_rows(30, 3)))
    tool.open("More options")
    tool.submit(test_fraction="20%")
    compared = json.loads(tool.run_curl())
    (best,) = (each for each in compared["methods"] if each["method"] == compared["best"])
    assert json.loads(tool.download(tool.button("Download the model"))) == best["model"]
    assert json.loads(tool.download(tool.button("Download this fit")))["uncertainty"]["n_rows"] == 30
    expect(tool.sentence).to_contain_text("That beats the mean")
    expect(tool.sentence).to_contain_text("Trust the test error")


def test_the_verdict_on_noise_and_on_a_relation_that_turns_round(page):
    tool = Tool(page, "regression")
    tool.paste(as_text(NAMES, np.random.default_rng(0).normal(size=(30, 4)).round(2)))
    tool.submit()
    expect(tool.figure).to_have_text("No method clearly beats the mean")

    rows = np.array(linear_rows(40, 3))
    rows[32:, -1] *= -1
    tool.paste(as_text(NAMES, rows))
    tool.open("More options")
    tool.submit(test_fraction="20%", cv__method="forward")
    expect(tool.figure).to_contain_text("does not beat the mean on the test rows")
    expect(tool.sentence).not_to_contain_text("within one standard error")


def test_a_mistyped_value_that_lets_the_mean_win_is_named(page):
    rows = linear_rows(40, 3)
    rows[7][-1] = 4000
    tool = Tool(page, "regression")
    tool.paste(as_text(NAMES, rows))
    tool.submit()
    expect(tool.figure).to_have_text("No method clearly beats the mean")
    expect(tool.result.locator(".warning", has_text="line 9")).to_have_count(1)
    tool.press("Leave out line 9")
    expect(tool.figure).to_contain_text("does best")


def test_rounding_is_not_shown_as_a_share_explained(page):
    Tool(page, "regression")
    script = "async (values) => { const { explained } = await import('./static/shared/format.js');"
    shown = page.evaluate(script + " return values.map((each) => explained(each)) }", [4e-16, -4e-16, 2e-5, None])
    assert shown == ["0%", "0%", "0.00200%", "–"]


def test_a_curve_over_calendar_years_is_printed_so_that_it_gives_its_forecast(page):
    rows = [[year, round(50 + 0.7 * (year - 2000) ** 3 + (year % 3) / 100, 2)] for year in range(2005, 2021)]
    tool = Tool(page, "regression")
    tool.paste(as_text(["year", "sales"], rows))
    tool.submit(method="curves", x_column="year", x_new="2022")
    expect(tool.result).to_contain_text("For sales it forecasts 7503.6")
    formula, r_squared = re.fullmatch(r"y = (.*)\. Its R² is (.*)\.", tool.sentence.text_content()).groups()
    assert eval(formula.replace("^", "**").replace("·", "*"), {"x": 2022}) == pytest.approx(7503.6, abs=0.1)
    assert r_squared.startswith("99.9999")


def test_a_lasso_names_the_rows_that_it_flags_and_says_what_it_does_not_check(page):
    tool = Tool(page, "regression")
    tool.paste(as_text(NAMES, linear_rows(30, 3)))
    tool.submit(method="lasso", penalty="1.2e1")
    tool = Tool(page, "predict")
    tool.paste("shop,a,b,c\nLeeds,0,0,99\nYork,99,0,0\nHull,0,1,0")
    tool.submit()
    expect(tool.sentence).to_contain_text("A lasso's flags check only the terms that it kept")
    expect(tool.result).to_contain_text("The flags are on York (line 3).")


def test_a_total_among_new_rows_can_be_left_out_of_their_score(page):
    tool = Tool(page, "regression")
    tool.paste(TABLE)
    tool.submit(method="ols")
    tool = Tool(page, "predict")
    rows = [[f"shop {at}", *row] for at, row in enumerate(OTHER_ROWS)]
    tool.paste(as_text(["shop", *NAMES], [*rows, ["Total", 9, 9, 9, 90]]))
    tool.submit()
    tool.press("Leave out line 14")
    expect(tool.figure).to_have_text("12 rows predicted")
    expect(tool.answers).to_have_text(["Leave out line 14"])


def test_a_cut_answer_is_called_that_and_can_be_asked_for_again(page):
    tool = Tool(page, "regression")
    tool.paste(TABLE)
    page.route("**/ols", lambda route: route.fulfill(content_type="application/json", body='{"model": {"'), times=1)
    tool.submit(method="ols")
    expect(tool.error).to_contain_text("cut off")
    tool.press("Try again")
    expect(tool.figure).to_contain_text("Held-out error")
