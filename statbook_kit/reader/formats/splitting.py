"""Splits the lines below a header into cells. Each row keeps the number of its line.

Arrow splits a long text several times faster than Python's csv module, but takes only rows of one width, and needs 5 kB
for each column. So the csv module splits the other rows, and all of a text that is short or very wide.
"""

import _csv
import csv
import io
import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from statbook_kit.arrays import Indices
from statbook_kit.errors import InputError
from statbook_kit.reader.cells.grid import TEXT, Cells, Origin, joined
from statbook_kit.reader.cells.numbers import is_number
from statbook_kit.reader.cells.scanning import containing, matches
from statbook_kit.reader.thresholds import BATCH_CELLS, FEW_LINES, MANY_COLUMNS, MOST_UNEVEN_ROWS

_BREAK = r"\r\n?|\n"
# Arrow reserves a whole block for each column, and then gives most of it back. In glibc's heap that leaves holes,
# which huge pages make resident: gigabytes, for a thousand columns.
_POOL = pa.mimalloc_memory_pool() if "mimalloc" in pa.supported_memory_backends() else None


def lines_of(data: bytes, encoding: str = "utf-8") -> io.TextIOWrapper:
    """Decode lines only as they are asked for, each with its own ending."""
    return io.TextIOWrapper(io.BytesIO(data), encoding, newline="")


def csv_rows(lines: Iterable[str], separator: str) -> "_csv.Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")


def split_rows(body: bytes, lines: range, separator: str, width: int, names: list[str], origin: Origin) -> Cells:
    """`lines` are those of `body`, and `width` is the number of cells in most rows. Others are cut or padded."""
    n_columns = max(width, len(names))
    try:
        if len(lines) > FEW_LINES and width < MANY_COLUMNS:
            even, set_aside = _split_by_arrow(body, separator, width)
            rest: Iterable[list[str]] = (next(csv_rows([row], separator)) for row in set_aside.values())
        else:
            even, set_aside, rest = [], {}, csv_rows(lines_of(body), separator)
        others, other_counts, spills = _packed(rest, n_columns)
    except (pa.ArrowInvalid, csv.Error):
        detail = f"The text can't be split into rows of {width} cells. Look for a quote that is not closed"
        detail += f" or a cell of over {csv.field_size_limit():,} characters, or choose another separator."
        raise InputError(detail, origin.field, code="uneven_rows") from None
    n_rows = sum(map(len, even)) // width + len(other_counts)
    other_rows = np.array(list(set_aside) or range(len(other_counts)), dtype=np.intp)
    text, counts = _in_order(even, others, other_rows, n_columns, n_rows), np.full(n_rows, width)
    counts[other_rows] = other_counts
    numbers = np.arange(lines.start, lines.start + n_rows)
    if b'"' in body:
        numbers += _breaks_above(text, numbers, separator, min(width, len(names)), origin)
        text = _without_late_quotes(text)
    # A row is uneven if it stops short of a named column, or has something beyond the header's last cell.
    is_uneven = counts < max((at + 1 for at, name in enumerate(names) if name), default=0)
    if n_columns > len(names):
        is_uneven |= matches(text[len(names) * n_rows :], r"\S").reshape(n_columns - len(names), n_rows).any(axis=0)
    is_uneven[other_rows[spills]] = True
    uneven = dict(zip(np.flatnonzero(is_uneven).tolist(), counts[is_uneven].tolist(), strict=True))
    typed = np.broadcast_to(np.nan, (len(names), n_rows))
    return Cells(origin, names, numbers, typed, text[: typed.size], np.arange(len(names)), uneven=uneven)


def _split_by_arrow(body: bytes, separator: str, width: int) -> tuple[list[pa.Array], dict[int, str]]:
    """Return the rows that have `width` cells, column after column in pieces, and the text of each other row."""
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
        memory_pool=_POOL,
    )
    return [piece for column in table.columns for piece in column.chunks], others


def _packed(rows: Iterable[list[str]], n_columns: int) -> tuple[pa.Array, list[int], list[int]]:
    """Return `n_columns` cells for one row after another, how many each had, and the rows that lost something."""
    pieces, pending, counts, spills = list[pa.Array](), list[str](), list[int](), list[int]()
    for cells in rows:
        counts.append(len(cells) or n_columns)  # an empty line is not uneven
        if len(cells) != n_columns:
            if "".join(cells[n_columns:]).strip():
                spills.append(len(counts) - 1)
            cells = cells[:n_columns] + [""] * (n_columns - len(cells))
        pending += cells
        if len(pending) > BATCH_CELLS:  # Python's strings take several times the memory
            pieces.append(pa.array([cell or None for cell in pending], TEXT))
            pending.clear()
    return joined([*pieces, pa.array([cell or None for cell in pending], TEXT)]), counts, spills


def _in_order(even: list[pa.Array], others: pa.Array, other_rows: Indices, n_columns: int, n_rows: int) -> pa.Array:
    """Return all the cells, column after column, with the other rows in their places among the even ones."""
    places = np.arange(len(others)).reshape(-1, n_columns).T
    if not even:
        return others.take(places.ravel())
    n_even = n_columns * n_rows - len(others)
    text = joined([*even, pa.nulls(n_even - sum(map(len, even)), TEXT), others])
    if not len(others):
        return text
    source = np.empty((n_columns, n_rows), np.intp)
    source[:, np.delete(np.arange(n_rows), other_rows)] = np.arange(n_even).reshape(n_columns, -1)
    source[:, other_rows] = n_even + places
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
    """Tell swallowed rows from prose: each has a row's separators, with numbers between them."""
    counts = [line.count(separator) for line in re.split(_BREAK, cell)[1:] if line.strip()]
    is_whole_rows = cell.count(separator) == (width - 1) * len(counts)  # from a quote to the next in its column
    if not counts or not (is_whole_rows or 2 * sum(count in (width - 1, width) for count in counts) >= len(counts)):
        return False
    pieces = (piece.strip() for line in cell.splitlines()[:5] for piece in line.split(separator))
    return sum(map(is_number, pieces)) > (width > 3)  # prose may well have one year between commas


def _without_late_quotes(text: pa.Array) -> pa.Array:
    """Arrow does not take a quote after a space as one."""
    if not containing(text, '"').any():
        return text
    return pc.replace_substring_regex(text, r'^ +"(.*)" *$', r"\1")
