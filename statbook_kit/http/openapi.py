"""Turns FastAPI's OpenAPI document into one from which generators make clean clients."""

from typing import Any

from statbook_kit.http.form_reader import FormField, form_field
from statbook_kit.http.media import FORM, JSON
from statbook_kit.http.problems import MEDIA_TYPE, Problem

Json = dict[str, Any]

_PROBLEMS = {
    "422": "The request is invalid, or asks for something impossible.",
    "503": "The service is busy. Try again after `Retry-After` seconds.",
}
_BODY_PROBLEMS = {
    "400": "The body is not JSON, or not a whole form.",
    "408": "The body stopped arriving.",
    "413": "The body is too large.",
    "415": "The body's media type is not one that this operation takes.",
}


def polish(document: Json) -> Json:
    schemas = document["components"]["schemas"]
    for name in ("HTTPValidationError", "ValidationError"):
        del schemas[name]
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas |= problem.pop("$defs") | {"Problem": problem}
    for schema in schemas.values():
        schema.setdefault("additionalProperties", True)  # or a new response field breaks deployed Go and Java clients
        for name, field in schema.get("properties", {}).items():
            _simplify(field, optional=name not in schema.get("required", ()))
    for path in document["paths"].values():
        for operation in path.values():
            _polish_operation(operation, schemas)
    document["components"]["schemas"] = dict(sorted(schemas.items()))
    return document


def _polish_operation(operation: Json, schemas: Json) -> None:
    problems = dict(_PROBLEMS)
    operation["summary"] = operation.pop("description")  # in place of the function's name in title case
    for parameter in operation.get("parameters", ()):
        _simplify(parameter["schema"], optional=True)
        parameter["schema"].pop("description", None)
        if examples := parameter["schema"].pop("examples", None):
            parameter["example"] = examples[0]
        if parameter["in"] == "path":
            problems["404"] = "There is nothing of that name."
    if "requestBody" in operation:
        problems |= _BODY_PROBLEMS
        _polish_body(operation["requestBody"], schemas)
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    declared = {status: {"description": text, "content": content} for status, text in problems.items()}
    operation["responses"] = dict(sorted((operation["responses"] | declared).items()))


def _polish_body(body: Json, schemas: Json) -> None:
    """JSON stays first, since some generators read only the first media type."""
    content = body["content"]
    name = content[JSON]["schema"]["$ref"].rpartition("/")[2]
    request = schemas[name]
    content[JSON]["example"] = request.pop("examples")[0]
    fields = {key: form_field(field, schemas) for key, field in request["properties"].items()}
    in_form = {key: _in_a_form(field, fields[key]) for key, field in request["properties"].items()}
    files = {key: in_form[key] for key, field in fields.items() if field.kind == "file"}
    if not files:
        return
    form_name = name.removesuffix("Request") + "Form"
    schemas[form_name] = request | {
        "title": form_name,
        "description": "A table as a file, with the JSON request's other fields. An empty field counts as absent.",
        "properties": files | in_form,
        "required": [*files, *request.get("required", ())],
    }
    # With a required body of two media types, openapi-python-client 0.29 writes a module that can't be imported.
    body |= {"required": False, "description": "Required: either JSON or a form."}
    content[FORM] = {
        "schema": {"$ref": f"#/components/schemas/{form_name}"},
        "encoding": {key: {"style": "form", "explode": True} for key, field in fields.items() if field.repeats},
    }


def _in_a_form(schema: Json, field: FormField) -> Json:
    """With an empty example, or Swagger UI would fill each field with a made-up value and send it."""
    if field.kind == "file":
        return schema | {"format": "binary"}
    if field.kind == "json":
        schema = {"type": "string", "description": f"{schema['description']} As JSON text."}
    return schema if "default" in schema else schema | {"example": [] if field.repeats else ""}


def _simplify(schema: Json, optional: bool) -> None:
    """No unions, no titles (they become type names), and an explicit width for every number."""
    schema.pop("title", None)
    if schema.get("default", ...) is None:
        del schema["default"]
    nullable = "anyOf" in schema
    if nullable:
        (only,) = (option for option in schema.pop("anyOf") if option != {"type": "null"})
        schema |= only
    if width := {"number": "double", "integer": "int64"}.get(schema.get("type", "")):
        schema["format"] = width
    if width == "int64":  # FastAPI writes every bound as a float
        schema |= {key: int(schema[key]) for key in ("minimum", "maximum") if key in schema}
    if "items" in schema:
        _simplify(schema["items"], optional=False)
    if nullable and not optional:
        schema["type"] = [schema["type"], "null"]
