"""Finds the header among the first rows of a text or sheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from statbook_kit.errors import InputError, Remedy, clip
from statbook_kit.names import fold_name
from statbook_kit.reader.cells.grid import TEXT, LeftOut, Origin, Reading, as_text
from statbook_kit.reader.cells.numbers import MISSING, SPOILT_NUMBER, is_number, read_numbers
from statbook_kit.reader.thresholds import AXIS_DISTANCE, AXIS_LENGTH, HEADER_COLUMNS_SEEN, HEADER_ROWS_SEEN, YEARS


@dataclass
class Row:
    stored: Sequence[object]
    filled: int  # the number of its cells that are not empty
    line: int
    last_line: int  # a quoted cell may hold line breaks

    @cached_property
    def cells(self) -> list[str]:
        """Its cells as text, which most rows never need."""
        return [as_text(cell).strip() for cell in self.stored]


class Header(NamedTuple):
    names: list[str]
    last_line: int  # 0 if the table has no header
    titles: list[LeftOut]
    origin: Origin


def find_header(rows: list[Row], reading: Reading, origin: Origin) -> Header:
    """`rows` are the first that are not empty. The header has the wanted names, or else is the first that is full."""
    if not rows:
        part = f" in lines {reading.lines}" if reading.lines else ""
        detail = f"The {'sheet' if origin.sheet else 'text'} is empty{part}. Send a header row and the data."
        raise InputError(detail, origin.field, code="empty_table")
    at = None if reading.header is False else _header_row(rows, reading, origin)
    if at is None:
        names = [f"column{number}" for number in range(1, max(len(row.stored) for row in rows) + 1)]
        return Header(names, 0, [], replace(origin, has_header=False))
    first, last, names = at, at, rows[at].cells
    for upper in (at, at - 1):
        if upper >= 0 and (joined := _joined_names(rows[upper:], names)):
            first, last, names = upper, upper + 1, joined
            break
    titles = [LeftOut(row.line, "a title", clip(" ".join(filter(None, row.cells)))) for row in rows[:first]]
    return Header(names, rows[last].last_line, titles, replace(origin, header_line=rows[first].line))


def _header_row(rows: list[Row], reading: Reading, origin: Origin) -> int | None:
    full = sorted(row.filled for row in rows)[len(rows) * 2 // 3]
    wide = [at for at, row in enumerate(rows) if 2 * row.filled > full or (not row.cells[0] and full == 2)]
    comments = next((at for at, row in enumerate(rows) if not row.cells[0].startswith("#")), 0)
    if comments and comments in wide and not _is_data(rows[comments:], reading):  # or else the last is the header
        wide = [at for at in wide if at >= comments]
    naming = _naming(rows, wide, reading.wanted)
    candidates = naming or wide
    at = next((at for at in candidates if rows[at].filled + (not rows[at].cells[0]) >= full), candidates[0])
    if at + 1 in candidates and _is_title(rows[at : at + 3], is_named_below=bool(naming)):
        at += 1
    if naming or not _is_data(rows[at:], reading):
        return at
    # A header may leave columns unnamed, and so be less full than the rows below it.
    above = [earlier for earlier in range(at) if earlier in wide or (earlier == at - 1 and rows[earlier].filled > 1)]
    above = [earlier for earlier in above if not _is_data([rows[earlier], *rows[at:]], reading)]
    if above or reading.header:
        return above[-1] if above else at
    if reading.header_optional:
        return None
    detail = f"The first row, on {origin.place(rows[at].line)}, looks like data and not a header."
    remedies = [Remedy("The first row is data", {"header": False}), Remedy("It is the header", {"header": True})]
    detail += " Say which it is, or add a header."
    raise InputError(detail, origin.field, code="doubtful_header", remedies=remedies)


def _joined_names(rows: list[Row], names: list[str]) -> list[str] | None:
    """Join the first two of `rows` if they are one header, in which a heading spans columns that are named below it.

    `names` is the one of them that was taken for the header. Alone, it would leave a name empty or repeat one.
    """
    if len(rows) < 3 or len(set(names) - {""}) == len(names):
        return None
    upper, lower = rows[0].cells, rows[1].cells + [""] * (len(rows[0].cells) - len(rows[1].cells))
    if len(lower) > len(upper) or rows[1].line != rows[0].last_line + 1:
        return None
    headings = list(accumulate(upper, lambda left, cell: cell or left, initial=""))[1:]
    spanned = {at for at, cell in enumerate(upper) if not cell and headings[at] and lower[at]}
    spanned |= {at - 1 for at in spanned}
    uses = Counter(upper if upper == names else ())  # pandas writes a heading again above each of its columns
    repeated = {at for at, cell in enumerate(upper) if cell and uses[cell] > 1 and lower[at]}
    spanned |= repeated
    is_title = rows[0].filled == 1 and upper[0]
    # Numbers, such as years, can be names only if the other columns leave that row empty, as merged cells do.
    others = [cell for at, cell in enumerate(lower) if at not in spanned]
    is_data = any(is_number(cell) or cell in MISSING for cell in lower if cell) and (any(others) or not others)
    if not spanned or is_title or is_data or not any(is_number(cell) for row in rows[2:5] for cell in row.cells):
        return None
    below = [lower[at] for at in spanned]
    if repeated or len(set(below)) < len(below) or any(map(is_number, below)):
        lower = [f"{headings[at]} {cell}".strip() if at in spanned else cell for at, cell in enumerate(lower)]
    return [
        lower[at] if at in spanned else name or upper[at] or lower[at]
        for at, name in enumerate(names + [""] * (len(upper) - len(names)))
    ]


def _is_title(rows: list[Row], is_named_below: bool) -> bool:
    """Tell whether the first of `rows` is a title as wide as the table, like "Sales, by shop, 2024" between commas."""
    if len(rows) < 3 or rows[0].cells == rows[1].cells or any(map(is_number, rows[1].cells)):
        return False
    gap_above, gap_below = (lower.line - upper.last_line for upper, lower in pairwise(rows))
    signs = is_named_below + (gap_above > gap_below) + is_number(rows[0].cells[-1])
    return signs > 1 and not all(map(is_number, rows[0].cells[-2:]))  # those would be an axis, with units below


def _naming(rows: list[Row], wide: list[int], names: Sequence[str]) -> list[int]:
    """Find the rows that have the most of the wanted names. A narrow one counts only if no other has as many."""
    wanted = {fold_name(part) for name in names for part in (name, *name.split(":", 1))}
    counts = list[int]()
    for at, row in enumerate(rows if wanted else ()):
        counts.append(len(wanted.intersection(map(fold_name, row.cells))) if at in wide or row.filled > 1 else 0)
        if any(counts[other] for other in wide if other < at) and not counts[-1] and at in wide:  # the data have begun
            break
    most = [at for at, count in enumerate(counts) if count and count == max(counts)]
    return [at for at in most if at in wide] or most


def _is_data(rows: list[Row], reading: Reading) -> bool:
    """Tell whether the first of `rows` is data. A header has a word above a number, or no numbers, or is an axis."""
    if not rows[0].cells[0] and all(cell == str(at) for at, cell in enumerate(rows[0].cells[1:])):
        return False  # pandas numbers the columns that have no names
    missing = MISSING if reading.missing is None else {"", *reading.missing}
    step = len(rows[0].cells) // HEADER_COLUMNS_SEEN + 1
    seen = [
        [as_text(cell).strip() for cell in (*row.stored[:10], *row.stored[10::step])] for row in rows[:HEADER_ROWS_SEEN]
    ]
    above_numbers = [
        cell
        for position, cell in enumerate(seen[0])
        if is_number(cell) or any(is_number(row[position]) for row in seen[1:] if position < len(row))
    ]
    if any(not (is_number(cell) or cell in missing or SPOILT_NUMBER.match(cell)) for cell in above_numbers):
        return False
    if not above_numbers or (above_numbers == [""] and not seen[0][0]):  # only text, perhaps beside a saved index
        return False
    return not _starts_with_axis([row for row in seen if len(row) == len(seen[0])])


@np.errstate(all="ignore")
def _starts_with_axis(rows: list[list[str]]) -> bool:
    """An axis, such as wavelengths or years, runs one way. It is unlike the rows below in its steps or its size."""
    cells = pa.array([cell.replace(",", ".") for row in rows for cell in row], TEXT)
    values = read_numbers(cells, "point").reshape(len(rows), -1)
    values = values[:, np.isfinite(values[0])]
    steps = np.diff(values)
    if len(rows) < 2 or not steps.size or not ((steps[0] > 0).all() or (steps[0] < 0).all()):
        return False
    is_year = (values % 1 == 0) & (values >= YEARS[0]) & (values <= YEARS[1])
    if is_year[0].all() and len(rows) > AXIS_LENGTH and not is_year[1:].any():
        return True
    if len(values[0]) < AXIS_LENGTH:
        return False
    is_even = (np.abs(steps / steps.mean(axis=1, keepdims=True) - 1) < 0.5).all(axis=1)
    data = values[2:] if len(rows) > 4 else values[1:]  # the second row may be another axis
    low, high = np.fmin.reduce(data), np.fmax.reduce(data)
    is_far = np.mean(np.maximum(low - values[0], values[0] - high) > AXIS_DISTANCE * (high - low)) > 0.5
    return bool((is_even[0] and not is_even[1]) or (is_far and len(data) > 2))
