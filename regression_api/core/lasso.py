"""The lasso: minimise RSS + λ‖b‖₁ for each response (Tibshirani, 1996)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.algebra.design import Design, FullDesign
from regression_api.core.algebra.numerics import Floats, checked_units
from regression_api.core.dataset import Dataset, Note
from regression_api.core.fit import Fit, in_data_units, summarise
from regression_api.core.folds import Split
from regression_api.core.solvers import least_squares
from regression_api.core.solvers.lasso_solver import solve_path
from regression_api.core.solvers.path import Path
from regression_api.core.tuning import penalties as scales
from regression_api.core.tuning import selection
from regression_api.core.tuning.cross_validation import Rule
from regression_api.core.tuning.trace import Trace, trace_of


@dataclass(frozen=True)
class LassoFit(Fit):
    penalty: float
    equivalent_penalties: dict[str, float]
    trace: Trace | None


@dataclass(frozen=True)
class Lasso:
    """With `certify_last`, the last step's solution is exact, not only within the solver's tolerance."""

    grid: Floats
    certify_last: bool = False

    @property
    def steps(self) -> int:
        return len(self.grid)

    def path(self, design: Design) -> Path:
        weights = np.zeros((design.p, self.steps, design.q))
        for target in np.flatnonzero(design.cross.any(axis=0)).tolist():
            penalties = self.grid / design.scale[design.p + target] / design.unit
            weights[:, :, target] = solve_path(design, target, penalties, self.certify_last)
        return Path(None, weights)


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
) -> LassoFit:
    """At `penalty` or, without it, at the one that cross-validation chooses."""
    design = FullDesign(data, standardize)
    given = scales.given_grid(design, "lasso", penalty, penalties, penalty_convention, select)
    default = _default_grid(design)
    grid = default if given is None else given
    curves = selection.validate_penalties(design, Lasso(grid), grid, cv) if penalty is None or cv else None
    chosen = float(grid[curves.choose(select or "min") if curves else 0])
    if penalties is not None:
        selection.note_edge(design, grid, chosen)

    spreads = design.spread[design.p :]
    if chosen and spreads.max() > 10 * spreads.min():
        message = "The responses' spreads differ over tenfold, so one penalty shrinks the smaller far more."
        design.notes.append(Note("unequal_responses", f"{message} Fit them one at a time, or give them like units."))

    if chosen == 0:
        solution = least_squares.solve(design, design.spectrum)
    else:
        approach = Lasso(np.append(default[default > chosen][::10], chosen), certify_last=True)  # warm starts
        solution = in_data_units(design, approach.path(design).coefficients()[:, -1])
    along = grid if penalty is None else default
    return LassoFit(
        **vars(summarise(design, "lasso", solution, curves)),
        penalty=chosen,
        equivalent_penalties=scales.equivalents(design, "lasso", chosen),
        trace=trace_of(design, Lasso(along), along) if trace else None,
    )


def _default_grid(design: FullDesign) -> Floats:
    """From the smallest penalty that leaves only the mean, down four decades; three for wide data."""
    entering = 2 * np.abs(design.cross) * design.scale[design.p :] * design.unit
    # Unstandardised features, and responses in different units, enter at very different penalties.
    reach = (
        2 * np.sqrt(design.squares[: design.p].min() * design.divisor) * design.scale[design.p :].min() * design.unit
    )
    largest = entering.max() or reach
    ends = np.array([largest, np.clip(reach, largest * 1e-4, largest) * (1e-4 if design.tall else 1e-3)])
    checked_units(ends, "the penalty")
    return scales.log_grid(ends[0], ends[1])
