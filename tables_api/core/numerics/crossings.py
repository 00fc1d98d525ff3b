"""The chance that the cumulative distribution of n uniform values strays d or more from the diagonal."""

import math
from functools import cache

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats
from tables_api.core.numerics.batches import by_shape
from tables_api.core.numerics.log_f import stirling_error
from tables_api.core.numerics.numbers import Numbers, replaced

_WIDEST_EXACT_BAND = 25  # n·d, which is less wherever a sample of up to 140 may cross both sides
_RARE = 2e-4  # the chance of crossing both sides is about twice the fourth power of one side's, so then negligible
_TERMS_AT_ONCE = 30_000
_SMALLEST_Z = 0.17  # z is d·√n
_CROSSINGS = np.arange(2.0, 28)  # enough terms from that z up


def one_side(d: Floats, n: Floats) -> Floats:
    """Sum Birnbaum and Tingey's positive terms: one for each count j of values before the last crossing.

    In a large sample the terms change so smoothly with j that every few of them give the same sum, to the last bit.
    """
    stride = np.maximum(np.minimum((n * d) ** 2 / 250, n / 400) // 1, 1)
    width = 2 ** np.ceil(np.log2(np.maximum(n / stride, 32)))  # similar numbers of terms are padded to one width
    step_size = np.ceil(_TERMS_AT_ONCE / width).astype(int)
    return (1 - d) ** n + by_shape(_sum_of_terms, [width], [d, n, stride], step_size)


@np.errstate(all="ignore")  # in the padding
def _sum_of_terms(width: float, d: Floats, n: Floats, stride: Floats) -> Floats:
    """Term j is nd/(j + nd) times the binomial probability of j at d + j/n, with its large parts cancelled by hand."""
    n, excess = n[:, None], (n * d)[:, None]
    j = stride[:, None] * np.arange(1, width + 1)
    rest = n - j
    exponent = j * np.log1p(excess / j) + rest * np.log1p(-excess / rest)
    of_j, of_rest = _stirling_errors(np.array([j, rest]))
    exponent += _stirling_errors(n) - of_j - of_rest
    terms = np.exp(exponent) * np.sqrt(n / (2 * math.pi * j * rest)) * excess / (j + excess)
    return stride * terms.sum(axis=1, where=rest > excess)


def _stirling_errors(counts: Floats) -> Floats:
    known = _first_stirling_errors()
    return np.where(counts < len(known), known.take(counts.astype(np.intp), mode="clip"), 1 / (12 * counts))


@cache
def _first_stirling_errors() -> Floats:
    """Beyond these, the series' second term is below 1e-13."""
    return stirling_error(np.maximum(np.arange(4096.0), 1))


def may_stay_inside(d: Numbers, n: Numbers) -> Numbers:
    """Where this is false, the chance of crossing either side is 1 to a double."""
    return (n <= 1000) | (n * d * d >= _SMALLEST_Z**2)


def either_side(d: Floats, n: Floats) -> Floats:
    """Return the two-sided tail, for a sample that `may_stay_inside`.

    Twice the chance of one side counts the samples that cross both twice, so those are taken away.
    """
    p = 2 * one_side(d, n)
    may_cross_both = (p > 2 * _RARE) & (d < 0.5)
    band = np.ceil(n * d)
    p = replaced(p, may_cross_both & (band <= _WIDEST_EXACT_BAND), _leaves_band, band, d, n)
    return replaced(p, may_cross_both & (band > _WIDEST_EXACT_BAND), _less_both_sides, p, d, n)


def _leaves_band(band: Floats, d: Floats, n: Floats) -> Floats:
    return 1 - by_shape(_stays_inside, [band], [d, n], 64)


def _stays_inside(k: float, d: Floats, n: Floats) -> Floats:
    """Durbin's matrix takes the count of values from one multiple of 1/n to the next, within the band of k = ⌈nd⌉."""
    size, overhang = int(2 * k - 1), k - n * d
    arrivals = np.arange(1, size + 1)
    matrix = np.tile(special.rgamma(arrivals[:, None] - arrivals + 2), (len(d), 1, 1))
    crossing = overhang[:, None] ** arrivals * special.rgamma(arrivals + 1)
    matrix[:, :, 0] -= crossing
    matrix[:, -1, :] -= crossing[:, ::-1]
    matrix[:, -1, 0] += np.maximum(2 * overhang - 1, 0) ** size * special.rgamma(size + 1)
    matrix /= math.e  # which makes each entry a Poisson probability

    counts, steps_left = np.zeros((len(d), size, 1)), n.astype(int)[:, None, None]
    counts[:, size // 2] = 1
    while True:  # the matrix to the power n, by squaring
        counts = np.where(steps_left & 1, matrix @ counts, counts)
        if not (steps_left := steps_left >> 1).any():
            return counts[:, size // 2, 0] * np.sqrt(2 * math.pi * n) * np.exp(_stirling_errors(n))
        matrix = matrix @ matrix


def _less_both_sides(p: Floats, d: Floats, n: Floats) -> Floats:
    """Take away Kolmogorov's series from its second term on, with Li-Chien's and Korolyuk's corrections to n^(−3/2)."""
    square = n * d * d  # of z
    s0, s1, s2, s3, s4, s5, s6, s7 = _SERIES @ np.exp(_EXPONENTS * square)
    second, third = s2 + square * (s3 + square * s4), s5 + square * (s6 + square * s7)
    return p - s0 - d * s1 - (second + d * third) / n


def _series() -> Floats:
    """Return each term's coefficients: of 1, of d, of 1, z² and z⁴ over n, and of those three times d."""
    k2, is_odd = _CROSSINGS**2, _CROSSINGS % 2
    u, v = k2 - is_odd, 5 * k2 + 22 - 15 * is_odd
    second = np.array([-u, 4 * (u + 3) * k2, -8 * k2**2]) / 18
    third = np.array([v / 5, -4 * (v + 45) * k2 / 15, 8 * k2**2]) * k2 / 27
    return 2 * (1 - 2 * is_odd) * np.vstack([np.ones_like(k2), -2 * k2 / 3, second, third])


_SERIES, _EXPONENTS = _series(), -2 * _CROSSINGS[:, None] ** 2
