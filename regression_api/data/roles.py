"""A table as a dataset, given what its columns are for: targets, features, groups, clusters and weights."""

from collections.abc import Sequence

import numpy as np

from regression_api.core.algebra.sample import Sample
from regression_api.core.dataset import Category, Dataset
from regression_api.data.dummies import assemble, check_cells, to_dummies
from regression_api.data.features import Features, asked_features, check_names, default_features
from statbook_kit.arrays import Floats, Mask
from statbook_kit.errors import InputError, quote
from statbook_kit.names import check_distinct
from statbook_kit.notes import Note
from statbook_kit.reader.cells.values import WORD
from statbook_kit.reader.columns.kinds import check_numbers, levels_of, with_truths
from statbook_kit.reader.columns.labels import RowLabels, find_label_column
from statbook_kit.reader.columns.periods import periods_of
from statbook_kit.reader.table import Table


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
    `exclude` takes columns out of the features. Those in `categorical` become dummy variables even if they are numbers.
    `group_column` gives cross-validation's groups or periods, and `in_time_order` says that their order matters.
    `cluster_column` and `weight_column` are for least squares. `max_cells` limits the size with dummy variables.
    """
    responses, forced = table.find_all(targets, "targets"), set(table.find_all(categorical, "categorical"))
    group = None if group_column is None else table.find(group_column, "cv", "group_column")
    cluster = None if cluster_column is None else table.find(cluster_column, "cluster_column")
    weight = None if weight_column is None else table.find(weight_column, "weight_column")
    needed = responses + [column for column in (group, cluster, weight) if column is not None]

    notes, excluded = table.notes, set(table.find_all(exclude, "exclude"))
    asked = None if features is None else [at for at in table.find_all(features, "features") if at not in excluded]
    _check_roles(table, responses, asked or [], forced)
    if asked is None:
        with_targets = table.observed & ~table.missing[responses].any(axis=0)
        chosen = default_features(table, {*needed, *excluded}, forced - excluded, with_targets, notes)
    else:
        chosen = asked_features(table, asked, forced - excluded)
    check_names(table, [*needed, *chosen])
    truths = _check_cells(table, responses, chosen)
    used = complete_rows(table, needed, list(chosen), notes)
    matrix, names, categories = _encode(table, chosen, responses, used, forced, max_cells, notes)
    for column, values in truths.items():
        matrix[:, len(names) + responses.index(column)] = values[used]

    groups = periods = None
    if group is not None:
        labels, groups = levels_of(table, group, used)
        periods = periods_of(table, group, used, labels, groups, needed=in_time_order)
    dummy_names = {name for category in categories for name in category.feature_names}
    numeric = np.flatnonzero([name not in dummy_names for name in names] + [True] * len(responses))
    return Dataset(
        Sample(matrix, np.ones(len(matrix)), len(names)),
        names,
        [table.names[column] for column in responses],
        categories,
        dropped_rows=np.flatnonzero(~used),
        notes=notes,
        groups=groups,
        periods=periods,
        clusters=None if cluster is None else levels_of(table, cluster, used)[1],
        weights=None if weight is None else _weights(table, weight, used),
        source=RowLabels(table, find_label_column(table, {*responses, *chosen})),
    ).with_dominant_rows(numeric)


def complete_rows(table: Table, needed: list[int], features: list[int], notes: list[Note]) -> Mask:
    """The observations with no missing value in those columns. Only `features` could be done without."""
    with_gaps = [column for column in dict.fromkeys([*needed, *features]) if table.gaps[column]]
    if not with_gaps:
        return table.observed
    used = table.observed & ~table.missing[with_gaps].any(axis=0)
    worst = sorted(with_gaps, key=lambda column: -table.gaps[column])[:5]
    counts = ", ".join(f"{table.gaps[column]:,} in {quote(table.names[column])}" for column in worst)
    remedy = ""
    if np.count_nonzero(table.observed & ~table.missing[needed].any(axis=0)) > used.sum():
        remedy = " To keep more rows, fill the gaps or name such a feature in exclude."
    if used.sum() < 2:
        detail = f"Fewer than 2 rows remain without the rows that have missing values ({counts})."
        raise InputError(detail + (remedy or " Fill them in."), table.origin.field)
    sent = np.count_nonzero(table.observed)
    detail = f"{sent - used.sum():,} of {sent:,} rows are left out for missing values ({counts})."
    notes.append(Note("dropped_rows", detail + remedy))
    return used


def _check_roles(table: Table, responses: list[int], asked: list[int], forced: set[int]) -> None:
    check_distinct([table.names[column] for column in responses], "targets")
    check_distinct([table.names[column] for column in asked], "features")
    for field, columns in (("features", asked), ("categorical", forced)):
        if both := set(responses).intersection(columns):
            raise InputError(f"{quote(table.names[min(both)])} is a target, so it can't be in {field}.", field)


def _check_cells(table: Table, responses: list[int], features: Features) -> dict[int, Floats]:
    """Refuse what is not a number where one is needed. Returns the targets that are true or false, as 1 and 0."""
    truths = {column: values for column in responses if (values := with_truths(table, column)) is not None}
    targets = [column for column in responses if column not in truths]
    if ((table.holds[targets] == WORD) & table.observed).any():
        remedy = "Correct or empty each, or list it in missing. In a target, write yes and no as 1 and 0."
    else:
        remedy = "Correct or empty each, list it in missing, or name its column in categorical or exclude."
    check_numbers(table, targets + [column for column, is_category in features.items() if not is_category], remedy)
    return truths


def _encode(
    table: Table,
    features: Features,
    responses: list[int],
    used: Mask,
    forced: set[int],
    max_cells: float,
    notes: list[Note],
) -> tuple[Floats, list[str], list[Category]]:
    """The matrix of the features and then the responses, the features' names, and the categories among them."""
    categorical = [column for column, is_category in features.items() if is_category]
    dummies = {column: to_dummies(table, column, used, column in forced, notes) for column in categorical}
    categories = [category for category, _ in dummies.values()]
    width = len(features) - len(categories) + sum(len(category.levels) - 1 for category in categories)
    check_cells(int(used.sum()), width + len(responses), categories, max_cells)
    names = list[str]()
    for column in features:
        names += dummies[column][0].feature_names if column in dummies else [table.names[column]]
    check_distinct(names, table.origin.field)
    return assemble(table, [*features, *responses], dummies, used), names, categories


def _weights(table: Table, column: int, used: Mask) -> Floats:
    check_numbers(table, [column], "A weight must be a positive number: correct or empty each.")
    if (is_bad := used & (table.numbers[column] <= 0)).any():
        row = int(is_bad.argmax())
        detail = f"is {quote(table.cell(column, row))}, but a weight must be positive."
        raise table.cell_error(column, row, f"{detail} Correct it, or empty it to leave the row out.")
    return table.numbers[column, used]
