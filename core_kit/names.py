"""Matching the names of columns and levels as people type them."""

from collections import Counter
from collections.abc import Sequence

from propcache import cached_property

from core_kit.errors import InputError, quote, quote_all


class Names:
    """Finds a name as it is or, failing that, apart from letter case and surrounding spaces."""

    def __init__(self, names: Sequence[str]) -> None:
        self._positions = {name: position for position, name in enumerate(names)}

    def position(self, name: str) -> int | None:
        matches = [name] if name in self._positions else self._spellings.get(fold_name(name), [])
        if len(matches) > 1:
            raise InputError(f"{quote(name)} could be any of {quote_all(matches)}. Write it exactly.")
        return self._positions[matches[0]] if matches else None

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings = dict[str, list[str]]()
        for name in self._positions:
            spellings.setdefault(fold_name(name), []).append(name)
        return spellings


def fold_name(name: str) -> str:
    return name.strip().casefold()


def check_distinct(names: Sequence[str], *where: str) -> None:
    if len(set(names)) < len(names):
        name, times = Counter(names).most_common(1)[0]
        raise InputError(f"The name {quote(name)} is used {times} times. Give each column its own name.", *where)
