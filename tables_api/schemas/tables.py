"""The requests and responses of the tables."""

from typing import Annotated

from pydantic import Field

from statbook_kit.arrays import Floats
from statbook_kit.http.arrays import Array
from statbook_kit.http.schemas import QuerySchema, Schema
from tables_api.core.tables.render import TRUSTED_DIGITS, Format
from tables_api.schemas import fields


@fields.table_parameters
class TableQuery(QuerySchema):
    digits: int | None = Field(None, ge=0, le=TRUSTED_DIGITS)
    """The number of decimals to show. By default it is that of the printed table."""


class TableTextQuery(TableQuery):
    format: Format = Field("plain", examples=["markdown"])
    """The format in which to write the table."""


class Table(Schema):
    """A table's cells and captions."""

    name: str
    """The table's name in `/v1/tables/{name}`."""
    title: str
    """The title says what the table holds."""
    row_heading: str
    """This heading says what the rows are."""
    column_heading: str
    """This heading says what the columns are."""
    note: str
    """The note says how to read the table, and where printed tables differ."""
    row_labels: list[str]
    """A label for each row of `values`."""
    column_labels: list[str]
    """A label for each column of `values`."""
    values: Annotated[Floats, Array(ndim=2, nullable=True)]
    """The cells, unrounded. A cell is null where there are too few observations for a critical value to exist."""
    digits: int
    """The number of decimals to show."""
