"""The chance that a test rejects, from the law of its statistic under the alternative."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from tables_api.core.numerics import tails

_LARGE_DF = 3000
_NEGLIGIBLE_DEPTH = 28  # a Poisson weight below alpha·e⁻²⁸ adds nothing to a power, which is at least alpha


@dataclass(frozen=True, kw_only=True)
class FTest:
    """A statistic that is noncentral F, on `df1` and groups·n − `estimated` degrees of freedom.

    A t is the root of an F with `df1` = 1, and a χ² is a multiple of one whose variance is known.
    The noncentrality is n · `weight` · effect^`exponent`.
    """

    df1: float = 1
    groups: float = 1
    estimated: float | None = None  # the coefficients fitted before the variance is, or None if that is known
    weight: float = 1
    exponent: float = 2
    effects: tuple[float, float] = (0, 1000)

    @property
    def fewest(self) -> int:
        """The least n that leaves the test a degree of freedom."""
        return int((self.estimated or 0) // self.groups) + 1

    def power(self, effect: float, n: float, alpha: float, sides: int) -> float:
        df2 = math.inf if self.estimated is None else self.groups * n - self.estimated
        if df2 > _LARGE_DF:  # at whole numbers scipy sums a binomial series, whose error grows with them
            df2 = math.nextafter(df2, math.inf)
        half_noncentrality = n * self.weight * abs(effect) ** self.exponent / 2
        if not half_noncentrality:
            return alpha
        hurdle = _hurdle(2 * alpha / sides, self.df1, float(df2))
        both_tails = _poisson_mixture(half_noncentrality, 0, self.df1 / 2, df2, hurdle, alpha)
        if sides == 2:
            return both_tails
        # The upper tail of a t less its lower tail is the same series at half-integers (Lenth 1989, AS 243).
        difference = _poisson_mixture(half_noncentrality, 0.5, 0.5, df2, hurdle, alpha)
        return (both_tails + math.erf(math.sqrt(half_noncentrality)) * difference) / 2


def _hurdle(level: float, df1: float, df2: float) -> float:
    """Return df1 times the critical value of F. At a large df2, the look-up's last digits would cost milliseconds."""
    if df1 == 1:
        return tails.quantile(tails.ABS_T, level, True, df2) ** 2
    if _LARGE_DF < df2 < math.inf:
        share = float(special.betainccinv(df1 / 2, df2 / 2, level))
        return df2 * share / (1 - share)
    return df1 * tails.quantile(tails.F, level, True, float(df1), df2)


def _poisson_mixture(mean: float, first: float, half_df1: float, df2: float, hurdle: float, alpha: float) -> float:
    """Average P(χ²(df1 + 2j) > hurdle·s²) over j = first, first + 1, … with Poisson weights, where df2·s² is χ².

    Every term is positive, so a tiny power keeps its digits, which 1 less scipy's noncentral CDF does not.
    The terms are smooth on the scale √mean, so a stride of a third of that loses nothing.
    """
    depth, spread = _NEGLIGIBLE_DEPTH - math.log(alpha), math.sqrt(mean)
    start, stop = max(int(mean - 9 * spread), 0), mean + math.sqrt(2 * depth) * spread + depth / 2
    j = np.arange(start + first, stop, max(spread // 3, 1) if start else 1)
    log_weights = j * math.log(mean) - special.gammaln(j + 1)
    weights = np.exp(log_weights - log_weights.max())
    if df2 == math.inf:
        chances = special.gammaincc(half_df1 + j, hurdle / 2)
    elif df2 < _LARGE_DF * hurdle:
        chances = special.betainc(df2 / 2, half_df1 + j, df2 / (df2 + hurdle))
    else:  # the beta variable would round to 1, so take its complement, which is several times slower
        chances = special.betaincc(half_df1 + j, df2 / 2, hurdle / (df2 + hurdle))
    return min(float(weights @ chances / weights.sum()), 1.0)


@dataclass(frozen=True, kw_only=True)
class TwoProportions(FTest):
    """The normal test of two proportions, whose variance is pooled under the null hypothesis."""

    baseline: float

    def power(self, effect: float, n: float, alpha: float, sides: int) -> float:
        first, second = self.baseline, self.baseline + effect
        variance = first * (1 - first) + second * (1 - second)
        hurdle = -special.ndtri(alpha / sides) * math.sqrt(variance + effect**2 / 2)
        shift, spread = abs(effect) * math.sqrt(n), math.sqrt(variance)
        far_tail = special.ndtr((-shift - hurdle) / spread) if sides == 2 else 0.0
        return float(special.ndtr((shift - hurdle) / spread) + far_tail)
