"""Standard errors and Wald tests for least squares.

Every estimate is a combination of Q′y, where Q is an orthonormal basis of the intercept and the features. Q′y has a
well-conditioned covariance however collinear the features are, so everything is computed there.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from propcache import cached_property

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import EPSILON, length_of, norms, squares
from regression_api.core.algebra.spectrum import Spectrum
from regression_api.core.fitting.within import Within
from statbook_kit.arrays import Floats, Indices, Mask

SeType = Literal["classical", "hc1", "hc3", "hac", "cluster"]

_NEARLY_ALL = 1 - 1e-4  # what is left beyond such a share is measured directly, since subtracting would cancel
_SUSPECT_WITHIN = 0.2  # a row with this leverage may have the rest from the absorbed effects
_LEAST_VARIANCE = 1e-4  # as a share of Q′y's total: a smaller one is summed from the scores, where nothing cancels
_SINGULAR = 1e-10  # the least variance of the tested combinations, over the greatest


@dataclass(frozen=True)
class ErrorModel:
    """What the standard errors allow for."""

    se_type: SeType = "classical"
    lags: int = 0
    cluster_of_row: Indices | None = None  # from 0. For `hac` they are periods, if some have several rows
    time_order: Indices | None = None  # for `hac` with one row in each period: the rows, oldest first
    within: Within | None = None  # set if effects have been absorbed

    def residual_df(self, design: Design) -> int:
        return design.divisor - design.p - (self.within.rank if self.within else 0)


class Covariance:
    """The estimates' covariance, for a design of full rank with at least one residual degree of freedom.

    The intercept's estimate is first. `tested` are the features whose slopes the Wald test takes together.
    """

    def __init__(self, design: Design, spectrum: Spectrum, errors: ErrorModel, tested: Indices) -> None:
        self._design, self._spectrum, self._errors, self._tested = design, spectrum, errors, tested
        self._residual_df = errors.residual_df(design)
        self.df = self._residual_df if errors.cluster_of_row is None else int(errors.cluster_of_row.max())
        if errors.se_type == "hac":
            self.df = min(self.df, self._residual_df)
        self._tolerance = min(1e7 * EPSILON * math.sqrt(spectrum.condition), 1e-3)
        self._inverse_root = spectrum.directions / spectrum.values
        self._tested_span = None if len(tested) == design.p else np.linalg.qr(self._inverse_root[tested].T)[0]

        first = int(design.intercept)
        combinations = np.zeros((design.p + first, design.p + first))  # of Q′y: one column an estimate
        combinations[first:, first:] = self._inverse_root.T / design.features.scale
        if design.intercept:
            combinations[0, 0] = 1 / math.sqrt(design.n)
            combinations[1:, 0] = -combinations[1:, 1:] @ design.features.centre
        self._lengths = norms(combinations)
        self._unit_combinations = combinations / self._lengths

    def errors_and_wald(self, target: int, residuals: Floats) -> tuple[Floats, float]:
        """Return the standard errors, and the Wald statistic that the tested slopes are 0. NaN stands for none."""
        design, length, span = self._design, length_of(residuals), self._tested_span
        if length == 0:
            return np.zeros(len(self._lengths)), math.nan
        effects = self._spectrum.projections[:, target] * (design.targets.scale[target] / length)
        effects = effects if span is None else effects @ span
        classical = 1 / math.sqrt(self._residual_df)
        if self._errors.se_type == "classical":
            return self._lengths * (classical * length), float(effects @ effects) * self._residual_df

        scores = self._scores(residuals / length)
        covariance, combinations = scores.T @ scores, self._unit_combinations
        variances = np.vecdot(combinations.T, combinations.T @ covariance)
        if (cancelled := variances < _LEAST_VARIANCE * covariance.trace()).any():
            variances[cancelled] = squares(scores @ combinations[:, cancelled])
        errors = np.sqrt(variances)
        # Where the residuals that an estimate rests on are all 0, or cancel, what is left is rounding.
        errors[self.rests_on_one_row | self.rests_on_one_cluster | (errors < self._tolerance * classical)] = np.nan
        errors *= self._lengths * length
        if not len(self._tested) or np.isnan(errors[self._tested + design.intercept]).any():
            return errors, math.nan

        of_slopes = covariance[design.intercept :, design.intercept :]
        variances, axes = np.linalg.eigh(of_slopes if span is None else span.T @ of_slopes @ span)
        if variances[0] < _SINGULAR * variances[-1]:
            return errors, math.nan
        return errors, float(((effects @ axes) ** 2 / variances).sum())

    @cached_property
    def rows_of_leverage_one(self) -> Indices:
        """These rows' residuals are 0 whatever their errors are, so no robust covariance can see those errors."""
        if self._errors.se_type == "classical":
            return np.empty(0, dtype=np.intp)
        return (self._one_minus_leverage < self._tolerance**2).nonzero()[0]

    @cached_property
    def rests_on_one_row(self) -> Mask:
        """Which estimates depend on a row of leverage 1."""
        return self._rests_on(self._basis[self.rows_of_leverage_one])

    @cached_property
    def rests_on_one_cluster(self) -> Mask:
        """Which estimates depend on a combination of the terms that is 0 outside one cluster.

        That cluster's residuals are orthogonal to the combination whatever its errors are, so no clustered covariance
        can see them. A cluster's own dummy variable is such an estimate. So is the intercept when every other cluster
        has a dummy, and so is a treatment that only one cluster had.
        """
        if (cluster_of_row := self._errors.cluster_of_row) is None:
            return self._rests_on([])
        candidates = np.flatnonzero(np.bincount(cluster_of_row, self._leverage) > _NEARLY_ALL)
        found = self._rests_on([each for at in candidates for each in self._confined_to(cluster_of_row == at)])
        return found | self._errors.within.in_one_cluster(cluster_of_row) if self._errors.within else found

    def _confined_to(self, rows: Mask) -> Floats:
        """Find the directions in Q that are 0 outside those rows, to within rounding. Each is a row of the result."""
        _, inside, directions = np.linalg.svd(self._basis[rows], full_matrices=False)
        if not len(directions := directions[inside > _NEARLY_ALL]):
            return directions
        _, outside, mixtures = np.linalg.svd(self._basis @ directions.T * ~rows[:, None], full_matrices=False)
        return mixtures[outside < self._tolerance] @ directions

    def _rests_on(self, directions: Floats | list[Floats]) -> Mask:
        if not len(directions):
            return np.zeros(len(self._lengths), dtype=bool)
        return squares(np.asarray(directions) @ self._unit_combinations) > self._tolerance**2

    def _scores(self, residuals: Floats) -> Floats:
        """Make rows whose cross-products are the covariance of Q′y."""
        n, errors = self._design.n, self._errors
        if errors.se_type == "hc3":
            slack = self._one_minus_leverage.copy()
            slack[self.rows_of_leverage_one] = np.inf
            return self._basis * (residuals / slack)[:, None]
        if errors.cluster_of_row is None:
            scores = self._basis * (residuals * math.sqrt(n / self._residual_df))[:, None]
            scores = scores if errors.time_order is None else scores[errors.time_order]
        else:  # with lags, these are Driscoll and Kraay's (1998) errors
            clusters = int(errors.cluster_of_row.max()) + 1
            nested = errors.within.rank - errors.within.rank_beside(errors.cluster_of_row) if errors.within else 0
            scaled = residuals * math.sqrt((n - 1) / (self._residual_df + nested) * clusters / (clusters - 1))
            scores = np.column_stack([np.bincount(errors.cluster_of_row, column * scaled) for column in self._basis.T])
        return _bartlett_windows(scores, errors.lags) if errors.lags else scores

    @cached_property
    def _basis(self) -> Floats:
        """Q, with the intercept's column first."""
        design = self._design
        basis = np.empty((design.n, len(self._lengths)), order="F")
        basis[:, 0] = design.sample.intercept_column / math.sqrt(design.n)
        np.matmul(self._inverse_root.T, design.x.T, out=basis[:, design.intercept :].T)
        return basis

    @cached_property
    def _leverage(self) -> Floats:
        """Each row's leverage h, apart from any absorbed effects."""
        return np.einsum("ij,ij->i", self._basis, self._basis)

    @cached_property
    def _one_minus_leverage(self) -> Floats:
        """Near 0, 1 − h is measured as the squared residuals of the row's own dummy variable, where nothing cancels."""
        slack, within = 1 - self._leverage, self._errors.within
        for row in np.flatnonzero(self._leverage > (_SUSPECT_WITHIN if within else _NEARLY_ALL)).tolist():
            dummy = within.of_row(row) if within else np.eye(1, len(slack), row)[0]
            slack[row] = length_of(dummy - self._basis @ self._basis[row]) ** 2
        return slack


def _bartlett_windows(scores: Floats, lags: int) -> Floats:
    """Sum each window of lags + 1 rows, since Bartlett's weights count the windows that two rows share."""
    running = np.cumsum(scores, axis=0, out=scores)
    running /= math.sqrt(lags + 1)
    windows = np.pad(running, ((0, lags), (0, 0)), mode="edge")
    windows[lags + 1 :] -= running[:-1]
    return windows
