"""Arrow and Parquet, whose columns have types, as a table."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from statbook_kit.errors import InputError, quote_all
from statbook_kit.notes import Note
from statbook_kit.reader.cells.grid import EXACT_INTEGERS, TEXT, Cells, Origin, Reading, check_size, joined, too_large
from statbook_kit.reader.rows.observations import tabulate
from statbook_kit.reader.table import Table

_BYTES_PER_CELL = 16  # what a file may unpack to, for each cell of the limit
_PARQUET_BATCH_CELLS = 1_000_000
_IN_A_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}


def from_arrow(
    table: pa.Table, reading: Reading | None = None, source: str = "data", kind: Literal["arrow", "parquet"] = "arrow"
) -> Table:
    """Numbers stay numbers and text stays text. Truths, dates and categories are read as their text.

    Durations are numbers of seconds.
    `source` is what messages call the table, and `kind` is the format that it came in.
    """
    reading = reading or Reading()
    check_size(table.num_rows, table.num_columns, reading.max_cells, source)
    types = table.schema.types
    usable = [at for at, each in enumerate(types) if _is_plain(each)]
    all_names, notes = table.column_names, list[Note]()
    if len(usable) < len(types):
        listed = quote_all(name for name, each in zip(all_names, types, strict=True) if not _is_plain(each))
        notes.append(Note("column_left_out", f"Left out because they hold lists, objects or bytes: {listed}."))
    typed, texts, room = np.empty((len(usable), table.num_rows)), dict[int, pa.Array](), _room(reading)
    for position, column in enumerate(table.select(usable).columns):
        cells = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        if (numbers := _as_doubles(cells)) is not None:
            typed[position] = numbers.to_numpy(zero_copy_only=False)
            continue
        if (room := room - _text_bytes(cells)) < 0:
            raise too_large(f"The text in {source} unpacks to a size", reading.max_cells, source)
        typed[position], texts[position] = np.nan, _as_text(cells)
    names, origin = [all_names[at].strip() for at in usable], Origin(source, kind, notes=notes)
    text, text_columns = joined(list(texts.values())), np.array(list(texts), dtype=np.intp)
    return tabulate(Cells(origin, names, np.arange(table.num_rows), typed, text, text_columns), reading)


def read_arrow(data: bytes, reading: Reading) -> Table:
    """The file format, which Feather is too, or the stream format."""
    try:
        if data.startswith(b"ARROW1"):
            file = pa.ipc.open_file(data)
            table = _gathered(map(file.get_batch, range(file.num_record_batches)), file.schema, reading)
        else:
            stream = pa.ipc.open_stream(data)
            table = _gathered(stream, stream.schema, reading)
    except (pa.ArrowException, OSError, UnicodeError):
        raise _damaged("an Arrow") from None
    return from_arrow(table, reading, "file")


def read_parquet(data: bytes, reading: Reading) -> Table:
    from pyarrow import parquet  # slow to import, and few requests need it

    try:
        about = parquet.read_metadata(pa.BufferReader(data))
        check_size(about.num_rows, about.num_columns, reading.max_cells, "file")
        if sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)) > _room(reading):
            raise too_large("file unpacks to a size", reading.max_cells, "file")
        # As dictionaries, repeated strings can be measured before they are written out.
        strings = [each.path for each in about.schema if each.physical_type == "BYTE_ARRAY"]
        file = parquet.ParquetFile(pa.BufferReader(data), metadata=about, read_dictionary=strings)
        batches = file.iter_batches(_PARQUET_BATCH_CELLS // max(about.num_columns, 1) + 1000, use_threads=False)
        table = _gathered(batches, file.schema_arrow, reading)
    except (pa.ArrowException, OSError, UnicodeError):
        raise _damaged("a Parquet") from None
    return from_arrow(_with_categories(table), reading, "file", "parquet")


def _with_categories(table: pa.Table) -> pa.Table:
    """Parquet stores a pandas category of numbers as plain numbers, and only pandas' own note says what it was."""
    try:
        columns = table.schema.pandas_metadata["columns"]
        noted = {each["field_name"] for each in columns if each["pandas_type"] == "categorical"}
    except (LookupError, TypeError, ValueError):  # there is no such note
        return table
    for at, column in enumerate(table.schema):
        if column.name in noted and pa.types.is_primitive(column.type):
            table = table.set_column(at, column.name, table.column(at).cast(TEXT))
    return table


def _gathered(batches: Iterable[pa.RecordBatch], schema: pa.Schema, reading: Reading) -> pa.Table:
    """Batch by batch, so that unpacking stops at the limit."""
    kept, rows, size = list[pa.RecordBatch](), 0, 0
    for batch in batches:
        rows, size = rows + batch.num_rows, size + batch.get_total_buffer_size()
        check_size(rows, len(schema), reading.max_cells, "file")
        if size > _room(reading):
            raise too_large("file unpacks to a size", reading.max_cells, "file")
        batch.validate(full=True)  # Arrow's reader trusts the offsets in a file
        kept.append(batch)
    table = pa.Table.from_batches(kept, schema)
    table.column_names  # noqa: B018 (raises here if a name is not UTF-8)
    return table


def _room(reading: Reading) -> float:
    return max(_BYTES_PER_CELL * reading.max_cells, 2**20)


def _damaged(kind: str) -> InputError:
    return InputError(f"file starts as {kind} file does, but is damaged or cut short. Save and send it again.", "file")


def _is_plain(kind: pa.DataType) -> bool:
    if pa.types.is_floating(kind):
        return True
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if pa.types.is_primitive(kind):
        return not pa.types.is_interval(kind)
    return kind in (pa.string(), TEXT, pa.string_view()) or pa.types.is_decimal(kind)


def _as_doubles(cells: pa.Array) -> pa.Array | None:
    kind = cells.type
    if pa.types.is_float64(kind):
        return cells
    if pa.types.is_decimal(kind):  # Arrow's own cast can miss the nearest double
        return cells.cast(TEXT).cast(pa.float64())
    if pa.types.is_floating(kind) or pa.types.is_null(kind):
        return cells.cast(pa.float64())
    if pa.types.is_duration(kind):
        return pc.divide(cells.cast(pa.int64()).cast(pa.float64(), safe=False), _IN_A_SECOND[kind.unit])
    if pa.types.is_integer(kind):
        ends = pc.min_max(cells).as_py()
        return cells.cast(pa.float64()) if max(-(ends["min"] or 0), ends["max"] or 0) < EXACT_INTEGERS else None
    return None


def _text_bytes(cells: pa.Array) -> int:
    if not pa.types.is_dictionary(cells.type):
        return cells.nbytes
    return pc.sum(pc.binary_length(_as_text(cells.dictionary)).take(cells.indices)).as_py() or 0


def _as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(cells.type):
        return _as_text(cells.dictionary).take(cells.indices)
    if pa.types.is_timestamp(cells.type):  # in UTC, since the machine may not know the column's zone
        text = cells.cast(pa.timestamp(cells.type.unit)).cast(TEXT)
        return pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "", max_replacements=1)
    return cells.cast(TEXT)
