"""Totals, subtotals, means and the like, found by their arithmetic in any language and place.

A label or a gap that sets a row apart counts as evidence, but never leaves a row out on its own.
"""

from collections import Counter

import numpy as np

from core_kit.errors import InputError, quote
from regression_api.core.algebra.numerics import Indices, Mask
from regression_api.data.layout import Layout
from regression_api.data.numbers import matches
from regression_api.data.summary_search import FOOTER_ROWS, LEVELS, search
from regression_api.data.values import BLANK, WORD

_COLUMNS_SEEN = 8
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
    for _ in range(LEVELS + 1):
        values = table.numbers[columns] if len(rows) == table.n_rows else table.numbers[columns].take(rows, axis=1)
        if len(rows) < 3 or not (new := search(values, is_apart[rows])):
            break
        found |= {int(rows[at]): what for at, what in new.items()}
        rows = np.delete(rows, list(new))
    _refuse_unclear(layout, rows, found, is_worded)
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
    is_blank = layout.table.holds[[0, *layout.label_columns[:10]]] == BLANK  # the first column may be of codes
    unlabelled = is_blank[is_blank.mean(axis=1) <= 0.25].any(axis=0)
    return layout.after_gap | (layout.words > 0) | unlabelled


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
    # What follows the summaries of the whole table is likely to be another statistic.
    below = rows[rows > min(found, default=table.n_rows)]
    if len(below) <= FOOTER_ROWS and 2 * len(below) < len(rows) and min(found, default=0) > rows[-1] - 2 * FOOTER_ROWS:
        unclear += below[below > max(found, default=0)].tolist()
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
