"""The lines below a header as cells. Each row keeps the number of its line.

Arrow splits a long text, but takes only rows of one width. Python's csv module splits the others, and a short text.
"""

import _csv
import csv
import io
import re
from collections.abc import Iterable
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from statbook_kit.arrays import Indices
from statbook_kit.errors import InputError
from statbook_kit.reader.cells.grid import TEXT, Cells, Origin, joined
from statbook_kit.reader.cells.numbers import is_number
from statbook_kit.reader.cells.scanning import containing, matches
from statbook_kit.reader.cells.thresholds import FEW_LINES, MOST_UNEVEN_ROWS

_BREAK = r"\r\n?|\n"


def csv_rows(lines: Iterable[str], separator: str) -> "_csv.Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")


def split_rows(body: bytes, lines: range, separator: str, width: int, names: list[str], origin: Origin) -> Cells:
    """`lines` are those of `body`, and `width` is the number of cells in most rows. Others are cut or padded."""
    try:
        if len(lines) <= FEW_LINES:
            even = list[pa.Array]()
            others = dict(enumerate(csv_rows(io.StringIO(body.decode(), newline=""), separator)))
        else:
            even, others = _split_by_arrow(body, separator, width)
    except (pa.ArrowInvalid, csv.Error):
        detail = f"{origin.field} can't be split into rows of {width} cells. Look for a quote that is not closed"
        detail += f" or a cell of over {csv.field_size_limit():,} characters, or set delimiter."
        raise InputError(detail, origin.field, code="uneven_rows") from None
    n_even, n_columns = sum(map(len, even)) // width, max(width, len(names))
    n_rows = n_even + len(others)
    text = _in_order(even, n_even, others, n_columns)
    counts = np.full(n_rows, width)
    counts[list(others)] = [len(cells) or n_columns for cells in others.values()]  # an empty line is not uneven
    numbers = np.arange(lines.start, lines.start + n_rows)
    if b'"' in body:
        numbers += _breaks_above(text, numbers, separator, min(width, len(names)), origin)
        text = _without_late_quotes(text)
    # A row is uneven if it stops short of a named column, or has something beyond the header's last cell.
    is_uneven = counts < max((at + 1 for at, name in enumerate(names) if name), default=0)
    if n_columns > len(names):
        is_uneven |= matches(text[len(names) * n_rows :], r"\S").reshape(n_columns - len(names), n_rows).any(axis=0)
    for row in np.flatnonzero(counts > n_columns).tolist():
        is_uneven[row] |= bool("".join(others[row][n_columns:]).strip())
    uneven = dict(zip(np.flatnonzero(is_uneven).tolist(), counts[is_uneven].tolist(), strict=True))
    typed = np.broadcast_to(np.nan, (len(names), n_rows))
    return Cells(origin, names, numbers, typed, text[: typed.size], np.arange(len(names)), uneven=uneven)


def _split_by_arrow(body: bytes, separator: str, width: int) -> tuple[list[pa.Array], dict[int, list[str]]]:
    """Return the rows that have `width` cells, column after column in pieces, and the cells of each other row."""
    others = dict[int, str]()

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        others[row.number - 1] = row.text
        return "skip" if len(others) <= MOST_UNEVEN_ROWS else "error"

    # Arrow is quickest on blocks that stay in the cache, but each must have the end of a row in it.
    size, has_quotes = max(2**20, 4000 * width), b'"' in body
    if has_quotes or any(body.find(b"\n", start, start + size) < 0 for start in range(0, len(body) - size, size)):
        size = len(body) + 1
    table = arrow_csv.read_csv(
        pa.py_buffer(body),
        arrow_csv.ReadOptions(column_names=list(map(str, range(width))), use_threads=False, block_size=size),
        arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=has_quotes, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        arrow_csv.ConvertOptions(
            default_column_type=TEXT, null_values=[""], strings_can_be_null=True, check_utf8=False
        ),
    )
    cells = {row: next(csv_rows(io.StringIO(text, newline=""), separator), []) for row, text in others.items()}
    return [piece for column in table.columns for piece in column.chunks], cells


def _in_order(even: list[pa.Array], n_even: int, others: dict[int, list[str]], n_columns: int) -> pa.Array:
    """Return all the cells, column after column, with the other rows in their places among the even ones."""
    pieces = [*even, pa.nulls(n_columns * n_even - sum(map(len, even)), TEXT)]
    if not others:
        return joined(pieces)
    columns = zip(range(n_columns), zip_longest(*others.values()), strict=False)
    added = [cell or None for _, cells in columns for cell in cells]
    text = joined([*pieces, pa.array(added, TEXT), pa.nulls(n_columns * len(others) - len(added), TEXT)])
    if not n_even:
        return text
    places, source = np.arange(len(text)), np.empty((n_columns, n_even + len(others)), np.intp)
    source[:, np.delete(np.arange(source.shape[1]), list(others))] = places[: n_columns * n_even].reshape(n_columns, -1)
    source[:, list(others)] = places[n_columns * n_even :].reshape(n_columns, -1)
    return text.take(source.ravel())


def _breaks_above(text: pa.Array, lines: Indices, separator: str, width: int, origin: Origin) -> Indices:
    """Count the line breaks inside the cells above each row. A cell that has swallowed rows is refused."""
    breaks = np.zeros(len(lines), dtype=np.intp)
    broken = np.flatnonzero(containing(text, "\r\n"))
    if not len(broken):
        return breaks
    rows, cells = broken % len(lines), text.take(broken)
    np.add.at(breaks, rows, pc.count_substring_regex(cells, _BREAK).to_numpy())
    above = np.cumsum(breaks) - breaks
    for row, cell in sorted(zip(rows.tolist(), cells.to_pylist(), strict=True)):
        if _holds_rows(cell, separator, width):
            detail = f"A quote on line {lines[row] + above[row]} is not closed, and swallows the rows below it."
            remedy = 'Remove it, or write the cell in quotes with its own doubled ("").'
            raise InputError(f"{detail} {remedy}", origin.field, code="uneven_rows")
    return above


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    """Whether a cell's later lines have about a row's worth of separators, and numbers between them."""
    later = [line for line in re.split(_BREAK, cell)[1:] if line.strip()]
    if not later or cell.count(separator) < (width - 1) * max(len(later) / 2, 1):
        return False
    pieces = (piece.strip() for line in cell.splitlines()[:5] for piece in line.split(separator))
    return any(map(is_number, pieces))


def _without_late_quotes(text: pa.Array) -> pa.Array:
    """Arrow does not take a quote after a space as one."""
    if not containing(text, '"').any():
        return text
    return pc.replace_substring_regex(text, r'^ +"(.*)" *$', r"\1")
