"""The singular value decomposition X = U·diag(s)·V′ of centred, scaled predictors, by a fast or a stable route."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dgejsv

from regression_api.core.algebra.numerics import squares
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError

# Cross-products lose digits in proportion to their condition number. Up to this one, about ten are left.
TRUSTED_CONDITION = 1e6
_WORTH_A_TRIAL = 40  # the size from which eigenvalues cost enough to test for them first


@dataclass(frozen=True)
class Spectrum:
    """The nonzero part, largest first."""

    values: Floats  # s
    directions: Floats  # V, one column a component
    projections: Floats  # U′Y

    @property
    def rank(self) -> int:
        return self.values.shape[-1]

    @property
    def least_squares(self) -> Floats:
        """The shortest B that minimises ‖Y − XB‖."""
        return self.directions @ (self.projections / self.values[..., None])


def from_cross_products(gram: Floats, cross: Floats, floor: float) -> Spectrum | None:
    """From X′X and X′Y. None if that would lose digits, or if an eigenvalue is below `floor`."""
    if not (found := _trusted_eigenpairs(gram, len(gram), floor)):
        return None
    values, directions = found
    return Spectrum(values, directions, directions.T @ cross / values[:, None])


def from_kernel(kernel: Floats, x: Floats, y: Floats, most: int, floor: float) -> Spectrum | None:
    """Likewise from XX′, for more features than rows."""
    if not (found := _trusted_eigenpairs(kernel, most, floor)):
        return None
    values, left = found
    return Spectrum(values, ((left / values).T @ x).T, left.T @ y)


def from_rows(rows: Floats, n_features: int, most: int, noise: Floats) -> Spectrum:
    """By SVD. Combinations of columns that vanish to within the columns' `noise` are removed."""
    x, y = rows[:, :n_features], rows[:, n_features:]
    left, values, right = _svd(x)
    if values[most - 1] <= noise.max() * _noise_level(n_features):
        # No cutoff on the spectrum itself tells dependence from hard data: measure each column in its own noise.
        left, in_noise, _ = _svd(x / noise)
        most = int(np.clip(np.count_nonzero(in_noise > _noise_level(n_features)), 1, most))
        x, y = left[:, :most].T @ x, left[:, :most].T @ y
        left, values, right = _svd(x)
    if values[most - 1] < 1e-6 * values[0] and np.ptp(np.log10(squares(x))) > 4:
        left, values, right = _graded_svd(x)
    return Spectrum(values[:most], right[:, :most], left[:, :most].T @ y)


def noise_floor(noise: Floats) -> Floats:
    """An eigenvalue of X′X below this may be rounding."""
    return (noise.max(axis=-1) * _noise_level(noise.shape[-1])) ** 2


def _noise_level(n_features: int) -> float:
    return 1 + math.sqrt(n_features) / 10


def _trusted_eigenpairs(matrix: Floats, count: int, floor: float) -> tuple[Floats, Floats] | None:
    """The roots of the `count` largest eigenvalues, and their eigenvectors."""
    if len(matrix) > _WORTH_A_TRIAL and _plainly_ill_conditioned(matrix, count):
        return None
    eigenvalues, vectors = np.linalg.eigh(matrix)
    if not eigenvalues[-count] > max(floor, eigenvalues[-1] / TRUSTED_CONDITION):
        return None
    return np.sqrt(eigenvalues[::-1][:count]), np.ascontiguousarray(vectors[:, ::-1][:, :count])


def _plainly_ill_conditioned(matrix: Floats, count: int) -> bool:
    """By Cholesky, at a tenth of the eigenvalues' cost.

    The leading count × count block has no eigenvalue above the matrix's count-th, and centring can put its least
    lower by a factor of up to the matrix's size.
    """
    at_most_largest = np.vdot(matrix, matrix) / np.trace(matrix)
    least = at_most_largest / TRUSTED_CONDITION / (1 if count == len(matrix) else len(matrix))
    try:
        np.linalg.cholesky(matrix[:count, :count] - least * np.eye(count))
    except np.linalg.LinAlgError:
        return True
    return False


def _svd(x: Floats) -> tuple[Floats, Floats, Floats]:
    wide = len(x) < x.shape[1]  # LAPACK is faster on the tall side
    left, values, right = np.linalg.svd(x.T if wide else x, full_matrices=False)
    return (right.T, values, left) if wide else (left, values, right.T)


def _graded_svd(x: Floats) -> tuple[Floats, Floats, Floats]:
    """Jacobi's method, which gets the small singular values right when the columns' sizes differ widely."""
    wide = len(x) < x.shape[1]
    values, left, right, scaling, _, failed = dgejsv(x.T if wide else x, joba=2, jobr=0, jobp=0)
    if failed:
        raise InputError(
            "The columns' units differ too widely to fit them as they are. Standardise them.", "standardize"
        )
    values = values * scaling[0] / scaling[1]
    return (right, values, left) if wide else (left, values, right)
