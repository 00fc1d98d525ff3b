"""Tukey's q: the range of several means over their standard error. q/√2 is the largest |t| of any pair of them."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats
from tables_api.core.distributions.answers import Tail
from tables_api.core.distributions.family import DOWN_TO_1E_30, Family, from_log
from tables_api.core.numerics.batches import by_shape
from tables_api.core.numerics.largest_t import LargestT
from tables_api.core.numerics.numbers import Numbers
from tables_api.core.page import Page
from tables_api.core.parameters import Number

ERROR_DF = Number("df", "Error degrees of freedom", 1, may_be_infinite=True, example=20)
BOOK_ERROR_DF = (*range(1, 21), 24, 30, 40, 60, 120, math.inf)
_GROUPS = Number("groups", "Groups", 2, 1000, whole=True, example=4)
_ROOT_2 = math.sqrt(2)


def normal_range_tail(groups: float) -> Callable[[Floats], Floats]:
    """Return the upper tail of the range of so many standard normal values, as a function of the range.

    It integrates over the largest value z. Given z, each other value is below z − range with one and the same chance.
    """
    step = 0.3 / math.sqrt(2 * math.log(groups))  # the largest of many varies little
    z = step * np.arange(int(-8 / step), int(19 / step))
    weights = step * groups * np.exp((groups - 1) * special.log_ndtr(z) - z**2 / 2) / math.sqrt(2 * math.pi)
    matters = (z > 0) | (weights > 1e-18)
    z, weights = z[matters], weights[matters]

    @np.errstate(divide="ignore")
    def tail(ranges: Floats) -> Floats:
        far_below = special.ndtr(z - ranges[:, None]) / special.ndtr(z)
        return -np.expm1((groups - 1) * np.log1p(-far_below)) @ weights

    return tail


@lru_cache(maxsize=1000)  # 4 kB each
def _largest_t(groups: float) -> LargestT:
    range_tail = normal_range_tail(groups)
    return LargestT(lambda w: range_tail(_ROOT_2 * w), groups * (groups - 1) / 2, two_sided=True)


def _probability(q: Numbers, tail: Tail, groups: Numbers, df: Numbers) -> tuple[Numbers, Numbers]:
    log_p = by_shape(lambda groups, x, df: _largest_t(groups).log_tail(x, df), [groups], [q / _ROOT_2, df])
    return from_log(log_p * (q > 0))


def _quantile(level: Numbers, tail: Tail, groups: Numbers, df: Numbers) -> tuple[Numbers, None]:
    t = by_shape(lambda groups, level, df: _largest_t(groups).quantile(level, df), [groups], [level, df])
    return _ROOT_2 * t, None


FAMILY = Family(
    name="studentized-range",
    label="Tukey's studentized range",
    aliases=("tukey", "tukey-hsd", "hsd", "q"),
    parameters=(_GROUPS, ERROR_DF),
    tails=("upper",),
    example_statistic=4.2,
    probability=_probability,
    quantile=_quantile,
    possible=lambda q, tail, **parameters: q >= 0,
    why_impossible="a range is never negative",
    p_range=DOWN_TO_1E_30,
)
PAGE = Page(
    name="studentized-range",
    label="Tukey's q",
    title="Critical values of the studentized range q",
    setting="{alpha} level",
    row_heading="df",
    column_heading="Number of groups",
    note="Two of the means differ when their difference, over the standard error of one mean, exceeds the cell. "
    "The row is the error's degrees of freedom. For a t statistic of two means, divide the cell by √2.",
    cells=FAMILY.cells("df", "groups"),
    defaults={ERROR_DF: BOOK_ERROR_DF, _GROUPS: tuple(range(2, 11)), FAMILY.alpha: 0.05},
    digits=3,
)
