"""An array or a data frame as numbers, or as the table that the service would have read from a file."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pyarrow as pa
from sklearn.utils import check_array

from regression_api.core.dataset import default_names
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, quote
from statbook_kit.names import check_distinct
from statbook_kit.reader.cells.grid import Cells, Origin, Reading, from_objects, joined
from statbook_kit.reader.formats.arrow_reader import from_arrow
from statbook_kit.reader.rows.observations import tabulate
from statbook_kit.reader.table import Table

# Whoever made the frame has already said which rows are observations, and which cells are missing.
_READING = Reading(keep_all_rows=True, missing=())


@dataclass(frozen=True)
class Given:
    """What was passed as X."""

    cells: nw.DataFrame[Any] | np.ndarray  # an array holds doubles or, if some cells are text, objects
    names: list[str]  # x1, x2 … unless `is_named`
    is_named: bool

    @cached_property
    def numbers(self) -> Floats | None:
        """If it holds nothing but finite numbers, which need no reading."""
        rows = self._matrix
        return rows if rows is not None and np.isfinite(rows.sum()) else None

    @property
    def n_rows(self) -> int:
        return len(self.cells)

    def only(self, names: list[str]) -> "Given":
        """Those columns in that order, if it has them all. Otherwise the table reader must match or miss them."""
        place = {name: index for index, name in enumerate(self.names)}
        if names == self.names or not place.keys() >= set(names):
            return self
        return Given(self.cells[:, [place[name] for name in names]], names, self.is_named)

    def table(self, categorical: Collection[str] = ()) -> tuple[Table, list[str]]:
        """And the columns of truths that it holds as 1 and 0: all those that are not in `categorical`."""
        if isinstance(self.cells, np.ndarray):
            if self._matrix is not None:
                return self.table_of(self._matrix), []
            found = from_objects(Origin("X", "records"), self.names, self.cells.T.tolist(), np.arange(self.n_rows))
            return tabulate(found, _READING), []
        if self._matrix is not None and not categorical:  # as doubles, long codes would be rounded
            return self.table_of(self._matrix), []
        columns = dict(zip(self.names, self._arrow_columns(self.cells), strict=True))
        truths = [name for name, cells in columns.items() if cells.type == pa.bool_() and name not in categorical]
        columns |= {name: columns[name].cast(pa.int8()) for name in truths}
        return from_arrow(pa.table(columns), _READING, "X"), truths

    @cached_property
    def _types(self) -> list[nw.dtypes.DType]:
        return [] if isinstance(self.cells, np.ndarray) else self.cells.schema.dtypes()

    @cached_property
    def _matrix(self) -> Floats | None:
        """If every column is numeric."""
        if isinstance(self.cells, np.ndarray):
            return self.cells if self.cells.dtype == float else None
        if all(kind.is_float() or kind.is_integer() for kind in self._types):
            return self.cells.to_numpy().astype(float, copy=False)
        return None

    def _arrow_columns(self, frame: nw.DataFrame[Any]) -> list[pa.Array]:
        """The floats in one step, since pandas is slow to hand over a column, and spectra have hundreds."""
        floats = [place for place, kind in enumerate(self._types) if kind.is_float()]
        others = [place for place, kind in enumerate(self._types) if not kind.is_float()]
        columns = list(map(pa.array, frame[:, floats].to_numpy().T)) if floats else []
        columns += [_as_arrow(frame[:, place]) for place in others]
        return [columns[place] for place in np.argsort(floats + others)]

    def table_of(self, rows: Floats) -> Table:
        """Of numbers, under these names."""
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
        raise InputError(f"{name} must hold finite numbers, in rows. {error}", name) from None


def _as_arrow(column: nw.Series[Any]) -> pa.Array:
    try:
        cells = column.to_arrow()
    except (pa.ArrowException, OverflowError, TypeError) as error:
        raise InputError(f"Column {quote(str(column.name))} must hold one plain type. {error}.", "X") from None
    kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
    if isinstance(kind, pa.BaseExtensionType):  # such as pandas' intervals and periods
        cells = pa.array(list(map(str, column.to_list())), mask=column.is_null().to_numpy())
    return cells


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
