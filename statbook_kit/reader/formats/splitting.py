"""The lines below a header as cells. Arrow splits them, and each row keeps the number of its line."""

import csv
import io
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from statbook_kit.arrays import Indices
from statbook_kit.counting import count_of
from statbook_kit.errors import InputError
from statbook_kit.reader.cells.grid import TEXT, Cells, Origin, joined
from statbook_kit.reader.cells.numbers import is_number
from statbook_kit.reader.cells.scanning import containing, matches

_BREAK = r"\r\n?|\n"
_LINE_FEED = re.compile(b"\n")
_MOST_UNEVEN_ROWS = 1_100_000  # a spreadsheet's full height


def split_rows(
    body: memoryview, separator: str, width: int, names: list[str], first_line: int, origin: Origin
) -> Cells:
    """`width` is the number of cells in most rows. The others are cut or padded, and listed as uneven."""
    has_quotes = count_of('"', body) > 0
    even, others = _split(body, separator, width, has_quotes, origin)
    n_even, n_columns = sum(map(len, even)) // width, max(width, len(names))
    n_rows = n_even + len(others)
    text = joined([*even, pa.nulls((n_columns - width) * n_even, TEXT)])
    counts = np.full(n_rows, width)
    if others:
        text = _with_rows(text, n_columns, n_even, others)
        counts[list(others)] = list(map(len, others.values()))
    lines = np.arange(first_line, first_line + n_rows)
    if has_quotes:
        lines += _breaks_above(text, lines, separator, min(width, len(names)), origin)
        text = _without_late_quotes(text)
    # A row is uneven if it stops short of a named column, or has something beyond the header's last cell.
    named = max((at + 1 for at, name in enumerate(names) if name), default=0)
    is_uneven = counts < named
    for position in range(len(names), n_columns):
        is_uneven |= matches(text[position * n_rows : (position + 1) * n_rows], r"\S")
    is_uneven[[row for row, cells in others.items() if "".join(cells[n_columns:]).strip()]] = True
    uneven = dict(zip(np.flatnonzero(is_uneven).tolist(), counts[is_uneven].tolist(), strict=True))
    typed = np.broadcast_to(np.nan, (len(names), n_rows))
    return Cells(origin, names, lines, typed, text[: typed.size], np.arange(len(names)), uneven=uneven)


def _split(
    body: memoryview, separator: str, width: int, has_quotes: bool, origin: Origin
) -> tuple[list[pa.Array], dict[int, list[str]]]:
    """The rows that have `width` cells, column after column in pieces, and the cells of each other row."""
    others = dict[int, str]()

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        others[row.number - 1] = row.text
        return "skip" if len(others) <= _MOST_UNEVEN_ROWS else "error"

    if not body:
        return [], {}
    names, block_size = list(map(str, range(width))), len(body) + 1 if has_quotes else _block_size(body, width)
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(body),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, TEXT), null_values=[""], strings_can_be_null=True, check_utf8=False
            ),
        )
        cells = {row: next(csv.reader(io.StringIO(text), delimiter=separator), []) for row, text in others.items()}
    except (pa.ArrowInvalid, csv.Error):
        detail = f"{origin.field} can't be split into rows of {width} cells."
        raise InputError(f"{detail} Look for a quote that is not closed, or set delimiter.", origin.field) from None
    return [piece for column in table.columns for piece in column.chunks], cells


def _block_size(body: memoryview, width: int) -> int:
    """Arrow is quickest on blocks that stay in the cache, but each must have the end of a line in it."""
    size = max(2**20, 4000 * width)
    is_enough = all(_LINE_FEED.search(body, start, start + size) for start in range(0, len(body) - size, size))
    return size if is_enough else len(body) + 1


def _with_rows(text: pa.Array, n_columns: int, n_even: int, others: dict[int, list[str]]) -> pa.Array:
    """`text` with the other rows put back in their places."""
    added = [cell or None for cells in others.values() for cell in cells[:n_columns]]
    source = np.full((n_columns, n_even + len(others)), len(text) + len(added))  # the null at the very end
    source[:, np.delete(np.arange(source.shape[1]), list(others))] = np.arange(len(text)).reshape(n_columns, n_even)
    lengths = np.array([min(len(cells), n_columns) for cells in others.values()])
    positions = np.arange(len(added)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    source[positions, np.repeat(list(others), lengths)] = len(text) + np.arange(len(added))
    return joined([text, pa.array([*added, None], TEXT)]).take(source.ravel())


def _breaks_above(text: pa.Array, lines: Indices, separator: str, width: int, origin: Origin) -> Indices:
    """The number of line breaks inside the cells above each row. A cell that has swallowed rows is refused."""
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
            raise InputError(
                f'{detail} Remove it, or write the cell in quotes with its own doubled ("").', origin.field
            )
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
