"""The regression operations."""

from typing import Annotated, Any

from fastapi import Query

from api_kit.operation import CurrentLimits, operations
from regression_api import intake, responses
from regression_api.core import collinearity as diagnosis
from regression_api.core import curves, lasso, ols, pcr, pls, ridge
from regression_api.core import mspe as prediction_error
from regression_api.core import pca as components
from regression_api.schemas import diagnostics, fits, requests

router = operations("/v1/regression", "regression")

_NOT_OPTIONS = {*requests.FitData.model_fields, "include"}


@router.post("/ols")
def fit_ols(body: requests.OlsRequest, limits: CurrentLimits) -> fits.OlsResult:
    """Least squares, with standard errors, tests and intervals."""
    data = intake.dataset(body, limits)
    fit = ols.fit(data, intercept=body.intercept, se_type=body.se_type, lags=body.lags, joint_test=body.joint_test)
    return responses.of_ols(fit, data, body.include or ())


@router.post("/ridge")
def fit_ridge(body: requests.RidgeRequest, limits: CurrentLimits) -> fits.RidgeResult:
    """Minimise RSS + penalty·‖b‖² on the standardised features, at a given or a chosen penalty."""
    data = intake.dataset(body, limits)
    fit = ridge.fit(data, **_options(body), trace=_needs(body, "trace"))
    return responses.of_ridge(fit, data, body.include or ())


@router.post("/lasso")
def fit_lasso(body: requests.LassoRequest, limits: CurrentLimits) -> fits.LassoResult:
    """Minimise RSS + penalty·‖b‖₁ on the standardised features, at a given or a chosen penalty."""
    data = intake.dataset(body, limits)
    fit = lasso.fit(data, **_options(body), trace=_needs(body, "trace"))
    return responses.of_lasso(fit, data, body.include or ())


@router.post("/pcr")
def fit_pcr(body: requests.PcrRequest, limits: CurrentLimits) -> fits.PcrResult:
    """Regression on a given or a chosen number of principal components."""
    data = intake.dataset(body, limits)
    fit = pcr.fit(data, **_options(body), scores=_needs(body, "scores"))
    return responses.of_pcr(fit, data, body.include or ())


@router.post("/pls")
def fit_pls(body: requests.PlsRequest, limits: CurrentLimits) -> fits.PlsResult:
    """Partial least squares with a given or a chosen number of components."""
    data = intake.dataset(body, limits)
    fit = pls.fit(data, **_options(body), scores=_needs(body, "scores"))
    return responses.of_pls(fit, data, body.include or ())


@router.post("/predict")
def predict(body: requests.PredictRequest, limits: CurrentLimits) -> fits.PredictResult:
    """Apply a stored model to new rows."""
    model = intake.model(body.model)
    x = intake.new_rows(body, model, limits)
    limits.check("max_cells", len(x) * len(model.target_names), "predictions", "Send fewer rows at a time.")
    return responses.of_predictions(model, model.predict(x))


@router.post("/pca")
def pca(body: requests.PcaRequest, limits: CurrentLimits) -> diagnostics.PcaResult:
    """Principal components of the features."""
    data = intake.dataset(body, limits)
    found, notes = components.analyse(
        data, body.components, standardize=body.standardize, scores=_needs(body, "scores")
    )
    return responses.of_pca(found, notes, data, body.include or ())


@router.post("/collinearity")
def collinearity(body: requests.CollinearityRequest, limits: CurrentLimits) -> diagnostics.CollinearityResult:
    """VIFs, the condition number, the near-dependencies, and which features to drop."""
    data = intake.dataset(body, limits)
    return responses.of_collinearity(diagnosis.diagnose(data, body.max_vif), data)


@router.post("/columns")
def describe_columns(body: requests.ColumnsRequest) -> diagnostics.ColumnsResult:
    """The columns of a table, as a fit would read them."""
    from regression_api.data.roles import describe

    table = intake.table(body)
    each = [diagnostics.ColumnSummary(name=name, kind=kind, missing=missing) for name, kind, missing in describe(table)]
    return diagnostics.ColumnsResult(n_rows=table.n_rows, columns=each)


@router.get("/mspe")
async def mspe(query: Annotated[requests.MspeQuery, Query()]) -> diagnostics.Mspe:
    """The prediction error to expect from least squares with k predictors and n rows."""
    return diagnostics.Mspe(**prediction_error.mspe(query.n, query.k, query.sigma2)._asdict())


@router.post("/curves")
def fit_curves(body: requests.CurvesRequest, limits: CurrentLimits) -> diagnostics.CurvesResult:
    """Fit families of curves in one predictor, and rank them on y's own scale."""
    found = curves.fit(
        body.x, body.y, body.families, estimation=body.estimation, degree=body.degree, upper_bound=body.upper_bound
    )
    if body.x_new is not None:
        limits.check("max_cells", len(body.x_new) * len(found.curves), "predictions", "Send fewer x_new.", "x_new")
    return responses.of_curves(found, body.x_new, body.include or ())


def _options(body: requests.TunedRequest) -> dict[str, Any]:
    """A method's `fit` takes the request's own fields under the same names."""
    options = {name: value for name, value in vars(body).items() if name not in _NOT_OPTIONS}
    return options | {"cv": intake.split(body.cv)}


def _needs(body: requests.PenaltyRequest | requests.ComponentsRequest | requests.PcaRequest, extra: str) -> bool:
    """The plots draw the trace and the scores too."""
    return bool({extra, "plots"}.intersection(body.include or ()))
