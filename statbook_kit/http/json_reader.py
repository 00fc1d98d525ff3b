"""From a body's bytes to a validated request.

simdjson parses it, since only that hands numeric arrays to numpy without making Python objects. What it refuses goes to
the json module, which says where the fault is, and takes NaN and long integers so that the schema can point at them.
"""

import codecs
import json
from collections import Counter, deque
from functools import cache
from itertools import islice
from typing import Any, get_args

import numpy as np
import simdjson
from propcache import cached_property
from pydantic import BaseModel

from statbook_kit.http.arrays import Array
from statbook_kit.http.limits import Limits
from statbook_kit.http.problems import ProblemError, repeated
from statbook_kit.http.records import RecordList
from statbook_kit.http.schemas import MOST_ERRORS
from statbook_kit.http.validation import Request, Shape, field_shapes, validated
from statbook_kit.records import Records

Where = tuple[str | int, ...]

# One parser is kept between requests: touching fresh memory costs half as much again as the parsing.
_spare_parser = deque[simdjson.Parser](maxlen=1)
_LARGEST_KEPT_BYTES = 32 * 2**20
_RECORDS_AT_A_TIME = 64  # few enough for their dicts to stay in the cache


def read_json(body: memoryview, schema: type[Request], limits: Limits) -> Request:
    return validated(_parse(body, schema, (), limits), schema, limits)


def parse_field(text: memoryview, name: str, schema: type[BaseModel], limits: Limits) -> Any:
    """Read one of the schema's fields from its own JSON text, ready for `validated`."""
    return _parse(text, field_shapes(schema)[name], (name,), limits)


def _parse(text: memoryview, shape: Shape, where: Where, limits: Limits) -> Any:
    text = text[3:] if bytes(text[:3]) == codecs.BOM_UTF8 else text
    if len(text) > 2 * limits.max_cells:  # shorter bodies can't hold that many
        limits.check("max_cells", _count(",", text), "values in the body", "Send moments (blocks) in place of rows.")
    try:
        parser = _spare_parser.pop()
    except IndexError:
        parser = simdjson.Parser()
    try:
        document = parser.parse(text)
    except (ValueError, RuntimeError):
        # simdjson's errors have no position, and it refuses integers beyond 64 bits, which are valid JSON.
        return parse_plainly(bytes(text), where)
    fields = _Unpacker(text).unpack(document, shape, where)
    del document
    if len(text) <= _LARGEST_KEPT_BYTES:
        _spare_parser.append(parser)
    return fields


def parse_plainly(text: bytes, where: Where = ()) -> Any:
    """Read the same fields without simdjson, with Python lists for arrays."""
    try:
        fields = _without_repeats(json.loads(text.decode(), object_pairs_hook=tuple), where)
        json.dumps(fields, ensure_ascii=False).encode()  # the parser lets half of a surrogate pair through
    except (ValueError, RecursionError) as error:
        cause = error.reason if isinstance(error, UnicodeError) else error  # type: ignore[attr-defined]
        if where:
            raise ProblemError(422, f"{where[0]} must be JSON text, and is not: {cause}.", where) from None
        raise ProblemError(400, f"The body is not valid JSON in UTF-8: {cause}.") from None
    return fields


def _without_repeats(value: Any, where: Where) -> Any:
    """In `value`, an object is a tuple of its pairs. Make it a dict, unless a name is repeated."""
    if isinstance(value, list):
        return [_without_repeats(inner, (*where, step)) for step, inner in enumerate(value)]
    if not isinstance(value, tuple):
        return value
    if len(dict(value)) < len(value):
        raise repeated(Counter(name for name, _ in value).most_common(1)[0][0], where)
    return {name: _without_repeats(inner, (*where, name)) for name, inner in value}


def _count(character: str, text: bytes | memoryview) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(character)))


