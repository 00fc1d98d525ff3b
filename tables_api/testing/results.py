"""The tests' results, from the lists in a request or from a table."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, quote, refuse_given
from statbook_kit.http import table_data
from statbook_kit.http.limits import Limits
from statbook_kit.notes import Note
from tables_api.testing.schemas import AdjustRequest

if TYPE_CHECKING:
    from statbook_kit.reader.table import Table

_P_NAME = re.compile(r"(?i)(raw[ _.]?)?p([ _.-]?val(ue)?s?)?|pr?\(?>\|?[tz]\|?\)?")
_STATISTIC_NAME = re.compile(r"(?i)[tz]([ _.-]?(stat(istic)?|val(ue)?|score|ratio)s?)?|stat(istic)?s?")


@dataclass(frozen=True)
class Results:
    values: Floats  # NaN for a test whose result is missing
    are_statistics: bool  # or else p-values
    labels: list[str] | None
    column: str | None = None  # of a table
    notes: list[Note] = field(default_factory=list)


def read(body: AdjustRequest, limits: Limits) -> Results:
    form = table_data.form_of(body, ("p_values", "statistics"))
    if form in table_data.TABLE_FORMS:
        refuse_given("to a table. Use label_column", labels=body.labels)
        return _from_table(body, limits)
    columns = {name: vars(body)[name] for name in ("p_column", "statistic_column", "label_column")}
    refuse_given("without a table", **columns)
    limits.check_batch(body)
    values = vars(body)[form]
    if body.labels and len(body.labels) != len(values):
        raise InputError(f"There are {len(body.labels)} labels for {len(values)} tests. Give one for each.", "labels")
    return Results(values, form == "statistics", body.labels)


def _from_table(body: AdjustRequest, limits: Limits) -> Results:
    """Every row is a test that was tried, so none is taken for a note or a total."""
    from statbook_kit.reader import series
    from statbook_kit.reader.columns.labels import RowLabels, find_label_column

    if body.p_column is not None:
        refuse_given("when p_column is given", statistic_column=body.statistic_column)
    wanted = [name for name in (body.p_column, body.statistic_column, body.label_column) if name]
    table = table_data.table(body, limits, wanted, header_optional=True, keep_all_rows=True)
    limits.check("max_batch", table.n_rows, "rows", "Send fewer.", table.origin.field)
    if not wanted and not table.origin.has_header and table.n_rows == 1 and table.has_only_numbers.all():
        line, span = table.numbers[:, 0], ":".join(dict.fromkeys([table.names[0], table.names[-1]]))
        if ((line >= 0) & (line <= 1)).all():  # a list typed on one line
            return Results(line, False, None, span, table.notes)
    label = None if body.label_column is None else table.find(body.label_column, "label_column")
    column, are_statistics = _choose_column(body, table, label)
    series.check_not_split(table, column)
    (values,) = series.numbers_of(table, [column])
    if np.isnan(values).all():
        raise InputError(f"{quote(table.names[column])} has no numbers. Name another column.", table.origin.field)
    if not are_statistics and (is_bad := (values < 0) | (values > 1)).any():
        row = int(is_bad.argmax())
        detail = f"is {quote(table.cell(column, row))}, but a p-value is from 0 to 1."
        raise table.cell_error(column, row, f"{detail} If these are t or z values, name it in statistic_column.")
    notes = table.notes
    if len(gaps := np.flatnonzero(np.isnan(values))):
        detail = f"{len(gaps):,} of {table.n_rows:,} values are missing, the first on {table.place(gaps[0])}."
        notes.append(Note("missing_values", f"{detail} Each counts as a test that was tried, with p = 1."))
    label = find_label_column(table, [column]) if label is None else label
    _, labels = RowLabels(table, label).labels() or (None, None)
    return Results(values, are_statistics, labels, table.names[column], notes)


def _choose_column(body: AdjustRequest, table: "Table", label: int | None) -> tuple[int, bool]:
    """The column of results, and whether they are statistics. Unless it is named, its own name may say."""
    from statbook_kit.reader import series

    if body.statistic_column is not None:
        return series.choose_columns(table, statistic_column=body.statistic_column)[0], True
    if body.p_column is None:
        numeric = [column for column in series.numeric_columns(table) if column != label]
        for pattern in (_P_NAME, _STATISTIC_NAME):
            if len(named := [column for column in numeric if pattern.fullmatch(table.names[column])]) == 1:
                return named[0], pattern is _STATISTIC_NAME
        if len(numeric) == 1:
            return numeric[0], False
        for column in numeric:
            series.check_not_split(table, column)
        raise series.which_column_error(table, "p_column or statistic_column", numeric, "p_column")
    return series.choose_columns(table, p_column=body.p_column)[0], False
