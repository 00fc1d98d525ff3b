"""Principal components score new rows with the fitted sample's means, scales and weights."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from statbook import OLS, PCA, PCR, InputError, from_json
from tests.oracles.regression import generate
from tests.regression_api.calls import by_target

X, Y = generate(60, 5)


@pytest.mark.filterwarnings("ignore")
def test_check_estimator():
    results = estimator_checks.check_estimator(PCA(), on_skip=None)
    assert {each["check_name"] for each in results if each["status"] != "passed"} <= {"check_array_api_input"}
    estimator_checks.check_transformer_get_feature_names_out("PCA", PCA())
    estimator_checks.check_transformer_get_feature_names_out_pandas("PCA", PCA())
    estimator_checks.check_set_output_transform_pandas("PCA", PCA())


@pytest.mark.parametrize("standardize", [True, False])
def test_new_rows_get_scikit_learns_scores(api, standardize):
    z = (X - X[:40].mean(axis=0)) / (X[:40].std(axis=0, ddof=1) if standardize else 1)
    peer, ours = decomposition.PCA(3).fit(z[:40]), PCA(3, standardize=standardize).fit(X[:40])
    assert_allclose(ours.transform(X[40:]), peer.transform(z[40:]), atol=1e-10)
    assert_allclose(ours.weights_, peer.components_, atol=1e-12)
    assert_allclose(ours.eigenvalues_[:3], peer.explained_variance_)
    model = api.fit("pca", x=X[:40], components=3, standardize=standardize)["model"]
    assert_allclose(
        by_target(api.fit("predict", model=model, x=X[40:])["predictions"], "values"), ours.transform(X[40:])
    )


def test_scores_keep_their_digits_far_from_the_origin(api):
    near = np.round(X * 1024) / 1024  # so that the shift is exact
    expected = PCA().fit(near[:40]).transform(near[40:])
    model = api.fit("pca", x=near[:40] + 1e9)["model"]
    for stored in (model, model | {"centre": None}):  # a release that knows no centre goes by the equations alone
        scores = by_target(api.fit("predict", model=stored, x=near[40:] + 1e9)["predictions"], "values")
        assert_allclose(scores, expected, atol=1e-11)


def test_categories_constants_and_transforms_travel_with_the_model(api, shop):
    frame, steps = shop[0].assign(chain=7.0), [{"kind": "log", "columns": ["price"]}]
    with pytest.warns(UserWarning, match="constant"):
        fit = PCA(2, transforms=steps).fit(frame)
    served = api.fit(
        "pca", csv=frame.to_csv(index=False), missing=["?"], components=2, transforms=steps, include=["scores"]
    )
    for loaded in (from_json(served["model"]), from_json(fit.to_json()), pickle.loads(pickle.dumps(fit))):
        assert_allclose(loaded.transform(frame[frame.columns[::-1]][5:6]), served["scores"][5:6], atol=1e-12)
    assert json.loads(fit.to_json())["format_version"] == 2
    assert set(fit.plots()) == {"scree", "loadings", "scores"}


def test_a_pipeline_of_components_is_pcr():
    frame = pd.DataFrame(X, index=range(100, 160)).add_prefix("c")
    steps = make_pipeline(PCA(2), OLS()).set_output(transform="pandas").fit(frame, Y[:, 0])
    assert_allclose(steps.predict(frame), PCR(2).fit(frame, Y[:, 0]).predict(frame))
    assert steps[-1].feature_names_ == ["PC1", "PC2"]
    assert_array_equal(steps[0].transform(frame).index, frame.index)
    with pytest.raises(InputError) as refusal:
        PCA(6).fit(X)
    assert (refusal.value.code, refusal.value.remedies[0].fields) == ("too_many_components", {"components": 5})
