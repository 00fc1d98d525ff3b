"""What a column is: numbers, categories, names or nothing. And its cells as numbers, or as levels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from statbook_kit.arrays import LARGEST_VALUE, Floats, Indices, Mask
from statbook_kit.errors import InputError, quote
from statbook_kit.reader.cells.numbers import shortest
from statbook_kit.reader.cells.scanning import as_mask
from statbook_kit.reader.cells.values import AMBIGUOUS, WORD
from statbook_kit.reader.table import NOT_UTF8, UNDECODED, Table, listed

Kind = Literal["number", "category", "identifier", "mixed", "empty"]

_ID_NAME = re.compile(r"(?i:(^|[\s_.-])id$|^id[\s_.-]|^row_?(id|names?)$)|[a-z]I[dD]$")


def kinds_of(table: Table, columns: Sequence[int]) -> list[Kind]:
    has_only_numbers = table.has_only_numbers.tolist()
    return [
        "number" if has_only_numbers[column] and not _is_typed_text(table, column) else _kind_of(table, column)
        for column in columns
    ]


def _kind_of(table: Table, column: int) -> Kind:
    holds = table.holds[column]
    is_number, is_word = (holds <= AMBIGUOUS) & table.observed, (holds == WORD) & table.observed
    numbers, words = np.count_nonzero(is_number), np.count_nonzero(is_word)
    if not numbers and not words:
        return "empty"
    is_typed_text = _is_typed_text(table, column)
    if not words and not is_typed_text:
        return "number"
    distinct_words = len(table.text(column).filter(is_word).unique())
    distinct_numbers = len(np.unique(table.numbers[column, is_number])) if numbers else 0
    few_among_names = 3 * numbers <= words and 2 * distinct_numbers <= distinct_words
    if not few_among_names and not is_typed_text:
        return "mixed"
    rows = np.count_nonzero(table.observed)
    rows = rows if 2 * (numbers + words) >= rows else numbers + words  # a few remarks must not drop every other row
    return "identifier" if 2 * (distinct_words + distinct_numbers) > rows else "category"


def _is_typed_text(table: Table, column: int) -> bool:
    """Codes such as 01234, in a format that says they are not numbers."""
    return table.origin.format in ("arrow", "parquet") and column in table.text_start


def why_unused(table: Table, column: int, kind: Kind, rows: Mask) -> str | None:
    """Why a column is not a feature by default. `rows` are those that a fit could otherwise use."""
    if kind == "empty":
        return "is empty"
    if kind == "identifier":
        return "is text with mostly different values, like names or dates"
    if table.gaps[column] and 2 * np.count_nonzero(table.missing[column] & rows) > np.count_nonzero(rows):
        return "is empty in most rows"
    return "numbers the rows" if kind == "number" and numbers_the_rows(table, column) else None


def numbers_the_rows(table: Table, column: int) -> bool:
    """Distinct whole numbers under a name like id or sample_id."""
    if not _ID_NAME.search(table.names[column][-50:]):
        return False
    values = table.numbers[column, table.observed & ~table.missing[column]]
    return bool((values == np.round(values)).all()) and len(np.unique(values)) == len(values)


def check_numbers(table: Table, columns: Sequence[int], remedy: str, rows: Mask | None = None) -> None:
    """Refuse the cells of `rows` (by default, the observations) that are neither numbers nor missing."""
    rows, positions = table.observed if rows is None else rows, np.array(columns, dtype=np.intp)
    irregular = positions[~table.has_only_numbers[positions]]
    holds = table.holds[irregular]
    if (is_word := (holds == WORD) & rows).any():
        raise _not_numbers(table, irregular, is_word, remedy)
    if (is_ambiguous := (holds == AMBIGUOUS) & rows).any():
        at, row = np.argwhere(is_ambiguous)[0].tolist()
        detail = f"is {quote(table.cell(irregular[at], row))}, which could be a decimal or thousands."
        raise table.cell_error(irregular[at], row, f"{detail} Set decimal to point or comma.")
    if table.largest > LARGEST_VALUE:
        for at, row in np.argwhere((np.abs(table.numbers[positions]) > LARGEST_VALUE) & rows)[:1].tolist():
            raise table.cell_error(positions[at], row, "is beyond ±1e290. Change the column's unit.")


def _not_numbers(table: Table, columns: Indices, is_word: Mask, remedy: str) -> InputError:
    rows, ats = np.nonzero(is_word.T)
    places = list(zip(columns[ats[:10]].tolist(), rows[:10].tolist(), strict=True))
    each = [f"{quote(table.cell(*at))} in column {quote(table.names[at[0]])} on {table.place(at[1])}" for at in places]
    if any(UNDECODED in table.cell(*at) for at in places):
        remedy = NOT_UTF8
    elif len(columns) > 1 and is_word[:, rows[0]].all():
        remedy += f" If {table.place(rows[0])} holds units or starts a second table, remove what is not data."
    subject = "A cell is not a number" if len(rows) == 1 else f"{len(rows):,} cells are not numbers"
    return table.error_at(*places[0], f"{subject}: {listed(each, len(rows))}. {remedy}")


def with_truths(table: Table, column: int) -> Floats | None:
    """A column whose words are all true or false, as 1 and 0. None for any other."""
    is_word = (table.holds[column] == WORD) & table.observed
    if not is_word.any():
        return None
    text = pc.utf8_lower(table.text(column))
    is_true, is_false = as_mask(pc.equal(text, "true")), as_mask(pc.equal(text, "false"))
    if (is_word & ~is_true & ~is_false).any():
        return None
    return np.where(is_true, 1.0, np.where(is_false, 0.0, table.numbers[column]))


def spellings(table: Table, column: int, rows: Mask) -> tuple[list[str], Floats, Indices]:
    """The distinct cells of `rows` as written, their values as numbers (NaN for a word), and which each row has."""
    numbers = table.numbers[column, rows]
    encoded = table.text(column).filter(rows).dictionary_encode()
    written, codes = encoded.dictionary.to_pylist(), encoded.indices.fill_null(-1).to_numpy().astype(np.intp)
    if (is_typed := codes < 0).any():
        typed, places = np.unique(numbers[is_typed], return_inverse=True)
        codes[is_typed] = len(written) + places
        written += [shortest(number) if number == number else "" for number in typed.tolist()]
    values = np.empty(len(written))
    values[codes] = numbers
    return written, values, codes


def levels_of(table: Table, column: int, rows: Mask) -> tuple[list[str], Indices]:
    """The levels in `rows`, numbers first and by value, and each row's place among them.

    A number is in its shortest form, unless it is spelled in several ways, as the codes 3.1 and 3.10 are.
    """
    written, values, codes = spellings(table, column, rows)
    keeps_spelling = _is_typed_text(table, column) or (table.holds[column, rows] == AMBIGUOUS).any()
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
            raise table.cell_error(column, row, f"is {quote(level)}. {NOT_UTF8}")
    return [level for _, _, level in ordered], places


def as_level(text: str, value: float) -> str:
    """A word in NFC, or a number in its shortest form. A long code stays as it is, since a double would round it."""
    if value != value:
        return unicodedata.normalize("NFC", text)
    return text if value >= 1e15 and text.isdigit() else shortest(value)
