"""Held-out error along a grid, and the rules that choose a step from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from statbook_kit.arrays import Floats, Indices

Rule = Literal["min", "one_se"]


def _least_error(error: Floats, standard_error: Floats) -> int:
    return int(np.argmin(error))


def _simplest_within_one_se(error: Floats, standard_error: Floats) -> int:
    best = np.argmin(error)
    return int(np.argmax(error <= error[best] + standard_error[best]))


RULES: dict[Rule, Callable[[Floats, Floats], int]] = {"min": _least_error, "one_se": _simplest_within_one_se}


@dataclass(frozen=True)
class ErrorCurves:
    """The held-out error along a grid. Each matrix is steps × responses, with the simplest model first."""

    grids: Floats  # the columns differ only for a lasso that tuned each response on its own default grid
    mse: Floats
    se: Floats
    criterion: Floats  # what each response's choice goes by: MSE / variance, summed over those that share a choice
    criterion_se: Floats
    fold_of_row: Indices

    @property
    def grid(self) -> Floats:
        return self.grids[:, 0]

    def choose(self, rule: Rule, target: int = 0) -> int:
        return RULES[rule](self.criterion[:, target], self.criterion_se[:, target])

    @classmethod
    def side_by_side(cls, parts: Sequence["ErrorCurves"]) -> "ErrorCurves":
        """Join the curves of responses that were tuned apart, on the same folds."""
        matrices = ("grids", "mse", "se", "criterion", "criterion_se")
        joined = {name: np.hstack([getattr(part, name) for part in parts]) for name in matrices}
        return cls(**joined, fold_of_row=parts[0].fold_of_row)
