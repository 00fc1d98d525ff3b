"""Finding a spectrum among the features, by their names."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from statbook_kit.arrays import Floats

FEWEST_COLUMNS = 20

_NUMBER = re.compile(r"(?:(?<![^\s_])-)?\d+(?:[.,]\d+)?", re.ASCII)  # in "band-3" and "cm-1", the dash is no sign


def find_spectra(names: Sequence[str]) -> list[range]:
    """Return the positions of each spectrum among the names of the numeric features.

    A spectrum is 20 or more neighbouring columns whose names are the same but for a number that rises or falls, such
    as `nm1100`, `nm1104`, … or `4000 cm-1`, `3998 cm-1`, …
    """
    if len(names) < FEWEST_COLUMNS:
        return []
    spectra, start = list[range](), 0
    for pattern, alike in groupby(_NUMBER.sub("0", name) for name in names):
        count = len(list(alike))
        if count >= FEWEST_COLUMNS and "0" in pattern:
            written = _NUMBER.findall("\n".join(names[start : start + count]).replace(",", "."))
            numbers = np.array(written, dtype=float).reshape(count, -1)
            spectra += [range(start + first, start + stop) for first, stop in _runs_one_way(numbers)]
        start += count
    return spectra


@np.errstate(invalid="ignore")
def _runs_one_way(numbers: Floats) -> Iterator[tuple[int, int]]:
    """Yield the ends of each long run of rows that only rise or only fall, going by the first number that changes."""
    steps = np.diff(numbers, axis=0)
    directions = np.sign(steps[np.arange(len(steps)), (steps != 0).argmax(axis=1)])
    turns = (np.flatnonzero(directions[1:] != directions[:-1]) + 1).tolist()
    taken = 0
    for first, last in zip([0, *turns], [*turns, len(steps)], strict=True):
        if abs(directions[first]) == 1 and last + 1 - max(first, taken) >= FEWEST_COLUMNS:
            yield max(first, taken), last + 1
            taken = last + 1
