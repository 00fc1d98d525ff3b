"""Arithmetic that serves a single float and an array alike.

numpy takes a microsecond or more for each step on one number, so a single look-up stays with Python's floats.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Numbers: TypeAlias = Any  # a float or an array of them


def pick(condition: Numbers, if_true: Numbers, if_false: Numbers) -> Numbers:
    """Choose as `np.where` does, but leave single values as they are."""
    if isinstance(condition, np.ndarray):
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


def replaced(values: Numbers, where: Numbers, compute: Callable[..., Numbers], *arguments: Numbers) -> Numbers:
    """Replace some values by `compute` of their arguments, which have the same shape. An array is changed in place."""
    if not isinstance(values, np.ndarray):
        return float(compute(*arguments)) if where else values
    if where.any():
        values[where] = compute(*(argument[where] for argument in arguments))
    return values


def on_arrays(compute: Callable[..., Numbers]) -> Callable[..., Numbers]:
    """Let a function of flat arrays take floats too."""
    return lambda *each: compute(*np.array(each)[:, None])[0] if isinstance(each[0], float) else compute(*each)


def at_most(values: Numbers, limit: float) -> Numbers:
    return np.minimum(values, limit) if isinstance(values, np.ndarray) else min(values, limit)


def is_whole(values: Numbers) -> Numbers:
    return values.is_integer() if isinstance(values, float) else values == np.floor(values)


def smaller(first: Numbers, second: Numbers) -> Numbers:
    return pick(first < second, first, second)


def ratio_or_infinity(numerator: Numbers, denominator: Numbers) -> Numbers:
    """Divide by a number that should be positive, but may have been rounded to 0 or less."""
    is_inside = denominator > 0
    return pick(is_inside, numerator / pick(is_inside, denominator, 1.0), np.inf)
