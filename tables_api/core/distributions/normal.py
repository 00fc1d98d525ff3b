"""The standard normal distribution."""

import numpy as np

from tables_api.core.distributions.classical import Symmetric, symmetric_family
from tables_api.core.numerics import tails
from tables_api.core.page import Cells, Page

_LAW = Symmetric(tails.ABS_NORMAL)

FAMILY = symmetric_family(
    name="normal",
    label="Standard normal",
    aliases=("z", "gaussian", "norm", "standard-normal"),
    parameters=(),
    example_statistic=2.5,
    probability=_LAW.probability,
    quantile=_LAW.quantile,
)


def _cumulative_cells() -> Cells:
    rows = [(-1, tenths) for tenths in range(29, -1, -1)] + [(1, tenths) for tenths in range(30)]
    z = np.array([[sign * (10 * tenths + digit) / 100 for digit in range(10)] for sign, tenths in rows])
    row_labels = [f"{'-' if sign < 0 else ''}{tenths / 10:.1f}" for sign, tenths in rows]
    return Cells(row_labels, list("0123456789"), FAMILY.probability(z, "lower")[0])


PAGE = Page(
    name="normal",
    label="Normal",
    title="The cumulative standard normal distribution, Φ(z)",
    row_heading="z",
    column_heading="Second decimal of z",
    note="Each cell is Pr(Z ≤ z). The row gives z to one decimal and the column adds the second: "
    "row -1.5, column 3 is z = -1.53.",
    cells=_cumulative_cells,
    defaults={},
    digits=4,
)
