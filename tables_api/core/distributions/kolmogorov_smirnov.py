"""The Kolmogorov–Smirnov statistics D and D⁺, for one sample from a continuous distribution that is given in full."""

import math
from functools import partial

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats
from tables_api.core.distributions.answers import Tail
from tables_api.core.distributions.family import DOWN_TO_1E_30, SLACK, Family, from_log, sides
from tables_api.core.distributions.wording import Wording, chance, rejection
from tables_api.core.numerics import crossings
from tables_api.core.numerics.batches import by_shape
from tables_api.core.numerics.numbers import Numbers, replaced
from tables_api.core.numerics.roots import invert
from tables_api.core.page import TWO_SIDED_LEVELS, Page, two_sided
from tables_api.core.parameters import Number

_N = Number("n", "Observations", 1, 1e6, whole=True, example=20)
_SMALLEST_P = 1e-300


def _log_tail(tail: Tail, d: Floats, n: Floats) -> Floats:
    p = crossings.either_side(d, n) if tail == "two-sided" else crossings.one_side(d, n)
    return np.where(d < 1, np.log(np.maximum(p, _SMALLEST_P)), -np.inf)


def _solve(tail: Tail, level: Floats, n: Floats) -> Floats:
    share = level / sides(tail)
    d = 1 - share ** (1 / n)  # from 1 − 1/n up, the tail of one side is (1 − d)ⁿ
    if (inner := d < 1 - 1 / n).any():
        level, share, n = level[inner], share[inner], n[inner]
        guess = _one_sided_guess(share + share**4 if tail == "two-sided" else share, n)  # some cross both sides
        bracket = (0.4 / np.sqrt(n), 1 - 1 / n)  # every median is above the first
        d[inner] = invert(lambda d, at: _log_tail(tail, d, n[at]), level, (guess, 0.999999 * guess), bracket)
    return d


def _one_sided_guess(share: Floats, n: Floats) -> Floats:
    """Invert Maag and Dicaire's approximation, which is right to the order of 1/n."""
    depth = -np.log(share)
    return np.sqrt((depth - (2 * depth * (depth - 2) - 1) / (18 * n)) / (2 * n)) - 1 / (6 * n)


def _is_left_to_scipy(value: Numbers, tail: Tail, n: Numbers) -> bool:
    """scipy's one-sided sum is exact too. It is slow for each term, but quicker to start."""
    return tail == "upper" and isinstance(value, float) and isinstance(n, float) and n <= 300


def _probability(d: Numbers, tail: Tail, n: Numbers) -> tuple[Numbers, Numbers]:
    if _is_left_to_scipy(d, tail, n) and (p := special.smirnov(int(n), d)) > _SMALLEST_P:
        return p, math.log(p)
    is_needed = (tail == "upper") | crossings.may_stay_inside(d, n)
    log_p = replaced(0 * d, is_needed, lambda *each: by_shape(partial(_log_tail, tail), [], each, 1024), d, n)
    return from_log(log_p)


def _quantile(level: Numbers, tail: Tail, n: Numbers) -> tuple[Numbers, None]:
    if _is_left_to_scipy(level, tail, n):
        return special.smirnovi(int(n), level), None
    return by_shape(partial(_solve, tail), [], [level, n], 1024), None


FAMILY = Family(
    name="kolmogorov-smirnov",
    label="Kolmogorov–Smirnov, one sample",
    aliases=("ks", "kolmogorov", "smirnov"),
    parameters=(_N,),
    tails=("two-sided", "upper"),
    example_statistic=0.3,
    probability=_probability,
    quantile=_quantile,
    possible=lambda d, tail, n: (d >= (0.5 / n / SLACK if tail == "two-sided" else 0)) & (d <= 1),
    why_impossible="D is from 1/(2n) to 1, and the one-sided D⁺ from 0 to 1. Don't multiply it by √n",
    wording=Wording(rejection, partial(chance, is_distance=True)),
    p_range=DOWN_TO_1E_30,
)
PAGE = Page(
    name="kolmogorov-smirnov",
    label="Kolmogorov–Smirnov",
    title="Critical values of the Kolmogorov–Smirnov D for one sample",
    row_heading="n",
    note="D is the largest distance between the sample's cumulative distribution and the given continuous one, taken "
    "on both sides of each step. Reject that distribution when D exceeds the cell. It must be given in advance: with "
    "a mean or a variance estimated from the sample, the cells are too high. They are exact up to n = 140, and right "
    "to seven digits beyond, where printed tables turn to large-sample formulas such as 1.36/√n at 5%.",
    cells=FAMILY.cells("n", "alpha", two_sided),
    defaults={_N: tuple(range(1, 41)), FAMILY.alpha: (0.20, *TWO_SIDED_LEVELS)},
    digits=3,
)
