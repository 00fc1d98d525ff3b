"""Finds the column of dates in a table, without being told which it is."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from statbook_kit.arrays import Indices
from statbook_kit.errors import InputError, quote, quote_all
from statbook_kit.reader.cells.grid import TEXT, joined
from statbook_kit.reader.cells.scanning import as_mask, matches
from statbook_kit.reader.columns.kinds import DATE_NAMES
from statbook_kit.reader.columns.periods import MONTH, YEAR, day_or_month_error, time_orders
from statbook_kit.reader.table import Table
from statbook_kit.times import Dates

_FORMS = (
    rf"{YEAR}[-/.年]\d\d?[-/.月](\d\d?日?)?",  # 2020-01-31
    rf"{YEAR}([-/:]|[-: ]?[mqw])\d\d?",  # 2020-01, 2020M1, 2020 Q3
    rf"{YEAR}[- ]{MONTH}([- ]\d\d?)?",  # 2020 Jan
    rf"\d\d?[-/.]\d\d?[-/.]({YEAR}|\d\d)",  # 31/01/2020
    rf"(\d\d?[-/]|q[1-4][-/ ]){YEAR}",  # 01/2020, Q3 2020
    rf"(\d\d?[- ]?)?{MONTH}([-. ]*(\d\d?,? )?{YEAR}|-\d\d)",  # 31 Jan 2020, Jan 31, 2020, Jan-20
)
_DATE = re.compile(rf"(?i)^({'|'.join(_FORMS)})([ t]\d\d?:\d\d.*)?$")
_ISO_DATE = r"^\d{4}-\d\d-\d\d([ T]\d\d:[\d:.]+Z?)?$"


def date_columns(table: Table) -> list[tuple[str, pa.Array]]:
    """Return the name and a copy of each column that has a date in one of a few rows, or whose name says date."""
    found = list[tuple[str, pa.Array]]()
    rows = [table.n_rows * quarter // 4 for quarter in (1, 2, 3)]
    for column in table.label_columns.tolist():
        if any(_DATE.match(table.cell(column, row)) for row in rows):
            name = table.names[column] if table.is_named(column) else f"column {column + 1}"
            found.append((name, joined([table.text(column)])))
    for column in [at for at, name in enumerate(table.names) if name.lower() in DATE_NAMES]:
        if column in table.numeric_columns and not (table.numbers[column] % 1 > 0).any():  # such as 20200131
            found.append((table.names[column], pa.array(table.numbers[column].copy(), from_pandas=True)))
    return found


def find_dates(columns: list[tuple[str, pa.Array]], rows: Indices) -> Dates | None:
    """Choose the first of `columns` in whose order the rows run or, failing that, the only one that holds dates."""
    found = [dates for name, cells in columns if (dates := _dates_in(name, cells.take(rows)))]
    if (ordered := next((dates for dates in found if dates.in_order), None)) or len(found) < 2:
        return ordered or next(iter(found), None)
    detail = f"The table has dates in {quote_all(dates.column for dates in found)}, and its rows run in the order of"
    error = InputError(f"{detail} none. Name one in cv.group_column.", "cv", "group_column", code="which_column")
    return found[0]._replace(doubt=error)


def _dates_in(name: str, cells: pa.Array) -> Dates | None:
    """Most cells must be dates, and not all the same one. A row without one takes that of the row above."""
    is_dated = matches(cells, _DATE.pattern) if cells.type == TEXT else as_mask(cells.is_valid())
    if 2 * np.count_nonzero(is_dated) <= len(cells):
        return None
    encoded = cells.filter(is_dated).dictionary_encode()
    labels, codes = encoded.dictionary, encoded.indices.to_numpy()
    if cells.type != TEXT or matches(labels, _ISO_DATE).all():  # sorting these is far quicker than reading each
        orders = [pc.rank(labels).to_numpy().astype(np.intp) - 1]
    else:
        orders = time_orders(labels.to_pylist())
    if not orders or not orders[0].any():
        return None
    codes = codes[np.maximum(np.cumsum(is_dated) - 1, 0)]
    for ranks in (order[codes] for order in orders):
        if (steps := np.diff(ranks)).min() >= 0 or steps.max() <= 0:
            return Dates(name, ranks, True)
    doubt = day_or_month_error(name, labels[0].as_py()) if len(orders) > 1 else None
    if not is_dated.all():
        detail = f"{np.count_nonzero(~is_dated):,} rows have no date in {quote(name)}, so they have no place in time."
        doubt = InputError(f"{detail} Fill in the dates, or leave those rows out.", "cv", code="missing_value")
    return Dates(name, orders[0][codes], False, doubt)
