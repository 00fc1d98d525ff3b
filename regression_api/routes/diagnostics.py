"""The operations on features alone, and the prediction error to expect."""

from typing import Annotated

from fastapi import Query

from regression_api import responses
from regression_api.core import collinearity as diagnosis
from regression_api.core import mspe as prediction_error
from regression_api.core import pca as components
from regression_api.routes.fits import transformed_data
from regression_api.schemas import diagnostics, requests
from statbook_kit.http.operation import CurrentLimits, operations

router = operations("/v1/regression", "regression")


@router.post("/pca")
def pca(body: requests.PcaRequest, limits: CurrentLimits) -> diagnostics.PcaResult:
    """Principal components of the features."""
    data = transformed_data(body, limits)
    found, notes = components.analyse(data, body.components, standardize=body.standardize, scores=bool(body.include))
    return responses.of_pca(found, notes, data, body.include or ())


@router.post("/collinearity")
def collinearity(body: requests.CollinearityRequest, limits: CurrentLimits) -> diagnostics.CollinearityResult:
    """VIFs, the condition number, the near-dependencies, and which features to drop."""
    data = transformed_data(body, limits)
    return responses.of_collinearity(diagnosis.diagnose(data, body.max_vif), data)


@router.get("/mspe")
async def mspe(query: Annotated[requests.MspeQuery, Query()]) -> diagnostics.Mspe:
    """The prediction error to expect from least squares with k predictors and n rows."""
    return diagnostics.Mspe(**prediction_error.mspe(query.n, query.k, query.sigma2)._asdict())
