"""The lasso over HTTP."""

from typing import Annotated

from regression_api import intake, responses
from regression_api.core import lasso
from regression_api.schemas.examples import X, Y, example
from regression_api.schemas.fits import EACH_FIT, PenalisedResult, TargetFit, TraceCurve
from regression_api.schemas.requests import PenaltyRequest
from statbook_kit.http.arrays import Vector
from statbook_kit.http.operation import CurrentLimits, operations
from statbook_kit.http.schemas import Schema

router = operations("/v1/regression", "regression")


class LassoRequest(PenaltyRequest, lasso.LassoOptions):
    """Send the data in exactly one form: a matrix, a table or moments."""

    model_config = example(x=X, y=Y, penalty=0.5)


class LassoTargetFit(TargetFit):
    """How well one response is fitted, and at what penalty."""

    penalty: float
    """The textbook's λ that this response got."""


class LassoTrace(Schema):
    """The lasso's path."""

    penalties: Vector
    """The grid, as the textbook's λ, largest first."""
    curves: list[TraceCurve]
    """The path of each response."""


class LassoResult(PenalisedResult):
    """A lasso fit."""

    fits: Annotated[list[LassoTargetFit], EACH_FIT]
    trace: LassoTrace | None = None
    """The path along `penalties` or else the default grid, if `include` asks for it."""


@router.post("/lasso")
def fit_lasso(body: LassoRequest, limits: CurrentLimits) -> LassoResult:
    """Fit the lasso.

    It minimises RSS + penalty·‖b‖₁ on the standardised features. Cross-validation chooses a penalty left out.
    """
    data, include = intake.transformed(body, limits), body.include or ()
    fit, trace = lasso.fit(data, **intake.keywords(body, lasso.LassoOptions)), None
    if fit.trace and "trace" in include:
        paths = zip(data.target_names, fit.trace.standardized_coefficients, strict=True)
        curves = [TraceCurve(target=target, standardized_coefficients=path) for target, path in paths]
        trace = LassoTrace(penalties=fit.trace.penalties, curves=curves)
    targets = zip(responses.of_targets(fit, include), fit.target_penalties, strict=True)
    fits = [LassoTargetFit(**fields, penalty=penalty) for fields, penalty in targets]
    return LassoResult(**responses.of_penalised(fit, data, include), fits=fits, trace=trace)
