import numpy as np
import pytest

from tests.oracles.regression import generate
from tests.service import Client

X, Y = [[1, 2], [2, 1], [3, 5], [4, 3], [5, 8]], [1, 2, 4, 3, 7]

# Exactly as format 1 was released. It must predict the same for ever: never edit it.
FORMAT_1 = {
    "format_version": 1,
    "method": "ridge",
    "feature_names": ["time", "region=b"],
    "categories": [{"column": "region", "levels": ["a", "b"]}],
    "equations": [{"target": "y", "intercept": -1e17, "coefficients": [0.5, 3.0], "intercept_remainder": 0.25}],
}

# Likewise format 2.
FORMAT_2 = {
    "format_version": 2,
    "method": "pls",
    "input_names": ["a", "b", "c", "d"],
    "transforms": [
        {"kind": "savgol", "columns": ["a", "b", "c"], "window": 3, "order": 2, "derivative": 1},
        {"kind": "snv", "columns": ["a", "b", "c"]},
        {"kind": "log", "columns": ["d"]},
        {"kind": "polynomial", "columns": ["a", "c"], "degree": 2, "interactions": True, "without_powers": ["c"]},
    ],
    "feature_names": ["a", "b", "c", "log(d)", "a^2", "a*c"],
    "equations": [{"target": "y", "intercept": 0.5, "coefficients": [1, 7, 10, 3, 100, 1000]}],
}


def test_a_stored_model_repeats_its_transforms(api):
    # 1, 4, 9 has the slopes 2, 4, 6, which are standardised to −1, 0, 1.
    values = api.fit("predict", model=FORMAT_2, x=[[1, 4, 9, np.e**2]])["predictions"][0]["values"]
    assert values == [pytest.approx(0.5 - 1 + 10 + 6 + 100 - 1000)]
    for change in ({"format_version": 1}, {"transforms": FORMAT_2["transforms"][:3]}, {"input_names": ["a"]}):
        assert "as it was returned" in api.refused_fit("predict", model=FORMAT_2 | change, x=[[1, 4, 9, 1]])["detail"]


def test_a_stored_model_predicts_the_same(api):
    rows = [{"time": 2e17, "region": "a"}, {"time": 2e17 + 64, "region": "b"}]
    expected = {"predictions": [{"target": "y", "values": [0.25, 35.25]}]}
    assert api.fit("predict", model=FORMAT_1, records=rows) == expected
    assert api.fit("predict", model=FORMAT_1 | {"added_later": [[1]]}, records=rows) == expected


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 3}, "format"),
        ({"feature_names": ["time", "region=b", "z"]}, "coefficients"),
        ({"feature_names": ["a", "b"]}, "categories"),
    ],
)
def test_a_foreign_or_damaged_model_is_refused(api, change, cause):
    assert cause in api.refused_fit("predict", model=FORMAT_1 | change, x=[[1, 0]])["detail"]


@pytest.mark.parametrize(
    ("method", "fields", "pointer"),
    [
        ("ridge", {"standardise": False}, "/standardise"),
        ("ridge", {"standardize": None}, "/standardize"),
        ("ridge", {"x": [[1, 2], [2], [3, 5, 1], [4, 3], [5, 8]]}, "/x/1"),
        ("ridge", {"x": [[1, 2], [2, "1"], *X[2:]]}, "/x/1/1"),
        ("ridge", {"y": [1, 2]}, "/y"),
        ("ridge", {"y_matrix": X}, "/y"),
        ("ridge", {"csv": "a\n1"}, "/csv"),
        ("ridge", {"targets": ["y"]}, "/targets"),
        ("ridge", {"feature_names": ["a"]}, "/feature_names"),
        ("ridge", {"feature_names": ["a", "a"]}, "/feature_names"),
        ("ridge", {"penalty": 1, "select": "min"}, "/select"),
        ("ridge", {"penalty": 1, "penalties": [1]}, "/penalties"),
        ("ridge", {"penalties": [1, -1]}, "/penalties/1"),
        ("ridge", {"max_vif": 5}, "/max_vif"),
        ("ridge", {"penalty": 1, "penalty_convention": "mass", "standardize": False}, "/penalty_convention"),
        ("ridge", {"include": ["scores"]}, "/include/0"),
        ("ridge", {"cv": {"folds": 6}}, "/cv/folds"),
        ("ridge", {"cv": {"method": "loo", "seed": 1}}, "/cv/seed"),
        ("ridge", {"cv": {"groups": [1, 1, 2, 2, 3]}}, "/cv/groups"),
        ("ridge", {"cv": {"method": "groups", "groups": [1, 2]}}, "/cv/groups"),
        ("ridge", {"cv": {"method": "groups", "groups": [1, 1, 2, 2, 2.5]}}, "/cv/groups/4"),
        ("ridge", {"cv": {"method": "groups", "groups": [1, 1, 1, 1, 2]}}, "/cv"),
        ("ridge", {"cv": {"method": "forward", "gap": 4}}, "/cv/gap"),
        ("lasso", {"penalty": 1, "penalty_convention": "mass"}, "/penalty_convention"),
        ("pcr", {"components": 1, "max_components": 2}, "/max_components"),
        ("pcr", {"min_variance": 0.5}, "/min_variance"),
        ("pls", {"components": 10**9}, "/components"),
        ("pls", {"intercept": False}, "/intercept"),
        ("ols", {"se_type": "hac"}, "/lags"),
        ("ols", {"se_type": "cluster"}, "/clusters"),
        ("ols", {"clusters": [1, 1, 2, 2, 3], "se_type": "hc1"}, "/clusters"),
        ("ols", {"row_weights": [1, 1, 0, 1, 1]}, "/row_weights/2"),
        ("ols", {"row_weights": [1, 1]}, "/row_weights"),
        ("pls", {"transforms": [{"kind": "snv", "window": 3}]}, "/transforms/0/window"),
        ("pls", {"transforms": [{"kind": "log"}, {"kind": "savgol", "order": 1}]}, "/transforms/1/window"),
        ("pls", {"transforms": [{"kind": "log", "columns": ["x1", "z"]}]}, "/transforms/0/columns/1"),
        ("compare", {"test_rows": [1, 5]}, "/test_rows/1"),
        ("compare", {"test_rows": [1], "test_fraction": 0.2}, "/test_fraction"),
        ("compare", {"methods": ["pls", "pls"]}, "/methods"),
        ("compare", {"cv": {"folds": 6}}, "/cv/folds"),
        ("ols", {"lags": 1}, "/lags"),
        ("ols", {"joint_test": ["x1", "x9"]}, "/joint_test/1"),
    ],
)
def test_mistakes_point_at_their_field(api, method, fields, pointer):
    assert api.refused_fit(method, **{"x": X, "y": Y} | fields)["errors"][0]["pointer"] == pointer


def test_an_empty_optional_array_is_absent(api):
    unset = {"include": [], "penalties": [], "records": [], "y_matrix": [], "cv": {"groups": []}}
    assert api.fit("ridge", x=X, y=Y, **unset) == api.fit("ridge", x=X, y=Y)


def test_work_that_would_take_minutes_is_refused_with_the_remedy():
    api, (x, y) = Client(max_work_seconds=2), generate(3000, 500)
    assert "kfold" in api.refused_fit("ridge", x=np.round(x, 1), y_matrix=y, cv={"method": "loo"})["detail"]
