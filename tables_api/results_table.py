"""Finding the tests' results and their labels in a user's table."""

import re
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.errors import InputError, Remedy, quote, quote_all, refuse_given
from statbook_kit.http import table_data
from statbook_kit.http.limits import Limits
from statbook_kit.notes import Note
from statbook_kit.reader import series
from statbook_kit.reader.cells.numbers import BOUND, read_numbers
from statbook_kit.reader.cells.scanning import matches
from statbook_kit.reader.cells.values import NUMBER, WORD
from statbook_kit.reader.columns.labels import RowLabels
from statbook_kit.reader.table import Table
from tables_api.core.multiple_testing import p_values_of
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
_STARS = r" ?\*+$"
_MOST_REMEDIES = 50


class Results(NamedTuple):
    """Arrays have an entry for each row, and for each empty line among the rows."""

    p_values: Floats  # NaN for a missing one
    statistics: Floats | None
    df: Any  # a number, an array or None
    column: str
    notes: list[Note]
    labels: list[str] | None = None
    label_column: str | None = None
    lines: Indices | None = None


def read(body: AdjustRequest, limits: Limits) -> Results:
    """Read the results. Every row that holds numbers is a test that was tried, so none is taken for a total."""
    if body.p_column is not None:
        refuse_given("when p_column is given", statistic_column=body.statistic_column)
    wanted = [name for name in (body.p_column, body.statistic_column, body.label_column, body.df_column) if name]
    as_written = table_data.table(body, limits, wanted, header_optional=True, keep_all_rows=True, doubts_nines=False)
    limits.check("max_batch", as_written.n_rows, "rows", "Send fewer.", as_written.origin.field)
    as_written = _undressed(as_written, _STARS)
    table = _undressed(as_written, BOUND)
    if not wanted and not table.origin.has_header and table.n_rows == 1 and not table.counts.words.any():
        line, span = table.numbers[:, 0], ":".join(dict.fromkeys([table.names[0], table.names[-1]]))
        if table.observed[0] and not _outside_0_to_1(line).any():  # a list typed on one line
            notes = _notes_on_bounds(as_written, slice(None)) + _notes_on_gaps(table, np.isnan(line)[:, np.newaxis])
            return Results(line, None, body.df, span, table.notes + notes)

    label = None if body.label_column is None else table.find(body.label_column, "label_column")
    df_column = table.position("df") if body.df_column is None else table.find(body.df_column, "df_column")
    column, are_statistics = _choose_column(body, table, {label, df_column})
    values = _values(as_written if are_statistics or _LOG10_NAME.fullmatch(table.names[column]) else table, column)
    notes = table.notes + _notes_on_bounds(as_written, slice(column, column + 1))
    notes += _notes_on_gaps(table, np.isnan(values)[np.newaxis] & table.observed)
    if are_statistics:
        df = _degrees_of_freedom(body, as_written, df_column, ~np.isnan(values), notes)
        p = np.where(np.isnan(values), np.nan, p_values_of(np.nan_to_num(values), body.tail, df))
    else:
        refuse_given("to p-values", df_column=body.df_column)
        df, p = body.df, _as_p_values(body, table, column, values)
        notes += _notes_on_zeros(body, table, column, p)
    label = _label_column(table, {column, df_column}) if label is None else label
    label_name, labels = RowLabels(table, label).labels() or (None, None)
    statistics = _in_their_places(table, values, np.nan) if are_statistics else None
    labels = labels and _in_their_places(table, np.array(labels, dtype=object), "").tolist()
    lines = _lines(table) if table.origin.is_laid_out and not labels else None
    p = _in_their_places(table, p, np.nan)
    return Results(p, statistics, df, table.names[column], notes, labels, label_name, lines)


def _lines(table: Table) -> Indices:
    """Return each entry's line. An empty line's is counted back from the next test's."""
    lines = _in_their_places(table, table.lines, np.iinfo(table.lines.dtype).max)
    places = np.arange(len(lines))
    return places + np.minimum.accumulate((lines - places)[::-1])[::-1]


def _in_their_places(table: Table, values: np.ndarray, empty: object) -> np.ndarray:
    """Put back the empty lines, so that verdicts can be pasted beside the tests. One after each line is spacing."""
    starts_late = any(table.origin.header_line < row.line < table.lines[0] for row in table.left_out)  # below units
    places = table.text_rows - (table.text_rows[0] if starts_late else 0)
    if table.n_rows > 2 and (np.diff(places) > 1).all():
        return values
    spread = np.full(places[-1] + 1, empty, dtype=values.dtype)
    spread[places] = values
    return spread


def _degrees_of_freedom(body: AdjustRequest, table: Table, column: int | None, rows: Mask, notes: list[Note]) -> Any:
    """Return the caller's, or else those in the column. They are one number if all the `rows` have the same."""
    if body.df_column is not None:
        refuse_given("when df_column is given", df=body.df)
    if column is None or body.df is not None:
        return body.df
    df = _values(table, column)
    if (is_bad := rows & ~(df > 0)).any():
        raise table.cell_error(column, int(is_bad.argmax()), "but a t statistic needs its df.", "unusable_column")
    if body.df_column is None:
        notes.append(Note("df_column", f"The statistics are read as t, on the df in {quote(table.names[column])}."))
    return float(df[rows][0]) if np.ptp(df[rows]) == 0 else np.where(rows, df, 1)


