"""The fields in which a request sends a table, and reading the table from them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from statbook_kit.errors import InputError, refuse_given
from statbook_kit.http.limits import Limits
from statbook_kit.http.records import RecordList
from statbook_kit.http.schemas import BodySchema, Items, Name, Upload

if TYPE_CHECKING:  # the reader is imported on first use, since Arrow adds to start-up time and memory
    from statbook_kit.reader.table import Table

TABLE_FORMS = ("records", "csv", "file")
_COLUMN_LISTS = {"targets", "features", "exclude", "categorical", "numeric"}
_TABLE_FIELDS = _COLUMN_LISTS | {"missing", "decimal", "keep_all_rows", "exclude_rows"}
_FIELDS_OF_FORM = {
    "x": {"y", "y_matrix", "feature_names", "target_names", "exclude_rows"},
    "records": _TABLE_FIELDS,
    "csv": _TABLE_FIELDS | {"delimiter", "header", "lines"},
    "file": _TABLE_FIELDS | {"delimiter", "header", "lines", "encoding", "sheet"},
    "blocks": {"feature_names", "target_names"},
}
_ALL_FIELDS = sorted(set.union(*_FIELDS_OF_FORM.values()))


class TableData(BodySchema):
    records: RecordList | None = None
    """A table as one object for each row. Cells are numbers, text or null."""
    csv: str | None = None
    """A table as the text of a file, or as cells pasted from a spreadsheet."""
    file: Upload | None = None
    """A table as a file: delimited text, a workbook (xlsx, xls, ods), Parquet, Arrow, Stata or SPSS, or one of those
    alone in a gzip or zip. In JSON, send its bytes in base64."""
    encoding: str | None = Field(None, max_length=40)
    """The encoding of a text, Stata or SPSS `file`, such as utf-8, cp1252 or gbk. By default it is found."""
    sheet: Name | None = None
    """The sheet of a workbook to read. By default it is the first that is visible."""
    delimiter: str | None = Field(None, pattern=r"^[,;|\t ]$")
    """The separator of cells in text: a comma, semicolon, bar, tab, or a space for any gap. By default it is found."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark in a table's text. By default it is found from the cells."""
    missing: Items[str] | None = None
    """The cells that mean a missing value, as an empty one always does. By default they are null, NA, N/A, #N/A,
    #NULL!, NaN, `.` and `..`."""
    numeric: Items[Name] | None = None
    """The columns to take as the numbers that are stored, whatever their labels, and even if some are like 999."""
    header: bool | None = None
    """Whether the text or sheet has a header. Without one, the columns are named column1, column2 and so on.
    By default this is found from the first rows."""
    keep_all_rows: bool | None = None
    """If true, every row that holds numbers is an observation, even one that looks like a summary or a further
    header. By default it is false."""
    exclude_rows: Items[Annotated[int, Field(ge=0, lt=2**31)]] | None = None
    """The rows to leave out. They count from 0 over the rows of data, as in `outlying_rows` and `dropped_rows`."""
    lines: str | None = Field(None, max_length=40, examples=["31:41"])
    """The part of a text or sheet to read, as first:last, starting at the header. The numbers are those that an editor
    or a spreadsheet shows. Leave out the last to read to the end. By default all of it is read."""


def table(body: TableData, limits: Limits, wanted: Sequence[str] = (), **leniency: bool) -> "Table":
    """`wanted` are names that the header should have. `leniency` is those flags of `Reading` that a route sets."""
    from statbook_kit.reader.cells.grid import Origin, Reading
    from statbook_kit.reader.formats.records_reader import read_records
    from statbook_kit.reader.formats.text_reader import read_text

    reading = Reading(
        wanted=wanted,
        delimiter=body.delimiter,
        decimal=body.decimal,
        missing=body.missing,
        numeric=body.numeric or (),
        header=body.header,
        exclude_rows=body.exclude_rows or (),
        test_rows=() if (test_rows := getattr(body, "test_rows", None)) is None else list(test_rows),
        lines=body.lines,
        max_cells=limits.max_cells,
        max_bytes=limits.max_body_bytes,
        **{"keep_all_rows": bool(body.keep_all_rows)} | leniency,
    )
    if body.file is not None:
        from statbook_kit.reader.formats.file_reader import read_file

        return read_file(body.file, reading, body.encoding, body.sheet)
    if body.csv is not None:
        return read_text(body.csv, reading, Origin("csv", "text"))
    assert body.records is not None
    return read_records(body.records, reading)


def form_of(body: TableData, lists: Sequence[str] = ()) -> str:
    """Return the data's form, and refuse the fields of the others. `lists` are an operation's own forms."""
    fields = vars(body)
    known = [form for form in (*lists, *_FIELDS_OF_FORM) if form in fields]
    forms = [form for form in known if fields[form] is not None]
    if len(forms) != 1:
        choices = ", ".join(known)
        found = f"It has {' and '.join(forms)}." if forms else "It has none, or an empty one."
        raise InputError(f"The request needs its data in exactly one of {choices}. {found}", *(forms[1:2] or lists[:1]))
    foreign = {name: fields.get(name) for name in _ALL_FIELDS if name not in _FIELDS_OF_FORM.get(forms[0], ())}
    refuse_given(f"to data sent as {forms[0]}", **foreign)
    return forms[0]
