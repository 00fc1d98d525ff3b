"""The first steps of an eigendecomposition, by LAPACK routines that are called without the interpreter's lock.

numpy offers only the whole decomposition, which takes two or three times as long. scipy offers these steps, but holds
the lock, so folds could not share the cores. It exports the same routines for Cython, and ctypes releases the lock.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cython_lapack

from statbook_kit.arrays import Floats

_BLOCK = 64  # LAPACK works in blocks only if it is given this many columns of room


class Tridiagonal:
    """A symmetric matrix as Q·T·Q′, where T is 0 except on its `diagonal` and `beside` it."""

    def __init__(self, matrix: Floats) -> None:
        size = len(matrix)
        self._reflectors, self._factors = np.array(matrix.T, dtype=float, order="F"), np.empty(size - 1)  # they make Q
        self.diagonal, self.beside, work = np.empty(size), np.empty(size - 1), np.empty(_BLOCK * size)
        _checked(
            "dsytrd", b"L", size, self._reflectors, size, self.diagonal, self.beside, self._factors, work, len(work)
        )

    def turned(self, vectors: Floats, back: bool) -> Floats:
        """Return Q′v for each vector v along the last axis or, to turn them `back`, Q·v."""
        size, result = len(self.diagonal), np.array(vectors, dtype=float, order="C")
        count = result.size // size
        work, basis = np.empty(_BLOCK * (count + 2 * _BLOCK)), (self._reflectors, size, self._factors)
        _checked("dormtr", b"L", b"L", b"N" if back else b"T", size, count, *basis, result, size, work, len(work))
        return result


def leading_eigenpairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """Return the `count` largest eigenvalues in rising order, with an eigenvector in each column, as `eigh` does."""
    size, integer = len(matrix), _integer_type()
    values, vectors = np.empty(size), np.empty((size, count), order="F")
    work, integer_work = np.empty(_BLOCK * size), np.empty(10 * size, integer)
    found, support, zero = np.zeros(1, integer), np.empty(2 * count, integer), np.zeros(1)
    problem = b"V", b"I", b"L", size, np.array(matrix.T, dtype=float, order="F"), size
    wanted = zero, zero, size - count + 1, size, zero  # by index, to LAPACK's own tolerance
    results = found, values, vectors, size, support
    _checked("dsyevr", *problem, *wanted, *results, work, len(work), integer_work, len(integer_work))
    if found[0] != count:
        raise np.linalg.LinAlgError(f"dsyevr found {found[0]} of {count} eigenvalues.")
    return values[:count], vectors


@cache
def _integer_type() -> type[np.int32] | type[np.int64]:
    """Ask scipy's LAPACK for its version, and see whether it writes 32 bits or 64 for each number."""
    version = np.full((3, 2), -1, np.int32)
    _call("ilaver", *version)
    return np.int32 if version[0, 1] == -1 else np.int64


def _checked(name: str, *arguments: NDArray[Any] | int | bytes) -> None:
    """Call a routine whose last argument is LAPACK's `info`, which is added here."""
    _call(name, *arguments, info := np.zeros(1, _integer_type()))
    if info[0]:
        raise np.linalg.LinAlgError(f"{name} failed with info = {info[0]}.")


def _call(name: str, *arguments: NDArray[Any] | int | bytes) -> None:
    """Pass each argument by reference, as Fortran wants."""
    kept = [np.array(each, _integer_type()) if isinstance(each, int) else each for each in arguments]
    _routine(name)(*(each if isinstance(each, bytes) else ctypes.c_void_p(each.ctypes.data) for each in kept))


@cache
def _routine(name: str) -> Any:
    capsule, python = cython_lapack.__pyx_capi__[name], ctypes.pythonapi
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", python))
    address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", python))
    return ctypes.CFUNCTYPE(None)(address_of(capsule, name_of(capsule)))
