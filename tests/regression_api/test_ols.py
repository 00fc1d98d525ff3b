import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from regression_api.core import ols
from regression_api.core.dataset import Dataset
from tests.oracles.regression import exact_fit, generate
from tests.regression_api.calls import codes, estimates

CLUSTERS = np.arange(40) ** 2 % 13
ERRORS = [
    ({}, {}),
    ({"se_type": "hc1"}, {"cov_type": "HC1"}),
    ({"se_type": "hc3"}, {"cov_type": "HC3"}),
    ({"se_type": "hac", "lags": 3}, {"cov_type": "HAC", "cov_kwds": {"maxlags": 3, "use_correction": True}}),
    ({"se_type": "cluster", "clusters": CLUSTERS}, {"cov_type": "cluster", "cov_kwds": {"groups": CLUSTERS}}),
]


@pytest.mark.parametrize(("ours", "theirs"), ERRORS)
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("tested", [[0, 1, 2, 3], [1, 3]])
@pytest.mark.parametrize("weighted", [False, True])
def test_inference_equals_statsmodels(api, ours, theirs, intercept, tested, weighted):
    weights = np.geomspace(3, 5000, 40) if weighted else np.ones(40)
    ours = ours | {"level": 0.9} | ({"row_weights": weights} if weighted else {})
    x, y = generate(40, 4, 2, noise=5)
    names = {"joint_test": [f"x{column + 1}" for column in tested]} if len(tested) < 4 else {}
    fit = api.fit("ols", x=x, y_matrix=y, intercept=intercept, **names, **ours)["fits"][1]
    expected = sm.WLS(y[:, 1], sm.add_constant(x) if intercept else x, weights).fit(use_t=True, **theirs)
    joint, k = expected.f_test(np.eye(4 + intercept)[np.array(tested) + intercept]), 4 + intercept
    for field, value in {
        "estimates": expected.params,
        "std_errors": expected.bse,
        "p_values": expected.pvalues,
        "ci_lower": expected.conf_int(0.1)[:, 0],
        "ci_upper": expected.conf_int(0.1)[:, 1],
        "residual_sd": np.sqrt(expected.scale),
        "durbin_watson": sm.stats.durbin_watson(expected.wresid),
        "r_squared": expected.rsquared,
        "adjusted_r_squared": expected.rsquared_adj,
        "fpe": expected.ssr / 40 * (40 + k) / (40 - k),
    }.items():
        assert_allclose(fit[field], value, rtol=1e-9, err_msg=field)
    large_sample = stats.chi2.sf(joint.fvalue * len(tested), len(tested))
    assert_allclose(list(fit["joint_test"].values())[1:], [joint.fvalue, joint.pvalue, large_sample], rtol=1e-9)


@given(
    degree=st.integers(1, 10),
    start=st.sampled_from([-9, 0, 1]),
    noise=st.sampled_from([1e-9, 1, 1e7]),
    seed=st.integers(0, 99),
)
def test_polynomials_are_right_to_the_last_digits(api, degree, start, noise, seed):
    rng = np.random.default_rng(seed)
    x = np.vander(rng.uniform(start, start + 6, 40), degree + 1, increasing=True)[:, 1:]
    y = 1 + x.sum(axis=1) + noise * rng.normal(size=40)
    assert_allclose(estimates(api.fit("ols", x=x, y=y)), exact_fit(x, y), rtol=1e-13 if degree > 7 else 1e-14)


def test_a_small_intercept_far_from_the_data(api):
    x = 1e9 + generate(30, 2)[0]
    y = x @ [2, -0.5] + 1
    assert_allclose(estimates(api.fit("ols", x=x, y=y)), exact_fit(x, y), rtol=1e-14)


def test_a_constant_feature_has_no_inference_and_is_not_counted(api):
    x, y = generate(20, 2)
    fit = api.fit("ols", x=np.insert(x, 1, 0.1, axis=1), y_matrix=y)["fits"][0]
    expected = api.fit("ols", x=x, y_matrix=y)["fits"][0]
    assert fit["std_errors"].pop(2) is None
    assert_allclose(fit["std_errors"], expected["std_errors"])
    assert fit["fpe"] == pytest.approx(expected["fpe"])


@pytest.mark.parametrize("rows", [3, 9])
def test_a_perfect_fit_has_no_tests(api, rows):
    x = generate(rows, 2)[0]
    result = api.fit("ols", x=x, y=x @ [0.3, 0] + 1)
    assert codes(result) == ["perfect_fit"]
    assert result["fits"][0]["p_values"] == [None] * 3
    assert result["fits"][0]["joint_test"]["f"] is None


def test_hc3_with_an_outlier_is_the_jackknife(api):
    x, y = np.array([[1], [2], [3], [4], [5], [999999.0]]), np.array([1, 3, 2, 5, 4, 3.0])
    changes = [exact_fit(np.delete(x, row, 0), np.delete(y, row)) - exact_fit(x, y) for row in range(6)]
    assert_allclose(
        api.fit("ols", x=x, y=y, se_type="hc3")["fits"][0]["std_errors"], np.linalg.norm(changes, axis=0), rtol=1e-9
    )


