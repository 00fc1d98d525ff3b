"""Each fast route gives the plain refit's errors, and is really taken."""

import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import TimeSeriesSplit
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks.data import independent, noisy_spectra, polynomial_terms, spectra
from regression_api.core import lasso, ols, pcr, pls, ridge
from regression_api.core.algebra import spectrum
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split
from regression_api.core.solvers.ridge import RidgeMethod
from regression_api.core.tuning import cross_validation
from regression_api.core.tuning.cross_validation import Validator
from statbook_kit import cores
from tests.oracles.regression import refit, refit_each_fold, splits_of

FITS = {"ridge": ridge.fit, "lasso": lasso.fit, "pcr": pcr.fit, "pls": pls.fit}
LOO = Split("loo")


@pytest.fixture
def refitted(monkeypatch):
    """The folds that were fitted one by one, from their own rows."""
    folds, training_designs = [], Validator.training_designs

    def watched(self, wanted):
        folds.extend(wanted)
        return training_designs(self, wanted)

    monkeypatch.setattr(Validator, "training_designs", watched)
    return folds


def assert_curve_is_the_refits(method, x, y, setting, cv=None, rtol=1e-8, splits=None, **options):
    curves = FITS[method](Dataset.from_arrays(x, y), cv=cv or Split(folds=4), **setting, **options).cv
    mse, se = refit_each_fold(method, x, y, curves.grid, splits or splits_of(curves.fold_of_row), **options)
    assert_allclose(curves.mse, mse, rtol=rtol)
    assert_allclose(curves.se / mse, se / mse, atol=rtol)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(
    ("method", "setting"),
    [
        ("ridge", {"penalties": np.geomspace(1e4, 1e-9, 8)}),
        ("pcr", {"max_components": 22}),
        ("pls", {"max_components": 14}),
    ],
)
@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        (independent, (70, 9, 2)),
        (independent, (31, 90, 2)),
        (spectra, (122, 30)),
        (spectra, (122, 50, 2)),
        (spectra, (50, 120)),
        (noisy_spectra, (45, 50)),  # its training sets are wide
        (spectra, (2500, 44)),  # too many rows to pass over for each component
    ],
)
def test_fast_equals_refitting(refitted, kind, shape, method, setting, standardize):
    assert_curve_is_the_refits(method, *kind(*shape), setting, standardize=standardize)
    assert refitted == []


@pytest.mark.parametrize(
    ("method", "setting"),
    [
        ("ridge", {"penalties": np.geomspace(1e4, 1e-8, 5)}),
        ("pcr", {"max_components": 6}),
        ("pls", {"max_components": 6}),
        ("lasso", {"penalties": [100, 10, 1]}),
    ],
)
def test_nearly_dependent_terms_take_the_fast_route(refitted, method, setting):
    assert_curve_is_the_refits(method, *polynomial_terms(400, 100), setting)
    assert refitted == []


@pytest.mark.parametrize("kind", [independent, spectra])
@pytest.mark.parametrize(
    ("method", "setting"),
    [("ridge", {"penalties": [10, 1e-4, 1e-9]}), ("pcr", {"max_components": 18}), ("pls", {"max_components": 8})],
)
def test_forward_folds_need_no_decomposition_of_their_rows(monkeypatch, kind, method, setting):
    x, y = kind(400, 20)
    decomposed, from_rows = [], spectrum.from_rows
    monkeypatch.setattr(spectrum, "from_rows", lambda *given: decomposed.append(given) or from_rows(*given))
    assert_curve_is_the_refits(method, x, y, setting, Split("forward", 5), splits=list(TimeSeriesSplit().split(x)))
    assert len(decomposed) <= 1  # the returned model's


@pytest.mark.parametrize(("kind", "shape"), [(independent, (70, 9, 2)), (spectra, (122, 50, 2)), (spectra, (50, 120))])
def test_ridge_down_to_tiny_penalties_equals_refitting(refitted, kind, shape):
    assert_curve_is_the_refits("ridge", *kind(*shape), {"penalties": np.geomspace(1e4, 1e-9, 8)})
    assert refitted == []


def test_pcr_finds_only_the_few_components_that_it_needs(refitted, monkeypatch):
    subsets, eigh = [], scipy.linalg.eigh
    monkeypatch.setattr(scipy.linalg, "eigh", lambda a, **how: subsets.append(how["subset_by_index"]) or eigh(a, **how))
    assert_curve_is_the_refits("pcr", *independent(120, 50), {"max_components": 4})
    assert (set(subsets), refitted) == ({(46, 49)}, [])


