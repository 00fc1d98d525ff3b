"""Defines what every reader gives: a header and the cells below it, not yet interpreted."""

import datetime
import math
import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError, check_choice, clip, quote
from statbook_kit.notes import Note
from statbook_kit.reader.cells.numbers import DecimalMark
from statbook_kit.reader.thresholds import BYTES_PER_CELL, MOST_COLUMNS

TEXT = pa.large_string()
EXACT_INTEGERS = 2**53  # a double rounds larger ones, which may be codes

Format = Literal["text", "workbook", "parquet", "arrow", "stata", "spss", "records"]


@dataclass(frozen=True)
class Reading:
    """How to read a table. None means that it is found from the table itself."""

    wanted: Sequence[str] = ()  # names that the header should have
    delimiter: str | None = None
    decimal: DecimalMark | None = None
    missing: Sequence[str] | None = None  # what marks a missing value, in place of NA and the like
    header: bool | None = None
    header_optional: bool = False  # a first row that looks like data is data, rather than an error
    keep_all_rows: bool = False  # every row that holds numbers is an observation
    exclude_rows: Sequence[int] = ()  # rows that are not observations, counting from 0
    lines: str | None = None  # the part of a text or sheet that holds the table, such as "31:41"
    numeric: Sequence[str] = ()  # the columns that are their stored numbers, whatever their labels or nines
    doubts_nines: bool = True
    test_rows: Sequence[int] = ()  # only so that a remedy can renumber them
    max_cells: float = math.inf
    max_bytes: float = math.inf  # of the file inside a gzip or zip

    def __post_init__(self) -> None:
        check_choice(self.decimal, DecimalMark, "decimal")

    @property
    def room(self) -> float:
        """The number of bytes that a file's cells may unpack to."""
        return max(BYTES_PER_CELL * self.max_cells, 2**20)

    def span(self) -> range:
        """Return the numbers of the lines to read, counting from 1."""
        if ends := re.fullmatch(r" *(\d{0,9}) *: *(\d{0,9}) *", ":" if self.lines is None else str(self.lines)):
            first, last = int(ends[1] or 1), int(ends[2] or 2**40)
            if 1 <= first <= last:
                return range(first, last + 1)
        detail = "but it must be the first and the last line, counting from 1, such as '31:41', or '31:' for the rest"
        raise InputError(f"lines is {clip(repr(self.lines))}, {detail}.", "lines")


class LeftOut(NamedTuple):
    """A row that is not an observation."""

    line: int
    reason: str
    text: str


@dataclass(frozen=True)
class Origin:
    """Where cells came from, for messages and reports."""

    field: str  # of the request
    format: Format
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    sheets: Sequence[str] = ()
    has_header: bool = True
    header_line: int = 0  # the line on which the header starts, if the table is laid out and has one
    notes: Sequence[Note] = ()

    @property
    def is_laid_out(self) -> bool:
        """Whether the table has lines of its own, around which there may be titles and notes."""
        return self.format in ("text", "workbook")

    def place(self, line: int) -> str:
        """Name a line as the user's editor or spreadsheet numbers it."""
        return {"text": f"line {line}", "workbook": f"row {line}"}.get(self.format, f"row {line} (counting from 0)")


@dataclass(frozen=True)
class Declared:
    """What a typed file or a data frame says of its columns, which are given by their positions."""

    text: Set[int] = frozenset()  # even if they hold codes like 01234
    index: Set[int] = frozenset()  # of a data frame
    single: Set[int] = frozenset()  # precision
    dates: dict[int, pa.Array] = field(default_factory=dict)  # they count as words, but become text only on request
    labels: dict[int, pa.Array] = field(default_factory=dict)  # of each cell's value, with null for none


