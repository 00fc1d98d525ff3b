"""One driver cross-validates any method. Each fold takes the quickest route that keeps its digits.

The docstring of `regression_api.core.solvers` says which route serves which problem.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.stack import Stack
from regression_api.core.folds.training_sets import Folds
from regression_api.core.solvers.path import Forecast, Method
from regression_api.core.tuning.leave_one_out import LeaveOneOut
from regression_api.core.tuning.rules import ErrorCurves
from regression_api.core.tuning.tally import Measured, Tally
from regression_api.core.tuning.workload import CACHE_CELLS, workload
from statbook_kit.arrays import Floats, Indices
from statbook_kit.cores import in_parallel, in_place_of_blas_threads
from statbook_kit.pace import paced

# From here a second core gains more than the threads' turns at the interpreter cost.
_WORTH_TWO_STACKS = 0.5  # of a full stack
_SMALLEST_SHARED_FOLD = 2**15  # cells of its cross-products
_MOST_ERRORS_KEPT = 2**22  # past this, those of the chosen step are found by a second run
_REMEDY = "Use fewer folds (kfold in place of loo), a shorter grid (penalties, max_components), or fewer features."


@dataclass(frozen=True)
class Validation:
    """What cross-validating one method found. `curves` stops at the last step that every training set can reach."""

    curves: ErrorCurves
    rank: int  # the lowest among the training sets, as far as the method looked
    method: Method
    _tally: Tally
    _validator: "Validator"

    def errors_at(self, step: int) -> Floats:
        """Return the design's Y minus its held-out predictions, with NaN for a row that is never held out."""
        if self._tally.keeps_errors:
            return self._tally.errors_at(step)
        return self._validator.run(self.method.at(step)).errors_at(0)


class Validator:
    """Cross-validates methods on one design and one set of folds."""

    def __init__(self, design: Design, folds: Folds) -> None:
        self.design, self.folds = design, folds

    @in_place_of_blas_threads()
    def run(self, method: Method) -> Validation:
        design, steps = self.design, len(method.grid)
        tally = Tally(design, self.folds, steps, keep_errors=steps == 1 or design.y.size * steps <= _MOST_ERRORS_KEPT)
        too_hard = set[int]()
        if self.folds.can_be_stacked and not design.sample.weighted:
            self._in_closed_form(method, tally)
            too_hard = self._in_stacks(method, tally)
        self._one_by_one(method, tally, too_hard)
        curves = tally.curves(method.grid[: method.steps_within(tally.rank)])
        return Validation(curves, tally.rank, method, tally, self)

    def training_designs(self, wanted: list[int]) -> Iterator[tuple[int, Design]]:
        """Yield each wanted fold's training set, centred and scaled from its own rows."""
        design = self.design
        ill_conditioned = design.needed_its_rows
        for fold, sample in paced(self.folds.training_sets(design.sample, wanted), len(wanted), _REMEDY):
            yield fold, Design(sample, design.standardize, design.intercept, ill_conditioned)

    def _in_closed_form(self, method: Method, tally: Tally) -> None:
        """Tally leave-one-out from one decomposition, where the method allows."""
        design = self.design
        one_row_each = self.folds.trains_on_the_rest and len(design.rows) == design.n and self.folds.sizes.max() == 1
        if not one_row_each or (removed := method.leave_one_out_filter(design)) is None:
            return
        leave_one_out = LeaveOneOut(design, removed)
        for batch in self._batches(tally.remaining, 4 * len(method.grid) * design.q, CACHE_CELLS):
            errors, reliable = leave_one_out.errors(np.concatenate([self.folds.held[fold] for fold in batch.tolist()]))
            tally.add(tally.measure(batch, reliable, [errors[:, None]], np.ones((len(batch), design.q)), design.p))

    def _in_stacks(self, method: Method, tally: Tally) -> set[int]:
        """Tally many folds at once, by subtraction from the whole. Return those on which the fast route failed."""
        design, p = self.design, self.design.p
        if not method.can_forecast(design):
            return set(tally.remaining.tolist())

        def measure(batch: Indices) -> tuple[Measured, Indices] | None:
            while not (stack := self.folds.stack(design, batch.tolist())).reliable.all():
                if not stack.reliable.any():
                    return None
                batch = batch[stack.reliable]
            held = stack.held_out_rows()
            forecast = method.forecast(stack, held[..., :p], held[..., p:])
            errors, units = forecast.path.errors(forecast.predictors, held[..., p:]), 1 / stack.rescale[:, p:]
            return tally.measure(batch, forecast.reliable, errors, units, forecast.path.rank), batch[~forecast.reliable]

        left_out = design.n - self.folds.fewest_training_rows(design.sample)
        too_hard, batches = set[int](), self._batches(tally.remaining, *workload(method, design, left_out))
        if method.needs_gram(design, len(batches[0]) if batches else 0):
            design.gram  # noqa: B018 (found once now, or each core's stack would find it for itself)
        each = in_parallel if len(batches) > 1 else map
        for measured, failed in filter(None, each(measure, paced(batches, len(batches), _REMEDY))):
            tally.add(measured)
            too_hard.update(failed.tolist())
        return too_hard

    def _one_by_one(self, method: Method, tally: Tally, too_hard: set[int]) -> None:
        """Tally each remaining fold from its own rows."""
        design = self.design

        def measure(job: tuple[int, Design]) -> Measured:
            fold, training = job
            held = training.scaled(design.sample.take(self.folds.held[fold]))[None]
            x, y = held[..., : training.p], held[..., training.p :]
            forecast = None if fold in too_hard else _forecast_alone(method, training, x, y)
            path, predictors = (forecast.path, forecast.predictors) if forecast else (method.path(training), x)
            units = training.targets.scale / design.targets.scale
            return tally.measure(np.array([fold]), np.array([True]), path.errors(predictors, y), units[None], path.rank)

        if wanted := tally.remaining.tolist():
            large = design.p * design.most_components >= _SMALLEST_SHARED_FOLD
            for measured in (in_parallel if large else map)(measure, self.training_designs(wanted)):
                tally.add(measured)

    def _batches(self, folds: Indices, cells_per_fold: int, most: int) -> list[Indices]:
        """Put folds of like size into batches of like size. The cuts change rounding, so only the data decides them."""
        sizes = self.folds.sizes[folds]
        order = np.argsort(-sizes, kind="stable")
        folds, cells = folds[order], cells_per_fold + 2 * sizes[order] * self.design.rows.shape[1]
        total = int(cells.sum())
        count = 2 * math.ceil(total / most / 2) if total > most * _WORTH_TWO_STACKS else 1  # even, for two cores
        batches, start = [], 0
        while start < len(folds):  # a batch's folds are padded to the size of its largest
            end = start + max(round(total / count / cells[start]), 1)
            batches.append(np.sort(folds[start:end]))
            start = end
        return batches


def _forecast_alone(method: Method, training: Design, x: Floats, y: Floats) -> Forecast | None:
    """Try the fast route on one training set. There is no forecast if it would not be reliable."""
    if not (training.p and training.targets.varies.all() and method.can_forecast(training)):
        return None
    stack = Stack.of_one(training)
    forecast = method.forecast(stack, x, y) if stack.reliable[0] else None
    return forecast if forecast and forecast.reliable[0] else None
