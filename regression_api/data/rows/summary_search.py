"""Where summaries stand: below each group, at the foot of the table, or anywhere in it. Or upside down.

A match counts only if chance would rarely give one so good, given how many rows were tried. Running totals screen all
the rows in linear time, and only the few that pass are examined.
"""

from collections.abc import Callable

import numpy as np

from regression_api.core.algebra.numerics import Floats, Indices, Mask
from regression_api.data.rows.arithmetic import SCREENED_COLUMNS, Comparison, Match, Scales, could_match
from regression_api.data.rows.running_totals import RunningTotals

FOOTER_ROWS = 8
LEVELS = 3  # of subtotals within subtotals

# The largest chance that is accepted, for:
_AT_AN_END = 5e-5  # the first or last row, where summaries are usual
_ELSEWHERE = 1e-7  # one row in another place, or a series of subtotals together
_LINK = 0.01  # each of that series
_BESIDE = 0.01  # a further statistic next to a total or mean

_APART_ODDS = 10  # how much likelier a summary is in a row that is set apart, beyond the rarity of such rows
_NEAR = 256  # in a longer block, only the rows that stand out are screened
_MOST_FAILURES = 6  # near matches examined in vain, before a search gives up

Found = dict[int, str]
_Between = Callable[[Indices, Indices], tuple[Floats, Floats]]


def search(values: Floats, is_apart: Mask) -> Found:
    """What each summary is, among rows of `values` (a few columns × rows). Those of other summaries are not found."""
    last, scales = values.shape[1] - 1, Scales(values)
    if last > 3 and (values[:, 0] == values[:, last]).all() and (np.abs(values[:, 0]) > 2 * scales.size).any():
        found = search(values[:, 1:], is_apart[1:])  # the same total may be at both ends
        if found.get(last - 1) == "a total":
            return {row + 1: what for row, what in found.items()}
    running = RunningTotals(values[:SCREENED_COLUMNS])
    # The total of a long block is far larger than an observation.
    stands_out = is_apart | (np.abs(values[:SCREENED_COLUMNS]) > 5 * scales.size[:SCREENED_COLUMNS, None]).any(axis=0)
    down = _Search(values, scales, is_apart, stands_out, running.between)
    up = _Search(values[:, ::-1], scales, is_apart[::-1], stands_out[::-1], running.between_from_below)
    for place in (_Search.subtotals, _Search.footer):
        if found := place(down):
            return found
        if found := place(up):
            return {last - row: what for row, what in found.items()}
    return down.anywhere()


