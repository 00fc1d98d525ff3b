"""The singular value decomposition X = U·diag(s)·V′ of centred, scaled features, from cross-products or from rows.

Cross-products are several times quicker, but their error grows with the condition number of X′X, and that of the rows
only with its square root. So each function on cross-products returns None where it would lose digits.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy.linalg.lapack import dgejsv

from regression_api.core.algebra.numerics import EPSILON, squares
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, Remedy

# Cross-products lose digits in proportion to their condition number. Up to this one, about ten are left.
TRUSTED_CONDITION = 1e6
_REMEASURABLE_CONDITION = 1e14  # past this the features are probably dependent, which only an SVD can settle
_MOST_REMEASURED = 1 / 3  # of the components: for more, a QR decomposition of the rows is as quick
_WORTH_A_TRIAL = 40  # the size from which eigenvalues cost enough to test for them first


@dataclass(frozen=True)
class Spectrum:
    """The components whose singular values are not 0, largest first."""

    values: Floats  # s
    directions: Floats  # V, one column a component
    projections: Floats  # U′Y
    error: float = EPSILON  # about how far the columns of X·V/s are from orthonormal

    @property
    def rank(self) -> int:
        return self.values.shape[-1]

    @property
    def condition(self) -> float:
        """The condition number of X′X."""
        return float(self.values[0] / self.values[-1]) ** 2 if self.rank else 1

    @property
    def least_squares(self) -> Floats:
        """The shortest B that minimises ‖Y − XB‖."""
        return self.directions @ (self.projections / self.values[..., None])


def from_cross_products(gram: Floats, cross: Floats, floor: float, rows: Floats | None = None) -> Spectrum | None:
    """Decompose X′X, given X′Y too. An eigenvalue below `floor` may be rounding, so then there is no answer.

    With the `rows` [X, Y], a few components that are too small for X′X are measured again from them.
    """
    size = len(gram)
    most_doubtful = 0 if rows is None else int(size * _MOST_REMEASURED)
    if not (found := _eigenpairs(gram, size, most_doubtful)):
        return None
    eigenvalues, vectors = found
    if eigenvalues[-1] > max(floor, eigenvalues[0] / TRUSTED_CONDITION):
        values = np.sqrt(eigenvalues)
        error = EPSILON * eigenvalues[0] / eigenvalues[-1]
        return Spectrum(values, vectors, vectors.T @ cross / values[:, None], error)
    least = max(floor, eigenvalues[0] / _REMEASURABLE_CONDITION)
    if rows is None or not eigenvalues[-1] > least or _needs_jacobi(eigenvalues[0] / eigenvalues[-1], gram.diagonal()):
        return None
    # The other components keep as many digits as a QR decomposition would leave the smallest.
    trusted = min(math.sqrt(eigenvalues[0] / eigenvalues[-1]), TRUSTED_CONDITION)
    kept = max(int(np.count_nonzero(eigenvalues > eigenvalues[0] / trusted)), size - most_doubtful)
    if eigenvalues[kept - 1] <= eigenvalues[0] / TRUSTED_CONDITION:
        return None
    return _remeasured(eigenvalues[:kept], vectors, cross, rows, least)


def from_kernel(kernel: Floats, x: Floats, y: Floats, most: int, floor: float) -> Spectrum | None:
    """Decompose XX′, for more features than rows. It must have `most` eigenvalues above `floor`."""
    if not (found := _eigenpairs(kernel, most, 0)):
        return None
    eigenvalues, left = found
    if not eigenvalues[-1] > max(floor, eigenvalues[0] / TRUSTED_CONDITION):
        return None
    values, error = np.sqrt(eigenvalues), EPSILON * eigenvalues[0] / eigenvalues[-1]
    return Spectrum(values, ((left / values).T @ x).T, left.T @ y, error)


def from_rows(rows: Floats, n_features: int, most: int, noise: Floats) -> Spectrum:
    """Decompose the rows [X, Y]. Combinations of features that vanish to within the features' `noise` are removed."""
    x, y = rows[:, :n_features], rows[:, n_features:]
    left, values, directions = _svd(x)
    if values[most - 1] <= noise.max() * _noise_level(n_features):
        # No cutoff on the spectrum itself tells dependence from hard data: measure each column in its own noise.
        left, in_noise, _ = _svd(x / noise)
        most = int(np.clip(np.count_nonzero(in_noise > _noise_level(n_features)), 1, most))
        x, y = left[:, :most].T @ x, left[:, :most].T @ y
        left, values, directions = _svd(x)
    if _needs_jacobi((values[0] / values[most - 1]) ** 2, squares(x)):
        left, values, directions = _jacobi_svd(x)
    error = EPSILON * values[0] / values[most - 1]
    return Spectrum(values[:most], directions[:, :most], left[:, :most].T @ y, error)


