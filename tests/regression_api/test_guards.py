"""Each threshold that guards against a silent error, with data on which the answer is right only because of it."""

import math

import mpmath as mp
import numpy as np
import pytest

from benchmarks.data import independent, spectra
from regression_api.core import lasso, ols, pcr, pls, ridge
from regression_api.core.algebra import spectrum
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.stack import Stack
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split
from statbook_kit.errors import InputError
from tests.oracles.regression import exact_fit, refit, splits_of


def graded(rows, features, condition):
    """Make features whose singular values fall evenly by a factor of `condition`, and a response with no signal."""
    rng, rank = np.random.default_rng(0), min(rows, features)
    axes = np.linalg.qr(rng.normal(size=(features, rank)))[0].T
    return rng.normal(size=(rows, rank)) * np.geomspace(1, 1 / condition, rank) @ axes, rng.normal(size=(rows, 1))


def nearly_dependent(*gaps, rows=1500):
    """Make a large table in which the last columns are within these `gaps` of sums of the others."""
    x, y = independent(rows, 24)
    for column, gap in enumerate(gaps, 1):
        x[:, -column] = x[:, column] + x[:, column + 1] + gap * x[:, -column]
    return x, y


def repeated_row():
    x, y = independent(12, 16)
    x[1] = x[0]
    return x, y


def with_outlier(size):
    x, y = independent(30, 4)
    x[3, 1] = size
    return x, y


def fit(method, x, y, setting=None, **options):
    data = Dataset.from_arrays(x, y)
    if method == "ols":
        return ols.fit(data, **options)
    return {"ridge": ridge, "lasso": lasso, "pcr": pcr, "pls": pls}[method].fit(data, setting, **options)


def relative_error(found, expected):
    return np.abs(found - expected).max() / np.abs(expected).max()


def exact_ridge(_, x, y, penalty):
    intercept, *slopes = exact_fit(x, y[:, 0], penalty)
    return lambda new: intercept + new @ np.c_[slopes]


def unpenalised(_, x, y, penalty):
    return refit("ols", x, y, 0)


def held_out_error(method, x, y, setting=None, oracle=refit):
    found = fit(method, x, y, setting, cv=Split("loo") if method == "ols" else Split("kfold", folds=4))
    expected = np.empty_like(y)
    for training, held in splits_of(found.cv.fold_of_row):
        expected[held] = oracle(method, x[training], y[training], setting)(x[held])
    return relative_error(found.held_out, expected)


def fitted_error(method, x, y, setting, oracle=refit):
    return relative_error(fit(method, x, y, setting).fitted, oracle(method, x, y, setting)(x))


def estimates_error(x, y):
    return np.abs(fit("ols", x, y).tables[0].estimates / exact_fit(x, y[:, 0]) - 1).max()


def singular_values_error(x, y):
    design = Design(Dataset.from_arrays(x, y).sample)
    return np.abs(design.spectrum.values / np.linalg.svd(design.x, compute_uv=False) - 1).max()


def exhausted_pls_error():
    """Count the components that PLS finds beyond the one that fits orthogonal features."""
    x = np.linalg.qr(np.column_stack([np.ones(20), independent(20, 5)[0]]))[0][:, 1:]
    return np.count_nonzero(fit("pls", x, independent(20, 5)[1], 3).weights.any(axis=1)) - 1


@mp.workdps(60)
def robust_error(x, y, se_type):
    """Compare the robust standard errors with the sandwich formula in high precision."""
    z, n = mp.matrix(np.column_stack([np.ones(len(x)), x]).tolist()), len(x)
    influence = (z.T * z) ** -1 * z.T
    hat, response = z * influence, mp.matrix(y.tolist())
    residuals = response - hat * response
    factors = [1 / (1 - hat[row, row]) ** 2 if se_type == "hc3" else mp.mpf(n) / (n - z.cols) for row in range(n)]
    covariance = influence * mp.diag([factors[row] * residuals[row] ** 2 for row in range(n)]) * influence.T
    expected = np.array([mp.sqrt(covariance[term, term]) for term in range(z.cols)], dtype=float)
    return np.abs(fit("ols", x, y, se_type=se_type).tables[0].std_errors / expected - 1).max()


def one_quiet_group():
    """Make two groups, of which the reference has residuals a millionth of the other's."""
    group = np.arange(20)[:, None] % 2
    return group, np.random.default_rng(0).normal(size=(20, 1)) * np.where(group, 1, 1e-6)


