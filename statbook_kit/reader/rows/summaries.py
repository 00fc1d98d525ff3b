"""Finds totals, means and the like. One is left out only if its label and its arithmetic agree."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress, islice

import numpy as np
import pyarrow.compute as pc

from statbook_kit.arrays import Floats, Indices
from statbook_kit.reader.cells.grid import joined
from statbook_kit.reader.cells.scanning import matches
from statbook_kit.reader.rows.arithmetic import Statistic, find_means, find_sums, is_statistic
from statbook_kit.reader.table import EXCLUDED, Table
from statbook_kit.reader.thresholds import COLUMNS_SEEN, FOOTER_ROWS, LABEL_COLUMNS, LONGEST_LABEL, MOST_ROWS_EXAMINED

_WORDS: dict[Statistic, str] = {
    np.sum: "total totals subtotal subtotals grandtotal totale sum summe zwischensumme gesamt insgesamt gesamtergebnis"
    " итого всего 合计 总计 小计 合計 總計 小計",
    np.mean: "mean means average avg overall all mittelwert durchschnitt moyenne promedio среднее 平均 平均值 均值",
    np.median: "median 中位数",
    lambda values: values.std(ddof=len(values) > 1): "sd std stdev stddev stddeviation standarddeviation 标准差",
    lambda values: values.var(ddof=len(values) > 1): "variance",
    np.min: "min minimum",
    np.max: "max maximum",
    len: "count",
}
_STATISTIC_OF = {word: statistic for statistic, words in _WORDS.items() for word in words.split()}
_ANY_WORD = rf"(^|[^a-z])({'|'.join(_STATISTIC_OF)}|dev|deviation|s\.d)($|[^a-z])|[计計]"
_CHINESE_TOTAL = re.compile(r"([合总總小])\s*([计計])")  # it may be spaced out, or joined to a name
_ALSO_NAMES = {"max", "min", "sd", "count"}  # of people, for example, and of South Dakota


@np.errstate(all="ignore")
def find_summaries(table: Table) -> tuple[list[int], dict[int, str]]:
    """Return the rows that surely are summaries, and the reason for each other row that may be one."""
    if not len(columns := table.numeric_columns):
        return [], {}
    values = table.numbers[columns[:: math.ceil(len(columns) / COLUMNS_SEEN)]]
    labelled, perhaps = _labelled_rows(table)
    adding_up = set(compress(labelled, _add_up(table, values, labelled)))
    why = "is labelled as a summary" + (" but does not add up" if len(labelled) <= MOST_ROWS_EXAMINED else "")
    doubts = {row: why for row in labelled if row not in adding_up}
    if perhaps and all(islice(_add_up(table, values, perhaps | labelled), len(perhaps))):
        doubts |= dict.fromkeys(perhaps, "adds up as a summary does")

    rows = table.observed.nonzero()[0]
    rest = np.setdiff1d(rows, [*labelled, *doubts]) if labelled or doubts else rows
    own = values if len(rest) == table.n_rows else values[:, rest]
    for _ in range(3):  # subtotals hide the totals of subtotals until they are taken out
        below_their_parts = rest[find_sums(own)].tolist()
        if not (sums := below_their_parts or rest[::-1][find_sums(own[:, ::-1])].tolist()):
            break
        doubts |= dict.fromkeys(sums, "is the sum of the rows beside it, as a total is")
        own = values[:, rest := np.setdiff1d(rest, sums)]
    # Total may be a company, but Mean hardly is.
    sure = {row: statistic for row, statistic in labelled.items() if row in adding_up or statistic is not np.sum}
    ends = (1, -1) if table.counts.words.any() else ()  # the bottom and the top, of a table with labels
    for step in ends:
        footer = rest[::step][find_means(own[:, ::step])].tolist()
        at_end = _at_end(rows[::step], footer, sure)
        doubts = dict.fromkeys(at_end, "is among the summaries at an end of the table") | doubts
    settled = adding_up.union(table.set_aside)
    return sorted(adding_up.difference(table.set_aside)), {row: doubts[row] for row in doubts.keys() - settled}


def _labelled_rows(table: Table) -> tuple[dict[int, Statistic], dict[int, Statistic]]:
    """Return the rows whose labels name a statistic, and apart from them those whose labels may be names or levels."""
    labelled, perhaps = dict[int, Statistic](), dict[int, Statistic]()
    with_words = table.counts.words.nonzero()[0][:COLUMNS_SEEN].tolist()
    if not (columns := [at for at in with_words if at not in table.declared.dates]):
        return labelled, perhaps
    has_word = matches(pc.utf8_lower(joined(list(map(table.text, columns)))), _ANY_WORD).reshape(len(columns), -1)
    for at in np.flatnonzero(has_word.any(axis=1)):
        text, rows = table.text(columns[at]), has_word[at].nonzero()[0]
        is_names = 2 * len(text.unique()) > table.n_rows or columns[at] in table.numeric_columns
        times = Counter(labels := text.take(rows).to_pylist())
        for row, label in zip(rows.tolist(), labels, strict=True):
            named = _STATISTIC_OF.get(whole := "".join(_words_of(label.partition("(")[0] or label)))
            among = {_STATISTIC_OF.get(word) for word in _words_of(label)} if at < LABEL_COLUMNS else set()
            if named is np.sum or (named and is_names and (whole not in _ALSO_NAMES or len(times) > 1)):
                labelled.setdefault(row, named)
            elif np.sum in among:  # "East total" is a summary, but a recurring "total hip" may be a level
                kind = labelled if is_names or times[label] == 1 else perhaps
                kind.setdefault(row, np.sum)
            elif np.mean in among:
                perhaps.setdefault(row, np.mean)
    return labelled, perhaps


def _words_of(label: str) -> list[str]:
    if len(label) > LONGEST_LABEL:
        return []
    return re.findall(r"[^\W\d_]+", _CHINESE_TOTAL.sub(r" \1\2 ", label.lower()))


def _add_up(table: Table, values: Floats, labelled: dict[int, Statistic]) -> Iterator[bool]:
    """Yield whether each labelled row summarises the group above it, the group below, or the whole table.

    The rows that the caller excludes are among the parts, since the summaries were computed with them.
    """
    if not labelled:
        return
    not_data = [row for row, why in table.set_aside.items() if why != EXCLUDED]
    parts = np.delete(np.arange(table.n_rows), [*labelled, *not_data])
    ends = np.unique([0, *parts.searchsorted(list(labelled)), len(parts)])
    groups = [parts[:0], *np.split(parts, ends[1:-1]), parts[:0]]
    for row, statistic in islice(labelled.items(), MOST_ROWS_EXAMINED):
        above = int(ends.searchsorted(parts.searchsorted(row)))
        tried = [groups[above], groups[above + 1]]
        if min(row, table.n_rows - 1 - row) < FOOTER_ROWS or len(labelled) == 1:  # at an end, or alone
            tried.append(parts)
        yield any(is_statistic(values[:, row], values[:, group], statistic) for group in tried if len(group))


def _at_end(rows: Indices, unlabelled: list[int], labelled: dict[int, Statistic]) -> list[int]:
    """Return the last few of `rows`, from one that summarises the whole table. Those after it may be statistics too."""
    last = rows[max(len(rows) - FOOTER_ROWS, len(rows) // 2 + 1) :].tolist()
    times = Counter(labelled.values())  # a statistic that recurs is of groups, which lie between its rows
    starts = {*unlabelled, *(row for row, statistic in labelled.items() if times[statistic] == 1)}
    return next((last[at:] for at, row in enumerate(last) if row in starts), [])
