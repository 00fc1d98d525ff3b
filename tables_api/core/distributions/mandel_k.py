"""Mandel's k: one laboratory's standard deviation over the pooled one.

With g laboratories, that one's variance over the mean of the others' is (g − 1)k²/(g − k²), and has the F distribution.
"""

from tables_api.core.distributions.answers import Tail
from tables_api.core.distributions.family import SLACK, Family
from tables_api.core.numerics import tails
from tables_api.core.numerics.exact import less_scaled_square
from tables_api.core.numerics.numbers import Numbers, ratio_or_infinity
from tables_api.core.page import Page
from tables_api.core.parameters import Number

GROUPS = Number("groups", "Laboratories or groups", 2, 1e6, whole=True, example=10)
DF_OF_EACH = Number("df", "Degrees of freedom of each variance", 1, 1e6, example=2)


def share_tail(own: Numbers, others: Numbers, groups: Numbers, df: Numbers) -> tuple[Numbers, Numbers]:
    """Return the chance that a given variance is at least `own` to the sum of the `others`, and its logarithm."""
    return tails.tail(tails.F, ratio_or_infinity((groups - 1) * own, others), True, df, (groups - 1) * df)


def share_quantile(level: Numbers, groups: Numbers, df: Numbers) -> Numbers:
    """Return the share of the sum of all the variances that a given one exceeds with probability `level`."""
    f = tails.quantile(tails.F, level, True, df, (groups - 1) * df)
    return f / (f + groups - 1)


def _probability(k: Numbers, tail: Tail, groups: Numbers, df: Numbers) -> tuple[Numbers, Numbers]:
    return share_tail(k * k, less_scaled_square(groups, 1.0, k), groups, df)


FAMILY = Family(
    name="mandel-k",
    label="Mandel's k",
    aliases=("k",),
    parameters=(GROUPS, DF_OF_EACH),
    tails=("upper",),
    example_statistic=1.8,
    probability=_probability,
    quantile=lambda level, tail, groups, df: ((groups * share_quantile(level, groups, df)) ** 0.5, None),
    possible=lambda k, tail, groups, df: (k >= 0) & (k <= groups**0.5 * SLACK),
    why_impossible="among g laboratories, k is from 0 to √g",
    slow=False,
)
PAGE = Page(
    name="mandel-k",
    label="Mandel's k",
    title="Critical values of Mandel's k",
    setting="{alpha} level",
    row_heading="Laboratories",
    column_heading="df of each variance",
    note="For one laboratory, k is its standard deviation over the square root of the mean of all the laboratories' "
    "variances. Its results scatter more than the others' when k exceeds the cell. The level holds for each "
    "laboratory alone; to test the largest variance, use Cochran's table. ISO 5725-2 judges k at 5% and 1%. "
    "ASTM E691 judges it at 0.5%, so for that standard set the level to 0.005. Where a printed table lists the "
    "number of replicates, that is df + 1.",
    cells=FAMILY.cells("groups", "df"),
    defaults={GROUPS: tuple(range(3, 31)), DF_OF_EACH: tuple(range(1, 10)), FAMILY.alpha: 0.05},
)
