"""Observations as weighted rows, so that raw rows, moments and compressed training sets are one thing."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from regression_api.core.algebra.numerics import EPSILON, norms
from regression_api.core.algebra.triangles import condensed
from statbook_kit.arrays import Floats, Indices, Mask

_CELLS_AT_ONCE = 2**16  # about what stays in the cache


def rounding_of(is_single: Mask) -> Floats | float:
    """Return a sample's `rounding`, given which of its columns were stored in single precision."""
    return np.where(is_single, np.finfo(np.float32).eps.item(), 4 * EPSILON) if is_single.any() else 4 * EPSILON


class Standardized(NamedTuple):
    """A sample's columns, centred and divided by their spreads, and what that pass learnt of each."""

    rows: Floats  # a column that does not vary is 0
    mean: Floats  # an estimate, which with the correction outdoes one double
    correction: Floats
    lengths: Floats  # of the centred columns
    rounding: Floats  # the length of their rounding errors. A column varies if it is longer than that
    farthest: Floats  # the largest distance of an entry from the centre


@dataclass(frozen=True)
class Sample:
    """Rows that have the same sums and cross-products as `n` observations of the features and then the targets.

    `intercept_column` is 1 for a real observation, √w for one of weight w, √n for a block's mean, and 0 for a block's
    deviations.

    `rows` is best laid out column by column in memory, as frames and tables are.

    A `weighted` sample keeps its observations as they were sent, and `minus` multiplies them by √w only once they are
    centred. Multiplied earlier, a column that is constant in some training set would vary there by its rounding.
    """

    rows: Floats
    intercept_column: Floats
    n_features: int
    origin: Floats | float = 0.0  # what has been subtracted from each observation
    rounding: Floats | float = 4 * EPSILON  # how well a column is known, relative to its uncentred length
    resolution: float = 64 * EPSILON  # how well a combination of columns is known, relative to their centred lengths
    weighted: bool = False
    count: int | None = None  # how many observations the rows stand for, once they have been joined or compressed

    @cached_property
    def total_weight(self) -> float:
        return float(self.intercept_column @ self.intercept_column)

    @cached_property
    def n(self) -> int:
        if self.count is not None:
            return self.count
        return len(self.rows) if self.weighted else round(self.total_weight)

    @cached_property
    def has_plain_rows(self) -> bool:
        """Whether each row is one observation of weight 1."""
        return bool((self.intercept_column == 1).all())

    def repeated(self, point: Floats | float) -> Floats | float:
        """Return `point` once for each observation, in a form that can be subtracted from what `minus` gives."""
        return (
            point
            if self.has_plain_rows
            else np.multiply.outer(point, self.intercept_column).reshape(-1, len(self.rows)).T
        )

    def take(self, index: Indices) -> "Sample":
        return replace(
            self, rows=self.rows.T.take(index, axis=1).T, intercept_column=self.intercept_column[index], count=None
        )

    def of_columns(self, columns: Indices, n_features: int) -> "Sample":
        origin, rounding = (each[columns] if np.ndim(each) else each for each in (self.origin, self.rounding))  # type: ignore[index]
        return replace(self, rows=self.rows[:, columns], n_features=n_features, origin=origin, rounding=rounding)

    def with_weights(self, weights: Floats) -> "Sample":
        """Give each row a weight. The rows must be real observations."""
        return replace(self, intercept_column=np.sqrt(weights), weighted=True)

    def minus(self, point: Floats | float, columns: slice = slice(None), out: Floats | None = None) -> Floats:
        """Return new rows, with `point` subtracted from each observation and any weights applied."""
        if not self.weighted:
            return np.subtract(self.rows[:, columns], self.repeated(point), out=out)
        rows = np.subtract(self.rows[:, columns], point, out=out)
        rows *= self.intercept_column[:, None]
        return rows

    @cached_property
    def standardized(self) -> Standardized:
        """The columns about their means. The checks of a dataset and its design share this one pass."""
        return self.standardize(intercept=True)

    @np.errstate(all="ignore")  # whoever uses a column checks its length
    def standardize(self, intercept: bool) -> Standardized:
        """Do every step to a few columns at a time, while they are in the cache. With no intercept the centre is 0."""
        rows: Floats = np.empty(self.rows.shape, order="F")
        mean, correction, lengths, rounding, farthest, origin = np.zeros((6, rows.shape[1]))
        origin += self.origin
        rounding += self.rounding
        step = max(_CELLS_AT_ONCE // len(rows), 1)
        for some in (slice(first, first + step) for first in range(0, rows.shape[1], step)):
            mean[some] = self._mean(some) if intercept else -origin[some]
            block = self.minus(mean[some], some, out=rows[:, some])
            if intercept:
                correction[some] = self.intercept_column @ block / self.total_weight
                block -= self.repeated(correction[some])
            lengths[some], farthest[some] = norms(block), np.maximum(block.max(axis=0), -block.min(axis=0))
            rounding[some] *= np.hypot(lengths[some], math.sqrt(self.total_weight) * (origin[some] + mean[some]))
            block *= np.where(lengths[some] > rounding[some], math.sqrt(self.n - intercept) / lengths[some], 0)
        return Standardized(rows, mean, correction, lengths, rounding, farthest)

    def joined(self, other: "Sample") -> "Sample":
        """Add the observations of `other`, which has not been compressed."""
        added = other.rows if self.weighted else other.minus(self.origin - other.origin)
        intercept_column = np.concatenate([self.intercept_column, other.intercept_column])
        rows = np.concatenate([self.rows, added])
        return replace(self, rows=rows, intercept_column=intercept_column, count=self.n + other.n)

    def compressed(self) -> "Sample":
        """Return the same observations in at most one more row than there are columns."""
        origin = self.origin + self._mean()
        columns = np.column_stack([self.intercept_column, self.minus(origin - self.origin)])
        triangle = condensed(columns, 1 + self.n_features)
        rows, intercept_column = triangle[:, 1:], triangle[:, 0]
        return replace(self, rows=rows, intercept_column=intercept_column, origin=origin, weighted=False, count=self.n)

    def _mean(self, columns: slice = slice(None)) -> Floats:
        shares = self.intercept_column**2 if self.weighted else self.intercept_column
        return shares @ self.rows[:, columns] / self.total_weight
