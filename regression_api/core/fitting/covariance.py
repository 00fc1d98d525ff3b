"""Standard errors and Wald tests for least squares.

Every estimate is a combination of Q′y, where Q is an orthonormal basis of the intercept and the features. Q′y has a
well-conditioned covariance however collinear the features are, so all is computed there.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from propcache import cached_property

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import EPSILON, length_of, norms, squares
from regression_api.core.algebra.spectrum import Spectrum
from statbook_kit.arrays import Floats, Indices, Mask

SeType = Literal["classical", "hc1", "hc3", "hac", "cluster"]


@dataclass(frozen=True)
class ErrorModel:
    """What the standard errors allow for."""

    se_type: SeType = "classical"
    lags: int = 0
    cluster_of_row: Indices | None = None  # numbered from 0


class Covariance:
    """For a design of full rank with at least one residual degree of freedom. The intercept's estimate is first."""

    def __init__(self, design: Design, spectrum: Spectrum, errors: ErrorModel) -> None:
        self._design, self._spectrum, self._errors = design, spectrum, errors
        self._residual_df = design.divisor - design.p
        self.df = self._residual_df if errors.cluster_of_row is None else int(errors.cluster_of_row.max())
        self._tolerance = min(1e7 * EPSILON * spectrum.values[0] / spectrum.values[-1], 1e-3)
        self._inverse_root = spectrum.directions / spectrum.values
        self._combinations = self._inverse_root / design.features.scale[:, None]  # one row an estimate
        if design.intercept:
            first = np.concatenate([[1 / math.sqrt(design.n)], -design.features.centre @ self._combinations])
            self._combinations = np.vstack([first, np.column_stack([np.zeros(design.p), self._combinations])])

    def errors_and_wald(self, target: int, residuals: Floats, tested: Indices) -> tuple[Floats, float]:
        """The standard errors, and the Wald statistic that the `tested` slopes are 0. NaN where there is none."""
        design, length = self._design, length_of(residuals)
        span = np.eye(design.p) if len(tested) == design.p else np.linalg.qr(self._inverse_root[tested].T)[0]
        if length == 0:
            return np.zeros(len(self._combinations)), math.nan
        effects = span.T @ self._spectrum.projections[:, target] * (design.targets.scale[target] / length)
        classical = norms(self._combinations.T) * (length / math.sqrt(self._residual_df))
        if self._errors.se_type == "classical":
            return classical, float(effects @ effects) * self._residual_df

        scores = self._scores(residuals / length)
        errors = norms(scores @ self._combinations.T) * length
        # Where the residuals that an estimate rests on are all 0, or cancel, what is left is rounding.
        errors[self.rests_on_one_row | (errors < self._tolerance * classical)] = np.nan
        variances, axes = np.linalg.eigh(span.T @ (scores.T @ scores)[design.intercept :, design.intercept :] @ span)
        singular = variances[0] < 1e-10 * variances[-1] or variances[-1] < 1e-20 / design.n
        if singular or np.isnan(errors[tested + design.intercept]).any():
            return errors, math.nan
        return errors, float(((axes.T @ effects) ** 2 / variances).sum())

    @cached_property
    def rows_of_leverage_one(self) -> Indices:
        """Their residuals are 0 whatever their errors are, so no robust covariance can see those errors."""
        if self._errors.se_type == "classical":
            return np.empty(0, dtype=np.intp)
        return np.flatnonzero(self._one_minus_leverage < self._tolerance**2)

    @cached_property
    def rests_on_one_row(self) -> Mask:
        return self._rests_on(self._basis[self.rows_of_leverage_one])

    @cached_property
    def rests_on_one_cluster(self) -> Mask:
        """As a cluster's own dummy variable does: that cluster's residuals then sum to 0 whatever its errors are."""
        confined = [np.empty((0, len(self._combinations)))]
        if (clusters := self._errors.cluster_of_row) is not None:
            for cluster in np.flatnonzero(np.bincount(clusters, squares(self._basis.T)) > 1 - 1e-6):
                _, values, directions = np.linalg.svd(self._basis[clusters == cluster], full_matrices=False)
                confined.append(directions[values > 1 - 1e-9])
        return self._rests_on(np.vstack(confined))

    def _rests_on(self, directions: Floats) -> Mask:
        return norms(directions @ self._combinations.T) > self._tolerance * norms(self._combinations.T)

    def _scores(self, residuals: Floats) -> Floats:
        """Rows whose cross-products are the covariance of Q′y."""
        n, errors = self._design.n, self._errors
        if errors.se_type == "hc3":
            slack = self._one_minus_leverage.copy()
            slack[self.rows_of_leverage_one] = np.inf
            return self._basis * (residuals / slack)[:, None]
        scores = self._basis * (residuals / math.sqrt(self._residual_df))[:, None]
        if errors.cluster_of_row is not None:
            sums = np.column_stack([np.bincount(errors.cluster_of_row, column) for column in scores.T])
            return sums.astype(float) * math.sqrt((n - 1) * len(sums) / (len(sums) - 1))
        scores *= math.sqrt(n)
        return _bartlett_windows(scores, errors.lags) if errors.lags else scores

    @cached_property
    def _basis(self) -> Floats:
        design = self._design
        basis = design.x @ self._inverse_root
        if not design.intercept:
            return basis
        return np.column_stack([design.sample.intercept_column / math.sqrt(design.n), basis])

    @cached_property
    def _one_minus_leverage(self) -> Floats:
        slack = 1 - squares(self._basis.T)
        for row in np.flatnonzero(slack < 1e-4):  # h(1 − h) is the sum of the row's other squared hat values
            others = np.delete(self._basis @ self._basis[row], row)
            slack[row] = others @ others / (1 - slack[row])
        return slack


def _bartlett_windows(scores: Floats, lags: int) -> Floats:
    """Bartlett's weights count the windows of lags + 1 rows that two rows share, so sum each window."""
    running = np.cumsum(scores, axis=0, out=scores)
    running /= math.sqrt(lags + 1)
    windows = np.pad(running, ((0, lags), (0, 0)), mode="edge")
    windows[lags + 1 :] -= running[:-1]
    return windows
