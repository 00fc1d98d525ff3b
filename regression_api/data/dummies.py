"""Columns as a matrix, with dummy variables for each category."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from regression_api.core.dataset import Category
from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.errors import InputError, quote
from statbook_kit.names import check_distinct, fold_name
from statbook_kit.notes import Note
from statbook_kit.reader.columns.kinds import levels_of
from statbook_kit.reader.table import Table

_BLOCK_CELLS = 2**16  # copied at a time, so that turning columns into rows stays in the cache

Dummies = tuple[Category, Indices]  # and each row's level


def to_dummies(table: Table, column: int, rows: Mask, forced: bool, notes: list[Note]) -> Dummies:
    levels, codes = levels_of(table, column, rows)
    check_distinct(levels, table.origin.field)
    spelling, ways = Counter(map(_plain_spelling, levels)).most_common(1)[0]
    if ways > 1 and not forced:
        alike = [level for level in levels if _plain_spelling(level) == spelling]
        rarer, usual = sorted(alike, key=lambda level: np.count_nonzero(codes == levels.index(level)))[:2]
        row = int(np.flatnonzero(rows)[np.argmax(codes == levels.index(rarer))])
        remedy = "Spell them alike or, if they do differ, name the column in categorical."
        raise table.cell_error(column, row, f"is {quote(rarer)}, and others are {quote(usual)}. {remedy}")
    if len(levels) == 1:
        notes.append(Note("constant_feature", f"Set aside because it has one level: {quote(table.names[column])}."))
    return Category(table.names[column], levels), codes


def _plain_spelling(level: str) -> str:
    """Without what typing varies by accident: letter case, full-width forms, doubled spaces and a closing full stop."""
    return fold_name(unicodedata.normalize("NFKC", level)).removesuffix(".")


def assemble(table: Table, columns: Sequence[int], dummies: Mapping[int, Dummies], rows: Mask) -> Floats:
    """The matrix of `rows`: numeric columns as they are, and each category's dummy variables in its place."""
    widths = [len(dummies[column][0].levels) - 1 if column in dummies else 1 for column in columns]
    sources, kept = np.repeat(np.array(columns, dtype=np.intp), widths), np.flatnonzero(rows)
    matrix, step = np.empty((len(kept), len(sources))), max(_BLOCK_CELLS // max(len(sources), 1), 64)
    for first in range(0, len(kept), step):
        some = kept[first : first + step]
        span = table.numbers[sources, some[0] : some[-1] + 1].T
        matrix[first : first + step] = span if len(span) == len(some) else span[some - some[0]]
    for column, stop in zip(columns, np.cumsum(widths).tolist(), strict=True):
        if column in dummies:
            category, codes = dummies[column]
            matrix[:, stop - len(category.levels) + 1 : stop] = codes[:, None] == np.arange(1, len(category.levels))
    return matrix


def check_cells(rows: int, columns: int, categories: list[Category], max_cells: float) -> None:
    if rows * columns > max_cells:
        remedy = "Send fewer rows or columns, or moments (blocks)."
        if categories:
            largest = max(categories, key=lambda category: len(category.levels))
            remedy = f"{quote(largest.column)} has {len(largest.levels):,} levels: merge them, or leave it out."
        detail = f"{rows:,} rows × {columns:,} columns is above the limit of {max_cells:,} cells (STATBOOK_MAX_CELLS)."
        raise InputError(f"{detail} {remedy}")
