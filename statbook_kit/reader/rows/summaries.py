"""Totals, subtotals, means and the like, found by their arithmetic in any language and place.

A label or a gap that sets a row apart counts as evidence, but never leaves a row out on its own.
"""

from collections import Counter

import numpy as np
import pyarrow.compute as pc

from statbook_kit.arrays import Indices, Mask
from statbook_kit.errors import InputError, quote
from statbook_kit.reader.cells.scanning import matches, with_byte
from statbook_kit.reader.cells.values import BLANK, WORD
from statbook_kit.reader.rows.footers import UNSURE
from statbook_kit.reader.rows.layout import Layout
from statbook_kit.reader.rows.subtotals import LEVELS
from statbook_kit.reader.rows.summary_search import search
from statbook_kit.reader.rows.sweep import FOOTER_ROWS
from statbook_kit.reader.table import Table

_COLUMNS_SEEN = 8
_WORDS = (
    "total|totals|totale|totaal|sum|summe|gesamt|合计|总计|小计"
    r"|average|avg|mean|median|sd|std|std?\.? ?dev|variance|count|min|minimum|max|maximum"
)
_SUMMARY_WORD = rf"(?i)^(grand |sub-?)?({_WORDS})\.?:?$|^(sub-?|grand )total|^total\b|\btotal$"
_INITIALS = bytes(word.encode()[0] for word in f"{_WORDS}|{_WORDS.upper()}".split("|"))
_ALSO_NAMES = ("Max", "Min")


@np.errstate(all="ignore")
def find_summaries(layout: Layout, rows: Indices, keep_doubtful: bool) -> dict[int, str]:
    """What each summary among `rows` is. A row that only looks like one is refused, unless `keep_doubtful`."""
    table, columns = layout.table, _columns_seen(layout, rows)
    if not len(columns) or len(rows) < 3:
        return {}
    worded = [_is_worded(layout, column) for column in layout.label_columns[:2].tolist()]
    is_apart = np.any([_set_apart(layout), *worded], axis=0)
    found, doubtful = dict[int, str](), list[int]()
    for _ in range(LEVELS + 1):
        values = table.numbers[columns] if len(rows) == table.n_rows else table.numbers[columns].take(rows, axis=1)
        if len(rows) < 3 or not (new := search(values, is_apart[rows])):
            break
        if UNSURE in new.values():
            doubtful = [row for row in rows[list(new)].tolist() if _has_own_label(layout, row)]
            break
        found |= {int(rows[at]): what for at, what in new.items()}
        rows = np.delete(rows, list(new))
    if keep_doubtful or not len(rows):
        return found
    if doubtful:
        raise _doubtful_error(table, doubtful[0], "since it matches the other rows' total or mean")
    doubtful = _named_as_summaries(layout, rows, found, worded[0]) if worded else []
    if found:
        doubtful += _labelled_alike(layout, rows, found) + _sized_alike(table, columns, rows, found)
        doubtful += _below_the_summaries(rows, found)
    if doubtful:
        raise _doubtful_error(table, min(doubtful), "though the other rows don't add up to it")
    return found


