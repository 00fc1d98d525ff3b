"""Totals, subtotals, means and the like, found by their arithmetic in any language and place.

A row is left out only if chance would rarely give so good a match, given how many rows were tried. A label that sets
the row apart counts towards that, but never decides alone.
"""

from collections import Counter

import numpy as np

from core_kit.errors import InputError, quote
from regression_api.core.algebra.numerics import Indices, Mask
from regression_api.data.arithmetic import Arithmetic, Match
from regression_api.data.layout import Layout
from regression_api.data.numbers import matches
from regression_api.data.values import BLANK, WORD

_CHANCE = 1e-5  # of taking an observation for a summary, at each kind of place in a table
_LABEL_ODDS = 1000  # how much likelier a summary is in a row that is set apart
_COLUMNS_SEEN = 8
_FOOTER_ROWS = 8
_MOST_FAILURES = 10  # near matches examined in vain, before a search gives up
_LEVELS = 3  # of subtotals within subtotals
_SUMMARY_WORD = (
    r"(?i)^((grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|average|avg|mean|median|sd|std)|合计|总计|小计)"
    r"\.?:?$|^(sub-?|grand )total|^total\b|\btotal$"
)


@np.errstate(all="ignore")
def find_summaries(layout: Layout, rows: Indices) -> dict[int, str]:
    """What each summary among `rows` is."""
    table, columns = layout.table, _columns_seen(layout, rows)
    if not len(columns) or len(rows) < 3:
        return {}
    is_worded = np.zeros(table.n_rows, dtype=bool)
    for column in layout.label_columns[:3].tolist():
        is_worded |= matches(table.text(column), _SUMMARY_WORD)
    is_apart = _set_apart(layout) | is_worded
    found = dict[int, str]()
    for _ in range(_LEVELS + 1):
        rows = rows[~np.isin(rows, list(found))] if found else rows
        new = _search_both_ways(table.numbers[columns].take(rows, axis=1), is_apart[rows])
        found |= {int(rows[at]): what for at, what in new.items()}
        if not new:
            break
    _refuse_unclear(layout, rows[~np.isin(rows, list(found))] if found else rows, found, is_worded)
    return found


