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
from statbook_kit.times import ranks_of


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
    text, numbers = table.text(column), table.numbers[column] if rows.all() else table.numbers[column, rows]
    written, codes = list[str](), np.full(len(numbers), -1)
    if text.null_count < len(text):
        encoded = (text if rows.all() else text.filter(rows)).dictionary_encode()
        written, codes = encoded.dictionary.to_pylist(), encoded.indices.fill_null(-1).to_numpy().astype(np.intp)
    came_as_numbers = codes < 0 if written else slice(None)
    codes[came_as_numbers] = len(written) + ranks_of(numbers[came_as_numbers])
    values = np.empty(codes.max(initial=-1) + 1)
    values[codes] = numbers
    unwritten = table.as_typed(column, values[len(written) :])
    return written + as_levels([""] * len(unwritten), unwritten), values, codes


def levels_of(table: Table, column: int, rows: Mask) -> tuple[list[str], Indices]:
    """Return the levels in `rows`, with numbers first and by value, and each row's place among them.

    A number is in its shortest form, unless it is spelled in several ways, as the codes 3.1 and 3.10 are.
    """
    written, values, codes = spellings(table, column, rows)
    if table.stored(column).null_count == table.n_rows:  # numbers alone are in order already
        return written, codes
    is_text = column in table.declared.text or column in table.declared.labels
    keeps_spelling = is_text or (table.holds[column, rows] == AMBIGUOUS).any()
    names, is_number = as_levels(written, np.full(len(values), np.nan) if keeps_spelling else values), ~np.isnan(values)
    if len(np.unique(values[is_number])) < np.count_nonzero(is_number):
        ways = Counter(value for _, value in set(zip(written, values.tolist(), strict=True)))
        names = [text if ways[value] > 1 else name for text, value, name in zip(written, values, names, strict=True)]
    in_order = sorted(zip(np.where(is_number, values, np.inf).tolist(), names, strict=True))
    place = {name: at for at, name in enumerate(dict.fromkeys(name for _, name in in_order))}
    places = np.array([place[name] for name in names], dtype=np.intp)[codes]
    if UNDECODED in "".join(place):
        garbled = next(level for level in place if UNDECODED in level)
        raise table.cell_error(
            column, np.flatnonzero(rows)[np.argmax(places == place[garbled])], NOT_UTF8, "wrong_encoding"
        )
    return list(place), places


def as_levels(written: list[str], values: Floats) -> list[str]:
    """Write words in NFC, and numbers in their shortest form. A long code stays as it is, since a double rounds it."""
    if (np.abs(values) < 1e15).all() and not (values % 1).any():  # such as a panel's many ids
        return list(map(str, values.astype(np.int64).tolist()))
    return [
        unicodedata.normalize("NFC", text) if value != value or (value >= 1e15 and text.isdigit()) else shortest(value)
        for text, value in zip(written, values.tolist(), strict=True)
    ]
