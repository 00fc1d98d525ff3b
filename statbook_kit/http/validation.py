"""From a body's fields, whichever reader found them, to a validated request."""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any, Literal, TypeVar, get_args

import numpy as np
from pydantic import BaseModel, ValidationError

from statbook_kit.http.arrays import Array
from statbook_kit.http.limits import Limits
from statbook_kit.http.problems import invalid

Request = TypeVar("Request", bound=BaseModel)
Shape = Array | type[BaseModel] | Literal["integer"] | None

_EXACT_BELOW = 2**53  # a larger double may not be the whole number that was written


def validated(fields: Any, schema: type[Request], limits: Limits) -> Request:
    try:
        request = _strictly(fields, schema)
    except ValidationError as error:
        raise invalid(error, schema) from None
    for name in _lenient_fields(schema):  # elsewhere the schema itself bounds the nesting
        depth = 1 + _depth(fields.get(name))
        limits.check("max_nesting", depth, "levels of nesting", "Leave out what is not used.", name)
    return request


def _strictly(fields: Any, schema: type[Request]) -> Request:
    """To JSON Schema, a number like 2.0 is an integer. To pydantic's strict mode it is not, so it gets a second try."""
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        if all(each["type"] != "int_type" for each in error.errors(include_url=False)):
            raise
    return schema.model_validate(_with_integers(fields, schema))


@cache
def field_shapes(schema: type[BaseModel]) -> dict[str, Shape]:
    """Return for each field the array type, the schema or the integers that it holds, alone or in a list."""

    def search(annotation: Any) -> Iterator[Shape]:
        if isinstance(annotation, Array) or (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
            yield annotation
        elif annotation is int:
            yield "integer"
        for inner in get_args(annotation):
            yield from search(inner)

    return {
        name: next(chain.from_iterable(map(search, [*field.metadata, field.annotation])), None)
        for name, field in schema.model_fields.items()
    }


def _with_integers(value: Any, shape: Shape) -> Any:
    """Turn whole numbers into ints wherever the shape has integers."""
    if shape is None or (isinstance(shape, Array) and shape.dtype is not np.int64):
        return value
    if isinstance(value, list):
        return [item if isinstance(item, list) else _with_integers(item, shape) for item in value]
    if isinstance(shape, type):
        if not isinstance(value, dict):
            return value
        shapes = field_shapes(shape)
        return {name: _with_integers(field, shapes.get(name)) for name, field in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_BELOW else value


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if type(item) in (dict, list)]:
        depth += 1
        level = list(chain.from_iterable(item.values() if type(item) is dict else item for item in level))
    return depth


@cache
def _lenient_fields(schema: type[BaseModel]) -> list[str]:
    """Return the names of the fields whose schemas ignore what they don't know."""
    nested = {name: shape for name, shape in field_shapes(schema).items() if isinstance(shape, type)}
    return [name for name, shape in nested.items() if shape.model_config.get("extra") != "forbid"]
