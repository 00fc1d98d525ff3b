"""Well-formed requests with awkward numbers, which a schema seldom generates: an answer or a 422, never a fault.

A share of them must be answered, and every answer must agree with itself.
"""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

MORE = settings(max_examples=3 * settings.default.max_examples)
cells = st.sampled_from([0, 0, 1, 1, 2, -1, 0.1, 3.7, 1e9])
units = st.sampled_from([1] * 8 + [1e-320, 1e-300, 1e-160, 1e-17, 1e17, 1e160, 1e280])
penalties = st.sampled_from([0, 5e-324, 1e-200, 1e-9, 1, 1e200, 1e300])
cv = st.sampled_from([{}, {"method": "loo"}, {"method": "forward", "folds": 2}, {"folds": 2}])
steps = st.sampled_from([{"kind": "snv"}, {"kind": "polynomial"}, {"kind": "savgol", "window": 3, "order": 1}])
SHARED = {"cv": cv, "transforms": st.lists(steps, max_size=1)}
TUNED = SHARED | {"standardize": st.booleans()}
PENALISED = TUNED | {"penalty": penalties, "include": st.sampled_from([["trace", "fitted"], ["uncertainty"]])}
COMPONENTS = TUNED | {"components": st.integers(0, 3), "include": st.sampled_from([["scores"], ["uncertainty"]])}
OPTIONS = {
    "ols": SHARED
    | {"intercept": st.booleans(), "include": st.just(["uncertainty"]), "se_type": st.sampled_from(["hc1", "hc3"])},
    "ridge": PENALISED | {"intercept": st.booleans(), "select": st.sampled_from(["gcv", "vif", "sse_ratio", "one_se"])},
    "lasso": PENALISED,
    "pcr": COMPONENTS,
    "pls": COMPONENTS,
    "compare": TUNED | {"test_fraction": st.just(0.2)},
    "pca": {"standardize": st.booleans()},
    "collinearity": {"max_vif": st.just(1)},
}


def columns(data, rows, count):
    column = st.lists(cells, min_size=rows, max_size=rows) | st.integers(0, 3).map(
        lambda seed: np.random.default_rng(seed).normal(size=rows)
    )
    return np.array([np.multiply(data.draw(column), data.draw(units)) for _ in range(count)]).T


def answer(api, operation, body, answered):
    """None for a refusal."""
    response = api.call(f"/v1/regression/{operation}", body)
    assert response.status_code in (200, 422), response.text
    answered.append(response.status_code == 200)
    return response.json() if answered[-1] else None


@pytest.mark.parametrize("operation", OPTIONS)
def test_fits(api, operation):
    answered = []

    @MORE
    @given(data=st.data(), rows=st.integers(2, 8), features=st.integers(1, 5), responses=st.integers(1, 2))
    def fit(data, rows, features, responses):
        body = data.draw(st.fixed_dictionaries({}, optional=OPTIONS[operation])) | {"x": columns(data, rows, features)}
        if operation not in ("pca", "collinearity"):
            body["y_matrix"] = columns(data, rows, responses)
        if (result := answer(api, operation, body, answered)) and "model" in result:
            predictions = api.fit("predict", model=result["model"], x=body["x"], y_matrix=body["y_matrix"])
            for trained, scored, y in zip(result["fits"], predictions["predictions"], body["y_matrix"].T, strict=True):
                assert scored["rmse"] == pytest.approx(trained["rmse"], rel=1e-6, abs=1e-6 * np.abs(y).max())

    fit()
    assert np.mean(answered) > 0.05


def test_curves(api):
    answered = []

    @MORE
    @given(data=st.data(), rows=st.integers(2, 8), estimation=st.sampled_from(["linearized", "nonlinear"]))
    def fit(data, rows, estimation):
        x, y = columns(data, rows, 2).T
        options = data.draw(st.fixed_dictionaries({}, optional={"degree": st.integers(1, 5), "upper_bound": units}))
        answer(api, "curves", {"x": x, "y": y, "estimation": estimation, "x_new": [0, 1e300]} | options, answered)

    fit()
    assert np.mean(answered) > 0.05


def test_csv(api):
    answered = []
    pieces = st.sampled_from([*',,;\t\n\n\r" 123.-%$(a', "1,2\n", "3;4,5;6\n", "NA", "e9", "y", "\0"])

    @settings(max_examples=8 * settings.default.max_examples)
    @given(header=st.sampled_from(["", "a,y\n", "a;b;y\n", ",y\n", "y\n"]), pieces=st.lists(pieces, max_size=30))
    def read(header, pieces):
        csv = header + "".join(pieces)
        answer(api, "columns", {"csv": csv}, answered)
        answer(api, "ridge", {"csv": csv, "targets": ["y"], "penalty": 1}, [])

    read()
    assert np.mean(answered) > 0.05
