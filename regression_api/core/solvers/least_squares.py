"""Least squares to the last digit that the data allow.

The spectrum's solution is refined against the unscaled data, with y − Xb and X′r summed exactly: the corrected
seminormal equations (Björck, 1987).
"""

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import EPSILON, ExactMatrix, exact_dot, power_of_two_above, two_sum
from regression_api.core.algebra.spectrum import Spectrum
from regression_api.core.solvers.solution import Solution, coefficient_units
from statbook_kit.arrays import Floats

_MOST_STEPS = 10
_CELLS_AT_ONCE = 2**16


def solve(design: Design, spectrum: Spectrum, observations: Floats, weights: Floats | None = None) -> Solution:
    """For a design of full rank that was made from these `observations`, with `weights` of mean 1 if it has any."""
    coefficient_units(design)  # refuses coefficients beyond a double

    p = design.p
    rows = np.empty((design.n, 1 + p + design.q))
    rows[:, 0], rows[:, 1:] = design.intercept, observations[:, design.in_use]
    shift, units = _shift_and_scale(rows[:, 1:], design.columns.centre)
    x, y = rows[:, : p + 1], rows[:, p + 1 :]
    origin, estimate, correction = design.centre_parts
    mean = (origin - shift + estimate + correction) / units
    inverse_root = spectrum.directions / spectrum.values * (units[:p] / design.features.scale)[:, None]

    def solve_normal_equations(gradient: Floats) -> Floats:
        slopes = inverse_root @ (inverse_root.T @ (gradient[1:] - mean[:p, None] * gradient[0]))
        return np.vstack([gradient[0] / design.n - mean[:p] @ slopes, slopes])

    slopes = inverse_root @ spectrum.projections * (design.targets.scale / units[p:])
    estimates = np.vstack([mean[p:] - mean[:p] @ slopes, slopes])
    contraction, previous = 100 * EPSILON * (spectrum.values[0] / spectrum.values[-1]) ** 2, np.inf
    unrounded = np.zeros_like(estimates)  # carried along, or the estimates' own rounding would set a floor
    for _ in range(_MOST_STEPS):
        residuals, rest, gradient = _exact_residuals(x, y, weights, estimates, unrounded)
        step = solve_normal_equations(gradient)
        estimates, unrounded = two_sum(estimates, unrounded + step)
        size = np.abs(step).max()
        if size * contraction <= EPSILON * np.abs(estimates[1 - design.intercept :]).min() or size > previous / 2:
            break
        previous = size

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
    """r = y − Xb, what its rounding lost, and X′r. By blocks of rows, so that the slices of X stay in the cache."""
    residuals, rest = np.empty((2, *y.shape))
    gradient, gradient_rest = np.zeros((2, *estimates.shape))
    block = max(_CELLS_AT_ONCE // x.shape[1], 128)
    for start in range(0, len(x), block):
        some = slice(start, start + block)
        exact, weight = ExactMatrix(x[some]), 1 if weights is None else weights[some, None]
        product, lost = exact.times(estimates)
        difference, carried = two_sum(y[some], -product)
        residuals[some], rest[some] = two_sum(difference, carried - lost - x[some] @ unrounded)
        product, lost = exact.times(residuals[some] * weight, transposed=True)
        gradient, carried = two_sum(gradient, product)
        gradient_rest += carried + lost + x[some].T @ (rest[some] * weight)
    return residuals, rest, gradient + gradient_rest


def _shift_and_scale(rows: Floats, centre: Floats) -> tuple[Floats, Floats]:
    """In place and exactly: move a column to 0 if all of it is near its centre, and scale it to within ±1."""
    ends = np.stack([rows.min(axis=0), rows.max(axis=0)])
    shift = np.where((np.abs(ends - centre) <= np.abs(centre) / 2).all(axis=0), centre, 0)
    units = power_of_two_above(ends - shift)
    rows -= shift
    rows /= units
    return shift, units


def _unshifted(estimates: Floats, unrounded: Floats, y_shift: float, x_shift: Floats) -> float:
    point = np.concatenate([[1], -x_shift])
    total, _ = exact_dot(np.concatenate([point, point, [1]])[None], np.concatenate([estimates, unrounded, [y_shift]]))
    return total[0]
