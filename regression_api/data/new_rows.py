"""A table of new rows, in the columns that a model expects."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from core_kit.errors import InputError, quote
from regression_api.core.algebra.numerics import Floats, Indices
from regression_api.core.dataset import Category, Note
from regression_api.core.model import Model
from regression_api.data.column import Column
from regression_api.data.roles import assemble, check_cells
from regression_api.data.table import Table


@dataclass(frozen=True)
class NewRows:
    x: Floats  # the usable rows, in the columns of the model's `input_names`
    n_rows: int  # all rows sent
    skipped: dict[int, str] = field(default_factory=dict)  # why each of the other rows can't be used
    truth: Floats | None = None  # usable rows × the model's targets, with NaN where the value is not known
    notes: list[Note] = field(default_factory=list)


def source_columns(model: Model) -> list[str]:
    """The table's columns that the model reads."""
    return _numeric_features(model) + [category.column for category in model.categories]


def from_table(model: Model, table: Table, max_cells: float = np.inf, *, skip_bad_rows: bool = False) -> NewRows:
    check_cells(table.n_rows, len(model.input_names), model.categories, max_cells)
    read = [table.find(name).name for name in source_columns(model)]
    if len(set(read)) < len(read):
        shared = quote(Counter(read).most_common(1)[0][0])
        raise InputError(
            f"The model has two columns like {shared}, and the table only one. Add the other.", table.source
        )
    bad = dict[int, InputError]()
    for name in read:
        column = table.find(name)
        for row in np.flatnonzero(column.missing).tolist():
            bad.setdefault(row, table.error_at(column, row, "is missing. Fill it in, or leave the row out."))
    names, parts = _numeric_features(model), list[tuple[Category | None, Floats | Indices]]()
    for name in names:
        column = table.find(name)
        parts.append((None, table.numeric(column, table.values(column), "Correct the cell.")))
    for category in model.categories:
        parts.append((category, _codes(table, table.find(category.column), category, bad)))
        names += category.feature_names
    if bad and not skip_bad_rows:
        raise bad[min(bad)]
    x = assemble(parts, table.n_rows)[:, [names.index(name) for name in model.input_names]]
    truth = np.full((table.n_rows, len(model.target_names)), np.nan)
    for column in table.columns:
        if column.name in model.target_names:
            truth[:, model.target_names.index(column.name)] = column.numbers("point")
    truth = np.delete(truth, list(bad), axis=0)
    skipped = {row: str(bad[row]) for row in sorted(bad)}
    return NewRows(np.delete(x, list(bad), axis=0), table.n_rows, skipped, None if np.isnan(truth).all() else truth)


def _numeric_features(model: Model) -> list[str]:
    dummies = {name for category in model.categories for name in category.feature_names}
    return [name for name in model.input_names if name not in dummies]


def _codes(table: Table, column: Column, category: Category, bad: dict[int, InputError]) -> Indices:
    labels, codes = table.levels(column, table.values(column))
    place = {level: index for index, level in enumerate(category.levels)}
    truths = {level.lower(): index for level, index in place.items() if level.lower() in ("true", "false")}
    known = np.array([*(place.get(label, truths.get(label.lower(), -1)) for label in labels), 0])[codes]
    for row in np.flatnonzero(known < 0).tolist():
        detail = f"is {quote(labels[codes[row]])}, a category that the model has not seen."
        bad.setdefault(row, table.error_at(column, row, f"{detail} Correct it, or fit again with it."))
    return known
