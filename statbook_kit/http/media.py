"""The media types that a body may have, and the reader of each."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import BaseModel

from statbook_kit.errors import quote
from statbook_kit.http.form_reader import FORM, form_fields, read_form
from statbook_kit.http.json_reader import read_json
from statbook_kit.http.limits import Limits
from statbook_kit.http.problems import ProblemError

JSON = "application/json"

_READERS: dict[str, Callable[[memoryview, str, Any, Limits], BaseModel]] = {
    JSON: lambda body, _, schema, limits: read_json(body, schema, limits),
    FORM: read_form,
}


def media_types(schema: type[BaseModel]) -> tuple[str, ...]:
    return (JSON, FORM) if form_fields(schema) else (JSON,)


def checked_content_type(headers: Mapping[bytes, bytes], schema: type[BaseModel]) -> str:
    """Return the Content-Type header, having refused a body that the operation can't read."""
    content_type = headers.get(b"content-type", b"").decode("latin-1")
    sent, taken = _media_type(content_type), media_types(schema)
    if sent not in taken:
        remedy = f"Send JSON, with Content-Type: {JSON}" + (f", or a file as {FORM}" if FORM in taken else "")
        raise ProblemError(415, f"Content-Type is {quote(sent) if sent else 'missing'}. {remedy}.")
    if headers.get(b"content-encoding", b"identity").lower() != b"identity":
        raise ProblemError(415, "Compressed bodies are not read. Send the body without Content-Encoding.")
    return content_type


def read_body(body: memoryview, content_type: str, schema: type[BaseModel], limits: Limits) -> BaseModel:
    return _READERS[_media_type(content_type)](body, content_type, schema, limits)


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()
