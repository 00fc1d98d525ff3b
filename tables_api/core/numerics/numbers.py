"""Arithmetic that serves a single float and an array alike.

numpy takes a microsecond or more for each step on one number, so a single look-up stays with Python's floats.
"""

from typing import Any, TypeAlias

import numpy as np

Numbers: TypeAlias = Any  # a float or an array of them


def pick(condition: Numbers, if_true: Numbers, if_false: Numbers) -> Numbers:
    """Choose as `np.where` does, but leave single values as they are."""
    if isinstance(condition, np.ndarray):
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


def at_most(values: Numbers, limit: float) -> Numbers:
    return np.minimum(values, limit) if isinstance(values, np.ndarray) else min(values, limit)


def smaller(first: Numbers, second: Numbers) -> Numbers:
    return pick(first < second, first, second)