def _columns_seen(layout: Layout, rows: Indices) -> Indices:
    """A few from across the table, apart from row numbers. The last come first, since keys precede amounts."""
    columns, numbers = layout.numeric_columns, layout.table.numbers
    counts_rows = numbers[columns, rows[-1]] - numbers[columns, rows[0]] == len(rows) - 1
    counts_rows &= numbers[columns, rows[len(rows) // 2]] - numbers[columns, rows[0]] == len(rows) // 2
    columns = columns[~counts_rows][::-1]
    spaced = columns[np.linspace(0, len(columns) - 1, min(len(columns), _COLUMNS_SEEN)).astype(int)]
    return np.concatenate([spaced[::2], spaced[1::2]])


def _set_apart(layout: Layout) -> Mask:
    """Rows after a gap, with a word among the numbers, or without a label that nearly all the others have."""
    is_blank = layout.table.holds[layout.label_columns] == BLANK
    unlabelled = is_blank[is_blank.mean(axis=1) <= 0.25].any(axis=0)
    return layout.after_gap | (layout.words > 0) | unlabelled


def _search_both_ways(values: np.ndarray, is_apart: Mask) -> dict[int, str]:
    """Summaries may stand below their rows or above them."""
    last = values.shape[1] - 1
    if last < 2:
        return {}
    down = _Search(Arithmetic(values), is_apart)
    up = _Search(down.arithmetic.reversed(), is_apart[::-1])
    for search in (_Search.subtotals, _Search.footer):
        if found := search(down):
            return found
        if found := search(up):
            return {last - row: what for row, what in found.items()}
    return down.anywhere()


class _Search:
    """Looks for summaries below the rows that they summarise."""

    def __init__(self, arithmetic: Arithmetic, is_apart: Mask) -> None:
        self.arithmetic, self._is_apart, self._n_rows = arithmetic, is_apart, arithmetic.n_rows

    def subtotals(self) -> dict[int, str]:
        """Group after group, each with its summary. A grand total may come first."""
        values = np.abs(self.arithmetic.values)
        leads = np.mean(values[:, 0] >= np.fmax.reduce(values, axis=1)) >= 0.5
        return self._chain(0) or (self._chain(1) if leads else {})

    def footer(self) -> dict[int, str]:
        """The last few rows, if one of them is the total or mean of all the rows above them."""
        ends = np.arange(max(self._n_rows - _FOOTER_ROWS, 2), self._n_rows)
        stop_at, row_at = np.triu_indices(len(ends))
        hits = self.arithmetic.screen(ends[row_at], 0, ends[stop_at])
        hits[-1] = True  # the last row may be a total in only a few of its columns
        for stop, row in zip(ends[stop_at[hits]].tolist(), ends[row_at[hits]].tolist(), strict=True):
            block = np.arange(stop)
            match = self._weighed(row, block)
            tried = 1 if row == stop == self._n_rows - 1 else _FOOTER_ROWS * (1 + 3 * (row > stop))
            if match and match.chance * tried < _CHANCE * 10 and stop > 2:
                others = {at: self.arithmetic.other_statistic(at, block) for at in range(stop, self._n_rows)}
                return {at: what for at, what in others.items() if what} | {row: match.what}
        last = self._n_rows - 1
        if self._is_apart[last] and len(self.arithmetic.values) > 1 and last > 4:
            what = self.arithmetic.other_statistic(last, np.arange(last))
            if what in ("a standard deviation", "a variance", "a standard error"):
                return {last: what}
        return {}

    def anywhere(self) -> dict[int, str]:
        """One row that summarises all the others, as a total sorted among them does."""
        hits = np.flatnonzero(self.arithmetic.screen_against_the_rest())
        hits = hits[np.argsort(~self._is_apart[hits], kind="stable")]
        for row in hits[:_MOST_FAILURES].tolist() if self._n_rows > 3 else ():
            match = self._weighed(row, np.delete(np.arange(self._n_rows), row))
            if match and match.chance * self._n_rows * len(hits) < _CHANCE:
                return {row: match.what}
        return {}

    def _chain(self, start: int) -> dict[int, str]:
        found, chance, links = dict[int, str](), 1.0, 0
        while link := self._next_link(start, is_sure=links > 1 and chance < _CHANCE / 100):
            row, block, match = link
            found[row], chance, links, start = match.what, chance * match.chance, links + 1, row + 1
            while start < self._n_rows and len(block) > 1 and (what := self.arithmetic.other_statistic(start, block)):
                found[start], start = what, start + 1
        return found if chance < (_CHANCE / 10 if links > 1 else _CHANCE / 1000) else {}

    def _next_link(self, start: int, is_sure: bool) -> tuple[int, Indices, Match] | None:
        """The first summary of the rows from `start`. Windows double, so that a short group costs little."""
        first, window, failures = start + (1 if is_sure else 2), 256, 0
        # Once the pattern is sure, a group may start a little later, below a total of several groups.
        starts = range(start, start + (_LEVELS if is_sure else 1))
        while first < self._n_rows:
            rows = np.arange(first, min(first + window, self._n_rows))
            hits = [
                (row, begin)
                for begin in starts
                for row in rows[self.arithmetic.screen(rows, min(begin, self._n_rows), rows) & (rows > begin)].tolist()
            ]
            for row, begin in sorted(hits):
                block = np.arange(begin, row)
                match = self._weighed(row, block)
                if match and match.chance < (0.02 if is_sure else 0.002):
                    return row, block, match
                if (failures := failures + 1) == _MOST_FAILURES:
                    return None
            first, window = first + window, min(4 * window, 2**14)
        return None

    def _weighed(self, row: int, block: Indices) -> Match | None:
        match = self.arithmetic.total_or_mean(row, block)
        if match and self._is_apart[row] and match.chance < 0.5:
            return match._replace(chance=match.chance / _LABEL_ODDS)
        return match


def _refuse_unclear(layout: Layout, rows: Indices, found: dict[int, str], is_worded: Mask) -> None:
    """A row that is labelled or placed as a summary is, but whose arithmetic doesn't show it."""
    table = layout.table
    if not len(rows):
        return
    suspects = rows[is_worded[rows]]
    if len(suspects) > max(len(found), 1):  # a level, such as Average between Good and Poor
        suspects = suspects[:0]
    elif len(suspects) and not found:
        sizes = np.abs(table.numbers[layout.numeric_columns[:50]][:, rows])
        is_largest = np.mean(rows[np.nan_to_num(sizes).argmax(axis=1)] == suspects[0]) > 0.5
        suspects = suspects if is_largest or suspects[0] == rows[-1] else suspects[:0]
    unclear = suspects.tolist() + _labelled_alike(layout, rows, found)
    below = rows[rows > max(found, default=table.n_rows)]
    if len(below) <= _FOOTER_ROWS and len(found) and min(found) > rows[-len(below) - 1] > len(below):
        unclear += below.tolist()
    if unclear:
        row = min(unclear)
        detail = f"{quote(table.row_text(row))} on {table.place(row)} looks like a total or another summary"
        remedy = "Remove it or, if it is an observation, set keep_all_rows and remove any summaries yourself."
        raise InputError(f"{detail}, but is not one of the rows given. {remedy}", table.origin.field)


def _labelled_alike(layout: Layout, rows: Indices, found: dict[int, str]) -> list[int]:
    """Rows with a label that mostly summaries have."""
    table, alike = layout.table, list[int]()
    for column in layout.label_columns[:3].tolist() if found else ():
        labels = table.text(column).to_pylist()
        in_summaries = Counter(labels[row] for row in found if table.holds[column, row] == WORD)
        others = [row for row in rows.tolist() if labels[row] in in_summaries]
        in_others = Counter(labels[row] for row in others)
        alike += [row for row in others if in_summaries[labels[row]] > in_others[labels[row]]]
    return alike
