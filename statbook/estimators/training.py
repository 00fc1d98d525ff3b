"""X and y as the core's `Dataset`, and `cv` as its `Split`."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Literal

import narwhals.stable.v2 as nw
import numpy as np
import pyarrow as pa
from sklearn.model_selection import LeaveOneOut, check_cv

from regression_api.core.dataset import Category, Dataset, column_names, default_names
from regression_api.core.folds import Split
from regression_api.data.roles import to_dataset
from statbook.estimators.frames import Given, numbers
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, check_choice, quote, refuse_given
from statbook_kit.notes import Note
from statbook_kit.reader.table import Table

COLUMN_OPTIONS = ("features", "exclude", "categorical", "cluster_column", "weight_column")
_CvField = Literal["method", "folds", "seed", "gap", "groups", "group_column"]


def dataset(x: Given, y: Any, cv: Any, roles: Mapping[str, Any]) -> Dataset:
    """`roles` are the options that name columns."""
    responses = _responses(y, x.n_rows)
    roles = {name: _as_names(value, x) for name, value in roles.items() if value is not None}
    if isinstance(cv, Mapping) and cv.get("group_column") is not None:
        roles |= {"group_column": cv["group_column"], "in_time_order": cv.get("method") == "forward"}
    if not roles and x.numbers is not None and not (x.is_named and _may_leave_out_a_column(x, x.numbers)):
        return _with_responses(x.numbers, x.names, y, responses)

    table, truths = x.table(roles.get("categorical", ()))
    found = _with_truths_as_categories(to_dataset(table, **roles), truths, table)
    if len(found.dropped_rows):
        raise _gap_error(table, found)
    both = _with_responses(found.sample.rows, found.feature_names, y, responses)
    return replace(found, sample=both.sample, target_names=both.target_names)


def split(cv: Any, x: Any, y: Any, groups: Any) -> Split | None:
    if isinstance(cv, Split):
        cv = {name: value for name, value in vars(cv).items() if name != "pairs"} if cv.pairs is None else cv.pairs
    if type(cv) is LeaveOneOut:  # listing its folds would take n² numbers
        cv = "loo"
    if cv is None:
        return None if groups is None else _from_fields({}, groups)
    if isinstance(cv, Mapping):
        return _from_fields(cv, groups)
    if isinstance(cv, Real | str):
        return _from_fields({"method" if isinstance(cv, str) else "folds": cv}, groups)
    try:
        with warnings.catch_warnings(action="error", category=UserWarning):  # such as that it ignores the groups
            return Split(pairs=list(check_cv(cv).split(x, y, groups)))
    except (TypeError, ValueError, UserWarning) as error:
        raise InputError(f"cv can't split these rows. {error}", "cv") from None


def labels(values: Any, name: str) -> np.ndarray | None:
    """Each row's group or cluster."""
    if values is None:
        return None
    found = np.asarray(values)
    try:
        complete = found.ndim == 1 and not pa.array(found, from_pandas=True).null_count
    except pa.ArrowException:
        complete = False
    if not complete:
        raise InputError(f"{name} must hold one label for each row, all of one type, with none missing.", name)
    return found


def notes_on_shape(y: Any) -> list[Note]:
    if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
        return [Note("column_response", "y is a column, but one response's predictions are flat. Pass y.ravel().")]
    return []


def _may_leave_out_a_column(x: Given, rows: Floats) -> bool:
    """An id or a saved index looks like one in its first rows too, and reading only those spares copying the rest."""
    try:
        return bool(to_dataset(x.table_of(rows[:2])).notes)
    except InputError:
        return True


def _from_fields(given: Mapping[str, Any], groups: Any) -> Split:
    for name in given:
        check_choice(str(name), _CvField, "cv", "key")
    fields = dict(given)
    if fields.pop("group_column", None) is not None:
        refuse_given("when cv.group_column is given", "cv", groups=fields.get("groups") if groups is None else groups)
    if groups is not None:
        refuse_given("when fit is given groups", "cv", groups=fields.get("groups"))
        fields |= {"groups": groups, "method": fields.get("method") or "groups"}
    fields["groups"] = found = labels(fields.get("groups"), "groups")
    if fields.get("method") == "forward" and found is not None and any(isinstance(each, str) for each in found[:1]):
        raise InputError("Text has no order in time. Give periods as numbers or dates, or in group_column.", "groups")
    return Split(**fields)


def _as_names(value: Any, x: Given) -> Any:
    """A frame's labels need not be text, and come in many kinds of list. Where X has none, a number is a position."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_as_names(each, x) for each in value]
    return f"x{value + 1}" if isinstance(value, Integral) and not x.is_named else str(value)


def _responses(y: Any, n_rows: int) -> Floats:
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None.", "y")
    responses = numbers(y, "y", ensure_2d=False)
    if len(responses) != n_rows:
        raise InputError(f"X has {n_rows} rows, but y has {len(responses)}. Give one for each.", "y")
    return responses.ravel() if responses.shape[1:] == (1,) else responses


def _with_responses(rows: Floats, features: list[str], y: Any, responses: Floats) -> Dataset:
    """A series keeps the name of the column that it was computed from, so a response's name may be taken."""
    name = y.name if nw.dependencies.is_into_series(y) and isinstance(getattr(y, "name", None), str) else ""
    names = column_names(y) or ([name or "y"] if responses.ndim == 1 else default_names("y", responses.shape[1]))
    for name, values in zip(names, np.atleast_2d(responses.T), strict=True):
        if name in features and np.array_equal(values, rows[:, features.index(name)]):
            raise InputError(f"{quote(name)} is the response, and is in X too. Drop it, or name it in exclude.", "X")
    targets = [f"{name} (response)" if name in features else name for name in names]
    return Dataset.from_arrays(rows, responses, features, targets)


def _with_truths_as_categories(data: Dataset, truths: list[str], table: Table) -> Dataset:
    """As the service reads true and false, but with both levels even if a fold's rows show only one."""
    added = {name: Category(name, ["false", "true"]) for name in set(truths).intersection(data.feature_names)}
    if not added:
        return data
    names = [added[name].feature_names[0] if name in added else name for name in data.feature_names]
    categories = sorted([*data.categories, *added.values()], key=lambda category: table.find(category.column))
    return replace(data, feature_names=names, categories=categories)


def _gap_error(table: Table, data: Dataset) -> InputError:
    """scikit-learn's callers count on a result for every row, so none may be left out."""
    row, in_use = int(data.dropped_rows[0]), {*data.feature_names, *(category.column for category in data.categories)}
    empty = [table.names[column] for column in np.flatnonzero(table.missing[:, row])]
    column = next(filter(in_use.__contains__, empty), empty[0])
    found = f"X has missing values (NaN) in {len(data.dropped_rows):,} of {table.n_rows:,} rows"
    remedy = "Drop those rows, fill the gaps, or name the column in exclude."
    return InputError(f"{found}, first in column {quote(column)} on {table.place(row)}. {remedy}", "X")
