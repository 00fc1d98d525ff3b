"""Reads text as dates. Arrow reads ISO 8601. Otherwise strptime reads the day, and dateutil the clock.

dateutil could read the day too, but it swaps the day and the month in any cell that needs it, without a word.
"""

import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain

import numpy as np
import pyarrow as pa
from dateutil import parser

from statbook_kit.arrays import Floats
from statbook_kit.reader.thresholds import YEARS_OF_DATES
from statbook_kit.times import DateOrder

# A quarter or a half is read as a month, and a week as a day of the year, which keeps their order.
_CLEAR_FORMATS = (
    *("%Y %m %d", "%Y%m%d", "%Y %b %d", "%d %b %Y", "%b %d %Y", "%b %d %y", "%Y %m", "%Y %b", "%m %Y", "%b %Y"),
    *("%Y m %m", "%Y q %m", "%Y h %m", "%Y w %j", "q %m %Y", "q %m %y", "%m q %Y", "%m q %y", "h %m %Y", "w %j %Y"),
)
# Each of these has the shape of another, so `date_order` may have to choose.
ORDER_OF_FORMAT: dict[str, DateOrder] = {
    **dict.fromkeys(("%d %m %Y", "%d %m %y", "%d %b %y", "%b %y"), "dmy"),
    **dict.fromkeys(("%m %d %Y", "%m %d %y", "%b %d"), "mdy"),
    **dict.fromkeys(("%y %m %d", "%y %b %d"), "ymd"),
}
RARE_FORMATS = {"%y %m %d", "%y %b %d", "%b %d"}

_MONTHS = " january february march april may june july august september october november december"
_FILLER = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|of|at|t|[年月日년월일]")
_CLOCK = re.compile(
    r"(?<!\d)(?P<time>\d\d?:\d\d(:\d\d([.,]\d+)?)?|\d\d?(?= ?[AaPp]\.?[Mm]\b)|(?<=\dT)\d{4,6})"
    r"(?P<half> ?[AaPp]\.?[Mm]\b\.?)? ?(?P<zone>[A-Z]{1,4}\b)? ?(?P<offset>[+-]\d\d(:?\d\d)?)?( \(.*\))?"
)
_SUMMER_TIME = re.compile(r"[A-Z]+DT|[CEMW]EST|BST")
_CENTURY = 36525 * 86400.0  # in seconds
_LONGEST_DATE = 80  # characters
_CELLS_TRIED = 12


def formats_of(cell: str) -> list[str]:
    """Return the formats by which a cell is a date. Trying only those of its shape saves most of the time."""
    shape = _shape(day := _day_and_clock(cell)[0])
    return [each for each in _SHAPE_OF_FORMAT if _SHAPE_OF_FORMAT[each] == shape and not np.isnan(_day(day, each))]


def readings(cells: pa.Array) -> dict[str, Floats]:
    """Return the cells as seconds, by each format that reads the most of them. NaN is a cell that it can't read."""
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            cells[:1].cast(pa.timestamp("us", zone))  # a cast that fails words an error for every cell, so try one
            return {"ISO 8601": cells.cast(pa.timestamp("us", zone)).cast(pa.int64()).to_numpy() / 1e6}
    written = cells.to_pylist()
    if not (read := Counter(chain.from_iterable(map(formats_of, written[:: len(written) // _CELLS_TRIED + 1])))):
        return {}
    days, clocks = zip(*map(_day_and_clock, written), strict=True)
    within_day, found = np.array(list(map(_clock, clocks))), dict[str, Floats]()
    for each in (each for each in read if read[each] == max(read.values())):
        seconds = np.array([_day(day, each) for day in days]) + within_day
        found[each] = _over_the_shortest_span(seconds) if "%y" in each else seconds
    unread = {each: np.count_nonzero(np.isnan(seconds)) for each, seconds in found.items()}
    return {each: seconds for each, seconds in found.items() if unread[each] == min(unread.values())}


def readings_with_the_year_last(numbers: Floats) -> dict[str, Floats]:
    """Read numbers that are all like 01.2005, 012005 or 31012005, whose values would sort by the month or the day."""
    digits = np.round(numbers * 10_000, 3) if (numbers % 1 > 0).any() else numbers
    before, years = np.divmod(digits[is_known := ~np.isnan(digits)], 10_000)
    if not (len(years) and np.isin(years, range(*YEARS_OF_DATES)).all()):
        return {}
    first, second = np.divmod(before, 100)
    months_and_days = {
        "%m %Y": (before, np.ones_like(before)),
        "%d %m %Y": (second, first),
        "%m %d %Y": (first, second),
    }
    found = {}
    for each, (months, days) in months_and_days.items():
        if np.isin(months, range(1, 13)).all() and np.isin(days, range(1, 32)).all():
            found[each] = np.full(len(numbers), np.nan)
            found[each][is_known] = 10_000 * years + 100 * months + days
    return found


def _day_and_clock(cell: str) -> tuple[str, str]:
    """Take the clock out of a cell, and write the rest with single spaces: "Mon, 5th March 2020" is "5 mar 2020"."""
    if len(cell) > _LONGEST_DATE:
        return "", ""
    clock = ""
    if found := _CLOCK.search(cell):
        # dateutil reads GMT+01 as POSIX does, with the opposite sign, so an offset goes without its zone's name.
        zone = found["offset"] or ("+01" if _SUMMER_TIME.fullmatch(found["zone"] or "") else "+00")
        clock, cell = f"{found['time']}{found['half'] or ''} {zone}", cell.replace(found[0], " ")
    words = [word for word in re.findall(r"\d+|[^\W\d_]+", cell.lower()) if not _FILLER.fullmatch(word)]
    return " ".join(word[:3] if f" {word}" in _MONTHS else word for word in words), clock


def _shape(day: str) -> str:
    """Write a day or a format with Y for a year, n for a shorter number and b for a month's name."""
    for part, letter in ((r"%Y%m%d|\d{8}", "D"), (r"%Y|\d{4}", "Y"), (r"%[dmyj]|\d\d?", "n"), (r"%b|[a-z]{3}", "b")):
        day = re.sub(part, letter, day)
    return day


_SHAPE_OF_FORMAT = {each: _shape(each) for each in (*_CLEAR_FORMATS, *ORDER_OF_FORMAT)}


@lru_cache(4)  # the times of one day come together
def _day(day: str, day_format: str) -> float:
    try:
        found = datetime.strptime(day, day_format).replace(tzinfo=UTC)
    except ValueError:
        return np.nan
    return found.timestamp() if found.year in range(*YEARS_OF_DATES) else np.nan


@lru_cache(2000)  # a day's minutes
def _clock(clock: str) -> float:
    try:
        return parser.parse(f"1970-01-01 {clock}").timestamp() if clock else 0.0
    except (ValueError, OverflowError):
        return np.nan


def _over_the_shortest_span(seconds: Floats) -> Floats:
    """Give years of two digits the centuries that keep them closest together: 65 comes before 70, and 98 before 03."""
    known = np.unique(seconds[~np.isnan(seconds)])
    gaps = np.diff(known, prepend=known[-1] - _CENTURY)
    return np.where(seconds < known[gaps.argmax()], seconds + _CENTURY, seconds)
