"""Solving (A + λI)·u = r for many λ, from one reduction A = Q·T·Q′ with T tridiagonal (as Eldén, 1977).

That is the first step of an eigendecomposition, and a third of its cost.
"""

import numpy as np
from scipy.linalg import lapack

from regression_api.core.algebra.numerics import Floats

_LARGEST_DIAGONALISED = 36  # up to here one call that diagonalises the whole stack is quicker
_BLOCK = 32  # LAPACK works in blocks only if it is given this many columns of room


class ShiftedSystems:
    """For a stack of symmetric matrices."""

    basis: Floats  # Q
    smallest: Floats  # each matrix's least eigenvalue
    largest: Floats  # its greatest, or up to three times that

    def __init__(self, matrices: Floats) -> None:
        self._beside: Floats | None = None  # the entries beside T's diagonal, and a final 0
        if matrices.shape[-1] <= _LARGEST_DIAGONALISED:
            self._diagonal, self.basis = np.linalg.eigh(matrices)
            self.smallest, self.largest = self._diagonal[:, 0], self._diagonal[:, -1]
            return
        self.basis = np.zeros_like(matrices).mT
        self._diagonal, self._beside = np.zeros((2, *matrices.shape[:-1]))
        self.smallest, room = np.empty(len(matrices)), _BLOCK * matrices.shape[-1]
        for at, matrix in enumerate(matrices):
            reflectors, diagonal, beside, factors, _ = lapack.dsytrd(matrix.T, lower=True, lwork=room)
            self.basis[at, 0, 0], self.basis[at, 1:, 1:] = 1, lapack.dorgqr(reflectors[1:, :-1], factors, room)[0]
            self._diagonal[at], self._beside[at, :-1] = diagonal, beside
            self.smallest[at] = _least_eigenvalue(diagonal, beside)
        self.largest = self._diagonal.max(axis=1) + 2 * np.abs(self._beside).max(axis=1)

    def solve_reduced(self, right: Floats, shifts: Floats) -> Floats:
        """Q′u, as stack × shifts × vectors × entries. `right` broadcasts to that shape, and `shifts` is stack × shifts.

        Each A + λI must be positive definite.
        """
        sets, _, vectors, size = right.shape
        reduced = (right.reshape(sets, -1, size) @ self.basis).reshape(right.shape)
        diagonals = self._diagonal[:, None] + shifts[..., None]
        if self._beside is None:
            return reduced / diagonals[:, :, None]
        # End to end, with a 0 between them, all the systems are one tridiagonal system.
        besides = np.repeat(self._beside, shifts.shape[1], axis=0).ravel()[:-1]
        columns = np.empty((vectors, *diagonals.shape))
        columns[:] = np.moveaxis(reduced, 2, 0)
        solved = lapack.dptsv(diagonals.ravel(), besides, columns.reshape(vectors, -1).T, True, True, True)[2]
        return np.moveaxis(solved.T.reshape(columns.shape), 0, 2)

    def restored(self, reduced: Floats) -> Floats:
        """From Q′u to u."""
        return (reduced.reshape(len(reduced), -1, reduced.shape[-1]) @ self.basis.mT).reshape(reduced.shape)


def _least_eigenvalue(diagonal: Floats, beside: Floats) -> float:
    by_index, unused = 2, 0
    return lapack.dstebz(diagonal, beside, by_index, unused, unused, 1, 1, 0, "E")[1][0]
