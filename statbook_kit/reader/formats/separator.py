"""What separates a text's cells: the mark that gives even rows, a header above them, and whole numbers in them.

A general sniffer, such as CleverCSV's, takes longer than all the rest of a small fit, and splits one column of 16,3.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from statbook_kit.reader.cells.grid import Reading
from statbook_kit.reader.cells.numbers import is_number
from statbook_kit.reader.formats.splitting import csv_rows

_MARKS = "\t;|,"  # in order of preference
_CELLS_SEEN, _CHARACTERS_SEEN = 12, 2000

# The ways in which gaps separate cells: how to rewrite a line, and what then stands between its cells.
_Gaps = tuple[Callable[[bytes], bytes], str]
_ANY_GAP: _Gaps = (lambda line: b" ".join(line.split()), " ")
_EACH_SPACE: _Gaps = (lambda line: line, " ")  # two in a row leave an empty cell
_WIDE_GAPS: _Gaps = (lambda line: re.sub(rb"[ \t]{2,}", b"\t", line.strip()), "\t")  # aligned, with spaces in names
_LAST_GAP: _Gaps = (lambda line: b"\t".join(b" ".join(line.split()).rsplit(b" ", 1)), "\t")  # a name and its value


class _Fit(NamedTuple):
    """How well a separator splits the first lines. Larger is better, field by field."""

    has_header: bool  # and numbers
    numbers: float  # the share of cells that are numbers, in the rows of the usual width
    evenness: float


def find_separator(lines: list[str], reading: Reading) -> str | None:
    """Judge by the first lines that are not empty. A space stands for any gap, and None for a single column."""
    lines = [line[:_CHARACTERS_SEEN] for line in lines]
    everything = "".join(lines)
    marks = [mark for mark in _MARKS if mark in everything]
    if "," in marks and _commas_are_decimal(lines, reading.decimal == "comma"):
        marks.remove(",")
    in_every_line = [mark for mark in marks if all(mark in line for line in lines)]
    if len(in_every_line) == 1 and " " not in lines[-1]:
        return in_every_line[0]
    fits = {mark: fit for mark in marks if (fit := _fit(_split(lines, mark)))}
    best = max(fits, key=fits.__getitem__, default=None)
    if best is not None and fits[best].has_header:
        return best
    if any(" " in name and name == line.strip() for name in reading.wanted[:1] for line in lines[:1]):
        return best  # one column, with a space in its name
    _, spaced = _best_gaps([line.encode() for line in lines])
    if spaced and spaced.has_header:
        return " "
    return best


def close_gaps(lines: list[bytes]) -> tuple[bytes, str]:
    """Rewrite lines with one character in place of each gap between cells. Return the text and that character."""
    (close, separator), _ = _best_gaps([line[:_CHARACTERS_SEEN] for line in lines[:200] if line.strip()][:30])
    return b"\n".join(map(close, lines)), separator


def _best_gaps(lines: list[bytes]) -> tuple[_Gaps, _Fit | None]:
    def rows(gaps: _Gaps) -> list[list[str]]:
        return _split((gaps[0](line).decode(errors="ignore") for line in lines), gaps[1])

    kinds, words = [_ANY_GAP, _WIDE_GAPS], rows(_ANY_GAP)
    if max(map(len, rows(_EACH_SPACE)), default=0) <= max(map(len, words), default=0) < _CELLS_SEEN:
        kinds.append(_EACH_SPACE)
    if sum(any(map(is_number, row[:-1])) for row in words) <= len(words) / 2:
        kinds.append(_LAST_GAP)
    fits = [(gaps, fit) for gaps in kinds if (fit := _fit(rows(gaps)))]
    return max(fits, key=lambda each: (each[1].has_header, each[1].evenness), default=(_ANY_GAP, None))


def _split(lines: Iterable[str], mark: str) -> list[list[str]]:
    """Split line by line, so that a stray quote spoils only one."""
    return [[cell.strip() for cell in next(csv_rows([line], mark))[:_CELLS_SEEN]] or [""] for line in lines]


def _fit(rows: list[list[str]]) -> _Fit | None:
    """Return None if most rows are one cell."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    single = [row for row in rows if len(row) == 1]
    if not widths or sum(is_number(row[0]) for row in single) >= widths.total():
        return None
    width, count = widths.most_common(1)[0]
    usual = [at for at, row in enumerate(rows) if len(row) == width]
    numbers = {at: sum(map(is_number, rows[at])) for at in usual[:: len(usual) // 8 + 1] + usual[-1:]}
    share = sum(numbers.values()) / max(sum(bool(cell) for at in numbers for cell in rows[at]), 1)
    first = usual[0]  # the header, unless it is already data
    header_is_split = first == 0 or not numbers[first] or len(rows[first - 1]) >= max(width - 1, 2)
    return _Fit(share > 0 and header_is_split, share * count / len(rows), count / len(rows))


def _commas_are_decimal(lines: list[str], said_so: bool) -> bool:
    """Tell one column of numbers, or numbers between spaces, from whole numbers between commas."""
    with_comma = list[str]()
    for word in (word for line in lines for word in line.split() if "," in word):
        if word.count(",") > 1 or word[-1] == "," or not is_number(word):
            return False
        with_comma.append(word)
    if said_so or any("," not in line for line in lines):
        return True
    no_whole_numbers = any(re.search(r"^-?,|,0\d", word) for word in with_comma)
    return no_whole_numbers or all(word.startswith(("0,", "-0,", "1,0")) for word in with_comma)
