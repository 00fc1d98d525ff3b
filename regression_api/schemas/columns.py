"""How a table is read: the request and its response."""

from api_kit.schemas import Schema
from regression_api.schemas.data import TableData
from regression_api.schemas.examples import CSV, example


class ColumnsRequest(TableData):
    """Send `records` or `csv`."""

    model_config = example(csv=CSV)


class ColumnSummary(Schema):
    """How one column is read."""

    name: str
    """Its name."""
    kind: str
    """`number` or `category`, which fits use; `identifier` or `empty`, which they leave out; or `mixed`, an error."""
    missing: int
    """The number of its cells that are missing."""


class ColumnsResult(Schema):
    """How a table is read."""

    n_rows: int
    """The number of non-empty data rows."""
    columns: list[ColumnSummary]
    """The columns that have names."""
