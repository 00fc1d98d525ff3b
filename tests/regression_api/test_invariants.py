import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from tests.oracles.regression import exact_fit, generate, refit
from tests.regression_api.calls import TUNED, by_target, codes, estimates, fixed, grid

METHODS = ["ols", *TUNED]
seeds = st.integers(0, 10**6)


def outcome(api, method, x, y, groups, y_unit=1.0):
    """The fitted values at a fixed setting, and its cross-validated error."""
    setting = fixed(method, penalty=2 * y_unit if method == "lasso" else 2)
    cv = {} if method == "ols" else {"cv": {"method": "groups", "groups": groups}}
    result = api.fit(method, x=x, y_matrix=y, include=["fitted"], **setting, **cv)
    fitted = by_target(result["fits"], "fitted")
    predicted = by_target(api.fit("predict", model=result["model"], x=x)["predictions"], "values")
    assert_allclose(predicted, fitted, rtol=1e-10, atol=1e-11 * y_unit)
    return fitted / y_unit, by_target(result["cv"]["curves"], "rmsep") / y_unit if cv else 1


@pytest.mark.parametrize("method", METHODS)
@given(seed=seeds, wide=st.booleans())
def test_order_units_and_origins_change_nothing(api, method, seed, wide):
    rng = np.random.default_rng(seed)
    x, y = generate(16, 24 if wide and method != "ols" else 5, 2, seed)
    x, groups = np.round(x * 64) / 64, np.arange(16) % 4  # so that a shift of 1e12 is exact
    rows, columns = rng.permutation(16), rng.permutation(x.shape[1])
    origins = rng.choice([0, 1e9, -1e12], x.shape[1])
    units, y_unit = 2.0 ** rng.integers(-450, 450, x.shape[1]), float(rng.choice([1, 1e-17, 1e100]))
    expected, expected_error = outcome(api, method, x, y, groups)
    fitted, error = outcome(
        api, method, ((x + origins) * units)[rows][:, columns], y[rows] * y_unit, groups[rows], y_unit
    )
    assert_allclose(fitted, expected[rows], rtol=1e-9, atol=1e-9)
    assert_allclose(error, expected_error, rtol=1e-4 if method == "lasso" else 1e-9)


@pytest.mark.parametrize("method", TUNED)
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(("rows", "features"), [(30, 6), (10, 25)])
def test_a_fixed_fit_equals_the_plain_one(api, method, standardize, rows, features):
    x, y = generate(rows, features, 2)
    result = api.fit(method, x=x, y_matrix=y, standardize=standardize, include=["fitted"], **fixed(method))
    expected = refit(method, x, y, 2, standardize)(x)
    assert_allclose(by_target(result["fits"], "fitted"), expected, rtol=1e-8)
    assert_allclose(by_target(result["fits"], "r_squared"), 1 - ((y - expected) ** 2).mean(axis=0) / y.var(axis=0))
    standardized = estimates(result, 1)[1:] * x.std(axis=0) / y[:, 1].std()
    assert_allclose(result["fits"][1]["standardized_coefficients"], standardized)


@pytest.mark.parametrize("method", METHODS)
def test_a_constant_column_is_set_aside(api, method):
    x, y = generate(30, 4)
    constant = np.where(np.arange(30) % 2, 0.1 + 0.2, 0.3)
    result = api.fit(method, x=np.column_stack([constant, x]), y_matrix=y, **fixed(method))
    assert "constant_feature" in codes(result)
    assert_allclose(estimates(result), np.insert(estimates(api.fit(method, x=x, y_matrix=y, **fixed(method))), 1, 0))


def ill_conditioned(seed, condition, rows=30, features=6):
    rng = np.random.default_rng(seed)
    axes = np.linalg.qr(rng.normal(size=(features, features)))[0]
    return rng.normal(size=(rows, features)) * np.geomspace(1, 1 / condition, features) @ axes, rng.normal(size=rows)


def assert_close_overall(actual, expected, tolerance):
    assert np.abs(actual - expected).max() <= tolerance * np.abs(expected).max()


@pytest.mark.parametrize("condition", [1e2, 1e3, 1e5, 1e8])
@pytest.mark.parametrize("seed", range(3))
def test_collinear_columns_keep_the_digits_that_the_data_allow(api, condition, seed):
    x, y = ill_conditioned(seed, condition)
    tolerance = max(1e-9, 1e-14 * condition)
    assert_close_overall(estimates(api.fit("ridge", x=x, y=y, penalty=1e-14)), exact_fit(x, y, 1e-14), tolerance)
    for components in range(1, 6):
        expected = exact_fit(x, y, components=components)
        assert_close_overall(estimates(api.fit("pls", x=x, y=y, components=components)), expected, tolerance)


