"""The largest of several t statistics that share one estimate s of their standard error.

Its tail at x is the mean over s of the tail at x·s of the largest of the normal statistics behind them.
"""

import math
from collections.abc import Callable

import numpy as np

from statbook_kit.arrays import Floats
from tables_api.core.numerics import tails
from tables_api.core.numerics.interpolation import piecewise_polynomial
from tables_api.core.numerics.quadrature import mean_over_s
from tables_api.core.numerics.roots import invert

# Beyond the last edge, the largest of a million normal statistics has a tail below 1e-57.
_EDGES = np.array([-9.0, -6, -4, -2, 0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 17])
_FARTHEST = 1e40  # where p is below 1e-39 even at one degree of freedom


class LargestT:
    def __init__(self, normal_tail: Callable[[Floats], Floats], count: float, two_sided: bool) -> None:
        """`normal_tail` is the upper tail of the largest of `count` standard normals or, two-sided, of their sizes."""
        self._count, self._sides = count, 2 if two_sided else 1
        edges = _EDGES[_EDGES >= 0] if two_sided else _EDGES
        self._normal_log_tail = piecewise_polynomial(lambda w: np.log(normal_tail(w)), edges)
        candidates = np.linspace(0.5, 6, 56)
        self._rough_median = candidates[np.argmax(self._normal_log_tail(candidates) < math.log(0.5))]

    def log_tail(self, x: Floats, df: Floats) -> Floats:
        log_p, finite = self._normal_log_tail(x), df < math.inf
        if finite.any():
            log_p[finite] = np.log(self._mean_over_s(np.clip(x[finite], -_FARTHEST, _FARTHEST), df[finite] / 2))
        return log_p

    def quantile(self, level: Floats, df: Floats) -> Floats:
        """The quantile lies between the critical value of one statistic alone and Bonferroni's."""
        alone = tails.quantile(tails.ABS_T, 2 * level / self._sides, True, df)
        if self._count == 1:
            return alone
        bonferroni = tails.quantile(tails.ABS_T, 2 * level / self._sides / self._count, True, df)
        guesses, bracket = (bonferroni, 0.95 * bonferroni), (0.99 * alone + 1e-6, 1.01 * bonferroni)
        return invert(lambda x, at: self.log_tail(x, df[at]), level, guesses, bracket)

    @np.errstate(divide="ignore", over="ignore", under="ignore")
    def _mean_over_s(self, x: Floats, half_df: Floats) -> Floats:
        # The normal tail is about 1 up to its median and then falls like exp(−w²/2), which gives the peak.
        outward = np.where(x > 0, x, 0)
        at_median = np.minimum(2 * np.log(self._rough_median / outward), 0)
        peak = np.maximum(-np.log1p(outward**2 / (2 * half_df)), at_median)
        return mean_over_s(lambda s, at: self._normal_log_tail(x[at, None] * s), half_df, peak)
