"""Finds the column of dates in a table, without being told which it is."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError, Remedy, quote, quote_all
from statbook_kit.reader.cells.grid import TEXT, joined
from statbook_kit.reader.cells.scanning import as_mask, matches
from statbook_kit.reader.cells.values import AMBIGUOUS
from statbook_kit.reader.columns.kinds import DATE_NAME
from statbook_kit.reader.columns.periods import MONTH, YEAR, day_or_month_error, time_orders
from statbook_kit.reader.table import Table
from statbook_kit.times import Dates

_FORMS = (
    rf"{YEAR}[-/.年]\d\d?[-/.月](\d\d?日?)?",  # 2020-01-31
    rf"{YEAR}([-/:]|[-: ]?[mqw])\d\d?",  # 2020-01, 2020M1, 2020 Q3
    rf"{YEAR}[- ]{MONTH}([- ]\d\d?)?",  # 2020 Jan
    rf"\d\d?[-/.]\d\d?[-/.]({YEAR}|\d\d)",  # 31/01/2020
    rf"(\d\d?[-/]|q[1-4][-/ ]|[1-4]q ?){YEAR}",  # 01/2020, Q3 2020, 3Q2020
    rf"(\d\d?[- ]?)?{MONTH}([-. ]*(\d\d?,? )?{YEAR}|-\d\d)",  # 31 Jan 2020, Jan 31, 2020, Jan-20
)
_WEEKDAY = r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_DATE = re.compile(rf"(?i)^({_WEEKDAY})?({'|'.join(_FORMS)})([ t]\d\d?:\d\d.*)?$")
_NAMES_OF_DATES = {"date", "datetime", "timestamp", "yyyymm", "yyyymmdd", "datum", "fecha", "日期"}
_NAMES_OF_YEARS = {"year", "years", "yyyy", "年", "年份"}
_FIRST_YEAR, _LAST_YEAR = 1500, 2199  # as in `YEAR`
_ISO_DATE = r"^\d{4}-\d\d-\d\d([ T]\d\d:[\d:.]+Z?)?$"


def has_dates(table: Table, column: int) -> bool:
    """Whether a column of text has a date in one of a few rows."""
    return any(_DATE.match(table.cell(column, table.n_rows * quarter // 4)) for quarter in (1, 2, 3))


def date_columns(table: Table) -> list[tuple[str, pa.Array]]:
    """Return the name and a copy of each column that seems to hold dates, with those of text first."""
    found = {at: joined([table.text(at)]) for at in table.label_columns.tolist() if has_dates(table, at)}
    greatest = table.ends[1, table.numeric_columns]
    for column in table.numeric_columns[(greatest >= _FIRST_YEAR) | (greatest % 1 == 0)].tolist():
        if (column in table.unnamed or DATE_NAME.search(table.names[column])) and _are_dates(table, column):
            found[column] = pa.array(table.numbers[column].copy(), from_pandas=True)
    return [(table.names[at] if table.is_named(at) else f"column {at + 1}", cells) for at, cells in found.items()]


def _are_dates(table: Table, column: int) -> bool:
    """Whole numbers under the name date are dates. So are 2020, 202001 and 2020.25, if the rows are in order."""
    values = table.numbers[column, table.observed & (table.holds[column] <= AMBIGUOUS)]
    are_whole = not (values % 1).any()
    if are_whole and table.names[column].lower() in _NAMES_OF_DATES:
        return True
    scales: tuple[int, ...] = (100, 10_000) if are_whole else (1,) if table.is_named(column) else ()
    # Years that repeat may stand beside months, and are too coarse to be the periods unasked.
    if table.names[column].lower() in _NAMES_OF_YEARS and np.diff(values).all():
        scales = (1, *scales)
    have_years = any(
        _FIRST_YEAR * scale <= values.min() and values.max() < (_LAST_YEAR + 1) * scale for scale in scales
    )
    return have_years and _is_in_order(values)


def _is_in_order(times: Floats | Indices) -> bool:
    steps = np.diff(times)
    return bool((steps >= 0).all() or (steps <= 0).all())


def find_dates(columns: list[tuple[str, pa.Array]], rows: Indices) -> Dates | None:
    """Choose the first of `columns` in whose order the rows run or, failing that, the only one that holds dates."""
    found = [dates for name, cells in columns if (dates := _dates_in(name, cells.take(rows)))]
    if (ordered := next((dates for dates in found if dates.in_order), None)) or len(found) < 2:
        return ordered or next(iter(found), None)
    names = [dates.column for dates in found]
    detail = f"The table has dates in {quote_all(names)}, and its rows run in the order of none."
    detail += " Say which column gives the order in time (cv.group_column)."
    remedies = [Remedy(f"Go by {quote(name)}", {"cv": {"group_column": name}}) for name in names]
    error = InputError(detail, "cv", "group_column", code="which_column", remedies=remedies)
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
        if _is_in_order(ranks):
            return Dates(name, ranks, True)
    doubt = day_or_month_error(name, labels[0].as_py()) if len(orders) > 1 else None
    if not is_dated.all():
        detail = f"{np.count_nonzero(~is_dated):,} rows have no date in {quote(name)}, so they have no place in time."
        doubt = InputError(f"{detail} Fill in the dates, or leave those rows out.", "cv", code="missing_value")
    return Dates(name, orders[0][codes], False, doubt)
