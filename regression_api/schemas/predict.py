"""Prediction: the request and its response."""

from typing import Annotated, Literal

from regression_api.core.model import LEVEL
from regression_api.schemas.data import RowData
from regression_api.schemas.diagnostics import Rows
from regression_api.schemas.examples import example
from regression_api.schemas.fits import Target
from regression_api.schemas.model import Model
from regression_api.schemas.options import WithOptions
from statbook_kit.http.arrays import Matrix, Vector, VectorWithNulls
from statbook_kit.http.schemas import Items, Note, Schema


class PredictRequest(RowData, WithOptions):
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
    """The true values of several responses, with a row for each row of `x`."""
    level: Annotated[float | None, LEVEL] = None
    skip_bad_rows: bool | None = None
    """Whether to give null for a row with a missing value or an unseen category, in place of refusing the request."""
    include: Items[Literal["rows"]] | None = None
    """`rows` adds each row's line and name in a table, and its true values."""


class Prediction(Schema):
    """One response's predictions. Each list has an entry for each row sent, which is null for a skipped row."""

    target: Target
    values: VectorWithNulls
    """The value that the model predicts for each row."""
    lower: VectorWithNulls | None = None
    """The lower ends of the prediction intervals, if the model has `uncertainty`."""
    upper: VectorWithNulls | None = None
    """The upper ends of the prediction intervals."""
    observed: VectorWithNulls | None = None
    """The true values, if they were sent and `include` has `rows`."""
    rmse: float | None = None
    """The root mean squared error over the rows whose true values were sent, if there are any."""
    bias: float | None = None
    """The mean of the prediction minus the true value, over those rows."""
    r_squared: float | None = None
    """1 − SSE/SST, about those rows' own mean. It is absent if their true values are all the same."""


class SkippedRow(Schema):
    """A row that has no prediction."""

    row: int
    """The row's number, counting from 0."""
    reason: str
    """Why the row can't be predicted."""


class PredictResult(Schema):
    """What a model predicts for new rows."""

    predictions: list[Prediction]
    """The predictions of each response or, for PCA, the scores on each component."""
    level: float | None = None
    """The level of the intervals, if the model has `uncertainty`."""
    leverage: VectorWithNulls | None = None
    """Each row's leverage h, which widens its interval by √(1 + h). It comes with the intervals."""
    t2: VectorWithNulls | None = None
    """Each row's T², which is how far it is from the centre along the components. Only PCR and PLS have it."""
    q: VectorWithNulls | None = None
    """Each row's Q, which is how much of it the components leave out. Only PCR and PLS have it."""
    outside: list[bool | None] | None = None
    """Whether each row is so unlike the training rows that its prediction can't be trusted. It needs `uncertainty`."""
    skipped_rows: list[SkippedRow] | None = None
    """The rows that have no prediction, if `skip_bad_rows` or `exclude_rows` was given."""
    rows: Rows = None
    warnings: list[Note] | None = None
    """What to know before relying on the result. It is absent if there is nothing."""
