"""One driver cross-validates any method. Each fold takes the quickest route that keeps its digits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core_kit.pace import paced
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import Floats, Indices, Mask
from regression_api.core.algebra.stack import Stack
from regression_api.core.solvers.path import Forecast, Method
from regression_api.core.tuning.leave_one_out import LeaveOneOut
from regression_api.core.tuning.rules import ErrorCurves
from regression_api.core.tuning.tally import Tally
from regression_api.core.tuning.training_sets import Folds

_CELLS_IN_CACHE = 2**21
_MOST_CELLS = 2**24
_MOST_ERRORS_KEPT = 2**22  # past this, those of the chosen step are found by a second run
_REMEDY = "Use fewer folds (kfold in place of loo), a shorter grid (penalties, max_components), or fewer features."


@dataclass(frozen=True)
class Validation:
    """What cross-validating one method found. `curves` stops at the last step that every training set can reach."""

    curves: ErrorCurves
    rank: int  # the lowest among the training sets, as far as the method looked
    _errors: Floats | None  # rows × steps × responses
    _validator: "Validator"
    _method: Method

    def errors_at(self, step: int) -> Floats:
        """Rows × responses: the design's Y minus its held-out prediction. NaN for a row that is never held out."""
        if self._errors is None:
            return self._validator.run(self._method.at(step)).errors_at(0)
        return self._errors[:, step].copy()


class Validator:
    """Cross-validates methods on one design and one set of folds."""

    def __init__(self, design: Design, folds: Folds, shared: bool = False) -> None:
        self.design, self.folds = design, folds

    def run(self, method: Method) -> Validation:
        design, steps = self.design, len(method.grid)
        tally = Tally(design, self.folds, steps, keep_errors=steps == 1 or design.y.size * steps <= _MOST_ERRORS_KEPT)
        too_hard = np.zeros(len(self.folds.held), dtype=bool)  # for the fast route, even from the fold's own rows
        if self.folds.trains_on_the_rest and not design.sample.weighted:
            self._in_closed_form(method, tally)
            too_hard[self._in_stacks(method, tally)] = True
        self._one_by_one(method, tally, too_hard)
        curves = tally.curves(method.grid[: method.steps_within(tally.rank)])
        return Validation(curves, tally.rank, tally.errors, self, method)

    def training_designs(self, wanted: list[int]) -> Iterator[tuple[int, Design]]:
        """Each wanted fold's training set, centred and scaled from its own rows."""
        design = self.design
        for fold, sample in paced(self.folds.training_sets(design.sample, wanted), len(wanted), _REMEDY):
            yield fold, Design(sample, design.standardize, design.intercept)

    def _in_closed_form(self, method: Method, tally: Tally) -> None:
        """Leave-one-out from one decomposition, where the method allows."""
        design = self.design
        one_row_each = len(self.folds.held) == len(design.rows) == design.n
        if not one_row_each or (removed := method.leave_one_out_filter(design)) is None:
            return
        leave_one_out = LeaveOneOut(design, removed)
        for batch in self._batches(tally.remaining, 4 * len(method.grid) * design.q):
            errors, sound = leave_one_out.errors(np.concatenate([self.folds.held[fold] for fold in batch]))
            tally.add(batch, sound, [errors[:, None]], np.ones((len(batch), design.q)), design.p)

    def _in_stacks(self, method: Method, tally: Tally) -> list[int]:
        """Many folds at once, by subtraction from the whole. Returns those that the method found ill-conditioned."""
        design, p, too_hard = self.design, self.design.p, []
        if not (cells := method.stack_cells(design, design.n / len(self.folds.held))):
            return tally.remaining.tolist()
        for batch in self._batches(tally.remaining, cells):
            stack = Stack(design, [self.folds.held[fold] for fold in batch])
            if stack.sound.any():
                held = stack.left_out_rows()
                forecast = method.forecast(stack, held[..., :p], held[..., p:])
                errors = forecast.path.errors(forecast.inputs, held[..., p:])
                tally.add(batch, stack.sound & forecast.sound, errors, 1 / stack.rescale[:, p:], forecast.path.rank)
                too_hard += batch[stack.sound & ~forecast.sound].tolist()
        return too_hard

    def _one_by_one(self, method: Method, tally: Tally, too_hard: Mask) -> None:
        """Each remaining fold from its own rows."""
        design = self.design
        for fold, training in self.training_designs(tally.remaining.tolist()):
            held = training.scaled(design.sample.take(self.folds.held[fold]))[None]
            x, y = held[..., : training.p], held[..., training.p :]
            forecast = None if too_hard[fold] else _forecast_alone(method, training, x, y)
            path, inputs = (forecast.path, forecast.inputs) if forecast else (method.path(training), x)
            units = training.targets.scale / design.targets.scale
            tally.add(np.array([fold]), np.array([True]), path.errors(inputs, y), units[None], path.rank)

    def _batches(self, folds: Indices, cells_per_fold: int) -> Iterator[Indices]:
        """Folds of like size, as many at a time as fit in the cache or, for wide data, as are worth a pass over it."""
        design, sizes = self.design, np.bincount(self.folds.fold_of_row)
        order, batches = folds[np.argsort(-sizes[folds], kind="stable")], []
        budget = _CELLS_IN_CACHE if design.p <= 500 else np.clip(10 * design.rows.size, _CELLS_IN_CACHE, _MOST_CELLS)
        while len(order):
            count = max(budget // (cells_per_fold + 2 * sizes[order[0]] * design.rows.shape[1]), 1)
            batches.append(order[:count])
            order = order[count:]
        return paced(batches, len(folds), _REMEDY, len)


def _forecast_alone(method: Method, training: Design, x: Floats, y: Floats) -> Forecast | None:
    """The fast route for one training set, if that is sound."""
    if not (training.p and training.targets.varies.all() and method.stack_cells(training, 0)):
        return None
    stack = Stack.of_one(training)
    forecast = method.forecast(stack, x, y)
    return forecast if stack.sound[0] and forecast.sound[0] else None
