"""Looks through a workbook before calamine does.

calamine takes memory for every cell between a sheet's corners, so one stray cell would cost gigabytes, in any of the
three formats, and the error could not name it. It also gives 0 for a formula that was never calculated.
"""

import io
import math
import posixpath
import re
import struct
import zipfile
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain
from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from statbook_kit.errors import InputError, Remedy, quote
from statbook_kit.reader.cells.grid import Reading, check_size, too_large, unreadable
from statbook_kit.reader.thresholds import EMPTY_CELLS_ALLOWED, MOST_SPREAD, XML_BYTES_PER_CELL

_Place = tuple[int, int]  # a cell's row and column, counting from 1

_CHUNK = 2**20
_XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00(...\x00...\x00....)", re.DOTALL)
_REFERENCE = re.compile(rb' r="([A-Z]+)(\d+)"')
_END_OF_ROW = re.compile(b"row>")
_NO_VALUE = re.compile(rb"f>\s*(</|<(\w+:)?v\s*(/>|><))")  # the end of a formula, and then nothing
_ZERO = re.compile(rb"f>\s*<(\w+:)?v>0<")
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


class Survey:
    """calamine loads all the sheets of xls and ods at once, so those are checked here, and xlsx's one by one."""

    def __init__(self, data: bytes, reading: Reading) -> None:
        self._reading, self._is_xls = reading, not data.startswith(b"PK")
        self._parts = dict[str, str]()  # the name in the archive of each sheet of an xlsx
        if self._is_xls:
            _check_xls(data, reading)
            return
        self._archive = archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.filelist) > XML_BYTES_PER_CELL * reading.max_cells + _CHUNK:
            raise too_large("The file unpacks to a size", reading.max_cells, "file")
        names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        if "content.xml" in names:
            _check_ods(archive.open(names["content.xml"]), reading)
            return

        def links_from(part: str) -> dict[str, Element]:
            """Return the parts that a part refers to, by their paths."""
            folder, name = posixpath.split(part)
            links = ElementTree.fromstring(archive.read(names[posixpath.join(folder, "_rels", f"{name}.rels")]))
            return {posixpath.join(folder, link.get("Target", "").lower()).lstrip("/"): link for link in links}

        if "_rels/.rels" not in names:
            raise unreadable("The file is packed twice, or can't be read as a workbook. Save it as xlsx, xls or ods.")
        path_of_type = {link.get("Type", "").rpartition("/")[2]: path for path, link in links_from("").items()}
        main = path_of_type["officeDocument"]
        book = ElementTree.fromstring(archive.read(names[main]))
        targets = {link.get("Id"): posixpath.normpath(path) for path, link in links_from(main).items()}
        self._is_stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book)
        for sheet in book.iterfind("{*}sheets/*"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            self._parts[sheet.get("name", "")] = names.get(targets.get(link, ""), "")

    def check_sheet(self, sheet: str) -> bool:
        """Return whether the sheet may have merged cells, which take calamine a second reading."""
        if not self._parts:
            return self._is_xls
        part = self._archive.getinfo(self._parts[sheet])
        may_merge, is_suspect, cells = _glance(self._archive.open(part), self._is_stale)
        if is_suspect:
            _check_formulas(_xlsx_cells(self._archive.open(part)), sheet, self._is_stale, self._reading)
        if cells > min(max(EMPTY_CELLS_ALLOWED, part.file_size / 10), self._reading.max_cells):
            _check_extent((place for place, _ in _xlsx_cells(self._archive.open(part))), sheet, self._reading)
        return may_merge


def _glance(xml: IO[bytes], is_stale: bool) -> tuple[bool, bool, float]:
    """Search a sheet's bytes, which is ten times quicker than parsing them.

    Return whether it may have merged cells and formulas without values, and the most cells that it may span.
    """
    may_merge = is_suspect = False
    last_cells, rest = list[bytes](), b""
    while chunk := xml.read(_CHUNK):
        chunk, start = rest + chunk, 0
        if b"f" in chunk:
            is_suspect = is_suspect or bool(_NO_VALUE.search(chunk) or (is_stale and _ZERO.search(chunk)))
            may_merge = may_merge or b"mergeCell" in chunk
        for end in (found.end() - 2 for found in _END_OF_ROW.finditer(chunk)):
            at, start = max(chunk.rfind(b' r="', start, end), start), end
            if chunk.count(b"<", at, end) > 1:  # the row has cells
                last_cells.append(chunk[at : at + 16])
        rest = chunk[start + 1 :]
    places = _REFERENCE.findall(b"".join(last_cells))
    if len(places) < len(last_cells):  # where cells don't give their places, there is no bound
        return may_merge, is_suspect, math.inf
    rows, letters = [int(row) for _, row in places], {column.decode() for column, _ in places}
    return may_merge, is_suspect, max(rows, default=0) * max(map(_column_number, letters), default=0)


def _xlsx_cells(xml: IO[bytes]) -> Iterator[tuple[_Place, Element]]:
    """Yield the cells that hold something."""
    row = 0
    for _, element in ElementTree.iterparse(xml):
        if element.tag.endswith("}row"):
            row, column = int(element.get("r", row + 1)), 0
            for cell in element:
                letters = cell.get("r", "").rstrip("0123456789")
                column = _column_number(letters) if letters else column + 1
                if len(cell):
                    yield (int(cell.get("r", "")[len(letters) :] or row), column), cell
            element.clear()


def _check_formulas(cells: Iterable[tuple[_Place, Element]], sheet: str, is_stale: bool, reading: Reading) -> None:
    """A program that writes formulas leaves their values out, or else writes 0 and marks the workbook as stale."""
    span, last_row = reading.span(), 0
    lacking, zeros, calculated = list[_Place](), dict[int, _Place](), set[int]()
    for (row, column), cell in cells:
        parts = {part.tag.rpartition("}")[2]: part.text for part in cell}
        value, is_read = parts.get("v"), row in span
        is_empty_text = "v" in parts and cell.get("t") == "str" and not is_stale  # as =IF(…, "") gives
        if "f" not in parts:
            last_row = row if is_read and cell.get("t", "n") == "n" else last_row
        elif value not in (None, "0"):
            calculated.add(column)
        elif is_read and value == "0" and is_stale:
            zeros.setdefault(column, (row, column))
        elif is_read and value is None and not is_empty_text:
            lacking.append((row, column))
    lacking += [place for column, place in zeros.items() if column not in calculated]
    if lacking:
        first = min(lacking)
        detail = f"The formula in {_cell_name(first, sheet)} was never calculated, so the file lacks its value."
        detail += " Recalculate the whole workbook and save it, or write values in place of formulas."
        detail += " LibreOffice needs Data > Calculate > Recalculate Hard."
        above = Remedy(f"Read only the rows above row {first[0]}", {"lines": f"{span.start}:{first[0] - 1}"})
        remedies = [above] if 0 < last_row < first[0] else []  # as with a row of totals
        raise InputError(detail, "file", code="uncalculated_formulas", remedies=remedies)


def _check_xls(data: bytes, reading: Reading) -> None:
    """Each sheet states its corners. If they are far apart, xlrd finds the cells, since it can skip the empty ones."""
    corners = (struct.unpack("<IIHH", found) for found in _XLS_DIMENSIONS.findall(data))
    if sum(bottom * right for _, bottom, _, right in corners) > max(EMPTY_CELLS_ALLOWED, len(data) / 4):
        import xlrd  # few requests need it

        try:
            book = xlrd.open_workbook(file_contents=data, ragged_rows=True, logfile=io.StringIO())
        except Exception as error:  # on a damaged file it raises errors of any kind
            raise ValueError from error
        for sheet in book.sheets():
            rows = enumerate(map(sheet.row_types, range(sheet.nrows)), 1)
            filled = ((row, column) for row, types in rows for column, kind in enumerate(types, 1) if kind)
            _check_extent(filled, sheet.name, reading)


def _check_ods(xml: IO[bytes], reading: Reading) -> None:
    events = ElementTree.iterparse(xml, ("start", "end"))
    for _, table in events:
        if table.tag == f"{_ODS_TABLE}table":
            _check_extent(_ods_places(events), table.get(f"{_ODS_TABLE}name", ""), reading)


def _ods_places(events: Iterator[tuple[str, Element]]) -> Iterator[_Place]:
    """Follow one sheet. A row or cell may stand for any number of copies, of which the first row and column suffice."""
    rows = range(1)
    for element in (element for event, element in events if event == "end"):
        if element.tag == f"{_ODS_TABLE}table":
            return
        if element.tag == f"{_ODS_TABLE}table-row":
            rows = range(rows.stop, rows.stop + int(element.get(f"{_ODS_TABLE}number-rows-repeated", 1)))
            columns = range(1)
            for cell in element:
                columns = range(columns.stop, columns.stop + int(cell.get(f"{_ODS_TABLE}number-columns-repeated", 1)))
                if _ODS_TYPE in cell.attrib:
                    yield from chain(((rows.start, at) for at in columns), ((at, columns.start) for at in rows[1:]))
            element.clear()


def _check_extent(places: Iterable[_Place], sheet: str, reading: Reading) -> None:
    """Refuse a sheet that is too large, or whose rows and columns are mostly empty ones on the way to a stray cell."""
    in_row, in_column = dict[int, _Place](), dict[int, _Place]()  # a cell in each
    for place in places:
        if place[0] not in in_row or place[1] not in in_column:
            in_row[place[0]] = in_column[place[1]] = place
            check_size(len(in_row), len(in_column), reading.max_cells, "file")
    rows, columns = sorted(in_row) or [1], sorted(in_column) or [1]
    height, width = rows[-1] - rows[0] + 1, columns[-1] - columns[0] + 1
    if height * width > min(max(EMPTY_CELLS_ALLOWED, MOST_SPREAD * len(rows) * len(columns)), reading.max_cells):
        used, cell_in = (rows, in_row) if height / len(rows) > width / len(columns) else (columns, in_column)
        middle = used[(len(used) - 1) // 2]
        stray = cell_in[used[-1] if used[-1] - middle >= middle - used[0] else used[0]]
        detail = f"The {_cell_name(stray, sheet)} is far from the others, so that the sheet spans {height:,} rows"
        detail += f" × {width:,} columns. Delete that cell, or move it beside the table."
        raise InputError(detail, "file", code="too_large")


def _column_number(letters: str) -> int:
    """A is 1 and AA is 27. No real column has over three letters."""
    return reduce(lambda number, letter: 26 * number + ord(letter) - ord("A") + 1, letters.upper()[-4:], 0)


def _cell_name(place: _Place, sheet: str) -> str:
    (row, column), letters = place, ""
    while column > 0:
        column, last = divmod(column - 1, 26)
        letters = chr(ord("A") + last) + letters
    return f"cell {letters}{row} of the sheet {quote(sheet)}"
