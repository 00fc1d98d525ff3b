"""Series and panels: the user names the time and the entity, and the result says what was held out."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.tool import Tool, as_text, linear_rows


def panel():
    random = np.random.default_rng(0)
    firm, week = np.divmod(random.permutation(240), 20)
    effect = random.normal(size=12)[firm] + random.normal(size=20)[week]
    price = (effect + random.normal(size=240)).round(3)
    sales = (3 * effect - price + 0.2 * random.normal(size=240)).round(3)
    return as_text(["firm", "week", "price", "sales"], zip(firm + 101, week + 1, price, sales, strict=True))


def test_the_time_and_the_entity_set_the_folds_and_are_features_only_if_ticked(page):
    tool = Tool(page, "regression")
    tool.paste(panel())
    tool.submit(method="ridge", entity_column="firm")
    expect(tool.result).to_contain_text("held out with the rest of their firm")
    tool.submit(time_column="week")
    expect(tool.result).to_contain_text("1 feature of the pasted table. Rows are held out in time order by week")
    tool.tick("week").check()
    tool.submit()
    assert json.loads(tool.run_curl())["model"]["feature_names"] == ["week", "price"]


def test_absorbed_effects_give_the_slope_of_dummy_variables(page):
    tool = Tool(page, "regression")
    tool.paste(panel())
    tool.submit(method="ols", absorb__0="firm", absorb__1="week")
    (fit,) = tool.post("ols", csv=panel(), targets=["sales"], categorical=["firm", "week"])["fits"]
    _, (name, slope, _, error, *_) = tool.csv("Coefficients")
    assert (name, float(slope), float(error)) == pytest.approx(("price", fit["estimates"][-1], fit["std_errors"][-1]))
    expect(tool.figure).to_have_text(f"Within R² {tool.figures()['within_r_squared']:.1%}")


def test_the_verdict_on_a_series_is_against_its_last_value(page):
    tool = Tool(page, "regression")
    walks = np.random.default_rng(1).normal(size=(100, 3)).cumsum(axis=0).round(2)
    for rows, headline in [(walks, "No method clearly beats the last value"), (linear_rows(100, 2), "does best")]:
        tool.paste(as_text(["year", "a", "b", "y"], [[1901 + at, *row] for at, row in enumerate(rows)]))
        if not tool.field("test_fraction").is_visible():
            tool.open("More options")
        tool.submit(time_column="year", test_fraction="20%")
        expect(tool.figure).to_contain_text(headline)
        expect(tool.result).to_contain_text("The test has 20 other rows, the latest: lines 82 to 101.")
    expect(tool.sentence).to_contain_text("That beats the mean and the last value")


def test_the_choice_stands_when_the_test_rows_favour_another_method(page):
    rows = np.array(linear_rows(60, 3))
    rows[48:, -1] *= -1
    tool = Tool(page, "regression")
    tool.paste(as_text(["a", "b", "c", "y"], rows))
    tool.open("More options")
    tool.submit(test_fraction="20%", cv__method="forward")
    expect(tool.sentence).to_contain_text("The test rows favour the mean")
    expect(tool.sentence).to_contain_text("The choice of the folds stands, because")


def test_years_are_labelled_as_years(page):
    tool = Tool(page, "regression")
    tool.paste(as_text(["year", "sales"], [[2018 + at, sales] for at, sales in enumerate([3, 4.4, 6.1, 7.2, 9.9])]))
    tool.submit(method="curves", x_column="year", x_new="2023")
    (plot,) = json.loads(tool.run_curl())["plots"]
    assert re.findall(r">(20\d\d[^<]*)<", plot["svg"]) == [str(year) for year in range(2018, 2024)]


def test_the_last_value_that_predicts_is_the_latest_and_not_that_before_the_test(page):
    walks = np.random.default_rng(1).normal(size=(100, 3)).cumsum(axis=0).round(2)
    tool = Tool(page, "regression")
    tool.paste(as_text(["year", "a", "b", "y"], [[1901 + at, *row] for at, row in enumerate(walks)]))
    tool.open("More options")
    tool.submit(test_fraction="20%")
    assert {"last_test_rmse", "ridge_cv_rmse"} <= tool.figures().keys()
    model = json.loads(tool.download(tool.button("Download the model")))
    assert (model["method"], model["equations"][0]["intercept"]) == ("last", walks[-1, -1])


def test_one_period_of_test_rows_is_said_to_be_too_few(page):
    tool = Tool(page, "regression")
    tool.paste(as_text(["week", "a", "b", "y"], [[at // 5, *row] for at, row in enumerate(linear_rows(100, 2))]))
    tool.open("More options")
    tool.submit(time_column="week", test_fraction="5%")
    expect(tool.sentence).to_contain_text("too few to test its lead over the mean and the last value")
