"""Well-formed requests with awkward numbers, which a schema seldom generates: an answer or a 422, never a fault."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

MORE = settings(max_examples=3 * settings.default.max_examples)
cells = st.sampled_from([0, 0, 1, 1, 2, -1, 0.1, 3.7, 1e9])
units = st.sampled_from([1] * 8 + [1e-320, 1e-300, 1e-160, 1e-17, 1e17, 1e160, 1e280])
penalties = st.sampled_from([0, 5e-324, 1e-200, 1e-9, 1, 1e200, 1e300])
cv = st.sampled_from([{}, {"method": "loo"}, {"method": "forward", "folds": 2}, {"folds": 2}])
TUNED = {"standardize": st.booleans(), "cv": cv}
PENALISED = TUNED | {"penalty": penalties, "include": st.just(["trace", "fitted"])}
COMPONENTS = TUNED | {"components": st.integers(0, 3), "include": st.just(["scores"])}
OPTIONS = {
    "ols": {"intercept": st.booleans(), "se_type": st.sampled_from(["hc1", "hc3"])},
    "ridge": PENALISED | {"intercept": st.booleans(), "select": st.sampled_from(["gcv", "vif", "sse_ratio", "one_se"])},
    "lasso": PENALISED,
    "pcr": COMPONENTS,
    "pls": COMPONENTS,
    "pca": {"standardize": st.booleans()},
    "collinearity": {"max_vif": st.just(1)},
}


def columns(data, rows, count):
    column = st.lists(cells, min_size=rows, max_size=rows) | st.integers(0, 3).map(
        lambda seed: np.random.default_rng(seed).normal(size=rows)
    )
    return np.array([np.multiply(data.draw(column), data.draw(units)) for _ in range(count)]).T


def assert_answered(api, operation, body):
    response = api.call(f"/v1/regression/{operation}", body)
    assert response.status_code in (200, 422), response.text


@pytest.mark.parametrize("operation", OPTIONS)
@MORE
@given(data=st.data(), rows=st.integers(2, 8), features=st.integers(1, 5), responses=st.integers(1, 2))
def test_fits(api, operation, data, rows, features, responses):
    body = data.draw(st.fixed_dictionaries({}, optional=OPTIONS[operation])) | {"x": columns(data, rows, features)}
    if operation not in ("pca", "collinearity"):
        body["y_matrix"] = columns(data, rows, responses)
    assert_answered(api, operation, body)


@MORE
@given(data=st.data(), rows=st.integers(2, 8), estimation=st.sampled_from(["linearized", "nonlinear"]))
def test_curves(api, data, rows, estimation):
    x, y = columns(data, rows, 2).T
    options = data.draw(st.fixed_dictionaries({}, optional={"degree": st.integers(1, 5), "upper_bound": units}))
    assert_answered(api, "curves", {"x": x, "y": y, "estimation": estimation, "x_new": [0, 1e300]} | options)


@settings(max_examples=8 * settings.default.max_examples)
@given(
    header=st.sampled_from(["", "a,y\n", "a;b;y\n", ",y\n", "y\n"]),
    pieces=st.lists(
        st.sampled_from([*',,;\t\n\n\r" 123.-%$(a', "1,2\n", "3;4,5;6\n", "NA", "e9", "y", "\0"]), max_size=30
    ),
)
def test_csv(api, header, pieces):
    csv = header + "".join(pieces)
    assert_answered(api, "columns", {"csv": csv})
    assert_answered(api, "ridge", {"csv": csv, "targets": ["y"], "penalty": 1})
