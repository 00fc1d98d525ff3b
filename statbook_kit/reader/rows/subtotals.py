"""Group after group, each with its total or mean."""

from typing import NamedTuple

import numpy as np

from statbook_kit.arrays import Indices
from statbook_kit.reader.rows.arithmetic import SCREENED_COLUMNS, Match, roughly
from statbook_kit.reader.rows.sweep import BESIDE, ELSEWHERE, FOOTER_ROWS, LINK, NEAR, PART, Found, Sweep

LEVELS = 3  # of subtotals within subtotals
_MOST_UNSURE_LINKS = 20
_MOST_EXAMINED = 4  # of the near matches for one subtotal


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


def find_subtotals(sweep: Sweep) -> Found:
    """A grand total may come first."""
    return _series(sweep, 0) or (_series(sweep, 1) if sweep.stands_out[0] else {})


def _series(sweep: Sweep, start: int) -> Found:
    found, chance, links = Found(), 1.0, 0
    link, previous = _next_link(sweep, start), np.full(len(sweep.values), np.nan)
    while link:
        # Values that come again with each group, as the days of a schedule do, are no further evidence.
        recurs = 2 * np.count_nonzero(sweep.values[:, link.row] == previous) >= len(sweep.values)
        chance *= 1 if recurs else link.chance
        found[link.row], previous, links = link.what, sweep.values[:, link.row], links + 1
        if links > _MOST_UNSURE_LINKS and chance > ELSEWHERE:
            return {}
        pattern = _Pattern(link.what, link.row - link.start, is_sure=links > 1 and chance < ELSEWHERE)
        start, beside = link.row + 1, _statistics_below(sweep, link)
        link = _next_link(sweep, start, pattern)
        # What looks like a further statistic is an observation, if the next summary counts it.
        if beside and not (link and link.start == start and link.row > start + len(beside)):
            for match in beside:
                found[start], chance, start = match.what, chance * match.chance, start + 1
            link = _next_link(sweep, start, pattern)
    reaches_the_end = start >= sweep.n_rows - FOOTER_ROWS
    if links == 1 and reaches_the_end:  # that is a footer
        return {}
    return found if chance < (ELSEWHERE * 10 if reaches_the_end else ELSEWHERE / 100) else {}


def _statistics_below(sweep: Sweep, link: _Link) -> list[Match]:
    matches, block = list[Match](), np.arange(link.start, link.row)
    for row in range(link.row + 1, sweep.n_rows) if len(block) > 1 else ():
        if not (match := sweep.statistic(row, block)) or match.chance > BESIDE:
            break
        matches.append(match)
    return matches


def _next_link(sweep: Sweep, start: int, pattern: _Pattern | None = None) -> _Link | None:
    """The summary of the rows from `start`. Windows grow, so that a short group costs little."""
    is_sure = pattern is not None and pattern.is_sure
    first, window, later = start + (1 if is_sure else 2), NEAR, np.arange(LEVELS if is_sure else 1)
    while first < sweep.n_rows:
        stop = min(first + window, sweep.n_rows)
        rows = np.arange(first, stop) if window == NEAR else first + np.flatnonzero(sweep.stands_out[first:stop])
        rows, starts = rows.repeat(len(later)), np.resize(start + later, len(rows) * len(later))
        rows, starts = rows[rows > starts], starts[rows > starts]
        if (hits := sweep.screen(rows, starts, rows)).any():
            rows, starts = rows[hits], starts[hits]
            if link := _best_link(sweep, rows, starts, pattern):
                is_passed_over = rows < link.start  # a group of one row, with its total
                return _best_link(sweep, rows[is_passed_over], starts[is_passed_over], pattern) or link
        first, window = stop, 16 * window
    return None


def _best_link(sweep: Sweep, rows: Indices, starts: Indices, pattern: _Pattern | None) -> _Link | None:
    """The match that chance explains least. It need not be the first, since some rows nearly match by chance."""
    stated, links = sweep.values[:SCREENED_COLUMNS, rows], list[_Link]()
    lengths = rows - starts
    # In one column, or in pairs of rows, a rule such as Fibonacci's could be at work.
    is_lenient = (lengths > 2) & (len(sweep.values) > 1)
    is_expected = is_lenient & (lengths == pattern.length) if pattern else np.zeros(len(rows), dtype=bool)
    tries = np.where(is_expected, 1, lengths)  # the places in which chance could have put a match
    rough_chances = roughly(sweep.scales, stated, *sweep.between(starts, rows)) * tries
    for at in np.argsort(rough_chances)[:_MOST_EXAMINED].tolist():
        if not (match := sweep.total_or_mean(int(rows[at]), np.arange(starts[at], rows[at]))):
            continue
        chance, limit = match.chance * int(tries[at]), PART if is_lenient[at] and not pattern else LINK
        if pattern and is_expected[at] and match.what == pattern.what:
            limit = 1 if pattern.is_sure or match.what == "a mean" else PART
        if chance <= limit:
            links.append(_Link(int(starts[at]), int(rows[at]), match.what, chance))
        if chance < ELSEWHERE:
            break
    return min(links, key=lambda link: link.chance, default=None)
