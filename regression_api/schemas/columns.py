"""How a table is read: the request and its response."""

from regression_api.schemas.examples import CSV, example
from statbook_kit.http.schemas import Note, Schema
from statbook_kit.http.table_data import TableData


class ColumnsRequest(TableData):
    """The table to describe, as `records`, `csv` or `file`."""

    model_config = example(csv=CSV)


class ColumnSummary(Schema):
    """How one column is read."""

    name: str
    """The column's name."""
    kind: str
    """Fits use a `number` or a `category`. They leave out an `identifier` or an `empty` column, and refuse one that is
    `mixed` from numbers and text, or has labels for only some of its numbers."""
    missing: int
    """The number of observations that have no value in this column."""
    used: bool
    """Whether a fit would take the column as a feature by default, if it is not the target."""
    why_unused: str | None = None
    """Why a fit would leave the column out, such as "is empty in most rows"."""
    doubtful: bool
    """Whether the column counts the rows, so that a fit would ask whether it is a feature (`doubtful_column`)."""
    in_spectrum: bool
    """Whether the column is one of 20 or more whose names count along an axis."""
    preview: list[str]
    """The column's first five observations, with numbers in their shortest form and "" for a missing value."""


class RowLeftOut(Schema):
    """A row that is not an observation."""

    line: int
    """The row's line in the text or its row in the sheet, from 1. In the other formats it counts from 0."""
    reason: str
    """What the row is, such as a title, a summary or a note."""
    text: str
    """The row's first cells."""


class ColumnsResult(Schema):
    """How a table is read."""

    n_rows: int
    """The number of observations, including those with missing values and those in `doubtful_rows`."""
    columns: list[ColumnSummary]
    """The columns that have names."""
    format: str
    """The table's format: `text`, `workbook`, `parquet`, `arrow`, `stata`, `spss` or `records`."""
    header: bool
    """Whether the table has a header. If its first row is data, a fit needs `header` set to false."""
    encoding: str | None = None
    """The encoding in which a text `file` was read."""
    delimiter: str | None = None
    """What separates the cells, in text that has several columns. A space stands for any gap."""
    decimal: str | None = None
    """The decimal mark, `point` or `comma`, if the table's text shows one."""
    sheet: str | None = None
    """The sheet that was read."""
    sheets: list[str]
    """The names of all of a workbook's sheets."""
    rows_left_out: list[RowLeftOut]
    """The first 1,000 rows that are not observations."""
    doubtful_rows: list[int]
    """The rows that a fit would ask about. They are numbered as in `exclude_rows`."""
    warnings: list[Note]
    """What a fit would say about how the table was read."""
