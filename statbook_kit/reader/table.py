"""A user's table, once it is known what each cell holds and which rows are observations."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from propcache import cached_property

from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.codes import ErrorCode
from statbook_kit.errors import InputError, Remedy, clip, listed, quote
from statbook_kit.names import Names, check_distinct
from statbook_kit.notes import Note
from statbook_kit.reader.cells.grid import TEXT, Declared, LeftOut, Origin, Reading, dates_as_text
from statbook_kit.reader.cells.numbers import DecimalMark, shortest
from statbook_kit.reader.cells.values import BLANK, MARKED_MISSING, NUMBER, WORD, Holds

EXCLUDED, SUMMARY = "left out on request", "a summary"  # two of the reasons why a row is set aside
UNDECODED = "\ufffd"
NOT_UTF8 = "whose characters were lost when it was read as UTF-8. Upload the original file, or save it as UTF-8."
NO_NAME = re.compile(r"|Unnamed: \d*|__index_level_\d*__")  # the last two are how pandas saves an index


class Counts(NamedTuple):
    """How many of each column's observations hold a number, a word and nothing."""

    numbers: Indices
    words: Indices
    gaps: Indices


@dataclass(frozen=True)
class Table:
    """Arrays are columns × rows, and a column is known by its position. The rows are those that users count."""

    origin: Origin
    reading: Reading
    names: list[str]
    lines: Indices
    numbers: Floats  # NaN where a cell is not one
    holds: Holds
    decimal: DecimalMark | None
    all_text: pa.Array  # as in `Cells`
    text_start: Indices  # where each column starts in it, or −1 for a column that has no text
    text_rows: Indices  # where each row is, from there
    declared: Declared
    left_out: list[LeftOut] = field(default_factory=list)  # titles, notes and summaries, around the rows or among them
    set_aside: dict[int, str] = field(default_factory=dict)  # the reason for each row that is not an observation
    doubts: dict[int, str] = field(default_factory=dict)  # the reason for each row that may not be one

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
        """Whether each column holds nothing but clear numbers. Most do, and need no closer look."""
        return self.holds.max(axis=1) == NUMBER

    @cached_property
    def counts(self) -> Counts:
        words, gaps = np.zeros((2, len(self.names)), dtype=np.intp)
        if len(irregular := (~self.has_only_numbers).nonzero()[0]):
            holds = self.holds[irregular][:, self.observed] if self.set_aside else self.holds[irregular]
            words[irregular], gaps[irregular] = (holds == WORD).sum(axis=1), (holds > WORD).sum(axis=1)
        return Counts(self.n_rows - len(self.set_aside) - words - gaps, words, gaps)

    @cached_property
    def numeric_columns(self) -> Indices:
        """The columns that hold numbers, and no more words than numbers."""
        return (self.counts.numbers >= np.maximum(self.counts.words, 1)).nonzero()[0]

    @cached_property
    def label_columns(self) -> Indices:
        """The columns that hold more words than numbers."""
        return (self.counts.words > self.counts.numbers).nonzero()[0]

    @cached_property
    def ends(self) -> Floats:
        """The least number among each column's observations in one row, and the greatest in another."""
        numbers = self.numbers[:, self.observed] if self.set_aside else self.numbers
        return np.array([end.reduce(numbers, axis=1, initial=np.nan) for end in (np.fmin, np.fmax)])

    @cached_property
    def said_numeric(self) -> set[int]:
        return set(self.find_all(self.reading.numeric, "numeric"))

    @cached_property
    def unnamed(self) -> set[int]:
        return {at for at, name in enumerate(self.names) if name[:1] in "U_" and NO_NAME.fullmatch(name)}

    @property
    def notes(self) -> list[Note]:
        """What a user should know about how the table was read."""
        if not self.left_out:
            return list(self.origin.notes)
        each = (f"{self.origin.place(row.line)} ({row.reason}: {quote(row.text)})" for row in self.left_out)
        message = f"These rows are left out because they are not observations: {listed(each, len(self.left_out))}."
        keeping = Remedy("Take the summaries as observations", {"keep_all_rows": True})
        remedies = [keeping] if SUMMARY in self.set_aside.values() else []
        return [*self.origin.notes, Note("rows_left_out", message, remedies)]

    @property
    def doubt(self) -> str:
        """A sentence that names the rows in `doubts`."""
        each = (f"{self.place(row)} ({quote(self.row_text(row))}) {why}" for row, why in self.doubts.items())
        start = "A row may not be an observation" if len(self.doubts) == 1 else "Some rows may not be observations"
        return f"{start}: {listed(each, len(self.doubts))}."

    def with_rows(self, rows: Indices) -> "Table":
        if len(rows) == self.n_rows:
            return self
        numbers, holds = self.numbers.take(rows, axis=1), self.holds.take(rows, axis=1)
        return replace(self, lines=self.lines[rows], numbers=numbers, holds=holds, text_rows=self.text_rows[rows])

    def stored(self, column: int) -> pa.Array:
        """Return a column's `text` or, if it came as dates, those."""
        return self.declared.dates[column] if column in self.declared.dates else self.text(column)

    def text(self, column: int) -> pa.Array:
        """Return a column's cells as they were written or are labelled, with null for the other numbers."""
        if column in self.declared.labels:
            return self.declared.labels[column]
        if column in self.declared.dates:
            return dates_as_text(self.declared.dates[column])
        if (start := self.text_start[column]) < 0:
            return pa.nulls(self.n_rows, TEXT)
        if self.text_rows[-1] - self.text_rows[0] == self.n_rows - 1:
            return self.all_text.slice(start + self.text_rows[0], self.n_rows)
        return self.all_text.take(start + self.text_rows)

    def cell(self, column: int, row: int) -> str:
        if self.holds[column, row] == BLANK:
            return ""
        if column in self.declared.dates:
            return dates_as_text(self.declared.dates[column][row : row + 1])[0].as_py()
        if column in self.declared.labels and (label := self.declared.labels[column][row].as_py()):
            return label
        if (start := self.text_start[column]) >= 0 and (text := self.all_text[start + self.text_rows[row]].as_py()):
            return text
        number = self.as_typed(column, self.numbers[column, row])
        return shortest(number) if number == number else "" if self.missing[column, row] else "inf"

    def as_typed(self, column: int, numbers: Any) -> Any:
        """Return a column's numbers as the decimals that were stored: 0.3, and not single precision's 0.30000001."""
        return numbers.astype(np.float32).astype(str).astype(float) if column in self.declared.single else numbers

    def row_text(self, row: int) -> str:
        """Return enough of a row to know it by."""
        filled = np.flatnonzero(self.holds[:, row] != BLANK)
        return clip(" ".join(self.cell(column, row) for column in filled[:4]) + " …" * (len(filled) > 4))

    def place(self, row: int) -> str:
        return self.origin.place(int(self.lines[row]))

    def is_named(self, column: int) -> bool:
        return column not in self.unnamed

    def position(self, name: str) -> int | None:
        return self._names.position(name)

    def find(self, name: str, *where: str | int) -> int:
        """`where` is the field that holds the name, if the request has one."""
        fields_with = (lambda other: {str(where[0]): other}) if len(where) == 1 else None
        return self._names.find(name, *(where or (self.origin.field,)), fields_with=fields_with)

    def find_all(self, names: Sequence[str], *where: str) -> list[int]:
        """In `names`, `first:last` is a range, which passes over the columns that have no name."""
        return [column for column in self._names.positions(names, *where) if self.names[column]]

    def check_unique(self, columns: Iterable[int]) -> None:
        """A repeated name matters only among the columns in use."""
        if len(set(self.names)) < len(self.names):
            in_use = {self.names[column] for column in columns}
            check_distinct([name for name in self.names if name in in_use], self.origin.field)

    def path_to(self, column: int, row: int) -> tuple[str | int, ...]:
        """Return where a cell is in the request, as an `InputError` takes it."""
        return (self.origin.field, *((int(row), self.names[column]) if self.origin.format == "records" else ()))

    def cell_error(
        self, column: int, row: int, detail: str, code: ErrorCode, remedies: Iterable[Remedy] = ()
    ) -> InputError:
        """Return an error whose message names and quotes a cell, and goes on after a comma with `detail`."""
        cell = f"Column {quote(self.names[column])} on {self.place(row)} is {quote(self.cell(column, row))}"
        return InputError(f"{cell}, {detail}", *self.path_to(column, row), code=code, remedies=remedies)

    def leaving_out(self, rows: Sequence[int]) -> Remedy:
        """Return the remedy that adds `rows` to those that the request excludes."""
        places = listed(map(self.place, rows), len(rows), most=3)
        description = f"Leave out {len(rows):,} rows: {places}" if len(rows) > 1 else f"Leave out {places}"
        return Remedy(description, {"exclude_rows": sorted(map(int, {*self.reading.exclude_rows, *rows}))})

    @cached_property
    def _names(self) -> Names:
        hints = [note.message for note in self.origin.notes]
        if UNDECODED in "".join(self.names):
            hints.append(f"The table has a name {NOT_UTF8}")
        return Names(self.names, "The table has no column", " ".join(hints))
