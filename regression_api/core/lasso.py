"""The lasso: minimise RSS + λ‖b‖₁ for each response (Tibshirani, 1996)."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import checked_units
from regression_api.core.dataset import Dataset
from regression_api.core.fitting import regions
from regression_api.core.fitting.fit import Fit, on_safe_folds, summarise
from regression_api.core.fitting.penalised import PenaltyOptions, given_penalties, refuse_unused
from regression_api.core.fitting.setup import Select, Setup, options_and_extras
from regression_api.core.solvers.lasso import LassoMethod, solve
from regression_api.core.solvers.solution import Solution, in_data_units
from regression_api.core.tuning import penalties as scales
from regression_api.core.tuning.driver import HeldOut, assess, notes_on_edge, tune
from regression_api.core.tuning.rules import Rule
from regression_api.core.tuning.trace import Trace, trace_of
from statbook_kit.arrays import Floats
from statbook_kit.notes import Note, distinct
from statbook_kit.pace import paced


@dataclass(kw_only=True, eq=False)
class LassoOptions(PenaltyOptions):
    select: Select = None


@dataclass(frozen=True, repr=False)
class LassoFit(Fit):
    penalty: float  # the first response's
    target_penalties: Floats  # each response's
    equivalent_penalties: dict[str, float]
    trace: Trace | None


@np.errstate(all="ignore")
def fit(data: Dataset, penalty: float | None = None, **keywords: Any) -> LassoFit:
    """Fit the lasso. `LassoOptions` describes `penalty` and the other options, and `Extras` the rest."""
    options, extras = options_and_extras(LassoOptions, penalty=penalty, **keywords)
    refuse_unused(options, options.select, extras.trace)
    return on_safe_folds(Setup(data, extras, standardize=options.standardize), partial(estimate, options=options))


def estimate(setup: Setup, options: LassoOptions) -> LassoFit:
    """Fit on the setup's folds, at the penalty that is given or that `select` chooses."""
    design, trace = setup.design, setup.extras.trace
    given, grid = given_penalties(setup, "lasso", options)
    if given is None:
        chosen, solution, held_out = _tune_each_response(setup, grid, options.select or "min")
        notes = distinct(note for penalty in chosen for note in notes_on_edge(grid, penalty))
    else:
        held_out = assess(setup.validator_if_asked, LassoMethod(np.array([given]))).held_out
        chosen, solution, notes = np.full(design.q, given), _solution(setup, given), _notes_on_units(design, given)
    penalty = float(chosen[0])
    common = summarise(setup, solution, held_out, notes, method="lasso", penalty=penalty)
    if setup.extras.uncertainty:
        nonzero = [np.flatnonzero(slopes) for slopes in common.model.coefficients]
        rate = regions.FALSE_ALARMS / design.q
        found = [regions.calibrate(setup, partial(regions.subset_region, features=some), rate=rate) for some in nonzero]
        common = regions.with_uncertainty(common, setup, found, np.count_nonzero(solution.coefficients, axis=1))
    return LassoFit(
        **vars(common),
        penalty=penalty,
        target_penalties=chosen,
        equivalent_penalties=scales.equivalents(design, "lasso", penalty),
        trace=trace_of(design, LassoMethod(_default_grid(design) if grid is None else grid)) if trace else None,
    )


def _tune_each_response(setup: Setup, grid: Floats | None, rule: Rule) -> tuple[Floats, Solution, HeldOut | None]:
    """The penalty is in the response's own unit, so no choice can be shared."""
    chosen, solutions, held_out = [], [], []
    for target in paced(range(setup.design.q), setup.design.q, "Send fewer responses, or use ridge or PLS."):
        alone = setup.of_target(target)
        choice = tune(alone.validator, LassoMethod(_default_grid(alone.design) if grid is None else grid), rule)
        assert choice.held_out
        chosen.append(choice.setting)
        solutions.append(_solution(alone, choice.setting))
        held_out.append(choice.held_out)
    return np.array(chosen), Solution.side_by_side(solutions), HeldOut.side_by_side(held_out)


def _solution(setup: Setup, penalty: float) -> Solution:
    design = setup.design
    return in_data_units(design, solve(design, penalty)) if penalty else setup.least_squares(design.spectrum)


def _notes_on_units(design: Design, penalty: float) -> list[Note]:
    spreads = design.targets.spread
    if not penalty or spreads.max() <= 10 * spreads.min():
        return []
    message = "The responses' spreads differ over tenfold, so one penalty shrinks the smaller far more."
    return [Note("unequal_responses", f"{message} Leave penalty out, and each gets its own.")]


def _default_grid(design: Design) -> Floats:
    """Return penalties from the smallest that leaves only the mean, down four decades, or three for wide data."""
    y_scale = design.targets.scale * design.unit
    entering = 2 * np.abs(design.cross) * y_scale
    # Unstandardised features, and responses in different units, enter at very different penalties.
    reach = 2 * np.sqrt(design.features.squares.min() * design.divisor) * y_scale.min()
    largest = entering.max() or reach
    ends = np.array([largest, np.clip(reach, largest * 1e-4, largest) * (1e-4 if design.tall else 1e-3)])
    checked_units(ends, "the penalty")
    return scales.log_grid(ends[0], ends[1])
