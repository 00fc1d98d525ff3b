"""A list of JSON objects as a table."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa

from core_kit.errors import InputError, quote
from regression_api.core.algebra.numerics import Floats
from regression_api.data.column import Column, DecimalMark
from regression_api.data.table import Table


def read_records(records: Sequence[Mapping[str, object]], decimal: DecimalMark | None = None) -> Table:
    """A key that a record lacks is a missing value."""
    names = dict.fromkeys(chain.from_iterable(records))
    cells = list(chain.from_iterable(map(record.get, names) for record in records))  # row by row, for the cache's sake
    columns = [Column(name.strip(), _cells(name, cells[at :: len(names)])) for at, name in enumerate(names)]
    return Table(columns, len(records), "records", decimal)


def _cells(name: str, values: list[object]) -> Floats | pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pa.array(values, pa.string())
    if kinds <= {int, float}:
        try:
            numbers = np.array(values, dtype=float)
            if not (np.abs(numbers) >= (2**53 if int in kinds else math.inf)).any():
                return numbers
        except OverflowError:
            pass
    return pa.array([_text(value, row, name) for row, value in enumerate(values)], pa.string())


def _text(value: object, row: int, name: str) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.17e}"  # can't be taken for thousands
    raise InputError(f"Row {row} of column {quote(name)} must be a number, text or null.", "records", row, name)
