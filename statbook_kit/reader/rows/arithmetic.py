"""Tests whether a row is a statistic of other rows. Arrays are columns × rows, with NaN for a missing value."""

from collections.abc import Callable

import numpy as np

from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.reader import thresholds

Statistic = Callable[[Floats], float]  # of one column's values

_POWERS_OF_TEN = 10.0 ** np.arange(9)
_AT_A_TIME = 64  # rows that are tried against one start, so that many subtotals still take linear time


def is_statistic(row: Floats, parts: Floats, statistic: Statistic) -> bool:
    """Whether most of a row's numbers, apart from zeros, are that statistic of `parts`."""
    computed = [statistic(known) if len(known := part[part == part]) else np.nan for part in parts]
    if parts.shape[1] == 1:  # neighbours are often alike, so a group of one must be repeated exactly
        return np.array_equal(row[row == row], np.array(computed)[row == row])
    return bool(2 * _agrees(row, np.array(computed)).sum() > (np.abs(row) > 0).sum())


def find_sums(values: Floats) -> list[int]:
    """Return the rows that are the sum of the rows above them, back to the top or to the last such sum.

    The first must have three or more parts, and dwarf them. Those that continue its series need only add up.
    """
    least, sizes = max(2, len(values) / 2), np.abs(values)
    three_above = np.fmax(np.fmax(sizes[:, :-3], sizes[:, 1:-2]), sizes[:, 2:-1])
    dwarfs_them = sizes[:, 3:] > thresholds.LARGER_THAN_PARTS * three_above
    rows = 3 + np.flatnonzero(dwarfs_them.sum(axis=0) >= least)
    if not len(rows):
        return []
    above = values[:, : rows[-1]]
    totals = np.add.reduceat(np.where(above == above, above, 0), [0, *rows[:-1]], axis=1).cumsum(axis=1)
    for row in rows[_agrees(values[:, rows], totals).sum(axis=0) >= least][: thresholds.ROWS_COMPARED].tolist():
        if (sizes[:, row] > thresholds.LARGER_THAN_PARTS * np.fmax.reduce(sizes[:, :row], axis=1)).sum() >= least:
            return _series_of_sums(values, row, least)
    return []


def _series_of_sums(values: Floats, first: int, least: float) -> list[int]:
    found, totals, start = [first], np.nancumsum(values, axis=1), first + 3
    while len(rows := np.arange(start, min(start + _AT_A_TIME, values.shape[1]))):
        is_sum = _agrees(values[:, rows], totals[:, rows - 1] - totals[:, found[-1], None]).sum(axis=0) >= least
        found += rows[is_sum][:1].tolist()
        start = found[-1] + 3 if is_sum.any() else start + _AT_A_TIME
    return found


def find_means(values: Floats) -> Indices:
    """Return those of the last few rows that are the mean of all the rows above them."""
    first = max(values.shape[1] - thresholds.FOOTER_ROWS, thresholds.FEWEST_SUMMARISED)
    body, stated = values[:, :first], values[:, first:]
    known, known_stated = body == body, stated == stated
    steps = np.where(known_stated, stated, 0)
    sums = body.sum(axis=1, where=known, keepdims=True) + (steps.cumsum(axis=1) - steps)
    means = sums / (known.sum(axis=1, keepdims=True) + known_stated.cumsum(axis=1) - known_stated)
    least, agrees = np.maximum(thresholds.FOOTER_SHARE * known_stated.sum(axis=0), 2), _agrees(stated, means)
    if (agrees.sum(axis=0) >= least).any():
        spread = np.ma.masked_invalid(body).std(axis=1).filled(0)[:, None]
        slack = np.maximum(_rounding(stated), thresholds.MEAN_SLACK * spread / np.sqrt(first))
        agrees &= np.abs(stated - means) <= np.minimum(slack, thresholds.NEAR_MEAN * spread)
    return first + (agrees.sum(axis=0) >= least).nonzero()[0]


def _agrees(stated: Floats, exact: Floats) -> Mask:
    """A stated number may be off by half of its last digit. A zero agrees with nothing, since it proves nothing."""
    sizes = np.abs(stated)
    tolerance = np.maximum(_rounding(stated), thresholds.LEAST_TOLERANCE * sizes)
    return np.abs(stated - exact) < np.minimum(tolerance, thresholds.MOST_TOLERANCE * sizes)


def _rounding(stated: Floats) -> Floats:
    """Return a little over half of each number's last digit."""
    shifted = stated[..., None] * _POWERS_OF_TEN
    decimals = (np.abs(shifted - shifted.round()) > 1e-6).sum(axis=-1)
    return 0.5005 * 0.1**decimals
