"""The rows in which summaries are sought, and how good a match must be in each place."""

from collections.abc import Callable

import numpy as np

from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.reader.rows.arithmetic import SCREENED_COLUMNS, Comparison, Match, Scales, could_match

FOOTER_ROWS = 8
NEAR = 256  # in a longer block, only the rows that stand out are screened

# The largest chance that is accepted, for:
AT_AN_END = 5e-5  # the first or last row, where summaries are usual
ELSEWHERE = 1e-7  # one row in another place, or a series of subtotals together
LINK = 0.01  # each of that series
PART = 0.2  # a row that needs the support of others, such as the first of a series
BESIDE = 0.01  # a further statistic next to a total or mean

_APART_ODDS = 10  # how much likelier a summary is in a row that is set apart, beyond the rarity of such rows

Found = dict[int, str]  # what each summary is
_Between = Callable[[Indices, Indices], tuple[Floats, Floats]]


class Sweep:
    """A table's rows from the top or from the bottom, so that a summary always follows what it summarises."""

    def __init__(self, values: Floats, scales: Scales, is_apart: Mask, stands_out: Mask, between: _Between) -> None:
        self.values, self.scales, self.n_rows = values, scales, values.shape[1]
        self.is_apart, self.stands_out, self.between = is_apart, stands_out, between
        self._apart_share = max(np.count_nonzero(is_apart) / self.n_rows, 0.01)

    def screen(self, rows: Indices, starts: Indices, stops: Indices) -> Mask:
        if not len(rows):
            return np.zeros(0, dtype=bool)
        return could_match(self.scales, self.values[:SCREENED_COLUMNS, rows], *self.between(starts, stops))

    def total_or_mean(self, row: int, block: Indices) -> Match | None:
        return self._weighed(row, Comparison(self.values, self.scales, row, block).total_or_mean())

    def statistic(self, row: int, block: Indices) -> Match | None:
        """Any statistic. A row that repeats its neighbour is a replicate."""
        if (self.values[:, row] == self.values[:, row - 1]).all() and not self.is_apart[row]:
            return None
        return self._weighed(row, Comparison(self.values, self.scales, row, block).any_statistic())

    def _weighed(self, row: int, match: Match | None) -> Match | None:
        if match and self.is_apart[row] and match.chance < 0.5:
            return Match(match.what, match.chance * self._apart_share / _APART_ODDS)
        return match
