"""Curve estimation."""

from typing import NamedTuple

import numpy as np

from regression_api import responses
from regression_api.core.curves import ranking as curves
from regression_api.schemas.curves import Curve, CurvesRequest, CurvesResult, SkippedCurve
from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError, refuse_given
from statbook_kit.http import table_data
from statbook_kit.http.limits import Limits
from statbook_kit.http.operation import CurrentLimits, operations
from statbook_kit.notes import Note

router = operations("/v1/regression", "regression")


class Points(NamedTuple):
    x: Floats
    y: Floats
    dropped_rows: Indices
    notes: list[Note]
    names: tuple[str, str] = ("x", "y")


@router.post("/curves")
def fit_curves(body: CurvesRequest, limits: CurrentLimits) -> CurvesResult:
    """Fit families of curves in one predictor, and rank them on y's own scale."""
    points = _points(body, limits)
    found = curves.fit(
        points.x,
        points.y,
        body.families,
        estimation=body.estimation,
        degree=body.degree,
        upper_bound=body.upper_bound,
        x_new=() if body.x_new is None else body.x_new,
        names=points.names,
    )
    limits.check("max_cells", len(found.x_new) * len(found.curves), "predictions", "Send fewer x_new.", "x_new")
    return _response(found, points, body.include or ())


def _points(body: CurvesRequest, limits: Limits) -> Points:
    columns = {"x_column": body.x_column, "y_column": body.y_column}
    if table_data.form_of(body) not in table_data.TABLE_FORMS:
        refuse_given("without a table", **columns)
        if body.x is None or body.y is None:
            raise InputError("With x, send y: the response at each point.", "y")
        return Points(body.x, body.y, np.empty(0, dtype=np.intp), [])
    from regression_api.data import roles
    from statbook_kit.reader import series

    table = table_data.table(body, limits, list(filter(None, columns.values())))
    chosen, notes = series.choose_columns(table, **columns), table.notes
    x, y = series.numbers_of(table, chosen)
    used = roles.complete_rows(table, chosen, [], notes)
    return Points(x[used], y[used], np.flatnonzero(~used), notes, (table.names[chosen[0]], table.names[chosen[1]]))


def _response(ranking: curves.Ranking, points: Points, include: responses.Include) -> CurvesResult:
    return CurvesResult(
        curves=[Curve(**vars(curve), predictions=curve.predict(ranking.x_new)) for curve in ranking.curves],
        skipped=[SkippedCurve(family=name, reason=reason) for name, reason in ranking.skipped.items()],
        n_rows=len(points.x),
        dropped_rows=points.dropped_rows,
        warnings=responses.warnings(points.notes),
        plots=responses.plots(include, ranking, ranking.data),
    )
