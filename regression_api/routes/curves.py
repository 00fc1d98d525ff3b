"""Curve estimation."""

from regression_api import responses
from regression_api.core.curves import ranking
from regression_api.core.dataset import Dataset
from regression_api.schemas.curves import Curve, CurvesRequest, CurvesResult, SkippedCurve
from statbook_kit.errors import InputError, refuse_given
from statbook_kit.http import table_data
from statbook_kit.http.limits import Limits
from statbook_kit.http.operation import CurrentLimits, operations

router = operations("/v1/regression", "regression")


@router.post("/curves")
def fit_curves(body: CurvesRequest, limits: CurrentLimits) -> CurvesResult:
    """Fit families of curves in one predictor.

    They are ranked on y's own scale, so that they compare.
    """
    points = _points(body, limits)
    found = ranking.fit(
        points,
        body.families,
        estimation=body.estimation,
        degree=body.degree,
        upper_bound=body.upper_bound,
        x_new=() if body.x_new is None else body.x_new,
    )
    limits.check("max_cells", len(found.x_new) * len(found.curves), "predictions", "Send fewer x_new.", "x_new")
    return CurvesResult(
        curves=[Curve(**vars(curve), predictions=curve.predict(found.x_new)) for curve in found.curves],
        best=found.best.family,
        skipped=[SkippedCurve(family=name, reason=reason) for name, reason in found.skipped.items()],
        n_rows=found.data.sample.n,
        dropped_rows=points.dropped_rows,
        dominant_rows=found.data.dominant_rows,
        warnings=responses.warnings(found.data.notes),
        plots=responses.plots(body.include or (), found, points),
    )


def _points(body: CurvesRequest, limits: Limits) -> Dataset:
    columns = {"x_column": body.x_column, "y_column": body.y_column}
    if table_data.form_of(body) not in table_data.TABLE_FORMS:
        refuse_given("without a table", **columns)
        if body.x is None or body.y is None:
            raise InputError("With x, send y: the response at each point.", "y")
        return Dataset.from_arrays(body.x[:, None], body.y, ["x"], exclude_rows=body.exclude_rows)
    from regression_api.data.points import to_points

    return to_points(table_data.table(body, limits, list(filter(None, columns.values()))), **columns)
