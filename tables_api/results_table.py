"""Finding the tests' results and their labels in a user's table."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from statbook_kit.arrays import Floats, Mask
from statbook_kit.errors import InputError, Remedy, quote, quote_all, refuse_given
from statbook_kit.http import table_data
from statbook_kit.http.limits import Limits
from statbook_kit.notes import Note
from statbook_kit.reader import series
from statbook_kit.reader.cells.numbers import read_numbers
from statbook_kit.reader.cells.scanning import matches
from statbook_kit.reader.cells.values import NUMBER, WORD
from statbook_kit.reader.columns.labels import RowLabels
from statbook_kit.reader.table import Table
from tables_api.schemas.multiple_testing import AdjustRequest

# As in p, P.Value, raw_p, p-unc, R's Pr(>|t|), Stata's P>|z| and SPSS's Sig. (2-tailed). Adjusted values don't match.
_P_NAME = re.compile(
    r"(?i)((raw|unadjusted)[ _.-]?)?p([ _.-]?(val(ue)?s?|unc|raw|值))?"
    r"|p(r|rob)? ?\(?> ?\|?(t|z|f|chi(sq)?)\|?\)?"
    r"|sig\.( ?\([12]-(tailed|sided)\))?"
)
_STATISTIC_NAME = re.compile(r"(?i)[tz]([ _.-]?(stat(istic)?|val(ue)?|score|ratio)s?)?|stat(istic)?s?")
_BOUND = r"^(<=?|≤) ?"
_MOST_REMEDIES = 50


class Results(NamedTuple):
    values: Floats  # NaN for a missing one
    are_statistics: bool  # or else p-values
    labels: list[str] | None
    column: str
    notes: list[Note]


def read(body: AdjustRequest, limits: Limits) -> Results:
    """Every row that holds numbers is a test that was tried, so none is taken for a total."""
    if body.p_column is not None:
        refuse_given("when p_column is given", statistic_column=body.statistic_column)
    wanted = [name for name in (body.p_column, body.statistic_column, body.label_column) if name]
    as_written = table_data.table(body, limits, wanted, header_optional=True, keep_all_rows=True)
    limits.check("max_batch", as_written.n_rows, "rows", "Send fewer.", as_written.origin.field)
    table = as_written if body.statistic_column is not None else _with_bounds_as_numbers(as_written)
    if not wanted and not table.origin.has_header and table.n_rows == 1 and table.has_only_numbers.all():
        line, span = table.numbers[:, 0], ":".join(dict.fromkeys([table.names[0], table.names[-1]]))
        if not _outside_0_to_1(line).any():  # a list typed on one line
            return Results(line, False, None, span, table.notes + _notes_on_bounds(as_written, slice(None)))

    label = None if body.label_column is None else table.find(body.label_column, "label_column")
    column, are_statistics = _choose_column(body, table, label)
    values = _values(as_written if are_statistics else table, column, are_statistics)
    notes = table.notes + _notes_on_bounds(as_written, slice(column, column + 1))
    if len(gaps := np.flatnonzero(np.isnan(values) & table.observed)):
        detail = f"{len(gaps):,} of {table.n_rows:,} values are missing, the first on {table.place(gaps[0])}."
        advice = "They are not counted as tests. To count them, give the number of all tests in tests."
        notes.append(Note("missing_values", f"{detail} {advice}"))
    labels = _labels(table, _label_column(table, column) if label is None else label)
    return Results(values, are_statistics, labels, table.names[column], notes)


def _with_bounds_as_numbers(table: Table) -> Table:
    """Read <0.001 as 0.001. That overstates the p-value, so it can't cause a false rejection."""
    numbers, holds = table.numbers, table.holds
    for column in np.flatnonzero((table.holds == WORD).any(axis=1)).tolist():
        text = table.text(column)
        if (is_bound := matches(text, _BOUND)).any():
            digits = pc.replace_substring_regex(text.filter(is_bound), _BOUND, "")
            bounds = np.fmin(read_numbers(digits, "point"), read_numbers(digits, "comma"))
            if numbers is table.numbers:
                numbers, holds = numbers.copy(), holds.copy()
            numbers[column, is_bound], holds[column, is_bound] = bounds, np.where(np.isnan(bounds), WORD, NUMBER)
    return table if numbers is table.numbers else replace(table, numbers=numbers, holds=holds)


