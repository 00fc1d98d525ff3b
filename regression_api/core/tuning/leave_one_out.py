"""Leave-one-out without refitting: a row's held-out error is its residual over 1 − its leverage (Allen, 1974).

That holds for least squares, and for ridge if the penalty means the same in every training set.
"""

import numpy as np

from regression_api.core.algebra.design import Design
from statbook_kit.arrays import Floats, Indices, Mask

_LEAST_SLACK = 1e-6  # in 1 − leverage: below it, under ten digits are left


class LeaveOneOut:
    """The closed form for one design.

    `removed` is components × steps: the share of each principal component that the fit takes away.
    """

    def __init__(self, design: Design, removed: Floats) -> None:
        # Orthonormalised, the scores are exact for data within rounding of the design's, however collinear it is.
        scores = design.x @ design.spectrum.directions
        constant = [design.sample.intercept_column] * design.intercept
        basis = np.linalg.qr(np.column_stack([*constant, scores]))[0]
        projections = basis.T @ design.y
        self._basis, self._removed = basis[:, design.intercept :], removed
        self._removed_y = removed[..., None] * projections[design.intercept :, None]
        if basis.shape[1] == len(basis):  # least squares fits exactly: these are 0, and computing them gives rounding
            self._residuals, self._slack = np.zeros_like(design.y), np.zeros(len(basis))
            self._least_slack = _LEAST_SLACK * removed.max(axis=0)
        else:
            self._residuals, self._slack = design.y - basis @ projections, 1 - np.vecdot(basis, basis)
            self._least_slack = np.full(removed.shape[1], _LEAST_SLACK)

    def errors(self, rows: Indices) -> tuple[Floats, Mask]:
        """Return these rows' held-out errors as rows × steps × responses, and for which rows they are reliable."""
        basis = self._basis[rows]
        slack = self._slack[rows, None] + basis**2 @ self._removed
        residuals = self._residuals[rows, None] + np.tensordot(basis, self._removed_y, 1)
        reliable = (slack > self._least_slack).all(axis=1)
        return residuals / np.where(reliable[:, None], slack, 1)[..., None], reliable
