"""Finds what separates a text's cells: the mark that splits the most lines into the same number of cells.

A general sniffer, such as CleverCSV's, takes longer than all the rest of a small fit, and splits one column of 16,3.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from statbook_kit.reader.cells.grid import Reading
from statbook_kit.reader.cells.numbers import is_number
from statbook_kit.reader.formats.splitting import csv_rows
from statbook_kit.reader.thresholds import SEPARATOR_CHARACTERS, SEPARATOR_LINES

_MARKS = "\t;|,"  # a tie goes to the first, which is the least likely to stand inside a cell
_CELLS_SEEN = 12

# The ways in which gaps separate cells: how to rewrite a line, and what then stands between its cells.
_Gaps = tuple[Callable[[bytes], bytes], str]
_ANY_GAP: _Gaps = (lambda line: b" ".join(line.split()), " ")
_EACH_SPACE: _Gaps = (lambda line: line, " ")  # two in a row leave an empty cell
_WIDE_GAPS: _Gaps = (lambda line: re.sub(rb"[ \t]{2,}", b"\t", line.strip()), "\t")  # aligned, with spaces in names
_LAST_GAP: _Gaps = (lambda line: b"\t".join(b" ".join(line.split()).rsplit(b" ", 1)), "\t")  # a name and its value


def find_separator(lines: list[str], reading: Reading) -> str | None:
    """Judge by the first lines that are not empty. A space stands for any gap, and None for a single column."""
    lines = [line[:SEPARATOR_CHARACTERS] for line in lines]
    everything = "".join(lines)
    marks = [mark for mark in _MARKS if mark in everything]
    if "," in marks and _commas_are_decimal(lines, reading.decimal == "comma"):
        marks.remove(",")
    in_every_line = [mark for mark in marks if all(mark in line for line in lines)]
    if len(in_every_line) == 1 and " " not in lines[-1]:
        return in_every_line[0]
    even = {mark: rows for mark in marks if (rows := _even_rows(_split(lines, mark)))}
    best = max(even, key=lambda mark: len(even[mark]), default=None)
    marked = len(even[best]) if best and _has_numbers(even[best]) else 0
    is_one_name = lines[0].strip() in reading.wanted[:1] and " " in lines[0].strip()
    # Spaces stand inside many cells, so they separate only if that gives numbers, and any marks are just in titles.
    if 4 * marked <= len(lines) and not is_one_name:
        spaced = _best_gaps([line.encode() for line in lines])[1]
        if _has_numbers(spaced) and len(spaced) > max(marked, len(lines) > 1):
            return " "
    return best


def close_gaps(lines: list[bytes]) -> tuple[bytes, str]:
    """Rewrite lines with one character in place of each gap between cells. Return the text and that character."""
    first = [line[:SEPARATOR_CHARACTERS] for line in lines[: 10 * SEPARATOR_LINES] if line.strip()]
    (close, separator), _ = _best_gaps(first[:SEPARATOR_LINES])
    return b"\n".join(map(close, lines)), separator


def _best_gaps(lines: list[bytes]) -> tuple[_Gaps, list[list[str]]]:
    def rows(gaps: _Gaps) -> list[list[str]]:
        return _split((gaps[0](line).decode(errors="ignore") for line in lines), gaps[1])

    kinds, words = [_ANY_GAP, _WIDE_GAPS], rows(_ANY_GAP)
    if max(map(len, rows(_EACH_SPACE)), default=0) <= max(map(len, words), default=0) < _CELLS_SEEN:
        kinds.append(_EACH_SPACE)
    if sum(any(map(is_number, row[:-1])) for row in words) <= len(words) / 2:
        kinds.append(_LAST_GAP)
    return max(((gaps, _even_rows(rows(gaps), is_gap=True)) for gaps in kinds), key=lambda each: len(each[1]))


def _split(lines: Iterable[str], mark: str) -> list[list[str]]:
    """Split line by line, so that a stray quote spoils only one."""
    return [next(csv_rows([line], mark))[:_CELLS_SEEN] or [""] for line in lines]


def _even_rows(rows: list[list[str]], is_gap: bool = False) -> list[list[str]]:
    """Return the rows of the commonest width. There are none if the text is a single column."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if sum(len(row) == 1 and is_number(row[0].strip()) for row in rows) >= widths.total():
        return []
    width = max(widths, key=widths.__getitem__)
    first = next(at for at, row in enumerate(rows) if len(row) == width)
    # Below a header that is not split, cells such as "Shop 1" or "1 200" are one column.
    if is_gap and first and len(rows[first - 1]) < max(width - 1, 2) and _has_numbers([rows[first]]):
        return []
    return [row for row in rows if len(row) == width]


def _has_numbers(rows: list[list[str]]) -> bool:
    """The first of several rows doesn't count, since it may be a title with a year in it."""
    return any(is_number(cell.strip()) for row in reversed(rows[1:] or rows) for cell in row)


def _commas_are_decimal(lines: list[str], said_so: bool) -> bool:
    """Tell one column of numbers, or numbers between spaces, from whole numbers between commas."""
    with_comma = list[str]()
    for word in (word for line in lines for word in line.split() if "," in word[:-1]):  # a title's comma ends a word
        if word.count(",") > 1 or not is_number(word):
            return False
        with_comma.append(word)
    if not with_comma:
        return False
    if said_so or any("," not in line for line in lines):
        return True
    no_whole_numbers = any(re.search(r"^-?,|,0\d", word) for word in with_comma)
    return no_whole_numbers or all(word.startswith(("0,", "-0,", "1,0")) for word in with_comma)