def test_wide_data_at_a_tiny_penalty(api):
    x, y = generate(8, 20)
    x[7] = x[6] + 1e-6 * np.cos(np.arange(20))
    assert_close_overall(
        estimates(api.fit("ridge", x=x, y_matrix=y, penalty=1e-13)), exact_fit(x, y[:, 0], 1e-13), 1e-7
    )


@pytest.mark.parametrize("features", [5, 30])
def test_unstandardised_columns_in_very_different_units(api, features):
    x, y = generate(60, features)
    x *= np.random.default_rng(0).permutation(np.geomspace(1e-12, 1e12, features))
    result = api.fit("ridge", x=x, y_matrix=y, penalty=1e-3, standardize=False)
    assert_allclose(estimates(result), exact_fit(x, y[:, 0], 1e-3, standardize=False), rtol=1e-8)
    expected = exact_fit(x, y[:, 0], components=4, standardize=False)
    result = api.fit("pls", x=x, y_matrix=y, components=4, standardize=False)
    assert_close_overall(x @ estimates(result)[1:], x @ expected[1:], 1e-9)


@pytest.mark.parametrize("method", TUNED)
def test_no_shrinkage_is_least_squares(api, method):
    x, y = ill_conditioned(0, 1e7)
    assert_allclose(estimates(api.fit(method, x=x, y=y, **fixed(method, 0, 6))), exact_fit(x, y), rtol=1e-13)


@pytest.mark.parametrize("origin", [0, 1e9])
def test_dependence_is_refused_by_name_or_rank(api, origin):
    x, y = generate(30, 4)
    x = np.round(x + origin, 2)
    x[:, 3] = np.round(x[:, 0] + x[:, 2], 2)
    for method in ("ols", "ridge", "lasso"):
        assert "'x1', 'x3', 'x4'." in api.refused_fit(method, x=x, y_matrix=y, **fixed(method, 0))["detail"]
    for method in ("pcr", "pls"):
        assert "rank 3" in api.refused_fit(method, x=x, y_matrix=y, components=4)["detail"]
        assert api.fit(method, x=x, y_matrix=y, **grid(method, 4))["cv"]["grid"] == [0, 1, 2, 3]


def test_a_dependency_names_a_column_whose_part_is_small(api):
    x, y = generate(30, 4)
    x[:, 3] = x[:, 0] + 1e-9 * x[:, 1]
    assert "'x1', 'x2', 'x4'." in api.refused_fit("ols", x=x, y_matrix=y)["detail"]


def test_pls_changes_nothing_once_y_is_explained(api):
    x = np.array([[a, b, c] for a in (-1, 1) for b in (-1, 1) for c in (-1, 1)]) * [0.1, 0.7, 3]
    result = api.fit("pls", x=x, y=x @ [1, 2, 0] + 5, components=2)
    assert_allclose(estimates(result), [5, 1, 2, 0], atol=1e-14)
    assert result["fits"][0]["explained_y"] == [pytest.approx(1), 0]
    assert codes(result) == ["components_exhausted"]


@pytest.mark.parametrize(
    ("x_unit", "y_unit", "setting"),
    [
        (1e200, 1e-200, {"penalty": 1}),
        (1, 1e-200, {}),
        (1, 1e-200, {"penalty": 1, "include": ["trace"]}),
        (1, 1e200, {}),
    ],
)
def test_a_result_beyond_a_double_is_refused(api, x_unit, y_unit, setting):
    x, y = generate(20, 3)
    assert "double" in api.refused_fit("ridge", x=x * x_unit, y_matrix=y * y_unit, **setting)["detail"]


@pytest.mark.parametrize("method", METHODS)
def test_a_column_too_small_to_scale_is_refused(api, method):
    x, y = generate(20, 3)
    assert "Column 1" in api.refused_fit(method, x=x * [1, 1e-320, 1], y_matrix=y)["detail"]


@pytest.mark.parametrize(
    ("method", "options", "code"),
    [
        ("pcr", {"components": 4}, "too_many_components"),
        ("pls", {"components": 3, "cv": {"method": "loo"}}, "too_many_components"),
        ("ridge", {"select": "sse_ratio", "max_sse_ratio": 1e9}, "no_solution"),
        ("ridge", {"penalty": 1, "standardize": False}, "beyond_double"),
    ],
)
def test_each_remedy_leads_to_a_fit(api, method, options, code):
    x, y = generate(20, 3)
    x[:, 2] = 1e120 * (np.arange(20) == 7)
    responses = api.remedied(f"/v1/regression/{method}", {"x": x, "y_matrix": y} | options, code)
    assert [response.status_code for response in responses] == [200]
