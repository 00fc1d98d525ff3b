"""Standard errors and Wald tests for least squares.

Every estimate is a combination of Q′y, where Q is an orthonormal basis of the intercept and the features. Q′y has a
well-conditioned covariance however collinear the features are, so all is computed there.
"""

import math
from typing import Literal

import numpy as np
from propcache import cached_property

from core_kit.errors import InputError
from regression_api.core.algebra.design import FullDesign
from regression_api.core.algebra.numerics import EPSILON, Floats, Indices, length_of, norms, squares
from regression_api.core.algebra.spectrum import Spectrum

SeType = Literal["classical", "hc1", "hc3", "hac"]


class Inference:
    """For a design of full rank with at least one residual degree of freedom."""

    def __init__(self, design: FullDesign, spectrum: Spectrum, se_type: SeType, lags: int) -> None:
        self._design, self._spectrum, self._se_type, self._lags = design, spectrum, se_type, lags
        self._df = design.divisor - design.p
        self._inverse_root = spectrum.directions / spectrum.values
        self._combinations = self._inverse_root / design.scale[: design.p, None]  # one row an estimate
        if design.intercept:
            first = np.concatenate([[1 / math.sqrt(design.n)], -design.centre[design.kept] @ self._combinations])
            self._combinations = np.vstack([first, np.column_stack([np.zeros(design.p), self._combinations])])

    def errors_and_wald(self, target: int, residuals: Floats, tested: Indices) -> tuple[Floats, float]:
        """The standard errors, and the Wald statistic that the `tested` features' slopes are 0 (NaN if it has none)."""
        design, length = self._design, length_of(residuals)
        span = np.eye(design.p) if len(tested) == design.p else np.linalg.qr(self._inverse_root[tested].T)[0]
        if length == 0:
            return np.zeros(len(self._combinations)), math.nan
        effects = span.T @ self._spectrum.projections[:, target] * (design.scale[design.p + target] / length)
        if self._se_type == "classical":
            return norms(self._combinations.T) * (length / math.sqrt(self._df)), float(effects @ effects) * self._df
        scores = self._scores(residuals / length)
        errors = norms(scores @ self._combinations.T) * length
        variances, axes = np.linalg.eigh(span.T @ (scores.T @ scores)[design.intercept :, design.intercept :] @ span)
        if variances[0] < 1e-10 * variances[-1] or variances[-1] < 1e-20 / design.n:
            return errors, math.nan
        return errors, float(((axes.T @ effects) ** 2 / variances).sum())

    def _scores(self, residuals: Floats) -> Floats:
        """Rows whose cross-products are the covariance of Q′y."""
        if self._se_type == "hc3":
            return self._basis * (residuals / self._one_minus_leverage)[:, None]
        scores = self._basis * (residuals * math.sqrt(self._design.n / self._df))[:, None]
        if not self._lags:
            return scores
        # Bartlett's weights count the windows of lags + 1 rows that two rows share, so sum each window.
        running = np.cumsum(scores, axis=0, out=scores)
        running /= math.sqrt(self._lags + 1)
        windows = np.pad(running, ((0, self._lags), (0, 0)), mode="edge")
        windows[self._lags + 1 :] -= running[:-1]
        return windows

    @cached_property
    def _basis(self) -> Floats:
        design = self._design
        basis = design.x @ self._inverse_root
        return np.column_stack([np.full(design.n, 1 / math.sqrt(design.n)), basis]) if design.intercept else basis

    @cached_property
    def _one_minus_leverage(self) -> Floats:
        slack = 1 - squares(self._basis.T)
        for row in np.flatnonzero(slack < 1e-4):  # h(1 − h) is the sum of the row's other squared hat values
            others = np.delete(self._basis @ self._basis[row], row)
            slack[row] = others @ others / (1 - slack[row])
        if slack.min() < min(1e7 * EPSILON * self._spectrum.values[0] / self._spectrum.values[-1], 1e-3) ** 2:
            dropped = self._design.data.dropped_rows
            worst = np.delete(np.arange(len(slack) + len(dropped)), dropped)[np.argmin(slack)]
            raise InputError(
                f"Row {worst} alone determines a coefficient (leverage 1), so hc3 fails. Use hc1.", "se_type"
            )
        return slack
