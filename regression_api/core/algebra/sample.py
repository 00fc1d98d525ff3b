"""Observations as weighted rows, so that raw rows, moments and compressed training sets are one thing."""

from dataclasses import dataclass, replace

import numpy as np
from propcache import cached_property

from regression_api.core.algebra.numerics import EPSILON, quick_triangle_of
from statbook_kit.arrays import Floats, Indices


@dataclass(frozen=True)
class Sample:
    """Rows with the same sums and cross-products as `n` observations of the features and then the targets.

    `intercept_column` is 1 for a real observation, √w for one of weight w, √n for a block's mean, and 0 for a block's
    deviations.
    """

    rows: Floats
    intercept_column: Floats
    n_features: int
    origin: Floats | float = 0.0  # what has been subtracted from each observation
    rounding: Floats | float = 4 * EPSILON  # how well a column is known, relative to its uncentred length
    resolution: float = 64 * EPSILON  # how well a combination of columns is known, relative to their centred lengths
    weighted: bool = False  # the rows are observations with weights, so their total weight is not their number

    @cached_property
    def total_weight(self) -> float:
        return float(self.intercept_column @ self.intercept_column)

    @cached_property
    def n(self) -> int:
        return len(self.rows) if self.weighted else round(self.total_weight)

    @cached_property
    def _unweighted(self) -> bool:
        return bool((self.intercept_column == 1).all())

    def repeated(self, point: Floats | float) -> Floats | float:
        """`point` once for each observation, in a form that can be subtracted from the rows."""
        return point if self._unweighted else self.intercept_column[:, None] * point

    def take(self, index: Indices) -> "Sample":
        return replace(self, rows=self.rows[index], intercept_column=self.intercept_column[index])

    def of_columns(self, columns: Indices, n_features: int) -> "Sample":
        origin, rounding = (each[columns] if np.ndim(each) else each for each in (self.origin, self.rounding))  # type: ignore[index]
        return replace(self, rows=self.rows[:, columns], n_features=n_features, origin=origin, rounding=rounding)

    def with_weights(self, weights: Floats) -> "Sample":
        """For real observations. They are moved to their mean first, so that the products round away nothing more."""
        origin, roots = self.rows.mean(axis=0), np.sqrt(weights)
        rows = (self.rows - origin) * roots[:, None]
        return replace(self, rows=rows, intercept_column=roots, origin=origin, weighted=True)

    def minus(self, point: Floats | float) -> Floats:
        """The rows, with `point` subtracted from each observation."""
        return self.rows - self.repeated(point)

    def centred(self) -> tuple[Floats, Floats, Floats]:
        """The centred rows, and the mean as a first estimate plus a correction, which together outdo one double."""
        n = self.total_weight if self.weighted else self.n
        mean = self.intercept_column @ self.rows / n
        rows = self.minus(mean)
        correction = self.intercept_column @ rows / n
        rows -= self.repeated(correction)
        return rows, mean, correction

    def uncentred(self) -> tuple[Floats, Floats, Floats]:
        """As `centred`, but about 0."""
        zeros = np.zeros(self.rows.shape[1])
        return self.minus(-self.origin), zeros - self.origin, zeros

    def joined(self, other: "Sample") -> "Sample":
        rows = np.concatenate([self.rows, other.minus(self.origin - other.origin)])
        return replace(
            self, rows=rows, intercept_column=np.concatenate([self.intercept_column, other.intercept_column])
        )

    def compressed(self) -> "Sample":
        """The same observations in one more row than there are columns."""
        origin = self.origin + self.intercept_column @ self.rows / self.total_weight
        triangle = quick_triangle_of(np.column_stack([self.intercept_column, self.minus(origin - self.origin)]))
        return replace(self, rows=triangle[:, 1:], intercept_column=triangle[:, 0], origin=origin)
