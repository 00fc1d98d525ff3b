"""The QLR statistic: the largest Chow F over all break dates, in the large-sample limit.

With q restrictions, q·F/2 is a stationary gamma diffusion in the logit of the break date. Its maximum passes z if it
starts above z, or starts below and gets there. With b = q/2, the second chance is zᵇe⁻ᶻ/Γ(b + 1) times the inverse
Laplace transform of M(s + 1, b + 1, z) / (s·M(s, b, z)), where M is Kummer's function.
"""

import math

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats
from tables_api.core.distributions.answers import Tail
from tables_api.core.distributions.family import DOWN_TO_1E_30, Family, from_log
from tables_api.core.numerics.batches import by_shape
from tables_api.core.numerics.numbers import Numbers
from tables_api.core.numerics.roots import invert
from tables_api.core.page import USUAL_LEVELS, Page, down, percents
from tables_api.core.parameters import Number

_RESTRICTIONS = Number("restrictions", "Restrictions", 1, 100, whole=True, example=3)
_TRIM = Number("trim", "Share trimmed from each end", 0.01, 0.45, default=0.15)
_DEPTH = 150  # of the recurrence


def _talbot_contour(count: int) -> tuple[Numbers, Numbers]:
    """Return the upper half of the nodes and weights that invert a transform at time 1, with Weideman's constants."""
    angle = math.pi * np.arange(1, count, 2) / count
    cotangent = 1 / np.tan(0.6407 * angle)
    nodes = count * (0.5017 * angle * cotangent - 0.6122 + 0.2645j * angle)
    slopes = 0.5017 * (cotangent - 0.6407 * angle * (1 + cotangent**2)) + 0.2645j
    return nodes, -2j * np.exp(nodes) * slopes


_NODES, _WEIGHTS = _talbot_contour(28)


def _log_tail(z: Floats, b: Floats, trim: Floats) -> Floats:
    z = np.clip(z, 1e-100, _farthest(b))
    time = 2 * np.log((1 - trim) / trim)
    s = _NODES / down(time)
    transform = _kummer_log_slope(s, down(b), down(z)) / s**2  # M′ is M(s + 1, b + 1, z)·s/b
    inverse = (transform * _WEIGHTS).real.sum(axis=1) / time
    return np.log(special.gammaincc(b, z) + np.exp(b * np.log(z) - z - special.gammaln(b)) * inverse)


def _kummer_log_slope(s: Numbers, b: Floats, z: Floats) -> Numbers:
    """Return M′/M at (s, b, z), from the recurrence in b, which is stable downwards for every z.

    M's power series cancels when the trim is large, and the recurrence in s and b together fails in the far tail.
    """
    ratio = np.zeros_like(s)  # M(s, c + 1, z) / (c·M(s, c, z)), as c falls to b
    for step in range(_DEPTH, 0, -1):
        c = b + step
        ratio = 1 / (c - 1 + z - z * (c - s) * ratio)
    return 1 - (b - s) * ratio


def _farthest(b: Floats) -> Floats:
    """Return a z whose p is below 1e-35 at any trim."""
    return special.gammainccinv(b, 1e-39)


def _probability(f: Numbers, tail: Tail, restrictions: Numbers, trim: Numbers) -> tuple[Numbers, Numbers]:
    z = np.minimum(f, 1e300) * restrictions / 2
    return from_log(by_shape(_log_tail, [], [z, restrictions / 2, trim]))


def _quantile(level: Numbers, tail: Tail, restrictions: Numbers, trim: Numbers) -> tuple[Numbers, None]:
    def solve(level: Floats, b: Floats, trim: Floats) -> Floats:
        at_one_date, first, second = special.gammainccinv(b, [level, level / 30, level / 10])
        return invert(lambda z, at: _log_tail(z, b[at], trim[at]), level, (first, second), (at_one_date, _farthest(b)))

    return by_shape(solve, [], [level, restrictions / 2, trim]) * 2 / restrictions, None


FAMILY = Family(
    name="qlr",
    label="QLR (sup-F) for a structural break",
    aliases=("quandt", "quandt-andrews", "andrews", "sup-f", "sup-wald"),
    parameters=(_RESTRICTIONS, _TRIM),
    tails=("upper",),
    example_statistic=5.2,
    probability=_probability,
    quantile=_quantile,
    possible=lambda f, tail, **parameters: f >= 0,
    why_impossible="an F statistic is never negative",
    p_range=DOWN_TO_1E_30,
)
PAGE = Page(
    name="qlr",
    label="QLR",
    title="Critical values of the QLR statistic",
    setting="trim {trim}",
    row_heading="Restrictions",
    note="There is a break when the largest Chow F exceeds the cell. For the sup-Wald statistic, multiply the cell by "
    "the restrictions. These are exact large-sample values. Printed tables were simulated on a grid of dates, which "
    "misses the peaks between them, and so run low: 8.68 for 8.86 with one restriction, at 5% and trim 0.15.",
    cells=FAMILY.cells("restrictions", "alpha", percents),
    defaults={_RESTRICTIONS: tuple(range(1, 21)), FAMILY.alpha: USUAL_LEVELS, _TRIM: 0.15},
)
