"""Arithmetic that must survive extreme units and cancellation."""

import math
import sys

import numpy as np

from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError

EPSILON = sys.float_info.epsilon
CANCELLATION = 1e3  # terms this much larger than their sum are added exactly
_CELLS_AT_ONCE = 2**16  # so that the slices of an exact product stay in the cache
_ROWS_TRANSPOSED = 256  # at a time, so that they stay in the cache


def squares(matrix: Floats) -> Floats:
    """Return the sum of squares of each column, for a matrix or a stack of them."""
    if matrix.strides[-2] == matrix.itemsize:  # BLAS is quicker, but only along entries that are adjacent in memory
        return np.vecdot(matrix.mT, matrix.mT)
    return np.einsum("...ij,...ij->...j", matrix, matrix)


def norms(matrix: Floats) -> Floats:
    """Return the length of each column, even where its square is beyond a double."""
    sums = squares(matrix)
    if sums.size == 0 or (sums.min() > 1e-280 and sums.max() < 1e280):
        return np.sqrt(sums)
    units = power_of_two_above(matrix)
    return np.sqrt(squares(matrix / units)) * units


def length_of(vector: Floats) -> float:
    if 1e-280 < (total := np.einsum("i,i", vector, vector)) < 1e280:
        return np.sqrt(total)
    return norms(vector[:, None])[0]


def side_by_side(x: Floats, y: Floats) -> Floats:
    """Return [x, y], laid out column by column in memory however they are, so that the layout changes no digit."""
    rows = np.empty((len(x), x.shape[1] + y.shape[1]), order="F")
    step = max(len(x), 1) if x.flags.f_contiguous else _ROWS_TRANSPOSED
    for first in range(0, len(x), step):
        rows[first : first + step, : x.shape[1]] = x[first : first + step]
    rows[:, x.shape[1] :] = y
    return rows


def power_of_two_above(matrix: Floats) -> Floats:
    """Find for each column a unit that brings it within ±1 without rounding."""
    return np.ldexp(1.0, np.frexp(np.abs(matrix).max(axis=0, initial=0))[1])


def checked_units(units: Floats, quantity: str) -> None:
    """Refuse a conversion to the data's units that would overflow, or underflow to a false 0."""
    if not (units.min(initial=1) > 1e-305 and units.max(initial=1) < math.inf):
        cause = f"In the data's units, {quantity} would be too large or too small for a double."
        raise InputError(f"{cause} Bring the units nearer to 1.", code="beyond_double")


def two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Return a + b, and exactly what its rounding lost (Knuth)."""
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

    def product(self, other: Floats, transposed: bool = False) -> tuple[Floats, Floats]:
        """Return this matrix, or its transpose, times `other`: the rounded product, and what the rounding lost."""
        units = power_of_two_above(other)
        other = other / units
        first, second, third = self._slices.mT if transposed else self._slices
        of_other = self._cut(other)
        large, middle, small = first @ of_other
        of_other[1] += of_other[2]
        middle_too, small_too = second @ of_other[:2]
        total, lost = two_sum(large, middle + middle_too)  # the middle terms share a grid, so their sum is exact
        total, lost = two_sum(total, lost + (small + small_too + third @ other))
        return total * units, lost * units

    def _cut(self, matrix: Floats) -> Floats:
        """Return three slices that add up to the matrix exactly: its first bits, its next bits, and the rest."""
        slices = first, second, rest = np.empty((3, *matrix.shape))
        rounder = 1.5 * 2.0 ** (52 - self._bits)  # adding it rounds away all the later bits
        np.add(matrix, rounder, out=first)
        first -= rounder
        np.subtract(matrix, first, out=rest)
        rounder /= 2.0**self._bits
        np.add(rest, rounder, out=second)
        second -= rounder
        rest -= second
        return slices


def exact_dot(rows: Floats, vector: Floats) -> tuple[Floats, Floats]:
    """Return rows @ vector, rounded, and what the rounding lost, whatever the units of each column."""
    fractions, exponents = np.frexp(vector)
    terms = np.ldexp(rows * (vector != 0), exponents)
    units = power_of_two_above(terms.T)
    total, lost = ExactMatrix(terms / units[:, None]).product(fractions[:, None])
    return total[:, 0] * units, lost[:, 0] * units


def exact_residuals(
    x: Floats, y: Floats, weights: Floats | None, estimates: Floats, low_parts: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return r = y − Xb, what its rounding lost, and X′r, where b is `estimates` + `low_parts`."""
    residuals, rest = np.empty((2, *y.shape))
    gradient, gradient_rest = np.zeros((2, *estimates.shape))
    block = max(_CELLS_AT_ONCE // x.shape[1], 128)
    for start in range(0, len(x), block):
        some = slice(start, start + block)
        exact, weight = ExactMatrix(x[some]), 1.0 if weights is None else weights[some, None]
        product, lost = exact.product(estimates)
        difference, carried = two_sum(y[some], -product)
        residuals[some], rest[some] = two_sum(difference, carried - lost - x[some] @ low_parts)
        product, lost = exact.product(residuals[some] * weight, transposed=True)
        gradient, carried = two_sum(gradient, product)
        gradient_rest += carried + lost + x[some].T @ (rest[some] * weight)
    return residuals, rest, gradient + gradient_rest
