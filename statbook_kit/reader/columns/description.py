"""A table's columns and first rows, as a fit would read them."""

from typing import NamedTuple

import numpy as np

from statbook_kit.errors import clip
from statbook_kit.reader.cells.numbers import shortest
from statbook_kit.reader.cells.values import NUMBER
from statbook_kit.reader.columns.kinds import Kind, kinds_of, why_unused
from statbook_kit.reader.table import Table

_PREVIEW_ROWS = 5


class ColumnDescription(NamedTuple):
    name: str
    kind: Kind
    missing: int
    why_unused: str | None  # why a fit would leave it out by default
    preview: list[str]  # its first observations: numbers in their shortest form, and nothing for a missing value


def describe(table: Table) -> list[ColumnDescription]:
    """The columns that have names."""
    named = list(filter(table.is_named, range(len(table.names))))
    rows = np.flatnonzero(table.observed)[:_PREVIEW_ROWS].tolist()
    return [
        ColumnDescription(
            table.names[column],
            kind,
            table.gaps[column],
            why_unused(table, column, kind, table.observed),
            [_as_read(table, column, row, kind) for row in rows],
        )
        for column, kind in zip(named, kinds_of(table, named), strict=True)
    ]


def _as_read(table: Table, column: int, row: int, kind: Kind) -> str:
    if table.holds[column, row] == NUMBER and kind in ("number", "mixed"):
        return shortest(table.numbers[column, row])
    return "" if table.missing[column, row] else clip(table.cell(column, row))
