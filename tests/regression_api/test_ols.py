import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from tests.oracles.regression import exact_fit, generate
from tests.regression_api.calls import codes, estimates

ERRORS = [
    ({}, {}),
    ({"se_type": "hc1"}, {"cov_type": "HC1"}),
    ({"se_type": "hc3"}, {"cov_type": "HC3"}),
    ({"se_type": "hac", "lags": 3}, {"cov_type": "HAC", "cov_kwds": {"maxlags": 3, "use_correction": True}}),
]


@pytest.mark.parametrize(("ours", "theirs"), ERRORS)
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("tested", [[0, 1, 2, 3], [1, 3]])
def test_inference_equals_statsmodels(api, ours, theirs, intercept, tested):
    x, y = generate(40, 4, 2, noise=5)
    names = {"joint_test": [f"x{column + 1}" for column in tested]} if len(tested) < 4 else {}
    fit = api.fit("ols", x=x, y_matrix=y, intercept=intercept, **names, **ours)["fits"][1]
    expected = sm.OLS(y[:, 1], sm.add_constant(x) if intercept else x).fit(use_t=True, **theirs)
    joint, k = expected.f_test(np.eye(4 + intercept)[np.array(tested) + intercept]), 4 + intercept
    for field, value in {
        "estimates": expected.params,
        "std_errors": expected.bse,
        "p_values": expected.pvalues,
        "ci_lower": expected.conf_int()[:, 0],
        "ci_upper": expected.conf_int()[:, 1],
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


def test_rows_that_are_decomposed_in_blocks(api):
    x, y = generate(9000, 70)
    assert_allclose(
        api.fit("ols", x=x, y_matrix=y)["fits"][0]["std_errors"], sm.OLS(y, sm.add_constant(x)).fit().bse, rtol=1e-10
    )
