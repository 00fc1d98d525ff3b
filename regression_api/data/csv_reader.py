"""Reads the text of a table from Python, as the service reads `csv`."""

from collections.abc import Sequence

from statbook_kit.reader.cells.grid import Origin, Reading
from statbook_kit.reader.cells.numbers import DecimalMark
from statbook_kit.reader.formats.text_reader import read_text
from statbook_kit.reader.table import Table


def read_csv(
    text: str,
    wanted: Sequence[str] = (),
    delimiter: str | None = None,
    decimal: DecimalMark | None = None,
    *,
    missing: Sequence[str] | None = None,
    header: bool | None = None,
    keep_all_rows: bool = False,
    exclude_rows: Sequence[int] = (),
    lines: str | None = None,
) -> Table:
    """Read the text of a file. What is left out is found from the text.

    `wanted` are names that the header should have, `delimiter` separates the cells (a space means any gap), and
    `decimal` is "point" or "comma". `missing` lists what marks a missing value, in place of NA and the like.
    With `header` false the columns are named column1, column2 and so on. With `keep_all_rows`, every row that holds
    numbers is an observation, even a total. `exclude_rows` are rows to leave out, counting from 0, and `lines`,
    such as "31:41", is the part of the text to read.
    """
    reading = Reading(
        wanted, delimiter, decimal, missing, header, keep_all_rows=keep_all_rows, exclude_rows=exclude_rows, lines=lines
    )
    return read_text(text, reading, Origin("csv", "text"))
