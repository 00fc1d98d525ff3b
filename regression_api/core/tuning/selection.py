"""Choosing a penalty or a number of components by cross-validation."""

from collections.abc import Callable

import numpy as np

from core_kit.errors import InputError
from regression_api.core.algebra.design import FullDesign
from regression_api.core.algebra.numerics import Floats
from regression_api.core.dataset import Note
from regression_api.core.folds import Split, make_folds
from regression_api.core.solvers.path import Method
from regression_api.core.tuning.cross_validation import Curves, Rule, cross_validate


def validate_penalties(design: FullDesign, method: Method, grid: Floats, split: Split | None) -> Curves:
    return cross_validate(design, make_folds(design.data, split or Split()), method).curves(grid)


def note_edge(design: FullDesign, grid: Floats, chosen: float) -> None:
    """For the caller's own grid of penalties."""
    if chosen in (grid[0], grid[-1]):
        end = "largest" if chosen == grid[0] else "smallest"
        advice = " A better one may lie beyond it: widen the grid." if chosen else ""
        design.notes.append(Note("grid_edge", f"The chosen penalty is the {end} in penalties.{advice}"))


def validate_components(design: FullDesign, method: Method, components: int, split: Split) -> Curves:
    """For a grid of that one value."""
    tally = cross_validate(design, make_folds(design.data, split), method)
    if tally.rank < components:
        detail = f"components is {components}, but one training set has rank {tally.rank}."
        raise InputError(f"{detail} Ask for at most that many, or use more folds.", "components")
    return tally.curves(np.array([float(components)]))


def choose_components(
    design: FullDesign,
    method_for: Callable[[np.ndarray], Method],
    split: Split | None,
    rule: Rule,
    max_components: int | None,
    first_try: int,
) -> tuple[int, Curves]:
    """Over 0 … `max_components` or, without it, 0 … `first_try`, doubled while the best is the last."""
    folds = make_folds(design.data, split or Split())
    possible = min(design.most_components, int(folds.observations(design.sample)[1].min()) - 1)
    most = first_try if max_components is None else max_components
    while True:
        tried = min(most, possible)
        tally = cross_validate(design, folds, method_for(np.arange(tried + 1)))
        curves = tally.curves(np.arange(min(tried, tally.rank) + 1.0))
        if max_components is not None or curves.choose("min") < tried or tried == possible:
            break
        most *= 2
    chosen = curves.choose(rule)
    if chosen == max_components:
        advice = " More may do better: raise it." if chosen < possible else ""
        design.notes.append(Note("grid_edge", f"The chosen number of components is max_components.{advice}"))
    return chosen, curves


def check_rank(components: int, rank: int) -> None:
    if components > rank:
        detail = f"components is {components}, but the features have rank {rank}."
        raise InputError(f"{detail} Ask for at most {rank}.", "components")
