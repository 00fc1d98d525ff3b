"""The one error that the numerical code raises."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

QUOTE_LENGTH = 80


class InputError(ValueError):
    """The input is invalid, or asks for something impossible.

    The message gives the cause and the remedy. `where` is the path to the argument at fault, such as `("x", 2, 1)`.
    """

    def __init__(self, message: str, *where: str | int) -> None:
        super().__init__(message)
        self.where = where


def quote(text: str) -> str:
    """A user's name or cell, short enough for a message."""
    return f"'{text}'" if len(text) <= QUOTE_LENGTH else f"'{text[: QUOTE_LENGTH - 1]}…'"


def quote_all(names: Iterable[str], most: int = 20) -> str:
    rest = iter(names)
    listed = ", ".join(map(quote, islice(rest, most)))
    unlisted = sum(1 for _ in rest)
    return f"{listed} and {unlisted} more" if unlisted else listed


def require(valid: ArrayLike, values: ArrayLike, field: str, rule: str) -> None:
    """Refuse the first of `values` that is not `valid`."""
    if valid is True or np.all(valid):
        return
    index = np.unravel_index(np.argmin(valid), np.shape(valid))
    place = "".join(f"[{step}]" for step in index) if np.size(valid) > 1 else ""
    raise InputError(f"{field}{place} is {np.asarray(values)[index]}, but {rule}.", field, *map(int, index))


def refuse_given(reason: str, *where: str, **options: object) -> None:
    """Refuse the first of `options` that was given, so that none is silently ignored."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name} does not apply {reason}. Leave it out.", *where, name)
