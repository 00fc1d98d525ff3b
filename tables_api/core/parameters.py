"""What a distribution or a table takes, and the check of what it is given."""

import math
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from statbook_kit.errors import InputError, clip, require
from statbook_kit.names import choose_name
from tables_api.core.numerics.numbers import Numbers, is_whole, pick

INFINITE = 1e30  # JSON can't spell infinity


@dataclass(frozen=True)
class Number:
    """A numeric parameter. It is required unless it has a default, or `is_optional`."""

    name: str
    label: str
    low: float
    high: float = INFINITE
    whole: bool = False
    may_be_infinite: bool = False
    default: float | None = None
    example: float | None = None
    is_optional: bool = False

    @property
    def rule(self) -> str:
        if self.low == -math.inf:
            return "any number"
        span = f"from {spell(self.low)} " + (f"to {spell(self.high)}" if self.high < INFINITE else "up")
        infinite = ", or inf" * self.may_be_infinite
        return "a whole number " * self.whole + span + infinite

    def checked(self, given: Any) -> Numbers:
        """Return a float or an array of them, within the range that is known to be right."""
        value = as_numbers(given, self.name)
        is_of_its_kind = value >= min(self.low, 0)
        if self.whole:
            is_of_its_kind &= is_whole(value)
        is_ordinary = is_of_its_kind & (value >= self.low) & (value <= self.high) & (value < INFINITE)
        if is_ordinary is True or np.all(is_ordinary):
            return value
        is_infinite, rule = (value >= INFINITE) & self.may_be_infinite, f"it must be {self.rule}"
        require(is_of_its_kind | is_infinite, value, self.name, rule)
        require(is_ordinary | is_infinite, value, self.name, rule, "outside_known_range")
        return pick(is_infinite, math.inf, value)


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
        served = (alpha >= self.low * tests * (1 - 1e-15)) & (alpha <= self.high * tests)  # the product rounds
        if served is not True:
            rule = f"{'it' if tests == 1 else 'alpha/tests'} must be {self.rule}"
            rule += " (0.05 for a level of 5%, or for 95% confidence)" if self.high <= 0.5 else ""
            require(served, alpha, self.name, rule, "outside_known_range")
        return alpha


@dataclass(frozen=True)
class Choice:
    """A parameter that is one of a few words."""

    name: str
    label: str
    choices: tuple[str, ...]
    default: str
    is_optional = False

    @property
    def rule(self) -> str:
        return f"one of {', '.join(self.choices)}"

    def checked(self, given: Any) -> str:
        if isinstance(given, str) and given in self.choices:
            return given
        return choose_name(given, self.choices, {}, self.name)


Parameter = Number | Choice


def checked_parameters(taken: Collection[Parameter], given: dict[str, Any], subject: str) -> dict[str, Any]:
    """Check each parameter that `subject` takes, and fill in its default. This empties `given`."""
    checked: dict[str, Any] = {}
    lacking = []
    for parameter in taken:
        if (value := given.pop(parameter.name, None)) is not None:
            checked[parameter.name] = parameter.checked(value)
        elif (default := parameter.default) is not None or parameter.is_optional:
            checked[parameter.name] = float(default) if isinstance(default, int) else default
        else:
            lacking.append(parameter)
    if given:
        refuse_others(given, subject, taken, lacking)
    if lacking:
        raise InputError(f"T{subject[1:]} needs {named(lacking)}.", lacking[0].name)
    return checked


def single(value: Numbers, field: str) -> Numbers:
    if isinstance(value, np.ndarray):
        raise InputError(f"{field} must be one number, not an array.", field)
    return value


def named(parameters: Iterable[Parameter]) -> str:
    """List parameters for a message, each with what it means."""
    return " and ".join(f"{each.name} ({each.label[0].lower()}{each.label[1:]})" for each in parameters)


def described(parameter: Parameter) -> str:
    default = "" if parameter.default is None else f"; default {spell(parameter.default)}"
    in_json = " (1e30 in JSON)" * (isinstance(parameter, Number) and parameter.may_be_infinite)
    return f"{parameter.label}, {parameter.rule}{in_json}{default}"


def refuse_others(
    others: dict[str, Any], subject: str, taken: Collection[Parameter], lacking: Collection[Parameter] = ()
) -> None:
    """Refuse the first of `others` that was given. It probably stands for one of the subject's own, so name those."""
    for name, value in others.items():
        if value is not None:
            instead = f"needs {named(lacking)}" if lacking else f"takes {named(taken) or 'no parameters'}"
            raise InputError(f"{clip(name)} does not apply to {subject}, which {instead}.", name, code="not_applicable")


def check_alpha(alpha: Numbers) -> None:
    require((alpha > 0) & (alpha < 1), alpha, "alpha", "it must be between 0 and 1 (0.05 for 5%)")


def as_numbers(given: Any, field: str) -> Numbers:
    """Return a float, or an array of them. Text, flags and None are refused, though numpy would convert them."""
    if isinstance(given, float) or (type(given) is int and abs(given) < INFINITE):
        return float(given)
    try:
        values = np.asarray(given)
        if values.dtype.kind in "iufO" and given is not None:
            return values.astype(float, copy=False) if values.ndim else float(values)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{field} is {clip(repr(given))}, but it must be a number or an array of numbers.", field)


def spell(value: float | str) -> str:
    """Write a value as it is written in a query."""
    return value if isinstance(value, str) else f"{value:.12g}".replace("e+", "e")
