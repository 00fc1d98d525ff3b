"""What a fitted estimator gives, and that the service gives the same."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import statbook
from statbook import OLS, PCR, PLS, InputError, Lasso, Ridge, StatbookWarning
from tests.oracles.regression import generate

pytestmark = pytest.mark.filterwarnings("error")

LOG = [{"kind": "log", "columns": ["price"]}]


def as_sent(frame, sales):
    return {"records": frame.assign(sales=sales).to_dict("records"), "targets": ["sales"], "missing": ["-"]}


@pytest.mark.parametrize("method", [Ridge, Lasso, PCR, PLS, OLS])
def test_the_model_is_the_services_both_ways(api, shop, method):
    frame, sales = shop
    fit = method(transforms=LOG, uncertainty=True).fit(frame, sales)
    answer = api.fit(method.__name__.lower(), **as_sent(*shop), transforms=LOG, include=["uncertainty", "plots"])
    assert json.loads(fit.to_json()) == answer["model"]
    assert fit.cv_rmse_ == answer["fits"][0]["cv_rmse"]
    assert {name: plot.svg for name, plot in fit.plots().items()} == {p["name"]: p["svg"] for p in answer["plots"]}

    new = frame.head(5).assign(staff=[1, 5, 10, 15, 500])
    served = api.fit(
        "predict", model=json.loads(fit.to_json()), records=new.to_dict("records"), missing=["-"], level=0.9
    )
    loaded = statbook.from_json(answer["model"])
    found, (expected,) = loaded.predict_interval(new, 0.9), served["predictions"]
    assert (type(loaded), loaded.to_json(), list(loaded.feature_names_in_)) == (method, fit.to_json(), list(frame))
    with pytest.warns(StatbookWarning, match="1 of 5 rows"):
        assert_allclose(loaded.predict(new), expected["values"], rtol=1e-14)
    assert_allclose([found["lower"], found["upper"]], [expected["lower"], expected["upper"]], rtol=1e-14)
    assert found["outside"].tolist() == served["outside"] == [False] * 4 + [True]


def test_a_numeric_frame_gives_the_services_last_digits(api):
    x, y = generate(200, 30)
    frame = pd.DataFrame(np.asfortranarray(x))
    assert json.loads(PLS().fit(frame, y[:, 0]).to_json()) == api.fit("pls", x=x, y=y[:, 0])["model"]


@pytest.mark.parametrize(
    ("model", "cause"),
    [("model.json", "not a file's name"), ({"model": {}}, "whole fit"), ({"format_version": 9}, "formats 1 to 3")],
)
def test_what_is_not_a_model_is_refused(model, cause):
    with pytest.raises(InputError, match=cause):
        statbook.from_json(model)


@pytest.mark.parametrize("in_columns", [False, True])
def test_weighted_and_clustered_inference_is_statsmodels(shop, in_columns):
    x, sales, weights, clusters = shop[0][["price", "staff"]], shop[1], 1 + np.arange(90) % 4, np.arange(90) // 6
    expected = sm.WLS(sales, sm.add_constant(x), weights).fit("pinv", "cluster", {"groups": clusters}, use_t=True)
    if in_columns:
        fit = OLS(se_type="cluster", cluster_column="c", weight_column="w").fit(x.assign(c=clusters, w=weights), sales)
    else:
        fit = OLS(se_type="cluster").fit(x, sales, clusters=clusters.astype(str), row_weights=weights)
    table = pd.DataFrame(fit.coef_table()).set_index("term").drop(columns="standardized")
    assert list(table.index) == ["intercept", "price", "staff"]
    assert_allclose(table, expected.summary2().tables[1])
    assert_allclose(fit.predict(x), expected.fittedvalues)


def test_intervals_are_statsmodels_and_an_unlike_row_is_warned_of(shop):
    x, sales = shop[0][["price", "staff"]], shop[1]
    expected = sm.OLS(sales, sm.add_constant(x)).fit().get_prediction(sm.add_constant(x)).conf_int(obs=True)
    fit = OLS(uncertainty=True).fit(x, sales)
    assert_allclose(pl.DataFrame(fit.predict_interval(x)).select("lower", "upper"), expected)
    with pytest.warns(StatbookWarning, match="90 of 90 rows are unlike"):
        fit.predict(x + 100)
    with pytest.warns(StatbookWarning, match="skipped"):
        found = fit.predict_interval(x.head(2).assign(price=[None, 5]), skip_bad_rows=True)
    assert (found["outside"].tolist(), np.isnan(found["lower"]).tolist()) == ([True, False], [True, False])
    with pytest.raises(InputError, match="uncertainty=True"):
        OLS().fit(x, sales).predict_interval(x)


def test_a_table_has_each_responses_terms_and_keeps_names_as_text(shop):
    frame, sales = shop[0][["price", "staff"]].rename(columns={"price": "<b>"}), shop[1]
    fit = OLS(intercept=False).fit(frame, pd.DataFrame({"a": sales, "b": 2 * sales}))
    table = fit.coef_table()
    assert (table["target"].tolist(), table["term"].tolist()) == (["a", "a", "b", "b"], ["<b>", "staff"] * 2)
    assert_array_equal(table["estimate"], fit.coef_.ravel())
    assert "&lt;b&gt;" in table._repr_html_()
    assert "<b>" not in table._repr_html_()


def test_a_plot_is_of_the_fit_that_was_made_and_is_saved(shop, tmp_path):
    fit = Ridge(7).fit(*shop).set_params(penalty=1)
    fit.plot("trace").save(tmp_path / "trace.svg")
    assert "used: 7<" in (tmp_path / "trace.svg").read_text(encoding="utf-8")
    assert fit.plot()._repr_svg_().startswith("<svg")
    assert fit.plots()._repr_html_().count("<img") == 4
    with pytest.raises(InputError, match="It has coefficients, trace"):
        fit.plot("vip")
    with pytest.raises(InputError, match=r"end in \.svg"):
        fit.plot().save(tmp_path / "plot.png")


def test_a_comparison_is_the_services_and_its_estimators_predict_and_refit(api, shop):
    frame, sales = shop
    found = statbook.compare(frame, sales, test_fraction=0.2, transforms=LOG, cv=5)
    answer = api.fit("compare", **as_sent(*shop), test_fraction=0.2, transforms=LOG, cv={"folds": 5})
    assert found.best == answer["best"]
    assert found.table["cv_rmse"].tolist() == [entry["cv_rmse"] for entry in answer["methods"]]
    tested = found.result.test_rows
    for entry in answer["methods"]:
        errors = found.estimators[entry["method"]].predict(frame.iloc[tested]) - sales[tested]
        assert np.sqrt(np.mean(errors**2)) == pytest.approx(entry["test_rmse"])
    again = clone(found.estimators["ridge"]).fit(frame.drop(index=tested), sales.drop(index=tested))
    assert_allclose(again.coef_, found.estimators["ridge"].coef_)
    assert "Comparison: sales" in found.plot().svg
