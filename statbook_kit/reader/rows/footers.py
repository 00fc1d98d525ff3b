"""Summaries of a whole table, in its last few rows."""

import math

import numpy as np

from statbook_kit.reader.rows.sweep import AT_AN_END, BESIDE, ELSEWHERE, FOOTER_ROWS, LINK, NEAR, PART, Found, Sweep

UNSURE = "perhaps a total or mean"
_DOUBT = 2e-3  # the largest chance at which such a row is worth asking about


def find_footer(sweep: Sweep) -> Found:
    """The last few rows, if one of them is the total or mean of all the rows above them."""
    if sweep.n_rows < 4:
        return {}
    last, ends = sweep.n_rows - 1, np.arange(max(sweep.n_rows - FOOTER_ROWS, 3), sweep.n_rows)
    stops, rows = (ends[at] for at in np.nonzero(ends[:, None] <= ends))
    hits = sweep.screen(rows, np.zeros_like(stops), stops)
    # The last row may be a total in only a few of its columns.
    hits[-1] |= sweep.is_apart[last] or (np.abs(sweep.values[:, last]) > 2.5 * sweep.scales.size).any()
    pairs = zip(stops[hits].tolist(), rows[hits].tolist(), strict=True)
    readings = [reading for stop, row in pairs if (reading := _read_footer(sweep, stop, row))]
    if sure := [(found, chance) for found, chance in readings if UNSURE not in found.values()]:
        return min(sure, key=lambda reading: (-len(reading[0]), reading[1]))[0]
    return _lone_statistic(sweep) or _extremes(sweep) or (readings[0][0] if readings else {})


def _read_footer(sweep: Sweep, stop: int, row: int) -> tuple[Found, float] | None:
    """The summaries of the rows above `stop`, if `row` is their total or mean, and the chance of that."""
    block = np.arange(stop)
    if not (match := sweep.total_or_mean(row, block)) or match.chance > PART:
        return None
    others = {
        at: other
        for at in range(stop, sweep.n_rows)
        if at != row and (other := sweep.statistic(at, block)) and (other.what != match.what or sweep.is_apart[at])
    }
    telling = {at: other for at, other in others.items() if other.chance < BESIDE}
    chance = match.chance * math.prod(other.chance for other in telling.values())
    # Among sure summaries, even a minimum that many rows share is no observation.
    beside = {at: other for at, other in others.items() if at in telling or (chance < ELSEWHERE and at > row)}
    found = {row: match.what} | {at: other.what for at, other in beside.items()}
    if match.chance > LINK and (len(telling) < 2 or len(sweep.values) == 1):
        return None
    is_whole = len(found) == sweep.n_rows - stop
    if chance < (AT_AN_END if is_whole else ELSEWHERE):
        return found, chance
    return ({row: UNSURE}, chance) if is_whole and chance < _DOUBT else None


def _lone_statistic(sweep: Sweep) -> Found:
    """A last row of standard deviations or medians. One of minima or maxima may well be an observation."""
    last, column = sweep.n_rows - 1, sweep.values[0]
    above = column[: last : last // 2000 + 1]
    above = np.sort(above[~np.isnan(above)])
    if len(above) < 5:
        return {}
    spread, median = above.std(), (above[len(above) // 2 - 1] + above[len(above) // 2]) / 2
    is_near = min(abs(column[last] - spread), abs(column[last] - median)) < 0.12 * spread
    match = sweep.statistic(last, np.arange(last)) if is_near or sweep.is_apart[last] else None
    is_unlike_data = match and match.what.startswith(("a standard", "a variance", "a median"))
    limit = AT_AN_END if sweep.is_apart[last] else ELSEWHERE
    return {last: match.what} if match and is_unlike_data and match.chance < limit else {}


def _extremes(sweep: Sweep) -> Found:
    """The last two rows, if they are the minima and the maxima of the rest."""
    stop, column = sweep.n_rows - 2, sweep.values[0]
    low, high = sorted(column[stop:].tolist())
    if stop < 5 or not (low < high and np.fmin.reduce(column[:NEAR]) >= low and np.fmax.reduce(column) <= high):
        return {}
    matches = {row: match for row in (stop, stop + 1) if (match := sweep.statistic(row, np.arange(stop)))}
    are_extremes = {match.what for match in matches.values()} == {"a minimum", "a maximum"}
    is_sure = are_extremes and math.prod(match.chance for match in matches.values()) < AT_AN_END
    return {row: match.what for row, match in matches.items()} if is_sure else {}
