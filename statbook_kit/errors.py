"""The one error that the numerical code raises, and the checks that raise it."""

import math
from collections.abc import Iterable, Mapping
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from statbook_kit.arrays import LARGEST_COUNT
from statbook_kit.codes import ErrorCode

QUOTE_LENGTH = 80


class Remedy(NamedTuple):
    """One sensible reading of a request that was refused.

    The same request with `fields` laid over its own gets past the error, so each field holds its whole new value.
    """

    description: str
    fields: dict[str, Any]


class InputError(ValueError):
    """The input is invalid, or asks for something impossible.

    The message gives the cause and what to change. `where` is the path to the argument at fault, such as `("x", 2, 1)`.
    `code` is a stable name for the kind of error, and `remedies` are the changes of options that would mend it.
    """

    def __init__(
        self, message: str, *where: str | int, code: ErrorCode = "invalid_request", remedies: Iterable[Remedy] = ()
    ) -> None:
        super().__init__(message)
        self.where = where
        self.code = code
        self.remedies = list(remedies)


def clip(text: str) -> str:
    """Shorten a user's name or cell, so that it suits a message."""
    return text if len(text) <= QUOTE_LENGTH else text[: QUOTE_LENGTH - 1] + "…"


def quote(text: str) -> str:
    return f"'{clip(text)}'"


def quote_all(names: Iterable[str], most: int = 20) -> str:
    every = list(names)
    return listed(map(quote, every), len(every), most)


def listed(items: Iterable[str], total: int, most: int = 8) -> str:
    """Join the first few of `total` items, and count the rest."""
    return ", ".join(islice(items, most)) + (f" and {total - most:,} more" if total > most else "")


def require(valid: ArrayLike, values: ArrayLike, field: str, rule: str, code: ErrorCode = "invalid_request") -> None:
    """Refuse the first of `values` that is not `valid`."""
    if valid is True or np.all(valid):
        return
    index = np.unravel_index(np.argmin(valid), np.shape(valid))
    place = "".join(f"[{step}]" for step in index) if np.size(valid) > 1 else ""
    raise InputError(f"{field}{place} is {np.asarray(values)[index]}, but {rule}.", field, *map(int, index), code=code)


def refuse_given(reason: str, *where: str, **options: object) -> None:
    """Refuse any of `options` that was given, so that none is silently ignored. In a remedy, None takes one away."""
    if given := [name for name, value in options.items() if value is not None]:
        remedies = [] if where else [Remedy(f"Leave out {' and '.join(given)}", dict.fromkeys(given))]
        detail = f"{given[0]} does not apply {reason}. Leave it out."
        raise InputError(detail, *where, given[0], code="not_applicable", remedies=remedies)


def check_choice(value: object, choices: Any, *where: str) -> None:
    """`choices` is a `Literal`, and `where` ends in the option's name. None, for an option left out, passes."""
    if value is not None and not (isinstance(value, str) and value in get_args(choices)):
        known = ", ".join(get_args(choices))
        raise InputError(f"{'.'.join(where)} is {quote(str(value))}, but it must be one of {known}.", *where)


def checked_count(value: Any, *where: str, least: int = 0, most: int = LARGEST_COUNT) -> Any:
    """A whole number in range, as an int. None, for an option left out, passes."""
    if value is None:
        return None
    if not (_is_number(value) and least <= value <= most and value == math.floor(value)):
        rule = f"a whole number from {least}" + (f" to {most:,}" if most < LARGEST_COUNT else " up")
        raise InputError(f"{'.'.join(where)} is {clip(repr(value))}, but it must be {rule}.", *where)
    return int(value)


def check_number(value: Any, field: str, above: float, at_most: float = 1e300) -> None:
    """None, for an option left out, passes."""
    if value is not None and not (_is_number(value) and above < value <= at_most):
        rule = f"a number above {above:g}" + (f" and at most {at_most:g}" if at_most < 1e300 else "")
        raise InputError(f"{field} is {clip(repr(value))}, but it must be {rule}.", field)


def checked_flag(value: object, where: tuple[str, ...]) -> bool:
    """Text such as "false" would otherwise count as true."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{'.'.join(where)} is {clip(repr(value))}, but it must be True or False.", *where)
    return bool(value)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def numbers_in(values: ArrayLike, *where: str) -> NDArray[np.float64]:
    """Convert to an array of doubles. numpy alone would drop the imaginary parts of complex numbers."""
    try:
        if not np.iscomplexobj(array := np.asarray(values)):
            return array.astype(float, copy=False)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{'.'.join(where)} must hold only real numbers, with as many in every row.", *where)


def check_list(values: object, field: str) -> None:
    """A string or a dict would otherwise be taken apart, letter by letter or key by key."""
    if isinstance(values, str | Mapping):
        raise InputError(f"{field} must be a list. Put one item in brackets too: [{clip(repr(values))}].", field)
