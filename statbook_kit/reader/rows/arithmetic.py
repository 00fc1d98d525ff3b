"""Tests whether a row is a statistic of other rows. Arrays are columns × rows, with NaN for a missing value."""

from collections.abc import Callable

import numpy as np

from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.reader import thresholds

Statistic = Callable[[Floats], float]  # of one column's values

_POWERS_OF_TEN = 10.0 ** np.arange(9)
_AT_A_TIME = 256  # rows that are tried against one start, so that many subtotals still take linear time


def is_statistic(row: Floats, parts: Floats, statistic: Statistic) -> bool:
    """Whether most of a row's numbers, apart from zeros, are that statistic of `parts`."""
    computed = [statistic(known) if len(known := part[part == part]) else np.nan for part in parts]
    if parts.shape[1] == 1:  # neighbours are often alike, so a group of one must be repeated exactly
        return np.array_equal(row[row == row], np.array(computed)[row == row])
    return bool(2 * _agrees(row, np.array(computed)).sum() > (np.abs(row) > 0).sum())


def find_sums(values: Floats) -> list[int]:
    """Return the rows that are the sum of three or more rows above them, back to the top or to the last such sum."""
    least, sizes = max(2, len(values) / 2), np.abs(values)
    if values.shape[1] < 4:
        return []
    three_above = np.fmax(np.fmax(sizes[:, :-3], sizes[:, 1:-2]), sizes[:, 2:-1])
    rows = ((sizes[:, 3:] > thresholds.LARGER_THAN_PARTS * three_above).sum(axis=0) >= least).nonzero()[0] + 3
    if not len(rows):
        return []
    totals = np.zeros((len(values), values.shape[1] + 1))
    np.nancumsum(values, axis=1, out=totals[:, 1:])
    found, start = list[int](), 0

    def dwarfs_its_parts(row: int) -> bool:
        largest = np.fmax.reduce(sizes[:, start:row], axis=1)
        return bool((sizes[:, row] > thresholds.LARGER_THAN_PARTS * largest).sum() >= least)

    while len(tried := rows[:_AT_A_TIME]):
        is_sum = _agrees(values[:, tried], totals[:, tried] - totals[:, start, None]).sum(axis=0) >= least
        if row := next(filter(dwarfs_its_parts, tried[is_sum & (tried >= start + 3)].tolist()), None):
            found.append(row)
            start = row + 1
        rows = rows[rows.searchsorted(row or tried[-1], side="right") :]
    return found


def find_footer(values: Floats) -> Indices:
    """Return those of the last few rows that are the mean or the sum of all the rows above them."""
    first = max(values.shape[1] - thresholds.FOOTER_ROWS, thresholds.FEWEST_SUMMARISED)
    body, stated = values[:, :first], values[:, first:]
    known, known_stated = body == body, stated == stated
    steps = np.where(known_stated, stated, 0)
    sums = body.sum(axis=1, where=known, keepdims=True) + (steps.cumsum(axis=1) - steps)
    exact = np.array([sums / (known.sum(axis=1, keepdims=True) + known_stated.cumsum(axis=1) - known_stated), sums])
    least, agrees = np.maximum(thresholds.FOOTER_SHARE * known_stated.sum(axis=0), 2), _agrees(stated, exact)
    if (agrees.sum(axis=1) >= least).any():
        spread = np.ma.masked_invalid(body).std(axis=1).filled(0)[:, None]
        agrees &= np.abs(stated - exact) <= thresholds.NEAR_MEAN * spread
    return first + (agrees.sum(axis=1) >= least).any(axis=0).nonzero()[0]


def _agrees(stated: Floats, exact: Floats) -> Mask:
    """A stated number may be off by half of its last digit. A zero agrees with nothing, since it proves nothing."""
    shifted, sizes = stated[..., None] * _POWERS_OF_TEN, np.abs(stated)
    decimals = (np.abs(shifted - shifted.round()) > 1e-6).sum(axis=-1)
    tolerance = np.maximum(0.5 * 0.1**decimals, thresholds.LEAST_TOLERANCE * sizes)
    return np.abs(stated - exact) < np.minimum(tolerance * 1.001, thresholds.MOST_TOLERANCE * sizes)
