"""Rows that their place and their cells show are not observations: units, notes, a repeated header, a second table."""

import contextlib
import re

import numpy as np

from statbook_kit.arrays import Mask
from statbook_kit.errors import InputError
from statbook_kit.names import fold_name
from statbook_kit.reader.cells.numbers import SPOILT_NUMBER
from statbook_kit.reader.cells.values import AMBIGUOUS, BLANK, WORD
from statbook_kit.reader.rows.axis import is_axis, lists_years, restates_header
from statbook_kit.reader.table import Table

SECOND_TABLE = "a second table, to the end"
_REMARK = re.compile(r"[#*©†]|[^:：]{1,40}(:(\s|$)|：)")  # like "Source: a survey" or "* estimated"
_MOST_HEADER_ROWS = 3
_FOOTER_ROWS = 20
_MOST_EXAMINED = 5000  # rows with words or gaps; any others are then bad cells or missing values


class Layout:
    """How a table's cells lie. Arrays have an entry for each row."""

    def __init__(self, table: Table, after_gap: Mask, is_uneven: Mask) -> None:
        self.table, self._is_uneven = table, is_uneven
        # Where gaps are many, as in a file with doubled line ends, they mean nothing.
        self.after_gap = after_gap & (np.count_nonzero(after_gap) <= max(table.n_rows / 3, 1))
        only_numbers = table.has_only_numbers
        self.irregular_columns = np.flatnonzero(~only_numbers)
        holds = table.holds[self.irregular_columns]
        is_numeric = (holds <= AMBIGUOUS).sum(axis=1) >= np.maximum((holds == WORD).sum(axis=1), 1)
        self.label_columns = self.irregular_columns[~is_numeric & (holds == WORD).any(axis=1)]
        self.numeric_columns = np.delete(np.arange(len(table.names)), self.irregular_columns[~is_numeric])
        self.words = (holds[is_numeric] == WORD).sum(axis=0)  # in the numeric columns
        self.numbers = (holds[is_numeric] <= AMBIGUOUS).sum(axis=0) + np.count_nonzero(only_numbers)
        self._width = len(self.numeric_columns) + len(self.label_columns)

    def find_other_rows(self) -> dict[int, str]:
        """What each of them is."""
        found = self._further_headers()
        if not len(self.numeric_columns):
            return found
        is_odd = (self.words > 0) | (self.numbers == 0) | self._is_uneven | self.after_gap
        is_odd[1:] |= (self.numbers == 0)[:-1] & (self.after_gap | (self.words > 0))[:-1]  # below a title
        is_odd[-_FOOTER_ROWS:] |= self.numbers[-_FOOTER_ROWS:] < len(self.numeric_columns)
        with contextlib.suppress(ValueError):  # a header of wavelengths may come again
            middle = self.numeric_columns[len(self.numeric_columns) // 2]
            is_odd |= self.table.numbers[middle] == float(self.table.names[middle].replace(",", "."))
        odd = np.flatnonzero(is_odd).tolist()
        for row in odd[:_MOST_EXAMINED] + odd[_MOST_EXAMINED:][-_FOOTER_ROWS:]:
            if row in found:
                continue
            set_off = self.after_gap[row] or found.get(row - 1) == "a note"
            if self._repeats_header(row):
                if set_off and self.numbers[row:].any():
                    remedy = "Remove it or, if its rows continue the first table, remove just its header."
                    raise self._second_table_error(row, remedy)
                found[row] = "the header again"
            elif set_off and row > len(found) and self._heads_a_table(row):
                if 2 * row < self.table.n_rows:  # the first may be no more than details about the second
                    raise self._second_table_error(row, "Remove the one that is not wanted.")
                return found | dict.fromkeys(range(row, self.table.n_rows), SECOND_TABLE)
            elif self._is_note(row, set_off):
                found[row] = "a note"
        return found

    def _further_headers(self) -> dict[int, str]:
        """Units, or a second axis, right below the header."""
        found, table = dict[int, str](), self.table
        for row in range(min(_MOST_HEADER_ROWS, table.n_rows - 1) if table.origin.has_header else 0):
            values, below = table.numbers[:, row], table.numbers[:, row + 1 : row + 13].T
            if self._holds_units(row):
                found[row] = "units, or a second header"
            elif is_axis(values, below, must_be_regular=True) or restates_header(values, table.names, below):
                found[row] = "a second axis"
            else:
                break
        return found

    def _holds_units(self, row: int) -> bool:
        if self.words[row] <= 2 * self.numbers[row]:
            return False
        columns = self.numeric_columns[self.table.holds[self.numeric_columns, row] == WORD][:10].tolist()
        words = [self.table.cell(column, row) for column in columns]
        recurs = self.table.text(columns[0])[:200].to_pylist().count(words[0]) > 1  # as a mark for missing does
        if recurs or all(map(SPOILT_NUMBER.match, words)):
            return False
        # One word could be a mistyped number, unless it is in brackets or the rest of its row is empty.
        is_alone = self._filled(row) == 1 < self._width and not words[0][0].isdigit()
        return len(words) > 1 or words[0].startswith(("(", "[")) or is_alone

    def _repeats_header(self, row: int) -> bool:
        columns = [*self.label_columns[:2].tolist(), *self.numeric_columns[:10].tolist()]
        names = (self.table.names[column] for column in columns)
        cells = (self.table.cell(column, row).lstrip("\ufeff") for column in columns)
        could_be_chance = len(columns) < 10 and not (self.table.holds[columns, row] == WORD).any()
        return not could_be_chance and all(
            fold_name(cell) == fold_name(name) for cell, name in zip(cells, names, strict=True)
        )

    def _heads_a_table(self, row: int) -> bool:
        """It is an axis such as years, or has only words, all different, with numbers below."""
        values, above = self.table.numbers[:, row], self.table.numbers[:, max(row - 12, 0) : row].T
        if is_axis(values, above, must_be_regular=True) or lists_years(values, above):
            return True
        columns = np.flatnonzero(self.table.holds[:, row] != BLANK)[:20]
        words = {self.table.cell(column, row) for column in columns if self.table.holds[column, row] == WORD}
        if not (self.words[row] and 1 < len(words) == len(columns) and row + 1 < self.table.n_rows):
            return False
        return not self._is_remark(row) and bool((self.table.holds[columns, row + 1] <= AMBIGUOUS).any())

    def _is_note(self, row: int, set_off: bool) -> bool:
        """An observation whose numbers are all missing is not one."""
        if self._is_remark(row):
            return bool(self.numbers[row] < len(self.numeric_columns) or self._is_uneven[row])
        holds = self.table.holds[:, row]
        if self.numbers[row] or not (holds == WORD).any():
            return False
        sparse = 2 * self._filled(row) <= self._width
        return bool(self._is_uneven[row] or (set_off and (sparse or self.words[row])) or (sparse and self.words[row]))

    def _is_remark(self, row: int) -> bool:
        column = int(np.argmax(self.table.holds[:, row] != BLANK))
        if self.table.holds[column, row] != WORD or not _REMARK.match(text := self.table.cell(column, row)):
            return False
        is_error = re.fullmatch(r"#[A-Z/0]+[!?]", text)  # such as #DIV/0!
        like_the_rest = _REMARK.match(self.table.cell(column, int(np.argmax(self.numbers))))
        return not is_error and not like_the_rest

    def _filled(self, row: int) -> int:
        return int(np.count_nonzero(self.table.holds[:, row] != BLANK))

    def _second_table_error(self, row: int, remedy: str) -> InputError:
        return InputError(f"A second table starts on {self.table.place(row)}. {remedy}", self.table.origin.field)
