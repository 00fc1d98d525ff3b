"""Cochran's C: the largest of several variances over the sum of them all.

By the usual bound, its tail is the number of groups times that of one given variance's share.
"""

import numpy as np

from tables_api.core.distributions.answers import Tail
from tables_api.core.distributions.family import SLACK, Family, from_log
from tables_api.core.distributions.mandel_k import DF_OF_EACH, GROUPS, share_quantile, share_tail
from tables_api.core.distributions.wording import outlier_test
from tables_api.core.numerics.numbers import Numbers
from tables_api.core.page import Page


def _probability(c: Numbers, tail: Tail, groups: Numbers, df: Numbers) -> tuple[Numbers, Numbers]:
    return from_log(share_tail(c, 1 - c, groups, df)[1] + np.log(groups))


FAMILY = Family(
    name="cochran",
    label="Cochran's C for the largest variance",
    aliases=("cochran-c",),
    parameters=(GROUPS, DF_OF_EACH),
    tails=("upper",),
    example_statistic=0.5,
    probability=_probability,
    quantile=lambda level, tail, groups, df: (share_quantile(level / groups, groups, df), None),
    possible=lambda c, tail, groups, df: (c >= 1 / groups / SLACK) & (c <= 1),
    why_impossible="the largest of g variances is from 1/g to 1 of their sum",
    wording=outlier_test("C", "the largest variance"),
    overstates_p=lambda c, tail, groups, df: c < 0.5,  # two variances can both have such a share
    slow=False,
)
PAGE = Page(
    name="cochran",
    label="Cochran",
    title="Critical values of Cochran's C",
    setting="{alpha} level",
    row_heading="Groups",
    column_heading="df of each variance",
    note="C is the largest variance over the sum of all the groups' variances. That variance is an outlier when C "
    "exceeds the cell. ISO 5725-2 uses this test in an interlaboratory study. Where a printed table lists the number "
    "of replicates, that is df + 1. The cells come from F at the level over the number of groups. That is exact for "
    "cells above 0.5, and a little high for the others.",
    cells=FAMILY.cells("groups", "df"),
    defaults={GROUPS: tuple(range(2, 41)), DF_OF_EACH: (1, 2, 3, 4, 5), FAMILY.alpha: 0.05},
    digits=3,
)
