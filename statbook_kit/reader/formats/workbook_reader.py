"""A sheet of a workbook (xlsx, xls, ods) as a table."""

import io
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Any
from xml.parsers.expat import ExpatError

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from statbook_kit.errors import InputError, quote, quote_all
from statbook_kit.names import Names
from statbook_kit.notes import Note
from statbook_kit.reader.cells.grid import Origin, Reading, as_text, check_size, from_objects
from statbook_kit.reader.formats.header import TOP_ROWS, Row, find_header
from statbook_kit.reader.formats.workbook_size import survey
from statbook_kit.reader.rows.observations import tabulate
from statbook_kit.reader.table import Table

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, EOFError, OSError, RuntimeError, ValueError)

_Place = tuple[int, int]  # a cell's row and column, from 0


def read_workbook(data: bytes, reading: Reading, sheet: str | None) -> Table:
    try:
        may_merge = survey(data, reading.max_cells)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        origin = _choose_sheet(workbook, sheet)
        found = workbook.get_sheet_by_name(origin.sheet or "", load_merged_cells=may_merge)
        check_size(found.height, found.width, reading.max_cells, "file")
        rows = found.to_python(preserve_errors=True, empty_as_none=True)
    except InputError:
        raise
    except PasswordError:
        raise InputError("file is a workbook with a password. Save it without one.", "file") from None
    except _DAMAGE:
        detail = "file is a damaged workbook, or an archive that is not one. Save it again as xlsx, xls or ods."
        raise InputError(detail, "file") from None

    first_row, first_column = found.start or (0, 0)
    first_line = first_row + 1
    filled = ((line, row) for line, row in enumerate(rows, first_line) if row.count(None) < len(row))
    top = [Row([as_text(cell).strip() for cell in row], line, line) for line, row in islice(filled, TOP_ROWS)]
    header = find_header(top, reading, origin)
    body = rows[max(header.last_line + 1 - first_line, 0) :]
    lines = np.arange(first_line + len(rows) - len(body), first_line + len(rows))
    if may_merge and body:
        _fill_down(body, found.merged_cell_ranges or (), corner=(int(lines[0]) - 1, first_column))
    cells = from_objects(header.origin, header.names, list(zip(*body, strict=True)), lines)
    return tabulate(replace(cells, titles=header.titles), reading)


def _fill_down(body: list[list[Any]], merged: Iterable[tuple[_Place, _Place]], corner: _Place) -> None:
    """A cell that is merged down several rows, as a group's name often is, belongs to each of them."""
    filled_to = dict[int, int]()  # ranges overlap only in a damaged file
    for (top, left), (bottom, right) in sorted(merged):
        first, column = top - corner[0], left - corner[1]
        if left == right and filled_to.get(column, 0) <= first < len(body) and 0 <= column < len(body[first]):
            filled_to[column] = max(bottom - corner[0], first) + 1
            for row in body[first + 1 : filled_to[column]]:
                row[column] = body[first][column]


def _choose_sheet(workbook: CalamineWorkbook, asked: str | None) -> Origin:
    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    if asked is not None:
        if (position := Names(names).position(asked)) is None:
            raise InputError(f"The workbook has no sheet {quote(asked)}. It has {quote_all(names)}.", "sheet")
        return Origin("file", "workbook", sheet=names[position], sheets=names)
    if not names:
        raise InputError("file is a workbook with no sheet of cells. Send one that has the table.", "file")
    first = next((each.name for each in sheets if each.visible == SheetVisibleEnum.Visible), names[0])
    others = quote_all(name for name in names if name != first)
    notes = [Note("other_sheets", f"The sheet {quote(first)} was read. To read another, set sheet: {others}.")]
    return Origin("file", "workbook", sheet=first, sheets=names, notes=notes if others else [])
