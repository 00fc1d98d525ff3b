"""The Mann–Whitney U: the number of pairs, one from each sample, in which the first sample's value is the larger."""

from functools import lru_cache

import numpy as np

from tables_api.core.distributions.ranks import RankStatistic, cumulative_shares
from tables_api.core.log_f import Floats
from tables_api.core.page import Cells, Page, down, labels
from tables_api.core.parameters import Number

_N1 = Number("n1", "Size of the first sample", 1, 200, whole=True, example=9)
_N2 = Number("n2", "Size of the second sample", 1, 200, whole=True, example=12)


@lru_cache(maxsize=200)  # up to 160 kB each
def _lower_half(smaller: int, larger: int) -> Floats:
    """The counts are the coefficients of Π (1 − x^(larger + i)) / (1 − xⁱ). They cancel, so they are exact integers."""
    middle = smaller * larger // 2
    counts = np.zeros(middle + 1 + smaller, dtype=np.int64 if smaller + larger <= 62 else object)
    counts[0] = 1
    for i in range(1, smaller + 1):
        rows = min(i * larger, middle) // i + 1
        product = counts[: rows * i]
        product[larger + i :] -= product[: -(larger + i)]
        product[:] = product.reshape(rows, i).cumsum(axis=0).ravel()  # dividing by 1 − xⁱ sums every i-th term
    return cumulative_shares(counts[: middle + 1], smaller * larger)


FAMILY = RankStatistic(lambda n1, n2: n1 * n2, _lower_half).family(
    "mann-whitney", "Mann–Whitney U", (_N1, _N2), largest="n1·n2", example=24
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
