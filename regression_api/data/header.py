"""Which of a file's first rows is its header."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core_kit.errors import InputError
from core_kit.names import fold_name
from regression_api.data.column import MISSING

_NUMBER = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?")


class Row(NamedTuple):
    cells: list[str]
    end: int  # in the text

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


def find_header(rows: list[Row], wanted: Sequence[str]) -> int:
    """The first row that is full, unless it is already data. Titles and notes above it are shorter."""
    full = sorted(row.filled for row in rows)[len(rows) * 2 // 3]
    names = set(map(fold_name, wanted))
    wide_enough = [at for at, row in enumerate(rows) if 2 * row.filled > full or (not row.cells[0] and full == 2)]
    naming = [at for at in wide_enough if names and names <= set(map(fold_name, rows[at].cells))]
    if names and not naming:  # most columns may have no name
        naming = [at for at, row in enumerate(rows) if row.filled > 1 and names <= set(map(fold_name, row.cells))]
    candidates = naming or wide_enough
    at = next((at for at in candidates if rows[at].filled + (not rows[at].cells[0]) >= full), candidates[0])
    if naming:
        return at
    if any(map(_NUMBER.fullmatch, rows[at].cells)) and at != candidates[0]:
        at = candidates[candidates.index(at) - 1]
    if not names and _looks_like_data(*rows[at : at + 2]):
        detail = "The first row looks like data, not a header. Add a header, or give its columns names that are words."
        raise InputError(detail, "csv")
    return at


def _looks_like_data(row: Row, below: Row | None = None) -> bool:
    """A header may hold numbers if it has a word above a number, or if they step evenly, as wavelengths do."""
    if below is None or not any(map(_NUMBER.fullmatch, row.cells)):
        return False
    words = (cell not in MISSING and not _NUMBER.fullmatch(cell) for cell in row.cells)
    if any(word and _NUMBER.fullmatch(cell) for word, cell in zip(words, below.cells, strict=False)):
        return False
    return not _steps_evenly(row) or _steps_evenly(below)


def _steps_evenly(row: Row) -> bool:
    steps = np.diff([float(cell) for cell in row.cells if re.fullmatch(r"\d{1,15}(\.\d+)?", cell)])
    return len(steps) >= 5 and bool((np.abs(steps - steps.mean()) < abs(steps.mean()) / 2).all())
