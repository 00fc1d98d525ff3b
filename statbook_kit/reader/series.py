"""Single columns of a table, for the operations that take a list or two of numbers."""

from collections.abc import Sequence

import numpy as np

from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, Remedy, quote, quote_all
from statbook_kit.reader.cells.scanning import matches
from statbook_kit.reader.columns.checks import check_numbers
from statbook_kit.reader.columns.kinds import NUMBERS_THE_ROWS, is_only_a_count, verdicts
from statbook_kit.reader.table import Table


def numeric_columns(table: Table, with_counts: bool = False) -> list[int]:
    """Return the named columns of numbers, apart from ids and row counts. A few bad cells don't rule one out."""
    others = table.unnamed.union(table.declared.index)
    for column, verdict in verdicts(table, table.observed).items():
        is_other = verdict.kind not in ("number", "mixed") or verdict.why_unused == NUMBERS_THE_ROWS
        if is_other and not (with_counts and is_only_a_count(table, column, verdict)):
            others.add(column)
    return [column for column in range(len(table.names)) if column not in others]


def choose_columns(table: Table, **roles: str | None) -> list[int]:
    """Return the column for each role. One that is not named is the only numeric column left, if there is just one."""
    named = {field: table.find(name, field) for field, name in roles.items() if name is not None}
    unnamed = [field for field in roles if field not in named]
    left = [column for column in numeric_columns(table) if column not in named.values()] if unnamed else []
    if len(left) < len(unnamed) and len(roles) > 1:
        left = [column for column in numeric_columns(table, with_counts=True) if column not in named.values()]
    if unnamed and not len(unnamed) == len(left) == 1:
        raise _which_column_error(table, unnamed, left)
    columns = [named[field] if field in named else left[0] for field in roles]
    if len(set(columns)) < len(columns):
        detail = f"{quote(table.names[columns[0]])} can't be both the predictor and the target. Choose another column."
        raise InputError(detail, list(roles)[-1], code="which_column")
    table.check_unique(columns)
    return columns


def _which_column_error(table: Table, fields: list[str], candidates: list[int]) -> InputError:
    """Offer each candidate for the last of `fields`."""
    names, roles = [table.names[column] for column in candidates], " and ".join(fields)
    if len(names) < len(fields):
        detail = f"The table has too few columns of numbers for {roles}. Its columns are {quote_all(table.names, 8)}."
        return InputError(f"{detail} Check which separator the cells have.", fields[0], code="which_column")
    detail = f"Say which of the table's columns to use ({roles}). These hold numbers: {quote_all(names)}."
    remedies = [Remedy(f"Use {quote(name)} as {fields[-1]}", {fields[-1]: name}) for name in names[:20]]
    return InputError(detail, fields[0], code="which_column", remedies=remedies)


def numbers_of(table: Table, columns: Sequence[int]) -> Floats:
    """Return the columns' values, as columns × rows, with NaN for missing."""
    check_numbers(table, np.array(columns), "Correct or empty each, or mark it as missing.")
    return table.numbers[list(columns)]


def check_not_split(table: Table, column: int) -> None:
    """Between commas, 0,001 is two cells, and the second would pass for the number 1."""
    if table.origin.delimiter != "," or not column or not table.counts.numbers[column - 1]:
        return
    text = table.text(column)
    if not matches(text, r"\.").any() and (is_padded := matches(text, r"^0\d")).any():
        detail = "as if a decimal comma had split a number. Separate the cells by tabs or semicolons."
        raise table.cell_error(column, int(is_padded.argmax()), detail, "doubtful_decimal")
