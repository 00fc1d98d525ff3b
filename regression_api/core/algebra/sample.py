"""Observations as weighted rows, so that raw rows, moments and compressed training sets are one thing."""

from dataclasses import dataclass, replace

import numpy as np
from propcache import cached_property

from regression_api.core.algebra.numerics import EPSILON, Floats, Indices, triangle_of


@dataclass(frozen=True)
class Sample:
    """Rows with the same sums and cross-products as `n` observations of the features and then the targets.

    `ones` is the intercept's column: 1 for a real observation, √n for a block's mean, 0 for a block's deviations.
    """

    rows: Floats
    ones: Floats
    n_features: int
    origin: Floats | float = 0.0  # what has been subtracted from each observation
    rounding: float = 4 * EPSILON  # how well a column is known, relative to its uncentred length
    resolution: float = 64 * EPSILON  # how well a combination of columns is known, relative to their centred lengths

    @cached_property
    def n(self) -> int:
        return round(float(self.ones @ self.ones))

    @cached_property
    def _unweighted(self) -> bool:
        return bool((self.ones == 1).all())

    def repeated(self, point: Floats | float) -> Floats | float:
        """`point` once for each observation, in a form that can be subtracted from the rows."""
        return point if self._unweighted else self.ones[:, None] * point

    def take(self, index: Indices) -> "Sample":
        return replace(self, rows=self.rows[index], ones=self.ones[index])

    def minus(self, point: Floats | float) -> Floats:
        """The rows, with `point` subtracted from each observation."""
        return self.rows - self.repeated(point)

    def centred(self) -> tuple[Floats, Floats, Floats]:
        """The centred rows, and the mean as a first estimate plus a correction, which together outdo one double."""
        n = self.n
        mean = self.ones @ self.rows / n
        rows = self.minus(mean)
        correction = self.ones @ rows / n
        rows -= self.repeated(correction)
        return rows, mean, correction

    def joined(self, other: "Sample") -> "Sample":
        rows = np.concatenate([self.rows, other.minus(self.origin - other.origin)])
        return replace(self, rows=rows, ones=np.concatenate([self.ones, other.ones]))

    def compressed(self) -> "Sample":
        """The same observations in one more row than there are columns, by QR."""
        origin = self.origin + self.ones @ self.rows / self.n
        triangle = triangle_of(np.column_stack([self.ones, self.minus(origin - self.origin)]))
        return replace(self, rows=triangle[:, 1:], ones=triangle[:, 0], origin=origin)
