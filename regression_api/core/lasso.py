"""The lasso: minimise RSS + λ‖b‖₁ for each response (Tibshirani, 1996)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import checked_units
from regression_api.core.dataset import Dataset
from regression_api.core.fitting import regions
from regression_api.core.fitting.fit import Fit, summarise
from regression_api.core.fitting.setup import Setup
from regression_api.core.folds import Split
from regression_api.core.solvers.lasso import LassoMethod, solve
from regression_api.core.solvers.solution import Solution, in_data_units
from regression_api.core.tuning import penalties as scales
from regression_api.core.tuning.driver import HeldOut, assess, notes_on_edge, tune
from regression_api.core.tuning.rules import Rule
from regression_api.core.tuning.trace import Trace, trace_of
from statbook_kit.arrays import Floats
from statbook_kit.errors import check_choice
from statbook_kit.notes import Note
from statbook_kit.pace import paced


@dataclass(frozen=True, repr=False)
class LassoFit(Fit):
    penalty: float  # the first response's
    target_penalties: Floats  # each response's
    equivalent_penalties: dict[str, float]
    trace: Trace | None


@np.errstate(all="ignore")
def fit(
    data: Dataset,
    penalty: float | None = None,
    *,
    penalties: ArrayLike | None = None,
    penalty_convention: scales.Convention = "textbook",
    select: Rule | None = None,
    cv: Split | None = None,
    standardize: bool = True,
    trace: bool = False,
    held_out: bool = False,
    uncertainty: bool = False,
) -> LassoFit:
    """At `penalty` or, without it, at the one that cross-validation chooses for each response.

    penalties: the grid to choose from or, with `penalty`, the trace's. By default 100 from near OLS to the mean.
    penalty_convention: whose scale those two are on. The result is always on the textbook's.
    select: `min` (the default), or `one_se`, the largest penalty within one standard error of it.
    trace: return the coefficients along the grid.
    The other options are those of every method, which `Setup` describes.
    """
    check_choice(select, Rule, "select")
    scales.check_options(penalty, penalties, penalty_convention, select, trace)
    setup = Setup(data, standardize=standardize, cv=cv, held_out=held_out, uncertainty=uncertainty)
    return fit_to(setup, *setup.given_penalties("lasso", penalty, penalties, penalty_convention), select, trace)


def fit_to(
    setup: Setup,
    given: float | None = None,
    grid: Floats | None = None,
    select: Rule | None = None,
    trace: bool = False,
) -> LassoFit:
    """With options that are checked, and penalties on the textbook's scale."""
    design = setup.design
    if given is None:
        chosen, solution, held_out = _tune_each_response(setup, grid, select or "min")
        notes = list(dict.fromkeys(note for penalty in chosen for note in notes_on_edge(grid, penalty)))
    else:
        held_out = assess(setup.validator_if_asked, LassoMethod(np.array([given]))).held_out
        chosen, solution, notes = np.full(design.q, given), _solution(setup, given), _notes_on_units(design, given)
    penalty = float(chosen[0])
    common = summarise(setup, solution, held_out, notes, method="lasso", penalty=penalty)
    if setup.uncertainty:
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
    """From the smallest penalty that leaves only the mean, down four decades; three for wide data."""
    y_scale = design.targets.scale * design.unit
    entering = 2 * np.abs(design.cross) * y_scale
    # Unstandardised features, and responses in different units, enter at very different penalties.
    reach = 2 * np.sqrt(design.features.squares.min() * design.divisor) * y_scale.min()
    largest = entering.max() or reach
    ends = np.array([largest, np.clip(reach, largest * 1e-4, largest) * (1e-4 if design.tall else 1e-3)])
    checked_units(ends, "the penalty")
    return scales.log_grid(ends[0], ends[1])
