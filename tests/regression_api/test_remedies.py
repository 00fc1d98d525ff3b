"""Each refusal that options can mend has its code, and remedies that get past it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tests.oracles.regression import generate
from tests.regression_api.calls import estimates

X, Y = generate(24, 3)
FRAME = pd.DataFrame(X, columns=["a", "b", "c"]).assign(y=Y, site=np.arange(24) // 4)
MATRIX = {"x": X, "y_matrix": Y}
BANDS = [f"{band}{at}" for band in ("nir", "raman") for at in range(20)]


def table(frame=FRAME, **fields):
    return {"csv": frame.to_csv(index=False), "targets": ["y"]} | fields


DATED = table(FRAME.assign(day=pd.date_range("2020-01-01", periods=24)))
CASES = [
    ("pls", MATRIX | {"components": 9}, "too_many_components"),
    ("pca", {"x": X, "components": 9}, "too_many_components"),
    ("ridge", MATRIX | {"cv": {"folds": 30, "seed": 2}}, "impossible_folds"),
    ("ridge", table(cv={"method": "groups", "group_column": "site", "folds": 7}), "impossible_folds"),
    ("ridge", MATRIX | {"cv": {"method": "forward", "folds": 5, "gap": 5}}, "impossible_folds"),
    ("ridge", MATRIX | {"cv": {"method": "forward", "folds": 23}}, "impossible_folds"),
    ("ridge", MATRIX | {"cv": {"method": "forward", "groups": np.arange(24) // 12}}, "impossible_folds"),
    ("ridge", table(cv={"group_column": "site"}), "not_applicable"),
    ("ridge", MATRIX | {"cv": {"method": "loo", "groups": np.arange(24) // 4}}, "not_applicable"),
    ("ridge", MATRIX | {"cv": {"gap": 1}}, "not_applicable"),
    ("ridge", MATRIX | {"cv": {"method": "groups"}}, "invalid_request"),
    ("ridge", DATED | {"cv": {"seed": 1}}, "not_applicable"),
    ("ridge", MATRIX | {"penalty": 1, "select": "gcv"}, "not_applicable"),
    ("lasso", MATRIX | {"penalty": 1, "penalty_convention": "mass"}, "not_applicable"),
    ("ridge", table(FRAME.assign(d=FRAME.a - FRAME.b), penalty=0), "dependent_features"),
    ("ols", table(FRAME.assign(d=FRAME.a - FRAME.b, e=FRAME.c), exclude=["e"]), "dependent_features"),
    ("ols", table(FRAME.assign(d=FRAME.a - FRAME.b, e=FRAME.c)), "dependent_features"),
    ("ols", table(FRAME.assign(area=FRAME.site**2), categorical=["site"]), "dependent_features"),
    ("ols", table(FRAME.assign(zero=0), intercept=False), "dependent_features"),
    ("ols", MATRIX | {"se_type": "hac"}, "invalid_request"),
    ("ols", MATRIX | {"se_type": "hac", "lags": 24}, "invalid_request"),
    ("ols", MATRIX | {"lags": 2}, "not_applicable"),
    ("ols", table(cluster_column="site", se_type="hc1"), "not_applicable"),
    ("compare", table(targets=["y", "a"]), "which_column"),
    ("compare", MATRIX | {"test_fraction": 0.95}, "impossible_folds"),
    ("pca", {"x": generate(9, 40)[0], "feature_names": BANDS, "transforms": [{"kind": "snv"}]}, "which_column"),
]


@pytest.mark.parametrize(("operation", "body", "code"), CASES)
def test_each_remedy_leads_to_a_fit(api, operation, body, code):
    for response in api.remedied(f"/v1/regression/{operation}", body, code):
        assert response.status_code == 200, response.text


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ({"x": X, "y": np.ones(24)}, "constant_response", "constant"),
        ({"x": np.ones((24, 2)), "y_matrix": Y}, "no_features", "constant"),
        (MATRIX | {"methods": ["ridge", "PLSRegression"]}, "unknown_name", "Did you mean pls?"),
        (MATRIX | {"cv": {"method": "TimeSeriesSplit"}}, "unknown_name", "Did you mean forward?"),
        (MATRIX | {"transforms": [{"kind": "log", "columns": ["x9"]}]}, "unknown_column", "x9"),
    ],
)
def test_other_refusals_have_their_codes(api, body, code, words):
    problem = api.refused_fit("compare", **body)
    assert (problem["code"], words in problem["detail"]) == (code, True)


def test_excluding_a_dominant_row_of_a_matrix_gives_the_fit_without_it(api):
    x, y = np.vstack([100 * X.std(axis=0) + X[0], X]), np.vstack([Y[:1], Y])
    rows = api.fit("ridge", x=x, y_matrix=y)["dominant_rows"]
    without = api.fit("ridge", x=x, y_matrix=y, exclude_rows=rows)
    assert (rows, without["dropped_rows"], without.get("dominant_rows")) == ([0], [0], None)
    assert_allclose(estimates(without), estimates(api.fit("ridge", **MATRIX)))
    predicted = api.fit("predict", model=without["model"], x=x, y_matrix=y, exclude_rows=rows)["predictions"][0]
    assert predicted["values"][0] is None
    assert predicted["rmse"] == pytest.approx(without["fits"][0]["rmse"])
