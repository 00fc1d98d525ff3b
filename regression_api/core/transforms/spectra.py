"""Finding a spectrum among the features, by their names."""

import re
from collections.abc import Sequence

FEWEST_COLUMNS = 20

_NUMBER = re.compile(r"(?:(?<![^\s_])-)?\d+(?:[.,]\d+)?", re.ASCII)  # in "band-3" and "cm-1", the dash is no sign


def find_spectra(names: Sequence[str], fewest: int = FEWEST_COLUMNS) -> list[list[int]]:
    """Return the positions of each spectrum among the names of the numeric features, in the order of its axis.

    A spectrum is 20 or more columns whose names are the same but for a number, such as `nm1100`, `nm1104`, …
    JSON's objects keep no order, so the columns may come in any. The axis rises, unless they come falling.
    """
    alike = dict[str, list[int]]()
    for at, name in enumerate(names if len(names) >= fewest else ()):
        alike.setdefault(_NUMBER.sub("0", name), []).append(at)

    def place_on_axis(at: int) -> list[float]:
        return [float(number.replace(",", ".")) for number in _NUMBER.findall(names[at])]

    spectra = [(as_sent, sorted(as_sent, key=place_on_axis)) for as_sent in alike.values() if len(as_sent) >= fewest]
    return [as_sent if as_sent == rising[::-1] else rising for as_sent, rising in spectra]


def along_their_axis(names: list[str]) -> list[str]:
    """Put columns in order if they all count along one axis, however few they are."""
    whole = find_spectra(names, fewest=len(names))
    return [names[at] for at in whole[0]] if whole else names