def _undressed(table: Table, dress: str) -> Table:
    """Read as numbers the words that are one with stars, or with a bound.

    <0.001 is 0.001, which overstates the p-value. >0.9999 is 0.9999, but >0.05 is 1, since 0.05 could be rejected.
    """
    numbers, holds = table.numbers, table.holds
    for column in np.flatnonzero((table.holds == WORD).any(axis=1)).tolist():
        if (is_dressed := matches(text := table.text(column), dress, among=holds[column] == WORD)).any():
            cells = text.filter(is_dressed)
            digits = pc.replace_substring_regex(cells, f"{dress}|{_STARS}", "")
            by_point, by_comma = read_numbers(digits, "point"), read_numbers(digits, "comma")
            found = np.where(np.isnan(by_point) | (np.abs(by_comma) < np.abs(by_point)), by_comma, by_point)
            found[matches(cells, "^[>≥]") & (found <= 0.5)] = 1
            if numbers is table.numbers:
                numbers, holds = numbers.copy(), holds.copy()
            numbers[column, is_dressed], holds[column, is_dressed] = found, np.where(np.isnan(found), WORD, NUMBER)
    return table if numbers is table.numbers else replace(table, numbers=numbers, holds=holds)


def _notes_on_bounds(as_written: Table, columns: slice) -> list[Note]:
    """The columns have been read by now, so each word that they held is a bound."""
    if not len(places := np.argwhere((as_written.holds[columns] == WORD) & as_written.observed)):
        return []
    column, row = (columns.start or 0) + places[0, 0], places[0, 1]
    first = f"{quote(as_written.cell(column, row))} on {as_written.place(row)}"
    subject = f"{len(places):,} p-values are bounds, such as {first}" if len(places) > 1 else f"{first} is a bound"
    rule = "A bound is read as the p-value itself, and one like >0.05 as 1, so the exact value might reject more."
    return [Note("p_value_bounds", f"{subject}. {rule}")]


def _notes_on_gaps(table: Table, is_gap: Mask) -> list[Note]:
    """Warn of missing values. `is_gap` has a row for each column of results."""
    if not len(rows := np.nonzero(is_gap)[1]):
        return []
    detail = f"The table lacks {len(rows):,} of {is_gap.size:,} values, the first on {table.place(rows[0])}."
    advice = "A missing value is not counted as a test. To count it, give the number of tests tried in all."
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


def _choose_column(body: AdjustRequest, table: Table, others: set[int | None]) -> tuple[int, bool]:
    """Return the column of results, and whether they are statistics."""
    if body.statistic_column is not None:
        return series.choose_columns(table, statistic_column=body.statistic_column)[0], True
    if body.p_column is not None:
        return series.choose_columns(table, p_column=body.p_column)[0], False
    numeric = [column for column in series.numeric_columns(table) if column not in others]
    named = [column for column, name in enumerate(table.names) if column not in others and _P_NAME.fullmatch(name)]
    if len(usable := [column for column in named if table.counts.numbers[column] or not numeric]) == 1:
        return usable[0], False
    # Beside p-values that can't be read, the one column of numbers is probably something else.
    if len(numeric) == 1 and not named:
        name = table.names[numeric[0]]
        is_a_length = name == "T" and not np.any(table.numbers[numeric[0]] % 1 > 0)  # of a sample, in periods
        if not table.origin.has_header or (_STATISTIC_NAME.fullmatch(name) and not is_a_length):
            return numeric[0], table.origin.has_header
    for column in numeric:
        series.check_not_split(table, column)
    table.check_unique(numeric)
    raise _which_column(body, table, numeric)


def _which_column(body: AdjustRequest, table: Table, candidates: list[int]) -> InputError:
    if not candidates:
        detail = f"The table has no column of numbers to adjust. Its columns are {quote_all(table.names, 8)}."
        return InputError(f"{detail} Check which separator the cells have.", "p_column", code="which_column")
    names = quote_all(table.names[column] for column in candidates)
    remedies = [_remedy(body, table, column) for column in candidates]
    remedies.sort(key=lambda remedy: "statistic_column" in remedy.fields)
    return InputError(
        f"It is not clear which column holds the tests' results. Choose one of those with numbers: {names}.",
        "p_column",
        code="which_column",
        remedies=remedies[:_MOST_REMEDIES],
    )


def _remedy(body: AdjustRequest, table: Table, column: int) -> Remedy:
    name = table.names[column]
    if _LOG10_NAME.fullmatch(name):
        return Remedy(f"Use {quote(name)} as the logarithms of the p-values", {"p_column": name})
    if _STATISTIC_NAME.fullmatch(name) or _outside_0_to_1(table.numbers[column, table.observed]).any():
        has_df = body.df is not None or body.df_column is not None or table.position("df") not in (None, column)
        kind = "t statistics" if has_df else "z statistics"  # a χ² or an F would be misread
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
        detail = "but a p-value is from 0 to 1. If these are t or z values, say so."
        raise table.cell_error(column, row, detail, "unusable_column", [_remedy(body, table, column)])
    return values


def _outside_0_to_1(values: Floats) -> Mask:
    return (values < 0) | (values > 1)


def _label_column(table: Table, taken: set[int | None]) -> int | None:
    """Return the first column of mostly different text, or else of mostly different whole numbers, or else of text."""
    in_order = dict.fromkeys([*table.declared.index, *range(len(table.names))])  # pandas saves its index last
    others, half = [column for column in in_order if column not in taken], np.count_nonzero(table.observed) / 2
    of_text = [at for at in others if table.counts.words[at] > half or at in table.declared.text]
    whole = (at for at in others if table.counts.numbers[at] > half and not (table.numbers[at] % 1 > 0).any())
    different_text = (at for at in of_text if len(table.stored(at).drop_null().unique()) > half)
    different_numbers = (at for at in whole if len(np.unique(table.numbers[at])) > half)
    return next(chain(different_text, different_numbers, of_text), None)
