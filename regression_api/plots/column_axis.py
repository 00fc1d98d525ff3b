"""Whether the features lie along an axis, as a spectrum's do, so that a line may be drawn through them."""

import re
from itertools import groupby
from typing import NamedTuple

import numpy as np

from regression_api.core.algebra.numerics import norms
from regression_api.core.dataset import Dataset
from statbook_kit.arrays import Floats, Indices

MOST_LISTED = 20  # up to this many features, a plot names each

_NUMBERED = re.compile(r"(?<![\d.,])([.,]?)(\d{1,15}(?:[.,]\d{1,20})?)(\D*)$")
_LEAST_SHARE = 0.75  # of the features, that the axis must hold
_ROWS_PROBED = 200
_GAP = 5  # times the usual step
_MOST_POINTS = 1000


class ColumnAxis(NamedTuple):
    features: Indices  # in rising order of place
    places: Floats
    title: str

    def line(self, values: Floats) -> tuple[Floats, Floats]:
        """Through a value for each of the data's features, broken where a band was left out."""
        places, values = self.places, values[self.features]
        steps = np.diff(places)
        after_gaps = np.flatnonzero(steps > _GAP * np.median(steps)) + 1
        if len(places) > _MOST_POINTS:  # the lowest and highest of each stretch look the same as all of them
            starts = np.linspace(0, len(places), _MOST_POINTS // 2, endpoint=False).astype(int)
            after_gaps = after_gaps[np.argsort(-steps[after_gaps - 1])[:_MOST_POINTS]]
            starts = np.union1d(starts, after_gaps)
            extremes = np.column_stack([np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)])
            places, values = np.repeat(places[starts], 2), extremes.ravel()
            after_gaps = 2 * np.searchsorted(starts, after_gaps)
        return np.insert(places, after_gaps, np.nan), np.insert(values, after_gaps, np.nan)


def column_axis(data: Dataset) -> ColumnAxis | None:
    """Many features whose names differ only in a number, which measures something or orders columns that are alike."""
    parts = list(map(_split, data.feature_names))
    runs = [list(run) for _, run in groupby(range(len(parts)), key=lambda feature: parts[feature][0])]
    run = np.array(max(runs, key=len))
    pattern = parts[run[0]][0]
    if pattern is None or len(run) <= MOST_LISTED or len(run) < _LEAST_SHARE * len(parts):
        return None
    numbers = np.array([parts[feature][1] for feature in run])
    order = np.argsort(numbers, kind="stable")
    features, places = run[order], numbers[order]
    steps = np.diff(places)
    only_counts = places[0] <= 1 and np.median(steps) == 1
    even = np.mean(np.abs(steps - np.median(steps)) < 0.2 * np.median(steps)) > 0.9
    if not (steps > 0).all() or not ((even and not only_counts) or _neighbours_are_alike(data, features)):
        return None
    return ColumnAxis(features, places, f"{data.feature_names[features[0]]} to {data.feature_names[features[-1]]}")


def _split(name: str) -> tuple[tuple[str, str] | None, float]:
    """The text round a name's last number, and that number. A dummy variable's is a code, and has no place."""
    found = _NUMBERED.search(name)
    if not found or "=" in name:
        return None, 0.0
    return (name[: found.end(1)], found[3]), float(found[2].replace(",", "."))


@np.errstate(all="ignore")
def _neighbours_are_alike(data: Dataset, features: Indices) -> bool:
    """Each column is more like the next than like one far off, which columns with a common factor are not."""
    rows = data.sample.rows[:: max(data.sample.n // _ROWS_PROBED, 1)][:, features]
    rows = rows - rows.mean(axis=0)
    rows = np.nan_to_num(rows / norms(rows))
    near, far = (np.median(norms(rows[:, lag:] - rows[:, :-lag])) for lag in (1, len(features) // 3))
    return bool(near < 0.7 * far)
