"""Each refusal that options can mend has its code, and remedies that get past it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tests.oracles.regression import generate
from tests.regression_api.calls import codes, estimates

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


WITH_GAPS = FRAME.assign(site=FRAME.site.mask(FRAME.index < 3))
WITH_TOTAL = pd.concat([FRAME.abs().assign(shop=list("ABCDEFGHIJKLMNOPQRSTUVWX")), FRAME.abs().sum().to_frame().T])
SPECTRA = pd.DataFrame(generate(24, 30)[0], columns=[f"nm{900 + 2 * at}" for at in range(30)]).assign(y=Y, fat=X[:, 0])


@pytest.mark.parametrize(
    ("body", "code", "n_rows", "n_features"),
    [
        (table(WITH_GAPS), "dropped_rows", 24, 3),
        (table(WITH_GAPS, categorical=["site"]), "dropped_rows", 24, 3),
        (table(WITH_GAPS, features=["a", "site"]), "dropped_rows", 24, 1),
        (table(FRAME.assign(sample_id=np.arange(24) * 7 % 24 + 100)), "column_left_out", 24, 5),
        (table(FRAME.assign(name=[f"shop {at}" for at in range(24)])), "column_left_out", 24, 27),
        (table(WITH_TOTAL.fillna("Total"), exclude=["shop"]), "rows_left_out", 25, 4),
        (table(SPECTRA), "beside_spectrum", 24, 30),
    ],
)
def test_a_warning_s_remedy_acts_on_it(api, body, code, n_rows, n_features):
    body = body | {"penalty": 1}
    (warning,) = [warning for warning in api.fit("ridge", **body)["warnings"] if warning["code"] == code]
    (remedy,) = warning["remedies"]
    assert not any(field in warning["message"] for field in ("exclude", "categorical", "keep_all_rows"))
    mended = api.fit("ridge", **body | remedy["fields"])
    assert code not in codes(mended)
    assert (mended["n_rows"], len(mended["model"]["feature_names"])) == (n_rows, n_features)


def test_the_remedy_for_a_logarithm_leaves_out_only_the_rows_that_have_none(api):
    frame = FRAME.assign(a=FRAME.a.abs().mask(FRAME.index == 5, 0))
    body = table(frame, transforms=[{"kind": "log", "columns": ["a"]}], test_rows=[20, 21, 22, 23])
    remedies = api.refused_fit("compare", **body)["remedies"]
    assert [remedy["fields"]["exclude_rows"] for remedy in remedies if "exclude_rows" in remedy["fields"]] == [[5]]


def test_clustered_rows_are_not_offered_as_a_series(api):
    walks = np.random.default_rng(0).normal(size=(120, 3)).cumsum(axis=0)
    frame = pd.DataFrame(walks, columns=["a", "b", "y"]).assign(site=np.arange(120) // 10)
    for clusters, offered in (({}, {"forward", "kfold"}), ({"cluster_column": "site"}, {"kfold"})):
        warnings = api.fit("ols", **table(frame, features=["a", "b"], cv={}, **clusters))["warnings"]
        remedies = [remedy["fields"] for warning in warnings for remedy in warning.get("remedies", [])]
        assert {fields["cv"]["method"] for fields in remedies if "cv" in fields} == offered
