"""Ridge's diagnostics as functions of the penalty, from the spectrum alone, and the rules that solve them."""

import math
from collections.abc import Callable

import numpy as np
from propcache import cached_property

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import checked_units, squares
from regression_api.core.tuning.penalties import log_grid
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, Remedy


class RidgeDiagnostics:
    """Each method takes an array of textbook penalties, and returns one value, or row, for each."""

    def __init__(self, design: Design) -> None:
        self._design, self._spectrum = design, design.spectrum
        self._eigenvalues = self._spectrum.values**2

    def default_grid(self) -> Floats:
        """Make a grid from where every component is shrunk by 99.9% to where none is by more than 0.1%."""
        smallest, largest = self._span(1e3)
        return log_grid(largest, smallest)

    def shrinkage(self, penalties: Floats) -> Floats:
        return self._eigenvalues / (self._eigenvalues + self._scaled(penalties))

    def max_vif(self, penalties: Floats) -> Floats:
        """Return the largest diagonal entry of (R + kI)⁻¹R(R + kI)⁻¹."""
        variances = self.shrinkage(penalties) ** 2 / self._eigenvalues @ self._squared_directions
        return (variances * self._design.columns.squares[: self._design.p]).max(axis=1)

    def sse_ratio(self, penalties: Floats) -> Floats:
        """Return ridge's SSE over that of least squares, or NaN if least squares fits exactly."""
        weights = self._design.response_weights
        return self._sse(penalties) @ weights / (self._least_sse @ weights or math.nan)

    def gcv(self, penalties: Floats) -> Floats:
        """Return n·RSS/(n − 1 − df)² for each response, in units of its squared spread, or NaN where that is 0/0."""
        residual_df = self._design.divisor - self._spectrum.rank + self._removed(penalties).sum(axis=1, keepdims=True)
        residual_df = np.where(residual_df > 0, residual_df, np.nan)
        # Divide before squaring, since at tiny penalties the squares underflow.
        lost = (self._removed(penalties) / residual_df) ** 2 @ self._spectrum.projections**2
        return self._design.n * (self._least_sse / residual_df / residual_df + lost)

    def penalty_for_vif(self, max_vif: float) -> float:
        """Find the smallest penalty at which no VIF is above `max_vif`."""
        if self.max_vif(np.zeros(1))[0] > max_vif:
            return self._solve(lambda penalty: self.max_vif(penalty)[0] <= max_vif)[1]
        if self._spectrum.rank < self._design.p:
            cause = f"The features are dependent, and every penalty above 0 keeps the VIFs under {max_vif:g}"
            raise _no_solution(f"{cause}, so none is the smallest. Lower max_vif, or select by min.", "max_vif")
        return 0.0

    def penalty_for_sse_ratio(self, max_ratio: float) -> float:
        """Find the largest penalty at which SSE is at most `max_ratio` times that of least squares."""
        limit = self.sse_ratio(self._span(1e18)[1:])[0]
        if math.isnan(limit):
            raise _no_solution("Least squares fits exactly, so SSE has no ratio to it. Select by min.", "max_sse_ratio")
        if limit <= max_ratio:
            cause = f"Even the mean alone has an SSE of only {limit:.6g} times that of least squares"
            advice = "Lower max_sse_ratio, or select by min."
            raise _no_solution(f"{cause}, so no penalty is the largest. {advice}", "max_sse_ratio")
        return self._solve(lambda penalty: self.sse_ratio(penalty)[0] > max_ratio)[0]

    def _solve(self, is_past: Callable[[Floats], bool]) -> tuple[float, float]:
        """Bisect for the two neighbouring penalties between which a rule changes its answer."""
        low, high = map(float, self._span(1e18))
        while low * (1 + 1e-14) < high:
            middle = math.sqrt(low) * math.sqrt(high)
            low, high = (low, middle) if is_past(np.array([middle])) else (middle, high)
        return low, high

    def _span(self, margin: float) -> Floats:
        ends = np.array([self._eigenvalues[-1] / margin, self._eigenvalues[0] * margin]) * self._design.unit
        ends *= self._design.unit
        checked_units(ends, "the penalty")
        return ends

    def _scaled(self, penalties: Floats) -> Floats:
        return np.minimum(penalties / self._design.unit / self._design.unit, 1e305)[:, None]

    def _removed(self, penalties: Floats) -> Floats:
        """Return 1 − shrinkage, without the subtraction."""
        scaled = self._scaled(penalties)
        return scaled / (self._eigenvalues + scaled)

    def _sse(self, penalties: Floats) -> Floats:
        return self._least_sse + self._removed(penalties) ** 2 @ self._spectrum.projections**2

    @cached_property
    def _squared_directions(self) -> Floats:
        return self._spectrum.directions.T**2

    @cached_property
    def _least_sse(self) -> Floats:
        design, spectrum = self._design, self._spectrum
        coefficients = spectrum.least_squares
        sse = squares(design.y - design.x @ coefficients)
        rounding = (design.targets.noise + design.features.noise @ np.abs(coefficients)) ** 2
        return sse * (sse > rounding) * (spectrum.rank < design.divisor)


def _no_solution(message: str, limit_field: str) -> InputError:
    remedy = Remedy("Choose the penalty by cross-validation", {"select": "min", limit_field: None})
    return InputError(message, "select", code="no_solution", remedies=[remedy])
