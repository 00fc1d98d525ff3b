"""The chance that the cumulative distribution of n uniform values strays d or more from the diagonal."""

import math
from functools import cache

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats
from tables_api.core.numerics.batches import by_shape
from tables_api.core.numerics.log_f import stirling_error

LARGEST_EXACT_N = 140
_RARE = 2e-4  # the chance of crossing both sides is about twice the fourth power of one side's, so then negligible
_TERMS_AT_ONCE = 30_000
_CROSSINGS = np.arange(2.0, 28)  # enough for z = d·√n from 0.17, below which p is 1 to a double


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
    exponent += _stirling_errors(n) - _stirling_errors(j) - _stirling_errors(rest)
    terms = np.exp(exponent) * np.sqrt(n / (2 * math.pi * j * rest)) * excess / (j + excess)
    return stride * terms.sum(axis=1, where=rest > excess)


def _stirling_errors(counts: Floats) -> Floats:
    known = _first_stirling_errors()
    return np.where(counts < len(known), known.take(counts.astype(np.intp), mode="clip"), 1 / (12 * counts))


@cache
def _first_stirling_errors() -> Floats:
    """Beyond these, the series' second term is below 1e-13."""
    return stirling_error(np.maximum(np.arange(4096.0), 1))


def either_side(d: Floats, n: Floats) -> Floats:
    """Twice the chance of one side counts the samples that cross both twice, so those are taken away."""
    p = 2 * one_side(d, n)
    may_cross_both = (p > 2 * _RARE) & (d < 0.5)
    if (at := may_cross_both & (n <= LARGEST_EXACT_N)).any():
        p[at] = 1 - by_shape(_stays_inside, [np.ceil(n[at] * d[at])], [d[at], n[at]], 64)
    if (at := may_cross_both & (n > LARGEST_EXACT_N)).any():
        z = d[at] * np.sqrt(n[at])
        p[at] = np.where(z < 0.17, 1, p[at] - _both_sides(z[:, None], n[at, None]))
    return p


def _stays_inside(k: float, d: Floats, n: Floats) -> Floats:
    """Durbin's matrix takes the count of values from one multiple of 1/n to the next, within the band of k = ⌈nd⌉."""
    size, overhang = int(2 * k - 1), k - n * d
    arrivals = np.arange(1, size + 1)
    matrix = np.tile(special.rgamma(arrivals[:, None] - arrivals + 2), (len(d), 1, 1))
    crossing = overhang[:, None] ** arrivals * special.rgamma(arrivals + 1)
    matrix[:, :, 0] -= crossing
    matrix[:, -1, :] -= crossing[:, ::-1]
    matrix[:, -1, 0] += np.maximum(2 * overhang - 1, 0) ** size * special.rgamma(size + 1)

    counts, steps_left = np.zeros((len(d), size, 1)), n.astype(int)[:, None, None]
    counts[:, size // 2] = 1
    while True:  # the matrix to the power n, by squaring
        counts = np.where(steps_left & 1, matrix @ counts, counts)
        if not (steps_left := steps_left >> 1).any():
            return counts[:, size // 2, 0] * np.sqrt(2 * math.pi * n) * np.exp(_stirling_errors(n) - n)
        matrix = matrix @ matrix


def _both_sides(z: Floats, n: Floats) -> Floats:
    """Sum Kolmogorov's series from its second term on, with the corrections of Li-Chien and Korolyuk to n^(−3/2)."""
    k2, is_odd = _CROSSINGS**2, _CROSSINGS % 2
    x, second_shift, third_shift = k2 * z * z, k2 - is_odd, 5 * k2 + 22 - 15 * is_odd
    first = -2 * z * k2 / 3
    second = -(second_shift - 4 * (second_shift + 3) * x + 8 * x * x) / 18
    third = z * k2 * (third_shift / 5 - 4 * (third_shift + 45) * x / 15 + 8 * x * x) / 27
    root = np.sqrt(n)
    return 2 * ((1 - 2 * is_odd) * np.exp(-2 * x) * (1 + (first + (second + third / root) / root) / root)).sum(axis=1)
