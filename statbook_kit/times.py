"""When each row of a table was observed."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from statbook_kit.arrays import Indices
from statbook_kit.errors import InputError

DateOrder = Literal["dmy", "mdy", "ymd"]

ONE_WAY = 0.75  # of the steps between dates. A panel that is sorted by entity steps back once for each entity
_MANY = 1000


class Times(NamedTuple):
    """A table's column of times, for the rows in use."""

    column: str
    periods: Indices  # each row's place in time, from 0 and without gaps. Rows with the same time share one
    is_named: bool = False  # whether the caller said that this column is the time
    are_years: bool = False  # whether it holds whole years, which another column may divide
    n_undated: int = 0  # how many rows have an empty cell, and so were given the date of the row above
    doubt: InputError | None = None  # what to raise if the time is needed, since the periods can't be relied on
    candidates: tuple["Times", ...] = ()  # each column of dates, if the doubt is which of them is the time

    @property
    def n_periods(self) -> int:
        return int(self.periods.max()) + 1

    @property
    def runs_one_way(self) -> bool:
        """Whether most steps from one time to another go the same way, as in a series or a panel."""
        return share_one_way(self.periods) >= ONE_WAY

    def take(self, rows: Indices) -> "Times":
        candidates = tuple(each.take(rows) for each in self.candidates)
        return self._replace(periods=ranks_of(self.periods[rows]), candidates=candidates)


def share_one_way(times: ArrayLike) -> float:
    """Return the share of the steps between different times that go the commoner way. It is 1 for sorted times."""
    steps = np.diff(times)
    rises, falls = int(np.count_nonzero(steps > 0)), int(np.count_nonzero(steps < 0))
    return max(rises, falls) / max(rises + falls, 1)


def ranks_of(values: ArrayLike) -> Indices:
    """Number the distinct values from 0 in rising order, and return each entry's number."""
    numbers = np.asarray(values)
    if numbers.dtype.kind in "if" and len(numbers) > _MANY and np.ptp(numbers.astype(float, copy=False)) < len(numbers):
        steps = (distances := numbers - numbers.min()).astype(np.intp)
        if np.array_equal(steps, distances):  # years and ids are counted, which is far quicker than sorting them
            return (np.cumsum(np.bincount(steps) > 0) - 1).take(steps)
    return np.unique(numbers, return_inverse=True)[1]
