"""Columns of text as numbers, each with its own decimal mark: the caller's, the column's own, or else the table's."""

import numpy as np
import pyarrow as pa

from regression_api.core.algebra.numerics import Floats, Indices, Mask
from regression_api.data.cells import Origin, joined
from regression_api.data.numbers import DecimalMark, matches, read_numbers

_BATCH_CELLS = 50_000  # read together, so that an odd cell slows only its own batch
_SAMPLE_ROWS = 5
_POINT, _UNKNOWN, _COMMA = 1, 0, -1


def read_columns(
    text: pa.Array, n_rows: int, given: DecimalMark | None, origin: Origin
) -> tuple[Floats, Mask, DecimalMark | None]:
    """The numbers (columns × rows), which of them are ambiguous, and the mark that most columns show."""
    everything = np.arange(len(text) // n_rows)
    numbers, ambiguous = np.empty((len(everything), n_rows)), np.zeros((len(everything), n_rows), dtype=bool)
    if given:
        return _read(text, n_rows, everything, given), ambiguous, given

    # In a large table, a few rows settle most columns, which then need only one reading.
    shown = np.zeros(len(everything), dtype=int)
    if len(text) > 2000 and n_rows > 2 * _SAMPLE_ROWS:
        rows = np.linspace(2, n_rows - 3, _SAMPLE_ROWS).astype(int)
        sample = text.take((everything[:, None] * n_rows + rows).ravel())
        shown = _evidence(*(_read(sample, _SAMPLE_ROWS, everything, mark) for mark in ("point", "comma")))
    numbers[shown == _COMMA] = _read(text, n_rows, everything[shown == _COMMA], "comma")
    numbers[shown != _COMMA] = _read(text, n_rows, everything[shown != _COMMA], "point")

    undecided = everything[shown == _UNKNOWN]
    undecided = undecided[_has(text, n_rows, undecided, r"\d[.,]|[.,]\d").any(axis=1)]
    as_point, as_comma = numbers[undecided], _read(text, n_rows, undecided, "comma")
    shown[undecided] = _evidence(as_point, as_comma)
    differs = np.abs(as_point - as_comma) > 0
    doubtful = np.flatnonzero((shown[undecided] == _UNKNOWN) & differs.any(axis=1))
    in_dollars = _has(text, n_rows, undecided[doubtful], r"^-?[$£]\d+,\d{3}$").any(axis=1)
    shown[undecided[doubtful[in_dollars]]] = _POINT
    numbers[undecided[shown[undecided] == _COMMA]] = as_comma[shown[undecided] == _COMMA]

    # A column of words with a 1,2 among them says nothing about the table's mark.
    witnesses = shown[np.isnan(numbers).mean(axis=1) < 0.5] if shown.any() else shown
    table_marks = set(witnesses.tolist()) - {_UNKNOWN}
    for at in doubtful[~in_dollars]:
        mark = _settle(as_point[at], as_comma[at], table_marks, origin)
        if mark == _COMMA:
            numbers[undecided[at]] = as_comma[at]
        ambiguous[undecided[at]] = differs[at] & (mark == _UNKNOWN)
    return numbers, ambiguous, None if not table_marks else "comma" if witnesses.sum() < 0 else "point"


def _evidence(as_point: Floats, as_comma: Floats) -> Indices:
    """For each column, the mark with which more of its cells are numbers."""
    return np.sign(np.isnan(as_comma).sum(axis=1) - np.isnan(as_point).sum(axis=1))


def _settle(as_point: Floats, as_comma: Floats, table_marks: set[int], origin: Origin) -> int:
    """The mark of a column in which every cell with a point or comma is like 1.240."""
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
        if padded or written == _COMMA or np.median(whole) > 5 * np.median(as_decimals):
            return _UNKNOWN
    return mark


def _read(text: pa.Array, n_rows: int, columns: Indices, mark: DecimalMark) -> Floats:
    numbers, step = np.empty((len(columns), n_rows)), max(_BATCH_CELLS // n_rows, 1)
    for first in range(0, len(columns), step):
        batch = _of_columns(text, n_rows, columns[first : first + step])
        numbers[first : first + step] = read_numbers(batch, mark).reshape(-1, n_rows)
    return numbers


def _has(text: pa.Array, n_rows: int, columns: Indices, pattern: str) -> Mask:
    if not len(columns):
        return np.empty((0, n_rows), dtype=bool)
    return matches(_of_columns(text, n_rows, columns), pattern).reshape(-1, n_rows)


def _of_columns(text: pa.Array, n_rows: int, columns: Indices) -> pa.Array:
    if columns[-1] - columns[0] == len(columns) - 1:
        return text.slice(columns[0] * n_rows, len(columns) * n_rows)
    return joined([text.slice(column * n_rows, n_rows) for column in columns.tolist()])
