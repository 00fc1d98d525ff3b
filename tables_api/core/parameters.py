"""What a distribution or a table takes, and the check of what it is given."""

import math
import sys
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from statbook_kit.errors import InputError, check_choice, clip, require
from tables_api.core.tails import Numbers

INFINITE = 1e30  # JSON can't spell infinity


@dataclass(frozen=True)
class Number:
    """A numeric parameter. It is required unless it has a default."""

    name: str
    label: str
    low: float
    high: float = INFINITE
    whole: bool = False
    may_be_infinite: bool = False
    default: float | None = None
    example: float | None = None

    @property
    def rule(self) -> str:
        span = f"from {spell(self.low)} " + (f"to {spell(self.high)}" if self.high < INFINITE else "up")
        infinite = ", or infinite (inf in a query, 1e30 in JSON)" * self.may_be_infinite
        return "a whole number " * self.whole + span + infinite

    def checked(self, given: Any) -> Numbers:
        """A float or an array of them, within the range that is known to be right."""
        value = as_numbers(given, self.name)
        ordinary = (value >= self.low) & (value <= self.high) & (value < INFINITE)
        if self.whole:
            ordinary &= value == np.floor(value)
        if ordinary is True or np.all(ordinary):
            return value
        require(ordinary | ((value >= INFINITE) & self.may_be_infinite), value, self.name, f"it must be {self.rule}")
        return as_numbers(np.where(ordinary, value, math.inf), self.name)


@dataclass(frozen=True)
class Level(Number):
    """The significance levels that a distribution serves. By default, all whose half a double holds in full."""

    name: str = "alpha"
    label: str = "Significance level"
    low: float = 2 * sys.float_info.min
    high: float = 1

    @property
    def rule(self) -> str:
        return super().rule if self.high < 1 else "at least 1e-307, and below 1"

    def checked(self, given: Any, tests: int = 1) -> Numbers:
        alpha = as_numbers(given, self.name)
        check_alpha(alpha)
        served = (alpha * (1 + 1e-15) >= self.low * tests) & (alpha <= self.high * tests)  # the product rounds
        if served is not True:
            require(served, alpha, self.name, f"{'it' if tests == 1 else 'alpha/tests'} must be {self.rule}")
        return alpha


@dataclass(frozen=True)
class Choice:
    """A parameter that is one of a few words."""

    name: str
    label: str
    choices: tuple[str, ...]
    default: str

    @property
    def rule(self) -> str:
        return f"one of {', '.join(self.choices)}"

    def checked(self, given: Any) -> str:
        check_choice(given, Literal[self.choices], self.name)
        return given


Parameter = Number | Choice


def check_alpha(alpha: Numbers) -> None:
    require((alpha > 0) & (alpha < 1), alpha, "alpha", "it must be between 0 and 1 (0.05 for 5%)")


def as_numbers(given: Any, field: str) -> Numbers:
    """A float, or an array of them. Text, flags and None are refused, though numpy would convert them."""
    if isinstance(given, float):
        return float(given)
    try:
        values = np.asarray(given)
        if values.dtype.kind in "iufO" and given is not None:
            return values.astype(float, copy=False) if values.ndim else float(values)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{field} is {clip(repr(given))}, but it must be a number or an array of numbers.", field)


def spell(value: float | str) -> str:
    """A value as it is written in a query."""
    return value if isinstance(value, str) else f"{value:.12g}".replace("e+", "e")
