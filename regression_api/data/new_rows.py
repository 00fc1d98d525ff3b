"""Puts a table of new rows into the columns that a model expects."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regression_api.core.dataset import Category, RowSource
from regression_api.core.model import Effects, Model
from regression_api.data.dummies import assemble, check_cells
from statbook_kit.arrays import LARGEST_VALUE, Floats, Indices, Mask
from statbook_kit.codes import ErrorCode
from statbook_kit.errors import InputError, Remedy, listed, quote
from statbook_kit.notes import Note
from statbook_kit.reader.cells.values import AMBIGUOUS, NUMBER, WORD
from statbook_kit.reader.columns.checks import check_nines, check_numbers
from statbook_kit.reader.columns.labels import RowLabels, find_label_column
from statbook_kit.reader.columns.levels import as_levels, spellings, with_truths
from statbook_kit.reader.table import EXCLUDED, Table

SKIP_BAD_ROWS = Remedy("Skip the rows that can't be predicted", {"skip_bad_rows": True})


@dataclass(frozen=True)
class NewRows:
    x: Floats  # the usable rows, in the columns of the model's `input_names`
    n_rows: int  # all rows sent
    skipped: dict[int, str] = field(default_factory=dict)  # why each of the other rows can't be used
    truth: Floats | None = None  # usable rows × the model's targets, with NaN where the value is not known
    notes: list[Note] = field(default_factory=list)
    source: RowSource | None = None
    effects: Floats | None = None  # usable rows × the model's targets: what the model's effects add

    def predicted_by(self, model: Model) -> Floats:
        """Return the usable rows' predictions, once `x` holds the model's features."""
        values = model.predict_from_features(self.x)
        return values if self.effects is None else values + self.effects


def source_columns(model: Model) -> list[str]:
    """Return the names of the table's columns that the model reads."""
    return list(dict.fromkeys([*_numeric_features(model), *columns_of_levels(model)]))


def columns_of_levels(model: Model) -> list[str]:
    return [each.column for each in model.categories] + [each.column for each in model.effects]


def from_table(model: Model, table: Table, max_cells: float = np.inf, *, skip_bad_rows: bool = False) -> NewRows:
    """Columns are matched by name. A missing value, a word for a number or an unseen category is an error.

    With `skip_bad_rows`, such a row is listed in `skipped` instead. `max_cells` limits the size with dummy variables.
    """
    check_cells(table.n_rows, len(model.input_names), model.categories, max_cells)
    numeric_names = _numeric_features(model)
    columns = _find_columns(table, numeric_names + [category.column for category in model.categories])
    numeric, categorical = columns[: len(numeric_names)], columns[len(numeric_names) :].tolist()
    codes = [_codes(table, *pair) for pair in zip(categorical, model.categories, strict=True)]
    of_effects = _find_columns(table, [each.column for each in model.effects]).tolist()
    effect_codes, is_unseen = _levels_of_effects(table, of_effects, model.effects)
    is_bad = np.vstack([table.holds[numeric] >= WORD, *(each < 0 for each in codes), *is_unseen])
    usable: Mask = ~np.logical_or.reduce(is_bad)
    skipped = {row: f"The row is {why}." for row, why in table.set_aside.items() if why == EXCLUDED or not usable[row]}
    bad_rows = [row for row in (~usable).nonzero()[0].tolist() if row not in skipped]
    usable[list(skipped)] = False
    check_numbers(table, numeric, "", usable)  # for those that are ambiguous, too large or made of nines
    if bad_rows:
        faulty = np.array([*columns, *of_effects], dtype=np.intp)[is_bad[:, bad_rows].argmax(axis=0)].tolist()
        cells, of_levels = list(zip(faulty, bad_rows, strict=True)), categorical + of_effects
        if not skip_bad_rows:
            raise _bad_rows_error(table, cells, of_levels)
        skipped |= {row: f"{_fault(table, column, row, of_levels)[1]}." for column, row in cells}

    dummies = {at: (kind, each[usable]) for at, kind, each in zip(categorical, model.categories, codes, strict=True)}
    # The columns are put in the model's order at once. Only an edited model has a category's variables apart.
    place = {name: index for index, name in enumerate(model.input_names)}
    places = {column: [place[name]] for column, name in zip(numeric.tolist(), numeric_names, strict=True)}
    places |= {at: [place[name] for name in category.feature_names] for at, (category, _) in dummies.items()}
    in_order = sorted(places, key=places.__getitem__)
    x = assemble(table, np.array(in_order, dtype=np.intp), dummies, usable)
    if (assembled := [index for column in in_order for index in places[column]]) != sorted(assembled):
        x = x[:, np.argsort(assembled)]
    notes = _notes(table)
    truth = _truth(model, table, columns, usable, notes)
    # An unseen level has the code −1, which finds the column of zeros.
    added = [
        np.pad(each.values, ((0, 0), (0, 1))).T[at[usable]]
        for each, at in zip(model.effects, effect_codes, strict=True)
    ]
    source = RowLabels(table, find_label_column(table, columns))
    return NewRows(x, table.n_rows, skipped, truth, notes, source, np.sum(added, axis=0) if added else None)


