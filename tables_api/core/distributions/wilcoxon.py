"""Wilcoxon's signed-rank statistic: the sum of the ranks of the positive differences."""

from functools import lru_cache

import numpy as np

from statbook_kit.arrays import Floats
from tables_api.core.distributions.discrete import discrete_family
from tables_api.core.distributions.ranks import NO_RANKING_IS_RARE_ENOUGH, RankStatistic, cumulative_shares
from tables_api.core.page import TWO_SIDED_LEVELS, Cells, Page, both_sides, down, labels
from tables_api.core.parameters import Number

_N = Number("n", "Nonzero differences", 1, 1000, whole=True, example=15)


@lru_cache(maxsize=16)  # up to 2 MB each
def _lower_half(n: int) -> Floats:
    """Each rank is in the sum or not. Nothing is subtracted and no count passes 2¹⁰⁰⁰, so doubles will do."""
    largest = n * (n + 1) // 2
    counts = np.zeros(largest // 2 + 1)
    counts[0] = 1
    for rank in range(1, n + 1):
        reached = counts[: rank * (rank + 1) // 2 + 1]
        reached[rank:] += reached[:-rank]
    return cumulative_shares(counts, largest)


FAMILY = discrete_family(
    RankStatistic(lambda n: n * (n + 1) / 2, _lower_half),
    name="wilcoxon",
    label="Wilcoxon signed-rank sum",
    aliases=("signed-rank", "wilcoxon-signed-rank", "signrank"),
    parameters=(_N,),
    example_statistic=21,
    why_no_quantile=NO_RANKING_IS_RARE_ENOUGH,
    why_impossible="with no ties it is a whole number from 0 to n(n + 1)/2",
)


def _cells(n: Floats, alpha: Floats) -> Cells:
    _, lower = FAMILY.quantile(alpha, "two-sided", n=down(n))
    return Cells(labels(n), both_sides(alpha), lower)


PAGE = Page(
    name="wilcoxon",
    label="Wilcoxon",
    title="Critical values of Wilcoxon's signed-rank sum",
    row_heading="n",
    note="Reject when the smaller of the two sums of ranks is at most the cell; n counts the nonzero differences. "
    "The cells are exact with no ties, and never exceed their level, where some printed tables give the nearest "
    "value. A dash means that no ranking is rare enough.",
    cells=_cells,
    defaults={_N: tuple(range(5, 31)), FAMILY.alpha: TWO_SIDED_LEVELS},
    digits=0,
)
