"""Which of a sheet's first rows is its header."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from statbook_kit.errors import InputError, clip
from statbook_kit.names import fold_name
from statbook_kit.reader.cells.grid import LeftOut, Origin, Reading
from statbook_kit.reader.cells.numbers import MISSING, SPOILT_NUMBER, is_number
from statbook_kit.reader.rows.axis import is_axis, rough_values

TOP_ROWS = 60
_COLUMNS_SEEN = 200


class Row(NamedTuple):
    cells: list[str]
    line: int
    last_line: int  # a quoted cell may hold line breaks

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


class Header(NamedTuple):
    names: list[str]
    last_line: int  # 0 if the table has no header
    titles: list[LeftOut]
    origin: Origin


def find_header(rows: list[Row], reading: Reading, origin: Origin) -> Header:
    """`rows` are the first that are not empty. The header has the wanted names, or else is the first that is full."""
    if not rows:
        what = "The sheet" if origin.sheet else origin.field
        others = "".join(f" {note.message}" for note in origin.notes if origin.sheet)
        raise InputError(f"{what} is empty. Send a header row and the data.{others}", origin.field)
    if reading.header is False:
        return _no_header(rows, origin)
    full = sorted(row.filled for row in rows)[len(rows) * 2 // 3]
    wide = [at for at, row in enumerate(rows) if 2 * row.filled > full or (not row.cells[0] and full == 2)]
    comments = next((at for at, row in enumerate(rows) if not row.cells[0].startswith("#")), 0)
    if comments and comments in wide and not _is_data(rows[comments:], reading):  # or else the last is the header
        wide = [at for at in wide if at >= comments]
    naming = _naming(rows, wide, reading)
    candidates = naming or wide
    at = next((at for at in candidates if rows[at].filled + (not rows[at].cells[0]) >= full), candidates[0])
    if at + 1 in candidates and _is_title(rows[at : at + 3], is_named_below=bool(naming)):
        at += 1
    if not naming and _is_data(rows[at:], reading):
        # A header may leave columns unnamed, and so be less full than the rows below it.
        above = [earlier for earlier in wide if earlier < at and not _is_data([rows[earlier], *rows[at:]], reading)]
        if above or reading.header:
            at = above[-1] if above else at
        elif reading.header_optional:
            return _no_header(rows, origin)
        else:
            detail = f"The first row, on {origin.place(rows[at].line)}, looks like data and not a header."
            raise InputError(f"{detail} Set header to true or false, or add one.", origin.field)
    titles = [LeftOut(row.line, "a title", clip(" ".join(filter(None, row.cells)))) for row in rows[:at]]
    return Header(rows[at].cells, rows[at].last_line, titles, origin)


def _is_title(rows: list[Row], is_named_below: bool) -> bool:
    """Of the first of `rows`, which is as wide as the table, as "Sales, by shop, 2024" may be between commas."""
    if len(rows) < 3 or rows[0].cells == rows[1].cells or any(map(is_number, rows[1].cells)):
        return False
    gap_above, gap_below = (lower.line - upper.last_line for upper, lower in pairwise(rows))
    signs = is_named_below + (gap_above > gap_below) + is_number(rows[0].cells[-1])
    return signs > 1 and not all(map(is_number, rows[0].cells[-2:]))  # those would be an axis, with units below


def _no_header(rows: list[Row], origin: Origin) -> Header:
    names = [f"column{number}" for number in range(1, max(len(row.cells) for row in rows) + 1)]
    return Header(names, 0, [], replace(origin, has_header=False))


def _naming(rows: list[Row], wide: list[int], reading: Reading) -> list[int]:
    """The rows that have the most of the wanted names. A narrow one counts only if no other has as many."""
    wanted = {fold_name(part) for name in reading.wanted for part in (name, *name.split(":", 1))}
    counts = list[int]()
    for at, row in enumerate(rows if wanted else ()):
        counts.append(len(wanted.intersection(map(fold_name, row.cells))) if at in wide or row.filled > 1 else 0)
        if any(counts[other] for other in wide if other < at) and not counts[-1] and at in wide:  # the data have begun
            break
    most = [at for at, count in enumerate(counts) if count and count == max(counts)]
    return [at for at in most if at in wide] or most


def _is_data(rows: list[Row], reading: Reading) -> bool:
    """Of the first of `rows`. A header has a word above a number, or no numbers, or is an axis such as wavelengths."""
    missing = MISSING if reading.missing is None else {"", *reading.missing}
    step = len(rows[0].cells) // _COLUMNS_SEEN + 1
    seen = [row.cells[:10] + row.cells[10::step] for row in rows[:12]]
    above_numbers = [
        cell
        for position, cell in enumerate(seen[0])
        if is_number(cell) or any(is_number(row[position]) for row in seen[1:] if position < len(row))
    ]
    if any(not (is_number(cell) or cell in missing or SPOILT_NUMBER.match(cell)) for cell in above_numbers):
        return False
    if not above_numbers or (above_numbers == [""] and not seen[0][0]):  # only text, perhaps beside a saved index
        return False
    values = rough_values([row for row in seen if len(row) == len(seen[0])])
    return not is_axis(values[0], values[1:])
