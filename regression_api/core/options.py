"""How an option is declared once, for the core, the HTTP requests and the estimators.

A group of options is a dataclass whose fields are annotated with an `Option`. A request's schema and an estimator both
inherit from that dataclass, so each has the same names, types, defaults, bounds and descriptions.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache, partial
from inspect import get_annotations
from numbers import Real
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from statbook_kit.errors import InputError, check_choice, checked_flag, clip
from statbook_kit.times import DateOrder

Group = TypeVar("Group")
Check = Callable[[Any, tuple[str, ...]], Any]  # takes a value and its place in the request, and returns the value


@dataclass(frozen=True)
class Option:
    """What an option means and, for a number, its bounds. `least` and `most` are allowed values; the others are not."""

    meaning: str
    least: float | None = None
    above: float | None = None
    most: float | None = None
    below: float | None = None

    def checked_number(self, value: Any, where: tuple[str, ...], whole: bool = False) -> Any:
        """Return `value` as an int or a float, or refuse it if it is not a number within the bounds."""
        if isinstance(value, Real) and not isinstance(value, bool) and self._allows(value, whole):
            return int(value) if whole else float(value)  # type: ignore[call-overload]
        bounds = {"at least": self.least, "above": self.above, "at most": self.most, "below": self.below}
        rule = " and ".join(f"{words} {bound:,.10g}" for words, bound in bounds.items() if bound is not None)
        kind = f"a {'whole ' * whole}number that is {rule}"
        raise InputError(f"{'.'.join(where)} is {clip(repr(value))}, but it must be {kind}.", *where)

    def _allows(self, value: Any, whole: bool) -> bool:
        return (
            abs(value) <= 1e308
            and (not whole or value == math.floor(value))
            and (self.least is None or value >= self.least)
            and (self.above is None or value > self.above)
            and (self.most is None or value <= self.most)
            and (self.below is None or value < self.below)
        )


Standardize = Annotated[
    bool,
    Option(
        "Whether to divide each centred feature by its standard deviation. PLS then scales the responses too. "
        "Coefficients stay in the data's units. Spectra usually do better without it."
    ),
]
Intercept = Annotated[
    bool,
    Option("Whether the model has an intercept. Without one, nothing is centred, and scales are root mean squares."),
]


@dataclass(kw_only=True, eq=False)
class TimeOptions:
    time_column: Annotated[
        str | None,
        Option(
            "The column that says when each row was observed: dates, or numbers, which run by value. The default "
            "folds then run forward, and `hac` errors and Durbin–Watson go by it. By default the table's dates serve."
        ),
    ] = None
    entity_column: Annotated[str | None, Option("The column that says whose row it is, in a panel.")] = None
    date_order: Annotated[
        DateOrder | None, Option("Whether dates such as 01/02/03 start with the day, the month or the year.")
    ] = None


@cache
def options_of(group: type) -> dict[str, Option]:
    """Return the declaration of each option that a class has or inherits."""
    hints = (item for base in reversed(group.__mro__) for item in get_annotations(base).items())
    return {name: mark for name, hint in hints for mark in getattr(hint, "__metadata__", ()) if type(mark) is Option}


def checked(group: type[Group], given: Group, *where: str) -> Group:
    """Return a copy of `given` with plain values, or refuse the first option that breaks its declaration."""
    return group(**changed_values(group, given, *where))


def values_of(group: type, holder: object) -> dict[str, Any]:
    """Return, by name, the options of `group` that a request or an estimator holds."""
    return {name: value for name, default, _ in _checks_of(group) if (value := getattr(holder, name)) is not default}


def changed_values(group: type, given: object, *where: str) -> dict[str, Any]:
    """Return, by name, the checked value of each option of `group` that `given` does not leave at its default."""
    return {
        name: check(value, (*where, name))
        for name, default, check in _checks_of(group)
        if (value := getattr(given, name)) is not default
    }


@cache
def _checks_of(group: type) -> list[tuple[str, Any, Check]]:
    return [(field.name, field.default, _check_for(field.type)) for field in fields(group)]


def _check_for(hint: Any) -> Check:
    """Flags, numbers and choices are checked here. Lists and arrays are checked where they are used."""
    kind, *marks = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    if get_origin(kind) in (Union, UnionType) and len(get_args(kind)) == 2:
        kind = get_args(kind)[0]  # without the None that stands for an option left out
    if kind is bool:
        return checked_flag
    if kind in (int, float):
        return partial(marks[0].checked_number, whole=kind is int)
    if get_origin(kind) is Literal:
        return partial(_checked_choice, kind)
    return lambda value, where: value


def _checked_choice(choices: Any, value: object, where: tuple[str, ...]) -> object:
    check_choice(str(value), choices, *where)
    return value
