"""Takes the one file out of a gzip or a zip."""

import gzip
import io
import re
import zipfile
import zlib
from typing import IO

from statbook_kit.errors import InputError, quote_all
from statbook_kit.reader.cells.grid import Reading, unreadable

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)

HAS_PASSWORD = "The file is a workbook with a password. Save it without one."

_MANIFEST = "META-INF/manifest.xml"  # of an ods
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.[^/]*$|Thumbs\.db$|desktop\.ini$|$)")  # folders, and what systems add
_PIECE = 2**20


def unpacked(data: bytes, reading: Reading) -> bytes:
    """A workbook is a zip too, and is returned as it is."""
    try:
        if data.startswith(GZIP):
            return _within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)), reading)
        archive = zipfile.ZipFile(io.BytesIO(data))
        # Python unpacks the other methods with no limit on their size.
        if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in archive.filelist):
            raise unreadable(
                "The file is a zip with an unusual method of compression. Pack it with the default, Deflate."
            )
        if _MANIFEST in archive.namelist() and b"encryption-data" in archive.open(_MANIFEST).read(_PIECE):
            raise unreadable(HAS_PASSWORD)
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            return data
        files = [part for part in archive.filelist if not _CLUTTER.search(part.filename)]
        if len(files) > 1:
            detail = f"The file is a zip of several files: {quote_all(part.filename for part in files)}."
            raise InputError(f"{detail} Send only the one that has the table.", "file", code="second_table")
        if files and files[0].flag_bits & 1:
            raise unreadable("The file is a zip with a password. Pack it without one.")
        return _within_limit(archive.open(files[0]), reading) if files else b""
    except InputError:
        raise
    except ZIP_DAMAGE:
        raise unreadable("The file is a workbook, zip or gzip that is damaged or cut short. Send it again.") from None


def _within_limit(file: IO[bytes] | gzip.GzipFile, reading: Reading) -> bytes:
    """Unpack piece by piece, since an archive may understate its size."""
    content, limit = io.BytesIO(), min(reading.max_bytes, reading.room)
    while content.write(file.read(_PIECE)):
        if content.tell() > limit:
            setting = "STATBOOK_MAX_BODY_BYTES" if limit == reading.max_bytes else "STATBOOK_MAX_CELLS"
            detail = f"The file unpacks to over {limit:,} bytes, which is the limit ({setting})."
            raise InputError(f"{detail} Send fewer rows or columns.", "file", code="too_large")
    return content.getvalue()
