"""The Mann–Whitney U: the number of pairs, one from each sample, in which the first sample's value is the larger."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from statbook_kit.arrays import Floats
from tables_api.core.distributions.discrete import discrete_family
from tables_api.core.distributions.ranks import NO_RANKING_IS_RARE_ENOUGH, RankStatistic, cumulative_shares
from tables_api.core.page import Cells, Page, down, labels
from tables_api.core.parameters import Number

_N1 = Number("n1", "Size of the first sample", 1, 200, whole=True, example=9)
_N2 = Number("n2", "Size of the second sample", 1, 200, whole=True, example=12)
_DIGIT_BITS = 52  # which leaves an int64 room to sum a step's 200 differences


@lru_cache(maxsize=200)  # up to 160 kB each
def _lower_half(smaller: int, larger: int) -> Floats:
    """The counts are the coefficients of Π (1 − x^(larger + i)) / (1 − xⁱ), for i from 1 to `smaller`.

    They would cancel in doubles, so each is an exact integer: a row of digits, lowest first.
    """
    digits = math.comb(smaller + larger, smaller).bit_length() // _DIGIT_BITS + 1
    counts = np.zeros((smaller * larger // 2 + 1 + smaller, digits), dtype=np.int64)
    counts[: larger + 1, 0] = 1  # the first factor
    for i in range(2, smaller + 1):
        # Only the lower half of a product is computed. It is symmetric, which gives what the next step needs beyond.
        largest, known, needed = (i - 1) * larger, (i - 1) * larger // 2 + 1, i * larger // 2 + 1
        counts[known:needed] = counts[largest - np.arange(known, needed)]
        product = counts[: i * math.ceil(needed / i)]
        product[larger + i :] -= product[: -(larger + i)]
        for before, block in pairwise(product.reshape(-1, i, digits)):  # dividing by 1 − xⁱ sums every i-th term
            block += before
        _carry(product)
    rounded = np.polyval(counts[: smaller * larger // 2 + 1].T[::-1], 2.0**_DIGIT_BITS).astype(float)
    return cumulative_shares(rounded, smaller * larger)


def _carry(numbers: NDArray[np.int64]) -> None:
    """One pass keeps the digits small. They may stay slightly out of range, which changes no number's value."""
    carried = numbers >> _DIGIT_BITS
    carried[:, -1] = 0
    numbers.reshape(-1)[1:] += carried.reshape(-1)[:-1]
    carried <<= _DIGIT_BITS
    numbers -= carried


FAMILY = discrete_family(
    RankStatistic(lambda n1, n2: n1 * n2, _lower_half),
    name="mann-whitney",
    label="Mann–Whitney U",
    aliases=("u", "rank-sum", "wilcoxon-rank-sum", "wilcoxon-mann-whitney"),
    parameters=(_N1, _N2),
    example_statistic=24,
    why_no_quantile=NO_RANKING_IS_RARE_ENOUGH,
    why_impossible="with no ties it is a whole number from 0 to n1·n2",
)


def _cells(n1: Floats, n2: Floats, alpha: float) -> Cells:
    _, lower = FAMILY.quantile(alpha, "two-sided", n1=down(n1), n2=n2)
    return Cells(labels(n1), labels(n2), lower)


PAGE = Page(
    name="mann-whitney",
    label="Mann–Whitney",
    title="Critical values of the Mann–Whitney U",
    setting="{alpha} level, two-sided",
    row_heading="n1",
    column_heading="Size of the second sample, n2",
    note="Reject when the smaller of U and n1·n2 − U is at most the cell; some printed tables add 1 and ask for less "
    "than the cell. A one-sided test has half the level. The cells are exact with no ties. A dash means that no "
    "ranking is rare enough.",
    cells=_cells,
    defaults={_N1: tuple(range(2, 21)), _N2: tuple(range(2, 21)), FAMILY.alpha: 0.05},
    digits=0,
)