def _columns_seen(layout: Layout, rows: Indices) -> Indices:
    """A few from across the table, apart from row numbers. The last come first, since keys precede amounts."""
    columns, numbers = layout.numeric_columns, layout.table.numbers
    some = np.arange(len(rows))[len(rows) // 8 :][:6]  # summaries at the ends may break the count
    counts_rows = (np.diff(numbers[columns[:, None], rows[some]], axis=1) == 1).all(axis=1) & (len(some) > 3)
    columns = columns[~counts_rows][::-1]
    spaced = columns[np.linspace(0, len(columns) - 1, min(len(columns), _COLUMNS_SEEN)).astype(int)]
    return np.concatenate([spaced[::2], spaced[1::2]])


def _is_worded(layout: Layout, column: int) -> Mask:
    """The rows whose label is a word like Total. Among states, SD is not one."""
    text = layout.table.text(column)
    is_worded = matches(text, _SUMMARY_WORD, among=with_byte(text, 0, _INITIALS) | with_byte(text, -1, b"lL"))
    if is_worded.any() and (is_code := matches(text, "^[A-Za-z]{2}$")).mean() > 0.5:
        return is_worded & ~is_code
    return is_worded


def _set_apart(layout: Layout) -> Mask:
    """Rows after a gap, with a word among the numbers, or without a label that nearly all the others have."""
    is_blank = layout.table.holds[[0, *layout.label_columns[:10]]] == BLANK  # the first column may be of codes
    unlabelled = is_blank[is_blank.mean(axis=1) <= 0.25].any(axis=0)
    return layout.after_gap | (layout.words > 0) | unlabelled


def _has_own_label(layout: Layout, row: int) -> bool:
    if not len(layout.label_columns):
        return False
    column = int(layout.label_columns[0])
    label = layout.table.cell(column, row)
    return bool(label) and layout.table.text(column).to_pylist().count(label) == 1


def _named_as_summaries(layout: Layout, rows: Indices, found: dict[int, str], is_worded: Mask) -> list[int]:
    """Rows labelled Total or the like that are last, or largest, or beside summaries that do add up."""
    named = rows[is_worded[rows]].tolist()
    labels = [layout.table.cell(layout.label_columns[0], row) for row in named[:1000]]
    is_a_level = len(set(labels)) < len(labels) and len(named) > len(found)  # such as Average, between Good and Poor
    if not named or is_a_level or (len(named) == 1 and labels[0] in _ALSO_NAMES):
        return []
    sizes = np.nan_to_num(np.abs(layout.table.numbers[layout.numeric_columns[:50]][:, rows]))
    is_largest = np.isin(rows[sizes.argmax(axis=1)], named).mean() > 0.5
    return named if found or is_largest or named[-1] == rows[-1] else []


def _labelled_alike(layout: Layout, rows: Indices, found: dict[int, str]) -> list[int]:
    """Rows with a label that mostly summaries have, or that differs from theirs only in its digits."""
    table, alike = layout.table, list[int]()
    parts = rows[(rows > min(found)) & (rows < max(found))].tolist()
    for column in layout.label_columns[:3].tolist():
        stems = pc.replace_substring_regex(table.text(column), r"\d+", "0").to_pylist()
        in_summaries = Counter(stems[row] for row in found if table.holds[column, row] == WORD)
        others = [row for row in rows.tolist() if stems[row] in in_summaries]
        in_others = Counter(stems[row] for row in others)
        theirs = {stem for stem, times in in_summaries.items() if times > in_others[stem]}
        if parts:  # a series may break off early, and then its label is one that none of its parts has
            theirs |= {stem for stem, times in in_summaries.items() if times > 1} - {stems[row] for row in parts}
        alike += [row for row in others if stems[row] in theirs]
    return alike


def _sized_alike(table: Table, columns: Indices, rows: Indices, found: dict[int, str]) -> list[int]:
    """Rows beyond the last of a series of subtotals that are as large as those, and far larger than their parts."""
    totals = [row for row, what in found.items() if what == "a total"]
    is_covered = (rows > min(found)) & (rows < max(found))
    if len(totals) < 2 or not is_covered.any():
        return []
    sizes = np.nan_to_num(np.abs(table.numbers[columns]))
    largest_part, usual_total = sizes[:, rows[is_covered]].max(axis=1), np.median(sizes[:, totals], axis=1)
    telling = usual_total > 2 * largest_part
    others = rows[~is_covered]
    is_large = sizes[telling][:, others] > ((largest_part + usual_total) / 2)[telling, None]
    return others[2 * is_large.sum(axis=0) > telling.sum()].tolist()


def _below_the_summaries(rows: Indices, found: dict[int, str]) -> list[int]:
    """A few rows below the summaries of the whole table are likely to be further statistics."""
    later = rows[rows > min(found)]
    is_footer = len(later) <= FOOTER_ROWS and 2 * len(later) < len(rows) and max(found) - min(found) <= FOOTER_ROWS
    are_subtotals = len(set(found.values())) == 1  # the rows between those are observations
    return later[later > (max(found) if are_subtotals else 0)].tolist() if is_footer else []


def _doubtful_error(table: Table, row: int, why: str) -> InputError:
    detail = f"{quote(table.row_text(row))} on {table.place(row)} looks like a total or another summary, {why}."
    remedy = "Remove it or, if it is an observation, set keep_all_rows and remove any summaries yourself."
    return InputError(f"{detail} {remedy}", table.origin.field)