class _Unpacker:
    """Walks a parsed document beside its schema. Whatever is not as the schema expects is left for pydantic to word."""

    def __init__(self, body: memoryview) -> None:
        self.body = body
        self.arrays_seen = 0
        self.took_buffers = False
        self.check_each_array = False

    def unpack(self, document: Any, shape: Shape, where: Where) -> Any:
        fields = self._value(document, shape, where)
        # as_buffer flattens a nested cell silently. There is none if we have met every "[" of the body.
        if self.took_buffers and self.arrays_seen != _count("[", self.body):
            self.check_each_array = True
            fields = self._value(document, shape, where)
        return fields

    def _value(self, value: Any, shape: Shape, where: Where) -> Any:
        if isinstance(value, simdjson.Object):
            return self._object(value, shape, where) if isinstance(shape, type) else json.loads(value.mini)
        if not isinstance(value, simdjson.Array):
            return value
        self.arrays_seen += 1
        if isinstance(shape, Array) and (numbers := self._numbers(value, shape)) is not None:
            self.took_buffers = True
            self.arrays_seen += len(numbers) if shape.ndim == 2 else 0
            return numbers
        if isinstance(shape, type) and len(value) and isinstance(value[0], simdjson.Object):
            return [self._value(item, shape, (*where, index)) for index, item in enumerate(value)]
        return self._list(value, where)

    def _object(self, value: simdjson.Object, schema: type[BaseModel], where: Where) -> dict[str, Any]:
        shapes, fields = field_shapes(schema), dict[str, Any]()
        unknown = 0
        for name in value:
            if name in fields:
                raise repeated(name, where)
            if name in shapes and _takes_records(schema, name):
                fields[name] = self._records(value[name], (*where, name))
            elif name in shapes:
                fields[name] = self._value(value[name], shapes[name], (*where, name))
            elif (unknown := unknown + 1) <= MOST_ERRORS:
                fields[name] = self._value(value.get(name), None, (*where, name))
        return fields

    def _numbers(self, value: simdjson.Array, shape: Array) -> np.ndarray | None:
        try:
            buffer = value.as_buffer(of_type="d" if shape.dtype is np.float64 else "i")
        except (TypeError, ValueError):
            return None
        numbers, rows = np.frombuffer(buffer, dtype=shape.dtype), len(value)
        if not len(numbers):
            return None
        if self.check_each_array and _count("[", value.mini) != 1 + (rows if shape.ndim == 2 else 0):
            return None
        if shape.ndim == 1:
            return numbers if len(numbers) == rows else None
        try:
            rectangular = set(map(len, value)) == {len(numbers) / rows}  # type: ignore[arg-type]
        except TypeError:
            return None
        return numbers.reshape(rows, -1) if rectangular else None

    def _list(self, value: Any, where: Where) -> list[Any]:
        """Convert a list. Objects in it are converted one by one, so that a repeated key is found."""
        if self._too_long_for_simdjson:
            return json.loads(value.mini)
        if not len(value) or not isinstance(value[0], simdjson.Array | simdjson.Object):
            return value.as_list()
        items = list[Any]()
        for index, item in enumerate(value):
            if isinstance(item, simdjson.Object):
                items += _as_dicts([item], index, where)
            else:
                items.append(item.as_list() if isinstance(item, simdjson.Array) else item)
        return items

    def _records(self, value: Any, where: Where) -> Any:
        if isinstance(value, simdjson.Array) and len(value) and not self._too_long_for_simdjson:
            records, items = Records(), iter(value)
            while (batch := list(islice(items, _RECORDS_AT_A_TIME))) and set(map(type, batch)) == {simdjson.Object}:
                records.extend(_as_dicts(batch, len(records), where))
            if not batch:
                self.arrays_seen += 1
                return records
        return self._value(value, None, where)

    @cached_property
    def _too_long_for_simdjson(self) -> bool:
        """Say whether an array may have 2²⁴ items, on which pysimdjson's conversions overrun their buffer."""
        return len(self.body) >= 2**25 and _count(",", self.body) >= 2**24 - 1


@cache
def _takes_records(schema: type[BaseModel], name: str) -> bool:
    return RecordList in get_args(schema.model_fields[name].annotation)


def _as_dicts(items: list[Any], first_index: int, where: Where) -> list[dict[str, Any]]:
    dicts = list(map(simdjson.Object.as_dict, items))
    if sum(map(len, dicts)) < sum(map(len, items)):
        at = next(at for at, item in enumerate(items) if len(dicts[at]) < len(item))
        raise repeated(Counter(iter(items[at])).most_common(1)[0][0], (*where, first_index + at))
    return dicts
