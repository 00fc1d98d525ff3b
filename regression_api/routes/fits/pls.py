"""Partial least squares over HTTP."""

from regression_api import intake, responses
from regression_api.core import pls
from regression_api.schemas.examples import X, Y, example
from regression_api.schemas.fits import ComponentsResult
from regression_api.schemas.requests import ComponentsRequest
from statbook_kit.http.arrays import Matrix, VectorWithNulls
from statbook_kit.http.operation import CurrentLimits, operations

router = operations("/v1/regression", "regression")


class PlsRequest(ComponentsRequest, pls.PlsOptions):
    """Send the data in exactly one form: a matrix, a table or moments."""

    model_config = example(x=X, y=Y, components=1, include=["fitted"])


class PlsResult(ComponentsResult):
    """A partial least squares fit."""

    vip: VectorWithNulls
    """Each feature's importance in projection. Their mean square is 1. They are null if nothing is explained."""
    weights: Matrix
    """A unit vector for each component, with its largest entry positive."""
    loadings: Matrix
    """A row for each component, which holds the regression of the scaled features on its scores."""
    scores: Matrix | None = None
    """The scores of each row used, if `include` asks for them."""


@router.post("/pls")
def fit_pls(body: PlsRequest, limits: CurrentLimits) -> PlsResult:
    """Fit partial least squares.

    Cross-validation chooses the number of components if it is left out.
    """
    data, include = intake.transformed(body, limits), body.include or ()
    fit = pls.fit(data, **intake.keywords(body, pls.PlsOptions))
    return PlsResult(
        **responses.of_components(fit, data, include),
        vip=fit.vip,
        weights=fit.weights,
        loadings=fit.loadings,
        scores=fit.scores if "scores" in include else None,
    )
