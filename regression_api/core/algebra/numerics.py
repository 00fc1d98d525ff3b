"""Arithmetic that must survive extreme units and cancellation."""

import math
import sys
from contextlib import suppress

import numpy as np

from regression_api.core.algebra import lapack
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError

EPSILON = sys.float_info.epsilon
CANCELLATION = 1e3  # terms this much larger than their sum are added exactly
_LEAST_INDEPENDENCE = 1e-3  # the least eigenvalue of the columns' correlations


def squares(matrix: Floats) -> Floats:
    """The sum of squares of each column, for a matrix or a stack of them."""
    return np.einsum("...ij,...ij->...j", matrix, matrix)


def times(vectors: Floats, matrix: Floats) -> Floats:
    """vectors @ matrix, as one large product however many leading axes there are."""
    return (vectors.reshape(-1, vectors.shape[-1]) @ matrix).reshape(*vectors.shape[:-1], matrix.shape[1])


def norms(matrix: Floats) -> Floats:
    """The length of each column, even where its square is beyond a double."""
    sums = squares(matrix)
    if sums.size == 0 or (sums.min() > 1e-280 and sums.max() < 1e280):
        return np.sqrt(sums)
    units = power_of_two_above(matrix)
    return np.sqrt(squares(matrix / units)) * units


def length_of(vector: Floats) -> float:
    return norms(vector[:, None])[0]


def power_of_two_above(matrix: Floats) -> Floats:
    """For each column, a unit that brings it within ±1 without rounding."""
    largest = np.maximum(matrix.max(axis=0, initial=0), -matrix.min(axis=0, initial=0))
    return np.ldexp(1.0, np.frexp(largest)[1])


def triangle_of(matrix: Floats) -> Floats:
    """R of the QR decomposition, by blocks of rows that fit in the cache."""
    block = max(8 * matrix.shape[1], 2**18 // matrix.shape[1])
    if len(matrix) > block:
        return triangle_of(np.vstack([triangle_of(matrix[at : at + block]) for at in range(0, len(matrix), block)]))
    if matrix.size < 2**15:
        return np.asarray(np.linalg.qr(matrix, mode="r"))
    (rows, columns), factored = matrix.shape, np.array(matrix, order="F")
    panel = min(rows, columns, max(columns // 12, 16))  # numpy's QR factors each panel a column at a time
    lapack.call(
        "dgeqrt", rows, columns, panel, factored, rows, np.empty(panel * columns), panel, np.empty(panel * columns)
    )
    return np.triu(factored[:columns])


def quick_triangle_of(matrix: Floats) -> Floats:
    """The same by Cholesky, four times faster, if the columns are so independent that twelve digits are left."""
    with np.errstate(all="ignore"):
        products = matrix.T @ matrix
    sums = products.diagonal()
    if sums.min() > 1e-280 and sums.max() < 1e280:
        with suppress(np.linalg.LinAlgError):
            np.linalg.cholesky(products - np.diag(sums * _LEAST_INDEPENDENCE))
            return np.asarray(np.linalg.cholesky(products, upper=True))
    return triangle_of(matrix)


def checked_units(units: Floats, quantity: str) -> None:
    """Refuse a conversion to the data's units that would overflow, or underflow to a false 0."""
    if not (units.min() > 1e-305 and units.max() < math.inf):
        raise InputError(f"In the data's units, {quantity} would be beyond a double. Bring the units nearer to 1.")


def two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a + b, and exactly what its rounding lost (Knuth)."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


class ExactMatrix:
    """A matrix with entries within ±1 whose products have about twice a double's digits, at the speed of BLAS.

    Both factors are cut into slices so short that their products and sums don't round (Ozaki and others, 2012).
    """

    def __init__(self, matrix: Floats) -> None:
        self._bits = (52 - max(matrix.shape).bit_length()) // 2
        self._slices = self._cut(matrix)

    def times(self, other: Floats, transposed: bool = False) -> tuple[Floats, Floats]:
        """The product, rounded, and the remainder."""
        units = power_of_two_above(other)
        first, second, third = (part.T if transposed else part for part in self._slices)
        b1, b2, b3 = self._cut(other / units)
        large, middle, small = first @ np.array([b1, b2, b3])
        middle_too, small_too = second @ np.array([b1, b2 + b3])
        total, lost = two_sum(large, middle + middle_too)  # the middle terms share a grid, so their sum is exact
        total, lost = two_sum(total, lost + (small + small_too + third @ (other / units)))
        return total * units, lost * units

    def _cut(self, matrix: Floats) -> tuple[Floats, Floats, Floats]:
        rounder = 1.5 * 2.0 ** (52 - self._bits)
        first = matrix + rounder
        first -= rounder
        rest = matrix - first
        rounder /= 2.0**self._bits
        second = rest + rounder
        second -= rounder
        rest -= second
        return first, second, rest


def exact_dot(rows: Floats, vector: Floats) -> tuple[Floats, Floats]:
    """rows @ vector, rounded, and the remainder, whatever the units of each column."""
    fractions, exponents = np.frexp(vector)
    terms = np.ldexp(rows * (vector != 0), exponents)
    units = power_of_two_above(terms.T)
    total, lost = ExactMatrix(terms / units[:, None]).times(fractions[:, None])
    return total[:, 0] * units, lost[:, 0] * units
