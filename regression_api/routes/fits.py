"""The five fits, and their comparison."""

from typing import Any

from regression_api import intake, responses
from regression_api.core import lasso, ols, pcr, pls, ridge
from regression_api.core.compare import compare as compare_methods
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split
from regression_api.schemas import fits, requests
from regression_api.schemas.compare import CompareRequest, CompareResult
from statbook_kit.errors import refuse_given
from statbook_kit.http.limits import Limits
from statbook_kit.http.operation import CurrentLimits, operations

router = operations("/v1/regression", "regression")

_NOT_OPTIONS = {*requests.FitRequest.model_fields, "include", "cluster_column", "weight_column"}


@router.post("/ols")
def fit_ols(body: requests.OlsRequest, limits: CurrentLimits) -> fits.OlsResult:
    """Least squares, with standard errors, tests and intervals."""
    data, options = transformed_data(body, limits), _options(body, "held_out", "uncertainty")
    del options["standardize"]
    return responses.of_ols(ols.fit(data, **options), data, body.include or ())


@router.post("/ridge")
def fit_ridge(body: requests.RidgeRequest, limits: CurrentLimits) -> fits.RidgeResult:
    """Minimise RSS + penalty·‖b‖² on the standardised features, at a given or a chosen penalty."""
    data = transformed_data(body, limits)
    fit = ridge.fit(data, **_options(body, "held_out", "uncertainty", "trace"))
    return responses.of_ridge(fit, data, body.include or ())


@router.post("/lasso")
def fit_lasso(body: requests.LassoRequest, limits: CurrentLimits) -> fits.LassoResult:
    """Minimise RSS + penalty·‖b‖₁ on the standardised features, at a given or a chosen penalty."""
    data = transformed_data(body, limits)
    fit = lasso.fit(data, **_options(body, "held_out", "uncertainty", "trace"))
    return responses.of_lasso(fit, data, body.include or ())


@router.post("/pcr")
def fit_pcr(body: requests.PcrRequest, limits: CurrentLimits) -> fits.PcrResult:
    """Regression on a given or a chosen number of principal components."""
    data = transformed_data(body, limits)
    fit = pcr.fit(data, **_options(body, "held_out", "uncertainty", "scores", "distances"))
    return responses.of_pcr(fit, data, body.include or ())


@router.post("/pls")
def fit_pls(body: requests.PlsRequest, limits: CurrentLimits) -> fits.PlsResult:
    """Partial least squares with a given or a chosen number of components."""
    data = transformed_data(body, limits)
    fit = pls.fit(data, **_options(body, "held_out", "uncertainty", "scores", "distances"))
    return responses.of_pls(fit, data, body.include or ())


@router.post("/compare")
def compare(body: CompareRequest, limits: CurrentLimits) -> CompareResult:
    """Tune every method on the same folds, beside the mean, and score each on a test set."""
    data, steps = intake.dataset(body, limits), [vars(step) for step in body.transforms or ()]
    found = compare_methods(data, **_options(body, "uncertainty"), transforms=steps, max_cells=limits.max_cells)
    return responses.of_comparison(found, data, body.include or (), list_test_rows=body.test_fraction is not None)


def transformed_data(body: requests.FeaturesRequest, limits: Limits) -> Dataset:
    steps = [vars(step) for step in body.transforms or ()]
    return intake.dataset(body, limits).transformed(steps, limits.max_cells)


def _options(body: requests.FitRequest, *extras: str) -> dict[str, Any]:
    """The core takes the request's own fields under the same names, and a flag for each of the `extras` to include."""
    fields = vars(body)
    wanted = set(fields["include"] or ())
    if "plots" in wanted:
        wanted |= {"trace", "scores", "distances"}
    options = {name: value for name, value in fields.items() if name not in _NOT_OPTIONS}
    return options | {"cv": _split(body.cv)} | {extra: extra in wanted for extra in extras}


def _split(cv: requests.CrossValidation | None) -> Split | None:
    if cv is None:
        return None
    if cv.group_column is not None:
        refuse_given("when cv.group_column is given", "cv", groups=cv.groups)
    return Split(cv.method, cv.folds, cv.seed, cv.gap, cv.groups)
