"""A user's table, once it is known what each cell holds and which rows are observations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.errors import InputError, clip, quote
from statbook_kit.names import Names, check_distinct
from statbook_kit.notes import Note
from statbook_kit.reader.cells.grid import TEXT, LeftOut, Origin
from statbook_kit.reader.cells.numbers import DecimalMark, shortest
from statbook_kit.reader.cells.values import BLANK, MARKED_MISSING, NUMBER, Holds

UNDECODED = "\ufffd"
NOT_UTF8 = "Its characters were lost when it was read as UTF-8: send the original file as file, or save it as UTF-8."
_SAVED_INDEX = re.compile(r"|Unnamed: \d+|__index_level_\d+__")  # the last two are how pandas saves it
_MOST_LISTED = 8


@dataclass(frozen=True)
class Table:
    """Arrays are columns × rows, and a column is known by its position. The rows are those that users count."""

    origin: Origin
    names: list[str]
    lines: Indices
    numbers: Floats  # NaN where a cell is not one
    holds: Holds
    decimal: DecimalMark | None
    all_text: pa.Array  # as in `Cells`
    text_start: dict[int, int]  # where each column that has text starts in it
    text_rows: Indices  # and where each row is, from there
    left_out: list[LeftOut] = field(default_factory=list)  # the rows around the table, and those in `set_aside`
    set_aside: dict[int, str] = field(default_factory=dict)  # what each row that is not an observation is

    @property
    def n_rows(self) -> int:
        return len(self.lines)

    @cached_property
    def observed(self) -> Mask:
        observed = np.ones(self.n_rows, dtype=bool)
        observed[list(self.set_aside)] = False
        return observed

    @cached_property
    def missing(self) -> Mask:
        return self.holds >= MARKED_MISSING

    @cached_property
    def has_only_numbers(self) -> Mask:
        """For each column. Most are such, and need no closer look."""
        return self.holds.max(axis=1) == NUMBER

    @cached_property
    def largest(self) -> float:
        return max(np.fmax.reduce(self.numbers, axis=None), -np.fmin.reduce(self.numbers, axis=None))

    @cached_property
    def gaps(self) -> list[int]:
        """The number of missing cells among each column's observations."""
        gaps, irregular = np.zeros(len(self.names), dtype=int), ~self.has_only_numbers
        gaps[irregular] = np.count_nonzero(self.missing[irregular] & self.observed, axis=1)
        return gaps.tolist()

    @property
    def notes(self) -> list[Note]:
        """What a user should know about how the table was read."""
        if not self.left_out:
            return list(self.origin.notes)
        each = [f"{self.origin.place(row.line)} ({row.reason}: {quote(row.text)})" for row in self.left_out]
        message = f"Left out because they are not observations: {listed(each)}."
        if any(row.reason != "a title" for row in self.left_out):
            message += " To fit every row below the header, set keep_all_rows."
        return [*self.origin.notes, Note("rows_left_out", message)]

    def with_rows(self, rows: Indices) -> "Table":
        if len(rows) == self.n_rows:
            return self
        numbers, holds = self.numbers.take(rows, axis=1), self.holds.take(rows, axis=1)
        return replace(self, lines=self.lines[rows], numbers=numbers, holds=holds, text_rows=self.text_rows[rows])

    def text(self, column: int) -> pa.Array:
        """A column's cells as written, with null for those that came as numbers."""
        if column not in self.text_start:
            return pa.nulls(self.n_rows, TEXT)
        if self.text_rows[-1] - self.text_rows[0] == self.n_rows - 1:
            return self.all_text.slice(self.text_start[column] + self.text_rows[0], self.n_rows)
        return self.all_text.take(self.text_start[column] + self.text_rows)

    def cell(self, column: int, row: int) -> str:
        if self.holds[column, row] == BLANK:
            return ""
        if column in self.text_start and (text := self.all_text[self.text_start[column] + self.text_rows[row]].as_py()):
            return text
        number = self.numbers[column, row]
        return shortest(number) if number == number else "" if self.missing[column, row] else "inf"

    def row_text(self, row: int) -> str:
        """Enough of a row to know it by."""
        filled = np.flatnonzero(self.holds[:, row] != BLANK)
        return clip(" ".join(self.cell(column, row) for column in filled[:4]) + " …" * (len(filled) > 4))

    def place(self, row: int) -> str:
        return self.origin.place(int(self.lines[row]))

    def is_named(self, column: int) -> bool:
        return not _SAVED_INDEX.fullmatch(self.names[column])

    def position(self, name: str) -> int | None:
        return self._names.position(name)

    def find(self, name: str, *where: str | int) -> int:
        return self._names.find(name, *(where or (self.origin.field,)))

    def find_all(self, names: Sequence[str], *where: str) -> list[int]:
        """`first:last` is a range, which passes over the columns that have no name."""
        return [column for column in self._names.positions(names, *where) if self.names[column]]

    def check_unique(self, columns: Sequence[int]) -> None:
        """A repeated name matters only among the columns in use."""
        if len(set(self.names)) < len(self.names):
            in_use = {self.names[column] for column in columns}
            check_distinct([name for name in self.names if name in in_use], self.origin.field)

    def error_at(self, column: int, row: int, message: str) -> InputError:
        in_records = (int(row), self.names[column]) if self.origin.format == "records" else ()
        return InputError(message, self.origin.field, *in_records)

    def cell_error(self, column: int, row: int, detail: str) -> InputError:
        return self.error_at(column, row, f"Column {quote(self.names[column])} on {self.place(row)} {detail}")

    @cached_property
    def _names(self) -> Names:
        hints = [note.message for note in self.origin.notes]
        if any(UNDECODED in name for name in self.names):
            hints.append(f"A name is spoilt. {NOT_UTF8}")
        return Names(self.names, "The table has no column", " ".join(hints))


def listed(items: Sequence[str], total: int | None = None) -> str:
    """The first few of `total` items."""
    unlisted = (total or len(items)) - min(len(items), _MOST_LISTED)
    return ", ".join(items[:_MOST_LISTED]) + (f" and {unlisted:,} more" if unlisted else "")
