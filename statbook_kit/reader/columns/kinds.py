"""Decides what each column is (numbers, categories, names or nothing), and whether it is a feature by default."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from statbook_kit.arrays import Floats, Mask
from statbook_kit.reader.cells.dates import formats_of
from statbook_kit.reader.cells.grid import TEXT
from statbook_kit.reader.cells.numbers import BOUND
from statbook_kit.reader.cells.scanning import as_mask, matches
from statbook_kit.reader.cells.values import AMBIGUOUS, WORD
from statbook_kit.reader.table import NO_NAME, Table
from statbook_kit.reader.thresholds import (
    DELETED_SHARE,
    FEWEST_COUNTED,
    FEWEST_DATES,
    LEAST_USES_OF_CODE,
    MOST_CODES,
    YEARS_OF_DATES,
)

Kind = Literal["number", "category", "identifier", "mixed", "empty"]

NUMBERS_THE_ROWS, HOLDS_DATES = "numbers the rows", "holds dates"
_NAMES_OF_DATES = {"date", "datetime", "timestamp", "yyyymm", "yyyymmdd", "datum", "fecha", "日期"}
DATE_NAME = re.compile(r"(?i)date|datum|fecha|dt$|time|year|quarter|month|period|yyyy|日期|时间|年")
_ID_NAME = re.compile(r"(?i:(^|[\s_.-])id$|^id[\s_.-]|^row_?(id|names?)$)|[a-z]I[dD]$")
_WORDS_FOR_A_ROW = (
    r"no|nr|num|number|n[°º]|№|#|u?id|index|idx|serial|s[lr]?\W*no|lfd|seq|order|rank|序号|编号|番号"
    "|obs|observation|case|row|record|item|unit|sample|pair|study|game"
    "|subject|person|individual|pat|patient|participant|respondent|student|child|man|woman|animal"
)
# Such as "Observation Number", "S.No" and "HouseNum", but not "Atomic number".
_COUNTER_NAME = re.compile(rf"(?i:(({_WORDS_FOR_A_ROW})[\s_.-]*){{1,3}})|.*([a-z](No|Nr|Num)|[\s_.-](?i:no|nr|num))\.?")
_TIME_NAME = re.compile(
    r"(?i)(^|[\W_])(t|(time|trend|period|age|year|quarter|month|week|day|hour|minute)s?)($|[\W_])|时间|[年月日期]"
)
_NAME_END = slice(-50, None)  # the part of a name that these patterns search, however long it is
_NO_DIGITS = str.maketrans("", "", "0123456789")


class Verdict(NamedTuple):
    """How a fit reads a column by default."""

    kind: Kind
    why_unused: str | None = None  # such as "is empty"
    doubtful: bool = False  # it counts the rows, and its name doesn't say whether it means anything


PLAIN = Verdict("number")


def verdicts(table: Table, rows: Mask, is_wanted: Callable[[int], bool] | None = None) -> dict[int, Verdict]:
    """Judge the columns that are not `PLAIN`. `rows` are those that a fit could use if no feature had gaps."""
    counts, (least, greatest) = table.counts, table.ends
    is_unusual = (counts.words > 0) | (2 * counts.gaps > np.count_nonzero(rows))
    could_number_rows = (greatest - least >= counts.numbers - 1) & (table.ends == table.ends.round()).all(axis=0)
    columns = {*(is_unusual | could_number_rows).nonzero()[0].tolist(), *table.unnamed}
    columns.update(table.declared.text, table.declared.index, table.declared.labels, table.said_numeric)
    columns.update(dates := date_columns(table))
    wanted = sorted(filter(is_wanted, columns) if is_wanted else columns)
    return {at: verdict for at in wanted if (verdict := _verdict(table, at, rows, at in dates)) != PLAIN}


def date_columns(table: Table) -> list[int]:
    """Return the columns that hold dates: by their type, as text, as numbers like 202001, or under the name date."""
    as_text = [at for at in table.label_columns.tolist() if at in table.declared.dates or _has_dates_as_text(table, at)]
    is_named_so = np.array([name.lower() in _NAMES_OF_DATES for name in table.names])
    could_be_dates = is_named_so | could_be_months_or_days(table.ends).all(axis=0)
    numeric = table.numeric_columns[could_be_dates[table.numeric_columns]].tolist()
    return as_text + [at for at in numeric if _has_dates_as_numbers(table, at)]


def could_be_months_or_days(numbers: Floats) -> Mask:
    """Say which numbers are like 202001 or 20200131."""
    are_days = numbers >= 1e7
    months = np.where(are_days, numbers // 100, numbers)
    has_year = (months >= 100 * YEARS_OF_DATES[0]) & (months < 100 * YEARS_OF_DATES[1])
    has_day = ~are_days | ((numbers % 100 >= 1) & (numbers % 100 <= 31))
    return (numbers % 1 == 0) & has_year & (months % 100 >= 1) & (months % 100 <= 12) & has_day


def _has_dates_as_text(table: Table, column: int) -> bool:
    words = np.flatnonzero(table.holds[column] == WORD)
    some = [table.cell(column, row) for row in words[:: len(words) // 5 + 1].tolist()]
    return 2 * sum(bool(re.search(r"\d", cell) and formats_of(cell)) for cell in some) > len(some)


def _has_dates_as_numbers(table: Table, column: int) -> bool:
    if (name := table.names[column]).lower() in _NAMES_OF_DATES:
        return True
    values = np.unique(table.numbers[column, table.observed & (table.holds[column] <= AMBIGUOUS)])
    return bool(could_be_months_or_days(values).all() and (len(values) >= FEWEST_DATES or DATE_NAME.search(name)))


def may_be_left_out(names: Sequence[str]) -> bool:
    """Whether a full column of numbers could be left out under any of these names, or be taken for dates."""
    stems = {name[_NAME_END] for name in "\n".join(names).translate(_NO_DIGITS).split("\n")} - {""}
    return "" in names or any(
        _ID_NAME.search(stem) or _COUNTER_NAME.fullmatch(stem) or NO_NAME.fullmatch(stem) or DATE_NAME.search(stem)
        for stem in stems
    )


def numbers_the_rows(table: Table, column: int) -> bool:
    """Whether a column has distinct whole numbers under a name like id, or counts the rows under a name like No."""
    if not _ID_NAME.search(name := table.names[column][_NAME_END]):
        says_so = _COUNTER_NAME.fullmatch(name) and not _TIME_NAME.search(name)
        return bool(says_so) and _counts_rows(table, column, DELETED_SHARE)
    values = table.numbers[column, table.observed & ~table.missing[column]]
    return bool((values == values.round()).all()) and len(np.unique(values)) == len(values)


def is_only_a_count(table: Table, column: int, verdict: Verdict) -> bool:
    """Whether a column is left out only because it counts the rows. With no other column to use, it is a trend."""
    return verdict.why_unused == NUMBERS_THE_ROWS and not _ID_NAME.search(table.names[column][_NAME_END])


def _verdict(table: Table, column: int, rows: Mask, has_dates: bool) -> Verdict:
    kind, name = _kind_of(table, column), table.names[column][_NAME_END]
    if kind == "empty":
        return Verdict(kind, "is empty")
    if column in table.unnamed:
        return Verdict(kind, "has no name, like a row index")
    if has_dates:
        return Verdict(kind, HOLDS_DATES)
    if kind == "identifier":
        return Verdict(kind, "is text with mostly different values, like names")
    if column in table.declared.index:
        return Verdict(kind, "is the index of a data frame")
    if table.counts.gaps[column] and 2 * np.count_nonzero(table.missing[column] & rows) > np.count_nonzero(rows):
        return Verdict(kind, "is empty in most rows")
    if kind == "number" and numbers_the_rows(table, column):
        return Verdict(kind, NUMBERS_THE_ROWS)
    return Verdict(kind, doubtful=kind == "number" and _counts_rows(table, column) and not _TIME_NAME.search(name))


def _kind_of(table: Table, column: int) -> Kind:
    numbers, words, gaps = (int(count[column]) for count in table.counts)
    is_text = column in table.declared.text
    if not is_text and (labelled := np.count_nonzero(labelled_rows(table, column))):
        if labelled < numbers:
            return "mixed"
        is_text = True
    if not words and not (numbers and is_text):
        return "number" if numbers else "empty"
    holds = table.holds[column]
    names = table.stored(column).filter((holds == WORD) & table.observed).unique()
    distinct_words = len(names)
    distinct_numbers = len(np.unique(table.numbers[column, (holds <= AMBIGUOUS) & table.observed])) if numbers else 0
    are_codes = 0 < distinct_numbers <= min(MOST_CODES, numbers / LEAST_USES_OF_CODE) and matches(names, r"\pL").all()
    few_among_names = numbers < words and (distinct_numbers < distinct_words or are_codes)
    is_id = distinct_words + distinct_numbers == numbers + words and _ID_NAME.search(table.names[column][_NAME_END])
    if not (few_among_names or is_id or is_text) or column in table.said_numeric or _are_bounds(names, numbers):
        return "mixed"
    rows = numbers + words + (gaps if gaps <= numbers + words else 0)  # a few remarks must not drop every other row
    return "identifier" if 2 * (distinct_words + distinct_numbers) > rows else "category"


def labelled_rows(table: Table, column: int) -> Mask:
    """Find the observations whose value in a column has a label."""
    if column not in table.declared.labels:
        return np.zeros(table.n_rows, dtype=bool)
    return as_mask(table.text(column).is_valid()) & table.observed & ~table.missing[column]


def _are_bounds(words: pa.Array, n_numbers: int) -> bool:
    """Whether words like <0.5 stand beside numbers, or are most of the words.

    They name classes if there are ranges too, or only <40 and >=40.
    """
    if words.type != TEXT or not (is_bound := matches(words, BOUND + r"-?[\d.,]+([eE][-+]?\d+)?$")).any():
        return False
    is_split = not n_numbers and len(words) == 2 and matches(words, "^[<≤]").sum() == matches(words, "^[>≥]").sum() == 1
    are_typical = n_numbers > 0 or 2 * is_bound.sum() >= len(words)
    return not is_split and are_typical and not matches(words, r"\d", among=~is_bound).any()


def _counts_rows(table: Table, column: int, deleted_share: float = 0) -> bool:
    """Whether a column goes up by 1 from 0 or 1. It may count or skip the rows that are set aside or lack a value.

    At `deleted_share` of its steps it may skip more, as it does where rows were deleted after they were numbered.
    """
    if table.counts.numbers[column] < FEWEST_COUNTED or table.ends[1, column] > 2 * table.n_rows:
        return False
    rows = np.flatnonzero(table.observed & ~table.missing[column])
    steps = np.diff(values := table.numbers[column, rows])
    rises = 0 <= values[0] <= rows[0] + 1 and ((steps >= 1) & (steps % 1 == 0)).all()
    return bool(rises and np.mean(steps > np.diff(rows)) <= deleted_share)
