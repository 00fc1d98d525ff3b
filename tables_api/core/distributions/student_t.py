"""Student's t distribution."""

from statbook_kit.arrays import Floats
from tables_api.core.distributions.classical import BOOK_DF, DF, Symmetric, symmetric_family
from tables_api.core.numerics import tails
from tables_api.core.page import TWO_SIDED_LEVELS, Cells, Page, both_sides, down, labels

_LAW = Symmetric(tails.ABS_T)

FAMILY = symmetric_family(
    name="t",
    label="Student's t",
    aliases=("student", "student-t", "t-test"),
    parameters=(DF,),
    example_statistic=2.5,
    probability=_LAW.probability,
    quantile=_LAW.quantile,
)


def _cells(df: Floats, alpha: Floats) -> Cells:
    return Cells(labels(df), both_sides(alpha), FAMILY.critical_value(alpha, "two-sided", df=down(df)).value)


PAGE = Page(
    name="t",
    label="Student's t",
    title="Critical values of Student's t distribution",
    row_heading="df",
    note="A two-sided test rejects when |t| exceeds the cell. A one-sided test rejects when t exceeds it, "
    "or for the lower tail when t is below its negative.",
    cells=_cells,
    defaults={DF: BOOK_DF, FAMILY.alpha: (0.20, *TWO_SIDED_LEVELS)},
)
