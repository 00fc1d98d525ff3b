"""The way back from a design's coefficients to the data's own units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import CANCELLATION, checked_units, exact_dot, two_sum
from statbook_kit.arrays import Floats


@dataclass(frozen=True)
class Solution:
    """A fit's coefficients and what they make of the rows, in the data's units."""

    coefficients: Floats  # responses × the features that vary
    fitted: Floats  # rows × responses
    residuals: Floats  # rows × responses
    intercepts: Floats | None = None  # if known better than from the rounded coefficients

    @classmethod
    def side_by_side(cls, parts: Sequence["Solution"]) -> "Solution":
        """Join the solutions of responses that were fitted apart."""
        if len(parts) == 1:
            return parts[0]
        fitted, residuals = np.hstack([part.fitted for part in parts]), np.hstack([part.residuals for part in parts])
        return cls(np.vstack([part.coefficients for part in parts]), fitted, residuals)


def in_data_units(design: Design, coefficients: Floats) -> Solution:
    """Make the solution from coefficients of the design's X, which are features × responses."""
    explained, targets = design.x @ coefficients, design.targets
    scale = targets.scale / design.sample.intercept_column[:, None] if design.sample.weighted else targets.scale
    fitted, residuals = explained * scale + targets.centre, (design.y - explained) * scale
    return Solution(coefficients.T * coefficient_units(design), fitted, residuals)


def coefficient_units(design: Design) -> Floats:
    units = design.targets.scale[:, None] / design.features.scale
    checked_units(units, "a coefficient")
    return units


def intercepts_of(design: Design, solution: Solution) -> tuple[Floats, Floats]:
    """Return each intercept ȳ − x̄·b, and what it lacks of its exact value for the coefficients as rounded."""
    slopes, known, x_centre = solution.coefficients, solution.intercepts, design.features.centre
    intercepts = design.targets.centre - slopes @ x_centre if known is None else known
    remainders = np.zeros(design.q)
    cancelled = np.abs(slopes) @ np.abs(x_centre) > CANCELLATION * design.targets.spread
    if not cancelled.any():
        return intercepts, remainders
    centre_parts = design.centre_parts
    for target in np.flatnonzero(cancelled):
        parts = np.column_stack([centre_parts[:, : design.p], centre_parts[:, design.p + target]])
        (of_origin, of_mean, of_correction), lost = exact_dot(parts, np.append(-slopes[target], 1))
        large, carried = two_sum(of_origin, of_mean)
        total, rest = two_sum(large, carried + of_correction + lost.sum())
        if known is None:
            intercepts[target] = total
        remainders[target] = (total - intercepts[target]) + rest
    return intercepts, remainders
