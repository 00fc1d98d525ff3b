"""The lasso is convex, so its optimality conditions, checked here from the rows, are an oracle."""

import mpmath as mp
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from benchmarks.data import independent, polynomial_terms, spectra
from regression_api.core import lasso
from regression_api.core.dataset import Dataset
from regression_api.core.solvers import lasso as solver
from statbook_kit.errors import InputError


def standardised(x):
    return (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0), x.std(axis=0, ddof=1), 1)


def assert_optimal(x, y, slopes, penalty):
    """`slopes` are those of the standardised features."""
    residuals = y - standardised(x) @ slopes
    pull = 2 * (residuals - residuals.mean()) @ standardised(x) / penalty
    tolerance = 1e-7 + 1e-15 * len(x) * np.abs(slopes).sum() / penalty  # the second term is the slopes' own rounding
    assert_allclose(pull[slopes != 0], np.sign(slopes[slopes != 0]), rtol=tolerance)
    assert np.abs(pull).max() < 1 + tolerance < 1.001


def assert_path_is_optimal(x, y, penalty):
    fit = lasso.fit(Dataset.from_arrays(x, y), penalty, trace=True)
    y, spread = y.ravel(), y.std(ddof=1)
    assert_optimal(x, y, fit.standardized_coefficients[0] * spread, penalty)
    for step, slopes in zip(fit.trace.penalties[::9], fit.trace.standardized_coefficients[0, ::9], strict=True):
        assert_optimal(x, y, slopes * spread, step)


def with_copies(rng, rows, features):
    x = rng.normal(size=(rows, features))
    return np.column_stack([x, -3 * x[:, 0], x[:, 0] + x[:, 1], x[:, 1] + 1e-8 * rng.normal(size=rows)])


def every_dummy(rng, rows, features):
    return np.hstack([np.eye(levels)[np.arange(rows) % levels] for levels in (2, 3, features)])


def coin_flips(rng, rows, features):
    return rng.integers(2, size=(rows, features)).astype(float)


def smooth(rng, rows, features):
    return spectra(rows, features, noise=10 ** rng.uniform(-6, -2))[0]


@pytest.mark.parametrize("kind", [with_copies, every_dummy, coin_flips, smooth])
@given(
    seed=st.integers(0, 999),
    rows=st.sampled_from([6, 12, 30]),
    features=st.sampled_from([4, 12, 40, 200]),
    penalty=st.sampled_from([2, 1e-2, 1e-4]),
)
def test_ties_and_dependent_columns(kind, seed, rows, features, penalty):
    rng = np.random.default_rng(seed)
    x, y = kind(rng, rows, features), rng.integers(3, size=rows).astype(float)  # whole numbers make exact ties
    assume(np.ptp(y) and np.ptp(x, axis=0).any())
    assert_path_is_optimal(x, y, penalty)


def test_a_step_where_the_path_is_steep():
    rng = np.random.default_rng(233)
    assert_path_is_optimal(smooth(rng, 12, 200), rng.integers(3, size=12).astype(float), 1e-2)


def test_hundreds_of_nearly_dependent_terms():
    assert_path_is_optimal(*polynomial_terms(500, 250), 0.05)


def test_of_equal_columns_the_first_is_taken():
    x, y = independent(30, 3)
    slopes = lasso.fit(Dataset.from_arrays(x[:, [0, 1, 2, 0, 1, 2]] * [1, 1, 1, 7, -1, 0.1], y), 0.1).model.coefficients
    assert (slopes[0] != 0).tolist() == [True] * 3 + [False] * 3


@pytest.mark.parametrize("penalty", [1, 1e-3, 1e-6])
@mp.workdps(60)
def test_the_returned_model_keeps_its_digits(penalty):
    x, y = spectra(60, 16)
    slopes = lasso.fit(Dataset.from_arrays(x, y), penalty, standardize=False).model.coefficients[0]
    active, response = (np.vectorize(mp.mpf)(each) for each in (x[:, slopes != 0], y[:, 0]))
    active -= active.sum(axis=0) / len(x)
    right = active.T @ response - np.sign(slopes[slopes != 0]) * penalty / 2
    exact = np.array(list(mp.lu_solve((active.T @ active).tolist(), right.tolist())), dtype=float)
    assert_allclose(slopes[slopes != 0], exact, atol=1e-10 * np.abs(exact).max(), rtol=0)


def test_a_penalty_lost_in_rounding_is_refused_if_it_would_choose_among_fits():
    with pytest.raises(InputError, match="so small a penalty"):
        lasso.fit(Dataset.from_arrays(*spectra(30, 80)), 1e-30)


def test_a_path_that_went_astray_is_refused(monkeypatch):
    follow = solver.follow
    monkeypatch.setattr(solver, "follow", lambda active, bounds: follow(active, bounds * 50))
    with pytest.raises(InputError, match="converge"):
        lasso.fit(Dataset.from_arrays(*independent(30, 5)), 1)
