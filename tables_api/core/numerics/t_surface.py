"""Long batches of t quantiles and tails, at a fraction of the cost of scipy's iterations.

With a = df − ½, Hill's transform y = √(a·ln(1 + t²/df)) is nearly the normal z that has the same tail. Their ratio is
very smooth in 1/a², and in z² or y². Small polynomials through scipy's values hold t and its tail to 2e-13.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.polynomial import chebyshev
from scipy import special

from statbook_kit.arrays import Floats
from statbook_kit.cores import in_place_of_blas_threads

SHORTEST_BATCH = 2000  # that gains from the surfaces

_SMALLEST_DF, _LARGEST_DF, _LARGEST_Z = 10, 1e12, 5.0
_QUANTILE_TERMS, _TAIL_TERMS = 10, 12
_PIECE = 4096  # values computed at once, so that they stay in the cache


def two_sided_quantiles(alpha: Floats, df: Floats) -> Floats:
    """Return the critical values of |t|, for flat arrays of one length."""
    return _in_pieces(_quantiles, alpha, df)


def two_sided_tails(t: Floats, df: Floats) -> Floats:
    """Return the p-values of positive t, for flat arrays of one length."""
    return _in_pieces(_tails, t, df)


@np.errstate(all="ignore")  # off the surface, where scipy's value takes over
def _in_pieces(compute: Callable[[Floats, Floats], Floats], values: Floats, df: Floats) -> Floats:
    pieces = (slice(start, start + _PIECE) for start in range(0, len(values), _PIECE))
    with in_place_of_blas_threads():  # on a busy machine, waking them for each small product takes ten times the work
        return np.concatenate([compute(values[at], df[at]) for at in pieces])


def _quantiles(alpha: Floats, df: Floats) -> Floats:
    z, a = special.ndtri(alpha / 2), df - 0.5
    t = np.sqrt(df * np.expm1((z * _on_surface(_coefficients(_y_over_z, _QUANTILE_TERMS), z, a)) ** 2 / a))
    off = (df < _SMALLEST_DF) | (df > _LARGEST_DF) | (z < -_LARGEST_Z)
    t[off] = -special.stdtrit(df[off], alpha[off] / 2)
    return t


def _tails(t: Floats, df: Floats) -> Floats:
    a = df - 0.5
    y = np.sqrt(a * np.log1p(t * t / df))
    p = special.ndtr(-y * _on_surface(_coefficients(_z_over_y, _TAIL_TERMS), y, a))
    off = (df < _SMALLEST_DF) | (df > _LARGEST_DF) | (y > _LARGEST_Z)
    p[off] = special.stdtr(df[off], -t[off])
    return 2 * p


def _y_over_z(z: Floats, a: Floats) -> Floats:
    t = special.stdtrit(a + 0.5, special.ndtr(-z))
    return np.sqrt(a * np.log1p(t**2 / (a + 0.5))) / z


def _z_over_y(y: Floats, a: Floats) -> Floats:
    t = np.sqrt((a + 0.5) * np.expm1(y * y / a))
    return -special.ndtri(special.stdtr(a + 0.5, -t)) / y


@cache
def _coefficients(ratio: Callable[[Floats, Floats], Floats], terms: int) -> Floats:
    nodes = chebyshev.chebpts1(terms)
    shares = np.sqrt((1 + nodes) / 2)
    ratios = ratio(_LARGEST_Z * shares[:, None], (_SMALLEST_DF - 0.5) / shares)
    return np.linalg.solve(np.vander(nodes), np.linalg.solve(np.vander(nodes), ratios.T).T).astype(float)


def _on_surface(coefficients: Floats, z: Floats, a: Floats) -> Floats:
    along_z, along_df = 2 * (z / _LARGEST_Z) ** 2 - 1, 2 * ((_SMALLEST_DF - 0.5) / a) ** 2 - 1
    powers = np.ones((len(coefficients), len(a)))  # the highest first
    for row in range(len(powers) - 2, -1, -1):
        np.multiply(powers[row + 1], along_df, out=powers[row])
    total, *rest = coefficients @ powers
    for coefficient in rest:  # Horner's rule, in place
        total *= along_z
        total += coefficient
    return total