def impossible_joint_test():
    """Say whether five slopes get a joint test from five clusters, whose covariance has rank four."""
    try:
        table = fit("ols", *independent(40, 5), se_type="cluster", clusters=np.arange(40) % 5).tables[0]
    except InputError:  # rounding made the statistic negative
        return True
    return not math.isnan(table.joint_test.f)


def far_intercept_error():
    x, y = independent(30, 2)
    found = fit("ridge", x + 1e10, y, 1.0)
    return relative_error(found.model.predict(x + 1e10), found.fitted)


def worst_of_many_collinear_tables():
    """Whether corrections settle on a wrong answer is decided by rounding, so one table may not show it."""
    return max(held_out_error("ridge", *graded(rows, 6, 1e10), 1e-15) for rows in range(24, 64))


def components_beyond_the_rank():
    """Count the tables whose grid goes past the rank of a training set that has two equal features."""
    count = 0
    for rows in range(30, 40):
        x, y = independent(rows, 4)
        x[:, 3] = x[:, 0] + (np.arange(rows) == 7)
        count += fit("pcr", x, y).cv.grid[-1] > 3
    return count


def flags_from_rounding():
    """Count the new rows that Q flags, although they lie in the plane of the training rows."""
    x, y = independent(2040, 2)
    x = x @ np.random.default_rng(0).normal(size=(2, 5))
    model = fit("pcr", x[:40], y[:40], 2, uncertainty=True).model
    return np.count_nonzero(model.assess(10 * x[40:]).q > model.uncertainty.regions[0].q_limit)


# The threshold, a value that turns it off, the error that it prevents, and a tolerance between the two outcomes.
GUARDS = [
    ("algebra.spectrum.TRUSTED_CONDITION", 1e15, lambda: fitted_error("ridge", *graded(30, 6, 1e6), 1e-11), 1e-8),
    ("algebra.spectrum.TRUSTED_CONDITION", 1e15, lambda: singular_values_error(*nearly_dependent(1e-3, 1e-5)), 1e-9),
    ("algebra.stack._LEAST_RETAINED", 1e-300, lambda: held_out_error("ridge", *with_outlier(1e5), 1e-8), 1e-11),
    ("fitting.regions._ROUNDING", 0, flags_from_rounding, 0),
    ("tuning.leave_one_out._LEAST_SLACK", -np.inf, lambda: held_out_error("ols", *with_outlier(1e7)), 1e-10),
    ("solvers.ridge.UNCORRECTED_CONDITION", np.inf, lambda: held_out_error("ridge", *graded(30, 6, 1e6), 1e-11), 3e-8),
    ("solvers.ridge._CORRECTABLE_CONDITION", 1e300, worst_of_many_collinear_tables, 1e-6),
    (
        "solvers.ridge._DEPENDENT_ROWS_CONDITION",
        3e14,
        lambda: held_out_error("ridge", *repeated_row(), 1e-10, exact_ridge),
        1e-10,
    ),
    ("solvers.ridge._SETTLED", 1e9, lambda: held_out_error("ridge", *graded(12, 20, 1e10), 1e-15), 1e-8),
    ("solvers.pcr.UNCORRECTED_CONDITION", np.inf, lambda: held_out_error("pcr", *graded(30, 6, 1e6), 6), 3e-8),
    ("solvers.pcr._CORRECTABLE_CONDITION", 1e300, components_beyond_the_rank, 0),
    ("solvers.pcr._CONVERGED", np.inf, lambda: held_out_error("pcr", *spectra(2500, 44), 43), 4e-9),
    ("solvers.pls._LEAST_BY_CROSS_PRODUCTS", 0, lambda: held_out_error("pls", *graded(2500, 40, 1e7), 39), 3e-7),
    ("solvers.pls._LEAST_BY_ROWS", 0, lambda: fitted_error("pls", *graded(2500, 40, 1e8), 39), 1e-5),
    ("solvers.pls._RETURNED_MARGIN", 1, lambda: fitted_error("pls", *graded(2500, 40, 1e10), 26), 2e-9),
    ("solvers.pls._NOISE", 0, exhausted_pls_error, 0),
    (
        "solvers.lasso._CROSS_PRODUCTS_TOLERANCE",
        np.inf,
        lambda: held_out_error("lasso", *graded(30, 6, 1e6), 1e-16, unpenalised),
        1e-7,
    ),
    ("solvers.least_squares._MARGIN", 0, lambda: estimates_error(*graded(30, 6, 1e12)), 1e-13),
    ("solvers.solution.CANCELLATION", np.inf, far_intercept_error, 1e-9),
    ("fitting.covariance._NEARLY_ALL", 2, lambda: robust_error(*with_outlier(1e7), "hc3"), 1e-7),
    ("fitting.covariance._LEAST_VARIANCE", -np.inf, lambda: robust_error(*one_quiet_group(), "hc1"), 1e-8),
    ("fitting.covariance._SINGULAR", -np.inf, impossible_joint_test, 0),
]


