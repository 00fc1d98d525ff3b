"""Solving (A + λI)·u = r for many λ and a stack of symmetric matrices, from one decomposition A = Q·T·Q′ of each.

The solution is Q·(T + λI)⁻¹·Q′r, so each λ is cheap as long as T is simple. Vectors lie along the last axis.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal
from scipy.linalg.lapack import dptsv

from regression_api.core.algebra.lapack import Tridiagonal
from statbook_kit.arrays import Floats

_LARGEST_DIAGONALISED = 200  # past this size, finishing the eigendecomposition costs more than it saves


class ShiftedSystems(ABC):
    """Arrays of vectors are stack × shifts × right sides × entries."""

    smallest: Floats  # each matrix's least eigenvalue
    largest: Floats  # each matrix's greatest eigenvalue

    @abstractmethod
    def solve(self, right_sides: Floats, shifts: Floats) -> Floats:
        """Solve for each of `shifts` (stack × shifts), which may share one set of right sides.

        Each A + λI must be positive definite.
        """

    def solve_factored(self, right_sides: Floats, shifts: Floats) -> tuple[Floats | None, Floats]:
        """Return Q and Q′u if that is quicker than `solve`, and else None and u."""
        return None, self.solve(right_sides, shifts)


def decompose(matrices: Floats) -> ShiftedSystems:
    return _Diagonalised(matrices) if matrices.shape[-1] <= _LARGEST_DIAGONALISED else _Reduced(matrices)


class _Diagonalised(ShiftedSystems):
    """T holds the eigenvalues, and Q the eigenvectors."""

    def __init__(self, matrices: Floats) -> None:
        self._eigenvalues, self._axes = np.linalg.eigh(matrices)
        self.smallest, self.largest = self._eigenvalues[:, 0], self._eigenvalues[:, -1]

    def solve(self, right_sides: Floats, shifts: Floats) -> Floats:
        along_axes = self.solve_factored(right_sides, shifts)[1]
        return (along_axes.reshape(len(shifts), -1, along_axes.shape[-1]) @ self._axes.mT).reshape(along_axes.shape)

    def solve_factored(self, right_sides: Floats, shifts: Floats) -> tuple[Floats, Floats]:
        along_axes = (right_sides.reshape(len(shifts), -1, right_sides.shape[-1]) @ self._axes).reshape(
            right_sides.shape
        )
        return self._axes, along_axes / (self._eigenvalues[:, None, None] + shifts[..., None, None])


class _Reduced(ShiftedSystems):
    """T is tridiagonal. That is an eigendecomposition's first step, and takes a third of its time."""

    def __init__(self, matrices: Floats) -> None:
        self._each = [Tridiagonal(matrix) for matrix in matrices]
        self.smallest, self.largest = (self._eigenvalue(place) for place in (0, matrices.shape[-1] - 1))

    def solve(self, right_sides: Floats, shifts: Floats) -> Floats:
        solutions = np.empty((*shifts.shape, *right_sides.shape[2:]))
        for reduced, vectors, own_shifts, found in zip(self._each, right_sides, shifts, solutions, strict=True):
            found[:] = reduced.turned(vectors, back=False)
            for step, shift in enumerate(own_shifts):
                *_, solution, failed = dptsv(reduced.diagonal + shift, reduced.beside, found[step].T)
                if failed:
                    raise np.linalg.LinAlgError("A shifted matrix is not positive definite.")
                found[step] = solution.T
            found[:] = reduced.turned(found, back=True)
        return solutions

    def _eigenvalue(self, place: int) -> Floats:
        wanted = {"select": "i", "select_range": (place, place)}
        return np.array([eigvalsh_tridiagonal(each.diagonal, each.beside, **wanted)[0] for each in self._each])
