"""The fields that several operations' responses share, from the core's results."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from regression_api.core.compare import Comparison
from regression_api.core.curves.ranking import Ranking
from regression_api.core.dataset import Dataset, RowSource
from regression_api.core.fitting.components import ComponentsFit
from regression_api.core.fitting.fit import Fit
from regression_api.core.folds.scheme import Scheme
from regression_api.core.lasso import LassoFit
from regression_api.core.pca import Components
from regression_api.core.ridge import RidgeFit
from regression_api.core.tuning.rules import ErrorCurves
from regression_api.schemas import diagnostics, fits
from regression_api.stored_model import to_stored
from statbook_kit.arrays import Indices
from statbook_kit.http import schemas
from statbook_kit.notes import Note

Fields = dict[str, Any]
Include = Collection[str]

_MOST_WARNINGS = 50


def of_data(data: Dataset, notes: Sequence[Note], include: Include) -> Fields:
    """Return the fields of `DataResult`."""
    return {
        "n_rows": data.sample.n,
        "dropped_rows": data.dropped_rows,
        "dominant_rows": data.dominant_rows if len(data.dominant_rows) else None,
        "warnings": warnings(notes),
        "rows": row_labels(data.source) if "rows" in include else None,
    }


def of_fit(fit: Fit, data: Dataset, include: Include) -> Fields:
    """Return the fields of `FitResult`."""
    return of_data(data, fit.notes, include) | {
        "model": to_stored(fit.model),
        "cv": _cross_validation(fit.cv, fit.scheme, data) if fit.cv and fit.scheme else None,
        "plots": plots(include, fit, data),
    }


def of_targets(fit: Fit, include: Include) -> list[Fields]:
    """Return the fields of `TargetFit` for each response."""
    by_target: Fields = {
        "target": fit.model.target_names,
        "r_squared": fit.r_squared,
        "rmse": fit.rmse,
        "standardized_coefficients": fit.standardized_coefficients,
        "cv_rmse": fit.cv_rmse,
        "outlying_rows": fit.outlying_rows,
    }
    if "fitted" in include:
        by_target |= {"fitted": fit.fitted.T, "residuals": fit.residuals.T}
    if "held_out" in include and fit.held_out is not None:
        by_target["held_out"] = fit.held_out.T
    present = {name: values for name, values in by_target.items() if values is not None}
    return [dict(zip(present, values, strict=True)) for values in zip(*present.values(), strict=True)]


def of_penalised(fit: RidgeFit | LassoFit, data: Dataset, include: Include) -> Fields:
    """Return the fields of `PenalisedResult`."""
    return of_fit(fit, data, include) | {"penalty": fit.penalty, "equivalent_penalties": fit.equivalent_penalties}


def of_components(fit: ComponentsFit, data: Dataset, include: Include) -> Fields:
    """Return the fields of `ComponentsResult`."""
    each = zip(of_targets(fit, include), fit.explained_y, strict=True)
    return of_fit(fit, data, include) | {
        "fits": [fits.ComponentsTargetFit(**fields, explained_y=shares) for fields, shares in each],
        "components": fit.components,
        "explained_x": fit.explained_x,
    }


def of_pca(components: Components, include: Include) -> Fields:
    """Return the fields of `Pca`."""
    return vars(components) | ({} if "scores" in include else {"scores": None})


def of_folds(scheme: Scheme, fold_of_row: Indices, data: Dataset) -> Fields:
    """Return the fields of `FoldsUsed`."""
    return {
        "method": scheme.method,
        "folds": int(fold_of_row.max()) + 1,
        "date_column": scheme.date_column,
        "kept_whole": scheme.unit,
        "fold_of_row": fold_of_row if data.block_of_row is None else None,
    }


def warnings(notes: Sequence[Note]) -> list[schemas.Note]:
    if len(notes) > _MOST_WARNINGS:  # the last are about the fit, so they stay
        cut = Note("more_warnings", f"{len(notes) - _MOST_WARNINGS} more warnings are not listed.")
        notes = [*notes[: _MOST_WARNINGS // 2], cut, *notes[-_MOST_WARNINGS // 2 :]]
    return list(map(schemas.Note.of, notes))


def row_labels(source: RowSource | None) -> diagnostics.RowLabels | None:
    if source is None:
        return None
    column, labels = source.labels() or (None, None)
    return diagnostics.RowLabels(lines=source.lines, label_column=column, labels=labels)


def plots(
    include: Include, result: Fit | Comparison | Components | Ranking, data: Dataset
) -> list[diagnostics.Plot] | None:
    if "plots" not in include:
        return None
    from regression_api.plots.gallery import plots_of

    return [diagnostics.Plot(name=name, svg=svg) for name, svg in plots_of(result, data).items()]


def or_null(value: float) -> float | None:
    return value if math.isfinite(value) else None


def with_nulls(fields: Fields) -> Fields:
    return {name: or_null(value) if isinstance(value, float) else value for name, value in fields.items()}


def _cross_validation(found: ErrorCurves, scheme: Scheme, data: Dataset) -> fits.CvResult:
    shared = (found.grid == found.grids.T).all()
    each = [
        fits.CvCurve(target=target, grid=None if shared else grid, mse=mse, se=se, rmsep=np.sqrt(mse))
        for target, grid, mse, se in zip(data.target_names, found.grids.T, found.mse.T, found.se.T, strict=True)
    ]
    return fits.CvResult(**of_folds(scheme, found.fold_of_row, data), grid=found.grid, curves=each)
