"""Which of a table's columns are features, and their cells as numbers and dummy variables."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from core_kit.errors import InputError, quote
from core_kit.names import check_distinct
from regression_api.core.algebra.numerics import Floats, Indices, Mask
from regression_api.core.dataset import Category, Note
from regression_api.data.columns import kinds_of, levels_of, why_unused
from regression_api.data.table import NOT_UTF8, UNDECODED, Table
from regression_api.data.values import WORD

LONGEST_NAME = 1000
_MOST_NOTES = 20
_BLOCK_CELLS = 2**16  # copied at a time, so that turning columns into rows stays in the cache

Dummies = tuple[Category, Indices]  # and each row's level


def default_features(table: Table, taken: set[int], forced: set[int], rows: Mask, notes: list[Note]) -> dict[int, bool]:
    """The columns that can be used, and whether each is categorical. `notes` gets why any other is left out."""
    candidates = [column for column in range(len(table.names)) if column not in taken]
    chosen, left_out = dict[int, bool](), list[str]()
    for column, kind in zip(candidates, kinds_of(table, candidates), strict=True):
        if not table.is_named(column):
            if kind != "empty":
                left_out.append(f"Column {column + 1} has no name, like a row index, so it is left out.")
        elif column in forced and kind != "empty":
            chosen[column] = True
        elif cause := why_unused(table, column, kind, rows):
            field = "categorical" if kind == "identifier" else "features"
            remedy = "" if kind == "empty" else f" Name it in {field} to use it."
            left_out.append(f"{quote(table.names[column])} {cause}, so it is left out.{remedy}")
        else:
            chosen[column] = kind == "category"
    if len(left_out) > _MOST_NOTES:
        left_out[_MOST_NOTES:] = [f"{len(left_out) - _MOST_NOTES:,} more columns are left out likewise."]
    notes += [Note("column_left_out", message) for message in left_out]
    return chosen


def asked_features(table: Table, asked: list[int], forced: set[int]) -> dict[int, bool]:
    """Whether each is categorical."""
    chosen = dict[int, bool]()
    for column, kind in zip(asked, kinds_of(table, asked), strict=True):
        # Numbers that a file declares as text are names only until they are asked for.
        is_names = kind == "identifier" and column not in forced and (table.holds[column] == WORD).any()
        if kind == "empty" or is_names:
            cause = why_unused(table, column, kind, table.observed)
            remedy = " Name it in categorical to use it." if is_names else ""
            detail = f"{quote(table.names[column])} {cause}. Leave it out of features.{remedy}"
            raise InputError(detail, "features")
        chosen[column] = kind == "category" or column in forced
    return chosen


def check_names(table: Table, columns: Sequence[int]) -> None:
    """Of the columns in use."""
    table.check_unique(columns)
    for name in (table.names[column] for column in columns):
        if UNDECODED in name:
            raise InputError(f"A column is named {quote(name)}. {NOT_UTF8}", table.origin.field)
        if len(name) > LONGEST_NAME:
            detail = f"The name {quote(name)} has {len(name):,} characters, and the limit is {LONGEST_NAME:,}."
            raise InputError(f"{detail} Shorten it, or check the header row.", table.origin.field)


def to_dummies(table: Table, column: int, rows: Mask, forced: bool, notes: list[Note]) -> Dummies:
    levels, codes = levels_of(table, column, rows)
    check_distinct(levels, table.origin.field)
    spelling, ways = Counter(map(str.casefold, levels)).most_common(1)[0]
    if ways > 1 and not forced:
        alike = [level for level in levels if level.casefold() == spelling]
        rarer, usual = sorted(alike, key=lambda level: np.count_nonzero(codes == levels.index(level)))[:2]
        row = int(np.flatnonzero(rows)[np.argmax(codes == levels.index(rarer))])
        remedy = "Spell them alike or, if they do differ, name the column in categorical."
        raise table.cell_error(column, row, f"is {quote(rarer)}, and others are {quote(usual)}. {remedy}")
    if len(levels) == 1:
        notes.append(Note("constant_feature", f"Set aside because it has one level: {quote(table.names[column])}."))
    return Category(table.names[column], levels), codes


def assemble(table: Table, columns: Sequence[int], dummies: Mapping[int, Dummies], rows: Mask) -> Floats:
    """The matrix of `rows`: numeric columns as they are, and each category's dummy variables in its place."""
    widths = [len(dummies[column][0].levels) - 1 if column in dummies else 1 for column in columns]
    sources, kept = np.repeat(np.array(columns, dtype=np.intp), widths), np.flatnonzero(rows)
    matrix, step = np.empty((len(kept), len(sources))), max(_BLOCK_CELLS // max(len(sources), 1), 64)
    for first in range(0, len(kept), step):
        some = kept[first : first + step]
        block = (
            table.numbers[sources, some[0] : some[-1] + 1]
            if len(kept) == len(rows)
            else table.numbers[sources[:, None], some]
        )
        matrix[first : first + step] = block.T
    for column, stop, width in zip(columns, np.cumsum(widths).tolist(), widths, strict=True) if dummies else ():
        if column in dummies:
            matrix[:, stop - width : stop] = dummies[column][1][:, None] == np.arange(1, width + 1)
    return matrix


def check_cells(rows: int, columns: int, categories: list[Category], max_cells: float) -> None:
    if rows * columns > max_cells:
        remedy = "Send fewer rows or columns, or moments (blocks)."
        if categories:
            largest = max(categories, key=lambda category: len(category.levels))
            remedy = f"{quote(largest.column)} has {len(largest.levels):,} levels: merge them, or leave it out."
        detail = f"{rows:,} rows × {columns:,} columns is above the limit of {max_cells:,} cells (STATBOOK_MAX_CELLS)."
        raise InputError(f"{detail} {remedy}")
