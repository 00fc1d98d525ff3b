"""Asks what to do with a text or sheet that holds several tables."""

from itertools import pairwise
from typing import Any

from statbook_kit.errors import InputError, Remedy, listed
from statbook_kit.names import fold_name
from statbook_kit.reader.cells.values import AMBIGUOUS
from statbook_kit.reader.table import EXCLUDED, Table

_MOST_TABLES_OFFERED = 10


def refuse_second_table(table: Table, headers: list[int]) -> None:
    """Offer each table alone, and all as one. Without its header, a table's columns go by their positions."""
    moved = [row for row in headers if _moves_a_column(table, row)]
    if not (headers := [row for row in headers if row in moved or table.set_aside[row] != EXCLUDED]):
        return
    bounds = list(pairwise([-1, *headers, table.n_rows]))[:_MOST_TABLES_OFFERED]
    remedies = [_reading_alone(table, number, *rows) for number, rows in enumerate(bounds, 1)]
    advice = "Its columns are in another order. Read either alone, or put them in the same order."
    if not moved:
        remedies.insert(0, Remedy("Read them as one table, under the first header", table.leaving_out(headers).fields))
        advice = "Choose one table or, if the rows only continue, leave out the later headers."
    detail = f"A second table starts on {listed(map(table.place, headers), len(headers))}. {advice}"
    raise InputError(detail, table.origin.field, code="second_table", remedies=remedies)


def _moves_a_column(table: Table, header: int) -> bool:
    names = list(map(fold_name, table.names))
    later = {fold_name(table.cell(column, header)): column for column in range(len(names))}
    return any(name and name in later and names[later[name]] != name for name in names)


def _reading_alone(table: Table, number: int, header: int, next_header: int) -> Remedy:
    """Return the remedy that reads only the table below the row `header`, which is −1 for the first table."""
    rows = [row for row in range(header + 1, next_header) if table.set_aside.get(row, EXCLUDED) == EXCLUDED]
    first = table.lines[header] if header >= 0 else table.origin.header_line or table.lines[0]
    if next_header < table.n_rows:  # it ends before the titles of the next
        last = str(table.lines[max(rows, default=header) + 1] - 1)
    else:
        last = (table.reading.lines or "").partition(":")[2].strip()
    fields: dict[str, Any] = {"lines": f"{first}:{last}"}
    # Read alone, a later table numbers its rows from 0 again, starting below its units.
    start = next((row for row in rows if (table.holds[:, row] <= AMBIGUOUS).any()), 0) if header >= 0 else 0
    for field in ("exclude_rows", "test_rows"):
        if named := set(getattr(table.reading, field)):
            fields[field] = [row - start for row in rows if row in named and row >= start]
    return Remedy(f"Read only table {number}: {len(rows):,} rows, on lines {first} to {last or 'the end'}", fields)
