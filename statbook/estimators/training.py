"""X and y as the core's `Dataset`, and `cv` as its `Split`."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.model_selection import LeaveOneOut, check_cv

from regression_api.core.dataset import Category, Dataset, column_names, default_names
from regression_api.core.folds.split import Split, SplitOptions
from regression_api.data.features import notes_on_spectrum
from regression_api.data.roles import to_dataset
from statbook.estimators.frame_index import with_named_levels, with_times_of_index
from statbook.estimators.frames import Given, numbers, remedies_within
from statbook_kit.arrays import LARGEST_VALUE, Floats, Indices
from statbook_kit.errors import InputError, Remedy, quote, refuse_given, require
from statbook_kit.notes import Note
from statbook_kit.reader.columns.kinds import could_be_months_or_days, may_be_left_out
from statbook_kit.reader.table import Table
from statbook_kit.row_numbers import checked_rows

_CV_FIELDS = [field.name for field in fields(SplitOptions)]
_REMEDIES_OF_A_FIT = (
    *("features", "exclude", "categorical", "exclude_rows", "cv"),
    *("time_column", "date_order", "cluster_column", "weight_column"),
)


def dataset(x: Given, y: Any, roles: Mapping[str, Any], exclude_rows: Any = None) -> Dataset:
    """Return the data to fit. `y` is None for PCA, and `roles` are the options that name columns."""
    roles = {name: _as_names(value, x) for name, value in roles.items() if value is not None}
    excluded = () if exclude_rows is None else checked_rows(exclude_rows, x.n_rows).tolist()
    responses = np.empty((x.n_rows, 0)) if y is None else _responses(y, x.n_rows, excluded)
    data = None if roles or excluded else _from_numbers(x, responses)
    data = data or _from_table(
        with_named_levels(x, [*roles.values(), *roles.get("absorb", ())]), responses, roles, excluded
    )
    data = data if y is None else with_times_of_index(data, x.index, roles.get("date_order"))
    notes = data.notes if data.source or not x.is_named else [*notes_on_spectrum(x.names), *data.notes]
    return replace(data, target_names=_target_names(y, data), notes=notes)


def required(y: Any) -> Any:
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None.", "y")
    return y


def roles_in(cv: Any) -> dict[str, Any]:
    """Return the role that `cv` gives a column of X, if it gives any."""
    given = vars(cv) if isinstance(cv, Split) else cv if isinstance(cv, Mapping) else {}
    return {"group_column": given.get("group_column")}


def split(cv: Any, x: Any, y: Any, groups: Any) -> Split | None:
    if cv is None:
        return None if groups is None else _from_fields({}, groups)
    if isinstance(cv, Split):
        cv = {name: getattr(cv, name) for name in _CV_FIELDS} if cv.pairs is None else cv.pairs
    if type(cv) is LeaveOneOut:  # listing its folds would take n² numbers
        cv = "loo"
    if isinstance(cv, Mapping):
        return _from_fields(cv, groups)
    if isinstance(cv, Real | str):
        return _from_fields({"method" if isinstance(cv, str) else "folds": cv}, groups)
    try:
        with warnings.catch_warnings(action="error", category=UserWarning):  # such as that it ignores the groups
            pairs = list(check_cv(cv).split(x, y, groups))
    except (TypeError, ValueError, UserWarning) as error:
        raise InputError(f"cv can't split these rows. {error}", "cv", code="impossible_folds") from None
    return Split(pairs=pairs, groups=labels(groups, "groups"))


def labels(values: Any, name: str) -> np.ndarray | None:
    """Return each row's group or cluster as an array."""
    if values is None:
        return None
    found = np.asarray(values)
    if found.dtype == object and found.ndim == 1 and all(hasattr(each, "ordinal") for each in found):
        found = np.array([each.ordinal for each in found])  # pandas' periods, which Arrow does not take as objects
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


def _from_numbers(x: Given, responses: Floats) -> Dataset | None:
    """Return the dataset if X holds only finite numbers and every column is a feature, so that no reader is needed."""
    if x.matrix is None or (x.is_named and (may_be_left_out(x.names) or could_be_months_or_days(x.matrix[0]).any())):
        return None
    try:
        y = responses if responses.size else None
        return Dataset.from_arrays(x.matrix, y, x.names, _stand_ins(responses), is_single=x.is_single)
    except InputError:
        x.refuse_gaps_in_array()
        if x.numbers is not None:
            raise
    return None  # the reader says where a frame's gap is, or leaves out a column that is mostly gaps


def _from_table(x: Given, responses: Floats, roles: Mapping[str, Any], excluded: Sequence[int]) -> Dataset:
    with remedies_within(*_REMEDIES_OF_A_FIT):
        table, truths = x.table(roles.get("categorical", ()), excluded)
        # A question about a column would come and go with the rows in each of scikit-learn's folds.
        found = to_dataset(table, **roles, responses=(_stand_ins(responses), responses), ask=False)
    found = _with_truths_as_categories(found, truths, table)
    if len(found.dropped_rows) > len(excluded):
        raise _gap_error(table, found, np.setdiff1d(found.dropped_rows, excluded))
    return found


