"""Which rows are observations. The others are left out by name or, where that is unclear, refused."""

from dataclasses import replace

import numpy as np

from statbook_kit.errors import InputError, quote
from statbook_kit.reader.cells.grid import Cells, LeftOut, Reading
from statbook_kit.reader.cells.values import AMBIGUOUS, BLANK, read_values
from statbook_kit.reader.rows.layout import SECOND_TABLE, Layout
from statbook_kit.reader.rows.summaries import find_summaries
from statbook_kit.reader.table import Table, listed


def tabulate(cells: Cells, reading: Reading) -> Table:
    origin = cells.origin
    if not len(cells.lines) or not cells.names:
        raise _no_rows(cells)
    values, n_rows = read_values(cells, reading), len(cells.lines)
    starts = dict(zip(cells.text_columns.tolist(), range(0, len(cells.text), n_rows), strict=True))
    table = Table(
        origin,
        cells.names,
        cells.lines,
        values.numbers,
        values.holds,
        values.decimal,
        values.text,
        starts,
        np.arange(n_rows),
    )
    counts = np.zeros(n_rows, dtype=np.intp)  # of the cells in each uneven row
    counts[list(cells.uneven)] = list(cells.uneven.values())
    filled = np.arange(n_rows)
    if origin.is_laid_out:
        filled = np.flatnonzero((table.holds.min(axis=0) < BLANK) | (counts > len(cells.names)))
        if not len(filled):
            raise _no_rows(cells)
    table, counts = table.with_rows(filled), counts[filled]

    layout = Layout(table, after_gap=np.diff(filled, prepend=0) > 1, is_uneven=counts > 0)
    others = {} if reading.keep_all_rows or not origin.is_laid_out else layout.find_other_rows()
    inside = np.delete(np.arange(table.n_rows), list(others))
    if not len(inside):
        raise _no_rows(cells)
    summaries = {} if reading.keep_all_rows else find_summaries(layout, inside, reading.keep_doubtful_rows)
    reasons = dict(sorted((others | summaries).items()))
    _check_even(table, counts, reasons)

    # Users count the rows from the first of the data to the last.
    first, last = (inside[0], inside[-1]) if origin.is_laid_out else (0, table.n_rows - 1)
    said = [row for row in reasons if not (reasons[row] == SECOND_TABLE == reasons.get(row - 1))]
    left_out = [LeftOut(int(table.lines[row]), reasons[row], table.row_text(row)) for row in said]
    set_aside = {int(row - first): reason for row, reason in reasons.items() if first <= row <= last}
    return replace(table.with_rows(np.arange(first, last + 1)), left_out=cells.titles + left_out, set_aside=set_aside)


def _check_even(table: Table, counts: np.ndarray, reasons: dict[int, str]) -> None:
    """A row may stop short only of columns without numbers, such as remarks: otherwise its cells may have shifted."""
    if not counts.any():
        return
    numeric = np.flatnonzero((table.holds <= AMBIGUOUS).any(axis=1))
    width = len(table.names)
    is_bad = (counts > 0) & ((counts > width) | (counts <= numeric.max(initial=0)))
    if (np.delete(counts, list(reasons)) > 0).all():  # then it is the header that may have shifted
        is_bad[:] = True
    is_bad[list(reasons)] = False
    if len(bad := np.flatnonzero(is_bad)):
        each = [f"{table.place(row)} has {counts[row]} ({quote(table.row_text(row))})" for row in bad[:10]]
        remedy = "Give each row a cell for each column, quote cells that hold the separator, or set delimiter."
        detail = f"The header has {width} cells" if table.origin.has_header else f"The longest row has {width} cells"
        raise InputError(f"{detail}, but {listed(each, len(bad))}. {remedy}", table.origin.field)


def _no_rows(cells: Cells) -> InputError:
    hints = [note.message for note in cells.origin.notes]
    if cells.origin.field == "csv":
        hints.append("Send a file's text, not its name.")
    detail = f"The table in {cells.origin.field} has a header but no rows of data."
    return InputError(" ".join([detail, *hints]), cells.origin.field)