def _levels_of_effects(
    table: Table, columns: list[int], effects: Sequence[Effects]
) -> tuple[list[Indices], list[Mask]]:
    """Return each row's level in each column, and the rows for which that column's effect is not known."""
    codes = [_codes(table, column, each) for column, each in zip(columns, effects, strict=True)]
    is_unseen = [(at < 0) & (not each.takes_unseen_levels) for at, each in zip(codes, effects, strict=True)]
    sets = [each.connected_sets[at] for at, each in zip(codes, effects, strict=True) if each.connected_sets is not None]
    if len(sets) == 2:
        is_unseen[1] |= sets[0] != sets[1]
    return codes, is_unseen


def _numeric_features(model: Model) -> list[str]:
    dummies = {name for category in model.categories for name in category.feature_names}
    return [name for name in model.input_names if name not in dummies]


def _find_columns(table: Table, names: list[str]) -> Indices:
    columns = list(map(table.find, names))
    if len(set(columns)) < len(columns):
        shared = quote(table.names[Counter(columns).most_common(1)[0][0]])
        detail = f"The model has two columns like {shared}, and the table only one. Add the other."
        raise InputError(detail, table.origin.field, code="unknown_column")
    table.check_unique(columns)
    return np.array(columns, dtype=np.intp)


def _codes(table: Table, column: int, category: Category | Effects) -> Indices:
    """Return each row's place among the model's levels, or −1. NA is a level here if the model has it as one."""
    exact = {level: index for index, level in enumerate(category.levels)}
    composed = {unicodedata.normalize("NFC", level): index for level, index in exact.items()}
    # JSON's true is a spreadsheet's TRUE.
    truths = {level.lower(): index for level, index in exact.items() if level.lower() in ("true", "false")}

    written, values, codes = spellings(table, column, np.ones(table.n_rows, dtype=bool))
    each = zip(written, as_levels(written, values), strict=True)
    places = [exact.get(text, composed.get(level, truths.get(level.lower(), -1))) for text, level in each]
    return np.array(places)[codes]


def _fault(table: Table, column: int, row: int, categorical: list[int]) -> tuple[ErrorCode, str]:
    cell = f"Column {quote(table.names[column])} on {table.place(row)} is"
    if table.missing[column, row]:
        return "missing_value", f"{cell} missing"
    if column in categorical:
        return "unseen_category", f"{cell} {quote(table.cell(column, row))}, a category that the model has not seen"
    return "not_a_number", f"{cell} {quote(table.cell(column, row))}, which is not a number"


def _bad_rows_error(table: Table, cells: list[tuple[int, int]], categorical: list[int]) -> InputError:
    codes, faults = zip(*(_fault(table, *cell, categorical) for cell in cells[:5]), strict=True)
    more = [f"{len(cells) - 5:,} more rows can't be used either"] * (len(cells) > 5)
    detail = ". ".join([*faults, *more, "Correct the cells, or skip those rows."])
    return InputError(detail, *table.path_to(*cells[0]), code=codes[0], remedies=[SKIP_BAD_ROWS])


def _notes(table: Table) -> list[Note]:
    """Every row sent has its place among the predictions, so a total is predicted too, but is not scored."""
    others = {row: what for row, what in table.set_aside.items() if what != EXCLUDED}
    if not others:
        return table.notes
    inside = set(table.lines[list(others)].tolist())
    notes = replace(table, left_out=[row for row in table.left_out if row.line not in inside], set_aside={}).notes
    each = listed((f"{table.place(row)} ({what})" for row, what in others.items()), len(others))
    return [*notes, Note("summary_rows", f"These rows are not observations, and are not scored: {each}.")]


def _truth(model: Model, table: Table, inputs: Indices, usable: Mask, notes: list[Note]) -> Floats | None:
    """Read the targets' columns as far as they can be read. A cell that is not a number only goes unscored."""
    columns = [_target_column(table, name, inputs) for name in model.target_names]
    if all(column is None for column in columns):
        return None
    check_nines(table, np.array([column for column in columns if column is not None]))
    if table.doubts:
        message = f"{table.doubt} They are scored unless you leave them out."
        notes.append(Note("doubtful_rows", message, [table.leaving_out(list(table.doubts))]))
    truth = np.full((table.n_rows, len(columns)), np.nan)
    for index, (name, column) in enumerate(zip(model.target_names, columns, strict=True)):
        if column is None:
            continue
        values = with_truths(table, column)
        if values is None:
            values = np.where(table.holds[column] == NUMBER, table.numbers[column], np.nan)
            if unread := np.count_nonzero(np.isin(table.holds[column], (AMBIGUOUS, WORD)) & table.observed):
                detail = f"{unread:,} cells of {quote(name)} are not clearly numbers, so their rows are not scored."
                notes.append(Note("unscored_rows", detail))
        truth[:, index] = np.where(table.observed & (np.abs(values) <= LARGEST_VALUE), values, np.nan)
    return None if np.isnan(truth[usable]).all() else truth[usable]


def _target_column(table: Table, name: str, inputs: Indices) -> int | None:
    try:
        column = table.position(name)
    except InputError:  # it could be any of several
        return None
    return None if column is None or column in inputs or table.names.count(table.names[column]) > 1 else column
