"""The operations on features alone, and the prediction error to expect."""

from typing import Annotated

from fastapi import Query

from regression_api import intake, responses
from regression_api.core.collinearity import diagnose
from regression_api.core.mspe import mspe as expected_error
from regression_api.core.pca import PcaOptions, analyse
from regression_api.schemas import diagnostics, requests
from regression_api.stored_model import to_stored
from statbook_kit.http.operation import CurrentLimits, operations

router = operations("/v1/regression", "regression")


@router.post("/pca")
def pca(body: requests.PcaRequest, limits: CurrentLimits) -> diagnostics.PcaResult:
    """Find the principal components of the features.

    The answer's `model` scores new rows on them, through `predict`.
    """
    data, include = intake.transformed(body, limits), body.include or ()
    found, notes = analyse(data, **intake.keywords(body, PcaOptions))
    return diagnostics.PcaResult(
        **responses.of_data(data, notes, include),
        **responses.of_pca(found, include) | {"model": to_stored(found.model)},
        feature_names=data.feature_names,
        plots=responses.plots(include, found, data),
    )


@router.post("/collinearity")
def collinearity(body: requests.CollinearityRequest, limits: CurrentLimits) -> diagnostics.CollinearityResult:
    """Diagnose collinearity.

    The answer has the VIFs, the condition number, the near-dependencies, and which features to drop.
    """
    data = intake.transformed(body, limits)
    found = diagnose(data, body.max_vif)
    steps = [diagnostics.Elimination(feature=name, vif=responses.or_null(vif)) for name, vif in found.elimination]
    return diagnostics.CollinearityResult(
        **responses.of_data(data, found.notes, body.include or ()),
        feature_names=data.feature_names,
        vif=found.vif,
        mean_vif=responses.or_null(found.mean_vif),
        eigenvalues=found.eigenvalues,
        condition_number=responses.or_null(found.condition_number),
        severity=found.severity,
        dependencies=[diagnostics.Dependency(**vars(dependency)) for dependency in found.dependencies],
        elimination=steps,
    )


@router.get("/mspe")
async def mspe(query: Annotated[requests.MspeQuery, Query()]) -> diagnostics.Mspe:
    """Give the prediction error to expect from least squares.

    It is the mean squared error on new rows, for k predictors and n rows.
    """
    return diagnostics.Mspe(**expected_error(query.n, query.k, query.sigma2)._asdict())
