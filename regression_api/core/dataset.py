"""Named arrays: what every form of data becomes, and what every method takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from core_kit.errors import InputError, require
from core_kit.names import check_distinct
from regression_api.core.algebra.numerics import Floats, Indices
from regression_api.core.algebra.sample import Sample

LARGEST_VALUE = 1e290  # sums over many rows stay finite


class Note(NamedTuple):
    """Something about a result that its reader should know."""

    code: str
    message: str


class Category(NamedTuple):
    """A column that became dummy variables. The first level is the reference."""

    column: str
    levels: list[str]

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.column}={level}" for level in self.levels[1:]]


@dataclass(frozen=True)
class Dataset:
    sample: Sample
    feature_names: list[str]
    target_names: list[str]
    categories: list[Category] = field(default_factory=list)
    dropped_rows: Indices = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    notes: list[Note] = field(default_factory=list)
    groups: Indices | None = None  # from a table's group column: each row's place among the sorted levels
    periods: Indices | None = None  # from the same column: each row's place in time order
    clusters: Indices | None = None  # from a table's cluster column
    weights: Floats | None = None  # from a table's weight column
    block_of_row: Indices | None = None  # set if the data are moments

    def __post_init__(self) -> None:
        check_distinct(self.feature_names, "feature_names")
        check_distinct(self.feature_names + self.target_names, "target_names")
        if not self.feature_names:
            raise InputError("There are no features. Send at least one column to predict from.")
        if self.sample.n < 2:
            dropped = f" ({len(self.dropped_rows)} more have missing values)" if len(self.dropped_rows) else ""
            raise InputError(f"At least 2 complete rows are needed, and the data has {self.sample.n}{dropped}.")

    @classmethod
    def from_arrays(
        cls,
        x: ArrayLike,
        y: ArrayLike | None = None,
        feature_names: Sequence[str] | None = None,
        target_names: Sequence[str] | None = None,
    ) -> "Dataset":
        """`x` has a row for each observation. `y` is a vector, a matrix with a column for each response, or None."""
        x = _checked_array(x, "x")
        require(x.ndim == 2, f"{x.ndim}-dimensional", "x", "it must have a row for each observation")
        y_field = "y" if np.ndim(y) == 1 else "y_matrix"  # type: ignore[arg-type]
        responses = np.empty((len(x), 0)) if y is None else _checked_array(y, y_field)
        if len(responses) != len(x):
            raise InputError(f"x has {len(x)} rows, but {y_field} has {len(responses)}. Send one for each.", y_field)
        responses = responses[:, None] if responses.ndim == 1 else responses
        if y is not None and not responses.size:
            raise InputError(f"{y_field} is empty. Send at least one response.", y_field)
        features = _names(feature_names, x.shape[1], "x", "feature_names")
        targets = _names(target_names or (["y"] if y_field == "y" else None), responses.shape[1], "y", "target_names")
        return cls(Sample(np.hstack([x, responses]), np.ones(len(x)), len(features)), features, targets)

    def require_rows(self, what: str, *where: str | int) -> None:
        if self.block_of_row is not None:
            raise InputError(f"{what} can't be had from moments. Leave it out, or send the rows.", *where)


def _checked_array(values: ArrayLike, name: str) -> Floats:
    array = np.asarray(values, dtype=float)
    if array.size and not max(array.max(), -array.min()) <= LARGEST_VALUE:
        require(np.abs(array) <= LARGEST_VALUE, array, name, "values must be within ±1e290")
    return array


def _names(given: Sequence[str] | None, columns: int, prefix: str, name: str) -> list[str]:
    if given is None:
        return [f"{prefix}{column}" for column in range(1, columns + 1)]
    if len(given) != columns:
        raise InputError(f"{name} has {len(given)} names for {columns} columns. Give one for each.", name)
    return list(given)
