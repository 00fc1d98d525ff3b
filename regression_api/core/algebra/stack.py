"""Many training sets at once: each one's cross-products are the full design's minus its held-out rows'."""

import numpy as np
from propcache import cached_property

from regression_api.core.algebra import spectrum
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import Floats, Indices, Mask, squares
from regression_api.core.algebra.spectrum import TRUSTED_CONDITION, Spectrum

_LEAST_RETAINED = 1e-3  # of a column's sum of squares; below it the subtraction has cancelled (an outlier, a constant)


class Stack:
    """Training sets that leave out the rows in `held`, each centred and scaled from its own rows.

    The leading axis of every array is the training set. Leaving out nothing gives the design itself.
    `sound` is false for a training set whose subtraction lost too many digits; it has to be fitted from its rows.
    """

    def __init__(self, design: Design, held: list[Indices]) -> None:
        self.design, p = design, design.p
        sizes = np.array([len(rows) for rows in held])
        real = np.arange(sizes.max() + 1) < sizes[:, None]  # zero rows pad the folds to one size
        index = np.zeros(real.shape, dtype=np.intp)
        self._held = np.concatenate(held), np.repeat(np.arange(len(held)), sizes)  # rows, and their training sets
        index[real] = self._held[0]
        removed = design.rows[index]
        removed[~real] = 0
        self._intercept_column = design.sample.intercept_column[index] * real
        n = design.n - np.einsum("fh,fh->f", self._intercept_column, self._intercept_column)[:, None]
        self._mean = -(self._intercept_column[:, None] @ removed)[:, 0] / n * design.intercept
        removed[:, -1] = np.sqrt(n) * self._mean  # recentring removes one more row's worth
        self._removed, self._removed_x = removed, removed[..., :p]

        left = design.columns.squares - squares(removed)
        self.retained = np.maximum((left / design.columns.squares).min(axis=1), _LEAST_RETAINED)
        self.sound: Mask = (self.retained > _LEAST_RETAINED) & (left > design.columns.noise**2).all(axis=1)
        left[~self.sound] = design.columns.squares
        self.rescale = np.sqrt((n - design.intercept) / left)
        if not design.standardize:
            self.rescale[:, :p] = 1
        self._rescale_x = self.rescale[:, :p]
        self.squares = left * self.rescale**2
        self.noise_floor = spectrum.noise_floor(design.features.noise * self._rescale_x)
        self._explicit = design.tall and p <= 500 and 2 * sizes.max() >= p
        self._total_is_explicit = design.tall and p <= 50 * max(len(held), 10)

    def held_out(self) -> Floats:
        """The held-out rows with their training set's centre and scale."""
        rows = self._intercept_column[:, :-1, None] * -self._mean[:, None]
        rows += self._removed[:, :-1]
        rows *= self.rescale[:, None]
        return rows

    @cached_property
    def cross(self) -> Floats:
        """X′Y."""
        p = self.design.p
        removed = (self._removed[..., p:].swapaxes(1, 2) @ self._removed_x).swapaxes(1, 2)
        return (self.design.cross - removed) * self._rescale_x[..., None] * self.rescale[:, None, p:]

    @cached_property
    def gram(self) -> Floats:
        """X′X."""
        gram = self._removed_x.swapaxes(1, 2) @ self._removed_x
        np.subtract(self.design.gram, gram, out=gram)
        gram *= self._rescale_x[..., None]
        gram *= self._rescale_x[:, None]
        return gram

    def gram_times(self, vectors: Floats) -> Floats:
        """X′X·v with one v a training set, forming X′X only where that is cheaper."""
        if self._explicit:
            return (self.gram @ vectors[..., None])[..., 0]
        vectors, design = vectors * self._rescale_x, self.design
        if self._total_is_explicit:
            product = vectors @ design.gram
            product -= ((self._removed_x @ vectors[..., None]).swapaxes(1, 2) @ self._removed_x)[:, 0]
        else:
            scores = design.x @ vectors.T - design.sample.intercept_column[:, None] * np.vecdot(
                self._mean[:, : design.p], vectors
            )
            scores[self._held] = 0
            product = scores.T @ design.x
        return product * self._rescale_x

    def spectrum(self) -> tuple[Spectrum, Mask]:
        return spectrum.from_cross_products(self.gram, self.cross, self.noise_floor, TRUSTED_CONDITION * self.retained)
