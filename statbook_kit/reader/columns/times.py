"""Finds the column that says when each row was observed, and puts the rows in its order."""

import re

import numpy as np

from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.errors import InputError, Remedy, quote, quote_all
from statbook_kit.reader.cells.dates import ORDER_OF_FORMAT, RARE_FORMATS, readings, readings_with_the_year_last
from statbook_kit.reader.cells.scanning import matches
from statbook_kit.reader.columns.kinds import DATE_NAME, date_columns
from statbook_kit.reader.columns.levels import spellings
from statbook_kit.reader.table import Table
from statbook_kit.reader.thresholds import FEWEST_DATES, YEARS_OF_DATES
from statbook_kit.times import ONE_WAY, DateOrder, Times, ranks_of, share_one_way

_NAMES_OF_YEARS, _PARTS_OF_A_YEAR = {"year", "yyyy", "年", "年份"}, {"month", "quarter", "月", "月份"}
_YEAR_AND_PART = re.compile(r"(\d{4})\D+(\d+)\D*")  # such as 2019/20 and "2020 wave 2"
_YEAR_POINT_PART = re.compile(r"\d{4}[.,]\d\d?")
_FIRST_PART = {"dmy": "day", "mdy": "month", "ymd": "year"}


def find_times(table: Table, rows: Mask, date_order: DateOrder | None, others: set[int | None]) -> Times | None:
    """Take the first column of dates or years, but for `others`, that runs one way, or else the only one."""
    others = others | set((2 * table.counts.gaps > table.n_rows).nonzero()[0].tolist())
    dates = [_times_in(table, at, rows, date_order) for at in date_columns(table) if at not in others]
    dates = [times for times in dates if times.n_periods > 1]
    years = [times for at in _named_like_dates(table) if at not in others and (times := _years_in(table, at, rows))]
    if in_order := [times for times in dates + years if times.runs_one_way]:
        return in_order[0]
    if len(dates) < 2:
        return next(iter(dates + years), None)
    names = [times.column for times in dates]
    detail = f"The table has dates in {quote_all(names)}, and its rows run in the order of none. Say which is the time."
    remedies = [Remedy(f"Go by {quote(name)}", {"time_column": name}) for name in names]
    doubt = InputError(detail, "time_column", code="which_column", remedies=remedies)
    return dates[0]._replace(doubt=doubt, candidates=tuple(dates))


def named_times(table: Table, column: int, rows: Mask, date_order: DateOrder | None, any_text: bool = False) -> Times:
    """Read a column that the caller named. With `any_text`, words that are not dates run as they first appear."""
    times = _times_in(table, column, rows, date_order)._replace(is_named=True)
    if any_text and times.doubt and column in table.label_columns and column not in date_columns(table):
        codes = spellings(table, column, rows)[2]
        return Times(times.column, ranks_of(np.unique(codes, return_index=True)[1])[codes], is_named=True)
    return times


def _named_like_dates(table: Table) -> list[int]:
    in_range = (table.ends[0] >= YEARS_OF_DATES[0]) & (table.ends[1] <= YEARS_OF_DATES[1]) & (table.counts.words == 0)
    return [at for at in in_range.nonzero()[0].tolist() if at in table.unnamed or DATE_NAME.search(table.names[at])]


def _years_in(table: Table, column: int, rows: Mask) -> Times | None:
    """Whole numbers must have the name year. Years with fractions, as R writes a series, must be in order."""
    are_whole = not (table.numbers[column] > np.floor(table.numbers[column])).any()
    if are_whole and table.names[column].lower() not in _NAMES_OF_YEARS:
        return None
    times = _times_in(table, column, rows, None)
    if times.n_periods < FEWEST_DATES or not (are_whole or share_one_way(times.periods) == 1):
        return None
    for at in (at for at, name in enumerate(table.names) if are_whole and name.lower() in _PARTS_OF_A_YEAR):
        if np.isin(parts := table.numbers[at, rows], range(1, 13)).all():
            return times._replace(periods=ranks_of(12 * times.periods + parts))
    return times._replace(are_years=are_whole)


