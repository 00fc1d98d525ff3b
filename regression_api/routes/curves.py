"""Curve estimation."""

from api_kit.operation import CurrentLimits, operations
from regression_api import responses
from regression_api.core.algebra.numerics import Floats
from regression_api.core.curves import ranking as curves
from regression_api.schemas.curves import Curve, CurvesRequest, CurvesResult, SkippedCurve

router = operations("/v1/regression", "regression")


@router.post("/curves")
def fit_curves(body: CurvesRequest, limits: CurrentLimits) -> CurvesResult:
    """Fit families of curves in one predictor, and rank them on y's own scale."""
    found = curves.fit(
        body.x, body.y, body.families, estimation=body.estimation, degree=body.degree, upper_bound=body.upper_bound
    )
    if body.x_new is not None:
        limits.check("max_cells", len(body.x_new) * len(found.curves), "predictions", "Send fewer x_new.", "x_new")
    return _response(found, body.x_new, body.include or ())


def _response(ranking: curves.Ranking, x_new: Floats | None, include: responses.Include) -> CurvesResult:
    return CurvesResult(
        curves=[
            Curve(**vars(curve), predictions=curve.predict(() if x_new is None else x_new)) for curve in ranking.curves
        ],
        skipped=[SkippedCurve(family=name, reason=reason) for name, reason in ranking.skipped.items()],
        plots=responses.plots(include, ranking, ranking.data),
    )
