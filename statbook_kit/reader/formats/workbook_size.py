"""A small workbook can unpack to gigabytes, and calamine unpacks a sheet whole. So it is measured first."""

import io
import re
import zipfile
from typing import IO
from xml.parsers import expat

from statbook_kit.reader.cells.grid import check_size, too_large

_BYTES_PER_CELL = 50  # of XML, for each cell of the limit
_CHUNK, _SEARCHED = 2**20, 2**16
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def survey(data: bytes, max_cells: float) -> bool:
    """Refuse a workbook that is too large. Returns whether it may have merged cells, which take a second reading."""
    if not data.startswith(b"PK"):  # an xls is not compressed, and its sheets have at most 17 million cells
        return True
    may_merge = False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > _BYTES_PER_CELL * max_cells + _CHUNK:
            raise too_large("file unpacks to a size", max_cells, "file")
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                may_merge |= _survey_xlsx_sheet(archive.open(name), max_cells)
            elif name == "content.xml":
                _OdsExtent(max_cells).check(archive.open(name))
    return may_merge


def _survey_xlsx_sheet(xml: IO[bytes], max_cells: float) -> bool:
    """Cells come in order of rows, so the end of each chunk shows how far the sheet reaches."""
    columns, may_merge = 0, False
    while chunk := xml.read(_CHUNK):
        may_merge = may_merge or b"mergeCell" in chunk
        if places := _FILLED_CELL.findall(chunk[-_SEARCHED:]):
            columns = max(columns, *map(_column_number, {letters for letters, _ in places}))
            check_size(int(places[-1][1]), columns, max_cells, "file")
    return may_merge


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


class _OdsExtent:
    """Follows a sheet's rows and cells, each of which may stand for any number of copies."""

    def __init__(self, max_cells: float) -> None:
        self._max_cells = max_cells
        self._row = self._column = self._widest = 0

    def check(self, xml: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.ParseFile(xml)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._row = self._widest = 0
        elif tag == "table:table-row":
            self._row += int(attributes.get("table:number-rows-repeated", 1))
            self._column = 0
        elif tag.endswith("table-cell"):
            self._column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                self._widest = max(self._widest, self._column)
                check_size(self._row, self._widest, self._max_cells, "file")
