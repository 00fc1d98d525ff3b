"""The warnings that go with a result."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from statbook_kit.errors import Remedy


class Note(NamedTuple):
    """Something about a result that its reader should know, and the options that would act on it."""

    code: str
    message: str
    remedies: Sequence[Remedy] = ()


def distinct(notes: Iterable[Note]) -> list[Note]:
    return list({note.message: note for note in notes}.values())
