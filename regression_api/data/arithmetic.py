"""Whether a row is a total, mean or other statistic of other rows, and how easily chance could have made it one."""

import copy
import math
from typing import NamedTuple

import numpy as np

from regression_api.core.algebra.numerics import Floats, Indices, Mask

_SCREENED_COLUMNS = 4
_SAMPLE_ROWS = 64
_SLACK = 0.01  # of a column's spread: a summary may be shown to fewer digits than the data
_STEPS = 10.0 ** -np.arange(10)


class Match(NamedTuple):
    what: str
    chance: float  # that an observation would match as well


class Arithmetic:
    """`values` is a few numeric columns × rows, with NaN for missing."""

    def __init__(self, values: Floats) -> None:
        self.values, self.n_rows = values, values.shape[1]
        sample = values[:, :: max(self.n_rows // _SAMPLE_ROWS, 1)]
        ordered, known = np.sort(sample, axis=1), np.isfinite(sample).sum(axis=1)
        columns = np.arange(len(values))
        # Quartiles, so that the summaries themselves don't count.
        self._spread = np.nan_to_num(ordered[columns, (known - 1) * 3 // 4] - ordered[columns, known // 4])
        self._step = np.sort(_last_digit(sample), axis=1)[columns, known // 4]
        # The total and the count of the values before each row, and of all.
        screened = values[:_SCREENED_COLUMNS]
        is_known = np.isfinite(screened)
        self._totals, self._counts = np.zeros((2, len(screened), self.n_rows + 1))
        np.cumsum(np.where(is_known, screened, 0), axis=1, out=self._totals[:, 1:])
        np.cumsum(is_known, axis=1, out=self._counts[:, 1:])

    def reversed(self) -> "Arithmetic":
        """With the rows in the opposite order."""
        other = copy.copy(self)
        other.values = self.values[:, ::-1]
        other._totals, other._counts = (each[:, -1:] - each[:, ::-1] for each in (self._totals, self._counts))
        return other

    def screen(self, rows: Indices | slice, starts: Indices | int, stops: Indices) -> Mask:
        """Quickly, for many rows: could each be the total or mean of the rows from its start to its stop?"""
        totals, counts = self._totals, self._counts
        starts = np.atleast_1d(starts)
        stated = self.values[:_SCREENED_COLUMNS, rows]
        return self._could_match(stated, totals[:, stops] - totals[:, starts], counts[:, stops] - counts[:, starts])

    def screen_against_the_rest(self) -> Mask:
        """Likewise: could each row be the total or mean of all the others?"""
        totals, counts = self._totals, self._counts
        stated = self.values[:_SCREENED_COLUMNS]
        return self._could_match(stated, totals[:, -1:] - stated, counts[:, -1:] - 1)

    def total_or_mean(self, row: int, block: Indices) -> Match | None:
        """A row of totals may have other things in some columns, such as rates or a year. A row of means may not."""
        stated, parts, is_filled = self._filled(row, block)
        if not len(stated):
            return None
        count, total = np.isfinite(parts).sum(axis=1), np.nansum(parts, axis=1)
        mean = total / count
        spread = np.sqrt(np.nansum((parts - mean[:, None]) ** 2, axis=1) / count)
        low, high = np.fmin.reduce(parts, axis=1), np.fmax.reduce(parts, axis=1)
        step, slack = self._step[is_filled], _SLACK * self._spread[is_filled]
        is_total = np.abs(stated - total) <= step * (0.5 + np.sqrt(count)) + slack + 1e-6 * np.abs(stated)
        is_mean = np.abs(stated - mean) <= step * 0.75 + slack + 1e-12 * np.abs(stated)

        # An observation that comes this near is rare, unless the column has few values or is built around its centre.
        grain = np.maximum(np.minimum(_last_digit(stated), step), 1e-12 * np.abs(stated))
        gaps = np.diff(np.sort(parts, axis=1), axis=1)
        regular = (np.fmin.reduce(np.where(gaps > 0, gaps, np.nan), axis=1, initial=np.inf)) * (count > 3)
        on_grid = np.abs((stated - low) / regular - np.round((stated - low) / regular)) < 1e-6
        grain = np.where(on_grid, np.maximum(grain, regular), grain)
        largest = np.maximum(high, -low)
        dwarfing = np.minimum(largest / np.abs(stated), 1) ** 2
        as_total = np.maximum(grain, 2 * np.abs(stated - total)) / np.maximum(np.abs(stated), spread) * dwarfing
        as_mean = np.maximum(grain, 2 * np.abs(stated - mean)) / (2 * np.minimum(spread, self._spread[is_filled]))
        is_centre = (np.abs(low + high - 2 * stated) <= 1e-9 * largest) & (count > 2)
        is_common = (parts == stated[:, None]).sum(axis=1) > np.maximum(count / 10, 1)
        is_telling = ~is_centre & ~is_common & (stated != 0)
        as_total = np.where(is_telling & ~_doubles(parts, total), np.fmin(as_total, 1), 1)
        as_mean = np.where(is_telling, np.fmin(as_mean, 1), 1)

        found = []
        if is_mean.all() and len(block) > 1:
            found.append(Match("a mean", float(as_mean.prod())))
        if (is_total & ~is_mean).any() or (len(block) == 1 and is_total.all()):
            ways = math.comb(len(stated), int(is_total.sum())) * 4.0 ** np.count_nonzero(~is_total & ~is_mean)
            found.append(Match("a total", float(as_total[is_total].prod() * ways)))
        return min(found, key=lambda match: match.chance, default=None)

    def other_statistic(self, row: int, block: Indices) -> str | None:
        """What the row is, if in every column it is the same statistic of the block."""
        stated, parts, is_filled = self._filled(row, block)
        if not len(stated):
            return None
        count, total = np.isfinite(parts).sum(axis=1), np.nansum(parts, axis=1)
        squares = np.nansum((parts - (total / count)[:, None]) ** 2, axis=1)
        variance, ordered = squares / (count - 1), np.sort(parts, axis=1)
        quantiles = [
            [
                np.interp(share * (known - 1), np.arange(known), column[:known])
                for column, known in zip(ordered, count, strict=True)
            ]
            for share in (0, 0.25, 0.5, 0.75, 1)
        ]
        statistics = [
            ("a total", total),
            ("a mean", total / count),
            ("a standard deviation", np.sqrt(variance)),
            ("a standard deviation", np.sqrt(squares / count)),
            ("a variance", variance),
            ("a standard error", np.sqrt(variance / count)),
            ("a count", count),
            *zip(("a minimum", "a quartile", "a median", "a quartile", "a maximum"), quantiles, strict=True),
        ]
        tolerance = 0.75 * self._step[is_filled] + _SLACK * self._spread[is_filled] + 1e-6 * np.abs(stated)
        return next((what for what, values in statistics if (np.abs(stated - values) <= tolerance).all()), None)

    def _filled(self, row: int, block: Indices) -> tuple[Floats, Floats, Mask]:
        parts = self.values[:, block]
        is_filled = np.isfinite(self.values[:, row]) & np.isfinite(parts).any(axis=1)
        return self.values[is_filled, row], parts[is_filled], is_filled

    def _could_match(self, stated: Floats, totals: Floats, counts: Floats) -> Mask:
        step, spread = self._step[:_SCREENED_COLUMNS, None], self._spread[:_SCREENED_COLUMNS, None]
        size, slack = np.abs(stated), _SLACK * spread
        is_total = np.abs(stated - totals) <= step * np.sqrt(counts) + (0.5 * step + slack) + 1e-6 * size
        is_mean = np.abs(stated - totals / counts) <= 0.75 * step + slack + 1e-12 * size
        filled = np.count_nonzero(size >= 0, axis=0)
        mostly_totals = (2 * is_total.sum(axis=0) >= filled) & (is_total & (size > 3 * step)).any(axis=0)
        return (mostly_totals | (is_mean.sum(axis=0) == filled)) & (filled > 0)


def _last_digit(values: Floats) -> Floats:
    """The place of each value's last digit, from 1 down. 0 beyond nine decimals, and infinite for NaN."""
    scaled = values[..., None] / _STEPS
    is_whole = np.abs(scaled - np.round(scaled)) <= 1e-13 * np.abs(scaled)
    return np.where(np.isnan(values), np.inf, (is_whole * _STEPS).max(axis=-1))


def _doubles(parts: Floats, total: Floats) -> Mask:
    """In data that double, every value is about the total of the smaller ones."""
    if parts.shape[1] < 3:
        return np.zeros(len(parts), dtype=bool)
    largest = np.sort(np.nan_to_num(np.abs(parts)), axis=1)[:, -2:] / np.abs(total[:, None])
    return (np.abs(largest / [0.25, 0.5] - 1) < 0.15).all(axis=1)
