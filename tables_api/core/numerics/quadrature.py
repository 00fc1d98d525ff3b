"""Many smooth integrals at once, by the trapezoid rule. On a smooth bump, halving its step squares its error."""

import math
from collections.abc import Callable

import numpy as np

from statbook_kit.arrays import Floats, Indices
from tables_api.core.numerics import log_f

NEGLIGIBLE_P = 1e-50
_NEGLIGIBLE_DROP = 48.0  # e⁻³⁴, for each of a million statistics
_FIRST_STEPS, _MOST_STEPS = 24, 50_000
_AGREEMENT = 1e-11  # of two successive sums, of which the second is far the better


def integrate(integrand: Callable[[Floats, Indices], Floats], start: Floats, stop: Floats, floor: float = 0) -> Floats:
    """Halve each integral's step until it settles, or changes by less than `floor`.

    `integrand(t, at)` gets a row of nodes for each of the integrals `at`.
    """
    at, length, steps = np.arange(len(start)), stop - start, _FIRST_STEPS

    def heights(fractions: Floats) -> Floats:
        return integrand(start[at, None] + length[at, None] * fractions, at)

    area = np.trapezoid(heights(np.arange(steps + 1) / steps)) * length / steps
    while steps < _MOST_STEPS:
        at_midpoints = heights((np.arange(steps) + 0.5) / steps).sum(axis=1) * length[at] / steps
        change = (at_midpoints - area[at]) / 2
        area[at] += change
        at, steps = at[~(np.abs(change) <= _AGREEMENT * area[at] + floor)], 2 * steps
        if not len(at):
            return area
    raise ArithmeticError("the integral did not converge")


@np.errstate(divide="ignore", over="ignore", under="ignore")
def mean_over_s(log_chance: Callable[[Floats, Indices], Floats], half_df: Floats, peak: Floats) -> Floats:
    """Average a chance over an estimate s of the standard deviation, where df·s² is χ².

    The variable is z = ln s², on nodes that a sinh map crowds around the z where the integrand has its `peak`.
    `log_chance(s, at)` gets a row of nodes for each of the integrals `at`. No result is below `NEGLIGIBLE_P`.
    """
    depth = _NEGLIGIBLE_DROP / half_df
    reach_left = depth + np.sqrt(2 * depth)
    reach_right = np.log1p(reach_left)
    scale = np.minimum(3 / np.sqrt(half_df), 0.7)

    def integrand(t: Floats, at: Indices) -> Floats:
        z = peak[at, None] + scale[at, None] * np.sinh(t)
        log_density = -half_df[at, None] * log_f.exp_remainder(z)
        return np.exp(log_density + log_chance(np.exp(z / 2), at)) * np.cosh(t)

    area = integrate(integrand, -np.arcsinh(reach_left / scale), np.arcsinh(reach_right / scale), NEGLIGIBLE_P)
    return np.maximum(area * scale * np.exp(log_f.log_peak(half_df, math.inf)), NEGLIGIBLE_P)
