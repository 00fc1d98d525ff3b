"""The table of large-sample critical values inside the book's cover."""

import numpy as np

from statbook_kit.arrays import Floats
from tables_api.core.distributions import normal
from tables_api.core.page import USUAL_LEVELS, Cells, Page, percents


def _cells(alpha: Floats) -> Cells:
    values = np.array([normal.FAMILY.critical_value(alpha, tail).value for tail in normal.FAMILY.tails])
    return Cells(list(normal.FAMILY.tails), percents(alpha), values)


PAGE = Page(
    name="large-sample",
    label="Large-sample t",
    title="Large-sample critical values of the t statistic",
    row_heading="Test",
    note="A two-sided test rejects when |t| exceeds the cell, an upper-tail test when t exceeds it, "
    "and a lower-tail test when t is below it.",
    cells=_cells,
    defaults={normal.FAMILY.alpha: USUAL_LEVELS},
)