@pytest.mark.parametrize("cv", [Split("kfold", folds=4), Split("forward", 5)])
@pytest.mark.parametrize(
    ("method", "setting"), [("ridge", {"penalties": [1, 1e-9]}), ("pcr", {}), ("pls", {"max_components": 3})]
)
def test_many_responses_are_never_decomposed_against_each_other(monkeypatch, method, setting, cv):
    x, y = spectra(300, 5, 40)
    splits = list(TimeSeriesSplit().split(x)) if cv.method == "forward" else None
    assert_curve_is_the_refits(method, x, y, setting, cv, splits=splits)
    widths = []
    for name in ("eigh", "qr", "svd", "cholesky"):
        decompose = getattr(np.linalg, name)
        monkeypatch.setattr(
            np.linalg, name, lambda a, decompose=decompose, **how: widths.append(a.shape[-1]) or decompose(a, **how)
        )
    FITS[method](Dataset.from_arrays(x, y), cv=cv, **setting)
    assert max(widths) <= 6


def test_what_corrections_can_not_reach_is_refitted(refitted):
    x, y = spectra(44, 32, noise=1e-7)
    assert_curve_is_the_refits("ridge", x, y, {"penalties": [1, 1e-15]}, rtol=1e-5)
    assert refitted == [0, 1, 2, 3]


def test_repeated_rows_of_wide_data_keep_their_digits():
    x, y = independent(24, 40)
    x[1::2] = x[::2]
    assert_curve_is_the_refits("ridge", x, y, {"penalties": [1, 1e-3, 1e-6]}, rtol=1e-7)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("shape", [(40, 15, 2), (20, 60)])
def test_unscaled_ridge_leaves_one_out_from_one_decomposition(refitted, monkeypatch, shape, intercept):
    monkeypatch.setattr(RidgeMethod, "forecast", None)
    setting = {"penalties": [10, 1e-3, 1e-9]}
    assert_curve_is_the_refits("ridge", *spectra(*shape), setting, LOO, standardize=False, intercept=intercept)
    assert refitted == []


def test_least_squares_refits_only_a_row_of_leverage_one(refitted):
    x, y = independent(25, 4)
    x[:, 3] = np.arange(25) == 7
    held_out = ols.fit(Dataset.from_arrays(x, y), cv=LOO).held_out
    for training, (row,) in splits_of(np.arange(25)):
        assert_allclose(held_out[row], refit("ridge", x[training], y[training], 0)(x[[row]])[0], rtol=1e-10)
    assert refitted == [7]


@pytest.mark.parametrize("kept", [True, False])
@pytest.mark.parametrize("method", FITS)
def test_held_out_predictions_are_the_refits(monkeypatch, method, kept):
    monkeypatch.setattr(cross_validation, "_MOST_ERRORS_KEPT", 10**6 * kept)
    x, y = noisy_spectra(33, 8)
    fit = FITS[method](Dataset.from_arrays(x, y), cv=Split(folds=5))
    setting = fit.penalty if method in ("ridge", "lasso") else fit.components
    for training, held in splits_of(fit.cv.fold_of_row):
        assert_allclose(fit.held_out[held], refit(method, x[training], y[training], setting)(x[held]), rtol=1e-7)


@pytest.mark.parametrize("method", FITS)
def test_the_cores_granted_change_no_digit(monkeypatch, method):
    monkeypatch.setattr(cross_validation, "_WORTH_TWO_STACKS", 0)
    monkeypatch.setattr(cross_validation, "_SMALLEST_SHARED_FOLD", 0)
    x, y = spectra(90, 45)
    x[:, 0] = np.arange(90) == 7  # so that one fold goes by its own rows
    with threadpool_limits(1):
        alone = FITS[method](Dataset.from_arrays(x, y))
        with cores.granted(3):
            shared = FITS[method](Dataset.from_arrays(x, y))
    assert_array_equal(shared.cv.mse, alone.cv.mse)
    assert_array_equal(shared.held_out, alone.held_out)


def test_the_callers_blas_threads_are_given_back():
    with threadpool_limits(2):
        before = threadpool_info()
        ridge.fit(Dataset.from_arrays(*independent(30, 4)))
        assert threadpool_info() == before


@pytest.mark.parametrize("method", FITS)
@pytest.mark.parametrize("shape", [(200, 6), (40, 30)])
def test_forward_folds_are_one_stack_of_running_sums(refitted, method, shape):
    x, y = independent(*shape)
    x[:, 0] += np.arange(len(x)) / 10
    setting = {"penalties": [30, 1]} if method in ("ridge", "lasso") else {"max_components": 4}
    splits = list(TimeSeriesSplit(test_size=len(x) // 10, gap=2).split(x))
    assert_curve_is_the_refits(method, x, y, setting, Split("forward", gap=2), splits=splits)
    assert not refitted
