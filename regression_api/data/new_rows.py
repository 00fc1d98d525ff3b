"""A table of new rows, in the columns that a model expects."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from regression_api.core.dataset import Category, RowSource
from regression_api.core.model import Model
from regression_api.data.dummies import Dummies, assemble, check_cells
from statbook_kit.arrays import LARGEST_VALUE, Floats, Indices, Mask
from statbook_kit.errors import InputError, quote
from statbook_kit.notes import Note
from statbook_kit.reader.cells.values import AMBIGUOUS, NUMBER, WORD
from statbook_kit.reader.columns.kinds import as_level, check_numbers, spellings, with_truths
from statbook_kit.reader.columns.labels import RowLabels, find_label_column
from statbook_kit.reader.table import Table, listed


@dataclass(frozen=True)
class NewRows:
    x: Floats  # the usable rows, in the columns of the model's `input_names`
    n_rows: int  # all rows sent
    skipped: dict[int, str] = field(default_factory=dict)  # why each of the other rows can't be used
    truth: Floats | None = None  # usable rows × the model's targets, with NaN where the value is not known
    notes: list[Note] = field(default_factory=list)
    source: RowSource | None = None


def source_columns(model: Model) -> list[str]:
    """The table's columns that the model reads."""
    return _numeric_features(model) + [category.column for category in model.categories]


def from_table(model: Model, table: Table, max_cells: float = np.inf, *, skip_bad_rows: bool = False) -> NewRows:
    """Columns are matched by name. A missing value, a word for a number or an unseen category is an error.

    With `skip_bad_rows`, such a row is listed in `skipped` instead. `max_cells` limits the size with dummy variables.
    """
    check_cells(table.n_rows, len(model.input_names), model.categories, max_cells)
    columns = _find_columns(model, table)
    n_numeric = len(columns) - len(model.categories)
    numeric, categorical = columns[:n_numeric], columns[n_numeric:]
    codes = [_codes(table, *pair) for pair in zip(categorical, model.categories, strict=True)]
    is_bad = np.vstack([table.holds[numeric] >= WORD, *(each < 0 for each in codes)])
    usable: Mask = np.count_nonzero(is_bad, axis=0) == 0
    check_numbers(table, numeric, "", usable)  # those that are ambiguous or too large
    bad_rows = np.flatnonzero(~usable).tolist()
    culprits = np.array(columns, dtype=np.intp)[is_bad[:, bad_rows].argmax(axis=0)].tolist() if bad_rows else []
    if bad_rows and not skip_bad_rows:
        raise _bad_rows_error(table, culprits, bad_rows, set(categorical))
    skipped = {
        row: f"{_fault(table, column, row, column in categorical)}."
        for column, row in zip(culprits, bad_rows, strict=True)
    }

    dummies: dict[int, Dummies] = {
        column: (category, each[usable])
        for column, category, each in zip(categorical, model.categories, codes, strict=True)
    }
    names = _numeric_features(model) + [name for category in model.categories for name in category.feature_names]
    place = {name: index for index, name in enumerate(names)}
    x = assemble(table, columns, dummies, usable)
    if names != model.input_names:
        x = x[:, [place[name] for name in model.input_names]]
    notes = _notes(table)
    truth = _truth(model, table, set(columns), usable, notes)
    return NewRows(x, table.n_rows, skipped, truth, notes, RowLabels(table, find_label_column(table, set(columns))))


def _numeric_features(model: Model) -> list[str]:
    dummies = {name for category in model.categories for name in category.feature_names}
    return [name for name in model.input_names if name not in dummies]


def _find_columns(model: Model, table: Table) -> list[int]:
    columns = [table.find(name) for name in source_columns(model)]
    if len(set(columns)) < len(columns):
        shared = quote(table.names[Counter(columns).most_common(1)[0][0]])
        detail = f"The model has two columns like {shared}, and the table only one. Add the other."
        raise InputError(detail, table.origin.field)
    table.check_unique(columns)
    return columns


def _codes(table: Table, column: int, category: Category) -> Indices:
    """Each row's place among the model's levels, or −1. A level such as NA is one even if it could mean missing."""
    exact = {level: index for index, level in enumerate(category.levels)}
    composed = {unicodedata.normalize("NFC", level): index for level, index in exact.items()}
    # JSON's true is a spreadsheet's TRUE.
    truths = {level.lower(): index for level, index in exact.items() if level.lower() in ("true", "false")}

    def code(text: str, value: float) -> int:
        level = as_level(text, value)
        return exact.get(text, composed.get(level, truths.get(level.lower(), -1)))

    written, values, codes = spellings(table, column, np.ones(table.n_rows, dtype=bool))
    return np.array(list(map(code, written, values.tolist())), dtype=np.intp)[codes]


def _fault(table: Table, column: int, row: int, is_category: bool) -> str:
    cell = f"Column {quote(table.names[column])} on {table.place(row)}"
    if table.missing[column, row]:
        return f"{cell} is missing"
    cause = "a category that the model has not seen" if is_category else "which is not a number"
    return f"{cell} is {quote(table.cell(column, row))}, {cause}"


def _bad_rows_error(table: Table, columns: list[int], rows: list[int], categorical: set[int]) -> InputError:
    faults = [_fault(table, column, row, column in categorical) for column, row in zip(columns[:5], rows, strict=False)]
    if len(rows) > len(faults):
        faults.append(f"{len(rows) - len(faults):,} more rows can't be used either")
    remedy = "Correct the cells, leave the rows out, or set skip_bad_rows."
    return table.error_at(columns[0], rows[0], ". ".join([*faults, remedy]))


def _notes(table: Table) -> list[Note]:
    """Every row sent has its place among the predictions, so a total is predicted too, but is not scored."""
    inside = set(table.lines[list(table.set_aside)].tolist())
    notes = replace(table, left_out=[row for row in table.left_out if row.line not in inside]).notes
    if table.set_aside:
        each = [f"{table.place(row)} ({what})" for row, what in table.set_aside.items()]
        notes.append(Note("summary_rows", f"These rows are not observations, and are not scored: {listed(each)}."))
    return notes


def _truth(model: Model, table: Table, inputs: set[int], usable: Mask, notes: list[Note]) -> Floats | None:
    """The targets' columns, as far as they can be read: they are not what was asked for, so they are never an error."""
    truth = np.full((table.n_rows, len(model.target_names)), np.nan)
    for index, name in enumerate(model.target_names):
        if (column := _target_column(table, name, inputs)) is None:
            continue
        values = with_truths(table, column)
        if values is None:
            values = np.where(table.holds[column] == NUMBER, table.numbers[column], np.nan)
            if unread := np.count_nonzero(np.isin(table.holds[column], (AMBIGUOUS, WORD)) & table.observed):
                detail = f"{unread:,} cells of {quote(name)} are not clearly numbers, so their rows are not scored."
                notes.append(Note("unscored_rows", detail))
        truth[:, index] = np.where(table.observed & (np.abs(values) <= LARGEST_VALUE), values, np.nan)
    return None if np.isnan(truth[usable]).all() else truth[usable]


def _target_column(table: Table, name: str, inputs: set[int]) -> int | None:
    try:
        column = table.position(name)
    except InputError:  # it could be any of several
        return None
    return None if column is None or column in inputs or table.names.count(table.names[column]) > 1 else column