def _times_in(table: Table, column: int, rows: Mask, date_order: DateOrder | None) -> Times:
    name = table.names[column] if table.is_named(column) else f"column {column + 1}"
    found = _readings_of(table, column, rows)
    if chosen := {each: found[each] for each in found if ORDER_OF_FORMAT.get(each, date_order) == date_order}:
        found = chosen
    elif date_order:
        found = {"": np.full(np.count_nonzero(rows), np.nan)}
    usual = {each: found[each] for each in found if each not in RARE_FORMATS}
    if len(usual) < len(found) and any(share_one_way(moments[~np.isnan(moments)]) == 1 for moments in usual.values()):
        found = usual
    periods, *others = map(_periods, found.values())
    is_unread, doubt = np.isnan(next(iter(found.values()))), None
    if is_unread.any() and share_one_way(periods) >= ONE_WAY:  # then an empty cell is taken to repeat the date above it
        is_unread &= ~table.missing[column, rows]
    if is_unread.any():
        doubt = _unread_error(table, column, np.flatnonzero(rows)[is_unread].tolist())
    elif not all(np.array_equal(periods, other) for other in others):
        orders = [ORDER_OF_FORMAT[each] for each in found]
        remedies = [Remedy(f"The {_FIRST_PART[order]} comes first", {"date_order": order}) for order in orders]
        parts = " or the ".join(_FIRST_PART[order] for order in orders)
        detail = f"which could start with the {parts}, and the order of the dates depends on it."
        doubt = table.cell_error(column, int(rows.argmax()), detail, "doubtful_dates", remedies)
    return Times(name, periods, n_undated=int(np.count_nonzero(table.missing[column, rows])), doubt=doubt)


def _readings_of(table: Table, column: int, rows: Mask) -> dict[str, Floats]:
    """Return each row's moment, by each format that could be the column's. Other numbers run by value."""
    if column in table.declared.dates:
        dates = table.declared.dates[column].to_numpy(zero_copy_only=False)[rows]
        return {"": (dates - np.datetime64(0, "s")) / np.timedelta64(1, "s")}
    numbers = table.numbers[column][rows]
    are_words = table.counts.words[column] > table.counts.numbers[column]
    if not are_words and not _YEAR_POINT_PART.fullmatch(table.cell(column, int(rows.argmax()))):
        return readings_with_the_year_last(numbers) or {"": numbers}
    encoded = table.text(column).filter(rows).fill_null("").dictionary_encode()
    labels, codes = encoded.dictionary, encoded.indices.to_numpy()
    found = readings(labels) if are_words else {}
    is_read = any(not np.isnan(seconds).any() for seconds in found.values())
    if not is_read and matches(labels, f"^{(_YEAR_AND_PART if are_words else _YEAR_POINT_PART).pattern}$").all():
        parts = np.array([re.findall(r"\d+", label) for label in labels.to_pylist()], dtype=float)
        # After a point, the part is no fraction if it is always a month, or if 2019.1 and 2019.10 both occur.
        if (
            are_words
            or np.isin(parts[:, 1], range(1, 13)).all()
            or len(np.unique(numbers)) < len(np.unique(parts, axis=0))
        ):
            found = {"": np.unique(parts, axis=0, return_inverse=True)[1].astype(float)}
    return {each: moments[codes] for each, moments in found.items()} or {"": numbers}


def _periods(moments: Floats) -> Indices:
    """A row whose time is not known gets that of the row above."""
    if (is_known := ~np.isnan(moments)).all():
        return ranks_of(moments)
    if not is_known.any():
        return np.zeros(len(moments), dtype=np.intp)
    return ranks_of(moments[is_known])[np.maximum(np.cumsum(is_known) - 1, 0)]


def _unread_error(table: Table, column: int, rows: list[int]) -> InputError:
    more = f", nor have {len(rows) - 1:,} more rows" if len(rows) > 1 else ""
    is_missing = table.missing[column, rows[0]]
    cause = "" if is_missing else "which is not a number, or a date written as the column's others are, "
    detail = f"{cause}so the row has no place in time{more}. Correct such cells, or leave their rows out."
    remedies = [table.leaving_out(rows)] if 2 * len(rows) < table.n_rows else []
    return table.cell_error(column, rows[0], detail, "missing_value" if is_missing else "not_a_date", remedies)
