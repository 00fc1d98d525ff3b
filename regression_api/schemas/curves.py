"""Curve estimation: the request and its response."""

from typing import Literal

from pydantic import Field

from regression_api.core.curves.families import FamilyName
from regression_api.core.curves.ranking import Estimation
from regression_api.schemas.diagnostics import Plots
from regression_api.schemas.examples import example
from statbook_kit.http.arrays import Integers, Vector, VectorWithNulls
from statbook_kit.http.schemas import Items, Name, Note, Schema
from statbook_kit.http.table_data import TableData


class CurvesRequest(TableData):
    """Points to fit curves to: `x` and `y`, or two columns of a table."""

    model_config = example(
        x=[1, 2, 3, 4, 5], y=[2.1, 3.9, 8.2, 15.8, 32.5], families=["linear", "exponential"], x_new=[6]
    )

    x: Vector | None = None
    """The value of the predictor at each point."""
    y: Vector | None = None
    """The value of the response at each point."""
    x_column: Name | None = None
    """A table's column for the predictor. Default: its only numeric column beside `y_column`."""
    y_column: Name | None = None
    """A table's column for the response. Default: its only numeric column beside `x_column`."""
    families: Items[FamilyName] | None = None
    """The families of curves to fit. Default: all that the data allow."""
    estimation: Estimation = "linearized"
    """`linearized` is least squares on a transform of y, and `nonlinear` is least squares on y itself."""
    degree: int | None = Field(None, ge=1, le=20)
    """The degree of the `polynomial` family."""
    upper_bound: float | None = Field(None, gt=0)
    """The upper bound u of the `logistic` family. Without it, `nonlinear` estimates u as a third parameter."""
    x_new: Vector | None = None
    """The values of x at which to predict. The plot shows these forecasts too."""
    include: Items[Literal["plots"]] | None = None
    """What to return beyond the default."""


class Curve(Schema):
    """One fitted family."""

    family: str
    """The name of the family."""
    equation: str
    """The family's formula, in the parameters b0, b1 and so on."""
    fitted_equation: str
    """The formula with the estimates in it, to enough digits that it reproduces the curve over the data."""
    parameters: Vector
    """The estimates of b0, b1 and so on. A logistic whose bound was estimated has u last."""
    std_errors: Vector
    """The standard error of each parameter."""
    sse: float
    """The sum of squared errors, on y's own scale."""
    r_squared: float
    """R², which is 1 − SSE/SST on y's own scale. It can be negative."""
    aicc: float | None
    """The corrected AIC on y's own scale, which charges for each parameter. It is null with too few points."""
    x_origin: float
    """The curve is in x less this. It is 0 unless the parameters would pass a double, as with calendar years."""
    predictions: VectorWithNulls
    """The prediction at each of `x_new`. It is null where the curve is not defined, or is beyond a double."""


class SkippedCurve(Schema):
    """A family that could not be fitted."""

    family: str
    """The name of the family."""
    reason: str
    """The reason that it could not be fitted."""


class CurvesResult(Schema):
    """Curves through the points."""

    curves: list[Curve]
    """The fitted curves, with the lowest `sse` first."""
    best: str
    """The family with the least `aicc`."""
    skipped: list[SkippedCurve]
    """The families that the data do not allow."""
    n_rows: int
    """The number of points used."""
    dropped_rows: Integers
    """The rows that were left out, counting from 0."""
    dominant_rows: Integers
    """The rows that dwarf the others in x or in y, even on a log scale, numbered as `exclude_rows` takes them."""
    warnings: list[Note]
    """What to know about the points, or about how a table was read."""
    plots: Plots = None
