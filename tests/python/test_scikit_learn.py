"""The estimators keep scikit-learn's conventions, and agree with its own."""

import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model, model_selection
from sklearn.base import clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_html_repr
from sklearn.utils.estimator_checks import check_estimator

from statbook import OLS, PCR, PLS, InputError, Lasso, Ridge, StatbookWarning
from tests.oracles.regression import generate

pytestmark = pytest.mark.filterwarnings("error")

X, Y = generate(60, 6, 2)
y, GROUPS = Y[:, 0], np.arange(60) // 5


@pytest.mark.parametrize("method", [Ridge, Lasso, PCR, PLS, OLS])
def test_check_estimator(method):
    warnings.simplefilter("ignore", StatbookWarning)  # of the checks' sorted and exactly fitted data
    results = check_estimator(method(), on_skip=None)
    assert {each["check_name"] for each in results if each["status"] != "passed"} <= {"check_array_api_input"}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Ridge(3, penalty_convention="sklearn"), [linear_model.Ridge(3)]),
        (Lasso(0.05, penalty_convention="sklearn"), [linear_model.Lasso(0.05, tol=1e-13, max_iter=10**6)]),
        (PCR(4), [PCA(4), linear_model.LinearRegression()]),
        (PLS(3), [PLSRegression(3)]),
        (OLS(), [linear_model.LinearRegression()]),
    ],
)
def test_predictions_are_scikit_learns_and_flat(ours, theirs):
    expected = make_pipeline(StandardScaler(), *theirs).fit(X, y).predict(X + 1)
    assert_allclose(ours.fit(X, y).predict(X + 1), expected, rtol=1e-8, strict=True)
    assert_allclose((X + 1) @ ours.coef_ + ours.intercept_, expected, rtol=1e-8, strict=True)
    assert ours.cv_rmse_ is None


def test_several_responses_have_a_column_each():
    fit = PLS().fit(X, Y)
    assert (fit.coef_.shape, fit.cv_rmse_.shape, fit.held_out_.shape) == ((2, 6), (2,), (60, 2))
    assert_allclose(fit.predict(X), X @ fit.coef_.T + fit.intercept_)


@pytest.mark.parametrize(
    ("cv", "groups", "same"),
    [
        (None, None, model_selection.KFold(10, shuffle=True, random_state=0)),
        (4, None, model_selection.KFold(4, shuffle=True, random_state=0)),
        ({"folds": 4, "seed": 7}, None, model_selection.KFold(4, shuffle=True, random_state=7)),
        ("loo", None, model_selection.LeaveOneOut()),
        ({"method": "forward", "folds": 5, "gap": 2}, None, model_selection.TimeSeriesSplit(gap=2)),
        (None, GROUPS.astype(str), model_selection.LeaveOneGroupOut()),
        (model_selection.KFold(3), None, None),
        (model_selection.LeaveOneOut(), None, None),
        (model_selection.ShuffleSplit(4, random_state=0), None, None),
        (model_selection.GroupKFold(3), GROUPS, None),
    ],
)
def test_cv_means_what_the_splitter_does(cv, groups, same):
    errors = [PLSRegression(1).fit(X[a], y[a]).predict(X[b]) - y[b] for a, b in (same or cv).split(X, y, groups)]
    fit = PLS(max_components=1, cv=cv)
    with pytest.warns(UserWarning, match="most components"):
        fit.fit(X, y, groups)
    assert fit.cv_rmse_ == pytest.approx(np.sqrt(np.mean(np.concatenate(errors) ** 2)))


def test_a_number_of_folds_keeps_groups_whole():
    folds = Ridge(cv=3).fit(X, y, GROUPS).result_.cv.fold_of_row
    assert (len(set(folds)), len(set(zip(folds, GROUPS, strict=True)))) == (3, 12)


@pytest.mark.parametrize(
    ("cv", "groups", "cause"),
    [
        ({"fold": 3}, None, "keys are method, folds"),
        ("LeaveOneOut", None, "Did you mean loo"),
        (2.5, None, "whole number"),
        (model_selection.KFold(61), None, "can't split"),
        (model_selection.LeaveOneOut, None, "cv"),
        ("loo", GROUPS, "does not apply"),
        (None, GROUPS[1:], "59 entries"),
        (None, np.where(GROUPS, GROUPS, np.nan), "none missing"),
        ("forward", ["Jan"] * 20 + ["Feb"] * 20 + ["Mar"] * 20, "no order in time"),
    ],
)
def test_bad_folds_are_refused_by_cause(cv, groups, cause):
    with pytest.raises(InputError, match=cause):
        Ridge(cv=cv).fit(X, y, groups)


def test_a_pipeline_is_searched_as_with_scikit_learns_own():
    gaps = np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X)
    ours, theirs = (
        model_selection.GridSearchCV(make_pipeline(SimpleImputer(), step), {name: [1, 2, 5]}).fit(gaps, y)
        for step, name in ((PLS(), "pls__components"), (PLSRegression(), "plsregression__n_components"))
    )
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])


def test_a_pickle_predicts_the_same_and_holds_no_x():
    fit = Ridge(transforms=[{"kind": "polynomial"}]).fit(X, y)
    stored = pickle.dumps(fit)
    again = pickle.loads(stored)
    assert_array_equal(again.predict(X), fit.predict(X))
    assert again.cv_rmse_ == fit.cv_rmse_
    assert X[7, 3].tobytes() not in stored
    assert fit.plot("trace").name == "trace"
    with pytest.raises(InputError, match="training rows"):
        again.plot()


def test_reprs_are_short():
    fit = PLS(2, standardize=False).fit(X, y)
    assert repr(fit) == repr(clone(fit)) == "PLS(components=2, standardize=False)"
    assert "PLS" in estimator_html_repr(fit)


def test_a_failed_fit_leaves_no_model():
    fit = Ridge().fit(X, y)
    with pytest.raises(InputError, match="constant"):
        fit.fit(X, 0 * y)
    for use in (lambda: fit.predict(X), lambda: fit.coef_, lambda: fit.cv_rmse_, fit.plots, fit.to_json):
        with pytest.raises(NotFittedError):
            use()


@pytest.mark.parametrize("method", [Ridge, Lasso, PCR, PLS, OLS])
@pytest.mark.parametrize("unit", [1e-250, 1e250])
def test_extreme_units_give_the_same_fit_and_no_librarys_warning(method, unit):
    assert_allclose(method().fit(X * unit, y).predict(X * unit), method().fit(X, y).predict(X), rtol=1e-6)