def _from_fields(given: Mapping[str, Any], groups: Any) -> Split:
    if unknown := [str(name) for name in given if name not in _CV_FIELDS]:
        raise InputError(f"cv has the key {quote(unknown[0])}, but its keys are {', '.join(_CV_FIELDS)}.", "cv", "key")
    options = dict(given)
    if groups is not None:
        refuse_given("when fit is given groups", "cv", groups=options.get("groups"))
        options |= {"groups": groups, "method": options.get("method") or "groups"}
    options["groups"] = found = labels(options.get("groups"), "groups")
    split = Split(**options)
    if split.method == "forward" and found is not None and any(isinstance(each, str) for each in found[:1]):
        raise InputError("Text has no order in time. Give periods as numbers or dates, or in group_column.", "groups")
    return split


def _as_names(value: Any, x: Given) -> Any:
    """A frame's labels need not be text, and come in many kinds of list. Where X has none, a number is a position."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_as_names(each, x) for each in value]
    return f"x{value + 1}" if isinstance(value, Integral) and not x.is_named else str(value)


def _responses(y: Any, n_rows: int, excluded: Sequence[int]) -> Floats:
    """Return y with a column for each response. An excluded row's response may be missing."""
    is_plain = isinstance(getattr(y, "dtype", None), np.dtype) and y.dtype == float and y.shape == (n_rows,)
    if is_plain and not np.ma.isMaskedArray(y) and np.abs(responses := np.asarray(y)).max() <= LARGEST_VALUE:
        return responses[:, None]
    responses = numbers(y, "y", ensure_2d=False, ensure_all_finite=not excluded)
    if len(responses) != n_rows:
        detail = f"X has {n_rows} rows, but y has {len(responses)}. Give one for each."
        raise InputError(detail, "y", code="size_mismatch")
    is_usable = np.abs(responses) <= LARGEST_VALUE
    is_usable[list(excluded)] = True
    require(is_usable, responses, "y", "values must be finite, and within ±1e290", "beyond_double")
    return responses.reshape(n_rows, -1)


def _stand_ins(responses: Floats) -> list[str]:
    """Return names for the responses that no feature can have, since a column's name is stripped of spaces."""
    return default_names(" y", responses.shape[1])


def _target_names(y: Any, data: Dataset) -> list[str]:
    """A series keeps the name of the column that it was computed from, so a response's name may be a feature's too."""
    features, rows, count = data.feature_names, data.sample.rows, len(data.target_names)
    if (name := getattr(y, "name", None)) and isinstance(name, str):
        names = [name]
    else:
        names = (count and column_names(y)) or (["y"] if count == 1 else default_names("y", count))
    for column, name in enumerate(names, len(features)):
        if name in features and np.array_equal(rows[:, column], rows[:, features.index(name)]):
            detail = f"{quote(name)} is the response, and is in X too. Drop it, or name it in exclude."
            remedy = Remedy(f"Leave {quote(name)} out of the features", {"exclude": [*data.excluded, name]})
            raise InputError(detail, "X", code="unusable_column", remedies=[remedy])
    return [f"{name} (response)" if name in features else name for name in names]


def _with_truths_as_categories(data: Dataset, truths: list[str], table: Table) -> Dataset:
    """Name truths as the service does, but with both levels even if a fold's rows show only one."""
    added = {name: Category(name, ["false", "true"]) for name in set(truths).intersection(data.feature_names)}
    if not added:
        return data
    names = [added[name].feature_names[0] if name in added else name for name in data.feature_names]
    categories = sorted([*data.categories, *added.values()], key=lambda category: table.find(category.column))
    return replace(data, feature_names=names, categories=categories)


def _gap_error(table: Table, data: Dataset, rows: Indices) -> InputError:
    """scikit-learn's callers count on a result for every row, so none may be left out unasked."""
    row, in_use = int(rows[0]), {*data.feature_names, *(category.column for category in data.categories)}
    empty = [table.names[column] for column in np.flatnonzero(table.missing[:, row])]
    column = next(filter(in_use.__contains__, empty), empty[0])
    found = f"X has missing values (NaN) in {len(rows):,} of {table.n_rows:,} rows"
    detail = f"{found}, first in column {quote(column)} on {table.place(row)}."
    advice = "Drop those rows, fill the gaps, or name the column in exclude."
    remedy = Remedy(
        f"Leave out the rows with missing values ({len(rows):,})", {"exclude_rows": data.dropped_rows.tolist()}
    )
    return InputError(f"{detail} {advice}", "X", code="missing_value", remedies=[remedy])
