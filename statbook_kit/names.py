"""Matching the names of columns, levels, distributions and methods as people type them."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

from statbook_kit.errors import InputError, Remedy, quote, quote_all

Known = TypeVar("Known", bound=str)
FieldsWith = Callable[[str], dict[str, Any]]  # gives a remedy's fields, with another name in place of the one at fault


class Names:
    """Finds a name as it is or, failing that, apart from letter case, spacing and how accents are composed.

    An error for a name that is not there starts with `lacking` and ends with `hint`.
    """

    def __init__(self, names: Sequence[str], lacking: str = "There is no column", hint: str = "") -> None:
        self._names, self._lacking, self._hint = names, lacking, hint
        self._positions = dict(zip(names, range(len(names)), strict=True))

    def position(self, name: str) -> int | None:
        return self._only_match(name, (), None)

    def find(self, name: str, *where: str | int, fields_with: FieldsWith | None = None) -> int:
        """Return the position of a name. One that is not there is an error at `where`."""
        if (position := self._only_match(name, where, fields_with)) is not None:
            return position
        by_start = {each[:100]: each for each in self._names[:2000]}
        close = [by_start[start] for start in difflib.get_close_matches(name[:100], by_start, n=1)]
        guess = f"Did you mean {quote(close[0])}?" if close else f"The names are {quote_all(self._names, 8)}."
        detail = f"{self._lacking} {quote(name)}. {guess} {self._hint}".strip()
        raise InputError(detail, *where, code="unknown_column", remedies=_use_each(close, fields_with))

    def _only_match(self, name: str, where: tuple[str | int, ...], fields_with: FieldsWith | None) -> int | None:
        matches = [name] if name in self._positions else self._spellings.get(fold_name(name), [])
        if len(matches) > 1:
            detail = f"{quote(name)} could be any of {quote_all(matches)}. Write it exactly."
            raise InputError(detail, *where, code="which_column", remedies=_use_each(matches, fields_with))
        return self._positions[matches[0]] if matches else None

    def positions(self, names: Sequence[str], *where: str | int) -> list[int]:
        """Return the positions of several names. `first:last` is a range, unless something has that very name."""
        if isinstance(names, str):
            raise InputError(f"{where[-1]} must be a list of names, like [{quote(names)}].", *where)
        found = list[int]()

        def fields_with(index: int, other: str) -> dict[str, Any]:
            return {str(where[0]): [*names[:index], other, *names[index + 1 :]]}

        for index, name in enumerate(names):
            if ":" in name and self.position(name) is None:
                found += self._range(name, *where, index)
            else:
                mended = partial(fields_with, index) if len(where) == 1 else None
                found.append(self.find(name, *where, index, fields_with=mended))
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


def _use_each(names: Sequence[str], fields_with: FieldsWith | None) -> list[Remedy]:
    return [Remedy(f"Use {quote(name)}", fields_with(name)) for name in names[:20]] if fields_with else []


def choose_name(given: object, known: Collection[Known], aliases: Mapping[str, Known], *where: str | int) -> Known:
    """Return the one of our `known` names that is `given`, in any letter case. Ours are all in lower case.

    `aliases` maps other names in common use to ours. Those are refused too, but the error suggests the right name.
    """
    typed = fold_name(given) if isinstance(given, str) else ""
    for name in known:
        if name == typed:
            return name
    suggestions = {_letters_of(alias): name for alias, name in aliases.items() if name in known}
    suggestions |= {_letters_of(name): name for name in known}
    field = ".".join(step for step in where if isinstance(step, str))
    detail = f"{field} is {quote(str(given))}, which is not a known name."
    remedies = []
    if close := difflib.get_close_matches(_letters_of(typed[:100]), suggestions, n=1, cutoff=0.75):
        meant = suggestions[close[0]]
        detail += f" Did you mean {meant}?"
        remedies = [Remedy(f"Use {meant}", {field: meant})] if len(where) == 1 else []
    raise InputError(f"{detail} The choices are {', '.join(known)}.", *where, code="unknown_name", remedies=remedies)


def _letters_of(name: str) -> str:
    return "".join(filter(str.isalnum, name))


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
