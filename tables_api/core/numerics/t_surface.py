"""Long batches of t quantiles, at a fraction of the cost of scipy's iteration.

With a = df − ½, Hill's transform √(a·ln(1 + t²/df)) is the normal quantile z times a factor that is nearly 1, and very
smooth in z² and 1/a². A small polynomial through scipy's values holds t to 2e-13.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.polynomial import chebyshev
from scipy import special

from statbook_kit.arrays import Floats

SHORTEST_BATCH = 2000  # that gains from the surface

_SMALLEST_DF, _LARGEST_DF, _LARGEST_Z = 10, 1e12, 5.0
_TERMS = 10
_PIECE = 8192  # values computed at once, so that they stay in the cache


def two_sided_quantiles(alpha: Floats, df: Floats) -> Floats:
    """For flat arrays of one length."""
    pieces = (slice(start, start + _PIECE) for start in range(0, len(alpha), _PIECE))
    return np.concatenate([_from_surface(alpha[at], df[at]) for at in pieces])


@np.errstate(all="ignore")  # off the surface, where scipy's value takes over
def _from_surface(alpha: Floats, df: Floats) -> Floats:
    z, a = special.ndtri(alpha / 2), df - 0.5
    along_z, along_df = 2 * (z / _LARGEST_Z) ** 2 - 1, 2 * ((_SMALLEST_DF - 0.5) / a) ** 2 - 1
    factor = _horner((_horner(row, along_df) for row in _coefficients()), along_z)
    t = np.sqrt(df * np.expm1((z * factor) ** 2 / a))
    off = (df < _SMALLEST_DF) | (df > _LARGEST_DF) | (z < -_LARGEST_Z)
    t[off] = -special.stdtrit(df[off], alpha[off] / 2)
    return t


def _horner(coefficients: Iterable[Floats | float], x: Floats) -> Floats:
    """As `np.polyval`, but in place."""
    total = np.zeros_like(x)
    for coefficient in coefficients:
        total *= x
        total += coefficient
    return total


@cache
def _coefficients() -> Floats:
    nodes = chebyshev.chebpts1(_TERMS)
    shares = np.sqrt((1 + nodes) / 2)
    z, a = _LARGEST_Z * shares[:, None], (_SMALLEST_DF - 0.5) / shares
    t = special.stdtrit(a + 0.5, special.ndtr(-z))
    factors = np.sqrt(a * np.log1p(t**2 / (a + 0.5))) / z
    return np.linalg.solve(np.vander(nodes), np.linalg.solve(np.vander(nodes), factors.T).T).astype(float)
