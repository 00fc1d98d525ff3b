"""How a user knows a table's rows: by their lines, and by a column of names."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from statbook_kit.arrays import Floats, Indices
from statbook_kit.reader.cells.grid import joined
from statbook_kit.reader.cells.numbers import shortest
from statbook_kit.reader.cells.values import WORD
from statbook_kit.reader.columns.dates import date_columns, find_dates
from statbook_kit.reader.columns.kinds import numbers_the_rows
from statbook_kit.reader.table import Table
from statbook_kit.times import Dates

_COLUMNS_SEEN = 50  # at each side of a table


class RowLabels:
    """A `RowSource`. It copies the little that it needs, so that the table's text is freed before a fit."""

    def __init__(self, table: Table, column: int | None) -> None:
        self._origin, self._lines = table.origin, table.lines
        self._column: tuple[str, pa.Array, Floats] | None = None
        self._dates = date_columns(table)
        if column is not None:
            self._column = table.names[column], joined([table.text(column)]), table.numbers[column].copy()

    @property
    def lines(self) -> Indices | None:
        return self._lines if self._origin.is_laid_out else None

    def place(self, row: int) -> str:
        return self._origin.place(int(self._lines[row]))

    def dates(self, rows: Indices) -> Dates | None:
        return find_dates(self._dates, rows)

    def labels(self) -> tuple[str, list[str]] | None:
        if self._column is None:
            return None
        name, text, numbers = self._column
        cells = zip(text.to_pylist(), numbers.tolist(), strict=True)
        return name, [written or (shortest(number) if number == number else "") for written, number in cells]


def find_label_column(table: Table, in_use: Collection[int]) -> int | None:
    """The first other column that is mostly words or, failing that, that numbers the rows."""
    everything = range(len(table.names))
    others = [at for at in sorted({*everything[:_COLUMNS_SEEN], *everything[-_COLUMNS_SEEN:]}) if at not in in_use]
    for column in others:
        if 2 * np.count_nonzero(table.holds[column] == WORD) > table.n_rows:
            return column
    is_index = (at for at in others if not table.is_named(at) and 2 * table.gaps[at] < table.n_rows)
    return next((at for at in others if numbers_the_rows(table, at)), next(is_index, None))
