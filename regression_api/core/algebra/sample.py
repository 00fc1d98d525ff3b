"""Observations as weighted rows, so that raw rows, moments and compressed training sets are one thing."""

from dataclasses import dataclass, replace

import numpy as np
from propcache import cached_property

from regression_api.core.algebra.numerics import EPSILON
from regression_api.core.algebra.triangles import condensed
from statbook_kit.arrays import Floats, Indices

_ROWS_FOR_ESTIMATE = 500  # these put a mean so near the truth that the correction restores every digit


@dataclass(frozen=True)
class Sample:
    """Rows that have the same sums and cross-products as `n` observations of the features and then the targets.

    `intercept_column` is 1 for a real observation, √w for one of weight w, √n for a block's mean, and 0 for a block's
    deviations.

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
        return point if self.has_plain_rows else self.intercept_column[:, None] * point

    def take(self, index: Indices) -> "Sample":
        return replace(self, rows=self.rows[index], intercept_column=self.intercept_column[index], count=None)

    def of_columns(self, columns: Indices, n_features: int) -> "Sample":
        origin, rounding = (each[columns] if np.ndim(each) else each for each in (self.origin, self.rounding))  # type: ignore[index]
        return replace(self, rows=self.rows[:, columns], n_features=n_features, origin=origin, rounding=rounding)

    def with_weights(self, weights: Floats) -> "Sample":
        """Give each row a weight. The rows must be real observations."""
        return replace(self, intercept_column=np.sqrt(weights), weighted=True)

    def minus(self, point: Floats | float) -> Floats:
        """Return new rows, with `point` subtracted from each observation and any weights applied."""
        if not self.weighted:
            return self.rows - self.repeated(point)
        rows = self.rows - point
        rows *= self.intercept_column[:, None]
        return rows

    def centred(self) -> tuple[Floats, Floats, Floats]:
        """Return the centred rows, and the mean as an estimate and a correction, which together outdo one double."""
        step = len(self.rows) // _ROWS_FOR_ESTIMATE if self.has_plain_rows else 0
        mean = self.rows[::step].mean(axis=0) if step > 1 else self._mean()
        rows = self.minus(mean)
        correction = self.intercept_column @ rows / self.total_weight
        rows -= self.repeated(correction)
        return rows, mean, correction

    def uncentred(self) -> tuple[Floats, Floats, Floats]:
        """Return the same three things as `centred`, for a fit whose centre is 0."""
        zeros = np.zeros(self.rows.shape[1])
        return self.minus(-self.origin), zeros - self.origin, zeros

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

    def _mean(self) -> Floats:
        shares = self.intercept_column**2 if self.weighted else self.intercept_column
        return shares @ self.rows / self.total_weight
