"""Student's t distribution."""

from tables_api.core.distributions.classical import BOOK_DF, DF, Symmetric, symmetric_family
from tables_api.core.numerics import tails
from tables_api.core.page import TWO_SIDED_LEVELS, Page, both_sides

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
PAGE = Page(
    name="t",
    label="Student's t",
    title="Critical values of Student's t distribution",
    row_heading="df",
    note="A two-sided test rejects when |t| exceeds the cell. A one-sided test rejects when t exceeds it, "
    "or for the lower tail when t is below its negative.",
    cells=FAMILY.cells("df", "alpha", both_sides),
    defaults={DF: BOOK_DF, FAMILY.alpha: (0.20, *TWO_SIDED_LEVELS)},
)
