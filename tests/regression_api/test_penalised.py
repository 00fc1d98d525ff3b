import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, Ridge
from sklearn.preprocessing import StandardScaler

from tests.oracles.regression import generate, refit
from tests.regression_api.calls import codes, estimates

X, Y = generate(40, 6, noise=3)
X[:, 5] = X[:, 0] + 0.1 * X[:, 5]
Z = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)


def sse(penalty):
    return ((refit("ridge", X, Y, penalty)(X) - Y) ** 2).sum()


def largest_vif(penalty):
    inverse = np.linalg.inv(np.corrcoef(X.T) + penalty / 39 * np.eye(6))
    return np.diag(inverse @ np.corrcoef(X.T) @ inverse).max()


def gcv(penalty):
    return 40 * sse(penalty) / (39 - np.trace(Z @ np.linalg.solve(Z.T @ Z + penalty * np.eye(6), Z.T))) ** 2


def test_the_trace_follows_the_definitions(api):
    grid = [100, 3, 0.1, 0]
    result = api.fit("ridge", x=X, y_matrix=Y, penalties=grid, select="gcv", include=["trace"])
    trace = result["trace"]
    assert_allclose(trace["max_vif"], list(map(largest_vif, grid)))
    assert_allclose(trace["sse_ratio"], [sse(penalty) / sse(0) for penalty in grid])
    assert_allclose(trace["curves"][0]["gcv"], list(map(gcv, grid)))
    assert result["penalty"] == min(grid, key=gcv)
    expected = np.linalg.solve(Z.T @ Z + 3 * np.eye(6), Z.T @ Y[:, 0]) / Y.std(ddof=1)
    assert_allclose(trace["curves"][0]["standardized_coefficients"][1], expected)
    assert "cv" not in result


def test_the_exact_rules_meet_their_bounds(api):
    assert largest_vif(api.fit("ridge", x=X, y_matrix=Y, select="vif")["penalty"]) == pytest.approx(10, rel=1e-9)
    assert sse(api.fit("ridge", x=X, y_matrix=Y, select="sse_ratio")["penalty"]) / sse(0) == pytest.approx(
        1.1, rel=1e-9
    )
    assert api.fit("ridge", x=X, y_matrix=Y, select="vif", max_vif=1e6)["penalty"] == 0


def test_the_exact_rules_say_when_there_is_no_solution(api):
    assert "mean alone" in api.refused_fit("ridge", x=X, y_matrix=Y, select="sse_ratio", max_sse_ratio=1e6)["detail"]
    assert "fits exactly" in api.refused_fit("ridge", x=X[:5], y_matrix=Y[:5], select="sse_ratio")["detail"]
    assert "dependent" in api.refused_fit("ridge", x=X[:, [1, 1, 2]], y_matrix=Y, select="vif")["detail"]


def test_reasons_to_drop(api):
    rng = np.random.default_rng(1)
    a, b, c, idle, noise = rng.normal(size=(5, 500))
    x = np.column_stack([a, a + 0.05 * noise, b, b + 0.05 * c, idle])
    result = api.fit("ridge", x=x, y=x @ [3, -1, 2, -2, 0], penalty=1, include=["trace"])
    reasons = [feature["reasons"] for feature in result["trace"]["curves"][0]["features"]]
    assert reasons == [[], ["unstable"], ["shrinks_to_zero"], ["shrinks_to_zero"], ["small_and_stable"]]


@pytest.mark.parametrize(
    ("method", "solver"), [("ridge", Ridge(0.7)), ("lasso", Lasso(0.7, tol=1e-14, max_iter=10**6))]
)
def test_a_scikit_learn_penalty_gives_scikit_learns_coefficients(api, method, solver):
    result = api.fit(method, x=X, y_matrix=Y, penalty=0.7, penalty_convention="sklearn")
    expected = solver.fit(StandardScaler().fit_transform(X), Y[:, 0]).coef_ / X.std(axis=0)
    assert_allclose(estimates(result)[1:], expected, rtol=1e-9)
    assert result["equivalent_penalties"]["sklearn"] == pytest.approx(0.7)


def test_the_default_grid_spans_least_squares_to_the_mean(api):
    path = np.array(
        api.fit("ridge", x=X, y_matrix=Y, include=["trace"])["trace"]["curves"][0]["standardized_coefficients"]
    )
    least_squares = api.fit("ols", x=X, y_matrix=Y)["fits"][0]["standardized_coefficients"]
    assert np.abs(path[0]).max() < 2e-3
    assert_allclose(path[-1], least_squares, atol=2e-3)


def test_one_lasso_penalty_for_unlike_units_is_flagged(api):
    assert codes(api.fit("lasso", x=X, y_matrix=Y * [1, 1000], penalty=1)) == ["unequal_responses"]