@pytest.mark.parametrize(("guard", "off", "error", "tolerance"), GUARDS, ids=[guard[0] for guard in GUARDS])
def test_the_answer_is_right_only_with_the_guard(monkeypatch, guard, off, error, tolerance):
    assert error() <= tolerance
    monkeypatch.setattr(f"regression_api.core.{guard}", off)
    assert error() > tolerance


@pytest.mark.parametrize("gaps", [(1e-3,), (1e-2, 1e-4, 1e-6), (2e-2, 3e-6), (1e-5, 1e-5, 1e-5)])
def test_small_components_that_are_measured_again_keep_their_digits(monkeypatch, gaps):
    x, y = nearly_dependent(*gaps)
    stable = Design(Dataset.from_arrays(x, y).sample).stable_spectrum
    monkeypatch.setattr(spectrum, "from_rows", None)
    design = Design(Dataset.from_arrays(x, y).sample)
    found, tolerance = design.spectrum, 30 * stable.error
    basis = design.x @ found.directions / found.values
    assert np.abs(basis.T @ basis - np.eye(24)).max() < 3 * found.error
    assert np.abs(found.values / stable.values - 1).max() < tolerance
    assert np.abs(found.directions.T @ found.directions - np.eye(24)).max() < 1e-14
    assert relative_error(found.least_squares, stable.least_squares) < 30 * tolerance
    assert fitted_error("ridge", x, y, 1e-9) < tolerance


def test_a_dependence_within_the_rounding_of_far_columns_is_no_small_component():
    x, y = nearly_dependent(0)
    assert Design(Dataset.from_arrays(x + 1e11, y).sample).spectrum.rank == 23


def test_an_eigenvalue_that_the_rows_do_not_confirm_is_rounding():
    design = Design(Dataset.from_arrays(*nearly_dependent(0)).sample)
    rounded = design.gram + 1e-12 * np.trace(design.gram) * np.eye(24)
    assert spectrum.from_cross_products(rounded, design.cross, 0, design.rows) is None


def test_a_feature_that_varies_only_by_rounding_in_one_training_set_is_constant_there():
    x, y = independent(30, 3)
    x[:, 2], x[7, 2] = np.where(y[:, 0] > 0, 0.1 + 0.2, 0.3), 0.3 + 3e-15
    expected = refit("lasso", np.delete(x[:, :2], 7, axis=0), np.delete(y, 7, axis=0), 0.1)(x[[7], :2])
    assert fit("lasso", x, y, 0.1, cv=Split("loo")).held_out[7] == pytest.approx(expected[0])


@pytest.mark.parametrize("method", ["ridge", "pcr"])
@pytest.mark.parametrize("gap", [1e-5, 1e-6])
def test_one_row_may_be_all_that_tells_two_features_apart(method, gap):
    """The whole table is well conditioned, so its cross-products can't correct the one training set that is not."""
    errors = []
    for rows in range(56, 65):  # rounding moves one table's error tenfold
        x, y = independent(rows, 6)
        x[:, 5] = x[:, 0] + gap * x[:, 5] + 0.1 * (np.arange(rows) == 3)
        errors.append(held_out_error(method, x, y, 1e-14 if method == "ridge" else 6))
    assert np.median(errors) < 5e-7


def test_rounding_is_judged_by_the_size_of_what_was_subtracted():
    x, y = independent(30, 4)
    x[3] *= 50
    design = Design(Dataset.from_arrays(x, y).sample)
    stack = Stack(design, [np.array([3])])
    before = np.linalg.norm(design.x * stack.rescale_x[0], 2) ** 2
    after = np.linalg.eigvalsh(stack.gram)[:, -1]
    assert 10 * after[0] < before <= stack.before_subtraction(after)[0]


def test_a_singular_value_decomposition_survives_the_failure_of_divide_and_conquer(monkeypatch):
    def fail(*_, **__):
        raise np.linalg.LinAlgError("SVD did not converge")

    x = graded(12, 30, 1e6)[0]
    monkeypatch.setattr(np.linalg, "svd", fail)
    left, values, directions = spectrum._svd(x)
    assert left * values @ directions.T == pytest.approx(x, abs=1e-13)
