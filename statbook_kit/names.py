"""Matching the names of columns and levels as people type them."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from statbook_kit.errors import InputError, quote, quote_all


class Names:
    """Finds a name as it is or, failing that, apart from letter case, spacing and how accents are composed.

    An error for a name that is not there starts with `lacking` and ends with `hint`.
    """

    def __init__(self, names: Sequence[str], lacking: str = "There is no column", hint: str = "") -> None:
        self._names, self._lacking, self._hint = names, lacking, hint
        self._positions = {name: position for position, name in enumerate(names)}

    def position(self, name: str) -> int | None:
        matches = [name] if name in self._positions else self._spellings.get(fold_name(name), [])
        if len(matches) > 1:
            raise InputError(
                f"{quote(name)} could be any of {quote_all(matches)}. Write it exactly.", code="which_column"
            )
        return self._positions[matches[0]] if matches else None

    def find(self, name: str, *where: str | int) -> int:
        """Like `position`, but a name that is not there is an error at `where`."""
        if (position := self.position(name)) is not None:
            return position
        close = difflib.get_close_matches(name[:100], [each[:100] for each in self._names[:2000]], n=1)
        guess = f"Did you mean {quote(close[0])}?" if close else f"The names are {quote_all(self._names, 8)}."
        raise InputError(f"{self._lacking} {quote(name)}. {guess} {self._hint}".strip(), *where, code="unknown_column")

    def positions(self, names: Sequence[str], *where: str | int) -> list[int]:
        """Of a list of names, in which `first:last` is a range unless something has that very name."""
        if isinstance(names, str):
            raise InputError(f"{where[-1]} must be a list of names, like [{quote(names)}].", *where)
        found = list[int]()
        for index, name in enumerate(names):
            is_range = ":" in name and self.position(name) is None
            found += self._range(name, *where, index) if is_range else [self.find(name, *where, index)]
            if len(found) > 10 * len(self._names) + 1000:
                raise InputError(f"{where[-1]} names the same columns many times. Name each once.", *where)
        return found

    def _range(self, name: str, *where: str | int) -> range:
        splits = [(name[:at], name[at + 1 :]) for at, character in enumerate(name) if character == ":"]
        ends = next((ends for ends in splits if None not in map(self.position, ends)), splits[0])
        first, last = (self.find(end, *where) for end in ends)
        return range(first, last + 1) if first <= last else range(first, last - 1, -1)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings = dict[str, list[str]]()
        for name in self._positions:
            spellings.setdefault(fold_name(name), []).append(name)
        return spellings


def fold_name(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def check_distinct(names: Sequence[str], *where: str) -> None:
    if len(set(names)) < len(names):
        name, times = Counter(names).most_common(1)[0]
        raise InputError(
            f"The name {quote(name)} is used {times} times. Give each column its own name.",
            *where,
            code="repeated_name",
        )
