"""What every method returns, and the way back from the design to the data's units."""

import math
from dataclasses import dataclass

import numpy as np

from regression_api.core.algebra.design import FullDesign
from regression_api.core.algebra.numerics import Floats, checked_units, exact_dot, norms, two_sum
from regression_api.core.dataset import Note
from regression_api.core.model import CANCELLATION, Model
from regression_api.core.tuning.cross_validation import Curves

_DOUBTFUL_MOMENTS = 1e-9  # the smallest eigenvalue over the largest


@dataclass(frozen=True)
class Fit:
    """Arrays have one entry, row or (for `fitted` and `residuals`) column for each response."""

    model: Model
    n_rows: int
    r_squared: Floats
    rmse: Floats
    standardized_coefficients: Floats
    fitted: Floats  # meaningless for moments, as are the residuals
    residuals: Floats
    notes: list[Note]
    cv: Curves | None


@dataclass(frozen=True)
class Solution:
    """In the data's units. `coefficients` is responses × the features that vary."""

    coefficients: Floats
    fitted: Floats
    residuals: Floats
    intercepts: Floats | None = None  # if known better than from the rounded coefficients


def in_data_units(design: FullDesign, coefficients: Floats) -> Solution:
    """From coefficients of the design's `x` (features × responses)."""
    y_scale = design.scale[design.p :]
    explained = design.x @ coefficients
    fitted = explained * y_scale + design.centre[design.sample.n_features :]
    return Solution(coefficients.T * coefficient_units(design), fitted, (design.y - explained) * y_scale)


def coefficient_units(design: FullDesign) -> Floats:
    units = design.scale[design.p :, None] / design.scale[: design.p]
    checked_units(units, "a coefficient")
    return units


def summarise(design: FullDesign, method: str, solution: Solution, cv: Curves | None = None) -> Fit:
    data, y_spread = design.data, design.spread[design.p :]
    coefficients = design.spread_over_features(solution.coefficients) + 0.0  # adding 0 turns −0 into 0
    intercepts, remainders = _intercepts(design, coefficients, solution.intercepts)
    model = Model(method, data.feature_names, data.categories, data.target_names, intercepts, coefficients, remainders)
    residual_length = norms(solution.residuals)
    return Fit(
        model=model,
        n_rows=design.n,
        r_squared=np.maximum(1 - (residual_length / y_spread) ** 2 / design.divisor, 0),
        rmse=residual_length / math.sqrt(design.n),
        standardized_coefficients=design.spread_over_features(
            solution.coefficients * design.spread[: design.p] / y_spread[:, None] + 0.0
        ),
        fitted=solution.fitted,
        residuals=solution.residuals,
        notes=design.notes + _doubts(design),
        cv=cv,
    )


def _intercepts(design: FullDesign, coefficients: Floats, known: Floats | None) -> tuple[Floats, Floats]:
    """ȳ − x̄·b, and what that lacks of its exact value for the coefficients as rounded."""
    p = design.sample.n_features
    intercepts = design.centre[p:] - coefficients @ design.centre[:p] if known is None else known
    remainders = np.zeros(design.q)
    cancelled = np.abs(coefficients) @ np.abs(design.centre[:p]) > CANCELLATION * design.spread[design.p :]
    for target in np.flatnonzero(cancelled):
        weights = np.concatenate([-coefficients[target], np.arange(design.q) == target])
        (of_mean, of_correction), lost = exact_dot(design.centre_parts, weights)
        total, rest = two_sum(of_mean, of_correction + lost.sum())
        if known is None:
            intercepts[target] = total
        remainders[target] = (total - intercepts[target]) + rest
    return intercepts, remainders


def _doubts(design: FullDesign) -> list[Note]:
    if design.data.block_of_row is None:
        return []
    values = design.spectrum.values
    if not design.standardize or (values[-1] / values[0]) ** 2 > _DOUBTFUL_MOMENTS:
        return []
    message = "The features are so collinear that covariances give under 7 digits of a lightly shrunk fit. Send rows."
    return [Note("ill_conditioned_moments", message)]
