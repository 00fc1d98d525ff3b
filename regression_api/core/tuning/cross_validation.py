"""One driver cross-validates any method: folds in stacks where that is sound, and from their own rows where not."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core_kit.pace import paced
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import Floats, Indices, checked_units, norms
from regression_api.core.algebra.stack import Stack
from regression_api.core.solvers.path import Method, Stackable
from regression_api.core.tuning.rules import ErrorCurves
from regression_api.core.tuning.training_sets import Folds

_CELLS_IN_CACHE = 2**19
_REMEDY = "Use fewer folds (kfold in place of loo), a shorter grid (penalties, max_components), or fewer features."


@dataclass(frozen=True)
class Validation:
    """What cross-validating one method found. `curves` stops at the last step that every training set can reach."""

    curves: ErrorCurves
    rank: int  # the lowest among the training sets, as far as the method looked
    _validator: "Validator"
    _method: Method

    def errors_at(self, step: int) -> Floats:
        """Rows × responses: the design's Y minus its held-out prediction. NaN for a row that is never held out."""
        design, folds = self._validator.design, self._validator.folds
        method, errors = self._method.at(step), np.full(design.y.shape, np.nan)
        for fold, training in self._validator.training_designs(list(range(len(folds.held)))):
            rows = training.scaled(design.sample.take(folds.held[fold]))
            missed = rows[:, training.p :] - rows[:, : training.p] @ method.path(training).coefficients()[:, 0]
            errors[folds.held[fold]] = missed * (training.targets.scale / design.targets.scale)
        return errors


class Tally:
    """The size-weighted mean and spread of the folds' MSEs, merged as they come, and the lowest rank seen."""

    def __init__(self, design: Design, folds: Folds, steps: int) -> None:
        self._design, self._folds = design, folds
        self._held = folds.held_weights(design.sample)
        self._count = 0.0
        self._mean, self._deviation = np.zeros((2, steps, design.q + 1))
        self.rank = design.p

    def add(self, folds: Indices, squared_errors: Floats, rank: int) -> None:
        sizes = self._held[folds][:, None, None]
        mse = np.concatenate([squared_errors, squared_errors @ self._design.response_weights[:, None]], axis=2) / sizes
        count = float(sizes.sum())
        mean = (mse * (sizes / count)).sum(axis=0)
        deviation = norms(((mse - mean) * np.sqrt(sizes)).reshape(len(folds), -1)).reshape(mean.shape)
        between = (mean - self._mean) * math.sqrt(self._count * count / (self._count + count))
        self._deviation = np.hypot(np.hypot(self._deviation, deviation), between)
        self._count += count
        self._mean += (mean - self._mean) * (count / self._count)
        self.rank = min(self.rank, rank)

    def curves(self, grid: Floats) -> ErrorCurves:
        """For the steps that `grid` names, from the first."""
        mean = self._mean[: len(grid)]
        se = self._deviation[: len(grid)] / math.sqrt(self._count * (len(self._held) - 1))
        units = self._design.targets.scale**2
        checked_units(units, "the mean squared error")
        grids, criterion, criterion_se = (
            shared[:, None].repeat(len(units), axis=1) for shared in (grid.astype(float), mean[:, -1], se[:, -1])
        )
        mse, mse_se = mean[:, :-1] * units, se[:, :-1] * units
        return ErrorCurves(grids, mse, mse_se, criterion, criterion_se, self._folds.fold_of_row)


class Validator:
    """Cross-validates methods on one design and one set of folds.

    `shared` says that several methods will run, so that the folds' decompositions are worth keeping.
    """

    def __init__(self, design: Design, folds: Folds, shared: bool = False) -> None:
        self.design, self.folds, self._shared = design, folds, shared

    def run(self, method: Method) -> Validation:
        tally, remaining = Tally(self.design, self.folds, len(method.grid)), list(range(len(self.folds.held)))
        if isinstance(method, Stackable) and self.folds.trains_on_the_rest and not self.design.sample.weighted:
            remaining = self._in_stacks(method, tally)
        for fold, training in self.training_designs(remaining):
            path = method.path(training)
            held_out = training.scaled(self.design.sample.take(self.folds.held[fold]))
            to_common_units = training.targets.scale / self.design.targets.scale
            tally.add(np.array([fold]), (path.squared_errors(held_out) * to_common_units**2)[None], path.rank)
        return Validation(tally.curves(method.grid[: method.steps_within(tally.rank)]), tally.rank, self, method)

    def training_designs(self, wanted: list[int]) -> Iterator[tuple[int, Design]]:
        """Each wanted fold's training set, centred and scaled from its own rows."""
        design = self.design
        for fold, sample in paced(self.folds.training_sets(design.sample, wanted), len(wanted), _REMEDY):
            yield fold, Design(sample, design.standardize, design.intercept, not design.fast_spectrum)

    def _in_stacks(self, method: Stackable, tally: Tally) -> list[int]:
        """Returns the folds that are still to do."""
        design, count = self.design, len(self.folds.held)
        if not (cells := method.stack_cells(design, design.n / count)):
            return list(range(count))
        unsound = []
        for batch in paced(self._batches(cells), count, _REMEDY, len):
            stack = Stack(design, [self.folds.held[fold] for fold in batch])
            path, sound = method.stack_path(stack)
            sound &= stack.sound
            unsound += batch[~sound].tolist()
            if sound.any():
                errors = path.squared_errors(stack.held_out()) / stack.rescale[:, None, design.p :] ** 2
                tally.add(batch[sound], errors[sound], path.rank)
        return unsound

    def _batches(self, cells_per_fold: int) -> Iterator[Indices]:
        """Folds of like size, as many at a time as fit in the cache or, for wide data, as are worth a pass over it."""
        design, sizes = self.design, np.array([len(rows) for rows in self.folds.held])
        order, start = np.argsort(-sizes, kind="stable"), 0
        budget = _CELLS_IN_CACHE if design.p <= 500 else max(_CELLS_IN_CACHE, 4 * design.rows.size)
        while start < len(order):
            count = max(budget // (cells_per_fold + sizes[order[start]] * design.rows.shape[1]), 1)
            yield order[start : start + count]
            start += count