def noise_floor(noise: Floats) -> Floats:
    """Return the size below which an eigenvalue of X′X may be rounding, given each feature's `noise`."""
    return (noise.max(axis=-1) * _noise_level(noise.shape[-1])) ** 2


def units_too_far_apart() -> InputError:
    message = "The features' spreads differ too widely for a double to fit them as they are. Standardise them."
    remedy = Remedy("Standardise the features", {"standardize": True})
    return InputError(message, "standardize", code="beyond_double", remedies=[remedy])


def _noise_level(n_features: int) -> float:
    return 1 + math.sqrt(n_features) / 10


def _eigenpairs(matrix: Floats, count: int, most_doubtful: int) -> tuple[Floats, Floats] | None:
    """Return the `count` largest eigenvalues, largest first, with an eigenvector in each column.

    A Cholesky decomposition, at a tenth of their cost, first looks whether more than `most_doubtful` of them are
    plainly too small to trust. Then there is no answer.
    """
    if len(matrix) > _WORTH_A_TRIAL:
        small = np.vdot(matrix, matrix) / np.trace(matrix) / TRUSTED_CONDITION
        pivots = np.linalg.cholesky(matrix[:count, :count] + small * np.eye(count)).diagonal() ** 2
        if np.count_nonzero(pivots < 4 * small) > most_doubtful:
            return None
    eigenvalues, vectors = np.linalg.eigh(matrix)
    return eigenvalues[::-1][:count], np.ascontiguousarray(vectors[:, ::-1][:, :count])


def _remeasured(trusted: Floats, vectors: Floats, cross: Floats, rows: Floats, least: float) -> Spectrum | None:
    """Complete the spectrum from X′X's eigenvectors and its `trusted` eigenvalues, if all are then above `least`."""
    features, large, small = len(vectors), vectors[:, : len(trusted)], vectors[:, len(trusted) :]

    # 1. Take the small components' scores, and their products with X and Y, from the rows.
    scores = small.T @ rows[:, :features].T
    with_x, with_y = np.hsplit(scores @ rows, [features])

    # 2. Reorthogonalise them against the large components, by rotating both parts through a tiny angle.
    overlaps = with_x @ large
    angles = overlaps / trusted
    large, small = large + small @ angles, small - large @ angles.T
    large_with_y = large.T @ cross
    with_y = with_y - angles @ large_with_y

    # 3. Find the components among them. Their scores are nearly orthogonal already, so Cholesky loses nothing.
    products = scores @ scores.T - angles @ overlaps.T
    if np.linalg.eigvalsh(products)[0] <= least:
        return None
    rotation, small_values, _ = np.linalg.svd(np.linalg.cholesky(products))
    values = np.concatenate([np.sqrt(trusted), small_values])
    directions, projections = np.hstack([large, small @ rotation]), np.vstack([large_with_y, rotation.T @ with_y])
    order = np.argsort(-values, kind="stable")  # rounding can reverse a tie between the two parts
    error = EPSILON * max(trusted[0] / trusted[-1], values[0] / values[-1])
    return Spectrum(values[order], directions[:, order], (projections / values[:, None])[order], error)


def _svd(x: Floats) -> tuple[Floats, Floats, Floats]:
    """Return U, s and V."""
    if len(x) < x.shape[1]:  # LAPACK is faster on the tall side
        return _svd(x.T)[::-1]
    try:
        left, values, directions = np.linalg.svd(x, full_matrices=False)
    except np.linalg.LinAlgError:  # divide and conquer can fail where many singular values are 0, and QR steps don't
        left, values, directions = scipy.linalg.svd(x, full_matrices=False, lapack_driver="gesvd")
    return left, values, directions.T


def _needs_jacobi(condition: float, column_squares: Floats) -> bool:
    """Say whether the smallest singular values are so small because the columns' sizes differ widely."""
    return bool(condition > 1e12 and column_squares.max() > 1e4 * column_squares.min())


def _jacobi_svd(x: Floats) -> tuple[Floats, Floats, Floats]:
    """Return U, s and V by Jacobi's method, which gets small singular values right whatever the columns' sizes."""
    if len(x) < x.shape[1]:
        return _jacobi_svd(x.T)[::-1]
    values, left, directions, scaling, _, failed = dgejsv(x, joba=2, jobr=0, jobp=0)
    if failed:
        raise units_too_far_apart()
    return left, values * scaling[0] / scaling[1], directions
