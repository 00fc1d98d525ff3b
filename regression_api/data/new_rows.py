"""A table of new rows, in the columns that a model expects."""

from collections import Counter

import numpy as np

from core_kit.errors import InputError, quote
from regression_api.core.algebra.numerics import Floats, Indices
from regression_api.core.dataset import Category
from regression_api.core.model import Model
from regression_api.data.column import Column
from regression_api.data.roles import assemble, check_cells
from regression_api.data.table import Table


def source_columns(model: Model) -> list[str]:
    """The table's columns that the model reads."""
    return _numeric_features(model) + [category.column for category in model.categories]


def from_table(model: Model, table: Table, max_cells: float = np.inf) -> Floats:
    check_cells(table.n_rows, len(model.feature_names), model.categories, max_cells)
    read = [table.find(name).name for name in source_columns(model)]
    if len(set(read)) < len(read):
        shared = quote(Counter(read).most_common(1)[0][0])
        raise InputError(
            f"The model has two columns like {shared}, and the table only one. Add the other.", table.source
        )
    names, parts = _numeric_features(model), list[tuple[Category | None, Floats | Indices]]()
    for name in names:
        column = _complete(table, name)
        parts.append((None, table.numeric(column, table.values(column), "Correct the cell.")))
    for category in model.categories:
        parts.append((category, _codes(table, _complete(table, category.column), category)))
        names += category.feature_names
    return model.aligned(assemble(parts, table.n_rows), names)


def _numeric_features(model: Model) -> list[str]:
    dummies = {name for category in model.categories for name in category.feature_names}
    return [name for name in model.feature_names if name not in dummies]


def _complete(table: Table, name: str) -> Column:
    column = table.find(name)
    if column.missing.any():
        raise table.error_at(column, int(column.missing.argmax()), "is missing. Fill it in, or leave the row out.")
    return column


def _codes(table: Table, column: Column, category: Category) -> Indices:
    labels, codes = table.levels(column, table.values(column))
    place = {level: index for index, level in enumerate(category.levels)}
    truths = {level.lower(): index for level, index in place.items() if level.lower() in ("true", "false")}
    known = [place.get(label, truths.get(label.lower())) for label in labels]  # JSON's true is a spreadsheet's TRUE
    if None in known:
        unseen = known.index(None)
        detail = (
            f"is {quote(labels[unseen])}, a category that the model has not seen. Correct it, or fit again with it."
        )
        raise table.error_at(column, int(np.argmax(codes == unseen)), detail)
    return np.array(known)[codes]