def _notes_on_bounds(as_written: Table, columns: slice) -> list[Note]:
    """The columns have been read by now, so each word that they held is a bound."""
    if not len(places := np.argwhere((as_written.holds[columns] == WORD) & as_written.observed)):
        return []
    column, row = (columns.start or 0) + places[0, 0], places[0, 1]
    first = f"{quote(as_written.cell(column, row))} on {as_written.place(row)}"
    subject = f"{len(places):,} p-values are bounds, such as {first}" if len(places) > 1 else f"{first} is a bound"
    detail = f"{subject}. A bound is read as the p-value itself, so the exact value might lead to more rejections."
    return [Note("p_value_bounds", detail)]


def _choose_column(body: AdjustRequest, table: Table, label: int | None) -> tuple[int, bool]:
    """Return the column of results, and whether they are statistics."""
    if body.statistic_column is not None:
        return series.choose_columns(table, statistic_column=body.statistic_column)[0], True
    if body.p_column is not None:
        return series.choose_columns(table, p_column=body.p_column)[0], False
    numeric = [column for column in series.numeric_columns(table) if column != label]
    named = [column for column, name in enumerate(table.names) if column != label and _P_NAME.fullmatch(name)]
    if len(usable := [column for column in named if table.counts.numbers[column] or not numeric]) == 1:
        return usable[0], False
    if len(numeric) == 1 and not named:  # beside p-values that can't be read, it is probably something else
        return numeric[0], bool(_STATISTIC_NAME.fullmatch(table.names[numeric[0]]))
    for column in numeric:
        series.check_not_split(table, column)
    table.check_unique(numeric)
    raise _which_column(table, numeric)


def _which_column(table: Table, candidates: list[int]) -> InputError:
    if not candidates:
        detail = f"The table has no column of numbers to adjust. Its columns are {quote_all(table.names, 8)}."
        return InputError(f"{detail} Check the separator, or set delimiter.", "p_column", code="which_column")
    names = quote_all(table.names[column] for column in candidates)
    remedies = [_remedy(table, column) for column in candidates]
    remedies.sort(key=lambda remedy: "statistic_column" in remedy.fields)
    return InputError(
        f"It is not clear which column holds the tests' results. These hold numbers: {names}. "
        "Name one in p_column or statistic_column.",
        "p_column",
        code="which_column",
        remedies=remedies[:_MOST_REMEDIES],
    )


def _remedy(table: Table, column: int) -> Remedy:
    name = table.names[column]
    if _STATISTIC_NAME.fullmatch(name) or _outside_0_to_1(table.numbers[column, table.observed]).any():
        return Remedy(f"Use {quote(name)} as the test statistics", {"statistic_column": name, "p_column": None})
    return Remedy(f"Use {quote(name)} as the p-values", {"p_column": name})


def _values(table: Table, column: int, are_statistics: bool) -> Floats:
    series.check_not_split(table, column)
    (values,) = series.numbers_of(table, [column])
    values, name = np.where(table.observed, values, np.nan), quote(table.names[column])
    if np.isnan(values).all():
        raise InputError(f"Column {name} has no numbers. Name another.", table.origin.field, code="missing_value")
    if not are_statistics and (is_bad := _outside_0_to_1(values)).any():
        row = int(is_bad.argmax())
        detail = "but a p-value is from 0 to 1. If these are t or z values, name the column in statistic_column."
        raise table.cell_error(column, row, detail, "unusable_column", [_remedy(table, column)])
    return values


def _outside_0_to_1(values: Floats) -> Mask:
    return (values < 0) | (values > 1)


def _label_column(table: Table, results: int) -> int | None:
    """Return the first other column whose values all differ, or else the first of text."""
    in_order = dict.fromkeys([*table.saved_index, *range(len(table.names))])  # pandas saves its index last
    others = [column for column in in_order if column != results]
    count = np.count_nonzero(table.observed)
    for column in others:
        if not table.counts.gaps[column] and _count_distinct(table, column) == count:
            return column
    return next((column for column in others if 2 * table.counts.words[column] > count), None)


def _count_distinct(table: Table, column: int) -> int:
    is_word = table.holds[column] == WORD
    words = table.text(column).filter(is_word & table.observed)
    return len(words.unique()) + len(np.unique(table.numbers[column, ~is_word & table.observed]))


def _labels(table: Table, column: int | None) -> list[str] | None:
    _, labels = RowLabels(table, column).labels() or (None, None)
    return labels
