"""An uploaded file as a table. Its bytes say what kind it is."""

import re

import chardet
import numpy as np

from statbook_kit.errors import InputError, quote, refuse_given
from statbook_kit.notes import Note
from statbook_kit.reader.cells.grid import Origin, Reading
from statbook_kit.reader.formats.arrow_reader import read_arrow, read_parquet
from statbook_kit.reader.formats.text_reader import read_text
from statbook_kit.reader.formats.workbook_reader import read_workbook
from statbook_kit.reader.table import Table

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARROW = (b"ARROW1", b"\xff\xff\xff\xff")
_PARQUET = b"PAR1\x15"
_CELL_END = re.compile(rb"[,;\t\r\n]")
_SAMPLE_BYTES = 30_000
# What tables are saved in. Among all the encodings that exist, a few euro signs are taken for Hebrew.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1258))),
    *("gb18030", "big5", "euc-jp", "koi8-r", "mac-roman"),
)


def read_file(
    data: bytes, reading: Reading | None = None, encoding: str | None = None, sheet: str | None = None
) -> Table:
    """Delimited text, a workbook (xlsx, xls, ods), Parquet or Arrow.

    `encoding` overrides the one found for text, and `sheet` names a workbook's sheet in place of the first.
    """
    reading = reading or Reading()
    if not data:
        raise InputError("file is empty. Send one with a header row and the data.", "file")
    if data.startswith(_WORKBOOK):
        refuse_given("to a workbook", encoding=encoding, delimiter=reading.delimiter)
        return read_workbook(data, reading, sheet)
    refuse_given("to a file that is not a workbook", sheet=sheet)
    if data.startswith((_PARQUET, *_ARROW)):
        refuse_given("to Parquet or Arrow", encoding=encoding, delimiter=reading.delimiter, header=reading.header)
        return read_parquet(data, reading) if data.startswith(_PARQUET) else read_arrow(data, reading)
    name = encoding or _encoding_of(data)
    try:
        text = data.decode(name)
    except (LookupError, ValueError) as error:
        cause = "is not how file is written" if isinstance(error, UnicodeError) else "is not a known encoding"
        detail = f"{quote(name)} {cause}. Set encoding to the right one, such as utf-8, cp1252 or gbk."
        raise InputError(detail, "encoding") from None
    notes = []
    if encoding is None and not name.startswith(("utf", "ascii")):
        notes.append(Note("encoding_guessed", f"The file was read as {name}. If names look wrong, set encoding."))
    return read_text(text, reading, Origin("file", "text", encoding=name, notes=notes))


def _encoding_of(data: bytes) -> str:
    sample = data if b"\x00" in data[:1000] else _distinct_words(data)  # UTF-16 can't be cut at single bytes
    found = chardet.detect(sample, include_encodings=_ENCODINGS, prefer_superset=False, compat_names=False)
    if found["encoding"] is None:
        kinds = "delimited text, a workbook (xlsx, xls, ods), Parquet or Arrow"
        raise InputError(f"file is not {kinds}, or is damaged. Save the table as one of those.", "file")
    return found["encoding"]


def _distinct_words(data: bytes) -> bytes:
    """From the top, and from where ASCII ends. chardet knows prose, and numbers and repeated levels mislead it."""
    first = 0 if data.isascii() else int(np.argmax(np.frombuffer(data, np.uint8) > 127))
    cells = list[bytes]()
    for start in sorted({0, max(first - 100, 0)}):
        stop = _CELL_END.search(data, start + _SAMPLE_BYTES)
        cells += _CELL_END.split(data[start : stop.start() if stop else None])
    return b" ".join(cell for cell in dict.fromkeys(cells) if cell.strip(b'0123456789.-" '))
