"""Reads a list of JSON objects as a table."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from statbook_kit.reader.cells.grid import Origin, Reading, check_size, from_objects
from statbook_kit.reader.rows.observations import tabulate
from statbook_kit.reader.table import Table
from statbook_kit.records import Records


def read_records(records: Records, reading: Reading | None = None) -> Table:
    """A key that a record lacks is a missing value."""
    reading = reading or Reading()
    keys = list(dict.fromkeys(chain.from_iterable(records.distinct_keys)))
    check_size(len(records), len(keys), reading.max_cells, "records")
    cells = records.values if len(records.distinct_keys) == 1 else _lined_up(records, keys)
    columns = (cells[at :: len(keys)] for at in range(len(keys)))
    names = [key.strip() for key in keys]
    return tabulate(from_objects(Origin("records", "records"), names, columns, np.arange(len(records))), reading)


def _lined_up(records: Records, keys: list[str]) -> Sequence[object]:
    """Return the values as they would be if every record had all of `keys`, in that order."""
    column_of = {key: column for column, key in enumerate(keys)}
    rows = np.repeat(np.arange(len(records)), list(map(len, records.keys)))
    columns = np.fromiter(map(column_of.__getitem__, chain.from_iterable(records.keys)), np.intp)
    cells = np.full(len(records) * len(keys), None)
    cells[rows * len(keys) + columns] = np.fromiter(records.values, object)
    return cells.tolist()
