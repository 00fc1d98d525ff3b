"""The constants of Shewhart's control charts, with limits at three standard errors."""

import math

import numpy as np

from statbook_kit.arrays import Floats
from statbook_kit.pace import paced
from tables_api.core.distributions.studentized_range import normal_range_tail
from tables_api.core.numerics.log_f import stirling_error
from tables_api.core.page import Cells, Page, labels
from tables_api.core.parameters import Number

_N = Number("n", "Size of each subgroup", 2, 1000, whole=True)
_NAMES = ["d2", "d3", "c4", "A2", "A3", "D3", "D4", "B3", "B4"]
_LARGEST_RANGE = 14.0  # which 1,000 normal values exceed with a chance below 1e-16
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(96)


def _moments_of_range(n: float) -> tuple[float, float]:
    """Return the mean and the standard deviation of the range of n standard normal values, from its tail."""
    ranges = _LARGEST_RANGE * (1 + _NODES) / 2
    areas = normal_range_tail(n)(ranges) * _WEIGHTS * _LARGEST_RANGE / 2
    return areas.sum(), math.sqrt(2 * areas @ ranges - areas.sum() ** 2)


def _log_c4(n: Floats) -> Floats:
    """The mean of s is Γ(a + ½)/(Γ(a)·√a), with a = (n − 1)/2. The large terms of Γ are cancelled by hand."""
    a = (n - 1) / 2
    return a * np.log1p(0.5 / a) - 0.5 + stirling_error(a + 0.5) - stirling_error(a)


def _cells(n: Floats) -> Cells:
    d2, d3 = np.array([_moments_of_range(size) for size in paced(n, len(n), "Ask for fewer rows.")]).T
    c4, root_n = np.exp(_log_c4(n)), np.sqrt(n)
    range_margin, s_margin = 3 * d3 / d2, 3 * np.sqrt(np.expm1(-2 * _log_c4(n)))
    for_means = [3 / (d2 * root_n), 3 / (c4 * root_n)]
    for_spread = [limit for margin in (range_margin, s_margin) for limit in (np.maximum(1 - margin, 0), 1 + margin)]
    return Cells(labels(n), list(_NAMES), np.column_stack([d2, d3, c4, *for_means, *for_spread]))


PAGE = Page(
    name="control-chart",
    label="Control charts",
    aliases=("shewhart", "spc", "control-chart-constants", "d2", "c4"),
    title="Constants for Shewhart control charts",
    row_heading="n",
    column_heading="Constant",
    note="For subgroups of n normal values, let R be the mean of their ranges and S the mean of their standard "
    "deviations. The chart of means has limits at the grand mean ± A2·R, or ± A3·S. The chart of ranges has limits "
    "D3·R and D4·R, and that of standard deviations B3·S and B4·S. A point outside its limits signals a change in the "
    "process. R/d2 and S/c4 estimate the process's standard deviation, and d3 times that is the ranges' own. ISO "
    "7870-2 uses these constants. Printed tables can differ in the last digit: 2.115 for D4 = 2.114 at n = 5.",
    cells=_cells,
    defaults={_N: tuple(range(2, 26))},
    digits=3,
    count_cells=lambda n: len(n) * len(_NAMES),
)
