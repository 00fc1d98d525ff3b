"""Transforms in order, from the columns that were sent to the features that are fitted."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, fields
from typing import Any

import numpy as np

from regression_api.core.algebra.numerics import EPSILON, norms
from regression_api.core.options import checked
from regression_api.core.transforms.spectra import along_their_axis, find_spectra
from regression_api.core.transforms.steps import KINDS, Kind, Transform
from statbook_kit.arrays import LARGEST_VALUE, Floats
from statbook_kit.errors import InputError, Remedy, check_choice, check_list, quote, refuse_given
from statbook_kit.names import Names, check_distinct

Steps = Sequence[Transform | Mapping[str, Any]]
Failures = dict[int, str]  # row → why it can't be transformed

_ROWS_PROBED = 32


def transform_from(step: Transform | Mapping[str, Any]) -> Transform:
    """Return a checked step. It may be given as `{"kind": "savgol", "window": 7, …}`, with None for no value."""
    if isinstance(step, Transform):
        return checked(type(step), step)
    if not isinstance(step, Mapping) or step.get("kind") is None:
        raise InputError('A transform needs its kind, as in {"kind": "snv"}.', "kind")
    options = {name: value for name, value in step.items() if value is not None}
    check_choice(kind := options.pop("kind"), Kind, "kind")
    known = {option.name: option.default for option in fields(KINDS[kind])}
    refuse_given(f"to {kind}", **{name: value for name, value in options.items() if name not in known})
    if lacking := [name for name, default in known.items() if default is MISSING and name not in options]:
        raise InputError(f"The transform {kind} needs its {' and '.join(lacking)}.", lacking[0])
    return checked(KINDS[kind], KINDS[kind](**options))


@dataclass(frozen=True)
class Pipeline:
    """Settled steps, each of which names its columns."""

    input_names: list[str]
    steps: list[Transform]

    def output_names(self, most: float = math.inf) -> list[str]:
        """Return the features' names. Steps that don't fit together, or give over `most` columns, are refused."""
        names = self.input_names
        for step in self.steps:
            if not step.columns or not set(step.columns) <= set(names):
                raise InputError(f"{step.kind} has columns that the steps before it don't give.")
            step.check(len(step.columns))
            if _width_after(step, names) > most:
                raise InputError(f"{step.kind} gives more columns than there are features.")
            names = _names_after(step, names)
        return names

    def apply(self, x: Floats) -> tuple[Floats, Failures]:
        """Return the features, with NaN for a row that can't be transformed, and the reason for each such row."""
        names, failures = self.input_names, Failures()
        for step in self.steps:
            x, failed = _run(step, x, names)
            names, failures = _names_after(step, names), failed | failures
        return x, failures

    def rounding(self, x: Floats, of_x: Floats) -> Floats:
        """Return how well each feature is known, relative to its size, by nudging the last digits of some rows.

        A derivative is far smaller than the spectrum that it came from, but has that spectrum's rounding errors.
        """
        rows = x[np.linspace(0, len(x) - 1, min(len(x), _ROWS_PROBED)).astype(int)]
        nudges = 1 + np.maximum(of_x, 8 * EPSILON) * np.random.RandomState(0).choice([-1, 1], rows.shape)
        exact, nudged = self.apply(rows)[0], self.apply(rows * nudges)[0]
        sizes = norms(exact)
        return np.maximum(norms(np.nan_to_num(nudged - exact)) / np.where(sizes > 0, sizes, np.inf), 4 * EPSILON)


def settle(
    steps: Steps,
    x: Floats,
    names: list[str],
    dummies: Mapping[str, list[str]],
    max_cells: float,
) -> tuple[Pipeline, Floats, Failures]:
    """Return the pipeline for these training rows, and their features. `dummies` names each category's variables."""
    check_list(steps, "transforms")
    pipeline = Pipeline(names, [])
    for position, given in enumerate(steps):
        with _within(steps, position):
            step = transform_from(given)
            columns = _chosen_columns(step, names, dummies)
            if step.columns is None and step.runs_along_the_row:
                columns = _spectrum_among(columns, steps, position)
            elif step.runs_along_the_row:
                columns = along_their_axis(columns)
            step.check(len(columns))
            step = step.settled(x[:, _places(columns, names)], columns)
            check_expansion(len(x), _width_after(step, names), max_cells)
            x, failures = _run(step, x, names)
            check_distinct(names := _names_after(step, names))
        pipeline.steps.append(step)
        if failures:
            return pipeline, x, failures
    return pipeline, x, {}


def check_expansion(rows: int, columns: int, max_cells: float) -> None:
    if rows * columns > max_cells:
        size = f"The transforms would make {rows:,} rows × {columns:,} columns"
        advice = "Send fewer rows, name fewer columns, or set interactions to false."
        detail = f"{size}, above the limit of {max_cells:,} cells (STATBOOK_MAX_CELLS). {advice}"
        raise InputError(detail, code="too_large")


