"""How a user knows a table's rows: by their lines and their names."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from statbook_kit.arrays import Floats, Indices
from statbook_kit.reader.cells.grid import TEXT, dates_as_text, joined
from statbook_kit.reader.cells.numbers import shortest
from statbook_kit.reader.columns.kinds import numbers_the_rows
from statbook_kit.reader.table import Table


class RowLabels:
    """A `RowSource`. It copies the little that it needs, so that the table's text is freed before a fit."""

    def __init__(self, table: Table, column: int | None) -> None:
        self._origin, self._lines = table.origin, table.lines
        self._column: tuple[str, pa.Array, Floats] | None = None
        if column is not None:
            self._column = table.names[column], joined([table.stored(column)]), table.numbers[column].copy()

    @property
    def lines(self) -> Indices | None:
        return self._lines if self._origin.is_laid_out else None

    def place(self, row: int) -> str:
        return self._origin.place(int(self._lines[row]))

    def labels(self) -> tuple[str, list[str]] | None:
        if self._column is None:
            return None
        name, text, numbers = self._column
        cells = zip((text if text.type == TEXT else dates_as_text(text)).to_pylist(), numbers.tolist(), strict=True)
        return name, [written or (shortest(number) if number == number else "") for written, number in cells]


def find_label_column(table: Table, in_use: Collection[int] | Indices) -> int | None:
    """Return the first other column that is mostly words or, failing that, that numbers the rows or is an index."""
    is_other = 2 * table.counts.gaps < table.n_rows
    is_other[np.asarray(in_use, dtype=np.intp)] = False
    others = is_other.nonzero()[0][:100].tolist()
    for is_label in (
        lambda at: 2 * table.counts.words[at] > table.n_rows,
        lambda at: numbers_the_rows(table, at),
        lambda at: at in table.unnamed or at in table.declared.index,
    ):
        if (column := next(filter(is_label, others), None)) is not None:
            return column
    return None
