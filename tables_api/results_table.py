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
_LOG10_NAME = re.compile(r"(?i)(-|m|(neg|minus)[ _.]?)?log[ _]?10[ _.(]?p([ _.-]?val(ue)?)?\)?")  # as in LOG10P
_ROUNDED_TO_ZERO = r"^0?[.,]00+$"
_BOUND = r"^(<=?|≤) ?"
_MOST_REMEDIES = 50


class Results(NamedTuple):
    values: Floats  # NaN for a missing one
    are_statistics: bool  # or else p-values
    labels: list[str] | None
    column: str
    notes: list[Note]


def read(body: AdjustRequest, limits: Limits) -> Results:
    """Read the results. Every row that holds numbers is a test that was tried, so none is taken for a total."""
    if body.p_column is not None:
        refuse_given("when p_column is given", statistic_column=body.statistic_column)
    wanted = [name for name in (body.p_column, body.statistic_column, body.label_column) if name]
    as_written = table_data.table(body, limits, wanted, header_optional=True, keep_all_rows=True)
    limits.check("max_batch", as_written.n_rows, "rows", "Send fewer.", as_written.origin.field)
    table = as_written if body.statistic_column is not None else _with_bounds_as_numbers(as_written)
    if not wanted and not table.origin.has_header and table.n_rows == 1 and not table.counts.words.any():
        line, span = table.numbers[:, 0], ":".join(dict.fromkeys([table.names[0], table.names[-1]]))
        if table.observed[0] and not _outside_0_to_1(line).any():  # a list typed on one line
            notes = _notes_on_bounds(as_written, slice(None)) + _notes_on_gaps(table, np.isnan(line)[:, np.newaxis])
            return Results(line, False, None, span, table.notes + notes)

    label = None if body.label_column is None else table.find(body.label_column, "label_column")
    column, are_statistics = _choose_column(body, table, label)
    values = _values(as_written if are_statistics else table, column)
    notes = table.notes + _notes_on_bounds(as_written, slice(column, column + 1))
    notes += _notes_on_gaps(table, np.isnan(values)[np.newaxis] & table.observed)
    if not are_statistics:
        values = _as_p_values(body, table, column, values)
        notes += _notes_on_zeros(body, table, column, values)
    labels = _labels(table, _label_column(table, column) if label is None else label)
    return Results(values, are_statistics, labels, table.names[column], notes)


def _with_bounds_as_numbers(table: Table) -> Table:
    """Read <0.001 as 0.001. That overstates the p-value, so it can't cause a false rejection."""
    numbers, holds = table.numbers, table.holds
    for column in np.flatnonzero((table.holds == WORD).any(axis=1)).tolist():
        text = table.text(column)
        if (is_bound := matches(text, _BOUND)).any() and not _LOG10_NAME.fullmatch(table.names[column]):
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


def _notes_on_gaps(table: Table, is_gap: Mask) -> list[Note]:
    """Warn of missing values. `is_gap` has a row for each column of results."""
    if not len(rows := np.nonzero(is_gap)[1]):
        return []
    detail = f"The table lacks {len(rows):,} of {is_gap.size:,} values, the first on {table.place(rows[0])}."
    advice = "A missing value is not counted as a test. To count it, give the number of tests tried in all (tests)."
    return [Note("missing_values", f"{detail} {advice}")]


def _notes_on_zeros(body: AdjustRequest, table: Table, column: int, p: Floats) -> list[Note]:
    """SPSS and Stata print 0.000 for anything below 0.0005, which need not survive among hundreds of tests."""
    if not len(zeros := np.flatnonzero(p == 0)) or _LOG10_NAME.fullmatch(table.names[column]):
        return []
    if not len(rounded := zeros[matches(table.text(column).take(zeros), _ROUNDED_TO_ZERO)]):
        return []
    written = table.cell(column, rounded[0])
    most = 0.5 / 10 ** len(re.split("[.,]", written)[1])
    if most * (body.tests or np.count_nonzero(~np.isnan(p))) <= body.alpha:
        return []
    detail = (
        f"{quote(written)} on {table.place(rounded[0])} is read as 0, which is always rejected. If it was rounded, "
        f"it may be as large as {most:g}, and among so many tests that may be too large. Send more decimals."
    )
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
    # Beside p-values that can't be read, the one column of numbers is probably something else.
    if len(numeric) == 1 and not named and not _LOG10_NAME.fullmatch(name := table.names[numeric[0]]):
        is_a_length = name == "T" and not np.any(table.numbers[numeric[0]] % 1 > 0)  # of a sample, in periods
        return numeric[0], bool(_STATISTIC_NAME.fullmatch(name)) and not is_a_length
    for column in numeric:
        series.check_not_split(table, column)
    table.check_unique(numeric)
    raise _which_column(body, table, numeric)


def _which_column(body: AdjustRequest, table: Table, candidates: list[int]) -> InputError:
    if not candidates:
        detail = f"The table has no column of numbers to adjust. Its columns are {quote_all(table.names, 8)}."
        return InputError(f"{detail} Check the separator, or set delimiter.", "p_column", code="which_column")
    names = quote_all(table.names[column] for column in candidates)
    remedies = [_remedy(body, table, column) for column in candidates]
    remedies.sort(key=lambda remedy: "statistic_column" in remedy.fields)
    return InputError(
        f"It is not clear which column holds the tests' results. These hold numbers: {names}. "
        "Choose one (p_column or statistic_column).",
        "p_column",
        code="which_column",
        remedies=remedies[:_MOST_REMEDIES],
    )


def _remedy(body: AdjustRequest, table: Table, column: int) -> Remedy:
    name = table.names[column]
    if _LOG10_NAME.fullmatch(name):
        return Remedy(f"Use {quote(name)} as the logarithms of the p-values", {"p_column": name})
    if _STATISTIC_NAME.fullmatch(name) or _outside_0_to_1(table.numbers[column, table.observed]).any():
        kind = "z statistics" if body.df is None else "t statistics"  # a χ² or an F would be misread
        return Remedy(f"Use {quote(name)} as {kind}", {"statistic_column": name, "p_column": None})
    return Remedy(f"Use {quote(name)} as the p-values", {"p_column": name})


def _values(table: Table, column: int) -> Floats:
    series.check_not_split(table, column)
    (values,) = series.numbers_of(table, [column])
    values, name = np.where(table.observed, values, np.nan), quote(table.names[column])
    if np.isnan(values).all():
        raise InputError(f"Column {name} has no numbers. Name another.", table.origin.field, code="missing_value")
    return values


def _as_p_values(body: AdjustRequest, table: Table, column: int, values: Floats) -> Floats:
    """A column whose name says so holds log₁₀ p or its negative, as association studies write it."""
    if _LOG10_NAME.fullmatch(table.names[column]):
        if (values > 0).any() and (values < 0).any():
            detail = "but other values have the opposite sign, and the logarithms of p-values all have one sign."
            raise table.cell_error(column, int((values < 0).argmax()), detail, "unusable_column")
        return 10 ** -np.abs(values)
    if (is_bad := _outside_0_to_1(values)).any():
        row = int(is_bad.argmax())
        detail = "but a p-value is from 0 to 1. If these are t or z values, name the column in statistic_column."
        raise table.cell_error(column, row, detail, "unusable_column", [_remedy(body, table, column)])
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
