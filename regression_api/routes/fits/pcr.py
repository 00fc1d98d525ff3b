"""Principal components regression over HTTP."""

from regression_api import intake, responses
from regression_api.core import pcr
from regression_api.schemas.diagnostics import Pca
from regression_api.schemas.examples import X, Y, example
from regression_api.schemas.fits import ComponentsResult
from regression_api.schemas.requests import ComponentsRequest
from statbook_kit.http.operation import CurrentLimits, operations

router = operations("/v1/regression", "regression")


class PcrRequest(ComponentsRequest, pcr.PcrOptions):
    """Send the data in exactly one form: a matrix, a table or moments."""

    model_config = example(x=X, y=Y, select="variance")


class PcrResult(ComponentsResult):
    """A principal components regression."""

    pca: Pca
    """The principal components of the features."""


@router.post("/pcr")
def fit_pcr(body: PcrRequest, limits: CurrentLimits) -> PcrResult:
    """Regress on principal components.

    Cross-validation chooses their number if it is left out.
    """
    data, include = intake.transformed(body, limits), body.include or ()
    fit = pcr.fit(data, **intake.keywords(body, pcr.PcrOptions))
    return PcrResult(**responses.of_components(fit, data, include), pca=Pca(**responses.of_pca(fit.pca, include)))
