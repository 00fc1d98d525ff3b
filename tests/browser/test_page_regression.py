"""From a table to a result that can be taken away. The page's numbers must be the API's."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.tool import HOSTILE, Tool, as_text, linear_rows, upload, workbook

NAMES = [HOSTILE, "it's $HOME; @x", "Größe\n(cm)", "y"]
ROWS = linear_rows(30, 3)
TABLE = as_text(["a", "b", "c", "y"], ROWS)


def test_from_a_workbook_to_the_best_method_and_predictions_with_intervals(page, tmp_path):
    new_rows = [["Zoë", 0.5, 0.1, 0], ["far", 30, -30, 30], ["gap", 1, None, 1]]
    content = workbook(notes=[["k", "v"], [1, 2], [2, 5]], known=[NAMES, *ROWS], new=[["shop", *NAMES[:3]], *new_rows])
    tool = Tool(page, "regression")
    tool.choose_file("my 'shops'.xlsx", content)
    tool.set(sheet="known")
    tool.submit()
    (tmp_path / "my 'shops'.xlsx").write_bytes(content)
    compared = json.loads(tool.run_curl(tmp_path))
    errors = [float(row[1]) for row in tool.csv("On the same folds")[1:]]
    assert errors == [method["cv_rmse"] for method in compared["methods"]]
    model = json.loads(tool.download(tool.button("Download the model")))
    assert model["method"] == compared["best"]
    expect(tool.view.get_by_alt_text("Cross-validated error")).not_to_have_js_property("naturalWidth", 0)
    expect(tool.listing("Coefficients").get_by_role("rowheader").nth(1)).to_have_text(HOSTILE)
    expect(page.locator("img[src=x]")).to_have_count(0)

    tool.button("Predict new rows").click()
    tool = Tool(page, "predict")
    tool.choose_file("shops.xlsx", content)
    tool.submit(sheet="new", level="90%")
    header, near, far, gap = tool.csv("Predictions")
    (expected,) = tool.post("predict", model=model, x=[new_rows[0][1:]], level=0.9)["predictions"]
    assert header == ["shop", "Row", "Predicted y", "Lower 90%", "Upper 90%", "Note"]
    assert near[:2] == ["Zoë", "2"]
    assert list(map(float, near[2:5])) == pytest.approx([expected[key][0] for key in ("values", "lower", "upper")])
    assert (near[5], far[5]) == ("", "Unlike the training rows")
    assert gap[2:5] == ["", "", ""]
    assert "missing" in gap[5]


def test_predictions_from_a_saved_model(page):
    tool = Tool(page, "predict")
    tool.paste("a,b,c,y\n1,0,0,3\n0,1,0,-2")
    opener = tool.view.get_by_label("Open a saved model")
    opener.set_input_files(upload("notes.json", b"{}"))
    expect(tool.error).to_contain_text("notes.json is not a model")
    model = tool.post("ols", csv=TABLE, targets=["y"])["model"]
    opener.set_input_files(upload("model.json", json.dumps(model).encode()))
    expect(tool.view).to_contain_text("Least squares for y, from model.json.")
    tool.submit()
    expect(tool.sentence).to_contain_text("no intervals or flags. Against the true y")
    assert [float(row[1]) for row in tool.csv("Predictions")[1:]] == pytest.approx([3, -2], abs=0.2)


def test_least_squares_and_a_typed_penalty_lead_with_the_held_out_error(page):
    tool = Tool(page, "regression")
    tool.paste(TABLE + "\n1,,1,1\n0,0,0,0")
    for method, setting in {"ridge": {"penalty": 2}, "ols": {}}.items():
        tool.submit(method=method, **{name: str(value) for name, value in setting.items()})
        (fit,) = json.loads(tool.run_curl())["fits"]
        expect(tool.figure).to_have_text(f"Held-out error {fit['cv_rmse']:#.3g}")
        assert tool.figures()["cv_rmse"] == fit["cv_rmse"]
    tool.open("Each row's prediction")
    *_, left_out, last = tool.csv("Rows")
    assert left_out == ["32", "", "", "", "", "Left out"]
    assert [float(cell) for cell in last[:4]] == [33, 0, fit["fitted"][-1], fit["held_out"][-1]]


def test_least_squares_through_every_point_is_fitted_without_intervals(page):
    table = as_text(["a", "b", "c", "y"], ROWS[:4])
    tool = Tool(page, "regression")
    tool.paste(table)
    tool.submit(method="ols")
    expect(tool.result).to_contain_text("fitted exactly")
    tool = Tool(page, "predict")
    tool.paste(table)
    tool.submit()
    expect(tool.sentence).to_contain_text("no intervals")
    assert [float(row[1]) for row in tool.csv("Predictions")[1:]] == pytest.approx([row[-1] for row in ROWS[:4]])


def test_transforms_and_folds(page):
    table = as_text(["batch", "a", "b", "c", "y"], [[at % 5, *row] for at, row in enumerate(ROWS)])
    tool = Tool(page, "regression")
    tool.paste(table)
    tool.open("More options")
    for label in ("Standard normal variate", "Powers and products"):
        tool.button(f"Add: {label}").click()
    tool.button("Remove").first.click()
    tool.tick("batch").uncheck()
    tool.submit(method="pls", columns="a:b", degree="30", cv__method="groups", cv__group_column="batch")
    expect(tool.error).to_contain_text("“Highest power”")
    tool.submit(degree="3")
    options = {
        "transforms": [{"kind": "polynomial", "columns": ["a", "b"], "degree": 3}],
        "cv": {"method": "groups", "group_column": "batch"},
    }
    (expected,) = tool.post("pls", csv=table, targets=["y"], **options)["model"]["equations"]
    assert [float(row[1]) for row in tool.csv("Coefficients")[2:]] == pytest.approx(expected["coefficients"])
    expect(tool.result).to_contain_text("Transforms: Powers and products. Rows are held out in whole groups of batch")


def test_a_wide_lasso_shows_the_features_that_it_chose(page):
    rows = np.array(linear_rows(40, 1500))
    rows[:, [0, 1, 1498, 1499]] = rows[:, [1499, 1498, 1, 0]]
    long_name = "a very long name " * 8 + "end"
    tool = Tool(page, "regression")
    tool.choose_file("wide.csv", as_text([*(f"g{at}" for at in range(1499)), long_name, "y"], rows).encode())
    tool.submit(targets="y", method="lasso", penalty="20")
    names = tool.listing("Coefficients").locator("tbody th")
    assert names.all_text_contents()[:3] == ["(intercept)", long_name, "g1498"]
    assert names.nth(1).evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    assert [row[0] for row in tool.csv("Coefficients")[2:5]] == ["g0", "g1", "g2"]


def test_a_panel_regression_keeps_its_dummy_variables(page):
    random = np.random.default_rng(0)
    effects = np.repeat(random.normal(size=24), 4)
    tax = effects + 0.5 * random.normal(size=96)
    deaths = 3 * effects - tax + 0.1 * random.normal(size=96)
    rows = zip([f"s{at // 4}" for at in range(96)], tax.round(3), deaths.round(3), strict=True)
    tool = Tool(page, "regression")
    tool.paste(as_text(["state", "tax", "deaths"], rows))
    tool.open("More options")
    tool.set(method="ols", se_type="cluster")
    tool.field("cluster_column").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    tool.submit()
    expect(tool.result).to_contain_text("“state” gives the clusters, and is also a feature, with a dummy variable")
    expect(tool.listing("Coefficients").locator("tbody th").nth(1)).to_have_text("tax")
    expect(tool.result.locator(".listing, .plots").first).to_contain_text("Coefficients")
    coefficients = {name: cells for name, *cells in tool.csv("Coefficients")}
    assert float(coefficients["tax"][0]) == pytest.approx(-1, abs=0.1)
    assert float(coefficients["tax"][2]) > 0
    assert coefficients["state=s1"][2:] == [""] * 5

    tool.press("Refit without it")
    expect(tool.tick("state")).not_to_be_checked()
    assert float(tool.csv("Coefficients")[2][1]) > 0


def test_clustered_rows_are_not_offered_as_a_time_series(page):
    rows = [[f"s{at // 10}", x, round(y + 5 * (at // 10 % 2), 2)] for at, (x, _, y) in enumerate(linear_rows(100, 2))]
    tool = Tool(page, "regression")
    tool.paste(as_text(["state", "x", "y"], rows))
    tool.tick("state").uncheck()
    tool.submit(method="ols")
    expect(tool.button("Take the rows to be in time order")).to_be_visible()
    tool.open("More options")
    tool.submit(se_type="cluster", cluster_column="state")
    expect(tool.result).to_contain_text("in stretches of neighbouring rows")
    expect(tool.button("Take the rows to be in time order")).to_have_count(0)


def test_the_folds_and_the_columns_of_a_transform_are_the_services_own(page):
    spectrum = [f"nm{900 + 2 * step}" for step in range(20)]
    rows = [[f"2024-01-{day + 1:02}", *row] for day, row in enumerate(linear_rows(30, 21))]
    table = as_text(["day", "heat", *spectrum, "fat"], rows)
    tool = Tool(page, "regression")
    tool.paste(table)
    tool.open("More options")
    tool.button("Add: Standard normal variate").click()
    tool.submit(method="ridge", targets="fat")
    expected = tool.post("ridge", csv=table, targets=["fat"], transforms=[{"kind": "snv"}])
    assert [float(row[1]) for row in tool.csv("Coefficients")[2:]] == expected["model"]["equations"][0]["coefficients"]
    expect(tool.result).to_contain_text("Rows are held out in time order by day")
    (beside,) = (each["message"] for each in expected["warnings"] if each["code"] == "beside_spectrum")
    expect(tool.result).to_contain_text(beside)


def test_a_pca_model_gives_scores(page):
    tool = Tool(page, "predict")
    found = tool.post("pca", csv=TABLE, components=2, include=["scores"])
    tool.view.get_by_label("Open a saved model").set_input_files(upload("pca.json", json.dumps(found).encode()))
    tool.paste(TABLE)
    tool.submit()
    expect(tool.figure).to_have_text("30 rows scored")
    expect(tool.result).to_contain_text("2 principal components of 4 features, from pca.json.")
    header, *rows = tool.csv("Scores")
    assert header[1:3] == ["PC1", "PC2"]
    np.testing.assert_allclose([list(map(float, row[1:3])) for row in rows], found["scores"], atol=1e-12)
