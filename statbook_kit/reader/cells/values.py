"""Decides what each cell holds: a number, a word or nothing."""

import string
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.errors import quote_all
from statbook_kit.notes import Note
from statbook_kit.reader.cells.decimal_marks import read_columns
from statbook_kit.reader.cells.grid import TEXT, Cells, Declared, Reading
from statbook_kit.reader.cells.numbers import MISSING, DecimalMark, read_numbers
from statbook_kit.reader.cells.scanning import as_mask, matches, trimmed, with_byte

# What a cell holds. An ambiguous number, like 1,234, has a value that depends on a decimal mark which is not known.
NUMBER, AMBIGUOUS, WORD, MARKED_MISSING, BLANK = range(5)

Holds = NDArray[np.int8]
_MISSING = pa.array(sorted(MISSING), TEXT)
_CAPITALS = string.ascii_uppercase.encode()


@dataclass(frozen=True)
class Values:
    """Arrays are columns × rows."""

    numbers: Floats  # NaN where a cell is not one
    holds: Holds
    text: pa.Array  # as in `Cells`, without spaces around it
    decimal: DecimalMark | None  # the mark of most columns whose text shows one
    notes: list[Note]


def read_values(cells: Cells, reading: Reading) -> Values:
    """Read every cell. The result takes over `cells.typed`, to spare a copy."""
    numbers, columns, text = cells.typed, cells.text_columns, trimmed(cells.text)
    holds = np.zeros(numbers.shape, dtype=np.int8)
    if cells.origin.format != "text" and not (finite := np.isfinite(numbers)).all():
        holds[~finite] = np.where(np.isnan(numbers[~finite]), BLANK, WORD)
        numbers[~finite] = np.nan
    for column, dates in cells.declared.dates.items():
        holds[column, as_mask(dates.is_valid())] = WORD
    decimal = None
    if len(text):
        written, ambiguous, decimal = read_columns(text, numbers.shape[1], reading.decimal, cells.origin)
        written_holds = _holds_of_text(text, written, ambiguous, reading)
        if cells.origin.format == "text":
            numbers, holds = written, written_holds
        else:
            is_text = written_holds != BLANK
            numbers[columns] = np.where(is_text, written, numbers[columns])
            holds[columns] = np.where(is_text, written_holds, holds[columns])
    marks = pa.array([mark.strip() for mark in reading.missing or ()], TEXT)
    notes = _mark_missing(marks, reading.decimal or decimal, numbers, holds, text, cells.declared) if marks else []
    return Values(numbers, holds, text, decimal, notes)


def _mark_missing(
    marks: pa.Array, decimal: DecimalMark | None, numbers: Floats, holds: Holds, text: pa.Array, declared: Declared
) -> list[Note]:
    """Mark the numbers and the labels that `missing` names. A number matches by value, at its column's precision."""
    doubles, single = read_numbers(marks, decimal or "point"), list(declared.single)
    singles = doubles.clip(-1e38, 1e38).astype(np.float32)
    is_marked = np.isin(numbers, doubles)
    is_marked[single] = np.isin(numbers[single], singles)
    is_used = np.isin(doubles, numbers[is_marked]) | np.isin(singles, numbers[is_marked])
    for column, labels in declared.labels.items():
        is_marked[column] |= as_mask(pc.is_in(labels, marks))
    holds[is_marked] = MARKED_MISSING
    numbers[holds == MARKED_MISSING] = np.nan
    for words in (_MISSING, text, *declared.labels.values()):
        is_used |= as_mask(pc.is_in(marks, words.filter(pc.is_in(words, marks))))
    unused = marks.filter(~is_used).to_pylist()
    message = f"No cell is {quote_all(unused)}, so that marks nothing as missing. Check how it is written."
    return [Note("unused_mark", message)] if unused else []


def _holds_of_text(text: pa.Array, numbers: Floats, ambiguous: Mask, reading: Reading) -> Holds:
    holds, is_other = ambiguous.astype(np.int8), np.isnan(numbers)
    if not is_other.any():
        return holds
    others = text.filter(is_other.ravel())
    marks = _MISSING if reading.missing is None else pa.array([mark.strip() for mark in reading.missing], TEXT)
    found = np.full(len(others), WORD, dtype=np.int8)
    found[as_mask(pc.is_in(others, marks))] = MARKED_MISSING
    found[~as_mask(pc.not_equal(others, ""))] = BLANK
    if reading.missing is None and (found == MARKED_MISSING).any():
        found[_is_a_code(others, found, np.nonzero(is_other)[0], len(numbers))] = WORD
    holds[is_other] = found
    return holds


def _is_a_code(words: pa.Array, holds: Holds, columns: Indices, n_columns: int) -> Mask:
    """NA is North America or Namibia in a column whose other words are all two capital letters."""
    is_word, is_code = holds == WORD, matches(words, "^[A-Z][A-Z]$", among=with_byte(words, 1, _CAPITALS))
    codes = np.bincount(columns[is_word & is_code], minlength=n_columns)
    others = np.bincount(columns[is_word & ~is_code], minlength=n_columns)
    return is_code & (codes > 4 * others)[columns]  # a total's label or a note may be among them
