"""Reads columns of text as numbers, each with its own decimal mark: the caller's, its own, or else the table's."""

import numpy as np
import pyarrow as pa

from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.reader.cells.grid import Origin, joined
from statbook_kit.reader.cells.numbers import DecimalMark, read_numbers
from statbook_kit.reader.cells.scanning import containing, matches
from statbook_kit.reader.thresholds import BATCH_CELLS, SAMPLE_ROWS, THOUSANDS_RATIO

_POINT, _UNKNOWN, _COMMA = 1, 0, -1
_HINT_OF_COMMA = r",\d|\d,$|\.\d{3}\."
_DOLLARS = r"^-?[$£]\d+,\d{3}$"
_ONLY_POINT = r"^[-+]?(\d+\.(\d\d?|\d{4,})|0?\.\d+)$"  # like 16.3 or 0.125, which can't be thousands
_ONLY_COMMA = _ONLY_POINT.replace(r"\.", ",")


@np.errstate(over="ignore")
def read_columns(
    text: pa.Array, n_rows: int, given: DecimalMark | None, origin: Origin
) -> tuple[Floats, Mask, DecimalMark | None]:
    """Return the numbers (columns × rows), which of them are ambiguous, and the mark that most columns show."""
    everything = np.arange(len(text) // n_rows)
    numbers, ambiguous = np.empty((len(everything), n_rows)), np.zeros((len(everything), n_rows), dtype=bool)
    if given:
        return _read(text, everything, given, into=numbers), ambiguous, given
    shown = _shown_by_sample(text, n_rows, everything)
    _read(text, everything[shown == _POINT], "point", into=numbers)
    _read(text, by_comma := everything[shown == _COMMA], "comma", into=numbers)
    _read(text, undecided := everything[shown == _UNKNOWN], "point", into=numbers)  # apart, as words slow their batch
    if len(undecided):
        commas_are_likely = len(by_comma) > 0 or origin.delimiter == ";"
        is_doubtful, has_point = _screen(_of_columns(text, n_rows, undecided), numbers[undecided], commas_are_likely)
        shown[undecided[has_point]] = _POINT
        undecided = undecided[is_doubtful]
    if len(undecided):
        _read_both_ways(text, undecided, numbers, ambiguous, shown, origin)
    return numbers, ambiguous, None if not shown.any() else "comma" if shown.sum() < 0 else "point"


def _shown_by_sample(text: pa.Array, n_rows: int, columns: Indices) -> Indices:
    """Find the mark that two or more of a column's sampled cells show. Such a column needs only one reading."""
    rows = np.arange(0, n_rows, -(-n_rows // SAMPLE_ROWS))
    sample = text.take((columns[:, None] * n_rows + rows).ravel())
    votes = matches(sample, _ONLY_POINT).astype(np.intp) - matches(sample, _ONLY_COMMA, among=containing(sample, ","))
    lead = votes.reshape(-1, len(rows)).sum(axis=1)
    return np.sign(lead) * (np.abs(lead) > 1)


def _screen(text: pa.Array, as_point: Floats, commas_are_likely: bool) -> tuple[Mask, Mask]:
    """Find the columns that a reading with commas could change, and those with a point where there are no commas."""
    is_word, pointed, with_comma = np.isnan(as_point).ravel(), containing(text, "."), containing(text, ",")

    def in_column(cells: Mask) -> Mask:
        return np.logical_or.reduce(cells.reshape(as_point.shape), axis=1)

    if commas_are_likely or matches(text, _HINT_OF_COMMA, among=with_comma | (pointed & is_word)).any():
        return in_column(matches(text, r"\d[.,]|[.,]\d", among=pointed | with_comma)), np.zeros(len(as_point), bool)
    # All that is left to doubt is a column like 840, 1.240, 2.000.
    has_point = in_column(pointed) & in_column(~is_word)
    is_mixed = has_point & in_column(~pointed & ~is_word)
    is_decimal = matches(text, _ONLY_POINT, among=pointed & is_mixed.repeat(as_point.shape[1]))
    return is_mixed & ~in_column(is_decimal), has_point


def _read_both_ways(
    text: pa.Array, columns: Indices, numbers: Floats, ambiguous: Mask, shown: Indices, origin: Origin
) -> None:
    """Update `numbers`, `ambiguous` and `shown` for `columns`, which have been read with a point."""
    text, as_point = _of_columns(text, numbers.shape[1], columns), numbers[columns]
    as_comma = _read(text, np.arange(len(columns)), "comma", into=np.empty_like(as_point))
    # A column shows the mark with which more of its cells are numbers.
    marks, differs = np.sign(np.isnan(as_comma).sum(1) - np.isnan(as_point).sum(1)), np.abs(as_point - as_comma) > 0
    doubtful = np.flatnonzero((marks == _UNKNOWN) & differs.any(axis=1))
    in_dollars = matches(text, _DOLLARS, among=containing(text, ",")).reshape(as_point.shape)[doubtful].any(axis=1)
    marks[doubtful[in_dollars]] = _POINT
    shown[columns] = marks
    numbers[columns[marks == _COMMA]] = as_comma[marks == _COMMA]
    # A column of words with a 1,2 among them says nothing about the table's mark.
    shown[np.isnan(numbers).mean(axis=1) >= 0.5] = _UNKNOWN
    table_marks = set(shown.tolist()) - {_UNKNOWN}
    for at in doubtful[~in_dollars]:
        mark = _settle(as_point[at], as_comma[at], table_marks, origin)
        numbers[columns[at]] = as_comma[at] if mark == _COMMA else as_point[at]
        ambiguous[columns[at]] = differs[at] & (mark == _UNKNOWN)


def _settle(as_point: Floats, as_comma: Floats, table_marks: set[int], origin: Origin) -> int:
    """Choose the mark of a column in which every cell with a point or comma is like 1.240."""
    differs = np.abs(as_point - as_comma) > 0
    as_decimals = np.minimum(np.abs(as_point), np.abs(as_comma))[differs]
    # The mark with which those cells are decimals, and not thousands.
    written = _POINT if np.abs(as_point[differs][0]) < np.abs(as_comma[differs][0]) else _COMMA
    by_program = origin.delimiter == "," or not origin.is_laid_out
    if written == _POINT and (not table_marks - {_POINT}) and (origin.delimiter != ";" or table_marks):
        mark = _POINT
    elif len(table_marks) == 1 and not (written == _POINT and by_program):
        (mark,) = table_marks
    else:
        return _UNKNOWN
    # 840 beside 1.240 and 2.000 are not decimals to three places, whatever the other columns do.
    whole = np.abs(as_point[(as_point == as_comma) & (as_point != 0)])
    if mark == written and len(whole):
        padded = not by_program and bool((np.round(as_decimals * 1000) % 10 == 0).any())
        if padded or written == _COMMA or np.median(whole) > THOUSANDS_RATIO * np.median(as_decimals):
            return _UNKNOWN
    return mark


def _read(text: pa.Array, columns: Indices, mark: DecimalMark, into: Floats) -> Floats:
    n_rows = into.shape[1]
    for first in range(0, len(columns), step := max(BATCH_CELLS // n_rows, 1)):
        batch = columns[first : first + step]
        into[batch] = read_numbers(_of_columns(text, n_rows, batch), mark).reshape(-1, n_rows)
    return into


def _of_columns(text: pa.Array, n_rows: int, columns: Indices) -> pa.Array:
    if columns[-1] - columns[0] == len(columns) - 1:
        return text.slice(columns[0] * n_rows, len(columns) * n_rows)
    return joined([text.slice(column * n_rows, n_rows) for column in columns.tolist()])
