"""The warnings that go with a result."""

from typing import NamedTuple


class Note(NamedTuple):
    """Something about a result that its reader should know."""

    code: str
    message: str
