"""Reads a sheet of a workbook (xlsx, xls, ods) as a table."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from statbook_kit.errors import InputError, Remedy, quote, quote_all
from statbook_kit.names import Names
from statbook_kit.notes import Note
from statbook_kit.reader.cells.grid import Cells, Origin, Reading, check_size, from_objects, unreadable
from statbook_kit.reader.cells.scanning import matches
from statbook_kit.reader.formats.archives import HAS_PASSWORD, ZIP, ZIP_DAMAGE
from statbook_kit.reader.formats.header import Row, find_header
from statbook_kit.reader.formats.workbook_survey import Survey
from statbook_kit.reader.rows.observations import tabulate
from statbook_kit.reader.table import Table
from statbook_kit.reader.thresholds import MOST_SHEETS, TOP_ROWS

# An xlsx is encrypted into a stream of that name. An xls has the record FILEPASS after its first, or WRITEPROTECT.
_ENCRYPTED = re.compile("EncryptedPackage".encode("utf-16-le") + rb"|\x09\x08\x10\x00.{16}(\x86\0\0\0)?/\0", re.DOTALL)
_Place = tuple[int, int]  # a cell's row and column, from 0


def read_workbook(data: bytes, reading: Reading, sheet: str | None) -> Table:
    if not data.startswith(ZIP) and _ENCRYPTED.search(data):  # from bytes, calamine would only call it unreadable
        raise unreadable(HAS_PASSWORD)
    with _refusing_damage():
        survey = Survey(data, reading)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    origin = _choose_sheet(workbook, sheet)
    others = [name for name in origin.sheets if name != origin.sheet and sheet is None][:MOST_SHEETS]

    def offers() -> list[Remedy]:
        """Find the other sheets that could hold the table."""
        remedies = list[Remedy]()
        for name in others:
            with suppress(InputError):
                if _could_be_meant(_cells(workbook, survey, reading, replace(origin, sheet=name)), reading):
                    remedies.append(_reading_of(name))
        return remedies

    try:
        cells = _cells(workbook, survey, reading, origin)
        if not others or _could_be_meant(cells, reading) or not (remedies := offers()):
            return tabulate(cells, reading)
        if len(cells.lines) and _has_names(cells, reading):  # a table may have only text
            remedies.append(_reading_of(origin.sheet or ""))
    except InputError as error:
        if error.code != "empty_table" or not (remedies := offers()):
            error.remedies = error.remedies or offers()
            raise
    choices = quote_all(remedy.fields["sheet"] for remedy in remedies)
    detail = f"The first sheet, {quote(origin.sheet or '')}, doesn't seem to hold the table."
    raise InputError(f"{detail} Choose the sheet to read: {choices}.", "sheet", code="which_sheet", remedies=remedies)


def _reading_of(sheet: str) -> Remedy:
    return Remedy(f"Read the sheet {quote(sheet)}", {"sheet": sheet})


def _could_be_meant(cells: Cells, reading: Reading) -> bool:
    """A sheet of notes has no numbers, or lacks the columns that were asked for."""
    has_numbers = np.isfinite(cells.typed).any() or matches(cells.text, r"^\W*\d[\d\W]*$").any()
    return bool(has_numbers) and _has_names(cells, reading)


def _has_names(cells: Cells, reading: Reading) -> bool:
    try:
        Names(cells.names).positions(reading.wanted, "file")
    except InputError as error:
        return error.code != "unknown_column"
    return True


def _choose_sheet(workbook: CalamineWorkbook, asked: str | None) -> Origin:
    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    if asked is not None:
        if (position := Names(names).position(asked)) is None:
            detail = f"The workbook has no sheet {quote(asked)}. It has {quote_all(names)}."
            raise InputError(detail, "sheet", code="which_sheet", remedies=map(_reading_of, names[:MOST_SHEETS]))
        return Origin("file", "workbook", sheet=names[position], sheets=names)
    if not names:
        raise InputError("The file is a workbook with no sheet of cells. Send the table.", "file", code="empty_table")
    first = next((each.name for each in sheets if each.visible == SheetVisibleEnum.Visible), names[0])
    others = [name for name in names if name != first]
    message = f"The sheet {quote(first)} was read. The workbook also has {quote_all(others)}."
    notes = [Note("other_sheets", message, [_reading_of(name) for name in others[:MOST_SHEETS]])]
    return Origin("file", "workbook", sheet=first, sheets=names, notes=notes if others else [])


def _cells(workbook: CalamineWorkbook, survey: Survey, reading: Reading, origin: Origin) -> Cells:
    with _refusing_damage():
        may_merge = survey.check_sheet(origin.sheet or "")
        sheet = workbook.get_sheet_by_name(origin.sheet or "", load_merged_cells=may_merge)
    check_size(sheet.height, sheet.width, reading.max_cells, "file")
    (first_row, first_column), span = sheet.start or (0, 0), reading.span()
    first_line = max(span.start, first_row + 1)
    rows = _rows(sheet, max(span.stop - 1 - first_row, 0))[first_line - 1 - first_row :]
    counted = (Row(row, len(row) - row.count(None) - row.count(""), at, at) for at, row in enumerate(rows, first_line))
    top = list(islice((row for row in counted if row.filled), TOP_ROWS))
    header = find_header(top, reading, origin)
    body = rows[max(header.last_line + 1 - first_line, 0) :]
    lines = np.arange(first_line + len(rows) - len(body), first_line + len(rows))
    if may_merge and body:
        _fill_down(body, sheet.merged_cell_ranges or (), corner=(int(lines[0]) - 1, first_column))
    return replace(from_objects(header.origin, header.names, zip(*body, strict=True), lines), titles=header.titles)


def _rows(sheet: CalamineSheet, most: int) -> list[list[Any]]:
    """Return the first rows, counting from the first that has a cell."""
    first_row = sheet.start[0] if sheet.start else 0
    rows = list[list[Any]]()
    try:
        rows += islice(sheet.iter_rows(preserve_errors=True, empty_as_none=True), first_row, first_row + most)
    except BaseException as error:
        if not (isinstance(error, OverflowError | ValueError) or _is_panic(error)):
            raise
        detail = f"A cell in row {first_row + len(rows) + 1} is formatted as a date or duration, but is too large"
        raise unreadable(f"{detail} for one. Correct it, or format it as a number.") from None
    return rows


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        is_damage = isinstance(error, (CalamineError, ParseError, LookupError, *ZIP_DAMAGE)) or _is_panic(error)
        if isinstance(error, InputError) or not is_damage:
            raise
        raise unreadable("The file is a damaged workbook. Save it again as xlsx, xls or ods.") from None


def _is_panic(error: BaseException) -> bool:
    """Rust's panic is not an `Exception`, and its class can't be imported."""
    return type(error).__name__ == "PanicException"


def _fill_down(body: list[list[Any]], merged: Iterable[tuple[_Place, _Place]], corner: _Place) -> None:
    """A cell that is merged down several rows, as a group's name often is, belongs to each of them."""
    filled_to = dict[int, int]()  # ranges overlap only in a damaged file
    for (top, left), (bottom, right) in sorted(merged):
        first, column = top - corner[0], left - corner[1]
        if left == right and filled_to.get(column, 0) <= first < len(body) and 0 <= column < len(body[first]):
            filled_to[column] = max(bottom - corner[0], first) + 1
            for row in body[first + 1 : filled_to[column]]:
                row[column] = body[first][column]
