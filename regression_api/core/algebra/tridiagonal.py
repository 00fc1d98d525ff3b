"""A symmetric matrix as A = Q·T·Q′ with T tridiagonal: an eigendecomposition's first step, at a third of its cost.

That is enough to solve (A + λI)·u = r for many λ, and to find a few eigenvectors.
"""

import numpy as np
from scipy.linalg import eigh_tridiagonal
from scipy.linalg.lapack import dstebz

from regression_api.core.algebra import lapack
from statbook_kit.arrays import Floats

_LARGEST_DIAGONALISED = 36  # up to here one call that diagonalises the whole stack is quicker
_BLOCK = 32  # LAPACK works in blocks only if it is given this many columns of room


class Tridiagonal:
    diagonal: Floats
    beside: Floats  # the entries next to it

    def __init__(self, matrix: Floats) -> None:
        size = self._size = len(matrix)
        self._reflectors, self._factors = np.array(matrix.T, order="F"), np.empty(size - 1)  # Q, as LAPACK keeps it
        self.diagonal, self.beside = np.empty(size), np.empty(size - 1)
        self._call("dsytrd", b"L", size, self._reflectors, size, self.diagonal, self.beside, self._factors)

    def basis(self) -> Floats:
        """Q."""
        basis = self._reflectors.copy(order="F")
        self._call("dorgtr", b"L", self._size, basis, self._size, self._factors)
        return basis

    def least_eigenvalue(self) -> float:
        by_index, unused = 2, 0
        return dstebz(self.diagonal, self.beside, by_index, unused, unused, 1, 1, 0, "E")[1][0]

    def leading_eigenpairs(self, count: int) -> tuple[Floats, Floats]:
        """In rising order, with one column an eigenvector."""
        size = self._size
        values, vectors = eigh_tridiagonal(
            self.diagonal, self.beside, select="i", select_range=(size - count, size - 1)
        )
        vectors = np.asfortranarray(vectors)
        self._call("dormtr", b"L", b"L", b"N", size, count, self._reflectors, size, self._factors, vectors, size)
        return values, vectors

    def _call(self, name: str, *arguments: lapack.Argument) -> None:
        room = np.empty(_BLOCK * self._size)
        lapack.call(name, *arguments, room, len(room))


class ShiftedSystems:
    """(A + λI)·u = r, for a stack of symmetric matrices."""

    basis: Floats  # Q
    smallest: Floats  # each matrix's least eigenvalue
    largest: Floats  # its greatest, or up to three times that

    def __init__(self, matrices: Floats) -> None:
        self._beside: Floats | None = None  # the entries beside T's diagonal, and a final 0
        if matrices.shape[-1] <= _LARGEST_DIAGONALISED:
            self._diagonal, self.basis = np.linalg.eigh(matrices)
            self.smallest, self.largest = self._diagonal[:, 0], self._diagonal[:, -1]
            return
        self.basis, self.smallest = np.empty(matrices.shape).mT, np.empty(len(matrices))
        self._diagonal, self._beside = np.zeros((2, *matrices.shape[:-1]))
        for at, reduced in enumerate(map(Tridiagonal, matrices)):
            self.basis[at], self.smallest[at] = reduced.basis(), reduced.least_eigenvalue()
            self._diagonal[at], self._beside[at, :-1] = reduced.diagonal, reduced.beside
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
        length = diagonals.size
        lapack.call("dptsv", length, vectors, diagonals.ravel(), besides, columns.ravel(), length)
        return np.moveaxis(columns, 0, 2)

    def restored(self, reduced: Floats) -> Floats:
        """From Q′u to u."""
        return (reduced.reshape(len(reduced), -1, reduced.shape[-1]) @ self.basis.mT).reshape(reduced.shape)
