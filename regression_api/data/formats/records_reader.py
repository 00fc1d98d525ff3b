"""A list of JSON objects as a table."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from regression_api.data.cells.grid import Origin, Reading, check_size, from_objects
from regression_api.data.rows.observations import tabulate
from regression_api.data.table import Table


def read_records(records: Sequence[Mapping[str, object]], reading: Reading | None = None) -> Table:
    """A key that a record lacks is a missing value."""
    reading = reading or Reading()
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    check_size(len(records), len(keys), reading.max_cells, "records")
    cells = list(chain.from_iterable(map(record.get, keys) for record in records))  # row by row, for the cache's sake
    columns = [cells[at :: len(keys)] for at in range(len(keys))]
    names = [key.strip() for key in keys]
    return tabulate(from_objects(Origin("records", "records"), names, columns, np.arange(len(records))), reading)
