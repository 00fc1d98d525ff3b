"""What a model keeps of its training rows, to put an interval on a prediction and to flag an unlike row."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regression_api.core.algebra.numerics import squares
from statbook_kit.arrays import Floats, Indices, Mask
from tables_api.core.distributions import critical_value


class Distances(NamedTuple):
    """How far each row is from the training rows' centre."""

    leverage: Floats  # z′(Z′Z + λI)⁻¹z, without the intercept's 1/n
    q: Floats  # the squared length of what the components leave out


@dataclass(frozen=True)
class Region:
    """Where the training rows lie. A row x has z = (x − centre)/scale, and the scores t = rotations·z."""

    features: Indices  # among the model's
    centre: Floats
    scale: Floats
    rotations: Floats  # components × features
    score_squares: Floats  # each component's t′t over the training rows, plus ridge's penalty
    loadings: Floats | None = None  # if they are not the rotations
    penalty: float | None = None  # ridge's, if the components don't span the features
    leverage_limit: float = math.inf
    q_limit: float | None = None  # PCR and PLS only

    @np.errstate(over="ignore", invalid="ignore")
    def distances(self, x: Floats) -> Distances:
        z = (x[:, self.features] - self.centre) / self.scale
        scores = z @ self.rotations.T
        leverage, q = squares((scores / np.sqrt(self.score_squares)).T), np.zeros(len(x))
        if len(self.rotations) < len(self.features):
            q = squares((z - scores @ (self.rotations if self.loadings is None else self.loadings)).T)
        return Distances(leverage + q / self.penalty if self.penalty else leverage, q)

    def excludes(self, distances: Distances) -> Mask:
        return (distances.leverage > self.leverage_limit) | (distances.q > (self.q_limit or math.inf))


@dataclass(frozen=True)
class Assessment:
    """Each new row's intervals and distances.

    The intervals' ends are rows × responses, and NaN if the fit left no error to go by.
    """

    lower: Floats
    upper: Floats
    leverage: Floats
    outside: Mask
    t2: Floats | None
    q: Floats | None


@dataclass(frozen=True)
class Uncertainty:
    n_rows: int
    intercept: bool
    error_sd: Floats  # for each response: s in prediction ± t·s·√(1 + h)
    df: Floats  # for each response: of that t
    regions: list[Region]  # one for all responses or, for the lasso, one for each

    def assess(self, x: Floats, predictions: Floats, level: float) -> Assessment:
        """Put intervals on the `predictions` for `x`, which holds the model's features, and flag unlike rows."""
        each = [region.distances(x) for region in self.regions]
        leverage = np.column_stack([distances.leverage for distances in each]) + self.intercept / self.n_rows
        margin = critical_value("t", 1 - level, df=self.df).value * self.error_sd * np.sqrt(1 + leverage)
        outside = np.any([region.excludes(found) for region, found in zip(self.regions, each, strict=True)], axis=0)
        of_components = self.regions[0].q_limit is not None
        return Assessment(
            lower=predictions - margin,
            upper=predictions + margin,
            leverage=leverage.max(axis=1),
            outside=outside,
            t2=each[0].leverage * (self.n_rows - 1) if of_components else None,
            q=each[0].q if of_components else None,
        )
