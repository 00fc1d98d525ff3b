"""What every method returns."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from regression_api.core.algebra.numerics import norms
from regression_api.core.fitting.outliers import outlying_rows
from regression_api.core.fitting.setup import Setup
from regression_api.core.folds.scheme import Scheme, note_on_flattery
from regression_api.core.model import Model
from regression_api.core.solvers.solution import Solution, intercepts_of
from regression_api.core.tuning.driver import HeldOut
from regression_api.core.tuning.rules import ErrorCurves
from statbook_kit.arrays import Floats, Indices
from statbook_kit.notes import Note

_DOUBTFUL_MOMENTS = 1e-9  # the smallest eigenvalue over the largest


@dataclass(frozen=True, kw_only=True, repr=False)
class Fit:
    """An array has an entry or a row for each response, or a column for each if its rows are the observations."""

    model: Model
    n_rows: int
    r_squared: Floats
    rmse: Floats
    standardized_coefficients: Floats
    fitted: Floats  # meaningless for moments, as are the residuals
    residuals: Floats
    notes: list[Note]
    cv: ErrorCurves | None = None  # this and the rest are there if cross-validation ran
    scheme: Scheme | None = None  # the kind of folds
    validation: HeldOut | None = None  # the held-out errors, in the design's units
    cv_rmse: Floats | None = None
    cv_se: Floats | None = None  # the standard error of cv_rmse
    held_out: Floats | None = None  # each row's prediction from the fold that left it out, or NaN; not for moments
    outlying_rows: list[Indices] | None = None  # among the rows sent; not for moments

    def __repr__(self) -> str:
        figures = {"r_squared": self.r_squared, "rmse": self.rmse, "cv_rmse": self.cv_rmse}
        shown = ", ".join(f"{name}={values[0]:.4g}" for name, values in figures.items() if values is not None)
        return f"{type(self).__name__}({self.model!r}, n_rows={self.n_rows}, {shown})"


MethodFit = TypeVar("MethodFit", bound=Fit)


def on_safe_folds(setup: Setup, estimate: Callable[[Setup], MethodFit]) -> MethodFit:
    """Fit, and fit again on other folds if the default ones turn out to flatter. The caller's own get a warning."""
    fit = estimate(setup)
    if evidence := setup.evidence_against_folds(fit.validation):
        if setup.split.is_default:
            return estimate(setup.heeding(evidence))
        fit.notes.append(note_on_flattery(evidence))
    return fit


def summarise(setup: Setup, solution: Solution, held_out: HeldOut | None, notes: Sequence[Note], **model: Any) -> Fit:
    """Return the figures that every method reports. `model` gives the stored model's `method` and its setting."""
    data, design = setup.data, setup.design
    intercepts, remainders = intercepts_of(design, solution)
    coefficients = solution.coefficients + 0.0  # adding 0 turns −0 into 0
    residual_length = norms(weighted(setup, solution.residuals))
    explained = 1 - (residual_length / design.targets.spread) ** 2 / design.divisor
    of_rows = held_out is not None and data.block_of_row is None
    return Fit(
        model=Model(
            feature_names=data.feature_names,
            categories=data.categories,
            target_names=data.target_names,
            intercepts=intercepts,
            coefficients=design.pad_constants(coefficients),
            intercept_remainders=remainders,
            pipeline=data.pipeline,
            **model,
        ),
        n_rows=design.n,
        r_squared=np.where(coefficients.any(axis=1), np.maximum(explained, 0), 0.0),  # the mean's is exactly 0
        rmse=residual_length / math.sqrt(design.n),
        standardized_coefficients=design.pad_constants(
            coefficients * design.features.spread / design.targets.spread[:, None]
        ),
        fitted=solution.fitted,
        residuals=solution.residuals,
        notes=[
            *setup.notes,
            *([*setup.scheme.notes, *setup.notes_on_replicates] if of_rows else ()),
            *notes,
            *_doubts(setup),
        ],
        **(_held_out_figures(setup, held_out) if held_out else {}),
    )


def weighted(setup: Setup, residuals: Floats) -> Floats:
    """Multiply each row's residuals by the square root of its weight."""
    return residuals if setup.weights is None else residuals * setup.design.sample.intercept_column[:, None]


def _held_out_figures(setup: Setup, held_out: HeldOut) -> dict[str, Any]:
    data, design, curves = setup.data, setup.design, held_out.curves
    chosen = held_out.steps, np.arange(design.q)
    rmse = np.sqrt(curves.mse[chosen])
    figures: dict[str, Any] = {"cv": curves, "cv_rmse": rmse, "cv_se": curves.se[chosen] / np.where(rmse, 2 * rmse, 1)}
    figures |= {"scheme": setup.scheme, "validation": held_out}
    if data.block_of_row is None:
        errors = held_out.errors * design.targets.scale / design.sample.intercept_column[:, None]
        figures["held_out"] = data.sample.rows[:, -design.q :] - errors
        numbers = data.row_numbers
        figures["outlying_rows"] = [numbers[outlying_rows(column)] for column in held_out.errors.T]
    return figures


def _doubts(setup: Setup) -> list[Note]:
    if setup.data.block_of_row is None:
        return []
    values = setup.design.spectrum.values
    if not setup.design.standardize or (values[-1] / values[0]) ** 2 > _DOUBTFUL_MOMENTS:
        return []
    message = "The features are so collinear that covariances give under 7 digits of a lightly shrunk fit. Send rows."
    return [Note("ill_conditioned_moments", message)]