@pytest.mark.parametrize("close_columns", [0, 3, 30])  # by cross-products, with their help, and by QR in blocks
def test_a_large_table_equals_statsmodels(close_columns):
    x, y = generate(9000, 40)
    x[:, 1 : 1 + close_columns] = x[:, :1] + 1e-4 * x[:, 1 : 1 + close_columns]
    table = ols.fit(Dataset.from_arrays(x, y), se_type="hc1").tables[0]
    expected = sm.OLS(y, sm.add_constant(x)).fit(cov_type="HC1")
    assert_allclose(table.std_errors, expected.bse, rtol=1e-10)
    assert_allclose(table.t_values, expected.tvalues, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(("ours", "theirs"), ERRORS[1:])
def test_an_estimate_that_rests_on_one_row_has_no_robust_error(api, ours, theirs):
    x, y = generate(40, 3)
    x[:, 1] = np.arange(40) == 4
    result = api.fit("ols", x=x, y_matrix=y, **ours)
    fit = result["fits"][0]
    assert codes(result)[0] == "leverage_one"
    assert "row 4" in result["warnings"][0]["message"]
    assert [fit[field][2] for field in ("std_errors", "p_values", "ci_lower")] == [None] * 3
    assert fit["joint_test"]["f"] is None
    assert api.fit("ols", x=x, y_matrix=y, joint_test=["X1", "x3"], **ours)["fits"][0]["joint_test"]["f"] > 0
    if ours["se_type"] == "hc3":  # which is the same as without that row
        others = sm.OLS(np.delete(y, 4), sm.add_constant(np.delete(x[:, ::2], 4, axis=0))).fit(**theirs)
        assert_allclose(np.delete(fit["std_errors"], 2).astype(float), others.bse)


def panel(*extra_columns):
    """Return six clusters of eight rows, with a slope, the extra columns, and a dummy for each later cluster."""
    (x, y), clusters = generate(48, 1), np.arange(48) // 8
    return np.column_stack([x, *extra_columns, np.eye(6)[clusters, 1:]]), y[:, 0], clusters


@pytest.mark.parametrize("weights", [np.ones(48), np.geomspace(1, 900, 48)])
def test_fixed_effects_and_their_intercept_have_no_clustered_error(api, weights):
    x, y, clusters = panel(np.arange(48) % 8 == 7)  # a period's dummy, which every cluster informs
    body = {"x": x, "y": y, "se_type": "cluster", "clusters": clusters, "row_weights": weights}
    result = api.fit("ols", **body)
    expected = sm.WLS(y, sm.add_constant(x), weights).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    fit = result["fits"][0]
    assert fit["std_errors"] == [None, *map(pytest.approx, expected.bse[1:3]), *[None] * 5]
    assert [fit[field][3] for field in ("t_values", "p_values", "ci_lower", "ci_upper")] == [None] * 4
    assert (fit["joint_test"]["f"], codes(result)) == (None, ["single_cluster", "no_joint_test"])
    assert api.fit("ols", **body, joint_test=["x1", "x3"])["fits"][0]["joint_test"]["f"] is None
    joint = api.fit("ols", **body, joint_test=["x1", "x2"])["fits"][0]["joint_test"]
    assert joint["f"] == pytest.approx(expected.f_test(np.eye(8)[1:3]).fvalue)


@pytest.mark.parametrize(("treated", "has_error"), [([2], False), ([2, 4], True)])
def test_a_treatment_of_one_cluster_has_no_clustered_error(api, treated, has_error):
    x, y, clusters = panel(np.isin(np.arange(48) // 8, treated) & (np.arange(48) % 8 > 3))
    errors = api.fit("ols", x=x, y=y, se_type="cluster", clusters=clusters)["fits"][0]["std_errors"]
    assert errors[1] > 0
    assert (errors[2] is not None) == has_error


def test_one_clusters_dummy_leaves_the_intercept_its_error(api):
    x, y, clusters = panel()
    errors = api.fit("ols", x=x[:, :2], y=y, se_type="cluster", clusters=clusters)["fits"][0]["std_errors"]
    assert [error is None for error in errors] == [False, False, True]


def test_an_outlier_takes_no_clustered_error_away(api):
    x, y, clusters = panel()
    x[5, 0] = 1e6
    errors = api.fit("ols", x=x[:, :1], y=y, se_type="cluster", clusters=clusters)["fits"][0]["std_errors"]
    expected = sm.OLS(y, sm.add_constant(x[:, :1])).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    assert_allclose(errors, expected.bse, rtol=1e-4)


def test_residuals_that_cancel_give_no_p_value_from_rounding(api):
    x, y = np.arange(12)[:, None] // 6, [3, 3, 3, 3, 3, 3, 1, 5, 2, 8, 4, 0.7]
    result = api.fit("ols", x=x, y=y, se_type="hc1")
    assert [p is None for p in result["fits"][0]["p_values"]] == [True, False]
    assert "no_robust_error" in codes(result)


def test_weights_are_repeated_rows_also_far_from_the_origin(api):
    x, y = generate(15, 2)
    x, weights = x.round() + 1e12, np.arange(15) % 4 + 1
    repeated = exact_fit(x.repeat(weights, axis=0), y.repeat(weights))
    assert_allclose(estimates(api.fit("ols", x=x, y_matrix=y, row_weights=weights)), repeated, rtol=1e-13)


def test_weighted_held_out_predictions_are_those_of_a_refit(api):
    (x, y), weights = generate(20, 2), np.geomspace(1, 50, 20)
    fit = api.fit("ols", x=x, y_matrix=y, row_weights=weights, cv={"method": "loo"}, include=["held_out"])["fits"][0]
    x, y = sm.add_constant(x), y[:, 0]
    expected = [
        x[row] @ sm.WLS(*(np.delete(each, row, 0) for each in (y, x, weights))).fit().params for row in range(20)
    ]
    assert_allclose(fit["held_out"], expected)
    assert fit["cv_rmse"] == pytest.approx(np.average((expected - y) ** 2, weights=weights) ** 0.5)
