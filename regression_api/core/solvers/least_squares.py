"""Least squares to the last digit that the data allow.

The spectrum's solution is refined against the unscaled data, with y − Xb and X′r summed exactly: the corrected
seminormal equations (Björck, 1987).
"""

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import (
    EPSILON,
    ExactMatrix,
    exact_dot,
    norms,
    power_of_two_above,
    two_sum,
)
from regression_api.core.algebra.spectrum import Spectrum
from regression_api.core.solvers.solution import Solution, coefficient_units
from statbook_kit.arrays import Floats

_MOST_STEPS = 10
_MARGIN = 30  # on the spectrum's own estimate of its error
_CELLS_AT_ONCE = 2**16


def solve(design: Design, spectrum: Spectrum, observations: Floats, weights: Floats | None = None) -> Solution:
    """Solve for a design of full rank that was made from these `observations`. Any `weights` have a mean of 1."""
    coefficient_units(design)  # refuses coefficients beyond a double

    # 1. Bring the observations within ±1 without rounding them, and the spectrum's solution to the same units.
    p = design.p
    rows, shift, units = _shifted_and_scaled(observations[:, design.in_use], design.columns.centre)
    rows[:, 0] = design.intercept
    x, y = rows[:, : p + 1], rows[:, p + 1 :]
    origin, estimate, correction = design.centre_parts
    mean = (origin - shift + estimate + correction) / units
    inverse_root = np.zeros((p + 1, p + 1))  # its product with its transpose is the inverse of X′X
    inverse_root[1:, 1:] = spectrum.directions / spectrum.values * (units[:p] / design.features.scale)[:, None]
    inverse_root[0, 0], inverse_root[0, 1:] = design.n**-0.5, -mean[:p] @ inverse_root[1:, 1:]
    estimates = inverse_root[:, 1:] @ spectrum.projections * (design.targets.scale / units[p:])
    estimates[0] += mean[p:]

    # 2. Refine. A step leaves a share of the error in the fitted values, which bounds the error of each estimate.
    wanted = slice(1 - design.intercept, None)
    sensitivity, previous = _MARGIN * spectrum.error * norms(inverse_root.T)[wanted, None], np.inf
    unrounded = np.zeros_like(estimates)  # carried along, or the estimates' own rounding would set a floor
    for _ in range(_MOST_STEPS):
        residuals, rest, gradient = _exact_residuals(x, y, weights, estimates, unrounded)
        change_in_fit = inverse_root.T @ gradient
        step = inverse_root @ change_in_fit
        estimates, unrounded = two_sum(estimates, unrounded + step)
        size = np.abs(step).max()
        if (sensitivity * norms(change_in_fit) <= EPSILON * np.abs(estimates[wanted])).all() or size > previous / 2:
            break
        previous = size

    # 3. Go back to the data's units.
    residuals = (residuals + (rest - x @ step)) * units[p:]
    to_data_units = units[p:, None] / np.concatenate([[1], units[:p]])
    estimates, unrounded = estimates.T * to_data_units, unrounded.T * to_data_units
    intercepts = estimates[:, 0]
    if shift.any():
        intercepts = np.array(
            [_unshifted(*parts, shift[:p]) for parts in zip(estimates, unrounded, shift[p:], strict=True)]
        )
    return Solution(estimates[:, 1:], observations[:, -design.q :] - residuals, residuals, intercepts)


def _exact_residuals(
    x: Floats, y: Floats, weights: Floats | None, estimates: Floats, unrounded: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return r = y − Xb, what its rounding lost, and X′r. Blocks of rows keep the slices of X in the cache."""
    residuals, rest = np.empty((2, *y.shape))
    gradient, gradient_rest = np.zeros((2, *estimates.shape))
    block = max(_CELLS_AT_ONCE // x.shape[1], 128)
    for start in range(0, len(x), block):
        some = slice(start, start + block)
        exact, weight = ExactMatrix(x[some]), 1.0 if weights is None else weights[some, None]
        product, lost = exact.product(estimates)
        difference, carried = two_sum(y[some], -product)
        residuals[some], rest[some] = two_sum(difference, carried - lost - x[some] @ unrounded)
        product, lost = exact.product(residuals[some] * weight, transposed=True)
        gradient, carried = two_sum(gradient, product)
        gradient_rest += carried + lost + x[some].T @ (rest[some] * weight)
    return residuals, rest, gradient + gradient_rest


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


def _unshifted(estimates: Floats, unrounded: Floats, y_shift: float, x_shift: Floats) -> float:
    point = np.concatenate([[1], -x_shift])
    total, _ = exact_dot(np.concatenate([point, point, [1]])[None], np.concatenate([estimates, unrounded, [y_shift]]))
    return total[0]
