"""The normal equations of each training set in a stack, written on whichever side of X is smaller.

    FeatureSide   X′X·b = X′y   has an unknown for each feature, and those unknowns are the coefficients b.
    RowSide       XX′·a = y     has an unknown for each row, and the coefficients are b = X′a.

Both have the same solutions, with or without a ridge penalty, and the same nonzero eigenvalues. So ridge and PCR are
written once, against `Side`. They decompose its `matrix`, which is quick, but forming that matrix has cost digits.
The methods of a `Side` go through the rows, which still have those digits, and so they can correct a first answer.

Every array has a leading axis for the training set, and vectors lie along the last axis.
"""

from abc import ABC, abstractmethod

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.stack import Stack
from statbook_kit.arrays import Floats

# Predictions from `matrix` alone are off by about a tenth of EPSILON times the condition number. Past this they are
# corrected.
UNCORRECTED_CONDITION = 1e7


class Side(ABC):
    """The equations matrix·unknowns = right_side."""

    matrix: Floats  # sets × unknowns × unknowns
    right_side: Floats  # sets × responses × unknowns

    @abstractmethod
    def coefficients(self, unknowns: Floats) -> Floats:
        """Turn values of the unknowns into the features' coefficients."""

    @abstractmethod
    def left_side(self, coefficients: Floats) -> Floats:
        """Work out matrix·unknowns from the unknowns' `coefficients`, with all the digits of the rows."""

    @abstractmethod
    def predictors(self, new_x: Floats) -> Floats:
        """Return what the unknowns must multiply to predict these new rows."""

    def invertible_matrix(self) -> Floats:
        """Return a matrix that gives the same solutions, and is singular only if the data make it so."""
        return self.matrix


class FeatureSide(Side):
    """X′X·b = X′y."""

    def __init__(self, stack: Stack) -> None:
        self._stack, self.matrix, self.right_side = stack, stack.gram, stack.cross

    def coefficients(self, unknowns: Floats) -> Floats:
        return unknowns

    def left_side(self, coefficients: Floats) -> Floats:
        return self._stack.gram_times_by_root(coefficients)

    def predictors(self, new_x: Floats) -> Floats:
        return new_x


class RowSide(Side):
    """XX′·a = y. So that the sets have one size, each has an unknown for its left-out rows too, which is 0."""

    def __init__(self, stack: Stack) -> None:
        self._stack, design = stack, stack.design
        # Each set's own scales change every entry of XX′, so the design's XX′ serves only unstandardised features.
        if design.standardize:
            kernels = np.array([(x := design.x * rescale) @ x.T for rescale in stack.rescale_x])
        else:
            kernels = design.kernel
        self.matrix = stack.centred(stack.centred(kernels).mT)
        self.right_side = stack.centred(design.y.T * stack.rescale_y.mT)

    def coefficients(self, unknowns: Floats) -> Floats:
        return self._stack.x_transposed_times(self._stack.centred(unknowns))

    def left_side(self, coefficients: Floats) -> Floats:
        return self._stack.x_times(coefficients)

    def predictors(self, new_x: Floats) -> Floats:
        return self._stack.x_times(new_x)  # each new row's products with the training rows

    def invertible_matrix(self) -> Floats:
        """Put a typical eigenvalue in place of the zeros that centring and leaving out make. y has no part there."""
        identity = np.eye(self.matrix.shape[-1])
        typical = np.trace(self.matrix, axis1=1, axis2=2)[:, None, None] / len(identity)
        return self.matrix + typical * (identity - self._stack.centred(identity))


def smaller_side(stack: Stack) -> Side:
    return RowSide(stack) if _is_wide(stack.design, stack.most_left_out) else FeatureSide(stack)


def count_unknowns(design: Design, left_out: float) -> int:
    """Say how many unknowns the smaller side has, for training sets without that many rows."""
    return len(design.rows) if _is_wide(design, left_out) else design.p


def _is_wide(design: Design, left_out: float) -> bool:
    """Say whether training sets have fewer rows than features, and the design itself has not many more."""
    rows = len(design.rows) - design.intercept
    return rows - left_out < design.p and rows <= 2 * design.p
