"""Reads a column's cells as the levels of a category, or as truths."""

import unicodedata
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.reader.cells.numbers import shortest
from statbook_kit.reader.cells.scanning import as_mask
from statbook_kit.reader.cells.values import AMBIGUOUS, WORD
from statbook_kit.reader.table import NOT_UTF8, UNDECODED, Table


def with_truths(table: Table, column: int) -> Floats | None:
    """Return a column whose words are all true or false as 1 and 0, and None for any other column."""
    if not table.counts.words[column]:
        return None
    text = pc.utf8_lower(table.text(column))
    is_true, is_false = as_mask(pc.equal(text, "true")), as_mask(pc.equal(text, "false"))
    if ((table.holds[column] == WORD) & table.observed & ~is_true & ~is_false).any():
        return None
    return np.where(is_true, 1.0, np.where(is_false, 0.0, table.numbers[column]))


def spellings(table: Table, column: int, rows: Mask) -> tuple[list[str], Floats, Indices]:
    """Return the distinct cells of `rows` as written, their values (NaN for a word), and which of them each row has."""
    text, numbers = table.text(column), table.numbers[column, rows]
    encoded = (text if len(numbers) == len(text) else text.filter(rows)).dictionary_encode()
    indices = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
    written, codes = encoded.dictionary.to_pylist(), indices.to_numpy().astype(np.intp)
    if encoded.null_count:
        typed, places = np.unique(numbers[codes < 0], return_inverse=True)
        codes[codes < 0] = len(written) + places
        written += [shortest(number) if number == number else "" for number in typed.tolist()]
    values = np.empty(len(written))
    values[codes] = numbers
    return written, values, codes


def levels_of(table: Table, column: int, rows: Mask) -> tuple[list[str], Indices]:
    """Return the levels in `rows`, with numbers first and by value, and each row's place among them.

    A number is in its shortest form, unless it is spelled in several ways, as the codes 3.1 and 3.10 are.
    """
    written, values, codes = spellings(table, column, rows)
    keeps_spelling = column in table.declared_text or (table.holds[column, rows] == AMBIGUOUS).any()
    ways = Counter(value for _, value in set(zip(written, values.tolist(), strict=True)))
    keys = list[tuple[bool, float, str]]()
    for text, value in zip(written, values.tolist(), strict=True):
        as_written = value == value and (ways[value] > 1 or keeps_spelling)
        keys.append((value != value, value if value == value else 0, text if as_written else as_level(text, value)))
    ordered = sorted(set(keys))
    place = {key: index for index, key in enumerate(ordered)}
    places = np.array([place[key] for key in keys], dtype=np.intp)[codes]
    for index, (_, _, level) in enumerate(ordered):
        if UNDECODED in level:
            row = np.flatnonzero(rows)[np.argmax(places == index)]
            raise table.cell_error(column, row, NOT_UTF8, "wrong_encoding")
    return [level for _, _, level in ordered], places


def as_level(text: str, value: float) -> str:
    """Return a word in NFC, or a number in its shortest form. A long code stays as it is, since a double rounds it."""
    if value != value:
        return unicodedata.normalize("NFC", text)
    return text if value >= 1e15 and text.isdigit() else shortest(value)
