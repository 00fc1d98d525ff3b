"""What a look-up returns."""

from typing import Any, Literal, NamedTuple

import numpy as np

from statbook_kit.errors import InputError, Remedy
from tables_api.core.numerics.numbers import Numbers

Tail = Literal["two-sided", "upper", "lower"]


class _CriticalValue(NamedTuple):
    value: Numbers
    lower: Numbers
    tail: Tail


class CriticalValue(_CriticalValue):
    """A critical value unpacks as (value, lower, tail).

    `lower` is None unless there are two values. Where a count has only one of the two, the other is NaN.
    """

    bounds: tuple[Numbers, Numbers] | None = None  # if the value is known only to lie between two

    def __repr__(self) -> str:
        return _with_attributes(super().__repr__(), self)


class _PValue(NamedTuple):
    p: Numbers
    log10_p: Numbers  # −inf where p is exactly 0
    tail: Tail


class PValue(_PValue):
    """A p-value unpacks as (p, log10_p, tail). Where `p_is_bound` is true, the true p-value is beyond `p`."""

    p_is_bound: Any = False
    bounds: tuple[Numbers, Numbers] | None = None

    def __repr__(self) -> str:
        return _with_attributes(super().__repr__(), self)


def number_alone(answer: CriticalValue | PValue) -> str:
    """Write an answer's first number in full, for a program that reads nothing else."""
    if np.isnan(answer[0]):
        detail = f"No count is high enough to reject, so there is only a lower critical value, {answer[1]:g}."
        remedy = Remedy("Test the lower tail alone", {"tail": "lower"})
        raise InputError(detail, "tail", code="no_such_value", remedies=[remedy])
    return repr(float(answer[0])).removesuffix(".0")


def _with_attributes(text: str, answer: CriticalValue | PValue) -> str:
    return text[:-1] + "".join(f", {name}={value!r}" for name, value in vars(answer).items() if np.any(value)) + ")"
