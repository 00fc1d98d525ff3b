"""A stack's normal equations, on whichever side is smaller: X′X·b = X′y, or XX′·a = y with b = X′a.

`matrix` is quick to decompose, but squaring has cost it digits. `fitted` and `times` go through the rows, which
still have them, so they can correct what `matrix` gave. Vectors lie along the last axis.
"""

import numpy as np
from propcache import cached_property

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.stack import Stack
from statbook_kit.arrays import Floats

# Predictions from `matrix` alone are off by about a tenth of EPSILON times the condition number.
UNCORRECTED_CONDITION = 1e7


class FeatureSide:
    """X′X·b = X′y. The unknowns are the coefficients."""

    def __init__(self, stack: Stack) -> None:
        self.matrix = self.regular_matrix = stack.gram
        self.right = stack.cross
        self.times = stack.by_triangle

    def coefficients(self, unknowns: Floats) -> Floats:
        return unknowns

    def fitted(self, coefficients: Floats) -> Floats:
        """The equations' left side."""
        return self.times(coefficients)

    def inputs(self, new_x: Floats) -> Floats:
        """What the unknowns multiply, to predict new rows."""
        return new_x


class RowSide:
    """XX′·a = y. There is an unknown for each of the design's rows, which is 0 for one that is left out."""

    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self.right = stack.centred(stack.design.y.T * stack.rescale_y.mT)
        self.fitted = stack.x_times

    @cached_property
    def matrix(self) -> Floats:
        stack, design = self._stack, self._stack.design
        if design.standardize:
            kernels = np.array([_kernel(design.x * rescale) for rescale in stack.rescale_x])
        else:
            kernels = design.kernel
        return stack.centred(stack.centred(kernels).mT)

    @cached_property
    def regular_matrix(self) -> Floats:
        """With a typical eigenvalue in place of the zeros that centring and leaving out make. It solves the same."""
        identity = np.eye(self.matrix.shape[-1])
        typical = np.trace(self.matrix, axis1=1, axis2=2)[:, None, None] / len(identity)
        return self.matrix + typical * (identity - self._stack.centred(identity))

    def coefficients(self, unknowns: Floats) -> Floats:
        return self._stack.x_transposed_times(self._stack.centred(unknowns))

    def times(self, unknowns: Floats) -> Floats:
        return self.fitted(self.coefficients(unknowns))

    def inputs(self, new_x: Floats) -> Floats:
        return self.fitted(new_x)


Side = FeatureSide | RowSide


def smaller_side(stack: Stack) -> Side:
    return RowSide(stack) if is_wide(stack.design, stack.most_left_out) else FeatureSide(stack)


def is_wide(design: Design, left_out: float) -> bool:
    """Whether training sets have fewer rows than features, and the design itself has not many more."""
    rows = len(design.rows) - design.intercept
    return rows - left_out < design.p and rows <= 2 * design.p


def _kernel(x: Floats) -> Floats:
    return x @ x.T
