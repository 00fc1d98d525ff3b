import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.oracles.regression import generate
from tests.regression_api.calls import TUNED, by_target, codes, estimates, grid

GROUPS = np.repeat(np.arange(5), [1, 3, 20, 30, 46])


def moments(x, y=None):
    data = x if y is None else np.hstack([x, y])
    parts = [data[group == GROUPS] for group in range(5)]
    return {
        "blocks": [
            {"n": len(part), "means": part.mean(axis=0), "covariance": np.cov(part.T, ddof=len(part) > 1)}
            for part in parts
        ],
        "feature_names": [f"x{column + 1}" for column in range(x.shape[1])],
    } | ({} if y is None else {"target_names": [f"y{column + 1}" for column in range(y.shape[1])]})


@pytest.mark.parametrize("method", TUNED)
@pytest.mark.parametrize(("origin", "rtol"), [(0, 1e-8), (1e8, 1e-5)])
def test_blocks_are_the_folds_of_their_rows(api, method, origin, rtol):
    x, y = generate(100, 5, 2)
    x = np.insert(x + origin, 2, 0.1, axis=1)
    pooled = api.fit(method, **moments(x, y), **grid(method))
    rows = api.fit(method, x=x, y_matrix=y, cv={"method": "groups", "groups": GROUPS}, **grid(method))
    assert_allclose(estimates(pooled, 1), estimates(rows, 1), rtol=rtol)
    for field in ("mse", "se"):
        assert_allclose(
            by_target(pooled["cv"]["curves"], field), by_target(rows["cv"]["curves"], field), rtol=max(rtol, 1e-6)
        )
    assert (pooled["n_rows"], codes(pooled)) == (100, codes(rows))


@pytest.mark.parametrize("intercept", [True, False])
def test_ols_from_blocks(api, intercept):
    x, y = generate(100, 4)
    pooled = api.fit("ols", **moments(x, y), intercept=intercept)["fits"][0]
    rows = api.fit("ols", x=x, y_matrix=y, intercept=intercept)["fits"][0]
    for field in ("estimates", "std_errors", "r_squared", "fpe"):
        assert_allclose(pooled[field], rows[field], rtol=1e-9)


@pytest.mark.parametrize(("operation", "field"), [("pca", "loadings"), ("collinearity", "vif")])
def test_diagnosis_from_blocks(api, operation, field):
    x = generate(100, 4)[0]
    assert_allclose(api.fit(operation, **moments(x))[field], api.fit(operation, x=x)[field], rtol=1e-9)


def test_dependence_is_seen_through_the_rounding_of_a_covariance(api):
    x, y = generate(100, 4)
    x[:, 3] = x[:, 0] - x[:, 1]
    assert "'x1', 'x2', 'x4'." in api.refused_fit("ols", **moments(x, y))["detail"]
    assert "rank 3" in api.refused_fit("pls", **moments(x, y), components=4)["detail"]


@pytest.mark.parametrize(
    ("method", "options", "pointer"),
    [
        ("ridge", {"include": ["fitted"]}, "/include/0"),
        ("pls", {"include": ["scores"]}, "/include/0"),
        ("ols", {"se_type": "hc1"}, "/se_type"),
        ("ridge", {"cv": {"method": "loo"}}, "/cv/method"),
        ("ridge", {"target_names": None}, "/target_names"),
    ],
)
def test_what_needs_rows_is_refused(api, method, options, pointer):
    assert api.refused_fit(method, **moments(*generate(100, 3)) | options)["errors"][0]["pointer"] == pointer


@pytest.mark.parametrize(
    ("covariance", "cause"),
    [
        ([[1, 2], [2, 1]], "indefinite"),
        ([[1, 0.5], [0.4, 1]], "symmetric"),
        ([[-1, 0], [0, 1]], "negative"),
        ([[1]], "1 × 1"),
    ],
)
def test_an_impossible_covariance_is_refused(api, covariance, cause):
    block = {"n": 9, "means": [0, 0], "covariance": covariance}
    assert (
        cause in api.refused_fit("ridge", blocks=[block], feature_names=["a"], target_names=["y"], penalty=1)["detail"]
    )
