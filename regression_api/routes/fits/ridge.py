"""Ridge regression over HTTP."""

from typing import Annotated

from regression_api import intake, responses
from regression_api.core import ridge
from regression_api.core.dataset import Dataset
from regression_api.core.tuning import trace
from regression_api.schemas.examples import X, Y, example
from regression_api.schemas.fits import EACH_FIT, PenalisedResult, TargetFit, TraceCurve
from regression_api.schemas.requests import PenaltyRequest
from statbook_kit.http.arrays import Vector, VectorWithNulls
from statbook_kit.http.operation import CurrentLimits, operations
from statbook_kit.http.schemas import Schema

router = operations("/v1/regression", "regression")


class RidgeRequest(PenaltyRequest, ridge.RidgeOptions):
    """Send the data in exactly one form: a matrix, a table or moments."""

    model_config = example(x=X, y=Y, penalties=[0.01, 0.1, 1, 10], cv={"method": "loo"})


class DropAdvice(Schema):
    """Which of He's reasons to drop a feature its ridge trace shows."""

    feature: str
    """The feature's name."""
    reasons: list[trace.DropReason]
    """The reasons that apply. The list is empty if none does."""


class RidgeTraceCurve(TraceCurve):
    """One response's ridge trace."""

    gcv: VectorWithNulls
    """The generalised cross-validation criterion, n·RSS/(n − 1 − effective_df)², at each penalty. It is null where no
    degree of freedom is left."""
    features: list[DropAdvice]
    """The advice on each feature."""


class RidgeTrace(Schema):
    """The ridge trace."""

    penalties: Vector
    """The grid, as the textbook's λ, largest first."""
    max_vif: Vector
    """The largest variance inflation factor at each penalty."""
    sse_ratio: VectorWithNulls
    """The sum of squared errors at each penalty, over that of least squares. It is null if that fits exactly."""
    curves: list[RidgeTraceCurve]
    """The trace of each response."""


class RidgeResult(PenalisedResult):
    """A ridge fit."""

    fits: Annotated[list[TargetFit], EACH_FIT]
    shrinkage_factors: Vector
    """The shrinkage factor d²/(d² + λ) of each nonzero singular value d of the scaled features, largest first."""
    effective_df: float
    """The effective degrees of freedom, which are the sum of the shrinkage factors."""
    max_vif: float
    """The largest variance inflation factor at this penalty."""
    sse_ratio: float | None
    """The sum of squared errors over that of least squares. It is null if least squares fits exactly."""
    trace: RidgeTrace | None = None
    """The trace along `penalties` or else the default grid, if `include` asks for it."""


@router.post("/ridge")
def fit_ridge(body: RidgeRequest, limits: CurrentLimits) -> RidgeResult:
    """Fit ridge regression.

    It minimises RSS + penalty·‖b‖² on the standardised features. Cross-validation chooses a penalty left out.
    """
    data, include = intake.transformed(body, limits), body.include or ()
    fit = ridge.fit(data, **intake.keywords(body, ridge.RidgeOptions))
    return RidgeResult(
        **responses.of_penalised(fit, data, include),
        fits=[TargetFit(**fields) for fields in responses.of_targets(fit, include)],
        shrinkage_factors=fit.shrinkage_factors,
        effective_df=fit.effective_df,
        max_vif=fit.max_vif,
        sse_ratio=responses.or_null(fit.sse_ratio),
        trace=_trace(fit.trace, data) if fit.trace and "trace" in include else None,
    )


def _trace(found: trace.RidgeTrace, data: Dataset) -> RidgeTrace:
    def advice(target: int, feature: int) -> DropAdvice:
        reasons = [reason for reason, applies in found.drop_reasons.items() if applies[target, feature]]
        return DropAdvice(feature=data.feature_names[feature], reasons=reasons)

    curves = [
        RidgeTraceCurve(
            target=name,
            standardized_coefficients=found.standardized_coefficients[target],
            gcv=found.gcv[target],
            features=[advice(target, feature) for feature in range(len(data.feature_names))],
        )
        for target, name in enumerate(data.target_names)
    ]
    return RidgeTrace(penalties=found.penalties, max_vif=found.max_vif, sse_ratio=found.sse_ratio, curves=curves)
