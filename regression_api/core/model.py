"""A fitted linear model in the data's own units, and its predictions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.algebra.numerics import CANCELLATION, exact_dot, length_of
from regression_api.core.dataset import Category, column_names, default_names, refuse_failures
from regression_api.core.options import Option
from regression_api.core.transforms.pipeline import Failures, Pipeline
from regression_api.core.uncertainty import Assessment, Uncertainty
from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError, Remedy, numbers_in, quote, require
from statbook_kit.names import Names, check_distinct

LEVEL = Option(
    "The level of the prediction intervals, for a model that was fitted with `uncertainty`. It is 0.95 by default.",
    above=0,
    below=1,
)


class Effects(NamedTuple):
    """What each level of a column adds to a prediction. They stand in for dummy variables, which may be too many."""

    column: str
    levels: list[str]
    values: Floats  # responses × levels
    takes_unseen_levels: bool = False  # whether another level adds 0, in place of being refused
    connected_sets: Indices | None = None  # of each level. Two columns' effects add up only within one set


@dataclass(frozen=True, repr=False)
class Model:
    method: str
    feature_names: list[str]
    categories: list[Category]
    target_names: list[str]
    intercepts: Floats
    coefficients: Floats  # responses × features
    intercept_remainders: Floats  # what rounding the intercept lost; it matters when features are far from 0
    penalty: float | None = field(default=None, kw_only=True)
    components: int | None = field(default=None, kw_only=True)
    pipeline: Pipeline | None = field(default=None, kw_only=True)
    uncertainty: Uncertainty | None = field(default=None, kw_only=True)
    centre: Floats | None = field(default=None, kw_only=True)  # for PCA, the features' means
    effects: Sequence[Effects] = field(default=(), kw_only=True)

    def __repr__(self) -> str:
        settings = {"penalty": self.penalty, "components": self.components}
        setting = "".join(f", {name}={value:.4g}" for name, value in settings.items() if value is not None)
        return f"Model({self.method}{setting}, features={len(self.feature_names)}, targets={len(self.target_names)})"

    @property
    def input_names(self) -> list[str]:
        """The columns that a prediction starts from, before any transforms, with dummy variables for categories."""
        return self.pipeline.input_names if self.pipeline else self.feature_names

    def predict(self, x: ArrayLike) -> Floats:
        """Return rows × responses. `x` has the columns of `input_names`, and a data frame's are matched by name."""
        return self.predict_from_features(self._features_of(x))

    def assess(self, x: ArrayLike, level: float = 0.95) -> Assessment:
        """Return prediction intervals at that `level`, and how unlike the training rows each row of `x` is."""
        features = self._features_of(x)
        return self.assess_features(features, self.predict_from_features(features), level)

    def aligned(self, x: Floats, names: Sequence[str] | None) -> Floats:
        """Return the model's columns of `x`, found by name if there are names."""
        expected = len(names or self.input_names)
        if x.shape[1] != expected:
            detail = f"x has {x.shape[1]} columns for {expected} features. Send one for each."
            raise InputError(detail, "x", code="size_mismatch")
        if names is None or names == self.input_names:
            return x
        check_distinct(names, "feature_names")
        positions = list(map(Names(names).position, self.input_names))
        if None in positions:
            missing = quote(self.input_names[positions.index(None)])
            raise InputError(f"The model needs {missing}. Add that column.", "feature_names", code="unknown_column")
        if len(set(positions)) < len(positions):
            detail = "The model has features that differ only in letter case. Name each."
            raise InputError(detail, "feature_names", code="which_column")
        return x[:, np.array(positions)]

    def require_no_effects(self) -> None:
        if self.effects:
            detail = f"This model needs each row's {quote(self.effects[0].column)}, so send the rows as a table."
            raise InputError(detail, "x", code="unknown_column")

    def transform(self, x: Floats) -> tuple[Floats, Failures]:
        """Make the features from the columns of `input_names`, and say why any row has none."""
        return self.pipeline.apply(x) if self.pipeline else (x, {})

    @np.errstate(over="ignore", invalid="ignore")
    def predict_from_features(self, x: Floats) -> Floats:
        if self.centre is not None:  # scores are near 0 by design, so the exact sums below would serve most rows
            at_centre, lost = exact_dot(self.coefficients, self.centre)
            offsets = (at_centre + self.intercepts) + (lost + self.intercept_remainders)
            return (x - self.centre) @ self.coefficients.T + offsets
        predictions = x @ self.coefficients.T + (self.intercepts + self.intercept_remainders)
        cancelled = np.abs(x) @ np.abs(self.coefficients.T) > CANCELLATION * np.abs(predictions)
        for target in np.flatnonzero(cancelled.any(axis=0)):
            rows = cancelled[:, target]
            total, lost = exact_dot(x[rows], self.coefficients[target])
            predictions[rows, target] = (total + self.intercepts[target]) + (lost + self.intercept_remainders[target])
        return predictions

    def assess_features(self, x: Floats, predictions: Floats, level: float) -> Assessment:
        if self.uncertainty is None:
            detail = "This model can't give intervals. Fit it again with uncertainty included."
            if self.method == "pca":
                detail = "Scores on principal components have no intervals. Leave out level."
            remedy = Remedy("Predict without intervals", {"level": None})
            raise InputError(detail, "level", code="invalid_model", remedies=[remedy])
        return self.uncertainty.assess(x, predictions, LEVEL.checked_number(level, ("level",)))

    def _features_of(self, x: ArrayLike) -> Floats:
        self.require_no_effects()
        names, rows = column_names(x), numbers_in(x, "x")
        require(rows.ndim == 2, f"{rows.ndim}-dimensional", "x", "it must have a row for each observation")
        if self.input_names == default_names("x", rows.shape[1]) and not set(names or ()) & set(self.input_names):
            names = None  # the fit was given no names to match
        features, failures = self.transform(self.aligned(rows, names))
        refuse_failures(failures, range(len(rows)), None)
        return features


def accuracy(predictions: Floats, truth: Floats) -> dict[str, float]:
    """Return one response's `rmse`, `bias` and `r_squared`, over the rows whose true value is known."""
    known = ~np.isnan(truth)
    if not known.any():
        return {}
    errors, spread = predictions[known] - truth[known], length_of(truth[known] - truth[known].mean())
    return {
        "rmse": length_of(errors) / math.sqrt(len(errors)),
        "bias": float(errors.mean()),
        "r_squared": 1 - (length_of(errors) / spread) ** 2 if np.ptp(truth[known]) else math.nan,
    }
