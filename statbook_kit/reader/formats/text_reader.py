"""Delimited text, or cells pasted from a spreadsheet, as a table."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from statbook_kit.counting import count_of
from statbook_kit.errors import InputError
from statbook_kit.reader.cells.grid import Cells, Origin, Reading, check_size, too_large
from statbook_kit.reader.cells.numbers import is_number
from statbook_kit.reader.formats.header import TOP_ROWS, Row, find_header
from statbook_kit.reader.formats.separator import close_gaps, find_separator
from statbook_kit.reader.formats.splitting import split_rows
from statbook_kit.reader.rows.observations import tabulate
from statbook_kit.reader.table import Table

_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SEPARATOR_LINES = 30
_TOP_LINES, _TOP_BYTES = 10_000, 200_000
_NO_SEPARATOR = "\x1f"


def read_text(text: str, reading: Reading, origin: Origin) -> Table:
    if "\x00" in text[:1000]:
        remedy = "Send the file itself as file." if origin.field == "csv" else "Save it again, or set encoding."
        raise InputError(f"{origin.field} holds NUL characters, as UTF-16 or a workbook does. {remedy}", origin.field)
    data = text.removeprefix("\ufeff").rstrip("\r\n\x1a").encode(errors="replace")  # DOS ends a file with 1A
    found = reading.delimiter or find_separator(_first_lines(data), reading)
    origin, separator = replace(origin, delimiter=found), found or _NO_SEPARATOR
    line_count = max(count_of("\n", data), count_of("\r", data) if b"\r" in data else 0) + 1
    check_size(line_count, 1, reading.max_cells, origin.field)
    if separator == " ":
        _check_words(data, reading.max_cells, origin.field)
        data, separator = close_gaps(data.splitlines())
    if len(data) > reading.max_cells and count_of(separator, data) > reading.max_cells:
        raise too_large(f"The number of cells in {origin.field} is", reading.max_cells, origin.field)
    return tabulate(_cells(data, separator, line_count, reading, origin), reading)


def _cells(data: bytes, separator: str, line_count: int, reading: Reading, origin: Origin) -> Cells:
    top, line_ends = _top_rows(data, separator, origin)
    header = find_header(top, reading, origin)
    below = [row for row in top if row.line > header.last_line]
    widths = Counter(len(row.cells) for row in below if any(map(is_number, row.cells[:20])))
    width = (widths or Counter(len(row.cells) for row in below or top)).most_common(1)[0][0]
    start, names = line_ends[header.last_line], header.names
    if width == len(names) + 1 and _has_row_names(below, width, data[start : start + 1] == b'"', separator):
        names = ["", *names]
    elif width == len(names) - 1 and names[0] == "#":  # as numpy writes a header
        names = names[1:]
    check_size(line_count - header.last_line, max(width, len(names)), reading.max_cells, origin.field)
    cells = split_rows(memoryview(data)[start:], separator, width, names, header.last_line + 1, header.origin)
    return replace(cells, titles=header.titles)


def _first_lines(data: bytes) -> list[str]:
    """The start of each of those that hold more than separators."""
    starts = (
        data[line.start() : min(line.end(), line.start() + 4000)] for line in islice(_LINE.finditer(data), _TOP_LINES)
    )
    filled = (start.rstrip(b"\r\n") for start in starts if start.strip(b' \t,;|"\r\n'))
    return [start.decode(errors="ignore") for start in islice(filled, _SEPARATOR_LINES)] or [","]


def _check_words(data: bytes, max_cells: float, source: str) -> None:
    if len(data) > 2 * max_cells:
        is_gap = np.frombuffer(data, np.uint8) <= ord(" ")
        if np.count_nonzero(is_gap[1:] > is_gap[:-1]) > max_cells:
            raise too_large(f"The number of cells in {source} is", max_cells, source)


def _top_rows(data: bytes, separator: str, origin: Origin) -> tuple[list[Row], list[int]]:
    """The first rows that are not empty, and where each line ends."""
    line_ends = [0]

    def lines() -> Iterator[str]:
        for line in islice(_LINE.finditer(data), _TOP_LINES):
            line_ends.append(line.end())
            yield line[0].decode()

    rows, last_line = list[Row](), 0
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=separator != " "):
            check_size(1, len(cells), np.inf, origin.field)
            row = Row(list(map(str.strip, cells)), last_line + 1, last_line := len(line_ends) - 1)
            if row.filled:
                rows.append(row)
            if len(rows) == TOP_ROWS or (line_ends[-1] > _TOP_BYTES and len(rows) > 8):
                break
    except csv.Error:
        detail = f"A cell on line {last_line + 1} has over {csv.field_size_limit():,} characters."
        raise InputError(f"{detail} Shorten it, or close the quote that opens it.", origin.field) from None
    return rows, line_ends


def _has_row_names(rows: list[Row], width: int, quoted: bool, separator: str) -> bool:
    """R's write.table starts each row with a name of its own, which has no cell in the header."""
    full = [row.cells for row in rows if len(row.cells) == width]
    firsts = [cells[0] for cells in full]
    if len(set(firsts)) < len(firsts) or not any(cells[-1] for cells in full):
        return False
    return quoted or (separator in " \t" and (all(map(str.isdigit, firsts)) or not any(map(is_number, firsts))))
