"""Curve estimation."""

from typing import NamedTuple

import numpy as np

from api_kit.limits import Limits
from api_kit.operation import CurrentLimits, operations
from core_kit.errors import InputError, refuse_given
from regression_api import intake, responses
from regression_api.core.algebra.numerics import Floats, Indices
from regression_api.core.curves import ranking as curves
from regression_api.core.dataset import Note
from regression_api.schemas.curves import Curve, CurvesRequest, CurvesResult, SkippedCurve

router = operations("/v1/regression", "regression")


class Points(NamedTuple):
    x: Floats
    y: Floats
    dropped_rows: Indices
    notes: list[Note]


@router.post("/curves")
def fit_curves(body: CurvesRequest, limits: CurrentLimits) -> CurvesResult:
    """Fit families of curves in one predictor, and rank them on y's own scale."""
    points = _points(body, limits)
    found = curves.fit(
        points.x, points.y, body.families, estimation=body.estimation, degree=body.degree, upper_bound=body.upper_bound
    )
    if body.x_new is not None:
        limits.check("max_cells", len(body.x_new) * len(found.curves), "predictions", "Send fewer x_new.", "x_new")
    return _response(found, points, body.x_new, body.include or ())


def _points(body: CurvesRequest, limits: Limits) -> Points:
    columns = {"x_column": body.x_column, "y_column": body.y_column}
    if intake.form_of(body) not in intake.TABLE_FORMS:
        refuse_given("without a table", **columns)
        if body.x is None or body.y is None:
            raise InputError("With x, send y: the response at each point.", "y")
        return Points(body.x, body.y, np.empty(0, dtype=np.intp), [])
    from regression_api.data import roles, series

    table = intake.table(body, limits, list(filter(None, columns.values())))
    chosen, notes = series.choose_columns(table, **columns), table.notes
    x, y = series.numbers_of(table, chosen)
    used = roles.complete_rows(table, chosen, [], notes)
    return Points(x[used], y[used], np.flatnonzero(~used), notes)


def _response(
    ranking: curves.Ranking, points: Points, x_new: Floats | None, include: responses.Include
) -> CurvesResult:
    return CurvesResult(
        curves=[
            Curve(**vars(curve), predictions=curve.predict(() if x_new is None else x_new)) for curve in ranking.curves
        ],
        skipped=[SkippedCurve(family=name, reason=reason) for name, reason in ranking.skipped.items()],
        n_rows=len(points.x),
        dropped_rows=points.dropped_rows,
        warnings=responses.warnings(points.notes),
        plots=responses.plots(include, ranking, ranking.data),
    )
