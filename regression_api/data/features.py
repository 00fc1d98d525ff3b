"""Which of a table's columns are features."""

from collections.abc import Sequence

from statbook_kit.arrays import Mask
from statbook_kit.errors import InputError, quote
from statbook_kit.notes import Note
from statbook_kit.reader.cells.values import WORD
from statbook_kit.reader.columns.kinds import kinds_of, why_unused
from statbook_kit.reader.table import NOT_UTF8, UNDECODED, Table

LONGEST_NAME = 1000
_MOST_NOTES = 20

Features = dict[int, bool]  # each column, in order, and whether it is categorical


def default_features(table: Table, taken: set[int], forced: set[int], rows: Mask, notes: list[Note]) -> Features:
    """The columns that are not `taken` and can be used. `notes` gets why any other is left out."""
    _check_forced(table, forced & taken)
    candidates = [column for column in range(len(table.names)) if column not in taken]
    chosen, left_out = Features(), list[str]()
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
    if not chosen:
        raise InputError(" ".join(["There are no features. Send a column to predict from.", *left_out[:3]]), "features")
    if len(left_out) > _MOST_NOTES:
        left_out[_MOST_NOTES:] = [f"{len(left_out) - _MOST_NOTES:,} more columns are left out likewise."]
    notes += [Note("column_left_out", message) for message in left_out]
    return chosen


def asked_features(table: Table, asked: list[int], forced: set[int]) -> Features:
    _check_forced(table, forced - set(asked))
    chosen = Features()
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


def _check_forced(table: Table, unused: set[int]) -> None:
    if unused:
        raise InputError(f"{quote(table.names[min(unused)])} is in categorical but is not a feature.", "categorical")


def check_names(table: Table, columns: Sequence[int]) -> None:
    """Of the columns in use."""
    table.check_unique(columns)
    for name in (table.names[column] for column in columns):
        if UNDECODED in name:
            raise InputError(f"A column is named {quote(name)}. {NOT_UTF8}", table.origin.field)
        if len(name) > LONGEST_NAME:
            detail = f"The name {quote(name)} has {len(name):,} characters, and the limit is {LONGEST_NAME:,}."
            raise InputError(f"{detail} Shorten it, or check the header row.", table.origin.field)
