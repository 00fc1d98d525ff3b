"""What each column of a table is for: target, number, category, group, or nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core_kit.errors import InputError, quote
from core_kit.names import check_distinct
from regression_api.core.algebra.numerics import Floats, Indices, Mask
from regression_api.core.algebra.sample import Sample
from regression_api.core.dataset import Category, Dataset, Note
from regression_api.data.column import Column
from regression_api.data.periods import time_orders
from regression_api.data.summary_row import refuse_summary_row
from regression_api.data.table import Table, is_named

Kind = Literal["number", "category", "identifier", "mixed", "empty"]

_LEFT_OUT = {"identifier": "is text with mostly different values, like names or dates", "empty": "is empty"}


@dataclass(frozen=True)
class _Feature:
    column: Column
    values: Floats
    categorical: bool


def _kind_of(table: Table, column: Column, values: Floats) -> Kind:
    filled, numbers = np.count_nonzero(~column.missing), np.count_nonzero(~np.isnan(values))
    if numbers:
        return "number" if numbers == filled else "mixed"
    if not filled:
        return "empty"
    rows = table.n_rows if 2 * filled >= table.n_rows else filled  # a few remarks must not drop every other row
    return "identifier" if 2 * (len(column.text.unique()) - column.missing.any()) > rows else "category"


def describe(table: Table) -> list[tuple[str, Kind, int]]:
    """Each named column's name, kind and number of missing cells."""
    named = filter(is_named, table.columns)
    return [(each.name, _kind_of(table, each, table.values(each)), int(each.missing.sum())) for each in named]


def to_dataset(
    table: Table,
    targets: Sequence[str] = (),
    features: Sequence[str] | None = None,
    categorical: Sequence[str] = (),
    group_column: str | None = None,
    max_cells: float = np.inf,
    *,
    cluster_column: str | None = None,
    weight_column: str | None = None,
) -> Dataset:
    """By default the features are all the other columns that can be used."""
    target_columns, forced = _find_all(table, targets, "targets"), _find_all(table, categorical, "categorical")
    asked = None if features is None else _find_all(table, features, "features")
    group = [] if group_column is None else [table.find(group_column, "cv", "group_column")]
    cluster = [] if cluster_column is None else [table.find(cluster_column, "cluster_column")]
    weight = [] if weight_column is None else [table.find(weight_column, "weight_column")]
    for field, columns in (("features", asked or ()), ("categorical", forced)):
        if both := [column.name for column in target_columns if column in columns]:
            raise InputError(f"{quote(both[0])} is a target, so it can't be in {field}.", field)

    notes = list[Note]()
    remedy = "A target must be numeric: correct or empty the cell, and write yes and no as 1 and 0."
    responses = [table.numeric(column, table.values(column), remedy) for column in target_columns]
    chosen = _choose_features(table, asked, set(forced), {*target_columns, *group, *cluster, *weight}, notes)
    refuse_summary_row(table, [*responses, *(feature.values for feature in chosen if not feature.categorical)])
    roles = [*target_columns, *group, *cluster, *weight]
    used = _complete_rows(table, [*roles, *(feature.column for feature in chosen)], notes)
    encoded = [_encode(table, feature, used, feature.column in forced, notes) for feature in chosen]
    categories = [category for category, _ in encoded if category]
    names = [
        name
        for feature, (category, _) in zip(chosen, encoded, strict=True)
        for name in (category.feature_names if category else [feature.column.name])
    ]
    check_distinct(names, table.source)
    check_cells(int(used.sum()), len(names) + len(responses), categories, max_cells)
    rows = assemble([*encoded, *((None, values[used]) for values in responses)], int(used.sum()))
    return Dataset(
        Sample(rows, np.ones(len(rows)), len(names)),
        names,
        [column.name for column in target_columns],
        categories,
        dropped_rows=np.flatnonzero(~used),
        notes=notes,
        groups=table.levels(group[0], table.values(group[0]))[1][used] if group else None,
        periods=_periods(table, group[0], used) if group else None,
        clusters=table.levels(cluster[0], table.values(cluster[0]))[1][used] if cluster else None,
        weights=_weights(table, weight[0], used) if weight else None,
    )


def _periods(table: Table, column: Column, used: Mask) -> Indices:
    values = table.values(column)
    labels, codes = table.levels(column, values)
    if not np.isnan(values[used]).any():
        return np.unique(codes[used], return_inverse=True)[1]
    if orders := time_orders(labels):
        return np.unique(orders[0][codes[used]], return_inverse=True)[1]
    _, first_row, inverse = np.unique(codes[used], return_index=True, return_inverse=True)
    return np.unique(first_row[inverse], return_inverse=True)[1]


def _weights(table: Table, column: Column, used: Mask) -> Floats:
    values = table.numeric(column, table.values(column), "A weight must be a positive number.")
    if (bad := used & (values <= 0)).any():
        raise table.error_at(column, int(bad.argmax()), "is not positive, as a weight must be.")
    return values[used]


