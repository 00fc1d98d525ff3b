"""A user's table: named columns, read as numbers or as categories."""

import difflib
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
from propcache import cached_property

from core_kit.errors import InputError, quote
from core_kit.names import Names, check_distinct
from regression_api.core.algebra.numerics import Floats, Indices
from regression_api.core.dataset import LARGEST_VALUE
from regression_api.data.column import Column, DecimalMark

_SAVED_INDEX = re.compile(r"|Unnamed: \d+")  # the second is how pandas saves it again
_UNDECODED, _NOT_UTF8 = "\ufffd", "The file was not in UTF-8: save it as CSV UTF-8."
_LONG_INTEGER = re.compile(r"[1-9]\d{15,}")


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    n_rows: int
    source: Literal["csv", "records"]
    decimal: DecimalMark | None = None
    delimiter: str = ","

    def __post_init__(self) -> None:
        check_distinct([column.name for column in self.columns if is_named(column)], self.source)
        if not self.n_rows:
            raise InputError("The table has a header but no rows. Send a file's text, not its name.", self.source)

    def find(self, name: str, *where: str | int) -> Column:
        if (position := self._names.position(name)) is not None:
            return self.columns[position]
        close = difflib.get_close_matches(name[:100], [column.name[:100] for column in self.columns[:2000]], n=1)
        hint = f"Did you mean {quote(close[0])}?" if close else "Check the header row and the separator."
        if any(_UNDECODED in column.name for column in self.columns):
            hint = _NOT_UTF8
        raise InputError(f"The table has no column {quote(name)}. {hint}", *(where or (self.source,)))

    def error_at(self, column: Column, row: int, detail: str) -> InputError:
        where = ("csv",) if self.source == "csv" else ("records", int(row), column.name)
        return InputError(f"Row {row} (counting from 0) of column {quote(column.name)} {detail}", *where)

    def values(self, column: Column) -> Floats:
        """NaN where a cell is missing or is text."""
        return column.numbers(self._mark(column))

    def numeric(self, column: Column, values: Floats, remedy: str) -> Floats:
        """`values`, if no cell is text."""
        if (text := np.isnan(values) & ~column.missing).any():
            row = int(text.argmax())
            remedy = _NOT_UTF8 if _UNDECODED in column.cell(row) else remedy
            raise self.error_at(column, row, f"is {quote(column.cell(row))}, which is not a number. {remedy}")
        if (huge := np.abs(values) > LARGEST_VALUE).any():
            raise self.error_at(column, int(huge.argmax()), "is beyond ±1e290. Change the column's unit.")
        return values

    def levels(self, column: Column, values: Floats) -> tuple[list[str], Indices]:
        """The distinct labels, numbers first and by value, and each row's place among them (−1 if missing)."""
        if column.came_as_numbers:
            numbers, codes = np.unique(values, return_inverse=True)
            cells = [""] * len(numbers)
        else:
            encoded = column.text.dictionary_encode(null_encoding="encode")
            cells, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
            numbers = np.empty(len(cells))
            numbers[codes] = values
        keys = [_level_key(number, cell or "") for number, cell in zip(numbers.tolist(), cells, strict=True)]
        ordered = sorted({key for key in keys if key[2]})
        place = {key: index for index, key in enumerate(ordered)}
        return [key[2] for key in ordered], np.array([place.get(key, -1) for key in keys], dtype=np.intp)[codes]

    @cached_property
    def _names(self) -> Names:
        return Names([column.name for column in self.columns])

    def _mark(self, column: Column) -> DecimalMark:
        """The caller's word, else the column's own evidence, else that of the other columns of numbers."""
        if self.decimal:
            return self.decimal
        if column.plain is not None and not self._commas_in_play:
            return "point"
        if column.evident_mark or (row := column.first_ambiguous) is None:
            return column.evident_mark or "point"
        # Between commas, a point is too likely a decimal mark for another column to overrule it.
        if len(self._evident_marks) == 1 and (column.plain is None or self.delimiter != ","):
            (mark,) = self._evident_marks
            # 560 beside 1,200 and 3,400 are not decimals to three places, whatever the other columns do.
            if not (("," in column.cell(row)) == (mark == "comma") and column.has_bare_integer()):
                return mark
        detail = f"is {quote(column.cell(row))}, which could be a decimal or thousands."
        raise self.error_at(column, row, f"{detail} Set decimal to point or comma.")

    @cached_property
    def _commas_in_play(self) -> bool:
        with_commas = (column for column in self.columns if column.has_comma())
        return self.delimiter == ";" or any(column.certain_mark == "comma" for column in with_commas)

    @cached_property
    def _evident_marks(self) -> set[DecimalMark]:
        return {column.certain_mark for column in self.columns if column.certain_mark}


def is_named(column: Column) -> bool:
    return not _SAVED_INDEX.fullmatch(column.name)


def _level_key(number: float, cell: str) -> tuple[bool, float, str]:
    if number != number:
        return True, 0, cell
    if _LONG_INTEGER.fullmatch(cell):  # an identifier that a double would round
        return False, number, cell
    return False, number, repr(number + 0.0).removesuffix(".0")
