"""The mean of a probability that depends on an estimate s of the standard deviation, where df·s² is χ²."""

import math
from collections.abc import Callable

import numpy as np

from statbook_kit.arrays import Floats, Indices
from tables_api.core.numerics import log_f
from tables_api.core.numerics.trapezoid import integrate

NEGLIGIBLE_P = 1e-50
_NEGLIGIBLE_DROP = 48.0  # e⁻³⁴, for each of a million statistics


@np.errstate(divide="ignore", over="ignore", under="ignore")
def mean_over_s(log_chance: Callable[[Floats, Indices], Floats], half_df: Floats, peak: Floats) -> Floats:
    """Integrate over z = ln s², on nodes that a sinh map crowds around the z where the integrand has its `peak`.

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
