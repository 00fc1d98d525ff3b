"""Named arrays: what every form of data becomes, and what every method takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike
from propcache import cached_property

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import side_by_side
from regression_api.core.algebra.sample import Sample, rounding_of
from regression_api.core.dominance import find_dominant_rows
from regression_api.core.transforms.pipeline import Failures, Pipeline, Steps, settle
from statbook_kit.arrays import LARGEST_VALUE, Floats, Indices
from statbook_kit.errors import InputError, Remedy, listed, numbers_in, quote, require
from statbook_kit.names import check_distinct
from statbook_kit.notes import Note
from statbook_kit.row_numbers import checked_rows
from statbook_kit.times import Times


class Category(NamedTuple):
    """A column that became dummy variables. The first level is the reference."""

    column: str
    levels: list[str]

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.column}={level}" for level in self.levels[1:]]


class Factor(NamedTuple):
    """A column whose values say which rows belong together, as a panel's firms do."""

    column: str
    levels: list[str]
    codes: Indices  # each row's place among the levels

    def take(self, rows: Indices) -> "Factor":
        present, codes = np.unique(self.codes[rows], return_inverse=True)
        return Factor(self.column, [self.levels[code] for code in present.tolist()], codes)


class RowSource(Protocol):
    """How the user knows the rows of a table. They count from 0 over all the rows sent."""

    @property
    def lines(self) -> Indices | None:
        """Each row's line in the text, or row in the sheet. None if the format has neither."""

    def place(self, row: int) -> str:
        """For a message, such as "line 5"."""

    def labels(self) -> tuple[str, list[str]] | None:
        """The name and cells of the first column of names or ids that is not in use, if there is one."""


