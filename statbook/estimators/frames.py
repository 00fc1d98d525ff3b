"""An array or a data frame as numbers, or as the table that the service would have read from a file."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import compress
from numbers import Integral
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pyarrow as pa
from propcache import cached_property
from sklearn.utils import check_array

from regression_api.core.dataset import default_names
from statbook_kit.arrays import Floats, Mask
from statbook_kit.codes import ErrorCode
from statbook_kit.errors import InputError, quote
from statbook_kit.names import check_distinct
from statbook_kit.reader.cells.grid import Cells, Origin, Reading, from_objects, joined
from statbook_kit.reader.formats.arrow_reader import typed_cells
from statbook_kit.reader.rows.observations import tabulate
from statbook_kit.reader.table import Table

# Whoever made the frame has already said which rows are observations, and which cells are missing.
_READING = Reading(keep_all_rows=True, missing=(), doubts_nines=False)
_is_pandas = nw.dependencies.is_pandas_dataframe


@dataclass(frozen=True)
class Given:
    """What was passed as X."""

    cells: Any  # a data frame, or an array of doubles or, if some cells are text, of objects
    names: list[str]  # x1, x2 … unless `is_named`
    is_named: bool
    was_single: bool = False  # an array, before it was converted

    @cached_property
    def matrix(self) -> Floats | None:
        """The cells, if every column is numeric. Some may be missing or infinite."""
        if isinstance(self.cells, np.ndarray):
            return self.cells if self.cells.dtype == float else None
        return self._doubles(self.cells) if set(self._kinds) <= set("fsiu") else None

    @cached_property
    def numbers(self) -> Floats | None:
        """The cells, if they are all finite numbers, which need no reading."""
        rows = self.matrix
        return rows if rows is not None and np.isfinite(np.ones(len(rows)) @ rows).all() else None

    @cached_property
    def is_single(self) -> Mask:
        """Whether each column is in single precision."""
        if isinstance(self.cells, np.ndarray):
            return np.full(len(self.names), self.was_single)
        return np.array([kind == "s" for kind in self._kinds])

    @property
    def n_rows(self) -> int:
        return len(self.cells)

    @property
    def index(self) -> Any:
        """A pandas frame's index, or None."""
        return self.cells.index if _is_pandas(self.cells) else None

    def refuse_gaps_in_array(self) -> None:
        """An array's missing values are refused in scikit-learn's words. A frame's are found when it is read."""
        if isinstance(self.cells, np.ndarray) and self.matrix is not None and self.numbers is None:
            numbers(self.cells, "X")

    def only(self, names: list[str]) -> "Given":
        """Return those columns in that order, if all are there. Otherwise the table reader must match or miss them."""
        place = {name: index for index, name in enumerate(self.names)}
        if names == self.names or not place.keys() >= set(names):
            return self
        return Given(self._columns_at([place[name] for name in names]), names, self.is_named, self.was_single)

    def table(self, categorical: Collection[str] = (), exclude_rows: Sequence[int] = ()) -> tuple[Table, list[str]]:
        """Return the table, and the columns of truths that it holds as 1 and 0: all that are not in `categorical`."""
        origin, rows, truths = Origin("X", "arrow"), np.arange(self.n_rows), list[str]()
        is_array = isinstance(self.cells, np.ndarray)
        if self.matrix is not None and (is_array or not categorical):  # doubles would round a frame's long codes
            typed = np.array(self.matrix.T, dtype=float, order="C")
            cells = Cells(origin, self.names, rows, typed, joined([]), rows[:0])
        elif is_array:
            cells = from_objects(Origin("X", "records"), self.names, self.cells.T.tolist(), rows)
        else:
            columns = self._typed_columns()
            for place, name in enumerate(self.names):
                if self._kinds[place] not in "fs" and columns[place].type == pa.bool_() and name not in categorical:
                    truths.append(name)
                    columns[place] = columns[place].cast(pa.int8())
            cells = typed_cells(origin, self.names, columns, self.n_rows)
        single = set(compress(self.names, self.is_single))
        declared = replace(cells.declared, single={at for at, name in enumerate(cells.names) if name in single})
        return tabulate(replace(cells, declared=declared), replace(_READING, exclude_rows=exclude_rows)), truths

    @cached_property
    def _kinds(self) -> list[str]:
        """numpy's letter for the type of each of a frame's columns, such as "f" and "i", or "s" for a float32."""
        if _is_pandas(self.cells):  # narwhals takes longer to list pandas' types than a small fit takes
            types = self.cells.dtypes.to_numpy()
            return ["s" if kind.kind == "f" and kind.itemsize == 4 else kind.kind for kind in types]
        types = nw.from_native(self.cells, eager_only=True).schema.dtypes()
        return [
            "s" if kind == nw.Float32 else "f" if kind.is_float() else "i" if kind.is_integer() else "O"
            for kind in types
        ]

    def _columns_at(self, places: list[int]) -> Any:
        if isinstance(self.cells, np.ndarray):
            return self.cells[:, places]
        if _is_pandas(self.cells):
            return self.cells.take(places, axis=1)
        return nw.from_native(self.cells, eager_only=True)[:, places].to_native()

    @staticmethod
    def _doubles(frame: Any) -> Floats:
        if not _is_pandas(frame):
            return nw.from_native(frame, eager_only=True).to_numpy().astype(float, copy=False)
        try:
            return frame.to_numpy(float)
        except (TypeError, ValueError):  # a column holds pandas' NA. Looking for that first would copy every frame
            return frame.to_numpy(float, na_value=np.nan)

    def _typed_columns(self) -> list[Any]:
        """The floats are taken in one step, since pandas is slow to hand over a column, and spectra have hundreds."""
        floats = [place for place, kind in enumerate(self._kinds) if kind in "fs"]
        others = [place for place, kind in enumerate(self._kinds) if kind not in "fs"]
        columns = list(self._doubles(self._columns_at(floats)).T) if floats else []
        frame = nw.from_native(self.cells, eager_only=True)
        labels = frame.columns
        columns += [pa.chunked_array([_as_arrow(frame.get_column(labels[place]))]) for place in others]
        return [columns[place] for place in np.argsort(floats + others)]


