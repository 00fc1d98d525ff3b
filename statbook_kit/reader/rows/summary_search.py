"""Where summaries stand: below each group, at the foot of the table, or anywhere in it. Or upside down.

A match counts only if chance would rarely give one so good, given how many rows were tried. Running totals screen all
the rows in linear time, and only the few that pass are examined.
"""

from itertools import product

import numpy as np

from statbook_kit.arrays import Floats, Mask
from statbook_kit.reader.rows.arithmetic import SCREENED_COLUMNS, Scales, could_match
from statbook_kit.reader.rows.footers import UNSURE, find_footer
from statbook_kit.reader.rows.running_totals import RunningTotals
from statbook_kit.reader.rows.subtotals import find_subtotals
from statbook_kit.reader.rows.sweep import ELSEWHERE, NEAR, Found, Sweep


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
    down = Sweep(values, scales, is_apart, stands_out, running.between)
    up = Sweep(values[:, ::-1], scales, is_apart[::-1], stands_out[::-1], running.between_from_below)
    unsure = Found()
    for find, sweep in product((find_subtotals, find_footer), (down, up)):
        found = {row if sweep is down else last - row: what for row, what in find(sweep).items()}
        if found and UNSURE not in found.values():
            return found
        unsure = unsure or found
    return _anywhere(down) or unsure


def _anywhere(sweep: Sweep) -> Found:
    """One row that summarises all the others, as a total that is sorted among them does."""
    rows = np.arange(sweep.n_rows) if sweep.n_rows <= NEAR else np.flatnonzero(sweep.stands_out)
    stated = sweep.values[:SCREENED_COLUMNS, rows]
    totals, counts = sweep.between(np.array([0]), np.array([sweep.n_rows]))
    is_hit = could_match(sweep.scales, stated, totals - stated, counts - 1)
    hits = rows[is_hit][np.argsort(~sweep.stands_out[rows[is_hit]], kind="stable")]
    for row in hits[:2].tolist() if sweep.n_rows > 3 else ():
        match = sweep.total_or_mean(row, np.delete(np.arange(sweep.n_rows), row))
        if match and match.chance * sweep.n_rows < ELSEWHERE:
            return {row: match.what}
    return {}
