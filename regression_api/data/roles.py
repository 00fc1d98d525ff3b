"""Turns a table into a dataset, given what its columns are for: targets, features, time, groups and so on."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from regression_api.core.algebra.sample import Sample, rounding_of
from regression_api.core.dataset import Dataset, Factor
from regression_api.data.dummies import Dummies, assemble, check_cells, to_dummies
from regression_api.data.features import Choices, Features, asked_features, default_features, notes_on_spectrum
from regression_api.data.usable_rows import complete_rows
from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.errors import InputError, Remedy, quote
from statbook_kit.names import check_distinct
from statbook_kit.notes import Note
from statbook_kit.reader.columns.checks import as_missing, check_names, check_numbers
from statbook_kit.reader.columns.kinds import labelled_rows
from statbook_kit.reader.columns.labels import RowLabels, find_label_column
from statbook_kit.reader.columns.levels import levels_of, spellings, with_truths
from statbook_kit.reader.columns.times import find_times, named_times
from statbook_kit.reader.table import Table
from statbook_kit.times import DateOrder


def to_dataset(
    table: Table,
    targets: Sequence[str] = (),
    features: Sequence[str] | None = None,
    categorical: Sequence[str] = (),
    group_column: str | None = None,
    max_cells: float = np.inf,
    *,
    exclude: Sequence[str] = (),
    time_column: str | None = None,
    entity_column: str | None = None,
    date_order: DateOrder | None = None,
    for_least_squares: bool = False,
    absorb: Sequence[str] | None = None,
    cluster_column: str | None = None,
    weight_column: str | None = None,
    responses: tuple[list[str], Floats] | None = None,
    ask: bool = True,
) -> Dataset:
    """Give a table's columns their roles. In a list of columns, `first:last` is a range.

    `targets` are predicted from `features`, in that order; by default from all the other columns that can be used.
    `exclude` takes columns out of the features. Those in `categorical` become dummy variables even if they are numbers.
    `group_column` gives cross-validation's groups or periods.
    `time_column` and `entity_column` say when and of whom each row is, and `date_order` how a date is written.
    `for_least_squares`, there may be no features, and there may be `absorb`, `cluster_column` and `weight_column`.
    `max_cells` limits the size with dummy variables.
    `responses` are the names and values (rows × responses) of further targets that are not in the table.
    With `ask` false, a column that counts the rows is a feature unless its name says that it is a row number.
    """
    predicted, excluded = table.find_all(targets, "targets"), set(table.find_all(exclude, "exclude"))
    absorbed = table.find_all(absorb or (), "absorb")
    if len(absorbed) > min(len(set(absorbed)), 2):
        raise InputError("Effects can be absorbed for one or two different columns.", "absorb")
    forced = set(table.find_all(categorical, "categorical")) - excluded - set(absorbed)
    group = None if group_column is None else table.find(group_column, "cv", "group_column")
    named = {"time": time_column, "entity": entity_column, "cluster": cluster_column, "weight": weight_column}
    time, entity, cluster, weight = (
        None if name is None else table.find(name, f"{role}_column") for role, name in named.items()
    )
    needed = predicted + absorbed + [column for column in (group, time, entity, cluster, weight) if column is not None]
    asked = None if features is None else [at for at in table.find_all(features, "features") if at not in excluded]

    notes, choices = table.notes, Choices(table, exclude, categorical)
    _check_roles(choices, predicted, asked, forced)
    if asked is None:
        with_targets = table.observed & ~table.missing[predicted].any(axis=0)
        chosen = default_features(
            choices, {*needed, *excluded} - forced, forced, with_targets, notes, ask, for_least_squares
        )
    else:
        chosen = asked_features(choices, asked, forced)
    columns = np.append(chosen.columns, np.array(predicted, dtype=np.intp))
    check_names(table, np.append(columns, np.array(needed, dtype=np.intp)))
    used = complete_rows(table, needed, chosen.columns, notes, choices.leaving_out)
    _check_labels(choices, set(chosen.columns.tolist()) - chosen.categories)
    truths = {column: values for column in predicted if (values := with_truths(table, column)) is not None}
    _check_cells(choices, columns, {*chosen.categories, *truths}, predicted)

    dummies = {
        column: to_dummies(choices, column, used, column in forced)
        for column in chosen.columns.tolist()
        if column in chosen.categories
    }
    names, numeric = _feature_names(table, chosen, dummies, notes)
    if asked is None:
        notes += notes_on_spectrum([names[at] for at in numeric] if dummies else names, exclude)
    categories, (other_names, other_values) = [category for category, _ in dummies.values()], responses or ([], None)
    size = int(np.count_nonzero(used)), len(names) + len(predicted) + len(other_names)
    check_cells(*size, categories, max_cells, partial(_fewer_dummies, choices, asked, absorb or (), for_least_squares))
    matrix = assemble(table, columns, dummies, used, spare=len(other_names))
    for column, values in truths.items():
        matrix[:, len(names) + predicted.index(column)] = values[used]
    if other_values is not None:
        matrix[:, len(names) + len(predicted) :] = other_values[used]

    is_single = np.zeros(matrix.shape[1], dtype=bool)
    of_numbers = np.append(numeric, len(names) + np.arange(len(predicted)))
    is_single[of_numbers] = np.isin(columns[~np.isin(columns, list(dummies))], list(table.declared.single))

    factor, times = cache(lambda column: Factor(table.names[column], *levels_of(table, column, used))), None
    if time is not None and (times := named_times(table, time, used, date_order)).doubt:
        raise times.doubt
    if time is None and (predicted or responses):
        times = find_times(table, used, date_order, others={*predicted, entity})
    return Dataset(
        Sample(matrix, np.ones(len(matrix)), len(names), rounding=rounding_of(is_single)),
        names,
        [table.names[column] for column in predicted] + other_names,
        categories,
        dropped_rows=(~used).nonzero()[0],
        notes=notes,
        groups=None if group is None else factor(group).codes,
        periods=None if group is None else named_times(table, group, used, date_order, any_text=True),
        times=times,
        entities=None if entity is None else factor(entity),
        absorbed=list(map(factor, absorbed)),
        clusters=None if cluster is None else factor(cluster).codes,
        weights=None if weight is None else _weights(table, weight, used),
        source=RowLabels(table, find_label_column(table, columns)),
        excluded=exclude,
        excluded_rows=table.reading.exclude_rows,
    ).with_dominant_rows(np.append(numeric, np.arange(len(names), matrix.shape[1])))


def _fewer_dummies(
    choices: Choices, asked: list[int] | None, absorb: Sequence[str], may_absorb: bool, name: str
) -> list[Remedy]:
    column = choices.table.find(name)
    others = {} if asked is None else choices.using("", [at for at in asked if at != column]).fields
    absorbing = Remedy(f"Absorb the effects of {quote(name)}", {"absorb": [*absorb, name], **others})
    return [*([absorbing] if may_absorb and len(absorb) < 2 else []), choices.leaving_out([column])]


def _check_roles(choices: Choices, targets: list[int], asked: list[int] | None, forced: set[int]) -> None:
    names = choices.table.names
    check_distinct([names[column] for column in targets], "targets")
    check_distinct([names[column] for column in asked or ()], "features")
    for field, columns in (("features", asked or ()), ("categorical", forced)):
        if both := sorted(set(targets).intersection(columns)):
            detail = f"{quote(names[both[0]])} is a target, so it can't be in {field}."
            raise InputError(detail, field, code="unusable_column")
    if both := sorted(forced & choices.table.said_numeric):
        raise InputError(f"{quote(names[both[0]])} is in both categorical and numeric. Choose one.", "numeric")
    if asked is not None and (unused := sorted(forced.difference(asked))):
        remedies = [choices.using("Add it to the features", asked + unused), choices.leaving_out(unused)]
        detail = f"{quote(names[unused[0]])} is in categorical but is not a feature."
        detail += " Add it to features, or leave it out."
        raise InputError(detail, "categorical", code="unusable_column", remedies=remedies)


def _check_labels(choices: Choices, numeric: set[int]) -> None:
    """A feature with labels for only some of its values may be a scale, a category, or numbers beside codes."""
    table = choices.table
    for column in sorted(numeric.intersection(table.declared.labels)):
        if (rows := labelled_rows(table, column)).any():
            name, labels = table.names[column], table.text(column).filter(rows).unique().to_pylist()
            remedies = [
                Remedy(f"Use the numbers that {quote(name)} stores", {"numeric": [*table.reading.numeric, name]}),
                choices.as_categories([column]),
                as_missing(table, labels, int(rows.sum())),
            ]
            detail = "but other values have no label. Say whether the column is numbers or a category."
            raise table.cell_error(column, int(rows.argmax()), detail, "doubtful_column", remedies)


def _check_cells(choices: Choices, columns: Indices, not_numeric: set[int], targets: list[int]) -> None:
    def other_remedies(spoilt: list[int]) -> list[Remedy]:
        if not set(targets).isdisjoint(spoilt):
            return []
        table = choices.table
        have_levels = all(2 * len(spellings(table, at, table.observed)[0]) <= table.n_rows for at in spoilt)
        return [*[choices.as_categories(spoilt)] * have_levels, choices.leaving_out(spoilt)]

    is_numeric = np.ones(len(choices.table.names), dtype=bool)
    is_numeric[list(not_numeric)] = False
    advice = "Correct or empty each, mark it as missing, treat its column as a category, or leave the column out."
    if any(choices.table.counts.words[column] and is_numeric[column] for column in targets):
        advice = "Correct or empty each, or mark it as missing. In a target, write yes and no as 1 and 0."
    check_numbers(choices.table, columns[is_numeric[columns]], advice, others=other_remedies)


def _feature_names(
    table: Table, features: Features, dummies: dict[int, Dummies], notes: list[Note]
) -> tuple[list[str], Indices]:
    """Return the names of the matrix's features, and the places among them of those that are not dummy variables."""
    if not dummies:
        return list(map(table.names.__getitem__, features.columns.tolist())), np.arange(len(features.columns))
    names, numeric = list[str](), list[int]()
    for column in features.columns.tolist():
        if column not in dummies:
            numeric.append(len(names))
        elif len(dummies[column][0].levels) == 1:
            notes.append(Note("constant_feature", f"{quote(table.names[column])} has one level, so it is set aside."))
        names += dummies[column][0].feature_names if column in dummies else [table.names[column]]
    check_distinct(names, table.origin.field)
    return names, np.array(numeric, dtype=np.intp)


def _weights(table: Table, column: int, used: Mask) -> Floats:
    check_numbers(table, np.array([column]), "A weight must be a positive number: correct or empty each.")
    if bad := np.flatnonzero(used & (table.numbers[column] <= 0)).tolist():
        detail = "but a weight must be positive. Correct it, or leave the row out."
        raise table.cell_error(column, bad[0], detail, "unusable_column", [table.leaving_out(bad)])
    return table.numbers[column, used]
