"""Pearson's r between independent normal samples. r·√(df / (1 − r²)) has Student's t distribution."""

import numpy as np

from tables_api.core.distributions import student_t
from tables_api.core.distributions.answers import Tail
from tables_api.core.distributions.family import Family
from tables_api.core.numerics.numbers import Numbers
from tables_api.core.page import ONE_TO_THIRTY, TWO_SIDED_LEVELS, Page, both_sides
from tables_api.core.parameters import Number

_DF = Number("df", "Degrees of freedom, n − 2", 1, 1e12, example=10)


def _probability(r: Numbers, tail: Tail, df: Numbers) -> tuple[Numbers, Numbers]:
    with np.errstate(divide="ignore"):
        t = r * np.sqrt(np.divide(df, (1 - r) * (1 + r)))
    return student_t.FAMILY.probability(t, tail, df=df)


def _quantile(level: Numbers, tail: Tail, df: Numbers) -> tuple[Numbers, Numbers]:
    t, _ = student_t.FAMILY.quantile(level, tail, df=df)
    r = t / np.sqrt(df + t * t)
    return r, -r if tail == "two-sided" else None


FAMILY = Family(
    name="correlation",
    label="Pearson's r",
    aliases=("r", "pearson"),
    parameters=(_DF,),
    tails=("two-sided", "upper", "lower"),
    example_statistic=0.6,
    probability=_probability,
    quantile=_quantile,
    possible=lambda r, tail, df: abs(r) <= 1,
    why_impossible="a correlation is from -1 to 1",
    slow=False,
)
PAGE = Page(
    name="correlation",
    label="Pearson's r",
    title="Critical values of Pearson's correlation coefficient r",
    row_heading="df",
    note="With n pairs, df is n − 2; some printed tables list n itself. A two-sided test rejects a correlation of zero "
    "when |r| exceeds the cell, and a one-sided test when r does so in the expected direction.",
    cells=FAMILY.cells("df", "alpha", both_sides),
    defaults={_DF: (*ONE_TO_THIRTY, 40, 50, 60, 80, 100), FAMILY.alpha: TWO_SIDED_LEVELS},
    digits=3,
)
