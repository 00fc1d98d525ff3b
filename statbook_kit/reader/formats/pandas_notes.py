"""pandas stores periods, some categories and its index as plain numbers. Only its notes say what they were."""

import re

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from statbook_kit.reader.cells.grid import TEXT
from statbook_kit.reader.formats.periods import period_labels

_UNITS = {"A": "Y", "H": "h", "min": "m", "T": "m", "S": "s"} | {
    unit: unit for unit in ("Y", "Q", "M", "D", "h", "s", "ms", "us", "ns")
}
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")


def as_pandas_meant(table: pa.Table) -> tuple[pa.Table, set[str]]:
    """Write periods, and categories of numbers, as text. Also return the names of the columns that were the index."""
    try:
        notes = orjson.loads(table.schema.metadata[b"pandas"])
        index = {name for name in notes["index_columns"] if isinstance(name, str)}
        categories = {each["field_name"] for each in notes["columns"] if each["pandas_type"] == "categorical"}
    except (LookupError, TypeError, ValueError):  # there are no such notes
        index = categories = set()
    for at, field in enumerate(table.schema):
        if frequency := _frequency_of(field):
            table = table.set_column(at, field.name, _periods(table.column(at).combine_chunks(), *frequency))
        elif field.name in categories and pa.types.is_primitive(field.type):
            table = table.set_column(at, field.name, table.column(at).cast(TEXT))
    return table, index


def _frequency_of(field: pa.Field) -> tuple[str, ...] | None:
    """Arrow gives a period its own type only after pandas has been used. Until then the field has a note."""
    if isinstance(field.type, pa.ExtensionType):
        note = field.type.__arrow_ext_serialize__()
    else:
        note = (field.metadata or {}).get(b"ARROW:extension:metadata") if field.type == pa.int64() else None
    found = note and re.search(r'"freq": *"\d*([A-Za-z]+)-?(\w*)"', note.decode(errors="replace"))
    return found.groups() if found else None


def _periods(cells: pa.Array, unit: str, last_day: str) -> pa.Array:
    counts = cells.cast(pa.int64())
    if unit == "W" and last_day in _WEEKDAYS:  # a week is known by its last day
        return period_labels(pc.add(pc.multiply(counts, 7), _WEEKDAYS.index(last_day)), "D", "1969-12-28")
    return period_labels(counts, _UNITS[unit]) if unit in _UNITS else counts.cast(TEXT)
