"""From results to responses."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from regression_api.core import collinearity, lasso, ols, pca, pcr, pls, ridge
from regression_api.core.algebra.numerics import Floats
from regression_api.core.curves import ranking as curves
from regression_api.core.dataset import Dataset, Note
from regression_api.core.fit import Fit
from regression_api.core.model import Model
from regression_api.schemas import diagnostics, fits
from regression_api.schemas import model as stored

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
    return fits.LassoResult(**_penalised(fit, data, include), trace=trace)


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


def of_predictions(model: Model, predictions: Floats) -> fits.PredictResult:
    each = zip(model.target_names, predictions.T, strict=True)
    return fits.PredictResult(predictions=[fits.Prediction(target=target, values=values) for target, values in each])


def _data(data: Dataset, notes: Sequence[Note]) -> Fields:
    if len(notes) > _MOST_WARNINGS:  # the last are about the fit, so they stay
        cut = Note("more_warnings", f"{len(notes) - _MOST_WARNINGS} more warnings are not listed.")
        notes = [*notes[: _MOST_WARNINGS // 2], cut, *notes[-_MOST_WARNINGS // 2 :]]
    warnings = [diagnostics.Note(code=code, message=message) for code, message in notes]
    return {"n_rows": data.sample.n, "dropped_rows": data.dropped_rows, "warnings": warnings}


def _fit(fit: Fit, data: Dataset, include: Include) -> Fields:
    fields = _data(data, fit.notes) | {"model": _model(fit.model), "plots": plots(include, fit, data)}
    if fit.cv:
        each = zip(data.target_names, fit.cv.mse.T, fit.cv.se.T, strict=True)
        fields["cv"] = fits.CvResult(
            grid=fit.cv.grid,
            curves=[fits.CvCurve(target=target, mse=mse, se=se, rmsep=np.sqrt(mse)) for target, mse, se in each],
            fold_of_row=fit.cv.fold_of_row if data.block_of_row is None else None,
        )
    return fields


def _targets(fit: Fit, include: Include) -> list[Fields]:
    return [
        {
            "target": target,
            "r_squared": fit.r_squared[index],
            "rmse": fit.rmse[index],
            "standardized_coefficients": fit.standardized_coefficients[index],
        }
        | ({"fitted": fit.fitted[:, index], "residuals": fit.residuals[:, index]} if "fitted" in include else {})
        for index, target in enumerate(fit.model.target_names)
    ]


def _penalised(fit: ridge.RidgeFit | lasso.LassoFit, data: Dataset, include: Include) -> Fields:
    return _fit(fit, data, include) | {
        "fits": [fits.TargetFit(**fields) for fields in _targets(fit, include)],
        "penalty": fit.penalty,
        "equivalent_penalties": fits.EquivalentPenalties(**fit.equivalent_penalties),
    }


def _with_components(fit: pcr.PcrFit | pls.PlsFit, data: Dataset, include: Include) -> Fields:
    each = zip(_targets(fit, include), fit.explained_y, strict=True)
    return _fit(fit, data, include) | {
        "fits": [fits.ComponentsTargetFit(**fields, explained_y=shares) for fields, shares in each],
        "components": fit.components,
        "explained_x": fit.explained_x,
    }


def _model(model: Model) -> stored.Model:
    each = zip(
        model.target_names,
        model.intercepts.tolist(),
        model.coefficients,
        model.intercept_remainders.tolist(),
        strict=True,
    )
    return stored.Model(
        format_version=stored.FORMAT_VERSION,
        method=model.method,
        feature_names=model.feature_names,
        categories=[stored.Category(column=column, levels=levels) for column, levels in model.categories],
        equations=[
            stored.Equation(target=target, intercept=intercept, coefficients=slopes, intercept_remainder=rest or None)
            for target, intercept, slopes, rest in each
        ],
    )


def _ridge_trace(trace: ridge.RidgeTrace, data: Dataset) -> fits.RidgeTrace:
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
    include: Include, result: Fit | pca.Components | curves.Ranking, data: Dataset
) -> list[diagnostics.Plot] | None:
    if "plots" not in include:
        return None
    from regression_api.plots.gallery import plots_of

    return [diagnostics.Plot(name=name, svg=svg) for name, svg in plots_of(result, data).items()]


def _or_null(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _nulled(fields: Fields) -> Fields:
    return {name: _or_null(value) if isinstance(value, float) else value for name, value in fields.items()}
