"""The F distribution."""

import math
from dataclasses import replace

from statbook_kit.arrays import Floats
from tables_api.core.distributions.classical import BOOK_DF, DF, Positive, positive_family
from tables_api.core.numerics import tails
from tables_api.core.page import ONE_TO_THIRTY, USUAL_LEVELS, Cells, Page, down, labels, percents

_LAW = Positive(tails.F)
_DF1 = replace(DF, name="df1", label="Numerator degrees of freedom", example=3)
_DF2 = replace(DF, name="df2", label="Denominator degrees of freedom", example=12)

FAMILY = positive_family(
    name="f",
    label="F",
    aliases=("fisher", "snedecor", "fisher-snedecor", "f-test", "anova"),
    parameters=(_DF1, _DF2),
    example_statistic=4,
    probability=_LAW.probability,
    quantile=_LAW.quantile,
)


def _large_sample_cells(df: Floats, alpha: Floats) -> Cells:
    return Cells(labels(df), percents(alpha), FAMILY.critical_value(alpha, "upper", df1=down(df), df2=math.inf).value)


LARGE_SAMPLE_PAGE = Page(
    name="f-infinity",
    label="F(m, ∞)",
    title="Critical values of the F(m, ∞) distribution",
    row_heading="m",
    note="For a large-sample test of m restrictions, reject when F exceeds the cell, which is χ²(m)/m.",
    cells=_large_sample_cells,
    defaults={replace(DF, label="Restrictions, m"): ONE_TO_THIRTY, FAMILY.alpha: USUAL_LEVELS},
)
PAGE = Page(
    name="f",
    label="F",
    title="Critical values of the F(df1, df2) distribution",
    setting="{alpha} level",
    row_heading="df2",
    column_heading="Numerator degrees of freedom, df1",
    note="Reject when F exceeds the cell. The row is the denominator's degrees of freedom.",
    cells=FAMILY.cells("df2", "df1"),
    defaults={_DF1: tuple(range(1, 11)), _DF2: BOOK_DF, FAMILY.alpha: 0.05},
)
