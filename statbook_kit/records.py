"""Many JSON objects, kept without a dict for each, which would take several times the memory of their values."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

Keys = tuple[str, ...]


class Records:
    """Read in order, `values` goes with the keys of one record after another."""

    def __init__(self, records: Iterable[dict[str, Any]] = ()) -> None:
        self.values = list[Any]()
        self.keys = list[Keys]()  # of each record
        self.distinct_keys = dict[Keys, Keys]()  # so that records with the same keys share one tuple
        self.extend(list(records))

    def extend(self, records: list[dict[str, Any]]) -> None:
        keys = list(map(tuple, records))
        self.keys += map(self.distinct_keys.setdefault, keys, keys)
        self.values += chain.from_iterable(map(dict.values, records))

    def __len__(self) -> int:
        return len(self.keys)
