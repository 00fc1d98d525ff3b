"""The base classes of requests and responses."""

from functools import cache
from typing import Annotated, Any, TypeVar

import numpy as np
import orjson
from pydantic import BaseModel, ConfigDict, Field, InstanceOf, WithJsonSchema, model_validator

_Item = TypeVar("_Item")
Items = Annotated[list[_Item], Field(fail_fast=True)]  # a million bad items make one error
Name = Annotated[str, Field(min_length=1, max_length=1000)]
Names = Items[Name]
# Any JSON object, taken without being copied.
Record = Annotated[InstanceOf[dict[str, Any]], WithJsonSchema({"type": "object", "additionalProperties": True})]
LARGEST_COUNT = 10**15  # below 2⁵³, so that a count is exact as a double


class Schema(BaseModel):
    """A response, or part of one. A field whose default is None is left out while it is None."""

    model_config = ConfigDict(use_attribute_docstrings=True, allow_inf_nan=False)


class QuerySchema(Schema):
    model_config = ConfigDict(extra="forbid")


class BodySchema(Schema):
    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, fields: Any) -> Any:
        """Generated clients send [] for an optional array that was never set."""
        if not isinstance(fields, dict):
            return fields
        optional = _optional_fields(cls)
        return {name: value for name, value in fields.items() if not (name in optional and _is_empty(value))}


def _is_empty(value: object) -> bool:
    return isinstance(value, list) and not value


@cache
def _optional_fields(schema: type[BaseModel]) -> frozenset[str]:
    return frozenset(name for name, field in schema.model_fields.items() if field.default is None)


def to_json(response: BaseModel) -> bytes:
    """Arrays are written straight from their buffers."""
    return orjson.dumps(response, default=_writable, option=orjson.OPT_SERIALIZE_NUMPY)


def _writable(value: object) -> object:
    if isinstance(value, np.ndarray):
        return np.ascontiguousarray(value)
    assert isinstance(value, BaseModel)
    optional = _optional_fields(type(value))
    return {name: field for name, field in vars(value).items() if field is not None or name not in optional}
