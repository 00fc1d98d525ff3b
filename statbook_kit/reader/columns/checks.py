"""Refuses what can't be used in the columns in use: bad names, and cells that are not clearly measurements."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from statbook_kit.arrays import LARGEST_VALUE, Indices, Mask
from statbook_kit.errors import InputError, Remedy, listed, quote, quote_all
from statbook_kit.reader.cells.grid import TEXT
from statbook_kit.reader.cells.numbers import MISSING, read_numbers
from statbook_kit.reader.cells.values import AMBIGUOUS, WORD
from statbook_kit.reader.table import NOT_UTF8, UNDECODED, Table
from statbook_kit.reader.thresholds import FAR_ABOVE, FAR_OUTSIDE, FAR_OUTSIDE_ALONE, FEWEST_OTHER_VALUES

OtherRemedies = Callable[[list[int]], list[Remedy]]  # for the columns that have words among their numbers

_POSITIVE = [float(f"{'9' * whole}.{'9' * decimals}") for whole in range(1, 13) for decimals in range(5)]
_NINES = np.array([-number for number in _POSITIVE] + [number for number in _POSITIVE if number != 9])
# Each row has a number of nines, and the codes that surveys use beside it: 99, 98, 97, 88 and 77.
_FAMILIES = np.column_stack(
    [_NINES, _NINES - np.sign(_NINES), _NINES - 2 * np.sign(_NINES), _NINES / 9 * 8, _NINES / 9 * 7]
)
_FAMILIES = np.where(_NINES[:, None] % 1, _NINES[:, None], _FAMILIES)
_CODES = _FAMILIES.astype(np.float32)  # so that they match at either precision
_LONGEST_NAME = 1000
_MOST_MARKS = 10  # more words than these are not marks for a missing value


def check_names(table: Table, columns: Indices) -> None:
    """Refuse a name that is repeated, spoilt or very long, if its column is in use."""
    table.check_unique(columns)
    if UNDECODED in "".join(table.names) or max(map(len, table.names)) > _LONGEST_NAME:
        for name in map(table.names.__getitem__, columns):
            if UNDECODED in name:
                detail = f"A column is named {quote(name)}, {NOT_UTF8}"
                raise InputError(detail, table.origin.field, code="wrong_encoding")
            if len(name) > _LONGEST_NAME:
                detail = f"The name {quote(name)} has {len(name):,} characters, and the limit is {_LONGEST_NAME:,}."
                raise InputError(f"{detail} Shorten it, or check the header.", table.origin.field, code="too_large")


def check_numbers(
    table: Table, columns: Indices, advice: str, rows: Mask | None = None, others: OtherRemedies | None = None
) -> None:
    """Refuse any cell of `rows` (by default, the observations) that is neither a clear number nor missing."""
    rows = table.observed if rows is None else rows
    irregular, ends = columns[~table.has_only_numbers[columns]], table.ends[:, columns]
    holds = table.holds[irregular]
    if len(irregular) and (is_ambiguous := (holds == AMBIGUOUS) & rows).any():
        at, row = np.argwhere(is_ambiguous)[0]
        detail = "which could be a decimal or thousands. Say whether the decimal mark is a point or a comma."
        remedies = [Remedy(f"The decimal mark is a {mark}", {"decimal": mark}) for mark in ("point", "comma")]
        raise table.cell_error(irregular[at], row, detail, "doubtful_decimal", remedies)
    check_nines(table, columns)
    if len(irregular) and (is_word := (holds == WORD) & rows).any():
        raise _not_numbers(table, irregular, is_word, advice, others)
    if (is_huge := np.abs(ends) > LARGEST_VALUE).any():
        column = columns[is_huge.any(axis=0).argmax()]
        row = int(np.argmax((np.abs(table.numbers[column]) > LARGEST_VALUE) & table.observed))
        raise table.cell_error(column, row, "which is beyond ±1e290. Change the column's unit.", "beyond_double")


def _not_numbers(
    table: Table, columns: Indices, is_word: Mask, advice: str, others: OtherRemedies | None
) -> InputError:
    rows, ats = np.nonzero(is_word.T)
    places = list(zip(columns[ats[:1000]].tolist(), rows[:1000].tolist(), strict=True))
    words = sorted({table.cell(*at) for at in places})
    if garbled := [at for at in places if UNDECODED in table.cell(*at)]:
        return table.cell_error(*garbled[0], NOT_UTF8, "wrong_encoding")
    each = (f"{quote(table.cell(*at))} in column {quote(table.names[at[0]])} on {table.place(at[1])}" for at in places)
    subject = "A cell is not a number" if len(rows) == 1 else f"{len(rows):,} cells are not numbers"
    spoilt, remedies = columns[is_word.any(axis=1)], list[Remedy]()
    if table.counts.numbers[spoilt].all():
        are_marks = len(words) <= _MOST_MARKS and len(places) == len(rows) and "inf" not in words
        are_marks = are_marks and not _are_levels(table, words, np.setdiff1d(table.label_columns, spoilt))
        remedies += [as_missing(table, words, len(set(rows)))] if are_marks else []
        # Several words in one row may be units or a header, and not marks.
        if not are_marks or (len(rows) > 1 and rows[0] == rows[-1]):
            remedies.append(table.leaving_out(np.unique(rows).tolist()))
    remedies = [*(others(spoilt.tolist()) if others else []), *remedies]
    detail = f"{subject}: {listed(each, len(rows))}. {advice}"
    return InputError(detail, *table.path_to(*places[0]), code="not_a_number", remedies=remedies)


def check_nines(table: Table, in_use: Indices) -> None:
    """Ask about a number of nines, or a code such as 98 beside it, that lies far outside the rest of its column."""
    ends = table.ends[:, in_use].clip(-1e38, 1e38).astype(np.float32)
    suspects = set(in_use[np.isin(ends, _CODES).any(axis=0)].tolist()) - table.said_numeric
    if not suspects or not table.reading.doubts_nines:
        return
    is_code = np.zeros(table.numbers.shape, dtype=bool)
    for column in suspects:
        is_code[column] = _far_codes(table, column)
    columns, rows = np.nonzero(is_code)
    if not len(rows):
        return
    names = [table.names[column] for column in np.unique(columns)]
    marks = [table.cell(columns[at], rows[at]) for at in np.unique(table.numbers[is_code], return_index=True)[1]]
    remedies = [Remedy("They are real values", {"numeric": [*table.reading.numeric, *names]})]
    # `missing` holds for every column, so it would also drop a 99 that is an ordinary value in another.
    if np.count_nonzero(np.isin(table.numbers[in_use], table.numbers[is_code]) & table.observed) > len(rows):
        remedies.append(table.leaving_out(np.unique(rows).tolist()))
    else:
        remedies.append(as_missing(table, marks, len(set(rows))))
    more = f" There are {len(rows):,} such cells, in {quote_all(names, 5)}." if len(rows) > 1 else ""
    detail = f"which lies far from the other values, as a code for a missing value does.{more} Say whether it is one."
    raise table.cell_error(columns[0], rows[0], detail, "doubtful_value", remedies)


def _far_codes(table: Table, column: int) -> Mask:
    values = table.as_typed(column, np.where(table.observed, table.numbers[column], np.nan))
    marks = read_numbers(pa.array(table.reading.missing or (), TEXT), "point")
    is_there = np.isin(_NINES, np.append(values, marks))
    is_code = np.isin(values, _FAMILIES[is_there])
    if len(rest := values[~is_code & (values == values)]) < FEWEST_OTHER_VALUES:
        return np.zeros_like(is_code)
    far = FAR_OUTSIDE if np.count_nonzero(is_code) > 1 else FAR_OUTSIDE_ALONE
    is_far = np.maximum(rest.min() - values, values - rest.max()) > far * np.ptp(rest)
    is_far &= np.abs(values - rest.max()) > FAR_ABOVE * abs(rest.max())
    is_far |= (values < 0) & (rest.min() >= 0)  # as −999 is among incomes, however wide their range
    return is_code & is_far


def as_missing(table: Table, marks: list[str], rows_lost: int) -> Remedy:
    """Giving `missing` replaces the usual marks, so they are repeated, apart from an NA that is a level here."""
    if (usual := table.reading.missing) is None:
        usual = sorted(MISSING - {"", "NA" if _are_levels(table, ["NA"], table.label_columns) else ""})
    description = f"Read {quote_all(marks)} as missing, which leaves out {rows_lost:,} row{'s' * (rows_lost != 1)}"
    return Remedy(description, {"missing": [*usual, *marks]})


def _are_levels(table: Table, words: list[str], columns: Indices) -> bool:
    return any(set(words).intersection(table.text(at).filter(table.holds[at] == WORD).to_pylist()) for at in columns)
