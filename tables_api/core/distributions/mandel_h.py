"""Mandel's h: one laboratory's mean less the mean of all the means, over their standard deviation.

With g laboratories, h·√(g(g − 2) / ((g − 1)² − g·h²)) has Student's t distribution on g − 2 degrees of freedom.
"""

from tables_api.core.distributions.answers import Tail
from tables_api.core.distributions.family import SLACK, Family
from tables_api.core.numerics import tails
from tables_api.core.numerics.exact import less_scaled_square
from tables_api.core.numerics.numbers import Numbers, ratio_or_infinity
from tables_api.core.page import Page, two_sided
from tables_api.core.parameters import Number

LARGEST_COUNT = 1e7  # so that (count − 1)² is exact
_GROUPS = Number("groups", "Laboratories", 3, LARGEST_COUNT, whole=True, example=10)


def largest_deviation(count: Numbers) -> Numbers:
    """No value is further from the mean, in standard deviations, than one that differs from all-equal others."""
    return (count - 1) / count**0.5


def deviation_tail(h: Numbers, count: Numbers) -> tuple[Numbers, Numbers]:
    """Return the chance that a given one of `count` normal values is |h| or more from their mean, and its logarithm."""
    room = less_scaled_square((count - 1) ** 2, count, h)
    t = abs(h) * ratio_or_infinity(count * (count - 2), room) ** 0.5
    return tails.tail(tails.ABS_T, t, True, count - 2)


def deviation_quantile(level: Numbers, count: Numbers) -> Numbers:
    t = tails.quantile(tails.ABS_T, level, True, count - 2)
    return largest_deviation(count) * t / (t * t + count - 2) ** 0.5


def _quantile(level: Numbers, tail: Tail, groups: Numbers) -> tuple[Numbers, Numbers]:
    h = deviation_quantile(level, groups)
    return h, -h


FAMILY = Family(
    name="mandel-h",
    label="Mandel's h",
    aliases=("h",),
    parameters=(_GROUPS,),
    tails=("two-sided",),
    example_statistic=2.1,
    probability=lambda h, tail, groups: deviation_tail(h, groups),
    quantile=_quantile,
    possible=lambda h, tail, groups: abs(h) <= largest_deviation(groups) * SLACK,
    why_impossible="among g laboratories, |h| is at most (g − 1)/√g",
    slow=False,
)
PAGE = Page(
    name="mandel-h",
    label="Mandel's h",
    title="Critical values of Mandel's h",
    row_heading="Laboratories",
    note="For one laboratory, h is its mean less the mean of all the laboratories' means, over the standard deviation "
    "of those means. The laboratory stands apart when |h| exceeds the cell. The level holds for each laboratory "
    "alone; to test the most extreme one, use Grubbs's table. ISO 5725-2 judges h at 5% and 1%. "
    "ASTM E691 judges it at 0.5%, so for that standard set the level to 0.005.",
    cells=FAMILY.cells("groups", "alpha", two_sided),
    defaults={_GROUPS: tuple(range(3, 31)), FAMILY.alpha: (0.05, 0.01)},
)
