"""Reads the files of Stata and SPSS, whose values may have labels, as a table."""

import codecs
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyreadstat

from statbook_kit.crashes import a_crash_means
from statbook_kit.errors import InputError
from statbook_kit.reader.cells.grid import (
    TEXT,
    Declared,
    Origin,
    Reading,
    as_text,
    check_size,
    from_objects,
    unreadable,
)
from statbook_kit.reader.formats.periods import period_labels
from statbook_kit.reader.rows.observations import tabulate
from statbook_kit.reader.table import Table

_COLUMNS_AT_ONCE = 1500  # pyreadstat compares each name with all those before it
# A time is a count, and only its display format gives the unit and the start. pyreadstat knows too few formats,
# and would wrap SPSS's durations, which are seconds, around the clock.
_TIMES = {
    r"%-?t[cC]": ("ms", "1960"),
    r"%-?t?d": ("D", "1960"),
    r"%-?tw": ("W", "1960"),
    r"%-?tm": ("M", "1960"),
    r"%-?tq": ("Q", "1960"),
    r"%-?th": ("H", "1960"),
    r"[AEJS]?DATE|MOYR|QYR|WKYR|YMDHMS": ("s", "1582-10-14"),
}


class _Batch:
    """Stands in `usecols` for the columns from `first` on, whose names are not known yet. It also counts them all."""

    def __init__(self, first: int) -> None:
        self.places, self.n_seen = range(first, first + _COLUMNS_AT_ONCE), 0

    def __eq__(self, name: object) -> bool:
        self.n_seen += 1
        return self.n_seen - 1 in self.places


class _WatchedFile(io.BytesIO):
    """Notes where a record was cut. In Stata's labels, ReadStat takes that for the end of the file."""

    is_cut = False

    def read(self, size: int | None = -1) -> bytes:
        found = super().read(size)
        self.is_cut |= 0 < len(found) < (size or 0)
        return found


def read_labelled(data: bytes, reading: Reading, kind: Literal["stata", "spss"], encoding: str | None) -> Table:
    """A cell is its stored value, with any label beside it. Those that the file's author calls missing are None."""
    no_columns, watched = _Batch(-_COLUMNS_AT_ONCE), _WatchedFile(data)
    _parse(watched, kind, encoding, usecols=[no_columns], metadataonly=True)
    if kind == "stata" and (watched.is_cut or (data.startswith(b"<") and b"</stata_dta>" not in data[-100:])):
        raise _damaged(kind)
    n_columns, n_rows = no_columns.n_seen, 0
    most_rows = int(min(reading.max_cells / max(n_columns, 1) + 1, 2**31 - 1))  # SPSS need not say how many there are
    names, columns, labels, single = list[str](), list[Any](), dict[int, pa.Array](), set[int]()
    for first in range(0, n_columns, _COLUMNS_AT_ONCE):
        stored, about = _parse(io.BytesIO(data), kind, encoding, usecols=[_Batch(first)], row_limit=most_rows)
        check_size(n_rows := max(map(len, stored.values()), default=0), n_columns, reading.max_cells, "file")
        for name, cells in stored.items():
            storage = about.readstat_variable_types[name]
            if clock := _unit_and_start(about.original_variable_types.get(name) or ""):
                cells = period_labels(pa.array(cells, pa.float64()), *clock).to_pylist()
            elif shown := _labels_of(cells, about.variable_value_labels.get(name, {})):
                labels[len(names)] = pa.array(shown, TEXT)
            single |= {len(names)} if storage == "float" else set()
            names.append(name or "")
            columns.append(cells if clock or storage == "string" else np.fromiter(cells, float, len(cells)))
    found = from_objects(Origin("file", kind), names, columns, np.arange(n_rows))
    declared = Declared(text=set(found.text_columns.tolist()), labels=labels, single=single)
    return tabulate(replace(found, declared=declared), reading)


def _parse(file: io.BytesIO, kind: str, encoding: str | None, **options: Any) -> Any:
    read = pyreadstat.read_dta if kind == "stata" else pyreadstat.read_sav
    with suppress(LookupError):  # iconv knows Python's own name for an encoding, but not its other spellings
        encoding = encoding and codecs.lookup(encoding).name.replace("_", "-").replace("mac-roman", "macintosh")
    options |= {"output_format": "dict", "disable_datetime_conversion": True, "encoding": encoding}
    try:
        with a_crash_means(_damaged(kind)):
            return read(file, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, LookupError, TypeError) as error:
        # An encoding of two or four bytes a letter turns the names into nothing, which gives a TypeError.
        if (encoding and isinstance(error, TypeError)) or re.search("encoding|character set|decode", str(error)):
            detail = f"The text in the file can't be decoded ({error}). Choose its encoding, such as cp1252 or gbk."
            raise InputError(detail, "encoding", code="wrong_encoding") from None
        raise _damaged(kind) from None


def _damaged(kind: str) -> InputError:
    called = "a Stata" if kind == "stata" else "an SPSS"
    return unreadable(f"The file starts as {called} file does, but is damaged or cut short. Save and send it again.")


def _labels_of(cells: list[Any], labels: dict[Any, str]) -> list[str | None]:
    """Return each cell's label, or nothing if none has one. A label that only repeats its number is none."""
    uses = Counter(labels.values())  # two values with one label are still two levels
    shown = {
        value: f"{label} ({as_text(value)})" if uses[label] > 1 else label
        for value, label in labels.items()
        if label.strip() not in ("", as_text(value))
    }
    if not shown or shown.keys().isdisjoint(cells):
        return []
    return [shown.get(cell, cell if isinstance(cell, str) else None) for cell in cells]


@lru_cache
def _unit_and_start(display_format: str) -> tuple[str, str] | None:
    return next((found for pattern, found in _TIMES.items() if re.match(pattern, display_format)), None)
