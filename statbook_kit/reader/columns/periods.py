"""Puts a column's labels in time order: 2020, 2020M10, Q3 2020, 2020-01-31, 31/01/2020, 5 Mar 2020."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from statbook_kit.arrays import Indices, Mask
from statbook_kit.errors import InputError, quote
from statbook_kit.reader.columns.levels import spellings
from statbook_kit.reader.table import Table

_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"({'|'.join(_MONTH_NAMES)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
YEAR = r"(?:1[5-9]|2[01])\d\d"
_MONTH, _YEAR = re.compile(rf"(?<![a-z]){MONTH}(?![a-z])"), re.compile(YEAR)
_YEAR_AND_MONTH = re.compile(rf"{_YEAR.pattern}[.,](?:[1-9]|1[0-2])")
_ENDS_IN_SHORT_YEAR = re.compile(r"(\d\d?[-./]\d\d?[-./]|(?:\d\d?[- ])?[a-z]{3}-)(\d\d)(?= |$)")
_CLOCK = re.compile(r"(\d\d?)(:[\d:]+) ?([ap])m\b")

Moment = tuple[int, ...]  # year, month, day, hour and so on, as far as the label goes


def periods_of(
    table: Table, column: int, rows: Mask, labels: list[str], codes: Indices, needed: bool
) -> Indices | None:
    """Return each row's rank in time. `codes` are places among `labels`. Other text runs as it first appears.

    Dates that could be in either of two orders are an error if the order is `needed`, and otherwise give None.
    """
    written, _, places = spellings(table, column, rows)
    if all(map(_YEAR_AND_MONTH.fullmatch, written)):  # 2019.10 follows 2019.9
        return time_orders(written)[0][places]
    values = table.numbers[column, rows]
    # Numbers run by value, unless 2020.1 and 2020.10 are both among them.
    if not np.isnan(values).any() and (len(np.unique(values)) == len(labels) or not time_orders(labels)):
        return np.unique(values, return_inverse=True)[1]
    orders = time_orders(labels)
    if len(orders) > 1 and needed:
        raise day_or_month_error(table.names[column], labels[0])
    if orders:
        return orders[0][codes] if len(orders) == 1 else None
    first_rows = np.unique(codes, return_index=True)[1]
    return np.argsort(np.argsort(first_rows))[codes]


def day_or_month_error(column: str, example: str) -> InputError:
    detail = f"The dates in {quote(column)}, like {quote(example)}, could start with the day or the month, and their"
    remedy = "Write them like 2020-01-31."
    return InputError(f"{detail} order depends on it. {remedy}", "cv", "group_column", code="doubtful_dates")


def time_orders(labels: Sequence[str]) -> list[Indices]:
    """Return the labels' ranks for each way to read them: two for 01/02 and 02/01, and none if they are not times."""
    orders, labels = list[Indices](), _with_centuries([label.lower() for label in labels])
    for day_first in (True, False):
        moments = (_moment(label, day_first) for label in labels)
        known = list(takewhile(bool, moments))
        if len(known) == len(labels):
            rank = {moment: place for place, moment in enumerate(sorted(set(known)))}
            order = np.array([rank[moment] for moment in known])
            if not any(np.array_equal(order, other) for other in orders):
                orders.append(order)
    return orders


def _with_centuries(labels: list[str]) -> list[str]:
    """Write out two-digit years so that they span the shortest time: 65 comes before 70, and 98 before 03."""
    shorts = list(map(_ENDS_IN_SHORT_YEAR.match, labels))
    if not (years := sorted({int(short[2]) for short in shorts if short})):
        return labels
    first = years[int(np.diff(years, prepend=years[-1] - 100).argmax())]  # the year after the longest gap
    start = first + (1900 if first >= 50 else 2000)
    return [
        f"{short[1]}{start + (int(short[2]) - first) % 100}{label[short.end() :]}" if short else label
        for label, short in zip(labels, shorts, strict=True)
    ]


def _moment(label: str, day_first: bool) -> Moment:
    """Return the parts of a label, the largest first, or nothing if it is not a time."""
    label = _CLOCK.sub(_on_24_hours, label)
    digits = re.findall(r"\d{1,9}", label)
    at = next((at for at, part in enumerate(digits) if _YEAR.fullmatch(part)), None)
    if at is None or at > 2:
        return ()
    year, before, after = int(digits[at]), list(map(int, digits[:at])), list(map(int, digits[at + 1 :]))
    if month := _MONTH.search(label):
        return year, _MONTH_NAMES.index(month[1]) + 1, *before, *after
    if len(before) == 2:
        month_and_day = before[::-1] if day_first else before
        return (year, *month_and_day, *after) if month_and_day[0] <= 12 else ()
    # Words are all that tells "spring 2020" from "autumn 2020", and their order is not known.
    return (year, *before, *after) if before or after or label.startswith(digits[at]) else ()


def _on_24_hours(clock: re.Match[str]) -> str:
    return f"{int(clock[1]) % 12 + (12 if clock[3] == 'p' else 0)}{clock[2]}"
