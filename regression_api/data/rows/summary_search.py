"""Where summaries stand: below each group, at the foot of the table, or anywhere in it. Or upside down.

A match counts only if chance would rarely give one so good, given how many rows were tried. Running totals screen all
the rows in linear time, and only the few that pass are examined.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regression_api.core.algebra.numerics import Floats, Indices, Mask
from regression_api.data.rows.arithmetic import SCREENED_COLUMNS, Comparison, Match, Scales, could_match, roughly
from regression_api.data.rows.running_totals import RunningTotals

FOOTER_ROWS = 8
UNSURE = "perhaps a total or mean"
LEVELS = 3  # of subtotals within subtotals

# The largest chance that is accepted, for:
_AT_AN_END = 5e-5  # the first or last row, where summaries are usual
_ELSEWHERE = 1e-7  # one row in another place, or a series of subtotals together
_LINK = 0.01  # each of that series
_PART = 0.2  # a row that needs the support of others, such as the first of a series
_DOUBT = 2e-3  # a first or last row that is worth asking about
_BESIDE = 0.01  # a further statistic next to a total or mean

_APART_ODDS = 10  # how much likelier a summary is in a row that is set apart, beyond the rarity of such rows
_NEAR = 256  # in a longer block, only the rows that stand out are screened
_MOST_EXAMINED = 4  # of the near matches for one subtotal

Found = dict[int, str]
_Between = Callable[[Indices, Indices], tuple[Floats, Floats]]


class _Link(NamedTuple):
    """A row that summarises those from `start` up to it."""

    start: int
    row: int
    what: str
    chance: float


class _Pattern(NamedTuple):
    """What a series' latest link leads one to expect."""

    what: str
    length: int
    is_sure: bool  # then a group may have one row, or start a little later, below a total of several groups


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
    return down.anywhere() or down.unsure or {last - row: what for row, what in up.unsure.items()}


