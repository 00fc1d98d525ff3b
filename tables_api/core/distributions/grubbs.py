"""Grubbs's G: the largest distance of a value from the sample's mean, in standard deviations.

By the usual bound, its tail is n times that of one given value, whose distance is distributed as Mandel's h.
"""

import numpy as np

from tables_api.core.distributions.answers import Tail
from tables_api.core.distributions.family import SLACK, Family, from_log, sides
from tables_api.core.distributions.mandel_h import LARGEST_COUNT, deviation_quantile, deviation_tail, largest_deviation
from tables_api.core.distributions.wording import outlier_test
from tables_api.core.numerics.numbers import Numbers
from tables_api.core.page import USUAL_LEVELS, Page, both_sides
from tables_api.core.parameters import Number

_N = Number("n", "Observations", 3, LARGEST_COUNT, whole=True, example=10)


def _probability(g: Numbers, tail: Tail, n: Numbers) -> tuple[Numbers, Numbers]:
    return from_log(deviation_tail(g, n)[1] + np.log(n * sides(tail) / 2))


def _can_two_exceed(g: Numbers, tail: Tail, n: Numbers) -> Numbers:
    """The bound counts twice each sample in which two values are that far out (Pearson and Chandra Sekar 1936)."""
    return g * g < (n - 1) / 2 * (1 if tail == "two-sided" else (n - 2) / n)


FAMILY = Family(
    name="grubbs",
    label="Grubbs's outlier test",
    aliases=("esd", "maximum-normed-residual"),
    parameters=(_N,),
    tails=("two-sided", "upper"),
    example_statistic=2.4,
    probability=_probability,
    quantile=lambda level, tail, n: (deviation_quantile(2 * level / (n * sides(tail)), n), None),
    possible=lambda g, tail, n: (g >= n**-0.5 / SLACK) & (g <= largest_deviation(n) * SLACK),
    why_impossible="the highest or lowest of n values is from 1/√n to (n − 1)/√n standard deviations from their mean",
    wording=outlier_test("G"),
    overstates_p=_can_two_exceed,
    slow=False,
)
PAGE = Page(
    name="grubbs",
    label="Grubbs",
    title="Critical values of Grubbs's test for one outlier",
    row_heading="n",
    note="G is the distance of the most extreme value from the mean, over the standard deviation s of all n values "
    "(divisor n − 1). That value is an outlier when G exceeds the cell. ISO 5725-2 and ASTM E178 use this test. The "
    "cells come from t at the level over n. That is exact while no two values can both exceed the cell, and otherwise "
    "a little high, so a table made in another way can be lower at large n. Check whether a printed table is "
    "one-sided.",
    cells=FAMILY.cells("n", "alpha", both_sides),
    defaults={_N: (*range(3, 41), *range(50, 101, 10)), FAMILY.alpha: USUAL_LEVELS},
    digits=3,
)