def assemble(columns: Sequence[tuple[Category | None, Floats | Indices]], n_rows: int) -> Floats:
    """Numbers as they are, and each category's codes as dummy variables."""
    widths = [len(category.levels) - 1 if category else 1 for category, _ in columns]
    rows, block = np.empty((n_rows, sum(widths))), 4096  # a block's rows stay in the cache from column to column
    for first in range(0, n_rows, block):
        start, some = 0, slice(first, first + block)
        for (category, values), width in zip(columns, widths, strict=True):
            cells = values[some, None]
            rows[some, start : start + width] = cells == np.arange(1, width + 1) if category else cells
            start += width
    return rows


def check_cells(rows: int, columns: int, categories: list[Category], max_cells: float) -> None:
    if rows * columns > max_cells:
        remedy = "Send fewer rows or columns, or moments (blocks)."
        if categories:
            largest = max(categories, key=lambda category: len(category.levels))
            remedy = f"{quote(largest.column)} has {len(largest.levels):,} levels: merge them, or leave it out."
        detail = f"{rows:,} rows × {columns:,} columns is above the limit of {max_cells:,} cells (STATBOOK_MAX_CELLS)."
        raise InputError(f"{detail} {remedy}")


def _find_all(table: Table, names: Sequence[str], field: str) -> list[Column]:
    columns = [table.find(name, field, position) for position, name in enumerate(names)]
    check_distinct([column.name for column in columns], field)
    return columns


def _choose_features(
    table: Table, asked: list[Column] | None, forced: set[Column], taken: set[Column], notes: list[Note]
) -> list[_Feature]:
    candidates = set(table.columns) - taken if asked is None else set(asked)
    if unused := [column.name for column in table.columns if column in forced and column not in candidates]:
        raise InputError(f"{quote(unused[0])} is in categorical but is not a feature.", "categorical")
    chosen = []
    for position, column in enumerate(table.columns):
        if column not in candidates:
            continue
        if asked is None and not is_named(column):
            if not column.missing.all():
                notes.append(
                    Note("column_left_out", f"Column {position} has no name, like a row index, so is left out.")
                )
            continue
        values = table.values(column)
        kind = _kind_of(table, column, values)
        if kind != "empty" and column in forced:
            kind = "category"
        if kind in _LEFT_OUT:
            cause = f"{quote(column.name)} {_LEFT_OUT[kind]}"
            remedy = " Name it in categorical to use it." if kind == "identifier" else ""
            if asked is not None:
                raise InputError(f"{cause}. Leave it out of features.{remedy}", "features", asked.index(column))
            notes.append(Note("column_left_out", f"{cause}, so it is left out.{remedy}"))
            continue
        if kind != "category":
            values = table.numeric(column, values, _remedy_for_mixed(column, values) if kind == "mixed" else "")
        chosen.append(_Feature(column, values, kind == "category"))
    return chosen


def _remedy_for_mixed(column: Column, values: Floats) -> str:
    example = quote(column.cell(int(np.argmax(~np.isnan(values)))))
    return f"Others are, like {example}. Correct or empty the cell, or mark the column categorical."


def _complete_rows(table: Table, columns: list[Column], notes: list[Note]) -> Mask:
    incomplete = np.zeros(table.n_rows, dtype=bool)
    for column in columns:
        incomplete |= column.missing
    if incomplete.any():
        counts = Counter({column.name: int(column.missing.sum()) for column in columns})
        worst = ", ".join(f"{count:,} in {quote(name)}" for name, count in counts.most_common(5) if count)
        gaps = f"missing values ({worst}). To keep them, leave such a column out of features."
        if table.n_rows - incomplete.sum() < 2:
            raise InputError(f"Fewer than 2 rows remain without the rows that have {gaps}", table.source)
        notes.append(Note("dropped_rows", f"{incomplete.sum():,} of {table.n_rows:,} rows are left out for {gaps}"))
    return ~incomplete


def _encode(
    table: Table, feature: _Feature, used: Mask, forced: bool, notes: list[Note]
) -> tuple[Category | None, Floats | Indices]:
    if not feature.categorical:
        return None, feature.values[used]
    labels, codes = table.levels(feature.column, feature.values)
    present, codes = np.unique(codes[used], return_inverse=True)
    levels = [labels[code] for code in present]
    check_distinct(levels, table.source)
    spelling, spellings = Counter(map(str.casefold, levels)).most_common(1)[0]
    if spellings > 1 and not forced:
        alike = [level for level in levels if level.casefold() == spelling]
        row = int(np.flatnonzero(used)[np.argmax(codes == levels.index(alike[1]))])
        detail = f"is {quote(alike[1])}, and others are {quote(alike[0])}."
        remedy = "Spell them alike or, if they do differ, name the column in categorical."
        raise table.error_at(feature.column, row, f"{detail} {remedy}")
    if len(levels) == 1:
        notes.append(Note("constant_feature", f"Set aside because it has one level: {quote(feature.column.name)}."))
    return Category(feature.column.name, levels), codes
