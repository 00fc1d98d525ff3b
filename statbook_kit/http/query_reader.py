"""From a query string to a validated request."""

from functools import cache
from typing import Any, get_args, get_origin
from urllib.parse import parse_qsl

from pydantic import BaseModel, ValidationError

from statbook_kit.errors import clip
from statbook_kit.http.problems import ProblemError, invalid
from statbook_kit.http.validation import Request


def read_query(query_string: bytes, schema: type[Request]) -> Request:
    """A "+" stays a plus, as in `+Inf` and `1e+30`: no parameter holds spaces."""
    repeatable, fields = _repeatable(schema), dict[str, Any]()
    for name, value in parse_qsl(query_string.decode("latin-1").replace("+", "%2B"), keep_blank_values=True):
        if name in repeatable:
            fields.setdefault(name, []).append(value)
        elif name in fields:
            raise ProblemError(422, f"{clip(name)} is given twice. Give it once.", (name,))
        else:
            fields[name] = value
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        raise invalid(error, schema, in_body=False) from None


@cache
def _repeatable(schema: type[BaseModel]) -> frozenset[str]:
    return frozenset(
        name
        for name, field in schema.model_fields.items()
        if list in map(get_origin, (field.annotation, *get_args(field.annotation)))
    )
