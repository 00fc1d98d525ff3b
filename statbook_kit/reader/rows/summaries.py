"""Finds totals, means and the like. One is left out only if its label and its arithmetic agree."""

import re
from collections import Counter

import numpy as np

from statbook_kit.arrays import Floats, Indices
from statbook_kit.reader.cells.scanning import matches
from statbook_kit.reader.rows.arithmetic import Statistic, find_footer, find_sums, is_statistic
from statbook_kit.reader.table import EXCLUDED, Table
from statbook_kit.reader.thresholds import COLUMNS_SEEN, FEWEST_PARTS, FOOTER_ROWS, MOST_ROWS_EXAMINED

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
    values = table.numbers[columns[:: -(-len(columns) // COLUMNS_SEEN)]]
    labelled, perhaps = _labelled_rows(table)
    adding_up = set(_adding_up(table, values, labelled))
    doubts = {row: "is labelled as a summary but does not add up" for row in labelled if row not in adding_up}
    if perhaps and len(_adding_up(table, values, labelled | perhaps, only=perhaps)) == len(perhaps):
        doubts |= dict.fromkeys(perhaps, "adds up as a summary does")

    rows = table.observed.nonzero()[0]
    rest = np.setdiff1d(rows, [*labelled, *doubts]) if labelled or doubts else rows
    while len(rest) > FEWEST_PARTS:  # subtotals hide their grand total until they are taken out
        own = values if len(rest) == table.n_rows else values[:, rest]
        if not (sums := rest[find_sums(own)].tolist() or rest[::-1][find_sums(own[:, ::-1])].tolist()):
            break
        doubts |= dict.fromkeys(sums, "is the sum of the rows beside it, as a total is")
        rest = np.setdiff1d(rest, sums)
    for step in (1, -1):
        at_end = _at_end(table, values, rows[::step], rest[::step], labelled, adding_up)
        doubts = dict.fromkeys(at_end, "is among the summaries at an end of the table") | doubts
    return sorted(adding_up), {row: why for row, why in doubts.items() if row not in adding_up}


def _labelled_rows(table: Table) -> tuple[dict[int, Statistic], dict[int, Statistic]]:
    """Return the rows whose labels name a statistic, and apart from them those whose labels may be names or levels."""
    labelled, perhaps = dict[int, Statistic](), dict[int, Statistic]()
    for column in table.counts.words.nonzero()[0][:COLUMNS_SEEN].tolist():
        text = table.text(column)
        if not len(rows := (matches(text, _LABEL.pattern) & table.observed).nonzero()[0]):
            continue
        is_names = 2 * len(text.unique()) > table.n_rows or column in table.numeric_columns
        labels = dict(zip(rows.tolist(), text.take(rows).to_pylist(), strict=True))
        times = Counter(labels.values())
        for row, label in labels.items():
            if not (word := _LABEL.search(label)):
                continue
            statistic, is_bare = list(_WORDS)[(word.lastindex or 1) - 1], len(word[0]) + 1 >= len(label)
            if statistic is np.sum:  # "East total" is a summary, and a recurring "total hip" is a level
                is_clear = is_bare or is_names or times[label] == 1
            else:
                is_alone = row - 1 not in labels and row + 1 not in labels
                is_clear = is_names and is_bare and not (is_alone and label.lower() in _ALSO_NAMES)
            (labelled if is_clear else perhaps).setdefault(row, statistic)
    return dict(sorted(labelled.items())), {row: each for row, each in perhaps.items() if row not in labelled}


def _adding_up(
    table: Table, values: Floats, labelled: dict[int, Statistic], only: dict[int, Statistic] | None = None
) -> list[int]:
    """Return the labelled rows that summarise the group above them, the group below, or the whole table.

    A summary may include the rows that the caller excludes. Of `only`, none is tried after the first that fails.
    """
    if not labelled:
        return []
    excluded = [row for row, why in table.set_aside.items() if why == EXCLUDED]
    plain = np.setdiff1d(table.observed.nonzero()[0], list(labelled))
    choices = [plain, np.union1d(plain, excluded)] if excluded else [plain]
    bounds = [np.unique([0, *np.searchsorted(parts, list(labelled)), len(parts)]) for parts in choices]
    found = list[int]()
    for row, statistic in list((only or labelled).items())[:MOST_ROWS_EXAMINED]:
        groups = list[Indices]()
        for parts, ends in zip(choices, bounds, strict=True):
            at = int(np.searchsorted(ends, np.searchsorted(parts, row)))
            groups += [parts[ends[max(at - 1, 0)] : ends[at]], parts[ends[at] : ends[min(at + 1, len(ends) - 1)]]]
            groups += [parts] * (row >= table.n_rows - FOOTER_ROWS or row < FOOTER_ROWS or len(labelled) == 1)
        if any(is_statistic(values[:, row], values[:, group], statistic) for group in groups if len(group)):
            found.append(row)
        elif only:
            break
    return found


def _at_end(
    table: Table, values: Floats, rows: Indices, rest: Indices, labelled: dict[int, Statistic], adding_up: set[int]
) -> list[int]:
    """Return the last few of `rows`, from one that summarises the whole table. Those after it may be statistics too."""
    last = rows[max(len(rows) - FOOTER_ROWS, len(rows) // 2 + 1) :].tolist()
    once = [statistic for statistic, times in Counter(labelled.values()).items() if times == 1]
    starts = [row for row in last if row in adding_up and labelled[row] in once]
    if len(table.label_columns) and (at := find_footer(values[:, rest])) is not None:
        starts.append(rest[at])
    return next((last[at:] for at, row in enumerate(last) if row in starts), [])
