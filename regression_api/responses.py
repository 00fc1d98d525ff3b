"""From results to responses."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from regression_api.core import collinearity, lasso, ols, pca, pcr, pls, ridge
from regression_api.core.compare import Comparison
from regression_api.core.curves import ranking as curves
from regression_api.core.dataset import Dataset, RowSource
from regression_api.core.fitting.components import ComponentsFit
from regression_api.core.fitting.fit import Fit
from regression_api.core.tuning.rules import ErrorCurves
from regression_api.core.tuning.trace import RidgeTrace
from regression_api.schemas import compare, diagnostics, fits
from regression_api.stored_model import to_stored
from statbook_kit.http import schemas
from statbook_kit.notes import Note

Fields = dict[str, Any]
Include = Collection[str]

_MOST_WARNINGS = 50


def of_ols(fit: ols.OlsFit, data: Dataset, include: Include) -> fits.OlsResult:
    tables = [
        _nulled(vars(table)) | {"joint_test": fits.JointHypothesis(**_nulled(vars(table.joint_test)))}
        for table in fit.tables
    ]
    each = [fits.OlsTargetFit(**shared, **table) for shared, table in zip(_targets(fit, include), tables, strict=True)]
    return fits.OlsResult(**_fit(fit, data, include), fits=each)


def of_ridge(fit: ridge.RidgeFit, data: Dataset, include: Include) -> fits.RidgeResult:
    return fits.RidgeResult(
        **_penalised(fit, data, include),
        fits=[fits.TargetFit(**fields) for fields in _targets(fit, include)],
        shrinkage_factors=fit.shrinkage_factors,
        effective_df=fit.effective_df,
        max_vif=fit.max_vif,
        sse_ratio=_or_null(fit.sse_ratio),
        trace=_ridge_trace(fit.trace, data) if fit.trace and "trace" in include else None,
    )


def of_lasso(fit: lasso.LassoFit, data: Dataset, include: Include) -> fits.LassoResult:
    trace = None
    if fit.trace and "trace" in include:
        paths = zip(data.target_names, fit.trace.standardized_coefficients, strict=True)
        each = [fits.TraceCurve(target=target, standardized_coefficients=path) for target, path in paths]
        trace = fits.LassoTrace(penalties=fit.trace.penalties, curves=each)
    targets = zip(_targets(fit, include), fit.target_penalties, strict=True)
    each_fit = [fits.LassoTargetFit(**fields, penalty=penalty) for fields, penalty in targets]
    return fits.LassoResult(**_penalised(fit, data, include), fits=each_fit, trace=trace)


def of_pcr(fit: pcr.PcrFit, data: Dataset, include: Include) -> fits.PcrResult:
    return fits.PcrResult(**_with_components(fit, data, include), pca=diagnostics.Pca(**_pca(fit.pca, include)))


def of_pls(fit: pls.PlsFit, data: Dataset, include: Include) -> fits.PlsResult:
    return fits.PlsResult(
        **_with_components(fit, data, include),
        vip=fit.vip,
        weights=fit.weights,
        loadings=fit.loadings,
        scores=fit.scores if "scores" in include else None,
    )


def of_pca(components: pca.Components, notes: list[Note], data: Dataset, include: Include) -> diagnostics.PcaResult:
    return diagnostics.PcaResult(
        **_data(data, notes),
        **_pca(components, include),
        feature_names=data.feature_names,
        plots=plots(include, components, data),
    )


def of_collinearity(found: collinearity.Collinearity, data: Dataset) -> diagnostics.CollinearityResult:
    return diagnostics.CollinearityResult(
        **_data(data, found.notes),
        feature_names=data.feature_names,
        vif=found.vif,
        mean_vif=_or_null(found.mean_vif),
        eigenvalues=found.eigenvalues,
        condition_number=_or_null(found.condition_number),
        severity=found.severity,
        dependencies=[diagnostics.Dependency(**vars(dependency)) for dependency in found.dependencies],
        elimination=[diagnostics.Elimination(feature=name, vif=_or_null(vif)) for name, vif in found.elimination],
    )


def of_comparison(found: Comparison, data: Dataset, include: Include, list_test_rows: bool) -> compare.CompareResult:
    methods = [
        compare.ComparedMethod(
            **vars(entry) | {"model": to_stored(entry.model)},
            penalty=entry.model.penalty,
            components=entry.model.components,
        )
        for entry in found.methods
    ]
    return compare.CompareResult(
        **_data(data, found.notes) | {"n_rows": found.n_rows},
        methods=methods,
        best=found.best,
        skipped=[compare.SkippedMethod(method=name, reason=reason) for name, reason in found.skipped.items()],
        test_rows=found.test_rows if list_test_rows else None,
        plots=plots(include, found, data),
    )


def warnings(notes: Sequence[Note]) -> list[schemas.Note]:
    if len(notes) > _MOST_WARNINGS:  # the last are about the fit, so they stay
        cut = Note("more_warnings", f"{len(notes) - _MOST_WARNINGS} more warnings are not listed.")
        notes = [*notes[: _MOST_WARNINGS // 2], cut, *notes[-_MOST_WARNINGS // 2 :]]
    return [schemas.Note(code=code, message=message) for code, message in notes]


def row_labels(source: RowSource | None) -> diagnostics.RowLabels | None:
    if source is None:
        return None
    column, labels = source.labels() or (None, None)
    return diagnostics.RowLabels(lines=source.lines, label_column=column, labels=labels)


def _data(data: Dataset, notes: Sequence[Note]) -> Fields:
    return {"n_rows": data.sample.n, "dropped_rows": data.dropped_rows, "warnings": warnings(notes)}


def _fit(fit: Fit, data: Dataset, include: Include) -> Fields:
    return _data(data, fit.notes) | {
        "model": to_stored(fit.model),
        "cv": _cross_validation(fit.cv, data) if fit.cv else None,
        "rows": row_labels(data.source) if "rows" in include else None,
        "plots": plots(include, fit, data),
    }


def _cross_validation(found: ErrorCurves, data: Dataset) -> fits.CvResult:
    shared = (found.grid == found.grids.T).all()
    each = [
        fits.CvCurve(target=target, grid=None if shared else grid, mse=mse, se=se, rmsep=np.sqrt(mse))
        for target, grid, mse, se in zip(data.target_names, found.grids.T, found.mse.T, found.se.T, strict=True)
    ]
    fold_of_row = found.fold_of_row if data.block_of_row is None else None
    return fits.CvResult(grid=found.grid, curves=each, fold_of_row=fold_of_row)


def _targets(fit: Fit, include: Include) -> list[Fields]:
    """Each response's share of the fields that all methods have."""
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


