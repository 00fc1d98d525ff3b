"""A symmetric matrix's few leading eigenpairs, found without holding the interpreter's lock.

numpy finds only all of them, which takes twice as long. scipy's `eigh` finds a few, but it holds the lock, so folds
could not share the cores. scipy exports the same LAPACK routine for Cython, and ctypes releases the lock around a call.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cython_lapack

from statbook_kit.arrays import Floats


def leading_eigenpairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """Return the `count` largest eigenvalues in rising order, with an eigenvector in each column, as `eigh` does."""
    size, integer = len(matrix), _integer_type()
    values, vectors = np.empty(size), np.empty((size, count), order="F")
    work, integer_work = np.empty(64 * size), np.empty(10 * size, integer)
    found, info, support, zero = np.zeros(1, integer), np.zeros(1, integer), np.empty(2 * count, integer), np.zeros(1)
    problem = b"V", b"I", b"L", size, np.array(matrix.T, dtype=float, order="F"), size
    wanted = zero, zero, size - count + 1, size, zero  # by index, to LAPACK's own tolerance
    results = found, values, vectors, size, support
    _call("dsyevr", *problem, *wanted, *results, work, len(work), integer_work, len(integer_work), info)
    if info[0] or found[0] != count:
        raise np.linalg.LinAlgError(f"dsyevr found {found[0]} of {count} eigenvalues, with info = {info[0]}.")
    return values[:count], vectors


@cache
def _integer_type() -> type[np.int32] | type[np.int64]:
    """Ask scipy's LAPACK for its version, and see whether it writes 32 bits or 64 for each number."""
    version = np.full((3, 2), -1, np.int32)
    _call("ilaver", *version)
    return np.int32 if version[0, 1] == -1 else np.int64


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
