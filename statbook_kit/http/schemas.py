"""The base classes of requests and responses."""

import base64
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Annotated, Any, Self, TypeVar

import numpy as np
import orjson
from pydantic import BaseModel, ConfigDict, Field, InstanceOf, PlainValidator, WithJsonSchema, model_validator

from statbook_kit import notes
from statbook_kit.errors import InputError


def _file_bytes(value: object) -> bytes:
    """A form gives a file's bytes as they are, and JSON gives them in base64, which may be broken into lines."""
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        with suppress(ValueError):
            return base64.b64decode(value.replace("\r", "").replace("\n", ""), validate=True)
    raise InputError(
        "In JSON, file must be the file's bytes in base64, with nothing before them. "
        "Send a table's text as csv, or upload the file in a form, as curl -F does."
    )


_Item = TypeVar("_Item")
Items = Annotated[list[_Item], Field(fail_fast=True)]  # a million bad items make one error
Name = Annotated[str, Field(min_length=1, max_length=1000)]
Names = Items[Name]
# Any JSON object, taken without being copied.
Record = Annotated[InstanceOf[dict[str, Any]], WithJsonSchema({"type": "object", "additionalProperties": True})]
Upload = Annotated[bytes, PlainValidator(_file_bytes), WithJsonSchema({"type": "string", "format": "byte"})]
MOST_ERRORS = 20


class Schema(BaseModel):
    """A response, or part of one. A field whose default is None is left out while it is None."""

    model_config = ConfigDict(use_attribute_docstrings=True, allow_inf_nan=False)


class Remedy(Schema):
    """One sensible reading of the request, and the fields that choose it."""

    description: str
    """What this remedy does, in words that suit a button."""
    fields: dict[str, Any]
    """Lay these over the request's top-level fields, and send it again. Each holds its whole new value."""


class Note(Schema):
    """Something about the result that its reader should know."""

    code: str
    """A stable name for programs, such as `grid_edge`. More may be added."""
    message: str
    """The note in words, for people."""
    remedies: list[Remedy] | None = None
    """The changes of options that would act on it, if there are any."""

    @classmethod
    def of(cls, note: notes.Note) -> Self:
        remedies = [Remedy(description=each.description, fields=each.fields) for each in note.remedies]
        return cls(code=note.code, message=note.message, remedies=remedies or None)


class QuerySchema(Schema):
    model_config = ConfigDict(extra="forbid")


class BodySchema(Schema):
    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _prune(cls, fields: Any) -> Any:
        """Drop the [] that generated clients send for an unset array, and all but the first unknown fields."""
        if not isinstance(fields, dict):
            return fields
        optional, names = _optional_fields(cls), fields.keys()
        if len(fields) > 2 * MOST_ERRORS:
            unknown = (name for name in fields if name not in cls.model_fields)
            names = dict.fromkeys(
                [*filter(fields.__contains__, cls.model_fields), *islice(unknown, MOST_ERRORS)]
            ).keys()
        return {name: fields[name] for name in names if not (name in optional and _is_empty(fields[name]))}


def _is_empty(value: object) -> bool:
    return isinstance(value, list) and not value


@cache
def _optional_fields(schema: type[BaseModel]) -> frozenset[str]:
    return frozenset(name for name, field in schema.model_fields.items() if field.default is None)


def to_json(response: BaseModel) -> bytes:
    """Write a response as JSON. Its arrays are written straight from their buffers."""
    return orjson.dumps(response, default=_writable, option=orjson.OPT_SERIALIZE_NUMPY)


def _writable(value: object) -> object:
    if isinstance(value, np.ndarray):
        return np.ascontiguousarray(value)
    assert isinstance(value, BaseModel)
    optional = _optional_fields(type(value))
    return {name: field for name, field in vars(value).items() if field is not None or name not in optional}
