"""Least squares to the last digit that the data allow.

This is iterative refinement by the corrected seminormal equations (Björck 1987). With any R for which R′R = X′X, each
step takes the residuals r = y − Xb, and adds R⁻¹R⁻ᵀX′r to b. R comes from the spectrum, and need be only roughly right.
r and X′r come from the data as they were sent, and are summed in twice a double's precision.
"""

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import EPSILON, exact_dot, exact_residuals, norms, power_of_two_above, two_sum
from regression_api.core.algebra.spectrum import Spectrum
from regression_api.core.solvers.solution import Solution, coefficient_units
from statbook_kit.arrays import Floats

_MOST_STEPS = 10
_MARGIN = 30  # on the spectrum's own estimate of its error


def solve(design: Design, spectrum: Spectrum, observations: Floats, weights: Floats | None = None) -> Solution:
    """Solve for a design of full rank that was made from these `observations`. Any `weights` have a mean of 1."""
    coefficient_units(design)  # refuses coefficients beyond a double

    # 1. Bring the observations within ±1 without rounding them, with a first column for the intercept.
    p = design.p
    rows, shift, units = _shifted_and_scaled(observations[:, design.in_use], design.columns.centre)
    rows[:, 0] = design.intercept
    x, y = rows[:, : p + 1], rows[:, p + 1 :]

    # 2. In those units, R⁻¹ is V·diag(1/s) for the centred features, with a first row that undoes the centring.
    origin, estimate, correction = design.centre_parts
    mean = (origin - shift + estimate + correction) / units
    r_inverse = np.zeros((p + 1, p + 1))
    r_inverse[1:, 1:] = spectrum.directions / spectrum.values * (units[:p] / design.features.scale)[:, None]
    r_inverse[0, 0], r_inverse[0, 1:] = design.n**-0.5, -mean[:p] @ r_inverse[1:, 1:]
    estimates = r_inverse[:, 1:] @ spectrum.projections * (design.targets.scale / units[p:])
    estimates[0] += mean[p:]

    # 3. Refine, until b is exact or stops converging. A step leaves a share of the error in the fitted
    #    values, which bounds the error of each estimate.
    wanted = slice(1 - design.intercept, None)
    sensitivity, previous = _MARGIN * spectrum.error * norms(r_inverse.T)[wanted, None], np.inf
    low_parts = np.zeros_like(estimates)  # b is kept in two doubles, or its own rounding would set a floor
    for _ in range(_MOST_STEPS):
        residuals, rest, gradient = exact_residuals(x, y, weights, estimates, low_parts)
        change_in_fitted = r_inverse.T @ gradient
        step = r_inverse @ change_in_fitted
        estimates, low_parts = two_sum(estimates, low_parts + step)
        size, error_bounds = np.abs(step).max(), sensitivity * norms(change_in_fitted)
        if (error_bounds <= EPSILON * np.abs(estimates[wanted])).all() or size > previous / 2:
            break
        previous = size

    # 4. Go back to the data's units.
    residuals = (residuals + (rest - x @ step)) * units[p:]
    to_data_units = units[p:, None] / np.concatenate([[1], units[:p]])
    estimates, low_parts = estimates.T * to_data_units, low_parts.T * to_data_units
    intercepts = estimates[:, 0]
    if shift.any():
        intercepts = np.array(
            [_unshifted(*parts, shift[:p]) for parts in zip(estimates, low_parts, shift[p:], strict=True)]
        )
    return Solution(estimates[:, 1:], observations[:, -design.q :] - residuals, residuals, intercepts)


def _shifted_and_scaled(observations: Floats, centre: Floats) -> tuple[Floats, Floats, Floats]:
    """Move each column to 0 if all of it is near its centre, and scale it to within ±1. Neither step rounds.

    The rows come back after a spare column for the intercept, and with each column's shift and unit.
    """
    ends = np.array([observations.min(axis=0), observations.max(axis=0)])
    shift = np.where((np.abs(ends - centre) <= np.abs(centre) / 2).all(axis=0), centre, 0)
    units = power_of_two_above(ends - shift)
    rows = np.empty((len(observations), 1 + len(units)), order="F")
    np.multiply(observations - shift if shift.any() else observations, 1 / units, out=rows[:, 1:])
    return rows, shift, units


def _unshifted(estimates: Floats, low_parts: Floats, y_shift: float, x_shift: Floats) -> float:
    point = np.concatenate([[1], -x_shift])
    total, _ = exact_dot(np.concatenate([point, point, [1]])[None], np.concatenate([estimates, low_parts, [y_shift]]))
    return total[0]