@dataclass(frozen=True)
class Dataset:
    sample: Sample
    feature_names: list[str]
    target_names: list[str]
    categories: list[Category] = field(default_factory=list)
    dropped_rows: Indices = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    dominant_rows: Indices = field(default_factory=lambda: np.empty(0, dtype=np.intp))  # numbered as those are
    notes: list[Note] = field(default_factory=list)
    times: Times | None = None  # from a table's time column, or else from its dates
    entities: Factor | None = None  # from a table's entity column
    groups: Indices | None = None  # from a table's group column: each row's place among the sorted levels
    periods: Times | None = None  # the same column, read as times
    absorbed: Sequence[Factor] = ()  # the columns whose effects least squares takes out
    clusters: Indices | None = None  # from a table's cluster column
    weights: Floats | None = None  # from a table's weight column
    block_of_row: Indices | None = None  # set if the data are moments
    source: RowSource | None = None  # set if the data are a table
    excluded: Sequence[str] = ()  # the columns that the caller excluded, as the caller named them
    excluded_rows: Sequence[int] = ()  # those of the dropped rows that the caller excluded
    pipeline: Pipeline | None = None  # what made the features from the columns that were sent

    def __post_init__(self) -> None:
        if len({*self.feature_names, *self.target_names}) < len(self.feature_names) + len(self.target_names):
            check_distinct(self.feature_names, "feature_names")
            check_distinct(self.feature_names + self.target_names, "target_names")
        if self.sample.n < 2:
            dropped = f" ({len(self.dropped_rows)} more are left out)" if len(self.dropped_rows) else ""
            detail = f"At least 2 complete rows are needed, and the data has {self.sample.n}{dropped}."
            raise InputError(detail, code="too_few_rows")

    @classmethod
    def from_arrays(
        cls,
        x: ArrayLike,
        y: ArrayLike | None = None,
        feature_names: Sequence[str] | None = None,
        target_names: Sequence[str] | None = None,
        exclude_rows: Sequence[int] | None = None,
        is_single: ArrayLike = False,
    ) -> "Dataset":
        """`x` has a row for each observation. `y` is a vector, a matrix with a column for each response, or None.

        `exclude_rows` are left out. They count from 0. `is_single` marks features that were in single precision.
        """
        is_single = np.logical_or(is_single, getattr(x, "dtype", None) == np.float32)
        feature_names = column_names(x) if feature_names is None else feature_names
        x = numbers_in(x, "x")
        require(x.ndim == 2, f"{x.ndim}-dimensional", "x", "it must have a row for each observation")
        responses = np.empty((len(x), 0)) if y is None else numbers_in(y, "y")
        y_field = "y" if responses.ndim < 2 else "y_matrix"
        require(
            responses.ndim in (1, 2), f"{responses.ndim}-dimensional", y_field, "it must have a row for each row of x"
        )
        if len(responses) != len(x):
            detail = f"x has {len(x)} rows, but {y_field} has {len(responses)}. Send one for each."
            raise InputError(detail, y_field, code="size_mismatch")
        given, responses = responses, responses[:, None] if responses.ndim == 1 else responses
        if y is not None and not responses.size:
            raise InputError(f"{y_field} is empty. Send at least one response.", y_field)
        if not x.shape[1]:
            raise InputError("There are no features. Send at least one column to predict from.", code="no_features")
        features = _names(feature_names, x.shape[1], "x", "feature_names")
        targets = _names(target_names or (["y"] if y_field == "y" else None), responses.shape[1], "y", "target_names")
        dropped = np.empty(0, dtype=np.intp) if exclude_rows is None else checked_rows(exclude_rows, len(x))
        rows = side_by_side(*(np.delete(each, dropped, axis=0) if len(dropped) else each for each in (x, responses)))
        rounding = rounding_of(np.append(np.broadcast_to(is_single, len(features)), [False] * len(targets)))
        sample = Sample(rows, np.ones(len(rows)), len(features), rounding=rounding)
        data = cls(sample, features, targets, dropped_rows=dropped, excluded_rows=dropped.tolist())
        if not (np.abs(sample.standardized.mean) + sample.standardized.farthest).max() <= LARGEST_VALUE:
            for name, values in (("x", x), (y_field, given)):
                require(np.abs(values) <= LARGEST_VALUE, values, name, "values must be within ±1e290", "beyond_double")
        return data.with_dominant_rows(np.arange(rows.shape[1]))

    def with_dominant_rows(self, numeric_columns: Indices) -> "Dataset":
        """Return these data with a warning of any row that dwarfs the others in the columns that hold numbers."""
        if not len(found := find_dominant_rows(self.sample, numeric_columns)):
            return self
        rows = self.row_numbers[found]
        _, labels = (self.source.labels() if self.source else None) or ("", None)
        places = [
            place_of(row, self.source) + (f" ({quote(labels[row])})" if labels and labels[row] else "")
            for row in rows.tolist()
        ]
        message = (
            f"The values on {listed(places, len(places))} are far from all the others, so they may decide the result. "
            "Check for a total or a typing error."
        )
        remedy = Remedy(
            f"Leave out {listed(places, len(places), 3)}", {"exclude_rows": [*self.excluded_rows, *rows.tolist()]}
        )
        return replace(self, dominant_rows=rows, notes=[*self.notes, Note("dominant_rows", message, [remedy])])

    def transformed(self, steps: Steps, max_cells: float = np.inf) -> "Dataset":
        """With the features that `steps` make, in order. A model fitted to it repeats them on new rows."""
        if not steps:
            return self
        self.require_rows("transforms", "transforms")
        if self.pipeline:
            raise InputError("These data are transformed already. Give all the steps at once.", "transforms")
        x, y = np.hsplit(self.sample.rows, [self.sample.n_features])
        pipeline, features, failures = settle(steps, x, self.feature_names, self.dummies, max_cells)
        if failures:
            rows = sorted([*self.excluded_rows, *self.row_numbers[list(failures)].tolist()])
            remedies = [
                Remedy(f"Leave out the rows that can't be transformed ({len(failures):,})", {"exclude_rows": rows})
            ]
            where = "transforms", len(pipeline.steps) - 1
            refuse_failures(
                failures, self.row_numbers, self.source, *where, remedies=remedies * (len(failures) < len(x) / 2)
            )
        of_x, of_y = np.split(np.broadcast_to(self.sample.rounding, self.sample.rows.shape[1]), [x.shape[1]])
        # Powers share their column's rounding, so it can't make them dependent. Counted for each, it would seem to.
        has_powers = any(step.kind == "polynomial" for step in pipeline.steps)
        if has_powers and np.ndim(self.sample.rounding) and self._has_independent_features():
            of_x = np.zeros_like(of_x)
        rounding = np.append(pipeline.rounding(x, of_x), of_y)
        sample = replace(self.sample, rows=side_by_side(features, y), n_features=features.shape[1], rounding=rounding)
        return replace(self, sample=sample, feature_names=pipeline.output_names(), pipeline=pipeline)

    def _has_independent_features(self) -> bool:
        design = Design(self.sample.of_columns(np.arange(self.sample.n_features), self.sample.n_features))
        return design.p > 0 and design.stable_spectrum.rank == design.most_components

    @cached_property
    def categories_as_factors(self) -> list[Factor]:
        """Read each row's level back from the dummy variables, for the categories that transforms have left whole."""
        place, factors = {name: at for at, name in enumerate(self.feature_names)} if self.categories else {}, []
        for category in self.categories:
            if all(name in place for name in category.feature_names):
                codes = np.zeros(self.sample.n, dtype=np.intp)
                for code, name in enumerate(category.feature_names, 1):
                    codes[self.sample.rows[:, place[name]] == 1] = code
                factors.append(Factor(category.column, category.levels, codes))
        return factors

    @property
    def dummies(self) -> dict[str, list[str]]:
        """Each categorical column's dummy variables."""
        return {category.column: category.feature_names for category in self.categories}

    @property
    def row_numbers(self) -> Indices:
        """Where each row in use is among the rows that were sent."""
        return np.delete(np.arange(self.sample.n + len(self.dropped_rows)), self.dropped_rows)

    def of_rows_in_use(self, values: ArrayLike, *where: str) -> np.ndarray:
        """From an option that has an entry for each row sent."""
        entries, sent = np.asarray(values), self.sample.n + len(self.dropped_rows)
        if entries.shape != (sent,):
            detail = f"{'.'.join(where)} has {entries.size} entries for {sent} rows. Give one for each."
            raise InputError(detail, *where, code="size_mismatch")
        return np.delete(entries, self.dropped_rows)

    def take(self, rows: Indices) -> "Dataset":
        """Only some of the rows in use, in rising order. The others count as dropped."""
        dropped = np.union1d(self.dropped_rows, np.delete(self.row_numbers, rows))
        by_row = {
            name: getattr(self, name) for name in ("times", "entities", "groups", "periods", "clusters", "weights")
        }
        taken = {name: values.take(rows) for name, values in by_row.items() if values is not None}
        return replace(self, sample=self.sample.take(rows), dropped_rows=dropped, **taken)

    def require_rows(self, what: str, *where: str | int) -> None:
        if self.block_of_row is not None:
            detail = f"Moments are not enough for {what}. Leave that out, or send the rows."
            raise InputError(detail, *where, code="needs_rows")


def column_names(x: object) -> list[str] | None:
    """A data frame's, if they are text."""
    names = list(getattr(x, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def default_names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{column}" for column in range(1, count + 1)]


def place_of(row: int, source: RowSource | None) -> str:
    return source.place(row) if source else f"row {row} (counting from 0)"


def refuse_failures(
    failures: Failures,
    row_numbers: Sequence[int] | Indices,
    source: RowSource | None,
    *where: str | int,
    remedies: Sequence[Remedy] = (),
) -> None:
    if failures:
        first = min(failures)
        place = place_of(int(row_numbers[first]), source)
        raise InputError(
            f"On {place}, {failures[first]} Correct it, or leave it out.",
            *where,
            code="transform_failed",
            remedies=remedies,
        )


def _names(given: Sequence[str] | None, columns: int, prefix: str, name: str) -> list[str]:
    if given is None:
        return default_names(prefix, columns)
    if len(given) != columns:
        detail = f"{name} has {len(given)} names for {columns} columns. Give one for each."
        raise InputError(detail, name, code="size_mismatch")
    return list(given)
