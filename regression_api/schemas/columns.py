"""How a table is read: the request and its response."""

from regression_api.schemas.examples import CSV, example
from statbook_kit.http.schemas import Note, Schema
from statbook_kit.http.table_data import TableData


class ColumnsRequest(TableData):
    """Send `records`, `csv` or `file`."""

    model_config = example(csv=CSV)


class ColumnSummary(Schema):
    """How one column is read."""

    name: str
    """Its name."""
    kind: str
    """`number` or `category`, which fits use; `identifier` or `empty`, which they leave out; or `mixed`, an error."""
    missing: int
    """The number of its cells that are missing."""
    used: bool
    """Whether a fit would take it as a feature by default, if it is not the target."""
    why_unused: str | None = None
    """If not, why: it "is empty in most rows", for example."""
    preview: list[str]
    """Its first five observations as they were read: numbers in their shortest form, and "" for a missing value."""


class RowLeftOut(Schema):
    """A row that is not an observation."""

    line: int
    """Its line in the text or row in the sheet, from 1. In `records`, Parquet and Arrow, its row from 0."""
    reason: str
    """What it is: a title, a total or a note, for example."""
    text: str
    """Its first cells."""


class ColumnsResult(Schema):
    """How a table is read."""

    n_rows: int
    """The number of observations, those with missing values included."""
    columns: list[ColumnSummary]
    """The columns that have names."""
    format: str
    """`text`, `workbook`, `parquet`, `arrow` or `records`."""
    header: bool
    """False if the first row is data. A fit then needs `header` set to false."""
    encoding: str | None = None
    """Of a text `file`."""
    delimiter: str | None = None
    """Of text with several columns. A space stands for any gap."""
    decimal: str | None = None
    """`point` or `comma`, if the table's text shows one."""
    sheet: str | None = None
    """The sheet that was read."""
    sheets: list[str]
    """All of a workbook's sheets."""
    rows_left_out: list[RowLeftOut]
    """The first 1,000 rows that are not observations."""
    warnings: list[Note]
    """What a fit would say about how the table was read."""
