"""Single columns of a table, for the operations that take a list or two of numbers."""

from collections.abc import Sequence

from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, quote, quote_all
from statbook_kit.reader.cells.scanning import matches
from statbook_kit.reader.cells.values import AMBIGUOUS
from statbook_kit.reader.columns.kinds import check_numbers, kinds_of, numbers_the_rows
from statbook_kit.reader.table import Table


def numeric_columns(table: Table) -> list[int]:
    """The named columns that hold numbers, apart from row numbers. A few bad cells don't rule one out."""
    named = list(filter(table.is_named, range(len(table.names))))
    return [
        column
        for column, kind in zip(named, kinds_of(table, named), strict=True)
        if kind in ("number", "mixed") and not numbers_the_rows(table, column)
    ]


def choose_columns(table: Table, **roles: str | None) -> list[int]:
    """The column for each role. One that is not named is the only numeric column left, if there is just one."""
    named = {field: table.find(name, field) for field, name in roles.items() if name is not None}
    unnamed = [field for field in roles if field not in named]
    left = [column for column in numeric_columns(table) if column not in named.values()] if unnamed else []
    if unnamed and not len(unnamed) == len(left) == 1:
        raise which_column_error(table, " and ".join(unnamed), left, unnamed[0])
    columns = [named[field] if field in named else left[0] for field in roles]
    if len(set(columns)) < len(columns):
        raise InputError(f"{' and '.join(roles)} name the same column. Name one for each.", list(roles)[-1])
    table.check_unique(columns)
    return columns


def which_column_error(table: Table, fields: str, candidates: list[int], *where: str) -> InputError:
    if not candidates:
        detail = f"The table has no column of numbers to use for {fields}. Its columns are {quote_all(table.names, 8)}."
        return InputError(f"{detail} Check the separator, or set delimiter.", *where)
    choices = quote_all(table.names[column] for column in candidates)
    return InputError(f"Say which of the table's columns to use, in {fields}. These hold numbers: {choices}.", *where)


def numbers_of(table: Table, columns: Sequence[int]) -> Floats:
    """Columns × rows, with NaN for missing."""
    check_numbers(table, columns, "Correct or empty each, or list it in missing.")
    return table.numbers[list(columns)]


def check_not_split(table: Table, column: int) -> None:
    """Between commas, 0,001 is two cells, and the second would pass for the number 1."""
    if table.origin.delimiter != "," or not column or (table.holds[column - 1] > AMBIGUOUS).all():
        return
    text = table.text(column)
    if not matches(text, r"\.").any() and (is_padded := matches(text, r"^0\d")).any():
        detail = f"is {quote(table.cell(column, int(is_padded.argmax())))}, as if a decimal comma had split a number."
        raise table.cell_error(column, int(is_padded.argmax()), f"{detail} Separate cells by tabs or semicolons.")
