"""The five fits, and prediction."""

from typing import Any

from api_kit.operation import CurrentLimits, operations
from regression_api import intake, responses
from regression_api.core import lasso, ols, pcr, pls, ridge
from regression_api.schemas import fits, requests
from regression_api.schemas.data import FitData

router = operations("/v1/regression", "regression")

_NOT_OPTIONS = {*FitData.model_fields, "include"}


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
    x = intake.new_rows(body, model, limits).x
    limits.check("max_cells", len(x) * len(model.target_names), "predictions", "Send fewer rows at a time.")
    return responses.of_predictions(model, model.predict(x))


def _options(body: requests.TunedRequest) -> dict[str, Any]:
    """A method's `fit` takes the request's own fields under the same names."""
    options = {name: value for name, value in vars(body).items() if name not in _NOT_OPTIONS}
    return options | {"cv": intake.split(body.cv)}


def _needs(body: requests.PenaltyRequest | requests.ComponentsRequest, extra: str) -> bool:
    """The plots draw the trace and the scores too."""
    return bool({extra, "plots"}.intersection(body.include or ()))
