"""When each row of a table was observed."""

from typing import NamedTuple

from statbook_kit.arrays import Indices
from statbook_kit.errors import InputError


class Dates(NamedTuple):
    """A table's column of dates, for some of its rows."""

    column: str
    ranks: Indices  # each row's place in time, from 0 and without gaps. Rows with the same date share one
    in_order: bool  # whether the rows run in that order, with either the oldest or the newest first
    doubt: InputError | None = None  # why the ranks can't be relied on. It is never set for rows that are in order
