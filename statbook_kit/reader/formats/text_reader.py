"""Reads delimited text, or cells pasted from a spreadsheet, as a table."""

import codecs
import csv
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np

from statbook_kit.errors import InputError, Remedy
from statbook_kit.names import Names
from statbook_kit.reader.cells.grid import Cells, Origin, Reading, check_size, too_large
from statbook_kit.reader.cells.numbers import is_number
from statbook_kit.reader.formats.header import Row, find_header
from statbook_kit.reader.formats.separator import close_gaps, find_separator
from statbook_kit.reader.formats.splitting import csv_rows, lines_of, split_rows
from statbook_kit.reader.rows.observations import tabulate
from statbook_kit.reader.table import Table
from statbook_kit.reader.thresholds import SEPARATOR_LINES, TOP_CELLS, TOP_ROWS

_MOST_TOP_LINES = 10_000  # empty ones included
_NO_SEPARATOR = "\x1f"
_SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "|": "bars", "\t": "tabs", " ": "spaces"}


def read_text(text: str | bytes, reading: Reading, origin: Origin) -> Table:
    """Bytes must be valid UTF-8."""
    data = text.encode(errors="replace") if isinstance(text, str) else text
    if b"\x00" in data[:1000]:
        remedy = "Upload the file itself." if origin.field == "csv" else "Save it again, or choose its encoding."
        detail = f"The text holds NUL characters, as UTF-16 or a workbook does. {remedy}"
        raise InputError(detail, origin.field, code="wrong_encoding")
    span = reading.span()
    data = data.removeprefix(codecs.BOM_UTF8)
    if reading.lines is not None:
        data = data[_end_of(data, span.start - 1) : _end_of(data, span.stop - 1)]
    data = data.rstrip(b"\r\n\x1a")  # DOS ends a file with 1A
    delimiter = reading.delimiter or find_separator(_first_lines(data), reading)
    try:
        return tabulate(_cells(data, span.start, reading, replace(origin, delimiter=delimiter)), reading)
    except InputError as error:
        if error.code == "uneven_rows" and (found := _other_delimiter(data, reading)):
            error.remedies.append(found)
        raise


def _other_delimiter(data: bytes, reading: Reading) -> Remedy | None:
    """Offer the delimiter that the text shows, if the caller gave another."""
    found = reading.delimiter and find_separator(_first_lines(data), reading)
    if not found or found == reading.delimiter:
        return None
    return Remedy(f"Separate the cells at {_SEPARATOR_NAMES[found]}", {"delimiter": found})


def _cells(data: bytes, first_line: int, reading: Reading, origin: Origin) -> Cells:
    separator = origin.delimiter or _NO_SEPARATOR
    line_count = max(data.count(b"\n"), data.count(b"\r") if b"\r" in data else 0) + 1
    check_size(line_count, 1, reading.max_cells, origin.field)
    if len(data) > reading.max_cells and _count_separators(data, separator) > reading.max_cells:
        raise too_large("The number of cells in the text is", reading.max_cells, origin.field)
    if separator == " ":
        data, separator = close_gaps(data.splitlines())

    top = _top_rows(data, separator, first_line, origin)
    header = find_header(top, reading, origin)
    is_one_cell = len(header.names) == 1 and any(Names(header.names).position(name) is None for name in reading.wanted)
    if is_one_cell and _other_delimiter(data, reading):
        detail = f"The delimiter {origin.delimiter!r} leaves the header as one cell. Correct it, or leave it out."
        raise InputError(detail, "delimiter", code="uneven_rows")
    below = [row for row in top if row.line > header.last_line]
    widths = Counter(len(row.stored) for row in below)
    if len(widths) > 1:  # notes may outnumber the rows of data
        widths = Counter(len(row.cells) for row in below if any(map(is_number, row.cells[:20]))) or widths
    width, names = max(widths, key=widths.__getitem__, default=len(header.names)), header.names
    lines = range(max(header.last_line + 1, first_line), first_line + line_count)
    body = data[_end_of(data, lines.start - first_line) :]
    if width == len(names) + 1 and _has_row_names(below, width, body[:1] == data[:1] == b'"', separator):
        names = ["", *names]
    elif width == len(names) - 1 and names[0] == "#":  # as numpy writes a header
        names = names[1:]
    del top, below  # in a wide table they are large
    check_size(len(lines), max(width, len(names)), reading.max_cells, origin.field)
    return replace(split_rows(body, lines, separator, width, names, header.origin), titles=header.titles)


def _end_of(data: bytes, n_lines: int) -> int:
    """Find where the first `n_lines` lines end. In Latin-1, each byte is one character."""
    return sum(map(len, islice(lines_of(data, "latin-1"), n_lines)))


def _first_lines(data: bytes) -> list[str]:
    """Return the first lines that hold more than separators."""
    filled = (line.rstrip("\r\n") for line in islice(lines_of(data), _MOST_TOP_LINES) if line.strip(' \t,;|"\r\n'))
    return list(islice(filled, SEPARATOR_LINES)) or [","]


def _count_separators(data: bytes, separator: str) -> int:
    if separator != " ":
        return data.count(separator.encode())
    is_gap = np.frombuffer(data, np.uint8) <= ord(" ")
    return int(np.count_nonzero(is_gap[1:] > is_gap[:-1]))


def _top_rows(data: bytes, separator: str, first_line: int, origin: Origin) -> list[Row]:
    """Return the first rows that are not empty."""
    rows, line, n_cells = list[Row](), first_line, 0
    reader = csv_rows(islice(lines_of(data), _MOST_TOP_LINES), separator)
    try:
        for cells in reader:
            if "".join(cells).strip():
                rows.append(Row(cells, len(cells) - cells.count(""), line, first_line + reader.line_num - 1))
            line = first_line + reader.line_num
            if (n_cells := n_cells + len(cells)) > TOP_CELLS:
                check_size(1, len(cells), np.inf, origin.field)
            if len(rows) == TOP_ROWS or (n_cells > TOP_CELLS and len(rows) > 8):
                break
    except csv.Error:
        detail = f"A cell on line {line} has over {csv.field_size_limit():,} characters."
        remedy = "Shorten it, or close the quote that opens it."
        raise InputError(f"{detail} {remedy}", origin.field, code="uneven_rows") from None
    return rows


def _has_row_names(rows: list[Row], width: int, quoted: bool, separator: str) -> bool:
    """R's write.table starts each row with a name of its own, which has no cell in the header."""
    full = [row.cells for row in rows if len(row.cells) == width]
    firsts = [cells[0] for cells in full]
    if len(set(firsts)) < len(firsts) or not any(cells[-1] for cells in full):
        return False
    return quoted or (separator in " \t" and (all(map(str.isdigit, firsts)) or not any(map(is_number, firsts))))