def _chosen_columns(step: Transform, names: list[str], dummies: Mapping[str, list[str]]) -> list[str]:
    if step.columns is None:
        not_numeric = {name for levels in dummies.values() for name in levels}
        columns = [name for name in names if name not in not_numeric]
    else:
        columns = named_features(step.columns, names, dummies, "columns")
    if not columns:
        raise InputError(
            f"There is no numeric feature for {step.kind}. Name its columns.", "columns", code="transform_failed"
        )
    return columns


def _spectrum_among(numeric: list[str], steps: Steps, position: int) -> list[str]:
    """Return the columns of the spectrum, or all if there is none. With several, the caller must say what is meant."""
    spectra = [[numeric[at] for at in spectrum] for spectrum in find_spectra(numeric)]
    if len(spectra) < 2:
        return spectra[0] if spectra else along_their_axis(numeric)

    def remedy(description: str, parts: list[list[str]]) -> Remedy:
        return _changing(description, steps, position, *({"columns": columns} for columns in parts))

    ends = " and ".join(f"{quote(columns[0])} to {quote(columns[-1])}" for columns in spectra[:3])
    together = [name for columns in spectra for name in columns]
    raise InputError(
        f"The features hold {len(spectra)} spectra, such as {ends}. Name the columns to transform.",
        "columns",
        code="which_column",
        remedies=[remedy("Transform each spectrum apart", spectra), remedy("Treat them as one spectrum", [together])],
    )


def named_features(asked: Sequence[str], names: list[str], dummies: Mapping[str, list[str]], field: str) -> list[str]:
    """Return the features that are named singly, by a range, or by a categorical column for its dummy variables."""
    check_list(asked, field)
    features, categorical, found = Names(names, "There is no feature"), Names(list(dummies)), list[str]()
    for position, name in enumerate(asked):
        if features.position(name) is None and (place := categorical.position(name)) is not None:
            found += [dummy for dummy in list(dummies.values())[place] if dummy in names]
        else:
            found += [names[place] for place in _span(features, name, field, position)]
    check_distinct(found, field)
    return found


def _span(features: Names, name: str, *where: str | int) -> list[int]:
    try:
        return features.positions([name])
    except InputError as error:
        raise InputError(str(error), *where, code=error.code) from None


def _run(step: Transform, x: Floats, names: list[str]) -> tuple[Floats, Failures]:
    columns = list(step.columns or ())
    whole = columns == names
    with np.errstate(all="ignore"):
        made = step.apply(x if whole else x[:, _places(columns, names)])
    failures = Failures()
    if made.size and not max(made.max(), -made.min()) <= LARGEST_VALUE:
        invalid, labels = ~(np.abs(made) <= LARGEST_VALUE), columns + step.names(columns)[len(columns) :]
        for row in np.flatnonzero(invalid.any(axis=1)).tolist():
            cause = step.failure.format(column=quote(labels[invalid[row].argmax()]))
            failures[row] = f"{step.kind} can't be applied, because {cause}."
            made[row] = np.nan
    if whole:
        return made, failures
    result = np.hstack([x, made[:, len(columns) :]])
    result[:, _places(columns, names)] = made[:, : len(columns)]
    return result, failures


def _width_after(step: Transform, names: list[str]) -> int:
    count = len(step.columns or ())
    return len(names) - count + step.width(count)


def _names_after(step: Transform, names: list[str]) -> list[str]:
    columns = list(step.columns or ())
    made = step.names(columns)
    renamed = dict(zip(columns, made, strict=False))
    return [renamed.get(name, name) for name in names] + made[len(columns) :]


def _places(columns: list[str], names: list[str]) -> list[int]:
    place = {name: position for position, name in enumerate(names)}
    return [place[name] for name in columns]


def _changing(description: str, steps: Steps, position: int, *changes: Mapping[str, Any]) -> Remedy:
    """Return a remedy that holds all the steps. The one at `position` is repeated once with each of the `changes`."""
    plain = [{"kind": step.kind, **vars(step)} if isinstance(step, Transform) else step for step in steps]
    changed = [{**plain[position], **change} for change in changes]
    changed = [{name: value for name, value in step.items() if value is not None} for step in changed]
    return Remedy(description, {"transforms": [*plain[:position], *changed, *plain[position + 1 :]]})


@contextmanager
def _within(steps: Steps, position: int) -> Iterator[None]:
    """Make a step's error that of the whole request, and likewise any remedy that sets the step's own options."""
    try:
        yield
    except InputError as error:
        remedies = [
            remedy if "transforms" in remedy.fields else _changing(remedy.description, steps, position, remedy.fields)
            for remedy in error.remedies
        ]
        raise InputError(str(error), "transforms", position, *error.where, code=error.code, remedies=remedies) from None