@dataclass(frozen=True)
class Cells:
    """Arrays are columns × rows. All the text is one array, so that a wide table costs no more than a long one."""

    origin: Origin
    names: list[str]
    lines: Indices  # of each row
    typed: Floats  # the cells that came as numbers, and NaN for the rest
    text: pa.Array  # the cells of `text_columns`, one column after another, with null for a number or nothing
    text_columns: Indices
    titles: list[LeftOut] = field(default_factory=list)
    declared: Declared = field(default_factory=Declared)
    uneven: dict[int, int] = field(default_factory=dict)  # the number of cells in each row that has too many or few


def check_size(rows: int, columns: int, max_cells: float, source: str) -> None:
    if columns > MOST_COLUMNS:
        detail = f"The table has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. Send fewer."
        raise InputError(detail, source, code="too_large")
    if rows * columns > max_cells:
        raise too_large(f"The table has {rows:,} rows × {columns:,} columns, which is", max_cells, source)


def too_large(subject: str, max_cells: float, source: str) -> InputError:
    limit = f"above the limit of {max_cells:,} cells (STATBOOK_MAX_CELLS)"
    return InputError(f"{subject} {limit}. Send fewer rows or columns, or moments (blocks).", source, code="too_large")


def unreadable(detail: str) -> InputError:
    return InputError(detail, "file", code="unreadable_file")


def joined(columns: Sequence[pa.Array]) -> pa.Array:
    return pa.concat_arrays(columns) if columns else pa.array([], TEXT)


def from_objects(
    origin: Origin, names: list[str], columns: Iterable[Sequence[object] | Floats], lines: Indices
) -> Cells:
    """Gather Python's numbers, strings, truths, dates, durations and None as cells. A duration is its seconds."""
    typed, texts = np.full((len(names), len(lines)), np.nan), dict[int, pa.Array]()
    for position, cells in enumerate(columns):
        if isinstance(cells, np.ndarray):
            typed[position] = cells
            continue
        types = set(map(type, cells)) - {type(None)}
        if types == {str}:
            texts[position] = pa.array(cells, TEXT)
        elif types <= {int, float} and (numbers := _as_doubles(cells, int in types)) is not None:
            typed[position] = numbers
        else:
            if types & {list, dict}:
                row, name = next(at for at, cell in enumerate(cells) if isinstance(cell, list | dict)), names[position]
                detail = f"Row {row} of column {quote(name)} must be a number, text or null."
                raise InputError(detail, origin.field, row, name)
            if datetime.timedelta in types:
                cells = [cell.total_seconds() if isinstance(cell, datetime.timedelta) else cell for cell in cells]
            numeric = list(map(_is_double, cells))
            typed[position] = [cell if is_double else None for cell, is_double in zip(cells, numeric, strict=True)]
            words = [None if is_double else as_text(cell) for cell, is_double in zip(cells, numeric, strict=True)]
            texts[position] = pa.array(words, TEXT)
    return Cells(origin, names, lines, typed, joined(list(texts.values())), np.array(list(texts), dtype=np.intp))


def as_text(cell: object) -> str:
    match cell:
        case str():
            return cell
        case None:
            return ""
        case bool():
            return str(cell).lower()
        case float():
            return repr(cell).removesuffix(".0")
        case datetime.datetime():
            return str(cell).removesuffix(" 00:00:00")
    return str(getattr(cell, "value", cell))  # a spreadsheet's error has a value, such as #DIV/0!


def dates_as_text(dates: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(dates.cast(TEXT), r"( 00:00:00)?(\.0+)?$", "", max_replacements=1)


def _as_doubles(cells: Sequence[object], has_integers: bool) -> Floats | None:
    """Return None if that might round an integer."""
    try:
        numbers = np.fromiter(cells, float, len(cells))
    except OverflowError:
        return None
    return None if has_integers and (np.abs(numbers) >= EXACT_INTEGERS).any() else numbers


def _is_double(cell: object) -> bool:
    return type(cell) is float or (type(cell) is int and abs(cell) < EXACT_INTEGERS)
