"""Least squares on features that enter and leave one at a time: fast from cross-products, or stable from rows."""

import numpy as np
from scipy.linalg import qr_delete
from scipy.linalg.blas import dtrsv

from regression_api.core.algebra.numerics import EPSILON, squares
from statbook_kit.arrays import Floats, Indices, Mask

_NOISE = 16 * EPSILON
_SPANNED = 1e-13  # what is left of a dependent column: of its length from rows, of its square from cross-products
_SWEEPS_AT_ONCE = 48


class SweptProducts:
    """X′X with the active features swept (Goodnight, 1979), for a stack of training sets.

    A sweep subtracts column·column′/pivot from the whole table, but the next one reads only one column. So sweeps
    wait, and are applied together as one matrix product, which is several times faster.
    """

    def __init__(self, gram: Floats, cross: Floats, y_squares: Floats, most_active: int) -> None:
        sets, features = cross.shape
        self.gram, self.cross, self.most_active = gram, cross, most_active
        self._table, self.lengths = gram.copy(), np.sqrt(gram.diagonal(axis1=1, axis2=2))
        self.signs, self.offsets, self.slopes = np.zeros_like(cross), cross.copy(), np.zeros_like(cross)
        self.noise = _NOISE * self.lengths * np.sqrt(y_squares)[:, None]
        self._each_set, self._waiting = np.arange(sets), 0
        self._columns = np.zeros((sets, _SWEEPS_AT_ONCE, features))
        self._inverse_pivots = np.zeros((sets, _SWEEPS_AT_ONCE))

    def switch(self, features: Indices, moving: Mask) -> None:
        columns = self._current_columns(features)
        at = self._each_set, features
        pivots, old_signs = columns[at], self.signs[at]
        entering = old_signs == 0
        spanned = moving & entering & (pivots <= _SPANNED * self.lengths[at] ** 2)
        moving = moving & ~spanned
        inverse_pivots = np.where(moving, 1 / pivots, 0)
        new_signs = np.sign(self.offsets[at]) * entering
        offset_steps, slope_steps = self.offsets[at] * inverse_pivots, (self.slopes[at] - new_signs) * inverse_pivots

        # With ∓1 at the pivot, and the feature's own entries cleared, one subtraction also writes those entries.
        columns[at] = np.where(entering, -1, 1)
        sets, swept = self._each_set[moving], features[moving]
        self._table[sets, swept] = self._table[sets, :, swept] = self._columns[sets, : self._waiting, swept] = 0
        self.signs[sets, swept], self.slopes[sets, swept] = new_signs[moving], old_signs[moving]
        self.offsets[at] *= ~(moving | spanned)
        self.offsets -= columns * offset_steps[:, None]
        self.slopes -= columns * slope_steps[:, None]
        self._postpone(columns, inverse_pivots)

    def _current_columns(self, features: Indices) -> Floats:
        waiting = self._columns[:, : self._waiting]
        weights = waiting[self._each_set, :, features] * self._inverse_pivots[:, : self._waiting]
        return self._table[self._each_set, features] - (weights[:, None] @ waiting)[:, 0]

    def _postpone(self, columns: Floats, inverse_pivots: Floats) -> None:
        self._columns[:, self._waiting], self._inverse_pivots[:, self._waiting] = columns, inverse_pivots
        self._waiting = (self._waiting + 1) % _SWEEPS_AT_ONCE
        if not self._waiting:
            for table, waiting, weights in zip(self._table, self._columns, self._inverse_pivots, strict=True):
                if weights.any():
                    table -= (waiting.T * weights) @ waiting


class FactoredRows:
    """The QR decomposition of one training set's active columns, as a stack of one. Nothing is squared."""

    def __init__(self, x: Floats, y: Floats, most_active: int) -> None:
        self._x, self._y, self.most_active = x, y, most_active
        self._lengths = np.sqrt(squares(x))
        self.noise = _NOISE * np.linalg.norm(y) * self._lengths[None]
        self.signs, self.offsets, self.slopes = np.zeros_like(self.noise), (y @ x)[None], np.zeros_like(self.noise)
        self._active: list[int] = []
        self._basis, self._triangle = np.empty((len(x), most_active), order="F"), np.empty((0, 0), order="F")

    def switch(self, features: Indices, moving: Mask) -> None:
        feature = int(features[0])
        if self.signs[0, feature]:
            self._leave(feature)
        elif not self._enter(feature):
            self.offsets[0, feature] = 0
            return
        self._solve()

    def _enter(self, feature: int) -> bool:
        count = len(self._active)
        basis, rest, parts = self._basis[:, :count], self._x[:, feature], np.zeros(count)
        for _ in range(2):  # Gram–Schmidt twice is enough
            part = rest @ basis
            rest, parts = rest - basis @ part, parts + part
        length = np.linalg.norm(rest)
        if length <= _SPANNED * self._lengths[feature]:
            return False
        triangle = np.zeros((count + 1, count + 1), order="F")
        triangle[:count, :count], triangle[:count, count], triangle[count, count] = self._triangle, parts, length
        self._basis[:, count], self._triangle = rest / length, triangle
        self._active.append(feature)
        self.signs[0, feature] = np.sign(self.offsets[0, feature])
        return True

    def _leave(self, feature: int) -> None:
        basis, place = self._basis[:, : len(self._active)], self._active.index(feature)
        basis, triangle = qr_delete(basis, self._triangle, place, which="col", overwrite_qr=True, check_finite=False)
        del self._active[place]
        self._basis[:, : len(self._active)], self._triangle = basis, np.asfortranarray(triangle)
        self.signs[0, feature] = 0

    def _solve(self) -> None:
        active = np.array(self._active)
        basis = self._basis[:, : len(active)]
        explained, pull = self._y @ basis, dtrsv(self._triangle, self.signs[0, active], trans=1)
        saturated = len(active) == self.most_active  # then no other feature has anything to add
        self.offsets[0] = 0 if saturated else (self._y - basis @ explained) @ self._x
        self.slopes[0] = (basis @ pull) @ self._x
        self.offsets[0, active] = dtrsv(self._triangle, explained)
        self.slopes[0, active] = -dtrsv(self._triangle, pull)