class _Search:
    """For summaries below the rows that they summarise."""

    def __init__(self, values: Floats, scales: Scales, is_apart: Mask, stands_out: Mask, between: _Between) -> None:
        self._values, self._scales, self._n_rows = values, scales, values.shape[1]
        self._is_apart, self._stands_out, self._between = is_apart, stands_out, between
        self._apart_share = max(np.count_nonzero(is_apart) / self._n_rows, 0.01)
        self.unsure = Found()  # what `footer` nearly found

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
        return self._lone_statistic() or self._extremes()

    def _read_footer(self, stop: int, row: int) -> tuple[Found, float] | None:
        """The summaries of the rows above `stop`, if `row` is their total or mean, and the chance of that."""
        block = np.arange(stop)
        if not (match := self._total_or_mean(row, block)) or match.chance > _PART:
            return None
        others = {
            at: other
            for at in range(stop, self._n_rows)
            if at != row and (other := self._statistic(at, block)) and (other.what != match.what or self._is_apart[at])
        }
        telling = {at: other for at, other in others.items() if other.chance < _BESIDE}
        chance = match.chance * math.prod(other.chance for other in telling.values())
        # Among sure summaries, even a minimum that many rows share is no observation.
        beside = {at: other for at, other in others.items() if at in telling or (chance < _ELSEWHERE and at > row)}
        found = {row: match.what} | {at: other.what for at, other in beside.items()}
        if match.chance > _LINK and (len(telling) < 2 or len(self._values) == 1):
            return None
        is_whole = len(found) == self._n_rows - stop
        if chance < (_AT_AN_END if is_whole else _ELSEWHERE):
            return found, chance
        if is_whole and chance < _DOUBT:
            self.unsure = {row: UNSURE}
        return None

    def _lone_statistic(self) -> Found:
        """A last row of standard deviations or medians. One of minima or maxima may well be an observation."""
        last, column = self._n_rows - 1, self._values[0]
        above = column[: last : last // 2000 + 1]
        above = np.sort(above[~np.isnan(above)])
        if len(above) < 5:
            return {}
        spread, median = above.std(), (above[len(above) // 2 - 1] + above[len(above) // 2]) / 2
        is_near = min(abs(column[last] - spread), abs(column[last] - median)) < 0.12 * spread
        match = self._statistic(last, np.arange(last)) if is_near or self._is_apart[last] else None
        is_unlike_data = match and match.what.startswith(("a standard", "a variance", "a median"))
        limit = _AT_AN_END if self._is_apart[last] else _ELSEWHERE
        return {last: match.what} if match and is_unlike_data and match.chance < limit else {}

    def _extremes(self) -> Found:
        """The last two rows, if they are the minima and the maxima of the rest."""
        stop, column = self._n_rows - 2, self._values[0]
        low, high = sorted(column[stop:].tolist())
        if stop < 5 or not (low < high and np.fmin.reduce(column[:_NEAR]) >= low and np.fmax.reduce(column) <= high):
            return {}
        matches = {row: match for row in (stop, stop + 1) if (match := self._statistic(row, np.arange(stop)))}
        are_extremes = {match.what for match in matches.values()} == {"a minimum", "a maximum"}
        is_sure = are_extremes and math.prod(match.chance for match in matches.values()) < _AT_AN_END
        return {row: match.what for row, match in matches.items()} if is_sure else {}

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
        link = self._next_link(start)
        while link:
            found[link.row], chance, links = link.what, chance * link.chance, links + 1
            pattern = _Pattern(link.what, link.row - link.start, is_sure=links > 1 and chance < _ELSEWHERE)
            start, beside = link.row + 1, self._statistics_below(link)
            link = self._next_link(start, pattern)
            # What looks like a further statistic is an observation, if the next summary counts it.
            if beside and not (link and link.start == start and link.row > start + len(beside)):
                for match in beside:
                    found[start], chance, start = match.what, chance * match.chance, start + 1
                link = self._next_link(start, pattern)
        reaches_the_end = start >= self._n_rows - FOOTER_ROWS
        if links == 1 and reaches_the_end:  # that is a footer
            return {}
        return found if chance < (_ELSEWHERE * 10 if reaches_the_end else _ELSEWHERE / 100) else {}

    def _statistics_below(self, link: _Link) -> list[Match]:
        matches, block = list[Match](), np.arange(link.start, link.row)
        for row in range(link.row + 1, self._n_rows) if len(block) > 1 else ():
            if not (match := self._statistic(row, block)) or match.chance > _BESIDE:
                break
            matches.append(match)
        return matches

    def _next_link(self, start: int, pattern: _Pattern | None = None) -> _Link | None:
        """The summary of the rows from `start`. Windows grow, so that a short group costs little."""
        is_sure = pattern is not None and pattern.is_sure
        first, window, later = start + (1 if is_sure else 2), _NEAR, np.arange(LEVELS if is_sure else 1)
        while first < self._n_rows:
            stop = min(first + window, self._n_rows)
            rows = np.arange(first, stop) if window == _NEAR else first + np.flatnonzero(self._stands_out[first:stop])
            rows, starts = rows.repeat(len(later)), np.resize(start + later, len(rows) * len(later))
            rows, starts = rows[rows > starts], starts[rows > starts]
            if (hits := self._screen(rows, starts, rows)).any():
                rows, starts = rows[hits], starts[hits]
                if link := self._best_link(rows, starts, pattern):
                    is_passed_over = rows < link.start  # a group of one row, with its total
                    return self._best_link(rows[is_passed_over], starts[is_passed_over], pattern) or link
            first, window = stop, 16 * window
        return None

    def _best_link(self, rows: Indices, starts: Indices, pattern: _Pattern | None) -> _Link | None:
        """The match that chance explains least. It need not be the first, since some rows nearly match by chance."""
        stated, links = self._values[:SCREENED_COLUMNS, rows], list[_Link]()
        lengths = rows - starts
        # In one column, or in pairs of rows, a rule such as Fibonacci's could be at work.
        is_lenient = (lengths > 2) & (len(self._values) > 1)
        is_expected = is_lenient & (lengths == pattern.length) if pattern else np.zeros(len(rows), dtype=bool)
        tries = np.where(is_expected, 1, lengths)  # the places in which chance could have put a match
        rough_chances = roughly(self._scales, stated, *self._between(starts, rows)) * tries
        for at in np.argsort(rough_chances)[:_MOST_EXAMINED].tolist():
            if not (match := self._total_or_mean(int(rows[at]), np.arange(starts[at], rows[at]))):
                continue
            chance, limit = match.chance * int(tries[at]), _PART if is_lenient[at] and not pattern else _LINK
            if pattern and is_expected[at] and match.what == pattern.what:
                limit = 1 if pattern.is_sure or match.what == "a mean" else _PART
            if chance <= limit:
                links.append(_Link(int(starts[at]), int(rows[at]), match.what, chance))
            if chance < _ELSEWHERE:
                break
        return min(links, key=lambda link: link.chance, default=None)

    def _screen(self, rows: Indices, starts: Indices, stops: Indices) -> Mask:
        if not len(rows):
            return np.zeros(0, dtype=bool)
        return could_match(self._scales, self._values[:SCREENED_COLUMNS, rows], *self._between(starts, stops))

    def _total_or_mean(self, row: int, block: Indices) -> Match | None:
        return self._weighed(row, Comparison(self._values, self._scales, row, block).total_or_mean())

    def _statistic(self, row: int, block: Indices) -> Match | None:
        """Any statistic. A row that repeats its neighbour is a replicate."""
        if (self._values[:, row] == self._values[:, row - 1]).all() and not self._is_apart[row]:
            return None
        return self._weighed(row, Comparison(self._values, self._scales, row, block).any_statistic())

    def _weighed(self, row: int, match: Match | None) -> Match | None:
        if match and self._is_apart[row] and match.chance < 0.5:
            return Match(match.what, match.chance * self._apart_share / _APART_ODDS)
        return match
