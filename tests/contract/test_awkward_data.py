"""Well-formed requests with awkward numbers, which a schema seldom generates: an answer or a 422, never a fault.

A share of them must be answered, and every answer must agree with itself. Where the numbers are mild enough for a
plain refit of each fold to be right, the held-out errors must agree with that too.
"""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.signal import savgol_filter
from sklearn.model_selection import TimeSeriesSplit
from sklearn.preprocessing import PolynomialFeatures

from tests.oracles.regression import refit_each_fold, splits_of
from tests.regression_api.calls import by_target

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
        if (result := answer(api, operation, body, answered)) and "fits" in result:
            predictions = api.fit("predict", model=result["model"], x=body["x"], y_matrix=body["y_matrix"])
            for trained, scored, y in zip(result["fits"], predictions["predictions"], body["y_matrix"].T, strict=True):
                assert scored["rmse"] == pytest.approx(trained["rmse"], rel=1e-6, abs=1e-6 * np.abs(y).max())

    fit()
    assert np.mean(answered) > 0.05


def rare_level(rng, x):
    return np.arange(len(x)) == rng.integers(len(x))


# Each makes a column from the plain ones. Most leave some training set with a constant, or with dependent features.
AWKWARD_COLUMNS = [
    rare_level,
    lambda rng, x: 0.1 + 4 * rare_level(rng, x),
    lambda rng, x: 1.0 - rare_level(rng, x),
    lambda rng, x: 300 * (x[:, 0] + rare_level(rng, x)),
    lambda rng, x: x[:, 0] - x[:, 1] + rare_level(rng, x),
    lambda rng, x: np.arange(len(x)) > 0.7 * len(x),
    lambda rng, x: rng.normal(size=len(x)) + 1e3 * rare_level(rng, x),
    lambda rng, x: np.full(len(x), 0.3),
]
PLAIN_TRANSFORMS = {
    "snv": ({}, lambda x: (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, ddof=1, keepdims=True)),
    "savgol": ({"window": 3, "order": 2}, lambda x: savgol_filter(x, 3, 2)),
    "log": ({}, np.log),
    "polynomial": ({}, PolynomialFeatures(include_bias=False).fit_transform),
}


def awkward_table(data, rng, rows):
    """Return the request's fields for the features, and the features as they are after any transform."""
    plain = rng.uniform(1, 9, (rows, 3)).round(2)
    awkward = [make(rng, plain) for make in data.draw(st.lists(st.sampled_from(AWKWARD_COLUMNS), max_size=2))]
    x = np.column_stack([plain, *awkward])
    if not (kind := data.draw(st.none() | st.sampled_from(list(PLAIN_TRANSFORMS)))):
        return {"x": x}, x
    options, transform = PLAIN_TRANSFORMS[kind]
    step = {"kind": kind, "columns": ["x1:x3"], **options}
    return {"x": x, "transforms": [step]}, np.column_stack([transform(plain), *awkward])


def any_folds(data, rng, rows):
    groups = rng.permutation(rows) % 5
    choices = [
        {"method": "kfold"},
        {"method": "loo"},
        {"method": "groups", "groups": groups},
        {"method": "groups", "groups": groups, "folds": 3},
        {"method": "forward", "folds": 2, "gap": 1},
    ]
    return choices[data.draw(st.integers(0, len(choices) - 1))]


def are_independent(x):
    varying = x[:, np.ptp(x, axis=0) > 0]
    return np.linalg.matrix_rank(np.corrcoef(varying.T), tol=1e-10) == varying.shape[1]


def splits_in(folds, result):
    rows = result["cv"]["fold_of_row"]
    return list(TimeSeriesSplit(2, gap=1).split(rows)) if folds["method"] == "forward" else splits_of(rows)


@pytest.mark.parametrize("method", ["ols", "ridge", "lasso", "pcr", "pls"])
def test_every_option_equals_a_plain_refit(api, method):
    answered = []

    @MORE
    @given(data=st.data(), seed=st.integers(0, 9999), rows=st.sampled_from([40, 90]), responses=st.integers(1, 2))
    def fit(data, seed, rows, responses):  # the larger table has its training sets compressed
        rng, options = np.random.default_rng(seed), {}
        (body, features), folds = awkward_table(data, rng, rows), any_folds(data, rng, rows)
        y = features[:, :2] @ rng.normal(size=(2, responses)) + rng.normal(size=(rows, responses))
        if method != "ols":
            options["standardize"] = data.draw(st.booleans())
            body |= {"max_components": 3} if method in ("pcr", "pls") else {"penalties": [30, 3]}
        if method in ("ols", "ridge"):
            options["intercept"] = data.draw(st.booleans())
        if weighted := method == "ols" and data.draw(st.booleans()):
            body["row_weights"] = rng.integers(1, 10, rows) ** data.draw(st.sampled_from([1.0, 4.0]))
        if result := answer(api, method, body | options | {"y_matrix": y, "cv": folds}, answered):
            options["weights"] = body["row_weights"] if weighted else None
            splits = splits_in(folds, result)
            if method == "lasso":  # on dependent features it has many best fits
                assume(all(are_independent(features[training]) for training, _ in splits))
            mse, _ = refit_each_fold(method, features, y, result["cv"]["grid"], splits, **options)
            assert_allclose(by_target(result["cv"]["curves"], "mse"), mse, rtol=1e-6)

    fit()
    assert np.mean(answered) > 0.6


@settings(max_examples=settings.default.max_examples)
@given(data=st.data(), seed=st.integers(0, 9999), standardize=st.booleans())
def test_a_comparison_gives_least_squares_its_own_error(api, data, seed, standardize):
    rng = np.random.default_rng(seed)
    (body, features), folds = awkward_table(data, rng, 40), any_folds(data, rng, 40)
    body |= {"y": features[:, 0] + rng.normal(size=40), "cv": folds}
    if alone := answer(api, "ols", body, []):
        compared = api.fit("compare", methods=["ols"], standardize=standardize, **body)["methods"][0]
        assert compared["cv_rmse"] == pytest.approx(alone["fits"][0]["cv_rmse"], rel=1e-7)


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
