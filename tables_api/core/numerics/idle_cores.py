"""Sharing a long call to scipy.special among the idle cores."""

from collections.abc import Callable
from functools import wraps

import numpy as np

from statbook_kit.cores import in_parallel, in_place_of_blas_threads
from tables_api.core.numerics.numbers import Numbers


def on_idle_cores(compute: Callable[..., Numbers], piece: int = 8000) -> Callable[..., Numbers]:
    """Wrap a function that treats each entry alone, so that no answer depends on the pieces or on the load.

    Its first argument is a float or an array, and any other arrays have that shape. A `piece` should take a
    millisecond or more within scipy, or the threads would only wait for each other.
    """

    @wraps(compute)
    def shared(first: Numbers, *others: Numbers) -> Numbers:
        if isinstance(first, float) or first.size < 2 * piece:
            return compute(first, *others)
        flat = [each.reshape(-1) if isinstance(each, np.ndarray) else each for each in (first, *others)]

        def from_entry(start: int) -> Numbers:
            return compute(*(each[start : start + piece] if isinstance(each, np.ndarray) else each for each in flat))

        with in_place_of_blas_threads():
            return np.concatenate(list(in_parallel(from_entry, range(0, first.size, piece)))).reshape(first.shape)

    return shared
