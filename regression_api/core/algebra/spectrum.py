"""The singular value decomposition X = U·diag(s)·V′ of centred, scaled predictors, by a fast or a stable route."""

import math
from dataclasses import dataclass

import numpy as np

from core_kit.errors import InputError
from regression_api.core.algebra.numerics import Floats, Mask, squares, triangle_of

# Cross-products lose digits in proportion to their condition number. Up to this one, about ten are left.
TRUSTED_CONDITION = 1e6
_LARGEST_JACOBI = 600  # it holds the interpreter's lock


@dataclass(frozen=True)
class Spectrum:
    """The nonzero part, largest first. Each array may have a leading axis, for a stack of training sets."""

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


def from_cross_products(
    gram: Floats, cross: Floats, floor: Floats | float, condition: Floats | float
) -> tuple[Spectrum, Mask]:
    """From X′X and X′Y, and whether to trust it: the eigenvalues are above `floor`, and within `condition`."""
    eigenvalues, vectors = np.linalg.eigh(gram)
    sound = _is_sound(eigenvalues, floor, condition)
    values = np.sqrt(np.where(sound[..., None], eigenvalues, 1))[..., ::-1]
    directions = np.ascontiguousarray(vectors[..., ::-1])
    return Spectrum(values, directions, directions.swapaxes(-1, -2) @ cross / values[..., None]), sound


def from_kernel(x: Floats, y: Floats, most: int, floor: float) -> Spectrum | None:
    """From XX′, for more features than rows. None if that would lose digits."""
    eigenvalues, vectors = np.linalg.eigh(x @ x.T)
    eigenvalues, left = eigenvalues[-most:], np.ascontiguousarray(vectors[:, ::-1][:, :most])
    if not _is_sound(eigenvalues, floor, TRUSTED_CONDITION):
        return None
    values = np.sqrt(eigenvalues[::-1])
    return Spectrum(values, ((left / values).T @ x).T, left.T @ y)


def from_rows(rows: Floats, n_features: int, most: int, noise: Floats) -> Spectrum:
    """By QR and SVD. Combinations of columns that vanish to within the columns' `noise` are removed."""
    if len(rows) > rows.shape[1]:
        rows = triangle_of(rows)[:n_features]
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


def _is_sound(eigenvalues: Floats, floor: Floats | float, condition: Floats | float) -> Mask:
    return eigenvalues[..., 0] > np.maximum(floor, eigenvalues[..., -1] / condition)


def _svd(x: Floats) -> tuple[Floats, Floats, Floats]:
    wide = len(x) < x.shape[1]  # LAPACK is faster on the tall side
    left, values, right = np.linalg.svd(x.T if wide else x, full_matrices=False)
    return (right.T, values, left) if wide else (left, values, right.T)


def _graded_svd(x: Floats) -> tuple[Floats, Floats, Floats]:
    """Jacobi's method, which gets the small singular values right when the columns' sizes differ widely."""
    from scipy.linalg.lapack import dgejsv

    if min(x.shape) > _LARGEST_JACOBI:
        raise InputError("The columns' units differ too widely for so many features. Standardise them.", "standardize")
    wide = len(x) < x.shape[1]
    values, left, right, scaling, _, failed = dgejsv(x.T if wide else x, joba=2, jobr=0, jobp=0)
    if failed:
        raise InputError(
            "The columns' units differ too widely to fit them as they are. Standardise them.", "standardize"
        )
    values = values * scaling[0] / scaling[1]
    return (right, values, left) if wide else (left, values, right)
