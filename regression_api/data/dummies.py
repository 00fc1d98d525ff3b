"""Turns columns into a matrix, with dummy variables for each category."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from regression_api.core.dataset import Category
from regression_api.data.features import Choices
from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.errors import InputError, Remedy, quote
from statbook_kit.names import check_distinct, fold_name
from statbook_kit.reader.columns.levels import levels_of
from statbook_kit.reader.table import Table

Dummies = tuple[Category, Indices]  # a category, and each row's level


def to_dummies(choices: Choices, column: int, rows: Mask, forced: bool) -> Dummies:
    """Unless the caller `forced` the column to be a category, levels that differ only as typing does are refused."""
    table = choices.table
    levels, codes = levels_of(table, column, rows)
    check_distinct(levels, table.origin.field)
    plain = list(map(_plain_spelling, levels))
    if not forced and len(set(plain)) < len(plain):
        usual = {plain[code]: code for code, _ in reversed(Counter(codes.tolist()).most_common())}
        usual_codes = np.array([usual[spelling] for spelling in plain])[codes]
        odd, meant = np.flatnonzero(rows)[usual_codes != codes].tolist(), usual_codes[usual_codes != codes][0]
        advice = "Spell them alike or, if they do differ, treat the column as a category."
        kept_apart = choices.as_categories([column])._replace(description="Keep them as different levels")
        remedies = [kept_apart, choices.leaving_out([column]), table.leaving_out(odd)]
        raise table.cell_error(
            column, odd[0], f"and others are {quote(levels[meant])}. {advice}", "similar_levels", remedies
        )
    return Category(table.names[column], levels), codes


def _plain_spelling(level: str) -> str:
    """Remove what typing varies by accident: letter case, full-width forms, doubled spaces and a closing full stop."""
    return fold_name(unicodedata.normalize("NFKC", level)).removesuffix(".")


def assemble(table: Table, columns: Indices, dummies: Mapping[int, Dummies], rows: Mask, spare: int = 0) -> Floats:
    """Return the matrix of `rows`, with each category's dummy variables in its place and `spare` columns unfilled."""
    widths = np.ones(len(table.names), dtype=np.intp)
    widths[list(dummies)] = [len(category.levels) - 1 for category, _ in dummies.values()]
    sources = columns.repeat(widths[columns])
    by_column = np.empty((len(sources) + spare, np.count_nonzero(rows)))
    numbers = table.numbers if rows.all() else table.numbers.compress(rows, axis=1)
    numbers.take(sources, axis=0, out=by_column[: len(sources)], mode="clip")  # in any other mode, `out` is buffered
    matrix = by_column.T
    for column, (category, codes) in dummies.items():
        start = (sources == column).argmax() if widths[column] else 0
        matrix[:, start : start + widths[column]] = codes[:, None] == np.arange(1, len(category.levels))
    return matrix


def check_cells(
    rows: int,
    columns: int,
    categories: list[Category],
    max_cells: float,
    without: Callable[[str], list[Remedy]] | None = None,
) -> None:
    """`without` gives the remedies that do without a column's dummy variables."""
    if rows * columns > max_cells:
        advice, remedies = "Send fewer rows or columns, or moments (blocks).", []
        if categories:
            largest = max(categories, key=lambda category: len(category.levels))
            advice = f"{quote(largest.column)} has {len(largest.levels):,} levels, each with a dummy variable."
            remedies = without(largest.column) if without else []
        detail = f"{rows:,} rows × {columns:,} columns is above the limit of {max_cells:,} cells (STATBOOK_MAX_CELLS)."
        raise InputError(f"{detail} {advice}", code="too_large", remedies=remedies)
