"""From a multipart form to a validated request. The schema says what each field's text means."""

import logging
import math
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError
from python_multipart import FormParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from statbook_kit.errors import clip
from statbook_kit.http.json_reader import parse_field
from statbook_kit.http.limits import Limits
from statbook_kit.http.problems import ProblemError, repeated
from statbook_kit.http.validation import Request, validated

logging.getLogger("python_multipart").setLevel(logging.ERROR)  # its warnings quote the body

FORM = "multipart/form-data"
_SCALARS: dict[str, TypeAdapter[Any]] = {
    "string": TypeAdapter(str),
    "choice": TypeAdapter(str),  # a string that the schema restricts, so that "null" can't be its value
    "integer": TypeAdapter(int),
    "number": TypeAdapter(float),
    "boolean": TypeAdapter(bool),
}


class FormField(NamedTuple):
    kind: str  # "file", "json" or a key of _SCALARS
    repeats: bool = False


def read_form(body: memoryview, content_type: str, schema: type[Request], limits: Limits) -> Request:
    known, fields = form_fields(schema), dict[str, Any]()
    for name, parts in _parts(body, content_type).items():
        if name not in known:
            fields[name] = None  # for the schema to refuse
            continue
        kind, repeats = known[name]
        if kind != "file":
            parts = list(filter(None, parts))  # browsers send the fields that were left blank
        if parts == [b"null"] and kind not in ("file", "string"):  # a remedy that takes a field away
            continue
        if len(parts) > 1 and not repeats:
            raise repeated(name, ())
        values = [_value(part, kind, name, schema, limits) for part in parts]
        if values:
            fields[name] = values if repeats else values[0]
    return validated(fields, schema, limits)


@cache
def form_fields(schema: type[BaseModel]) -> dict[str, FormField]:
    """Say how each field is written in a form. A schema that holds no file takes no form, and so has none."""
    document = schema.model_json_schema()
    fields = {name: form_field(field, document.get("$defs", {})) for name, field in document["properties"].items()}
    return fields if FormField("file") in fields.values() else {}


def form_field(field: Mapping[str, Any], definitions: Mapping[str, Any]) -> FormField:
    field = field.get("anyOf", [field])[0]  # the other is null
    if "$ref" in field:
        field = definitions[field["$ref"].rpartition("/")[2]]
    if field.get("format") == "byte":
        return FormField("file")
    if field["type"] == "string" and ("enum" in field or "pattern" in field):
        return FormField("choice")
    if field["type"] == "array":
        item = form_field(field["items"], definitions)
        if item.kind in _SCALARS and not item.repeats:
            return FormField(item.kind, repeats=True)
    return FormField(field["type"] if field["type"] in _SCALARS else "json")


def _value(part: bytes, kind: str, name: str, schema: type[BaseModel], limits: Limits) -> Any:
    if kind == "file":
        return part
    if kind == "json":
        return parse_field(memoryview(part), name, schema, limits)
    try:
        text = part.decode()
    except UnicodeDecodeError:
        raise ProblemError(422, f"{clip(name)} is not text in UTF-8. Send a table as file.", (name,)) from None
    try:
        return _SCALARS[kind].validate_python(text)
    except ValidationError:
        return text  # for the schema to refuse


def _parts(body: memoryview, content_type: str) -> dict[str, list[bytes]]:
    boundary = parse_options_header(content_type)[1].get(b"boundary")
    if not boundary:
        raise ProblemError(400, "Content-Type has no boundary. Leave that header to the client that writes the form.")
    parts, ended = dict[str, list[bytes]](), list[bool]()

    def add(part: Any) -> None:
        content = part.file_object.getvalue() if hasattr(part, "file_object") else part.value or b""
        parts.setdefault(part.field_name.decode(errors="replace"), []).append(content)

    in_memory = {"MAX_MEMORY_FILE_SIZE": math.inf}
    with suppress(FormParserError):
        FormParser(FORM, add, add, lambda: ended.append(True), boundary, config=in_memory).write(bytes(body))
    if not ended:
        detail = "The body is not a whole multipart form, with a name for each part and Content-Type's boundary."
        raise ProblemError(400, detail)
    return parts
