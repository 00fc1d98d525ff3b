"""Turns the bytes of a text file into UTF-8."""

import re

import chardet
import numpy as np

from statbook_kit.errors import InputError, Remedy, quote
from statbook_kit.notes import Note
from statbook_kit.reader.cells.grid import Origin, unreadable
from statbook_kit.reader.cells.thresholds import ENCODING_BYTES

_CELL_END = re.compile(rb"[,;\t\r\n\x1a]")  # DOS ends a file with 1A, which chardet would take for a sign of binary
# What tables are saved in. Among all the encodings that exist, a few euro signs are taken for Hebrew.
_ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1258))),
    *("gb18030", "big5", "euc-jp", "koi8-r", "mac-roman"),
)


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, Origin]:
    name = encoding or _encoding_of(data)
    if name is None:
        kinds = "delimited text, a workbook (xlsx, xls, ods), Parquet, Arrow, Stata or SPSS"
        raise unreadable(f"The file is not {kinds}, or is damaged. Save the table as one of those.")
    try:
        text = data if name == "utf-8" and data.isascii() else data.decode(name).encode(errors="replace")
    except (LookupError, ValueError) as error:
        cause = "is not how the file is written" if isinstance(error, UnicodeError) else "is not a known encoding"
        detail = f"{quote(name)} {cause}. Set encoding to the right one, such as utf-8, cp1252 or gbk."
        likely = [each for each in dict.fromkeys([_encoding_of(data), "cp1252"]) if each and _decodes(data, each)]
        remedies = [Remedy(f"Read the file as {each}", {"encoding": each}) for each in likely]
        raise InputError(detail, "encoding", code="wrong_encoding", remedies=remedies) from None
    notes = []
    if encoding is None and not name.startswith("utf"):
        notes.append(Note("encoding_guessed", f"The file was read as {name}. If names look wrong, set encoding."))
    return text, Origin("file", "text", encoding=name, notes=notes)


def _encoding_of(data: bytes) -> str | None:
    if b"\x00" not in data[:1000]:  # UTF-16 is valid as UTF-8, and can't be cut at single bytes
        if data.isascii() or _decodes(data, "utf-8"):
            return "utf-8"
        data = _distinct_words(data)
    return chardet.detect(data, include_encodings=_ENCODINGS, prefer_superset=False, compat_names=False)["encoding"]


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeError:
        return False
    return True


def _distinct_words(data: bytes) -> bytes:
    """Sample the top, and where ASCII ends. chardet knows prose, and numbers and repeated levels mislead it."""
    first = int(np.argmax(np.frombuffer(data, np.uint8) > 127))
    cells = list[bytes]()
    for start in sorted({0, max(first - 100, 0)}):
        stop = _CELL_END.search(data, start + ENCODING_BYTES)
        cells += _CELL_END.split(data[start : stop.start() if stop else None])
    return b" ".join(cell for cell in dict.fromkeys(cells) if cell.strip(b'0123456789.-" '))
