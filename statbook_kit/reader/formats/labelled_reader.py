"""Reads the files of Stata and SPSS, whose values may have labels, as a table."""

import io
import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyreadstat

from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError
from statbook_kit.reader.cells.grid import Origin, Reading, as_text, check_size, from_objects, unreadable
from statbook_kit.reader.formats.times import period_labels
from statbook_kit.reader.rows.observations import tabulate
from statbook_kit.reader.table import Table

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


def read_labelled(data: bytes, reading: Reading, kind: Literal["stata", "spss"], encoding: str | None) -> Table:
    """pyreadstat gives None for every missing value, including those that the file's author defined."""
    read, called = (pyreadstat.read_dta, "a Stata") if kind == "stata" else (pyreadstat.read_sav, "an SPSS")

    def attempt(**options: Any) -> Any:
        try:
            file = io.BytesIO(data)
            return read(file, output_format="dict", disable_datetime_conversion=True, encoding=encoding, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, LookupError) as error:
            if re.search("encoding|character set|decode", str(error)):
                detail = f"The text in the file can't be decoded ({error}). Set encoding, such as cp1252 or gbk."
                raise InputError(detail, "encoding", code="wrong_encoding") from None
            detail = f"The file starts as {called} file does, but is damaged or cut short ({error})."
            raise unreadable(f"{detail} Save and send it again.") from None

    _, about = attempt(metadataonly=True)
    check_size(about.number_rows or 0, about.number_columns, reading.max_cells, "file")
    most_rows = reading.max_cells / max(about.number_columns, 1) + 1  # SPSS need not say how many there are
    stored, about = attempt(row_limit=int(min(most_rows, 2**31 - 1)))
    n_rows = max(map(len, stored.values()), default=0)
    check_size(n_rows, len(stored), reading.max_cells, "file")
    labels, formats, kinds = about.variable_value_labels, about.original_variable_types, about.readstat_variable_types
    columns = [_as_shown(stored[name], labels.get(name), formats.get(name) or "", kinds[name]) for name in stored]
    cells = from_objects(Origin("file", kind), [name or "" for name in stored], columns, np.arange(n_rows))
    # Where only some values have labels, as 99 may for "refused", the column is one of numbers and text.
    declared = [at for at in cells.text_columns.tolist() if np.isnan(cells.typed[at]).all()]
    return tabulate(replace(cells, declared_text=declared), reading)


def _as_shown(cells: list[Any], labels: dict[Any, str] | None, display_format: str, kind: str) -> list[Any] | Floats:
    """Return a column as its program shows it: with labels for the values that have them, and times as text."""
    if labels:
        uses = Counter(labels.values())  # two values with one label are still two levels
        shown = {value: f"{label} ({as_text(value)})" if uses[label] > 1 else label for value, label in labels.items()}
        return [shown.get(cell) or cell for cell in cells]
    if kind == "string":
        return cells
    numbers = np.array(cells, dtype=float)
    if clock := _unit_and_start(display_format):
        return period_labels(pa.array(numbers, from_pandas=True), *clock).to_pylist()
    return numbers


@lru_cache
def _unit_and_start(display_format: str) -> tuple[str, str] | None:
    return next((found for pattern, found in _TIMES.items() if re.match(pattern, display_format)), None)
