"""Whether a row is a total, mean or other statistic of other rows, and how easily chance could have made it one."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from statbook_kit.arrays import Floats, Indices, Mask

SCREENED_COLUMNS = 4
_SAMPLE_ROWS = 64
_COARSEST = 0.02  # of a column's spread: a summary may be shown to fewer digits than the data, up to this
_PRECISION = 1e-6  # relative: single precision, or seven printed digits
_DIGITS = 10.0 ** -np.arange(10)
_QUANTILES = (("a minimum", 0), ("a maximum", 1), ("a median", 0.5), ("a quartile", 0.25), ("a quartile", 0.75))


class Match(NamedTuple):
    what: str
    chance: float  # that an observation would match as well


class Scales:
    """For each of a few columns, from a sample of its values: their size, their spread and their last digit."""

    def __init__(self, values: Floats) -> None:
        self._sample = values[:, :: max(values.shape[1] // _SAMPLE_ROWS, 1)]
        self._ordered = np.sort(self._sample, axis=1)
        columns, last = np.arange(len(values)), np.isfinite(self._sample).sum(axis=1) - 1
        # Quartiles, so that the summaries themselves don't count.
        self._median = np.nan_to_num(self._ordered[columns, last // 2])
        self.spread = np.nan_to_num(self._ordered[columns, (3 * last + 2) // 4] - self._ordered[columns, last // 4])
        self.size = np.maximum(np.abs(self._median), self.spread)
        self.digit = np.where(last < 0, 0, np.sort(_last_digit(self._sample), axis=1)[columns, last // 4])

    @cached_property
    def grid(self) -> Floats:
        """The smallest gap between values, which is wide in a column of doses or of ratings."""
        gaps = np.diff(self._ordered, axis=1)
        return np.where(gaps > 0, gaps, np.inf).min(axis=1)

    @cached_property
    def novelty(self) -> Floats:
        """The share of each column's spread that no earlier one explains. A column in proportion to one adds none."""
        centred = np.nan_to_num(self._sample - self._median[:, None])
        sizes = np.abs(centred / self.spread[:, None]).clip(max=1e9).sum(axis=0, where=self.spread[:, None] > 0)
        typical = centred[:, np.argsort(sizes)[: max(3 * len(sizes) // 4, 3)]]
        typical /= np.abs(typical).max(axis=1, keepdims=True)
        likeness = np.tril(np.nan_to_num(np.atleast_2d(np.corrcoef(typical))) ** 2, -1).max(axis=1)
        return np.sqrt(np.maximum(1 - likeness, 0))


def could_match(scales: Scales, stated: Floats, totals: Floats, counts: Floats) -> Mask:
    """Quickly, for many rows (columns × rows, in the first few columns): could each be that total, or that mean?"""
    digit, spread = scales.digit[:SCREENED_COLUMNS, None], scales.spread[:SCREENED_COLUMNS, None]
    size = np.abs(stated)
    tolerance = _PRECISION * size + (0.75 * digit + _COARSEST * spread)
    is_total = np.abs(stated - totals) <= tolerance + digit * np.sqrt(counts)
    is_mean = np.abs(stated - totals / counts) <= tolerance
    if not is_total.any() and not is_mean.any():
        return is_total[0]
    filled = (size >= 0).sum(axis=0)
    mostly_totals = (2 * (is_total | is_mean).sum(axis=0) >= filled) & (is_total & (size > 3 * digit)).any(axis=0)
    all_means = is_mean.sum(axis=0) == filled
    if all_means.any():  # which says nothing of a row of small whole numbers
        all_means &= (is_mean & ((spread > 4 * digit) | (stated != np.rint(stated)))).any(axis=0)
    return mostly_totals | all_means


def roughly(scales: Scales, stated: Floats, totals: Floats, counts: Floats) -> Floats:
    """For rows that could match, a number that is smaller where chance is less likely to have done it."""
    digit, spread = scales.digit[:SCREENED_COLUMNS, None], scales.spread[:SCREENED_COLUMNS, None]
    as_total = (np.abs(stated - totals) + digit / 4) / np.maximum(np.abs(stated) * (counts > 1), spread)
    as_mean = (np.abs(stated - totals / counts) + digit / 4) / spread
    return np.fmin(np.fmin(as_total, as_mean), 1).prod(axis=0)


class Comparison:
    """One row against a block of others, in the columns that both have. Arrays have an entry for each column."""

    def __init__(self, values: Floats, scales: Scales, row: int, block: Indices) -> None:
        parts = values[:, block]
        self._shared = shared = np.isfinite(values[:, row]) & np.isfinite(parts).any(axis=1)
        self._scales, self._stated, self._parts = scales, values[shared, row], parts[shared]
        self._count, self._total = np.isfinite(self._parts).sum(axis=1), np.nansum(self._parts, axis=1)
        self._mean = self._total / self._count
        own_digit, self._digit = _last_digit(self._stated), scales.digit[shared]
        self._finest = np.maximum(np.minimum(own_digit, self._digit), 1e-12 * np.abs(self._stated))
        coarseness = np.minimum(own_digit / 2, _COARSEST * scales.spread[shared])
        self._tolerance = np.maximum(0.75 * self._digit, coarseness) + _PRECISION * np.abs(self._stated)

    def total_or_mean(self) -> Match | None:
        """A row of totals may have other things in some columns, such as rates or a year. A row of means may not."""
        stated, n_parts = self._stated, self._parts.shape[1]
        # Each part may have digits that are not shown.
        is_total = np.abs(stated - self._total) <= self._tolerance + self._digit * np.sqrt(self._count)
        is_mean = (np.abs(stated - self._mean) <= self._tolerance) & (n_parts > 1)
        if not len(stated) or not (is_total.any() or is_mean.all()):
            return None
        as_means = self._chances(self._mean, 2 * np.minimum(self._sd, self._spread)) if is_mean.any() else np.ones(1)
        if is_mean.all():
            return Match("a mean", float(as_means.prod()))
        # An observation is seldom many times the largest of the others.
        largest = np.fmax.reduce(np.abs(self._parts), axis=1)
        dwarfing = np.clip(np.abs(stated) / np.maximum(largest, self._digit), 1, self._count) ** 2
        chances = self._chances(self._total, np.maximum(np.abs(stated), self._sd) * dwarfing)
        ways = math.comb(len(stated), int(is_total.sum())) * 4.0 ** np.count_nonzero(~is_total & ~is_mean)
        chance = chances[is_total & ~self._multiplies()].prod()
        if chance < 1 and is_mean.any():  # as where amounts are added up and rates are averaged
            chance *= np.minimum(2 * as_means[is_mean & ~is_total], 1).prod()
        return Match("a total", float(chance * ways))

    def any_statistic(self) -> Match | None:
        """If in every column the row is the same statistic of the block."""
        count, variance = self._count, self._sd**2 * self._count / (self._count - 1)
        ordered, columns = np.sort(self._parts, axis=1), np.arange(len(count))

        def quantile(share: float) -> Floats:
            below, fraction = np.divmod(share * (count - 1), 1)
            low, high = (ordered[columns, np.minimum(below.astype(int) + step, count - 1)] for step in (0, 1))
            return low + fraction * (high - low)

        statistics = [
            ("a total", self._total),
            ("a mean", self._mean),
            ("a standard deviation", np.sqrt(variance)),
            ("a standard deviation", self._sd),
            ("a variance", variance),
            ("a standard error", np.sqrt(variance / count)),
            ("a count", count),
            *((what, quantile(share)) for what, share in _QUANTILES),
        ]
        for what, values in statistics if len(count) else ():
            # A variance magnifies the digits that are not shown.
            tolerance = self._tolerance * (1 + self._sd if what == "a variance" else 1)
            if (np.abs(self._stated - values) <= tolerance).all():
                outside = np.maximum(quantile(0) - self._stated, self._stated - quantile(1))
                scale = np.maximum(2 * np.minimum(self._sd, self._spread), outside)
                return Match(what, float(self._chances(values, scale).prod()))
        return None

    def _chances(self, expected: Floats, scale: Floats) -> Floats:
        """For each column, that an observation which varies over `scale` would come as near to `expected`."""
        stated, parts, grid = self._stated, self._parts, self._scales.grid[self._shared]
        low, high = np.fmin.reduce(parts, axis=1), np.fmax.reduce(parts, axis=1)
        on_grid = np.abs(((stated - low) / grid + 0.5) % 1 - 0.5) < 1e-6
        on_grid &= grid >= self._digit / 2  # a finer one is the summaries' own
        nearness = np.maximum(
            np.where(on_grid, np.maximum(grid, self._finest), self._finest), 2 * abs(stated - expected)
        )
        chances = nearness / scale / self._scales.novelty[self._shared]
        # No surprise: zero, a value that many rows have, and the centre around which a design was built.
        is_common = (parts == stated[:, None]).sum(axis=1) > np.maximum(self._count / 10, 1)
        is_centre = np.abs(low + high - 2 * stated) <= 1e-9 * np.abs(stated)
        is_design = 2 * np.count_nonzero(is_centre) >= len(stated) and parts.shape[1] > 2
        return np.where((stated == 0) | is_common | is_design, 1, np.fmin(chances, 1))

    def _multiplies(self) -> Mask:
        """In data that double, or grow by another steady factor, a value may be the total of smaller ones."""
        n_parts = self._parts.shape[1]
        if n_parts < 3:
            return np.zeros(len(self._parts), dtype=bool)
        largest = np.sort(np.nan_to_num(np.abs(self._parts)), axis=1)[:, -6:]
        doubles = (np.abs(largest[:, -2:] / np.abs(self._total[:, None]) / [0.25, 0.5] - 1) < 0.15).all(axis=1)
        factors = largest[:, 1:] / largest[:, :-1]
        is_steady = (factors.min(axis=1) > 1.2) & (factors.max(axis=1) < 1.05 * factors.min(axis=1))
        return doubles | (is_steady & (n_parts > 5))

    @property
    def _spread(self) -> Floats:
        return self._scales.spread[self._shared]

    @cached_property
    def _sd(self) -> Floats:
        """With divisor n."""
        return np.sqrt(np.nansum((self._parts - self._mean[:, None]) ** 2, axis=1) / self._count)


def _last_digit(values: Floats) -> Floats:
    """The place of each value's last digit, from 1 down. 0 beyond nine decimals, and infinite for NaN."""
    scaled = values[..., None] / _DIGITS
    is_whole = np.abs(scaled - np.rint(scaled)) <= 1e-14 * np.abs(scaled)
    return np.where(np.isnan(values), np.inf, (is_whole * _DIGITS).max(axis=-1))
