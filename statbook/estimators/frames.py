"""An array or a data frame as numbers, or as the table that the service would have read from a file."""

from collections.abc import Collection
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pyarrow as pa
from sklearn.utils import check_array

from core_kit.errors import InputError
from core_kit.names import check_distinct
from regression_api.core.algebra.numerics import Floats
from regression_api.core.dataset import default_names
from regression_api.data.arrow_reader import from_arrow
from regression_api.data.cells import Cells, Origin, Reading, from_objects, joined
from regression_api.data.observations import tabulate
from regression_api.data.table import Table

# Whoever made the frame has already said which rows are observations, and which cells are missing.
_READING = Reading(keep_all_rows=True, missing=())


@dataclass(frozen=True)
class Given:
    """What was passed as X."""

    cells: nw.DataFrame[Any] | np.ndarray  # an array holds doubles or, if some cells are text, objects
    names: list[str]  # x1, x2 … unless `is_named`
    is_named: bool

    @property
    def numbers(self) -> Floats | None:
        """If it is an array of numbers, which needs no reading."""
        return self.cells if isinstance(self.cells, np.ndarray) and self.cells.dtype == float else None

    @property
    def n_rows(self) -> int:
        return len(self.cells)

    def table(self, categorical: Collection[str] = ()) -> tuple[Table, list[str]]:
        """And the columns of truths that it holds as 1 and 0: all those that are not in `categorical`."""
        if isinstance(self.cells, np.ndarray):
            if self.numbers is not None:
                return self._of_numbers(self.cells), []
            found = from_objects(Origin("X", "records"), self.names, self.cells.T.tolist(), np.arange(self.n_rows))
            return tabulate(found, _READING), []
        frame, types = self.cells, self.cells.schema
        name_of = dict(zip(types, self.names, strict=True))
        truths = [label for label, kind in types.items() if kind == nw.Boolean and name_of[label] not in categorical]
        if truths:
            frame = frame.with_columns(frame.get_column(label).cast(nw.Float32) for label in truths)
        truth_names = [name_of[label] for label in truths]
        others = sum(not (kind.is_float() or kind.is_integer()) for kind in types.values())
        if others == len(truths) and not categorical:  # much quicker than column by column; but it may round a code
            return self._of_numbers(frame.to_numpy()), truth_names
        try:
            columns = nw.maybe_reset_index(frame).to_arrow().rename_columns(self.names)
        except (pa.ArrowException, OverflowError) as error:
            raise InputError(f"X can't be read: {error.args[-1]}. Give each column one type.", "X") from None
        return from_arrow(columns, _READING, "X"), truth_names

    def _of_numbers(self, rows: np.ndarray) -> Table:
        typed, no_columns = np.array(rows.T, dtype=float, order="C"), np.empty(0, dtype=np.intp)
        cells = Cells(Origin("X", "arrow"), self.names, np.arange(len(rows)), typed, joined([]), no_columns)
        return tabulate(cells, _READING)


def read(x: Any, fewest_rows: int = 1, allow_gaps: bool = False) -> Given:
    """`allow_gaps` lets NaN into an array. A frame's gaps are found when it is read as a table."""
    if nw.dependencies.is_polars_lazyframe(x):
        raise InputError("X is a lazy frame. Pass X.collect().", "X")
    if not nw.dependencies.is_into_dataframe(x):
        cells = _array(x, ensure_min_samples=fewest_rows, ensure_all_finite=not allow_gaps)
        return Given(cells, default_names("x", cells.shape[1]), is_named=False)
    labels = list(x.column_names if isinstance(x, pa.Table) else x.columns)
    # pandas numbers the columns that nobody has named. Other numbers, such as wavelengths, are names.
    is_named = not (all(isinstance(label, Integral) for label in labels) and set(labels) == set(range(len(labels))))
    names = [str(label).strip() if is_named else f"x{label + 1}" for label in labels]
    check_distinct(names, "X")
    if not names or len(x) < fewest_rows:
        raise InputError(f"X is {len(x)} × {len(names)}, but at least {fewest_rows} × 1 is needed.", "X")
    return Given(nw.from_native(x, eager_only=True), names, is_named)


def numbers(values: Any, name: str, **rules: Any) -> Floats:
    """By scikit-learn's `check_array`, whose wording its users know."""
    try:
        with np.errstate(over="ignore"):  # it first looks at their sum
            return check_array(values, dtype=np.float64, input_name=name, **rules)
    except ValueError as error:
        raise InputError(str(error), name) from None


def _array(x: Any, **rules: Any) -> np.ndarray:
    if isinstance(x, np.ma.MaskedArray):  # which would otherwise give the values under its mask
        x = np.ma.filled(x.astype(float), np.nan)
    try:
        return numbers(x, "X", **rules)
    except InputError:
        cells = np.array(x, dtype=object)
        if cells.ndim != 2 or not any(isinstance(cell, str) for cell in cells.flat):
            raise
    return np.frompyfunc(lambda cell: cell.item() if isinstance(cell, np.generic) else cell, 1, 1)(cells)
