"""Turns the bytes of a text file into UTF-8."""

import chardet

from statbook_kit.errors import InputError, Remedy, quote
from statbook_kit.notes import Note
from statbook_kit.reader.cells.grid import Origin, unreadable

# What tables are saved in. Among all the encodings that exist, a few euro signs are taken for Hebrew.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1258))),
    *("gb18030", "big5", "euc-jp", "koi8-r", "mac-roman"),
)
_GAPS = bytes.maketrans(b",;\x1a", b"   ")  # DOS ends a file with 1A, which chardet would take for a sign of binary


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, Origin]:
    if not (name := encoding or _encoding_of(data)):
        kinds = "delimited text, a workbook (xlsx, xls, ods), Parquet, Arrow, Stata or SPSS"
        raise unreadable(f"The file is not {kinds}, or is damaged. Save the table as one of those.")
    try:
        text = data.decode(name).encode(errors="replace")
    except (LookupError, ValueError) as error:
        cause = "is not how the file is written" if isinstance(error, UnicodeError) else "is not a known encoding"
        detail = f"{quote(name)} {cause}. Choose the right one, such as utf-8, cp1252 or gbk."
        likely = (encoding and _encoding_of(data)) or "cp1252"
        remedy = Remedy(f"Read the file as {likely}", {"encoding": likely})
        raise InputError(detail, "encoding", code="wrong_encoding", remedies=[remedy] * (likely != name)) from None
    guessed = Note("encoding_guessed", f"The file was read as {name}. If names look wrong, choose another encoding.")
    return text, Origin("file", "text", encoding=name, notes=[] if encoding or name.startswith("utf") else [guessed])


def _encoding_of(data: bytes) -> str | None:
    """chardet knows prose, which numbers and repeated levels are not. So it gets each word once, unless in UTF-16."""
    if b"\0" not in data[:1000]:
        words = dict.fromkeys(data.translate(_GAPS, b"0123456789.-").split())
        data = b" ".join(sorted(words, key=bytes.isascii))  # it reads only the start
    found = chardet.detect(data or b" ", include_encodings=_ENCODINGS, prefer_superset=False, compat_names=False)
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]
