"""Calling LAPACK without holding the interpreter's lock, so that folds can run on several cores.

scipy.linalg.lapack holds it for the routines that matter here. The same routines are exported for Cython, and ctypes
releases the lock around a call.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cython_lapack

Argument = NDArray[np.float64] | int | bytes


def call(name: str, *arguments: Argument) -> None:
    """The arguments are LAPACK's own, up to its `info`. Arrays are in Fortran's order, and may be overwritten."""
    info = ctypes.c_int()
    _routine(name)(*map(_reference, arguments), ctypes.byref(info))
    if info.value:
        raise np.linalg.LinAlgError(f"{name} failed with info = {info.value}")


def _reference(argument: Argument) -> Any:
    if isinstance(argument, np.ndarray):
        assert argument.dtype == float
        assert argument.flags.f_contiguous
        return ctypes.c_void_p(argument.ctypes.data)
    return argument if isinstance(argument, bytes) else ctypes.byref(ctypes.c_int(argument))


@cache
def _routine(name: str) -> Any:
    capsule, python = cython_lapack.__pyx_capi__[name], ctypes.pythonapi
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", python))
    address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", python))
    return ctypes.CFUNCTYPE(None)(address_of(capsule, name_of(capsule)))
