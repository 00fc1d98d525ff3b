"""Absorbed effects against dummy variables, and a table with only targets."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

import statbook
from regression_api.core.algebra import absorption
from tests.regression_api.calls import codes
from tests.service import Client

pytestmark = pytest.mark.filterwarnings("ignore::statbook.StatbookWarning", "ignore:.*rank-deficient")


def panel(shape, seed=0):
    rng = np.random.default_rng(seed)
    firm, year = np.divmod(np.arange(24 * 8), 8)
    if shape == "disconnected":
        year = year + 8 * (firm % 3)
    if shape == "chain":
        year = firm * 3 + year
    rows = pd.DataFrame({"firm": [f"F{each}" for each in firm], "year": 2000 + year, "region": firm % 6})
    rows = rows.assign(a=rng.normal(size=192) + firm, b=rng.normal(size=192) + year, w=rng.uniform(0.2, 5, 192))
    rows = rows.assign(y=rows.a - rows.b + firm**2 + rng.normal(size=192), z=rng.normal(size=192))
    if shape != "balanced":  # the first firm keeps one row
        rows = rows[(rng.random(192) < 0.8) & (firm > 0) | (np.arange(192) == 0)]
    return rows.sample(frac=1, random_state=0)


def table(rows, **options):
    return {"csv": rows.to_csv(index=False), "targets": ["y"], "features": ["a", "b"], **options}


def with_dummies(rows, absorb, weights=1.0, target="y"):
    dummies = pd.get_dummies(rows[absorb].astype(str), dtype=float)
    return sm.WLS(rows[target], rows[["a", "b"]].join(dummies), weights, hasconst=True)


@pytest.mark.parametrize("shape", ["balanced", "unbalanced", "disconnected", "chain"])
@pytest.mark.parametrize("absorb", [["firm"], ["year", "firm"]])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("iterated", [False, True])
def test_absorbing_equals_dummy_variables(api, monkeypatch, shape, absorb, weighted, iterated):
    monkeypatch.setattr(absorption, "_MOST_LEVELS_FACTORED", 0 if iterated else 1000)
    rows = panel(shape)
    body = table(rows, absorb=absorb, targets=["y", "z"], weight_column="w" if weighted else None, include=["fitted"])
    for se_type, cov_type in (("classical", "nonrobust"), ("hc1", "HC1")):
        result = api.fit("ols", **body, se_type=se_type)
        for fit in result["fits"]:
            expected = with_dummies(rows, absorb, rows.w if weighted else 1.0, fit["target"]).fit(cov_type=cov_type)
            assert fit["terms"] == ["a", "b"]
            assert_allclose(fit["estimates"], expected.params[:2], rtol=1e-9)
            assert_allclose(fit["std_errors"], expected.bse[:2], rtol=1e-9)
            assert_allclose(fit["p_values"], 2 * stats.t.sf(np.abs(expected.tvalues[:2]), expected.df_resid), rtol=1e-7)
            assert_allclose(fit["fitted"], expected.fittedvalues, atol=1e-9)
            assert_allclose([fit["r_squared"], fit["adjusted_r_squared"]], [expected.rsquared, expected.rsquared_adj])
            assert_allclose(fit["joint_test"]["f"], expected.f_test("a = 0, b = 0").fvalue)
    predicted = api.fit("predict", model=result["model"], csv=body["csv"])["predictions"]
    assert_allclose([each["values"] for each in predicted], [each["fitted"] for each in result["fits"]], atol=1e-9)


@pytest.mark.parametrize(
    ("absorb", "cluster", "effects_counted"),
    [(["firm"], "firm", 1), (["firm"], "region", 1), (["firm", "year"], "firm", 8), (["year"], "firm", 8)],
)
def test_effects_that_are_nested_in_the_clusters_count_as_one(api, absorb, cluster, effects_counted):
    rows = panel("unbalanced")
    n, groups = len(rows), pd.factorize(rows[cluster])[0]
    plain = with_dummies(rows, absorb).fit(cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False})
    factor = (groups.max() + 1) / groups.max() * (n - 1) / (n - 2 - effects_counted)
    (fit,) = api.fit("ols", **table(rows, absorb=absorb, cluster_column=cluster))["fits"]
    assert_allclose(fit["std_errors"], plain.bse[:2] * np.sqrt(factor))
    effects_alone = sm.OLS(rows.y, pd.get_dummies(rows[absorb].astype(str), dtype=float)).fit()
    assert fit["within_r_squared"] == pytest.approx(1 - plain.ssr / effects_alone.ssr)


@pytest.mark.parametrize("absorb", [["firm"], ["firm", "year"]])
def test_an_estimate_that_rests_on_one_row_or_one_cluster_has_no_robust_error(api, absorb):
    rows = panel("balanced")
    treated, once = (rows.firm == "F3") & (rows.year > 2003), (rows.firm == "F3") & (rows.year == 2003)
    for b, errors, code in (
        (treated, {"cluster_column": "firm"}, "single_cluster"),
        (once, {"se_type": "hc1"}, "leverage_one"),
    ):
        result = api.fit("ols", **table(rows.assign(b=b * 1), absorb=absorb, **errors))
        assert [error is None for error in result["fits"][0]["std_errors"]] == [False, True]
        assert code in codes(result)


@pytest.mark.parametrize("shape", ["unbalanced", "chain"])
def test_what_the_effects_explain_is_named(api, shape):
    rows = panel(shape)
    rows["age"] = rows.year * 0.1 - rows.region * 1e5 / 3
    body = table(rows, absorb=["firm", "year"], features=["a", "age"])
    assert "'age'" in api.refused_fit("ols", **body)["detail"]
    assert api.remedied("/v1/regression/ols", body, "dependent_features")[0].json()["fits"][0]["terms"] == ["a"]
    assert api.refused_fit("ols", **body | {"features": ["a"], "targets": ["age"]})["code"] == "constant_response"
    assert (
        "'a', 'b'" in api.refused_fit("ols", **table(rows.assign(b=rows.a + rows.age), absorb=body["absorb"]))["detail"]
    )


@pytest.mark.parametrize(
    ("option", "named"),
    [
        ({"se_type": "hc3"}, "hc3"),
        ({"se_type": "hac", "lags": 1}, "hac"),
        ({"cv": {}}, "cv"),
        ({"intercept": False}, "intercept"),
        ({"include": ["uncertainty"]}, "uncertainty"),
    ],
)
def test_what_absorbing_cannot_serve_is_refused_by_name(api, option, named):
    body = table(panel("balanced"), absorb=["firm"], **option)
    assert named in api.refused_fit("ols", **body)["detail"]
    assert api.remedied("/v1/regression/ols", body, "not_applicable")[0].status_code == 200


@pytest.mark.parametrize("absorb", [["firm", "firm"], ["firm", "year", "region"]])
def test_one_or_two_columns_are_absorbed(api, absorb):
    assert "one or two" in api.refused_fit("ols", **table(panel("balanced"), absorb=absorb))["detail"]


def test_an_unseen_level_or_an_unconnected_pair_is_not_predicted(api):
    fit = api.fit("ols", **table(panel("disconnected"), absorb=["firm", "year"], include=["plots"]))
    new = {"model": fit["model"], "csv": "firm,year,a,b\nF1,2009,1,1\nF99,2009,1,1\nF1,2001,1,1"}
    assert api.refused_fit("predict", **new)["code"] == "unseen_category"
    assert [row["row"] for row in api.fit("predict", **new, skip_bad_rows=True)["skipped_rows"]] == [1, 2]
    fit["model"]["effects"][0]["levels"].pop()
    assert api.refused_fit("predict", **new)["code"] == "invalid_model"


@pytest.mark.parametrize("features", [None, ["a", "firm"]])
def test_too_many_dummy_variables_may_be_absorbed_or_left_out(features):
    body = table(panel("balanced").drop(columns="region"), features=features, categorical=["firm"])
    absorbed, without = Client(max_cells=2000).remedied("/v1/regression/ols", body, "too_large")
    assert ("effects" in absorbed.json()["model"], "effects" in without.json()["model"]) == (True, False)
    assert len(Client(max_cells=2000).refused_fit("ridge", **body)["remedies"]) == 1


def test_python_absorbs_columns_or_levels_of_the_index(api):
    rows = panel("unbalanced")
    (served,) = api.fit("ols", **table(rows, absorb=["firm", "year"], cluster_column="firm", include=["fitted"]))[
        "fits"
    ]
    for x in (rows[["firm", "year", "a", "b"]], rows.set_index(["firm", "year"])[["a", "b"]]):
        fit = statbook.OLS(absorb=["firm", "year"], cluster_column="firm").fit(x, rows.y)
        assert_allclose(fit.coef_table()["std_error"], served["std_errors"])
        assert_allclose(fit.predict(x), served["fitted"])
        assert_allclose(statbook.from_json(json.loads(fit.to_json())).predict(x), served["fitted"])


@pytest.mark.parametrize(
    ("errors", "same"),
    [
        ({}, {}),
        ({"se_type": "hc3"}, {"cov_type": "HC3"}),
        ({"se_type": "hac", "lags": 2}, {"cov_type": "HAC", "cov_kwds": {"maxlags": 2, "use_correction": True}}),
        ({"clusters": np.arange(40) // 4}, {"cov_type": "cluster", "cov_kwds": {"groups": np.arange(40) // 4}}),
    ],
)
def test_a_table_with_only_targets_gives_each_mean_and_its_test(api, errors, same):
    returns = pd.DataFrame(np.random.default_rng(0).normal(0.2, size=(40, 3)), columns=["p", "q", "r"])
    csv = returns.assign(month=pd.period_range("2020-01", periods=40, freq="M")).to_csv(index=False)
    result = api.fit("ols", csv=csv, targets=["p:r"], include=["plots"], **errors)
    for fit in result["fits"]:
        expected = sm.OLS(returns[fit["target"]], np.ones(40)).fit(use_t=True, **same)
        assert_allclose([fit["estimates"], fit["p_values"]], [expected.params, expected.pvalues])
    assert codes(result) == ["column_left_out"]
    predicted = api.fit("predict", model=result["model"], csv=csv)["predictions"][0]
    assert_allclose(predicted["values"], np.full(40, returns.p.mean()))
    assert api.refused_fit("ridge", csv=csv, targets=["p:r"])["code"] == "no_features"
    assert api.refused_fit("ols", csv=csv, targets=["p:r"], cv={})["code"] == "not_applicable"


@pytest.mark.parametrize(("firms", "years"), [(200, 2), (200, 3), (100, 5), (3, 200)])
@pytest.mark.parametrize("effects", ["absorb", "categorical"])
@pytest.mark.parametrize("roles", [{}, {"entity_column": "firm"}])
def test_the_correlation_that_effects_induce_is_no_serial_correlation(api, firms, years, effects, roles):
    x, noise = np.random.default_rng(0).normal(size=(2, firms, years))
    firm, year = np.divmod(np.arange(firms * years), years)
    # In a very short panel, the effects take most of a random walk with them.
    for y, is_correlated in [(noise, False), *[(noise.cumsum(axis=1), True)] * (years >= 5)]:
        rows = pd.DataFrame({"firm": firm, "year": 1801 + year, "x": x.ravel(), "y": y.ravel()})
        answer = api.fit("ols", csv=rows.to_csv(index=False), targets=["y"], **{effects: ["firm", "year"]}, **roles)
        warned = {"serial_correlation", "dependent_rows"} & {each["code"] for each in answer["warnings"]}
        assert bool(warned) == is_correlated


def test_the_remedy_for_intervals_keeps_the_rest_of_what_was_asked_for(api):
    body = table(panel("balanced"), absorb=["firm"], include=["uncertainty", "fitted"])
    (response,) = api.remedied("/v1/regression/ols", body, "not_applicable")
    assert "fitted" in response.json()["fits"][0]
