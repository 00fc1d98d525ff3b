"""Reads Arrow and Parquet, whose columns have types, as a table."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from statbook_kit.errors import InputError, clip, quote_all
from statbook_kit.notes import Note
from statbook_kit.reader.cells.grid import (
    EXACT_INTEGERS,
    TEXT,
    Cells,
    Declared,
    Origin,
    Reading,
    check_size,
    dates_as_text,
    joined,
    too_large,
    unreadable,
)
from statbook_kit.reader.formats.pandas_notes import as_pandas_meant
from statbook_kit.reader.rows.observations import tabulate
from statbook_kit.reader.table import Table

_PARQUET_BATCH_CELLS = 1_000_000
_IN_A_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_FAILURES = (pa.ArrowException, OSError, ValueError, LookupError)  # the last two from the notes on pandas' types


def from_arrow(
    table: pa.Table, reading: Reading | None = None, source: str = "data", kind: Literal["arrow", "parquet"] = "arrow"
) -> Table:
    """Numbers stay numbers and text stays text. Truths and categories are read as their text.

    Durations are numbers of seconds.
    `source` is what messages call the table, and `kind` is the format that it came in.
    """
    reading = reading or Reading()
    check_size(table.num_rows, table.num_columns, reading.max_cells, source)
    table, index = as_pandas_meant(table)
    return tabulate(
        typed_cells(Origin(source, kind), table.column_names, table.columns, table.num_rows, index), reading
    )


def typed_cells(
    origin: Origin, names: list[str], columns: Sequence[Any], n_rows: int, index: Collection[str] = ()
) -> Cells:
    """Each column is Arrow's, or is an array of doubles. `index` names those that were a data frame's index."""
    is_plain = [isinstance(column, np.ndarray) or _is_plain(column.type) for column in columns]
    if others := quote_all(name for name, plain in zip(names, is_plain, strict=True) if not plain):
        origin = replace(
            origin, notes=[Note("column_left_out", f"Columns of lists, objects or bytes are left out: {others}.")]
        )
        names, columns = list(compress(names, is_plain)), list(compress(columns, is_plain))
    typed, texts, dates = np.empty((len(names), n_rows)), dict[int, pa.Array](), dict[int, pa.Array]()
    for position, column in enumerate(columns):
        if isinstance(column, np.ndarray):
            typed[position] = column
        elif (numbers := _as_doubles(column)) is not None:
            typed[position] = numbers.to_numpy()
        elif pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
            typed[position], dates[position] = np.nan, _without_zone(column.combine_chunks())
        else:
            typed[position], texts[position] = np.nan, joined(list(map(_as_text, column.chunks)))
    single = {at for at, column in enumerate(columns) if getattr(column, "type", None) == pa.float32()}
    return Cells(
        origin,
        list(map(str.strip, names)),
        np.arange(n_rows),
        typed,
        joined(list(texts.values())),
        np.array(list(texts), dtype=np.intp),
        declared=Declared(set(texts), {at for at, name in enumerate(names) if name in index}, single, dates),
    )


def read_arrow(data: bytes, reading: Reading) -> Table:
    """Read the file format, which Feather is too, or the stream format."""
    try:
        if data.startswith(b"ARROW1"):
            file = pa.ipc.open_file(data)
            table = _gathered(map(file.get_batch, range(file.num_record_batches)), file.schema, reading)
        else:
            stream = pa.ipc.open_stream(source := pa.BufferReader(data))
            table = _gathered(stream, stream.schema, reading)
            if data[source.tell() :].strip(b"\x00\r\n"):
                detail = "The file goes on after the end of its Arrow stream, as if two streams had been joined."
                raise InputError(f"{detail} Write all the rows as one stream.", "file", code="second_table")
    except _FAILURES as error:
        raise _refusal("an Arrow", error) from None
    return from_arrow(table, reading, "file")


def read_parquet(data: bytes, reading: Reading) -> Table:
    from pyarrow import parquet  # slow to import, and few requests need it

    try:
        about = parquet.read_metadata(pa.BufferReader(data))
        check_size(about.num_rows, about.num_columns, reading.max_cells, "file")
        groups = list(map(about.row_group, range(about.num_row_groups)))
        _check_room(max((group.total_byte_size for group in groups), default=0), reading)
        # As dictionaries, repeated strings can be measured before they are written out. Arrow can't read DELTA so.
        strings = [
            column.path
            for at, column in enumerate(about.schema)
            if column.physical_type == "BYTE_ARRAY"
            and all("DELTA" not in "".join(group.column(at).encodings) for group in groups)
        ]
        file = parquet.ParquetFile(
            pa.BufferReader(data), metadata=about, read_dictionary=strings, page_checksum_verification=True
        )
        batches = file.iter_batches(_PARQUET_BATCH_CELLS // max(about.num_columns, 1) + 1000, use_threads=False)
        table = _gathered(batches, file.schema_arrow, reading)
    except _FAILURES as error:
        raise _refusal("a Parquet", error) from None
    return from_arrow(table, reading, "file", "parquet")


def _gathered(batches: Iterable[pa.RecordBatch], schema: pa.Schema, reading: Reading) -> pa.Table:
    """Gather batch by batch, so that unpacking stops at the limit.

    A column of codes is written out as its text, and counts as that. Its dictionary, which batches may share, does not.
    """
    schema.names  # noqa: B018 (raises here if a name is not UTF-8)
    coded = [at for at, kind in enumerate(schema.types) if pa.types.is_dictionary(kind)]
    kept, rows, size = list[pa.RecordBatch](), 0, 0
    dictionaries, texts = dict[int, pa.Array](), dict[int, pa.Array]()  # each column's latest, as sent and as text
    for batch in batches:
        check_size(rows := rows + batch.num_rows, len(schema), reading.max_cells, "file")
        batch.validate()
        unpacked = size
        for at in coded:
            codes, words = batch.column(at).indices, batch.column(at).dictionary
            if at not in dictionaries or _place_of(dictionaries[at]) != _place_of(words):
                words.validate(full=True)
                dictionaries[at] = words
                texts[at] = _as_text(words) if _is_plain(words.type) else pa.nulls(len(words), "binary")
            _check_room(unpacked := unpacked + (pc.sum(pc.binary_length(texts[at]).take(codes)).as_py() or 0), reading)
            batch = batch.set_column(at, schema.field(at).name, texts[at].take(codes))
        _check_room(size := size + batch.get_total_buffer_size(), reading)
        batch.validate(full=True)  # Arrow's reader trusts the offsets in a file
        kept.append(batch)
    return pa.Table.from_batches(kept, None if kept else schema).replace_schema_metadata(schema.metadata)


def _place_of(cells: pa.Array) -> list[int]:
    """Say where an array is in memory, since comparing its cells would take as long as reading them."""
    return [len(cells), *(part.address for part in cells.buffers() if part)]


def _check_room(size: int, reading: Reading) -> None:
    if size > reading.room:
        raise too_large("The file unpacks to a size", reading.max_cells, "file")


def _refusal(kind: str, error: Exception) -> InputError:
    if isinstance(error, InputError):
        return error
    if isinstance(error, NotImplementedError):
        detail = f"The file is {kind} file with a type of column that can't be read ({clip(str(error))})."
        return unreadable(f"{detail} Cast that column to 64-bit numbers or to text, or leave it out of the file.")
    fault = "fails its checksum, so it is damaged" if "CRC" in str(error) else "is damaged or cut short"
    return unreadable(f"The file starts as {kind} file does, but {fault}. Save and send it again.")


def _is_plain(kind: pa.DataType) -> bool:
    if pa.types.is_floating(kind):
        return True
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if pa.types.is_primitive(kind):
        return not pa.types.is_interval(kind)
    return kind in (pa.string(), TEXT, pa.string_view()) or pa.types.is_decimal(kind)


def _as_doubles(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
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


def _as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(cells.type):
        return _as_text(cells.dictionary).take(cells.indices)
    return dates_as_text(_without_zone(cells)) if pa.types.is_timestamp(cells.type) else cells.cast(TEXT)


def _without_zone(dates: pa.Array) -> pa.Array:
    """Give times in UTC, since the machine may not know the column's zone."""
    return dates.cast(pa.timestamp(dates.type.unit)) if pa.types.is_timestamp(dates.type) else dates
