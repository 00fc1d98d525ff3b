"""Gathering the folds' held-out errors into curves, in whatever order and batches they come."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import checked_units, norms, squares
from regression_api.core.folds.training_sets import Folds
from regression_api.core.tuning.rules import ErrorCurves
from statbook_kit.arrays import Floats, Indices, Mask


class Measured(NamedTuple):
    """What some folds add to a tally."""

    folds: Indices
    sums: Floats  # of squared errors, in the design's units: folds × steps × responses
    blocks: list[Floats]  # the errors themselves, if they are kept, and
    units: Floats  # what brings them to the design's units
    rank: int


class Tally:
    """The size-weighted mean and spread of the folds' MSEs, the lowest rank seen and, if asked, every error."""

    def __init__(self, design: Design, folds: Folds, steps: int, keep_errors: bool) -> None:
        self._design, self._folds = design, folds
        self._sizes = folds.held_weights(design.sample)
        self._done, self._count = np.zeros(len(self._sizes), dtype=bool), 0.0
        self._mean, self._deviation = np.zeros((2, steps, design.q + 1))  # the last column is the shared criterion
        self.rank = design.p
        self.keeps_errors, self._kept = keep_errors, list[Measured]()

    @property
    def remaining(self) -> Indices:
        return np.flatnonzero(~self._done)

    def measure(self, folds: Indices, reliable: Mask, blocks: Iterable[Floats], units: Floats, rank: int) -> Measured:
        """Sum the errors of the `folds` that are `reliable`. It changes nothing, so several threads may call it.

        `blocks` are folds × rows × steps × responses, for successive held-out rows, with 0 past a fold's last.
        `units` (folds × responses) brings them to the design's units.
        """
        some = slice(None) if reliable.all() else reliable
        folds, units = folds[some], units[some, None]
        sums, kept = np.zeros((len(folds), *self._mean[:, 1:].shape)), []
        for block in blocks if len(folds) else ():
            errors = block[some]
            sums += squares(errors.reshape(*errors.shape[:2], -1)).reshape(sums.shape)
            if self.keeps_errors:
                kept.append(errors)
        return Measured(folds, sums * units**2, kept, units, rank)

    def add(self, measured: Measured) -> None:
        if len(measured.folds):
            self._merge(measured.sums, self._sizes[measured.folds][:, None, None])
            self._done[measured.folds], self.rank = True, min(self.rank, measured.rank)
            if self.keeps_errors:
                self._kept.append(measured)

    def errors_at(self, step: int) -> Floats:
        """Return that step's errors as rows × responses, with NaN for a row that is never held out."""
        errors = np.full(self._design.y.shape, np.nan)
        for measured in self._kept:
            sizes = self._folds.sizes[measured.folds]
            rows = np.concatenate([self._folds.held[fold] for fold in measured.folds.tolist()])
            padded = np.concatenate([block[:, :, step] for block in measured.blocks], axis=1) * measured.units
            own = self._folds.fold_of_row[rows] == np.repeat(measured.folds, sizes)  # listed folds may share rows
            errors[rows[own]] = padded[np.arange(padded.shape[1]) < sizes[:, None]][own]
        return errors

    def _merge(self, sums: Floats, sizes: Floats) -> None:
        """Add folds by the pairwise update of Chan, Golub and LeVeque (1983), on lengths so that nothing overflows."""
        mse = np.concatenate([sums, sums @ self._design.response_weights[:, None]], axis=2) / sizes
        count = float(sizes.sum())
        mean = (mse * (sizes / count)).sum(axis=0)
        deviation = norms(((mse - mean) * np.sqrt(sizes)).reshape(len(sizes), -1)).reshape(mean.shape)
        between = (mean - self._mean) * math.sqrt(self._count * count / (self._count + count))
        self._deviation = np.hypot(np.hypot(self._deviation, deviation), between)
        self._count += count
        self._mean += (mean - self._mean) * (count / self._count)

    def curves(self, grid: Floats) -> ErrorCurves:
        """Return the curves in the data's units, for as many of the first steps as `grid` has."""
        mean = self._mean[: len(grid)]
        se = self._deviation[: len(grid)] / math.sqrt(self._count * (len(self._sizes) - 1))
        units = self._design.targets.scale**2
        checked_units(units, "the mean squared error")
        grids, criterion, criterion_se = (
            shared[:, None].repeat(len(units), axis=1) for shared in (grid.astype(float), mean[:, -1], se[:, -1])
        )
        mse, mse_se = mean[:, :-1] * units, se[:, :-1] * units
        return ErrorCurves(grids, mse, mse_se, criterion, criterion_se, self._folds.fold_of_row)
