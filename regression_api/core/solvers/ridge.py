"""Ridge's coefficients: b = (X′X + λI)⁻¹X′y = V·diag(s/(s² + λ))·U′y (Hoerl and Kennard, 1970)."""

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.normal_equations import UNCORRECTED_CONDITION, RowSide, Side, smaller_side
from regression_api.core.algebra.stack import Product, Stack
from regression_api.core.solvers.path import Forecast, Method, Path
from statbook_kit.arrays import Floats, Mask
from statbook_kit.errors import InputError

_CORRECTABLE_CONDITION = 3e14  # up to here, each correction gains at least a digit
_DEPENDENT_ROWS_CONDITION = 1e9  # dependent rows leave errors in b that no residual shows
_MOST_CORRECTIONS = 8
_SETTLED = 2e-7  # a correction this small beside the held-out errors is the last


class RidgeMethod(Method):
    """Ridge, over a grid of textbook penalties, largest first."""

    @np.errstate(over="ignore")
    def path(self, design: Design) -> Path:
        spectrum = design.spectrum
        if self.grid[-1] == 0 and spectrum.rank < design.p:
            cause = f"At penalty 0 a training set has no single fit: its rank is {spectrum.rank} of {design.p}."
            raise InputError(f"{cause} Use penalties above 0.", "cv", code="dependent_features")
        values = spectrum.values[:, None]
        return Path.filtered(spectrum.directions, 1 / (values + self._shifts(design) / values), spectrum.projections)

    def leave_one_out_filter(self, design: Design) -> Floats | None:
        if design.standardize and self.grid.any():  # then each training set's own scales change the penalty's meaning
            return None
        shifts = self._shifts(design)
        return shifts / (design.spectrum.values[:, None] ** 2 + shifts)

    def forecast(self, stack: Stack, held_x: Floats, held_y: Floats) -> Forecast:
        side, shifts = smaller_side(stack), self._shifts(stack.design)
        eigenvalues, axes = np.linalg.eigh(side.invertible_matrix())

        # 1. What counts is the condition number of X′X + λI, so each penalty is judged by itself.
        largest, smallest = stack.before_subtraction(eigenvalues[:, -1]), eigenvalues[:, :1] + shifts
        reliable = smallest[:, -1] > np.maximum(largest / _correctable_condition(side, eigenvalues), stack.noise_floor)
        reliable &= shifts[-1] > 0 or not isinstance(side, RowSide)  # least squares has no single fit to wide data
        doubtful = (smallest[reliable] < largest[reliable, None] / UNCORRECTED_CONDITION).any(axis=0)

        # 2. Solve for every penalty, as sets × steps × responses × unknowns. An unreliable set gets a safe shift,
        #    and its answer is not used.
        shifts = shifts + ((2 * largest + 1) * ~reliable)[:, None]
        shifted = eigenvalues[:, None, None] + shifts[..., None, None]
        along_axes = (side.right_side @ axes)[:, None] / shifted
        if not doubtful.any():
            return Forecast(Path(axes, np.moveaxis(along_axes, -1, 1)), side.predictors(held_x), reliable)
        unknowns = _at_each_step(lambda each: each @ axes.mT, along_axes)

        # 3. Refine the doubtful steps, which are the last, iteratively, with residuals that go through the rows.
        #    Stop when that no longer moves the held-out predictions.
        coefficients, first = _at_each_step(side.coefficients, unknowns).copy(), int(doubtful.argmax())
        for _ in range(_MOST_CORRECTIONS):
            last = np.s_[:, first:]
            missing = side.right_side[:, None] - _at_each_step(side.left_side, coefficients[last])
            missing -= shifts[:, first:, None, None] * unknowns[last]
            along_axes = _at_each_step(lambda each: each @ axes, missing) / shifted[last]
            correction = _at_each_step(lambda each: each @ axes.mT, along_axes)
            change = _at_each_step(side.coefficients, correction)
            unknowns[last] += correction
            coefficients[last] += change
            unsettled = _matters(change, coefficients[last], held_x, held_y, reliable)
            if not unsettled.any():
                break
            first += int(unsettled.any(axis=0).argmax())
        return Forecast(Path(None, np.moveaxis(coefficients, -1, 1)), held_x, reliable & ~unsettled.any(axis=1))

    @np.errstate(over="ignore")
    def _shifts(self, design: Design) -> Floats:
        """Return the penalties in the design's units. The largest allowed leaves nothing of any coefficient."""
        return np.minimum(self.grid / design.unit / design.unit, 1e305)


class OlsMethod(RidgeMethod):
    """Least squares is ridge at penalty 0, except that a training set with dependent features still predicts."""

    def path(self, design: Design) -> Path:
        """Of all the best fits, take the one whose standardised coefficients are shortest, so units don't matter."""
        standardized = design if design.standardize else Design(design.sample, True, design.intercept)
        rescale = design.features.scale / standardized.features.scale
        return Path(None, (standardized.spectrum.least_squares * rescale[:, None])[:, None])


def _correctable_condition(side: Side, eigenvalues: Floats) -> Floats:
    """Find for each training set the largest condition number that corrections can make up for."""
    dependent_rows = isinstance(side, RowSide) & (eigenvalues[:, 0] < eigenvalues[:, -1] / _CORRECTABLE_CONDITION)
    return np.where(dependent_rows, _DEPENDENT_ROWS_CONDITION, _CORRECTABLE_CONDITION)


def _at_each_step(product: Product, vectors: Floats) -> Floats:
    """Apply `product` to an array of training sets × steps × responses × entries."""
    return product(vectors.reshape(len(vectors), -1, vectors.shape[-1])).reshape(*vectors.shape[:-1], -1)


def _matters(change: Floats, coefficients: Floats, held_x: Floats, held_y: Floats, reliable: Mask) -> Mask:
    """Say for each training set and step whether the change moves its predictions, beside their typical error."""
    moved, predicted = (_at_each_step(lambda b: b @ held_x.mT, each) for each in (change, coefficients))
    errors = (held_y.mT[:, None] - predicted)[reliable]
    settled = np.vecdot(moved, moved) <= _SETTLED**2 * np.vecdot(errors, errors).mean(axis=0)
    return reliable[:, None] & ~settled.all(axis=-1)
