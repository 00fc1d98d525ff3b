"""Choosing a penalty or a number of components: the steps that every method shares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regression_api.core.solvers.path import Method
from regression_api.core.tuning.cross_validation import Validation, Validator
from regression_api.core.tuning.rules import ErrorCurves, Rule
from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError, Remedy
from statbook_kit.notes import Note


@dataclass(frozen=True)
class HeldOut:
    """What cross-validation found."""

    curves: ErrorCurves
    steps: Indices  # the one chosen for each response
    methods: list[Method]  # each response's, with only that step
    errors: Floats  # rows × responses at those steps, in the design's units; NaN for a row that is never held out

    @classmethod
    def side_by_side(cls, parts: Sequence["HeldOut"]) -> "HeldOut":
        """Join what was found for responses that were tuned apart, on the same folds."""
        curves = ErrorCurves.side_by_side([part.curves for part in parts])
        steps, errors = np.concatenate([part.steps for part in parts]), np.hstack([part.errors for part in parts])
        return cls(curves, steps, [method for part in parts for method in part.methods], errors)


@dataclass(frozen=True)
class Choice:
    setting: float
    held_out: HeldOut | None = None
    notes: list[Note] = field(default_factory=list)


def tune(validator: Validator, method: Method, rule: Rule) -> Choice:
    """Cross-validate the method's grid, and take the setting that `rule` chooses."""
    validation = validator.run(method)
    return _at(validation, validation.curves.choose(rule))


def assess(validator: Validator | None, method: Method, step: int = 0) -> Choice:
    """Take a setting that was given or chosen some other way, with its held-out error if there is a `validator`."""
    if validator is None:
        return Choice(float(method.grid[step]))
    validation = validator.run(method)
    if step >= len(validation.curves.grid):
        detail = f"There can't be {method.grid[step]} components, since {_cause_of_cut(validator, validation.rank)}."
        raise _too_many_components(detail, validation.rank, *validator.folds.remedies)
    return _at(validation, step)


def tune_components(
    validator: Validator, method_for: Callable[[Indices], Method], rule: Rule | None, most: int | None, first_try: int
) -> Choice:
    """Choose from 0 to `most` components or, without it, to `first_try`, doubled while the best is the last."""
    design = validator.design
    possible = min(design.most_components, validator.folds.fewest_training_rows(design.sample) - 1)
    tried = min(first_try if most is None else most, possible)
    validation = validator.run(method_for(np.arange(tried + 1)))
    while most is None and validation.curves.choose("min") == tried < possible:
        tried = min(2 * tried, possible)
        validation = validator.run(method_for(np.arange(tried + 1)))
    choice, last = _at(validation, validation.curves.choose(rule or "min")), int(validation.curves.grid[-1])
    wanted = min(most or max(first_try, tried + (choice.setting == tried)), design.most_components)
    # Every training set of wide data has fewer components than the whole, which matters only if all are chosen.
    matters = design.tall or choice.setting == last or not validator.folds.trains_on_the_rest
    if matters and last < wanted and last < design.spectrum.rank:
        message = f"No more than {last} components were tried, since {_cause_of_cut(validator, last)}."
        return replace(choice, notes=[Note("grid_cut", f"{message} More may do better.", validator.folds.remedies)])
    if choice.setting != most:
        return choice
    remedies = [Remedy("Try more components", {"max_components": None})] if most < possible else []
    return replace(choice, notes=[Note("grid_edge", "The most components that were allowed did best.", remedies)])


def _cause_of_cut(validator: Validator, rank: int) -> str:
    if (rows := validator.folds.fewest_training_rows(validator.design.sample)) <= rank + 1:
        return f"one fold trains on only {rows} rows"
    return f"one fold's training rows have rank {rank}, as when only a few rows have some level or feature"


def notes_on_edge(penalties: Floats | None, chosen: float) -> list[Note]:
    """Warn if the chosen penalty is at an end of the caller's own grid."""
    if penalties is None or chosen not in (penalties[0], penalties[-1]):
        return []
    end = "largest" if chosen == penalties[0] else "smallest"
    remedies = [Remedy("Try the default penalties", {"penalties": None, "penalty_convention": "textbook"})]
    return [Note("grid_edge", f"The {end} of the given penalties did best.", remedies if chosen else [])]


def check_rank(components: int, rank: int) -> None:
    if components > rank:
        detail = f"components is {components}, but the features have rank {rank}."
        raise _too_many_components(f"{detail} Ask for at most {rank}.", rank)


def _too_many_components(message: str, rank: int, *others: Remedy) -> InputError:
    remedy = Remedy(f"Use {rank} component{'' if rank == 1 else 's'}", {"components": int(rank)})
    return InputError(message, "components", code="too_many_components", remedies=[remedy, *others])


def _at(validation: Validation, step: int) -> Choice:
    curves = validation.curves
    responses, method = curves.mse.shape[1], validation.method.at(step)
    held_out = HeldOut(curves, np.full(responses, step), [method] * responses, validation.errors_at(step))
    return Choice(float(curves.grid[step]), held_out)
