"""Many training sets at once: each one's cross-products are the full design's minus its left-out rows'."""

from collections.abc import Callable

import numpy as np
from propcache import cached_property

from regression_api.core.algebra import spectrum
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import squares, times
from statbook_kit.arrays import Floats, Indices, Mask

# Multiplies training sets × vectors × entries, each set's vectors by that set's own matrix.
Product = Callable[[Floats], Floats]

_LEAST_RETAINED = 1e-3  # of a column's sum of squares; below it the subtraction has cancelled (an outlier, a constant)


class Stack:
    """Training sets that leave out some of the design's rows, each centred and scaled from the rows that remain.

    The leading axis of every array is the training set.
    """

    rescale: Floats  # from the design's scale to the training set's, for each column of [X, Y]
    squares: Floats  # each column's sum of squares after that
    retained: Floats  # the least share of any column's sum of squares that the training set has
    sound: Mask  # false if the subtraction lost too many digits, so that the set has to be fitted from its own rows
    noise_floor: Floats  # an eigenvalue of X′X below this may be rounding

    def __init__(self, design: Design, left_out: list[Indices]) -> None:
        self.design, self.sets, p = design, len(left_out), design.p
        sizes = np.array([len(rows) for rows in left_out])
        self.most_left_out = int(sizes.max())
        real = np.arange(self.most_left_out + 1) < sizes[:, None]  # zero rows pad the sets to one size
        self._left_out = np.repeat(np.arange(self.sets), sizes), np.concatenate(left_out)  # sets, and their rows
        index = np.zeros(real.shape, dtype=np.intp)
        index[real] = self._left_out[1]
        removed = design.rows[index]
        removed[~real] = 0
        self._intercept_column = design.sample.intercept_column[index] * real
        n = design.n - np.vecdot(self._intercept_column, self._intercept_column)[:, None]
        self._mean = -(self._intercept_column[:, None] @ removed)[:, 0] / n * design.intercept
        removed[:, -1] = np.sqrt(n) * self._mean  # recentring removes one more row's worth
        self._removed, self._removed_x = removed, removed[..., :p]

        total = design.columns.squares
        left = total - squares(removed)
        self.retained = np.maximum((left / total).min(axis=1), _LEAST_RETAINED)
        self.sound = (self.retained > _LEAST_RETAINED) & (left > design.columns.noise**2).all(axis=1)
        left[~self.sound] = total
        self.rescale = np.sqrt((n - design.intercept) / left)
        if not design.standardize:
            self.rescale[:, :p] = 1
        self.rescale_x, self.rescale_y = self.rescale[:, None, :p], self.rescale[:, None, p:]
        self.squares = left * self.rescale**2
        self.noise_floor = spectrum.noise_floor(design.features.noise * self.rescale[:, :p])

    @classmethod
    def of_one(cls, design: Design) -> "Stack":
        """The design itself. Each of its columns must vary."""
        return cls(design, [np.empty(0, dtype=np.intp)])

    def before_subtraction(self, largest: Floats) -> Floats:
        """At most what each set's largest eigenvalue was with the left-out rows. Rounding is in proportion to that."""
        subtracted = (self.design.columns.squares * self.rescale**2 - self.squares)[:, : self.design.p].sum(axis=1)
        return np.minimum(largest / self.retained, largest + subtracted)

    def left_out_rows(self) -> Floats:
        """As [X, Y], with their training set's centre and scale."""
        rows = self._intercept_column[:, :-1, None] * -self._mean[:, None]
        rows += self._removed[:, :-1]
        rows *= self.rescale[:, None]
        return rows

    def centred(self, vectors: Floats) -> Floats:
        """Vectors with an entry for each of the design's rows: 0 in those left out, and centred on the others."""
        vectors = vectors * self._trains_on[:, None]
        if self.design.intercept:
            vectors -= (vectors @ self._unit_intercept.mT) * self._unit_intercept
        return vectors

    @cached_property
    def _trains_on(self) -> Floats:
        """1 or 0 for each of the design's rows."""
        mask = np.ones((self.sets, len(self.design.rows)))
        mask[self._left_out] = 0
        return mask

    @cached_property
    def _unit_intercept(self) -> Floats:
        column = (self._trains_on * self.design.sample.intercept_column)[:, None]
        return column / np.sqrt(column @ column.mT)

    @cached_property
    def cross(self) -> Floats:
        """Y′X."""
        removed = self._removed[..., self.design.p :].mT @ self._removed_x
        return (self.design.cross.T - removed) * self.rescale_x * self.rescale_y.mT

    @cached_property
    def gram(self) -> Floats:
        """X′X."""
        gram = self._removed_x.mT @ self._removed_x
        np.subtract(self.design.gram, gram, out=gram)
        gram *= self.rescale_x
        gram *= self.rescale_x.mT
        return gram

    def x_times(self, vectors: Floats) -> Floats:
        """X·v."""
        return self.centred(times(vectors * self.rescale_x, self.design.x.T))

    def x_transposed_times(self, vectors: Floats) -> Floats:
        """X′u, for vectors that are `centred`."""
        return times(vectors, self.design.x) * self.rescale_x

    # Three ways to X′X·v. The first loses digits as the condition number of X′X, and the others as its square root.

    def by_cross_products(self, vectors: Floats) -> Floats:
        if 2 * self.most_left_out >= self.design.p:  # each set's own X′X is smaller than its left-out rows
            return vectors @ self.gram
        vectors = vectors * self.rescale_x
        return self._without_left_out(times(vectors, self.design.gram), vectors)

    def by_rows(self, vectors: Floats) -> Floats:
        return self.x_transposed_times(self.x_times(vectors))

    def by_triangle(self, vectors: Floats) -> Floats:
        """For many rows, once their QR decomposition is paid for."""
        if len(self.design.rows) <= 2 * self.design.p:  # no quicker, and such rows' leverage makes subtraction cancel
            return self.by_rows(vectors)
        vectors, triangle = vectors * self.rescale_x, self.design.triangle[:, : self.design.p]
        return self._without_left_out(times(times(vectors, triangle.T), triangle), vectors)

    def _without_left_out(self, total: Floats, vectors: Floats) -> Floats:
        total -= (vectors @ self._removed_x.mT) @ self._removed_x
        total *= self.rescale_x
        return total