def _penalised(fit: ridge.RidgeFit | lasso.LassoFit, data: Dataset, include: Include) -> Fields:
    equivalents = fits.EquivalentPenalties(**fit.equivalent_penalties)
    return _fit(fit, data, include) | {"penalty": fit.penalty, "equivalent_penalties": equivalents}


def _with_components(fit: ComponentsFit, data: Dataset, include: Include) -> Fields:
    each = zip(_targets(fit, include), fit.explained_y, strict=True)
    return _fit(fit, data, include) | {
        "fits": [fits.ComponentsTargetFit(**fields, explained_y=shares) for fields, shares in each],
        "components": fit.components,
        "explained_x": fit.explained_x,
    }


def _ridge_trace(trace: RidgeTrace, data: Dataset) -> fits.RidgeTrace:
    def advice(target: int, feature: int) -> fits.DropAdvice:
        reasons = [reason for reason, applies in trace.drop_reasons.items() if applies[target, feature]]
        return fits.DropAdvice(feature=data.feature_names[feature], reasons=reasons)

    each = [
        fits.RidgeTraceCurve(
            target=name,
            standardized_coefficients=trace.standardized_coefficients[target],
            gcv=trace.gcv[target],
            features=[advice(target, feature) for feature in range(len(data.feature_names))],
        )
        for target, name in enumerate(data.target_names)
    ]
    return fits.RidgeTrace(penalties=trace.penalties, max_vif=trace.max_vif, sse_ratio=trace.sse_ratio, curves=each)


def _pca(components: pca.Components, include: Include) -> Fields:
    return vars(components) | ({} if "scores" in include else {"scores": None})


def plots(
    include: Include, result: Fit | Comparison | pca.Components | curves.Ranking, data: Dataset
) -> list[diagnostics.Plot] | None:
    if "plots" not in include:
        return None
    from regression_api.plots.gallery import plots_of

    return [diagnostics.Plot(name=name, svg=svg) for name, svg in plots_of(result, data).items()]


def _or_null(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _nulled(fields: Fields) -> Fields:
    return {name: _or_null(value) if isinstance(value, float) else value for name, value in fields.items()}
