"""Many training sets at once, each described as the whole design less the rows that it leaves out.

Call the design's rows Z = [X, Y]. They are centred on the mean of all rows. A training set that leaves out the rows L
and keeps n rows has a mean m of its own, so its centred cross-products are

    Z′Z − L′L − n·m·m′.

The last term is the product of one more row, √n·m, with itself. So a training set is the design less a few *removed*
rows, with each column rescaled to the set's own spread. No set's rows are ever copied, and every step below works on
all the sets in one call. The price is that a subtraction can cancel, so each set is judged `reliable` or not.

Forward folds are *nested*: each leaves out one more stretch of rows than the next. Their L′L are then running sums
over the stretches, so each row is still multiplied only once.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from propcache import cached_property

from regression_api.core.algebra import spectrum
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import squares
from statbook_kit.arrays import Floats, Indices, Mask

# A function that takes training sets × vectors × entries, and multiplies each set's vectors by that set's own matrix.
Product = Callable[[Floats], Floats]

_LEAST_RETAINED = 1e-3  # of a column's sum of squares; below it the subtraction has cancelled (an outlier, a constant)


class Stack:
    """Training sets that leave out some of the design's rows, each centred and scaled from the rows that remain.

    The leading axis of every array is the training set. X and Y below are each training set's own.
    """

    sets: int
    most_left_out: int  # the most rows that any set leaves out
    rescale: Floats  # what takes each column of [X, Y] from the design's scale to the training set's
    rescale_x: Floats  # its part for X, as sets × 1 × features
    rescale_y: Floats  # its part for Y, as sets × 1 × responses
    squares: Floats  # each column's sum of squares, on the training set's scale
    retained: Floats  # the least share of any column's sum of squares that the training set keeps
    reliable: Mask  # false if the subtraction lost too many digits, so that the set has to be fitted from its own rows
    noise_floor: Floats  # an eigenvalue of X′X below this may be rounding

    def __init__(self, design: Design, left_out: list[Indices], held: list[Indices] | None = None) -> None:
        """With `held`, the sets are nested: each also leaves out what the later ones do, and predicts those rows."""
        self.design, self.sets, p = design, len(left_out), design.p
        self._left_out, self._held = left_out, held

        # 1. Gather each set's left-out rows.
        self._rows, self._intercept_column = _gathered(design, left_out)
        self.most_left_out = int(self._total(np.array([len(rows) for rows in left_out])).max())

        # 2. All the rows sum to 0, so the left-out ones give each set's mean m.
        n = design.n - self._total(np.vecdot(self._intercept_column, self._intercept_column))[:, None]
        self._mean = -self._total(self._intercept_column[:, None] @ self._rows)[:, 0] / n * design.intercept
        self._mean_row = (np.sqrt(n) * self._mean)[:, None]

        # 3. Subtract to get each column's sum of squares, and judge whether enough of it is left to trust.
        total = design.columns.squares
        remaining = total - self._total(squares(self._rows)) - self._mean_row[:, 0] ** 2
        self.retained = np.maximum((remaining / total).min(axis=1), _LEAST_RETAINED)
        self.reliable = (self.retained > _LEAST_RETAINED) & (remaining > design.columns.noise**2).all(axis=1)
        remaining[~self.reliable] = total  # any safe number will do, since an unreliable set's results are not used

        # 4. Scale each column by its own training set's spread.
        self.rescale = np.sqrt((n - design.intercept) / remaining)
        if not design.standardize:
            self.rescale[:, :p] = 1
        self.rescale_x, self.rescale_y = self.rescale[:, None, :p], self.rescale[:, None, p:]
        self.squares = remaining * self.rescale**2
        self.noise_floor = spectrum.noise_floor(design.features.noise * self.rescale[:, :p])

    @classmethod
    def of_one(cls, design: Design) -> "Stack":
        """Make a stack whose one training set is the whole design. Each of its columns must vary."""
        return cls(design, [np.empty(0, dtype=np.intp)])

    def before_subtraction(self, largest: Floats) -> Floats:
        """Bound what each set's `largest` eigenvalue was before its rows were removed, since that sets its rounding."""
        subtracted = (self.design.columns.squares * self.rescale**2 - self.squares)[:, : self.design.p].sum(axis=1)
        return np.minimum(largest / self.retained, largest + subtracted)

    def held_out_rows(self) -> Floats:
        """Return the rows that each set predicts as [X, Y], with that set's centre and scale. The padding stays 0."""
        rows, intercept_column = (
            (self._rows, self._intercept_column) if self._held is None else _gathered(self.design, self._held)
        )
        means = self._mean[:, None]
        centred = rows - (means if self.design.sample.has_plain_rows else intercept_column[..., None] * means)
        centred *= self.rescale[:, None]
        if self.design.sample.has_plain_rows:
            centred[intercept_column == 0] = 0
        return centred

    # Cross-products, by subtraction.

    @cached_property
    def cross(self) -> Floats:
        """Y′X."""
        return (
            (self.design.cross.T - self._removed_times_x(slice(self.design.p, None)))
            * self.rescale_x
            * self.rescale_y.mT
        )

    @cached_property
    def gram(self) -> Floats:
        """X′X."""
        gram = self._removed_times_x(slice(self.design.p))
        np.subtract(self.design.gram, gram, out=gram)
        gram *= self.rescale_x
        gram *= self.rescale_x.mT
        return gram

    def _removed_times_x(self, columns: slice) -> Floats:
        """Return the products of those columns with the features, over each set's removed rows."""
        products = self._total(self._rows[..., columns].mT @ self._rows[..., : self.design.p])
        products += self._mean_row[..., columns].mT * self._mean_row[..., : self.design.p]
        return products

    def _total(self, by_set: NDArray[Any]) -> NDArray[Any]:
        """Turn a sum over each set's own part of the left-out rows into the sum over all that it leaves out."""
        return by_set if self._held is None else np.cumsum(by_set[::-1], axis=0)[::-1]

    # Products with X, which subtract nothing. Every set passes over all of the design's rows, and masks its own.

    def x_times(self, vectors: Floats) -> Floats:
        """Return X·v for each vector v, with 0 for each row that is left out."""
        return self.centred(_each_times(vectors * self.rescale_x, self.design.x.T))

    def x_transposed_times(self, vectors: Floats) -> Floats:
        """Return X′u for each vector u, which must be `centred`."""
        return _each_times(vectors, self.design.x) * self.rescale_x

    def centred(self, vectors: Floats) -> Floats:
        """Take vectors with an entry for each of the design's rows, clear the left-out entries, and centre the rest."""
        vectors = vectors * self._trains_on
        if self.design.intercept:
            vectors -= (vectors @ self._unit_intercept.mT) * self._unit_intercept
        return vectors

    @cached_property
    def _trains_on(self) -> Floats:
        """Sets × 1 × the design's rows: 1 for a training row, and 0 for one that is left out."""
        is_left_out = np.zeros((self.sets, 1, len(self.design.rows)))
        for mask, rows in zip(is_left_out, self._left_out, strict=True):
            mask[0, rows] = 1
        return 1 - self._total(is_left_out)

    @cached_property
    def _unit_intercept(self) -> Floats:
        """The intercept's column over each set's training rows, scaled to length 1."""
        column = self._trains_on * self.design.sample.intercept_column
        return column / np.sqrt(column @ column.mT)

    # Three ways to X′X·v. The first loses digits as the condition number of X′X, and the others as its square root.

    def gram_times_by_products(self, vectors: Floats) -> Floats:
        """Multiply by the cross-products, which is the quickest way once the design has them."""
        if self._held or 2 * self.most_left_out >= self.design.p:  # a set's own X′X is smaller than its left-out rows
            return vectors @ self.gram
        vectors = vectors * self.rescale_x
        return self._less_removed(_each_times(vectors, self.design.gram), vectors)

    def gram_times_by_rows(self, vectors: Floats) -> Floats:
        """Multiply by X, and then by X′."""
        return self.x_transposed_times(self.x_times(vectors))

    def gram_times_by_root(self, vectors: Floats) -> Floats:
        """Multiply by a square root of the design's X′X, which stands in for its many rows."""
        # With few rows that is no quicker, and their leverage makes the subtraction cancel.
        if self._held or len(self.design.rows) <= 2 * self.design.p:
            return self.gram_times_by_rows(vectors)
        vectors, root = vectors * self.rescale_x, self.design.root
        return self._less_removed(_each_times(_each_times(vectors, root.T), root), vectors)

    def _less_removed(self, of_design: Floats, vectors: Floats) -> Floats:
        """Turn the whole design's X′X·v into each training set's, in place."""
        for removed in (self._rows[..., : self.design.p], self._mean_row[..., : self.design.p]):
            of_design -= (vectors @ removed.mT) @ removed
        of_design *= self.rescale_x
        return of_design


def _gathered(design: Design, row_lists: list[Indices]) -> tuple[Floats, Floats]:
    """Return each list's rows, and their entries in the intercept's column. Zeros pad the lists to one size."""
    sizes = np.array([len(rows) for rows in row_lists])
    is_row = np.arange(sizes.max()) < sizes[:, None]
    index = np.zeros(is_row.shape, dtype=np.intp)
    index[is_row] = np.concatenate(row_lists)
    rows = np.moveaxis(design.rows.T.take(index, axis=1), 0, -1)
    rows[~is_row] = 0
    return rows, design.sample.intercept_column[index] * is_row


def _each_times(vectors: Floats, matrix: Floats) -> Floats:
    """Multiply every set's vectors by one matrix in a single large product, which `@` would do set by set."""
    return (vectors.reshape(-1, vectors.shape[-1]) @ matrix).reshape(*vectors.shape[:-1], matrix.shape[1])
