"""A table as a dataset, given what its columns are for: targets, features, groups, clusters and weights."""

from collections.abc import Sequence

import numpy as np

from core_kit.errors import InputError, quote
from core_kit.names import check_distinct
from regression_api.core.algebra.numerics import Floats, Mask
from regression_api.core.algebra.sample import Sample
from regression_api.core.dataset import Dataset, Note
from regression_api.data import features as feature_columns
from regression_api.data.columns import check_numbers, levels_of, with_truths
from regression_api.data.periods import periods_of
from regression_api.data.table import Table

_FOR_A_FEATURE = "Correct or empty each, list it in missing, or name its column in categorical or exclude."
_FOR_A_TARGET = "A target must be numeric: correct or empty each, list it in missing, or write yes and no as 1 and 0."


def to_dataset(
    table: Table,
    targets: Sequence[str] = (),
    features: Sequence[str] | None = None,
    categorical: Sequence[str] = (),
    group_column: str | None = None,
    max_cells: float = np.inf,
    *,
    exclude: Sequence[str] = (),
    cluster_column: str | None = None,
    weight_column: str | None = None,
    in_time_order: bool = False,
) -> Dataset:
    """Give a table's columns their roles. In a list of columns, `first:last` is a range.

    `targets` are predicted from `features`, in that order; by default from all the other columns that can be used.
    `exclude` takes columns out of either. Those in `categorical` become dummy variables even if they hold numbers.
    `group_column` gives cross-validation's groups or periods, and `in_time_order` says that their order matters.
    `cluster_column` and `weight_column` are for least squares. `max_cells` limits the size with dummy variables.
    """
    responses, forced = table.find_all(targets, "targets"), set(table.find_all(categorical, "categorical"))
    excluded = set(table.find_all(exclude, "exclude"))
    group = None if group_column is None else table.find(group_column, "cv", "group_column")
    cluster = None if cluster_column is None else table.find(cluster_column, "cluster_column")
    weight = None if weight_column is None else table.find(weight_column, "weight_column")
    helpers = [column for column in (group, cluster, weight) if column is not None]
    asked = None if features is None else [at for at in table.find_all(features, "features") if at not in excluded]
    _check_roles(table, responses, {"features": asked or [], "categorical": list(forced), "exclude": list(excluded)})

    notes = table.notes
    if asked is None:
        with_targets = table.observed & ~table.missing[responses].any(axis=0)
        chosen = feature_columns.default_features(table, {*responses, *helpers, *excluded}, forced, with_targets, notes)
    else:
        chosen = feature_columns.asked_features(table, asked, forced)
    if not chosen:
        causes = [note.message for note in notes if note.code == "column_left_out"][:3]
        raise InputError(" ".join(["There are no features. Send a column to predict from.", *causes]), "features")
    if unused := forced - {*chosen, *excluded} - {at for at in forced if table.gaps[at] == table.observed.sum()}:
        raise InputError(f"{quote(table.names[min(unused)])} is in categorical but is not a feature.", "categorical")
    feature_columns.check_names(table, [*responses, *chosen, *helpers])
    truths = {column: values for column in responses if (values := with_truths(table, column)) is not None}
    if numeric_responses := [column for column in responses if column not in truths]:
        check_numbers(table, numeric_responses, _FOR_A_TARGET)
    check_numbers(table, [column for column, is_category in chosen.items() if not is_category], _FOR_A_FEATURE)

    used = complete_rows(table, [*responses, *helpers], list(chosen), notes)
    dummies = {
        column: feature_columns.to_dummies(table, column, used, column in forced, notes)
        for column, is_category in chosen.items()
        if is_category
    }
    categories = [category for category, _ in dummies.values()]
    width = len(chosen) + sum(len(category.levels) - 2 for category in categories)
    feature_columns.check_cells(int(used.sum()), width + len(responses), categories, max_cells)
    names = [name for at in chosen for name in (dummies[at][0].feature_names if at in dummies else [table.names[at]])]
    check_distinct(names, table.origin.field)
    matrix = feature_columns.assemble(table, [*chosen, *responses], dummies, used)
    for column, values in truths.items():
        matrix[:, width + responses.index(column)] = values[used]

    groups = periods = None
    if group is not None:
        labels, groups = levels_of(table, group, used)
        periods = periods_of(table, group, used, labels, groups, needed=in_time_order)
    return Dataset(
        Sample(matrix, np.ones(len(matrix)), width),
        names,
        [table.names[column] for column in responses],
        categories,
        dropped_rows=np.flatnonzero(~used),
        notes=notes,
        groups=groups,
        periods=periods,
        clusters=None if cluster is None else levels_of(table, cluster, used)[1],
        weights=None if weight is None else _weights(table, weight, used),
    )


def _check_roles(table: Table, responses: list[int], others: dict[str, list[int]]) -> None:
    check_distinct([table.names[column] for column in responses], "targets")
    check_distinct([table.names[column] for column in others["features"]], "features")
    for field, columns in others.items():
        if both := set(responses).intersection(columns):
            raise InputError(f"{quote(table.names[min(both)])} is a target, so it can't be in {field}.", field)


def complete_rows(table: Table, needed: list[int], features: list[int], notes: list[Note]) -> Mask:
    """The observations with no missing value in a column in use."""
    with_gaps = [column for column in dict.fromkeys([*needed, *features]) if table.gaps[column]]
    used = table.observed & ~table.missing[with_gaps].any(axis=0)
    if with_gaps:
        worst = sorted(with_gaps, key=lambda column: -table.gaps[column])[:5]
        counts = ", ".join(f"{table.gaps[column]:,} in {quote(table.names[column])}" for column in worst)
        with_needed = np.count_nonzero(table.observed & ~table.missing[needed].any(axis=0))
        remedy = (
            " To keep more rows, fill the gaps or name such a feature in exclude." if with_needed > used.sum() else ""
        )
        if used.sum() < 2:
            detail = f"Fewer than 2 rows remain without the rows that have missing values ({counts})."
            raise InputError(detail + (remedy or " Fill them in."), table.origin.field)
        sent = np.count_nonzero(table.observed)
        detail = f"{sent - used.sum():,} of {sent:,} rows are left out for missing values ({counts})."
        notes.append(Note("dropped_rows", detail + remedy))
    return used


def _weights(table: Table, column: int, used: Mask) -> Floats:
    check_numbers(table, [column], "A weight must be a positive number: correct or empty each.")
    if (is_bad := used & (table.numbers[column] <= 0)).any():
        row = int(is_bad.argmax())
        detail = f"is {quote(table.cell(column, row))}, but a weight must be positive."
        raise table.cell_error(column, row, f"{detail} Correct it, or empty it to leave the row out.")
    return table.numbers[column, used]
