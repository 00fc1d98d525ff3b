"""One driver cross-validates any method: folds in stacks where that is sound, and from their own rows where not."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core_kit.pace import paced
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import Floats, Indices, checked_units, norms
from regression_api.core.algebra.stack import Stack
from regression_api.core.folds import Folds
from regression_api.core.solvers.path import Method, Stackable

Rule = Literal["min", "one_se"]

_CELLS_IN_CACHE = 2**19
_REMEDY = "Use fewer folds (kfold in place of loo), a shorter grid (penalties, max_components), or fewer features."


@dataclass(frozen=True)
class Curves:
    """Held-out error along the grid, simplest model first."""

    grid: Floats
    mse: Floats  # steps × responses
    se: Floats
    criterion: Floats  # the sum over responses of MSE / variance
    criterion_se: Floats
    fold_of_row: Indices

    def choose(self, rule: Rule) -> int:
        best = int(np.argmin(self.criterion))
        if rule == "min":
            return best
        return int(np.argmax(self.criterion <= self.criterion[best] + self.criterion_se[best]))


class Tally:
    """The size-weighted mean and spread of the folds' MSEs, merged as they come, and the lowest rank seen."""

    def __init__(self, design: Design, folds: Folds, steps: int) -> None:
        self._design, self._folds = design, folds
        self._held = folds.observations(design.sample)[0]
        self._count = 0
        self._mean, self._deviation = np.zeros((2, steps, design.q + 1))
        self.rank = design.p

    def add(self, folds: Indices, squared_errors: Floats, rank: int) -> None:
        sizes = self._held[folds][:, None, None]
        mse = np.concatenate([squared_errors, squared_errors @ self._design.response_weights[:, None]], axis=2) / sizes
        count = int(sizes.sum())
        mean = (mse * (sizes / count)).sum(axis=0)
        deviation = norms(((mse - mean) * np.sqrt(sizes)).reshape(len(folds), -1)).reshape(mean.shape)
        between = (mean - self._mean) * math.sqrt(self._count * count / (self._count + count))
        self._deviation = np.hypot(np.hypot(self._deviation, deviation), between)
        self._count += count
        self._mean += (mean - self._mean) * (count / self._count)
        self.rank = min(self.rank, rank)

    def curves(self, grid: Floats) -> Curves:
        """For the steps that `grid` names, from the first."""
        mean = self._mean[: len(grid)]
        se = self._deviation[: len(grid)] / math.sqrt(self._count * (len(self._held) - 1))
        units = self._design.scale[self._design.p :] ** 2
        checked_units(units, "the mean squared error")
        return Curves(grid, mean[:, :-1] * units, se[:, :-1] * units, mean[:, -1], se[:, -1], self._folds.fold_of_row)


def cross_validate(design: Design, folds: Folds, method: Method) -> Tally:
    tally, remaining = Tally(design, folds, method.steps), list(range(len(folds.held)))
    if isinstance(method, Stackable) and folds.period_of_row is None:
        remaining = _in_stacks(design, folds, method, tally)
    if remaining:
        _refit(design, folds, method, remaining, tally)
    return tally


def _in_stacks(design: Design, folds: Folds, method: Stackable, tally: Tally) -> list[int]:
    """Returns the folds that are still to do."""
    count = len(folds.held)
    if not (cells := method.stack_cells(design, design.n / count)):
        return list(range(count))
    unsound = []
    for batch in paced(_batches(folds, design, cells), count, _REMEDY, len):
        stack = Stack(design, [folds.held[fold] for fold in batch])
        path, sound = method.stack_path(stack)
        sound &= stack.sound
        unsound += batch[~sound].tolist()
        if sound.any():
            errors = path.squared_errors(stack.held_out()) / stack.rescale[:, None, design.p :] ** 2
            tally.add(batch[sound], errors[sound], path.rank)
    return unsound


def _batches(folds: Folds, design: Design, cells_per_fold: int) -> Iterator[Indices]:
    """Folds of like size, as many at a time as fit in the cache or, for wide data, as are worth a pass over it."""
    sizes = np.array([len(rows) for rows in folds.held])
    order, start = np.argsort(-sizes, kind="stable"), 0
    budget = _CELLS_IN_CACHE if design.p <= 500 else max(_CELLS_IN_CACHE, 4 * design.rows.size)
    while start < len(order):
        count = max(budget // (cells_per_fold + sizes[order[start]] * design.rows.shape[1]), 1)
        yield order[start : start + count]
        start += count


def _refit(design: Design, folds: Folds, method: Method, wanted: list[int], tally: Tally) -> None:
    hard = not design.fast_spectrum
    for fold, sample in paced(folds.training_sets(design.sample, wanted), len(wanted), _REMEDY):
        training = Design(sample, design.standardize, design.intercept, hard)
        path = method.path(training)
        held_out = training.scaled(design.sample.take(folds.held[fold]))
        to_common_units = training.scale[training.p :] / design.scale[design.p :]
        tally.add(np.array([fold]), (path.squared_errors(held_out) * to_common_units**2)[None], path.rank)
