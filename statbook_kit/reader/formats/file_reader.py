"""Reads an uploaded file as a table. Its bytes say what kind it is."""

import re

from statbook_kit.errors import InputError, refuse_given
from statbook_kit.reader.cells.grid import Reading, unreadable
from statbook_kit.reader.formats.archives import GZIP, ZIP, unpacked
from statbook_kit.reader.formats.arrow_reader import read_arrow, read_parquet
from statbook_kit.reader.formats.encodings import as_utf8
from statbook_kit.reader.formats.labelled_reader import read_labelled
from statbook_kit.reader.formats.text_reader import read_text
from statbook_kit.reader.formats.workbook_reader import read_workbook
from statbook_kit.reader.table import Table

_XLS = b"\xd0\xcf\x11\xe0"
# Before version 13, Stata's files began with a release, a byte order and 1.
_TYPED = re.compile(
    rb"(?P<parquet>PAR1\x15)|(?P<arrow>ARROW1|\xff{4})|(?P<spss>\$FL[23])|(?P<stata><stata_dta>|[h-s][\x01\x02]\x01)"
)
_DOCUMENT = re.compile(rb'(?i)(\xef\xbb\xbf)?\s*(%PDF|<(\?xml|!doctype|html|table)|(\[\s*)?\{\s*")')


def read_file(
    data: bytes, reading: Reading | None = None, encoding: str | None = None, sheet: str | None = None
) -> Table:
    """`encoding` overrides the one found for text, and `sheet` names a workbook's sheet in place of the first."""
    reading = reading or Reading()
    if data.startswith((GZIP, ZIP)):
        data = unpacked(data, reading)
    if not data:
        raise InputError("The file is empty. Send one with a header row and the data.", "file", code="empty_table")
    if data.startswith(GZIP) or data[257:263] in (b"ustar\x00", b"ustar "):
        raise unreadable("The file is a tar archive, or is packed twice. Send the table alone, or in one gzip or zip.")
    if data.startswith((ZIP, _XLS)):
        refuse_given("to a workbook", encoding=encoding, delimiter=reading.delimiter)
        return read_workbook(data, reading, sheet)
    refuse_given("to a file that is not a workbook", sheet=sheet)
    if typed := _TYPED.match(data):
        of_text = {"delimiter": reading.delimiter, "header": reading.header, "lines": reading.lines}
        refuse_given("to a file whose columns have types", **of_text)
        if typed["stata"] or typed["spss"]:
            return read_labelled(data, reading, "stata" if typed["stata"] else "spss", encoding)
        refuse_given("to Parquet or Arrow", encoding=encoding)
        return read_parquet(data, reading) if typed["parquet"] else read_arrow(data, reading)
    if _DOCUMENT.match(data):
        raise unreadable("The file is JSON, HTML, XML or PDF. Save the table as CSV or xlsx, or send JSON as records.")
    text, origin = as_utf8(data, encoding)
    return read_text(text, reading, origin)