def read(x: Any, fewest_rows: int = 1) -> Given:
    """Find X's shape and names. Its cells are looked at only when they are used."""
    if isinstance(x, np.ndarray) or not (_is_pandas(x) or nw.dependencies.is_into_dataframe(x)):
        if nw.dependencies.is_polars_lazyframe(x):
            raise InputError("X is a lazy frame. Pass X.collect().", "X")
        cells = _array(x, fewest_rows)
        return Given(cells, default_names("x", cells.shape[1]), False, getattr(x, "dtype", None) == np.float32)
    labels = x.columns.tolist() if _is_pandas(x) else x.column_names if isinstance(x, pa.Table) else list(x.columns)
    # pandas numbers the columns that nobody has named. Other numbers, such as wavelengths, are names.
    is_named = not (all(isinstance(label, Integral) for label in labels) and set(labels) == set(range(len(labels))))
    names = [str(label).strip() for label in labels] if is_named else [f"x{label + 1}" for label in labels]
    check_distinct(names, "X")
    if not names or len(x) < fewest_rows:
        detail = f"X is {len(x)} × {len(names)}, but at least {fewest_rows} × 1 is needed."
        raise InputError(detail, "X", code="too_few_rows" if names else "no_features")
    return Given(x, names, is_named)


def numbers(values: Any, name: str, **rules: Any) -> Floats:
    """Convert by scikit-learn's `check_array`, whose wording its users know."""
    try:
        with np.errstate(over="ignore"):  # it first looks at their sum
            return check_array(values, dtype=np.float64, input_name=name, **rules)
    except ValueError as error:
        code: ErrorCode = "missing_value" if "NaN" in str(error) else "invalid_request"
        raise InputError(f"{name} must hold finite numbers, in rows. {error}", name, code=code) from None


@contextmanager
def remedies_within(*options: str) -> Iterator[None]:
    """Keep only the remedies that set those options. The reader also offers ones for files, which Python lacks."""
    try:
        yield
    except InputError as error:
        error.remedies = [remedy for remedy in error.remedies if remedy.fields.keys() <= set(options)]
        raise


def _as_arrow(column: nw.Series[Any]) -> pa.Array:
    try:
        cells = column.to_arrow()
    except (pa.ArrowException, OverflowError, TypeError) as error:
        detail = f"Column {quote(str(column.name))} must hold one plain type. {error}."
        raise InputError(detail, "X", code="unusable_column") from None
    kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
    if isinstance(kind, pa.BaseExtensionType):  # such as pandas' intervals and periods
        cells = pa.array(list(map(str, column.to_list())), mask=column.is_null().to_numpy())
    return cells


def _array(x: Any, fewest_rows: int) -> np.ndarray:
    if type(x) is np.ndarray and x.dtype == float and x.ndim == 2 and x.size and len(x) >= fewest_rows:
        return x
    if isinstance(x, np.ma.MaskedArray):  # which would otherwise give the values under its mask
        x = np.ma.filled(x.astype(float), np.nan)
    try:
        return numbers(x, "X", ensure_min_samples=fewest_rows, ensure_all_finite=False)
    except InputError:
        cells = np.array(x, dtype=object)
        if cells.ndim != 2 or not any(isinstance(cell, str) for cell in cells.flat):
            raise
    return np.frompyfunc(lambda cell: cell.item() if isinstance(cell, np.generic) else cell, 1, 1)(cells)
