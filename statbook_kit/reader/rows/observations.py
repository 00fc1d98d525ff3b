"""Decides which rows are observations, which are not, and which are in doubt."""

from dataclasses import replace

import numpy as np

from statbook_kit.arrays import Indices
from statbook_kit.errors import InputError, listed, quote
from statbook_kit.reader.cells.grid import Cells, LeftOut, Reading
from statbook_kit.reader.cells.values import AMBIGUOUS, BLANK, read_values
from statbook_kit.reader.rows.further_headers import further_headers
from statbook_kit.reader.rows.layout import NEW_TABLE, Layout
from statbook_kit.reader.rows.second_tables import refuse_second_table
from statbook_kit.reader.rows.summaries import find_summaries
from statbook_kit.reader.table import EXCLUDED, SUMMARY, Table
from statbook_kit.reader.thresholds import MOST_ROWS_EXAMINED
from statbook_kit.row_numbers import checked_rows


def tabulate(cells: Cells, reading: Reading) -> Table:
    """Rows are numbered before any is excluded or doubted, so no option for rows can shift their numbers."""
    if not len(cells.lines) or not cells.names:
        raise _no_rows(cells)
    values, n_rows = read_values(cells, reading), len(cells.lines)
    starts = np.full(len(cells.names), -1)
    starts[cells.text_columns] = np.arange(len(cells.text_columns)) * n_rows
    contents = values.numbers, values.holds, values.decimal, values.text, starts, np.arange(n_rows)
    origin = replace(cells.origin, notes=[*cells.origin.notes, *values.notes])
    table = Table(origin, reading, cells.names, cells.lines, *contents, cells.declared, cells.titles)
    if numeric := table.said_numeric:
        labels = {column: each for column, each in cells.declared.labels.items() if column not in numeric}
        table = replace(table, declared=replace(cells.declared, text=cells.declared.text - numeric, labels=labels))

    table = _rows_of_data(table, cells) if cells.origin.is_laid_out else _with_exclusions(table)
    if reading.keep_all_rows:
        return table
    summaries, doubts = find_summaries(table)
    if summaries:
        table = _leaving_out(table, dict.fromkeys(summaries, SUMMARY))
    doubts = further_headers(table) | doubts
    return replace(table, doubts=dict(sorted(doubts.items()))) if doubts else table


def _rows_of_data(table: Table, cells: Cells) -> Table:
    """Keep the rows that users count: those that are not empty, from the first row of data to the last."""
    widths = np.zeros(table.n_rows, dtype=np.intp)  # 0 for a row that has as many cells as the header
    widths[list(cells.uneven)] = list(cells.uneven.values())
    filled = ((table.holds.min(axis=0) < BLANK) | (widths > len(cells.names))).nonzero()[0]
    if not len(filled):
        raise _no_rows(cells)
    table, widths = table.with_rows(filled), widths[filled]
    others = Layout(table, filled, widths > 0).find_other_rows()
    if others:
        if not len(inside := np.delete(np.arange(table.n_rows), list(others))):
            raise _no_rows(cells)
        first, stop = int(inside[0]), int(inside[-1]) + 1
        table, widths = _leaving_out(table, others).with_rows(np.arange(first, stop)), widths[first:stop]
        table = replace(table, set_aside={row - first: what for row, what in others.items() if first <= row < stop})
    headers = [row for row, what in table.set_aside.items() if what == NEW_TABLE]
    table = _with_exclusions(table)
    refuse_second_table(table, headers)
    _check_even(table, widths)
    return table


def _leaving_out(table: Table, reasons: dict[int, str]) -> Table:
    rows = [
        LeftOut(int(table.lines[row]), what, table.row_text(row) if count < MOST_ROWS_EXAMINED else "")
        for count, (row, what) in enumerate(reasons.items())
    ]
    return replace(table, left_out=sorted(table.left_out + rows), set_aside=table.set_aside | reasons)


def _with_exclusions(table: Table) -> Table:
    if not len(table.reading.exclude_rows):
        return table
    rows = checked_rows(table.reading.exclude_rows, table.n_rows).tolist()
    if len(set_aside := table.set_aside | dict.fromkeys(rows, EXCLUDED)) == table.n_rows:
        raise InputError("Every row is left out. Leave out fewer.", "exclude_rows", code="too_few_rows")
    return replace(table, set_aside=set_aside)


def _check_even(table: Table, widths: Indices) -> None:
    """A row may stop short only of columns without numbers, such as remarks: otherwise its cells may have shifted."""
    if not widths.any():
        return
    is_bad, width = (widths > 0) & table.observed, len(table.names)
    if not (is_header_off := is_bad[table.observed].all()):
        last_numeric = np.flatnonzero((table.holds <= AMBIGUOUS).any(axis=1)).max(initial=0)
        is_bad &= (widths > width) | (widths <= last_numeric)
    if bad := np.flatnonzero(is_bad).tolist():
        each = (f"{table.place(row)} has {widths[row]} ({quote(table.row_text(row))})" for row in bad)
        advice = (
            "Give each row a cell for each column, quote cells that hold the separator, or choose another separator."
        )
        longest = "The header" if table.origin.has_header else "The longest row"
        detail = f"{longest} has {width} cells, but {listed(each, len(bad))}. {advice}"
        remedies = [] if is_header_off else [table.leaving_out(bad)]
        raise InputError(detail, table.origin.field, code="uneven_rows", remedies=remedies)


def _no_rows(cells: Cells) -> InputError:
    hints = [note.message for note in cells.origin.notes]
    if cells.origin.field == "csv" and len(cells.names) == 1:
        hints.append("Send a file's text, not its name.")
    detail = "The table has a header but no rows of data."
    return InputError(" ".join([detail, *hints]), cells.origin.field, code="empty_table")
