"""A pandas frame's index, whose dates order its rows, and whose levels may be named as columns are."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from regression_api.core.dataset import Dataset, default_names
from statbook.estimators import frames
from statbook_kit.reader.columns.kinds import DATE_NAME
from statbook_kit.reader.columns.times import find_times
from statbook_kit.times import DateOrder, Times, ranks_of


def with_named_levels(x: frames.Given, names: Collection[Any]) -> frames.Given:
    """Add as columns the levels of the index that are among `names`, as a panel's entity and time often are."""
    levels = [] if x.index is None else [name for name in x.index.names if name in names and name not in x.names]
    if not levels:
        return x
    return replace(x, cells=x.cells.reset_index(levels), names=[*levels, *x.names])


def with_times_of_index(data: Dataset, index: Any, date_order: DateOrder | None) -> Dataset:
    """Take the index's dates for the time, unless a column has dates and only the index's are not in order."""
    in_column = data.times
    if index is None or (in_column and (in_column.is_named or in_column.runs_one_way)):
        return data
    in_index = _times_in(index[data.row_numbers] if len(data.dropped_rows) else index, date_order)
    return replace(data, times=in_index) if in_index and (in_index.runs_one_way or not in_column) else data


def _times_in(index: Any, date_order: DateOrder | None) -> Times | None:
    if index.dtype.kind in "iufb" and not DATE_NAME.search(str(index.name)):
        return None
    if hasattr(index, "asi8") and index.dtype.kind != "m" and not index.hasnans:  # dates or periods, as counts
        return Times(str(index.name or "index"), ranks_of(index.asi8))
    unnamed = ["index"] if index.nlevels == 1 else default_names("index level ", index.nlevels)
    levels = index.set_names([name or other for name, other in zip(index.names, unnamed, strict=True)])
    try:
        table, _ = frames.read(levels.to_frame(index=False)).table()
    except ValueError:  # an index may hold anything, and then it holds no dates
        return None
    return find_times(table, np.ones(len(index), dtype=bool), date_order, others=set())
