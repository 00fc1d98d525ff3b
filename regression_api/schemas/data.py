"""The forms in which a request holds its data."""

from typing import Annotated

from pydantic import Field

from statbook_kit.arrays import LARGEST_COUNT
from statbook_kit.http.arrays import Matrix, Vector
from statbook_kit.http.schemas import BodySchema, Items, Names
from statbook_kit.http.table_data import TableData

Count = Annotated[int, Field(ge=0, le=LARGEST_COUNT)]


class Block(BodySchema):
    """The moments of some rows, over the features and then the targets."""

    n: Count = Field(ge=1)
    """The number of rows."""
    means: Vector
    """The mean of each column."""
    covariance: Matrix
    """The covariance matrix of the columns, with divisor n − 1. It is all zeros if n is 1."""


class RowData(TableData):
    x: Matrix | None = None
    """The features as a matrix, one row for each observation."""
    feature_names: Names | None = None
    """The names of the columns of `x` (default: x1, x2, …), or of the features in `blocks`."""


class PredictorData(RowData):
    features: Names | None = None
    """The table's columns to predict from, in order. `first:last` is a range. By default they are all the columns that
    can be used and have no other role."""
    exclude: Names | None = None
    """The table's columns to leave out of the features."""
    categorical: Names | None = None
    """The table's columns to turn into dummy variables even if they hold numbers."""
    blocks: Items[Block] | None = None
    """Means and covariances, in place of rows. The blocks are pooled, and two or more are the folds."""


class FitData(PredictorData):
    y: Vector | None = None
    """The response, one value for each row of `x`."""
    y_matrix: Matrix | None = None
    """Several responses, one row for each row of `x`."""
    target_names: Names | None = None
    """The names of the responses (default: y, or y1, y2, …) in `y`, `y_matrix` or `blocks`."""
    targets: Names | None = None
    """The table's columns to predict."""
