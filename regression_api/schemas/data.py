"""The forms in which a request holds its data."""

from typing import Annotated, Literal

from pydantic import Field

from api_kit.arrays import Matrix, Vector
from api_kit.records import RecordList
from api_kit.schemas import LARGEST_COUNT, BodySchema, Items, Name, Names, Upload

Count = Annotated[int, Field(ge=0, le=LARGEST_COUNT)]


class Block(BodySchema):
    """The moments of some rows, over the features and then the targets."""

    n: Count = Field(ge=1)
    """The number of rows."""
    means: Vector
    """The mean of each column."""
    covariance: Matrix
    """Their covariance matrix, with divisor n − 1. Zeros if n is 1."""


class TableData(BodySchema):
    records: RecordList | None = None
    """A table as one object for each row. Cells are numbers, text or null."""
    csv: str | None = None
    """A table as the text of a file, or as cells pasted from a spreadsheet."""
    file: Upload | None = None
    """A table as a file: delimited text, a workbook (xlsx, xls, ods), Parquet or Arrow."""
    encoding: str | None = Field(None, max_length=40)
    """The encoding of a text `file`, such as utf-8, cp1252 or gbk. Default: found from its bytes."""
    sheet: Name | None = None
    """The sheet of a workbook to read. Default: the first."""
    delimiter: str | None = Field(None, pattern=r"^[,;|\t ]$")
    """What separates cells in text: a comma, semicolon, bar, tab, or a space for any gap. Default: found from it."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark in a table's text. Default: found from the cells."""
    missing: Items[str] | None = None
    """What marks a missing value, beside an empty cell. Default: null, NA, N/A, #N/A, #NULL!, NaN, `.` and `..`."""
    header: bool | None = None
    """Whether text or a sheet has a header. Without one, columns are named column1, column2, … Default: found."""
    keep_all_rows: bool | None = None
    """Take no row below the header for a total, a mean, a note or units. Default: false."""


class RowData(TableData):
    x: Matrix | None = None
    """The features as a matrix, one row for each observation."""
    feature_names: Names | None = None
    """The names of the columns of `x` (default: x1, x2, …), or of the features in `blocks`."""


class PredictorData(RowData):
    features: Names | None = None
    """The table's columns to use, in order; `first:last` is a range. Default: all the others that can be used."""
    exclude: Names | None = None
    """The table's columns to leave out of the features."""
    categorical: Names | None = None
    """The table's columns to turn into dummy variables even if they hold numbers."""
    blocks: Items[Block] | None = None
    """Moments in place of rows. The blocks are pooled, and two or more are the folds."""


class FitData(PredictorData):
    y: Vector | None = None
    """The response, one value for each row of `x`."""
    y_matrix: Matrix | None = None
    """Several responses, one row for each row of `x`."""
    target_names: Names | None = None
    """The names of the responses (default: y, or y1, y2, …) in `y`, `y_matrix` or `blocks`."""
    targets: Names | None = None
    """The table's columns to predict."""
