"""Reads an uploaded file as a table. Its bytes say what kind it is."""

import re

from statbook_kit.errors import InputError, refuse_given
from statbook_kit.reader.cells.grid import Reading, unreadable
from statbook_kit.reader.formats.archives import GZIP, ZIP, unpacked
from statbook_kit.reader.formats.arrow_reader import read_arrow, read_parquet
from statbook_kit.reader.formats.encodings import as_utf8
from statbook_kit.reader.formats.labelled_reader import read_spss, read_stata
from statbook_kit.reader.formats.text_reader import read_text
from statbook_kit.reader.formats.workbook_reader import read_workbook
from statbook_kit.reader.table import Table

_XLS = b"\xd0\xcf\x11\xe0"
# The formats whose columns have types. Before version 13, Stata's began with a release, a byte order, 1 and 0.
_TYPED = (
    (re.compile(rb"PAR1\x15"), "a Parquet file", read_parquet),
    (re.compile(rb"ARROW1|\xff{4}"), "an Arrow file", read_arrow),
    (re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"), "a Stata file", read_stata),
    (re.compile(rb"\$FL[23]"), "an SPSS file", read_spss),
)


def read_file(
    data: bytes, reading: Reading | None = None, encoding: str | None = None, sheet: str | None = None
) -> Table:
    """`encoding` overrides the one found for text, and `sheet` names a workbook's sheet in place of the first."""
    reading = reading or Reading()
    if data.startswith((GZIP, ZIP)):
        data = unpacked(data, reading)
    if not data:
        raise InputError("file is empty. Send one with a header row and the data.", "file", code="empty_table")
    if data.startswith(GZIP) or data[257:263] in (b"ustar\x00", b"ustar "):
        raise unreadable("file is a tar archive, or is packed twice. Send the table alone, or in one gzip or zip.")
    if data.startswith((ZIP, _XLS)):
        refuse_given("to a workbook", encoding=encoding, delimiter=reading.delimiter)
        return read_workbook(data, reading, sheet)
    refuse_given("to a file that is not a workbook", sheet=sheet)
    for start, kind, read in _TYPED:
        if start.match(data):
            of_text = {"delimiter": reading.delimiter, "header": reading.header, "lines": reading.lines}
            refuse_given(f"to {kind}", encoding=encoding, **of_text)
            return read(data, reading)
    text, origin = as_utf8(data, encoding)
    return read_text(text, reading, origin)
