"""Prediction: the request and its response."""

from typing import Literal

from pydantic import Field

from regression_api.schemas.data import RowData
from regression_api.schemas.diagnostics import Rows
from regression_api.schemas.examples import example
from regression_api.schemas.fits import Target
from regression_api.schemas.model import Model
from statbook_kit.http.arrays import Matrix, Vector, VectorWithNulls
from statbook_kit.http.schemas import Items, Note, Schema


class PredictRequest(RowData):
    """Send the new rows in exactly one form, with the columns that were sent to the fit. They are matched by name."""

    model_config = example(
        model={
            "format_version": 1,
            "method": "ridge",
            "feature_names": ["price"],
            "categories": [],
            "equations": [{"target": "sales", "intercept": 60.5, "coefficients": [-2.9]}],
        },
        records=[{"price": 10}],
    )

    model: Model
    """The `model` of a fit, as it was returned."""
    y: Vector | None = None
    """The true response for each row of `x`, to score the predictions. A table has it in its target column."""
    y_matrix: Matrix | None = None
    """The same for several responses, one row for each row of `x`."""
    level: float | None = Field(None, gt=0, lt=1)
    """Of the prediction intervals, for a model fitted with `uncertainty`. Default: 0.95."""
    skip_bad_rows: bool | None = None
    """Give null for a row with a missing value or an unseen category, in place of refusing the request."""
    include: Items[Literal["rows"]] | None = None
    """`rows` adds each row's line and name in a table, and its true values."""


class Prediction(Schema):
    """One response's predictions. Each list has an entry for each row sent, which is null for a skipped row."""

    target: Target
    values: VectorWithNulls
    """The predictions."""
    lower: VectorWithNulls | None = None
    """With `uncertainty`: the lower ends of the prediction intervals."""
    upper: VectorWithNulls | None = None
    """Their upper ends."""
    observed: VectorWithNulls | None = None
    """With `rows`, if true values were sent: those values."""
    rmse: float | None = None
    """If true values were sent: the root mean squared error, over the rows that have one."""
    bias: float | None = None
    """The mean of prediction minus truth."""
    r_squared: float | None = None
    """1 − SSE/SST, about those rows' own mean. Absent if their true values are all the same."""


class SkippedRow(Schema):
    """A row that has no prediction."""

    row: int
    """Counting from 0."""
    reason: str
    """Why not."""


class PredictResult(Schema):
    """What a model predicts for new rows."""

    predictions: list[Prediction]
    """One for each response."""
    level: float | None = None
    """With `uncertainty`: the level of the intervals."""
    leverage: VectorWithNulls | None = None
    """With `uncertainty`: each row's h, which widens its interval by √(1 + h)."""
    t2: VectorWithNulls | None = None
    """PCR and PLS: how far each row is from the centre, along the components."""
    q: VectorWithNulls | None = None
    """PCR and PLS: how much of each row the components leave out."""
    outside: list[bool | None] | None = None
    """With `uncertainty`: whether each row is unlike the training rows, so that its prediction can't be trusted."""
    skipped_rows: list[SkippedRow] | None = None
    """With `skip_bad_rows`: the rows that have no prediction."""
    rows: Rows = None
    warnings: list[Note] | None = None
    """Present if there is something to know before relying on the result."""