class _Search:
    """For summaries below the rows that they summarise."""

    def __init__(self, values: Floats, scales: Scales, is_apart: Mask, stands_out: Mask, between: _Between) -> None:
        self._values, self._scales, self._n_rows = values, scales, values.shape[1]
        self._is_apart, self._stands_out, self._between = is_apart, stands_out, between
        self._apart_share = max(np.count_nonzero(is_apart) / self._n_rows, 0.01)

    def subtotals(self) -> Found:
        """Group after group, each with its summary. A grand total may come first."""
        return self._series(0) or (self._series(1) if self._stands_out[0] else {})

    def footer(self) -> Found:
        """The last few rows, if one of them is the total or mean of all the rows above them."""
        if self._n_rows < 4:
            return {}
        last, ends = self._n_rows - 1, np.arange(max(self._n_rows - FOOTER_ROWS, 3), self._n_rows)
        stops, rows = (ends[at] for at in np.nonzero(ends[:, None] <= ends))
        hits = self._screen(rows, np.zeros_like(stops), stops)
        # The last row may be a total in only a few of its columns.
        hits[-1] |= self._is_apart[last] or (np.abs(self._values[:, last]) > 2.5 * self._scales.size).any()
        pairs = zip(stops[hits].tolist(), rows[hits].tolist(), strict=True)
        readings = [reading for stop, row in pairs if (reading := self._read_footer(stop, row))]
        if readings:
            return min(readings, key=lambda reading: (-len(reading[0]), reading[1]))[0]
        return self._lone_statistic()

    def _read_footer(self, stop: int, row: int) -> tuple[Found, float] | None:
        """The summaries of the rows above `stop`, if `row` is their total or mean, and the chance of that."""
        block = np.arange(stop)
        if not (match := self._total_or_mean(row, block)) or match.chance > _LINK:
            return None
        found, chance = {row: match.what}, match.chance
        for at in range(stop, self._n_rows):
            # Below a sure total or mean, even a minimum that many rows share is no observation.
            other = at != row and self._beside(at, block, is_expected=at > row and match.chance < _ELSEWHERE)
            if other and (other.what != match.what or self._is_apart[at]):
                found[at], chance = other.what, chance * other.chance
        is_whole = len(found) == self._n_rows - stop
        return (found, chance) if (chance < _AT_AN_END if is_whole else match.chance < _ELSEWHERE) else None

    def _lone_statistic(self) -> Found:
        """A last row of standard deviations or medians. One of minima or maxima may well be an observation."""
        last, column = self._n_rows - 1, self._values[0]
        above = column[: last : last // 2000 + 1]
        above = above[~np.isnan(above)]
        if len(above) < 5:
            return {}
        spread, median = above.std(), np.sort(above)[len(above) // 2 - 1 : len(above) // 2 + 1].mean()
        is_near = min(abs(column[last] - spread), abs(column[last] - median)) < 0.12 * spread
        match = self._beside(last, np.arange(last)) if is_near or self._is_apart[last] else None
        is_unlike_data = match and match.what.startswith(("a standard", "a variance", "a median"))
        limit = _AT_AN_END if self._is_apart[last] else _ELSEWHERE
        return {last: match.what} if match and is_unlike_data and match.chance < limit else {}

    def anywhere(self) -> Found:
        """One row that summarises all the others, as a total that is sorted among them does."""
        rows = np.arange(self._n_rows) if self._n_rows <= _NEAR else np.flatnonzero(self._stands_out)
        stated = self._values[:SCREENED_COLUMNS, rows]
        totals, counts = self._between(np.array([0]), np.array([self._n_rows]))
        is_hit = could_match(self._scales, stated, totals - stated, counts - 1)
        hits = rows[is_hit][np.argsort(~self._stands_out[rows[is_hit]], kind="stable")]
        for row in hits[:2].tolist() if self._n_rows > 3 else ():
            match = self._total_or_mean(row, np.delete(np.arange(self._n_rows), row))
            if match and match.chance * self._n_rows < _ELSEWHERE:
                return {row: match.what}
        return {}

    def _series(self, start: int) -> Found:
        found, chance, links = Found(), 1.0, 0
        while link := self._next_link(start, is_sure=links > 1 and chance < _ELSEWHERE):
            row, block, match = link
            found[row], chance, links, start = match.what, chance * match.chance, links + 1, row + 1
            while start < self._n_rows and len(block) > 1 and (other := self._beside(start, block)):
                found[start], chance, start = other.what, chance * other.chance, start + 1
        reaches_the_end = start >= self._n_rows - FOOTER_ROWS
        if links == 1 and reaches_the_end:  # that is a footer
            return {}
        return found if chance < (_ELSEWHERE * 10 if reaches_the_end else _ELSEWHERE / 100) else {}

    def _next_link(self, start: int, is_sure: bool) -> tuple[int, Indices, Match] | None:
        """The first summary of the rows from `start`. Windows grow, so that a short group costs little."""
        first, window, failures = start + (1 if is_sure else 2), _NEAR, 0
        # Once the pattern is sure, a group may have one row, or start a little later, below a total of several groups.
        later = np.arange(LEVELS if is_sure else 1)
        while first < self._n_rows:
            stop = min(first + window, self._n_rows)
            rows = np.arange(first, stop) if window == _NEAR else first + np.flatnonzero(self._stands_out[first:stop])
            rows, starts = np.repeat(rows, len(later)), np.tile(np.minimum(start + later, self._n_rows), len(rows))
            hits = self._screen(rows, starts, rows) & (rows > starts)
            for row, begin in zip(rows[hits].tolist(), starts[hits].tolist(), strict=True):
                block = np.arange(begin, row)
                match = self._total_or_mean(row, block)
                if match and (chance := match.chance * len(block)) < _LINK:
                    return row, block, Match(match.what, chance)
                if (failures := failures + 1) == _MOST_FAILURES:
                    return None
            first, window = stop, 16 * window
        return None

    def _screen(self, rows: Indices, starts: Indices, stops: Indices) -> Mask:
        if not len(rows):
            return np.zeros(0, dtype=bool)
        return could_match(self._scales, self._values[:SCREENED_COLUMNS, rows], *self._between(starts, stops))

    def _total_or_mean(self, row: int, block: Indices) -> Match | None:
        return self._weighed(row, Comparison(self._values, self._scales, row, block).total_or_mean())

    def _beside(self, row: int, block: Indices, is_expected: bool = False) -> Match | None:
        """Any statistic. A row that repeats its neighbour is a replicate."""
        if (self._values[:, row] == self._values[:, row - 1]).all() and not self._is_apart[row]:
            return None
        match = self._weighed(row, Comparison(self._values, self._scales, row, block).any_statistic())
        return match if match and (is_expected or match.chance < _BESIDE) else None

    def _weighed(self, row: int, match: Match | None) -> Match | None:
        if match and self._is_apart[row] and match.chance < 0.5:
            return Match(match.what, match.chance * self._apart_share / _APART_ODDS)
        return match
