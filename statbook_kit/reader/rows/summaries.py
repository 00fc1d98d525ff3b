"""Finds totals, means and the like. One is left out only if its label and its arithmetic agree."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from statbook_kit.arrays import Floats, Indices
from statbook_kit.reader.cells.scanning import matches
from statbook_kit.reader.rows.arithmetic import Statistic, find_footer, find_sums, is_statistic
from statbook_kit.reader.table import EXCLUDED, Table
from statbook_kit.reader.thresholds import COLUMNS_SEEN, FOOTER_ROWS, LABEL_COLUMNS, LONGEST_LABEL, MOST_ROWS_EXAMINED

_WORDS: dict[Statistic, str] = {
    np.sum: "(?:sub|grand ?)?totals?|total[ei]|totaal|sum|summe|zwischensumme|(?:ins)?gesamt|итого|[合总總小][计計]",
    np.mean: "mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|среднее|平均值?|均值",
    np.median: "median|中位数",
    lambda values: values.std(ddof=len(values) > 1): r"sd|std|std?\.? ?dev|standard deviation|标准差",
    lambda values: values.var(ddof=len(values) > 1): "variance",
    np.min: "min|minimum",
    np.max: "max|maximum",
    len: "count",
}
_ANY_WORD = "|".join(f"({words})" for words in _WORDS.values())
_LABEL = re.compile(rf"(?i)(?:^|[\s(-])(?:{_ANY_WORD})(?:$|[\s.:()])")
_ALSO_NAMES = {"max", "min", "sd"}  # of people, and of South Dakota


@np.errstate(all="ignore")
def find_summaries(table: Table) -> tuple[list[int], dict[int, str]]:
    """Return the rows that surely are summaries, and the reason for each other row that may be one."""
    if not len(columns := table.numeric_columns):
        return [], {}
    values = table.numbers[columns[:: math.ceil(len(columns) / COLUMNS_SEEN)]]
    labelled, perhaps = _labelled_rows(table)
    adding_up = set(_adding_up(table, values, labelled))
    doubts = {row: "is labelled as a summary but does not add up" for row in labelled if row not in adding_up}
    if perhaps and perhaps.keys() <= set(_adding_up(table, values, labelled | perhaps)):
        doubts |= dict.fromkeys(perhaps, "adds up as a summary does")

    rows = table.observed.nonzero()[0]
    rest = np.setdiff1d(rows, [*labelled, *doubts]) if labelled or doubts else rows
    for _ in range(3 if len(rest) > 3 else 0):  # subtotals hide the totals of subtotals until they are taken out
        own = values if len(rest) == table.n_rows else values[:, rest]
        if not (sums := rest[find_sums(own)].tolist() or rest[::-1][find_sums(own[:, ::-1])].tolist()):
            break
        doubts |= dict.fromkeys(sums, "is the sum of the rows beside it, as a total is")
        rest = np.setdiff1d(rest, sums)
    for step in (1, -1) if table.counts.words.any() and len(rows) > 3 else ():
        at_end = _at_end(values, rows[::step], rest[::step], {row: labelled[row] for row in adding_up})
        doubts = dict.fromkeys(at_end, "is among the summaries at an end of the table") | doubts
    settled = adding_up.union(table.set_aside)
    return sorted(adding_up.difference(table.set_aside)), {row: doubts[row] for row in doubts.keys() - settled}


def _labelled_rows(table: Table) -> tuple[dict[int, Statistic], dict[int, Statistic]]:
    """Return the rows whose labels name a statistic, and apart from them those whose labels may be names or levels."""
    labelled, perhaps = dict[int, Statistic](), dict[int, Statistic]()
    for column in table.counts.words.nonzero()[0][:LABEL_COLUMNS].tolist():
        text = table.text(column)
        if not len(rows := matches(text, _LABEL.pattern).nonzero()[0]):
            continue
        is_names = 2 * len(text.unique()) > table.n_rows or column in table.numeric_columns
        times = Counter(labels := text.take(rows).to_pylist())
        for row, label in zip(rows.tolist(), labels, strict=True):
            if len(label) > LONGEST_LABEL or not (word := _LABEL.search(label)):
                continue
            statistic, is_bare = list(_WORDS)[(word.lastindex or 1) - 1], len(word[0]) + 1 >= len(label)
            if statistic is np.sum:  # "East total" is a summary, but a recurring "total hip" is a level
                is_clear = is_bare or is_names or times[label] == 1
            else:
                is_clear = is_bare and is_names and (label.lower() not in _ALSO_NAMES or len(times) > 1)
            if is_clear or statistic in (np.sum, np.mean):
                (labelled if is_clear else perhaps).setdefault(row, statistic)
    return labelled, perhaps


def _adding_up(table: Table, values: Floats, labelled: dict[int, Statistic]) -> Iterator[int]:
    """Yield the labelled rows that summarise the group above them, the group below, or the whole table.

    The rows that the caller excludes are among the parts, since the summaries were computed with them.
    """
    if not labelled:
        return
    parts = np.delete(
        np.arange(table.n_rows), [*labelled, *(at for at, why in table.set_aside.items() if why != EXCLUDED)]
    )
    ends = np.unique([0, *parts.searchsorted(list(labelled)), len(parts)])
    groups = [parts[:0], *np.split(parts, ends[1:-1]), parts[:0]]
    for row, statistic in islice(labelled.items(), MOST_ROWS_EXAMINED):
        above = int(ends.searchsorted(parts.searchsorted(row)))
        may_be_of_all = min(row, table.n_rows - 1 - row) < FOOTER_ROWS or len(labelled) == 1
        tried = [groups[above], groups[above + 1], *[parts] * may_be_of_all]
        if any(is_statistic(values[:, row], values[:, group], statistic) for group in tried if len(group)):
            yield row


def _at_end(values: Floats, rows: Indices, rest: Indices, adding_up: dict[int, Statistic]) -> list[int]:
    """Return the last few of `rows`, from one that summarises the whole table. Those after it may be statistics too."""
    last = rows[max(len(rows) - FOOTER_ROWS, len(rows) // 2 + 1) :].tolist()
    times = Counter(adding_up.values())  # a statistic that recurs is of groups, which lie between its rows
    starts = [row for row in last if row in adding_up and times[adding_up[row]] == 1]
    if (at := find_footer(values[:, rest])) is not None:
        starts.append(rest[at])
    return next((last[at:] for at, row in enumerate(last) if row in starts), [])
