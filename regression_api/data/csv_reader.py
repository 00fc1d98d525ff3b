"""CSV text or pasted cells as a table. CleverCSV finds the separator, and Arrow splits the cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from core_kit.errors import InputError
from regression_api.data.column import Column, DecimalMark
from regression_api.data.header import Row, find_header
from regression_api.data.table import Table

_DELIMITERS = ",;\t|"
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?")
_ONE_COLUMN = re.compile(r"[^,;|\t\n]+(\n(-?[\d.]+,\d+|-?\d+))+")
_DIALECT_LINES = 20
_HEAD_ROWS, _HEAD_CHARACTERS = 60, 1_000_000
_MOST_EMPTY_ROWS = 1_100_000  # a spreadsheet's full height


def read_csv(
    text: str, wanted: Sequence[str] = (), delimiter: str | None = None, decimal: DecimalMark | None = None
) -> Table:
    """`wanted` are names that the header should have."""
    text = text.removeprefix("\ufeff")
    if "\x00" in text[:1000]:
        raise InputError("csv holds NUL characters, as UTF-16 or a workbook does. Save it as CSV in UTF-8.", "csv")
    delimiter = delimiter or _find_delimiter(text)
    head = _head(text, delimiter)
    at = find_header(head, wanted)
    names, below = head[at].cells, head[at + 1 :]
    width = Counter(len(row.cells) for row in below).most_common(1)[0][0] if below else len(names)
    cells = _split(text[head[at].end :], delimiter, width) if below else []
    if any(names[width:]) or not all(_blank(column).all() for column in cells[len(names) :]):
        detail = f"The header has {len(names)} cells, but the rows have {width}."
        raise InputError(f"{detail} Name every column, quote cells that hold the separator, or set delimiter.", "csv")
    columns = [Column(name, column) for name, column in zip(names, cells, strict=False)]
    return Table(columns, len(cells[0]) if cells else 0, "csv", decimal, delimiter)


def _find_delimiter(text: str) -> str:
    lines = [line[0].rstrip("\r\n")[:300] for line in islice(_LINE.finditer(text), _HEAD_ROWS)]
    lines = [line for line in lines if line.strip(_DELIMITERS + ' "')]
    sample = "\n".join(lines[:_DIALECT_LINES])
    if _ONE_COLUMN.fullmatch(sample):  # its commas are decimal marks
        return ";"
    present = [delimiter for delimiter in _DELIMITERS if delimiter in sample]
    if len(present) < 2:
        return present[0] if present else ","
    dialect = clevercsv.Detector().detect(sample, delimiters=present, method="consistency")
    if dialect is None or not dialect.delimiter:
        raise InputError("The separator between cells is unclear. Set delimiter.", "csv")
    return dialect.delimiter


def _head(text: str, delimiter: str) -> list[Row]:
    """The first rows that are not empty."""
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for line in islice(_LINE.finditer(text), 10_000):
            end = line.end()
            yield line[0]

    rows = list[Row]()
    try:
        for cells in csv.reader(lines(), delimiter=delimiter):
            if (row := Row(list(map(_bare, cells)), end)).filled:
                rows.append(row)
            if len(rows) == _HEAD_ROWS or (end > _HEAD_CHARACTERS and len(rows) > 10):
                break
    except csv.Error:
        raise InputError("A cell near the top of csv never ends. Look for a quote that is not closed.", "csv") from None
    if not rows:
        raise InputError("csv is empty. Send a header row and the data.", "csv")
    return rows


def _bare(cell: str) -> str:
    """A quote after a space was not taken as one."""
    return cell.strip().removeprefix('"').removesuffix('"') if cell.startswith(" ") else cell.strip()


def _split(body: str, delimiter: str, width: int) -> list[pa.Array]:
    """Columns of strings, without the empty rows."""
    uneven, empty_rows = list[arrow_csv.InvalidRow](), 0

    def on_uneven_row(row: arrow_csv.InvalidRow) -> str:
        nonlocal empty_rows
        if row.text.strip(delimiter + ' \t"') or empty_rows > _MOST_EMPTY_ROWS:
            uneven.append(row)
            return "error"
        empty_rows += 1
        return "skip"

    data, names = body.encode(), list(map(str, range(width)))
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(data),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, invalid_row_handler=on_uneven_row),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        if not uneven:
            raise InputError("csv can't be split into rows. Look for a quote that is not closed.", "csv") from None
        detail = f"Line {uneven[0].number} below the header has {uneven[0].actual_columns} cells, not {width}."
        remedy = "Remove notes, fill short rows, and quote cells that hold the separator."
        raise InputError(f"{detail} {remedy}", "csv") from None
    columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    _check_quotes(data, columns, delimiter)
    empty = np.flatnonzero(_blank(columns[0]))
    for column in columns[1:]:
        empty = empty[_blank(column.take(empty))] if len(empty) else empty
    if not len(empty):
        return columns
    kept = pa.array(np.delete(np.arange(table.num_rows), empty))
    return [column.take(kept) for column in columns]


def _check_quotes(data: bytes, columns: list[pa.Array], delimiter: str) -> None:
    """A quote left open in the last column swallows the rows below it without changing the number of cells."""
    if b'"' in data and len(columns) > 1:
        swallowed = pc.and_(
            pc.match_substring_regex(columns[-1], r"[\r\n]"),
            pc.greater_equal(pc.count_substring(columns[-1], delimiter), len(columns) - 1),
        )
        if (row := pc.index(swallowed, True).as_py()) >= 0 and data.count(b'"') % 2:
            raise InputError(f"Line {row + 1} below the header opens a quote that is not closed. Close it.", "csv")


def _blank(cells: pa.Array) -> np.ndarray:
    return pc.equal(pc.utf8_trim_whitespace(cells), "").fill_null(True).to_numpy(zero_copy_only=False)
