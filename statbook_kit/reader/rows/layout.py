"""Finds the rows of a text or sheet that hold no observation's numbers: units, notes and headers."""

import contextlib
import re

import numpy as np

from statbook_kit.arrays import Indices, Mask
from statbook_kit.names import fold_name
from statbook_kit.reader.cells.numbers import SPOILT_NUMBER
from statbook_kit.reader.cells.values import AMBIGUOUS, BLANK, WORD
from statbook_kit.reader.rows.further_headers import labels_the_columns
from statbook_kit.reader.table import Table
from statbook_kit.reader.thresholds import COLUMNS_SEEN, HEADER_ROWS, MOST_ROWS_EXAMINED, ROWS_COMPARED

NEW_TABLE, _NOTE = "the header of another table", "a note"
_REMARK = re.compile(r"(?!#[A-Z/0]+[!?])[#*©†]|[^:：]{1,40}(:(\s|$)|：)")  # like "Source: a survey", but not #DIV/0!
_NO_NAME = re.compile(r"(?i)$|\W|.*(unit|einheit|单位)")  # the label of a row of units


class Layout:
    """How a table's cells lie. `places` are its rows' places among all rows, the empty ones included."""

    def __init__(self, table: Table, places: Indices, is_uneven: Mask) -> None:
        self._table, self._numeric, self._is_uneven = table, table.numeric_columns, is_uneven
        self._width = len(table.numeric_columns) + len(table.label_columns)
        self._after_gap = np.zeros(table.n_rows, dtype=bool)
        self._after_gap[1:] = places[1:] > places[:-1] + 1
        if np.count_nonzero(self._after_gap) > max(table.n_rows / 3, 1):  # as with doubled line ends, they mean nothing
            self._after_gap[:] = False
        holds = table.holds[self._numeric[~table.has_only_numbers[self._numeric]]]
        # These count each row's cells in the columns of numbers.
        self._words, self._numbers = (holds == WORD).sum(axis=0), len(self._numeric) - (holds > AMBIGUOUS).sum(axis=0)

    def find_other_rows(self) -> dict[int, str]:
        """Return what each of them is."""
        found, table = dict[int, str](), self._table
        if not len(self._numeric):
            return found
        for row in range(min(HEADER_ROWS, table.n_rows - 1) if table.origin.has_header else 0):
            if len(found) == row and self._is_units(row):
                found[row] = "units, or a second header"
        is_odd = (self._words > 0) | (self._numbers <= min(1, len(self._numeric) - 1)) | self._is_uneven
        is_odd |= self._after_gap
        is_odd[1:] |= self._numbers[:-1] == 0  # it may be below a title
        with contextlib.suppress(ValueError):  # a header of wavelengths may come again
            middle = self._numeric[len(self._numeric) // 2]
            is_odd |= table.numbers[middle] == float(table.names[middle].replace(",", "."))
        odd = is_odd.nonzero()[0].tolist()
        first, others = odd[:MOST_ROWS_EXAMINED], odd[MOST_ROWS_EXAMINED:]
        for row in first + others[-ROWS_COMPARED:]:  # notes are at the end
            is_set_off = bool(self._after_gap[row]) or found.get(row - 1) == _NOTE
            follows_data = len(found) < row and found.get(row - 1) != NEW_TABLE
            may_start = follows_data and self._numbers[row + 1 : row + 5].any()
            if self._repeats_header(row):
                found[row] = NEW_TABLE if may_start and is_set_off else "the header again"
            elif may_start and (is_set_off or self._shares_a_name(row)) and self._is_header(row, found):
                found[row] = NEW_TABLE
            elif row not in found and self._is_note(row, is_set_off):
                found[row] = _NOTE
        return found

    def _is_units(self, row: int) -> bool:
        """Units have no numbers, and must not pass for an observation whose values are missing or mistyped."""
        table = self._table
        if self._numbers[row] or not self._words[row]:
            return False
        columns = self._numeric[table.holds[self._numeric, row] == WORD][:COLUMNS_SEEN].tolist()
        words = [table.cell(column, row) for column in columns]
        if table.text(columns[0])[:200].to_pylist().count(words[0]) > 1:  # it recurs, as a mark for missing does
            return False
        if words[0].startswith(("(", "[")):
            return True
        if len(words) == 1:
            is_alone = len(self._filled(row)) == 1 < self._width
            return is_alone and not words[0][0].isdigit() and not SPOILT_NUMBER.match(words[0])
        if len(set(words)) == 1 or all(map(SPOILT_NUMBER.match, words)):  # "kg, kg" and "-, -", but also "n.d., n.d."
            labels = [table.cell(column, row) for column in table.label_columns[:1]]
            is_named = any(label not in words and not _NO_NAME.match(label) for label in labels)
            return not is_named and not any(word.startswith(("<", ">", "≤", "≥")) for word in words)
        return True

    def _repeats_header(self, row: int) -> bool:
        table = self._table
        columns = [*table.label_columns[:2].tolist(), *self._numeric[:10].tolist()]
        if not all(fold_name(table.cell(at, row).lstrip("\ufeff")) == fold_name(table.names[at]) for at in columns):
            return False
        return len(columns) >= 10 or bool((table.holds[columns, row] == WORD).any())  # a few numbers may be chance

    def _shares_a_name(self, row: int) -> bool:
        """Where files are joined, a header follows without a gap, and may have its columns in another order."""
        if self._numbers[row] or self._words[row] < 2:
            return False
        return any(self._table.cell(column, row) in self._table.names for column in self._filled(row)[:COLUMNS_SEEN])

    def _is_header(self, row: int, found: dict[int, str]) -> bool:
        """A header has only words, which all differ, or has numbers that label the columns, as years do."""
        table, columns = self._table, self._filled(row)[:COLUMNS_SEEN]
        if not self._words[row]:
            above = [other for other in range(max(row - ROWS_COMPARED, 0), row) if other not in found]
            return labels_the_columns(table, row, np.array(above, dtype=np.intp))
        words = {table.cell(column, row) for column in columns if table.holds[column, row] == WORD}
        has_units = len(self._filled(row)) >= self._width and self._is_units(row + 1)  # a title is less full
        rows_below = slice(row + 1, row + (3 if has_units else 2))
        is_above_numbers = (table.holds[columns, rows_below] <= AMBIGUOUS).any()
        are_names = 1 < len(words) == len(columns) and not any(map(SPOILT_NUMBER.match, words))
        return bool(are_names and is_above_numbers and not self._is_remark(row))

    def _is_note(self, row: int, is_set_off: bool) -> bool:
        """An observation whose numbers are all missing is not a note, and nor is one whose name has a colon."""
        if not (self._table.holds[:, row] == WORD).any():
            return False
        if self._numbers[row]:  # it may have one, as "Source: a survey, 2024" has
            is_last = is_set_off and self._numbers[row : row + ROWS_COMPARED].max() == 1
            is_apart = self._numbers[row] == 1 < len(self._numeric) and (self._is_uneven[row] or is_last)
            return bool(is_apart) and self._is_remark(row)
        if self._is_uneven[row] or self._is_remark(row):
            return True
        is_spoilt = any(SPOILT_NUMBER.match(self._table.cell(at, row)) for at in self._numeric[:COLUMNS_SEEN])
        is_sparse = 2 * len(self._filled(row)) <= self._width
        signs_of_a_note = [is_set_off, is_sparse, bool(self._words[row])]
        return signs_of_a_note.count(True) >= 2 and not is_spoilt

    def _is_remark(self, row: int) -> bool:
        column, fullest = int(self._filled(row)[0]), int(self._numbers.argmax())
        own, usual = (_REMARK.match(self._table.cell(column, each)) for each in (row, fullest))
        return bool(own and not usual)

    def _filled(self, row: int) -> Indices:
        return np.flatnonzero(self._table.holds[:, row] != BLANK)
