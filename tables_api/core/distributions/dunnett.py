"""Dunnett's statistic: the largest of several equally correlated t statistics, or of their sizes."""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats
from tables_api.core.distributions.answers import Tail
from tables_api.core.distributions.family import DOWN_TO_1E_30, Family, from_log
from tables_api.core.distributions.studentized_range import BOOK_ERROR_DF, ERROR_DF
from tables_api.core.numerics.batches import by_shape
from tables_api.core.numerics.largest_t import LargestT
from tables_api.core.numerics.numbers import Numbers
from tables_api.core.page import Page
from tables_api.core.parameters import Choice, Number

_COMPARISONS = Number("comparisons", "Comparisons", 1, 1e6, whole=True, example=3)
_CORRELATION = Number("correlation", "Correlation between the statistics", 0, 0.99, default=0.5)
_REACH = 9.5  # standard deviations, beyond which even a million terms add nothing


@lru_cache(maxsize=1000)  # 4 kB each
def _largest_t(comparisons: float, correlation: float, two_sided: bool) -> LargestT:
    """Each normal statistic is shared·z + own·e. Given z, they are independent, and each exceeds w with one chance.

    The tail is the chance that the first exceeds w, plus the chance that only others do. As a function of z, the
    second is a narrow bump around shared·w, however high the correlation.
    """
    shared, own = math.sqrt(correlation), math.sqrt(1 - correlation)
    step = 0.3 * own / max(shared * math.sqrt(2 * math.log(2 * comparisons)), 0.6)
    offsets = np.arange(2 * _REACH * own / step + 1) + 0.5

    @np.errstate(divide="ignore")
    def normal_tail(w: Floats) -> Floats:
        first = special.ndtr(-w)
        if comparisons == 1:
            return first * (1 + two_sided)
        w = w[:, None]
        start = np.floor((shared * w - _REACH * own) / step)
        # Two-sided, the integrand is even, and the half with z > 0 is counted twice.
        z = step * (offsets + (np.maximum(start, 0) if two_sided else start))
        exceeds = special.ndtr((shared * z - w) / own)
        if two_sided:
            exceeds = np.minimum(exceeds + special.ndtr((-shared * z - w) / own), 1)
        only_others = (1 - exceeds) * -np.expm1((comparisons - 1) * np.log1p(-exceeds))
        others = (np.exp(-(z**2) / 2) * only_others).sum(axis=1) * step / math.sqrt(2 * math.pi)
        return (first + others) * (1 + two_sided)

    return LargestT(normal_tail, comparisons, two_sided)


def _probability(
    x: Numbers, tail: Tail, comparisons: Numbers, df: Numbers, correlation: Numbers
) -> tuple[Numbers, Numbers]:
    def log_tail(comparisons: float, correlation: float, x: Floats, df: Floats) -> Floats:
        largest = _largest_t(comparisons, correlation, tail == "two-sided")
        return largest.log_tail(np.abs(x), df) * (x != 0) if tail == "two-sided" else largest.log_tail(x, df)

    return from_log(by_shape(log_tail, [comparisons, correlation], [x, df]))


def _quantile(
    level: Numbers, tail: Tail, comparisons: Numbers, df: Numbers, correlation: Numbers
) -> tuple[Numbers, Numbers]:
    def quantile(comparisons: float, correlation: float, level: Floats, df: Floats) -> Floats:
        return _largest_t(comparisons, correlation, tail == "two-sided").quantile(level, df)

    value = by_shape(quantile, [comparisons, correlation], [level, df]) + 0.0
    return value, -value if tail == "two-sided" else None


FAMILY = Family(
    name="dunnett",
    label="Dunnett's t",
    parameters=(_COMPARISONS, ERROR_DF, _CORRELATION),
    tails=("two-sided", "upper"),
    example_statistic=2.8,
    probability=_probability,
    quantile=_quantile,
    p_range=DOWN_TO_1E_30,
)
PAGE = Page(
    name="dunnett",
    label="Dunnett",
    title="Critical values of Dunnett's t",
    setting="{alpha} level, {tail}, correlation {correlation}",
    row_heading="df",
    column_heading="Number of comparisons",
    note="A comparison is significant when its |t| exceeds the cell or, in an upper-tail test, its t. The columns do "
    "not count the control, as some printed tables do. Groups of equal size give a correlation of 0.5.",
    cells=FAMILY.cells("df", "comparisons"),
    defaults={
        ERROR_DF: BOOK_ERROR_DF,
        _COMPARISONS: tuple(range(1, 10)),
        FAMILY.alpha: 0.05,
        Choice("tail", "Tail", FAMILY.tails, "two-sided"): "two-sided",
        _CORRELATION: 0.5,
    },
    digits=3,
)
