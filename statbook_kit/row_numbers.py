"""The numbers by which a caller points at rows."""

from collections.abc import Sequence

import numpy as np

from statbook_kit.arrays import Indices
from statbook_kit.errors import check_list, numbers_in, require


def checked_rows(rows: Sequence[int], n_rows: int, field: str = "exclude_rows") -> Indices:
    """Return the distinct numbers in `rows` in rising order, or refuse one that is not the number of a row."""
    check_list(rows, field)
    numbers = numbers_in(rows, field)
    is_list = numbers.ndim == 1 and np.asarray(rows).dtype != bool
    require(is_list, "not a list of numbers", field, "it must list the rows by their numbers")
    exists = (numbers >= 0) & (numbers < n_rows) & (numbers == np.floor(numbers))
    require(exists, rows, field, f"the data's {n_rows:,} rows are numbered from 0 to {n_rows - 1}")
    return np.unique(numbers).astype(np.intp)
