"""The dates in a pandas frame's index, which order its rows as a column of dates would."""

from dataclasses import dataclass
from typing import Any

from regression_api.core.dataset import RowSource, default_names, place_of
from statbook.estimators import frames
from statbook_kit.arrays import Indices
from statbook_kit.reader.columns.kinds import DATE_NAME
from statbook_kit.reader.columns.labels import RowLabels
from statbook_kit.times import Dates


@dataclass(frozen=True)
class IndexedRows:
    """The `RowSource` of an array or a frame. The index is read only if folds are made."""

    of_columns: RowSource | None  # what the columns say of the rows, if X was read as a table
    index: Any  # None unless X is a pandas frame

    lines = None

    def place(self, row: int) -> str:
        return place_of(row, self.of_columns)

    def labels(self) -> tuple[str, list[str]] | None:
        return self.of_columns.labels() if self.of_columns else None

    def dates(self, rows: Indices) -> Dates | None:
        """Return the dates in a column, unless there are none or only the index's are in order."""
        in_column = self.of_columns.dates(rows) if self.of_columns else None
        if (in_column and in_column.in_order) or not self._may_hold_dates():
            return in_column
        in_index = self._dates_in_index(rows)
        return in_index if in_index and (in_index.in_order or not in_column) else in_column

    def _may_hold_dates(self) -> bool:
        """Numbers such as 202001 are dates only under a name that says so, as they are in a column."""
        if self.index is None:
            return False
        return self.index.dtype.kind not in "iufb" or bool(DATE_NAME.search(str(self.index.name)))

    def _dates_in_index(self, rows: Indices) -> Dates | None:
        unnamed = ["index"] if self.index.nlevels == 1 else default_names("index level ", self.index.nlevels)
        levels = self.index.set_names([name or other for name, other in zip(self.index.names, unnamed, strict=True)])
        try:
            table, _ = frames.read(levels.to_frame(index=False)).table()
        except ValueError:  # an index may hold anything, and then it holds no dates
            return None
        return RowLabels(table, None).dates(rows)
