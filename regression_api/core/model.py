"""A fitted linear model in the data's own units, and its predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core_kit.errors import InputError, quote
from core_kit.names import Names, check_distinct
from regression_api.core.algebra.numerics import Floats, exact_dot
from regression_api.core.dataset import Category

# Terms this much larger than their sum are added exactly.
CANCELLATION = 1e3


@dataclass(frozen=True)
class Model:
    method: str
    feature_names: list[str]
    categories: list[Category]
    target_names: list[str]
    intercepts: Floats
    coefficients: Floats  # responses × features
    intercept_remainders: Floats  # what rounding the intercept lost; it matters when features are far from 0

    @property
    def input_names(self) -> list[str]:
        """The columns that a prediction starts from, dummy variables included."""
        return self.feature_names

    def aligned(self, x: Floats, names: Sequence[str] | None) -> Floats:
        """The model's columns of `x`, found by name if there are names."""
        expected = len(names or self.feature_names)
        if x.shape[1] != expected:
            raise InputError(f"x has {x.shape[1]} columns for {expected} features. Send one for each.", "x")
        if names is None:
            return x
        check_distinct(names, "feature_names")
        positions = list(map(Names(names).position, self.feature_names))
        if None in positions:
            missing = quote(self.feature_names[positions.index(None)])
            raise InputError(f"The model needs {missing}. Add that column.", "feature_names")
        if len(set(positions)) < len(positions):
            raise InputError("The model has features that differ only in letter case. Name each.", "feature_names")
        return x[:, np.array(positions)]

    @np.errstate(over="ignore", invalid="ignore")
    def predict(self, x: Floats) -> Floats:
        """Rows × responses, for `x` with the columns of `feature_names`."""
        predictions = x @ self.coefficients.T + (self.intercepts + self.intercept_remainders)
        cancelled = np.abs(x) @ np.abs(self.coefficients.T) > CANCELLATION * np.abs(predictions)
        for target in np.flatnonzero(cancelled.any(axis=0)):
            rows = cancelled[:, target]
            total, lost = exact_dot(x[rows], self.coefficients[target])
            predictions[rows, target] = (total + self.intercepts[target]) + (lost + self.intercept_remainders[target])
        return predictions
