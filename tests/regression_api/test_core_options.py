"""From Python, with no schema in front, the core checks every option itself."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from regression_api.core import collinearity, lasso, ols, pca, pcr, pls, ridge
from regression_api.core.compare import compare
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split
from statbook.estimators.methods import REGRESSORS
from statbook_kit.errors import InputError
from tests.oracles.regression import generate

X, Y = generate(20, 3)
DATA = Dataset.from_arrays(X, Y)


@pytest.mark.parametrize(
    ("function", "option", "value"),
    [
        (ridge.fit, "select", "1se"),
        (ridge.fit, "penalty", -1),
        (ridge.fit, "penalty", [1, 2]),
        (ridge.fit, "penalty", np.nan),
        (ridge.fit, "penalties", []),
        (ridge.fit, "penalty_convention", "MASS"),
        (ridge.fit, "standardize", "false"),
        (ridge.fit, "cv", 5),
        (ridge.fit, "trace", "no"),
        (ridge.fit, "standardize", None),
        (ols.fit, "se_type", "robust"),
        (lasso.fit, "select", "gcv"),
        (lasso.fit, "penalty", "small"),
        (ols.fit, "se_type", "HC3"),
        (ols.fit, "level", 95),
        (ols.fit, "joint_test", "x1"),
        (pcr.fit, "components", -1),
        (pcr.fit, "components", 0.9),
        (pcr.fit, "min_variance", 85),
        (pls.fit, "max_components", 0),
        (pls.fit, "select", "variance"),
        (pca.analyse, "components", 0),
        (collinearity.diagnose, "max_vif", np.nan),
        (compare, "methods", ["plsr"]),
        (compare, "methods", "ols"),
        (compare, "transforms", {"kind": "snv"}),
        (compare, "cv", Split(pairs=[([0, 1], [99])] * 2)),
        (compare, "test_fraction", 20),
    ],
)
def test_a_bad_option_is_named(function, option, value):
    with pytest.raises(InputError) as refusal:
        function(DATA, **{option: value})
    assert refusal.value.where[0] == option


@pytest.mark.parametrize("options", [{"method": "time"}, {"folds": 0}, {"folds": 2.5}, {"seed": -1}, {"gap": -1}])
def test_bad_folds_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Split(**options)


def test_a_data_frames_columns_are_matched_by_name():
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    fit = ols.fit(Dataset.from_arrays(frame, Y))
    assert_allclose(fit.model.predict(frame[["c", "a", "b"]]), fit.fitted)
    with pytest.raises(InputError, match="'b'"):
        fit.model.predict(frame.rename(columns={"b": "d"}))


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("ridge", {"select": "vif", "max_vif": 1e-9}),
        ("ridge", {"penalty": 1e301}),
        ("ols", {"level": 1}),
        ("pcr", {"select": "variance", "min_variance": 0}),
        ("pls", {"max_components": 0}),
    ],
)
def test_a_bound_is_the_same_over_http_in_an_estimator_and_in_the_core(api, method, options):
    field = list(options)[-1]
    assert api.refused_fit(method, x=X, y_matrix=Y, **options)["errors"][0]["pointer"] == f"/{field}"
    with pytest.raises(InputError, match=field):
        REGRESSORS[method](**options).fit(X, Y)
    with pytest.raises(InputError, match=field):
        globals()[method].fit(DATA, **options)
