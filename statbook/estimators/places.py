"""Where a model's features stand among the columns of X. scikit-learn's selectors need a place for each."""

import numpy as np

from regression_api.core.algebra.numerics import norms
from regression_api.core.model import Model
from statbook_kit.arrays import Floats


def in_order_of_columns(model: Model, columns: list[str], values: Floats) -> Floats:
    """Rearrange `values`, which have a column for each feature. A column of X that gave no feature gets 0."""
    if model.input_names == columns:
        return values
    order = [-1 if place is None else place for _, place in _order(model, columns)]
    return np.pad(values, ((0, 0), (0, 1)))[:, order]


def names_in_order_of_columns(model: Model, columns: list[str]) -> list[str]:
    return [name for name, _ in _order(model, columns)]


def size_by_column(model: Model, columns: list[str], values: Floats) -> Floats:
    """Return, for each column of X, the root of the sum of the squared `values` of its features."""
    if len(model.feature_names) > len(model.input_names):
        raise AttributeError("A polynomial's terms belong to no single column, so there are no feature_importances_.")
    sizes = norms(values)
    return np.array([np.linalg.norm(sizes[places]) for places in _features_of(model, columns)])


def _order(model: Model, columns: list[str]) -> list[tuple[str, int | None]]:
    """List each feature's name and its place in the model, by column, and then the features that transforms added."""
    names, order = model.feature_names, list[tuple[str, int | None]]()
    for column, places in zip(columns, _features_of(model, columns), strict=True):
        order += [(names[place], place) for place in places] or [(column, None)]
    listed = {place for _, place in order}
    return order + [(name, place) for place, name in enumerate(names) if place not in listed]


def _features_of(model: Model, columns: list[str]) -> list[list[int]]:
    """Return the places of each column's features. A transform leaves each column's result in that column's place."""
    place_of = {name: place for place, name in enumerate(model.input_names)}
    dummies = {category.column: category.feature_names for category in model.categories}
    return [[place_of[name] for name in dummies.get(column, [column]) if name in place_of] for column in columns]
