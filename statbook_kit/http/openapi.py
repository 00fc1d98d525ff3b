"""Turns FastAPI's OpenAPI document into one from which generators make clean clients."""

import re
from copy import deepcopy
from typing import Any

from statbook_kit.http.form_reader import FORM, FormField, form_field
from statbook_kit.http.media import JSON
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
    operations = [operation for path in document["paths"].values() for operation in path.values()]
    for operation in operations:
        _polish_operation(operation, schemas)
    operation_names = {operation["operationId"].title().replace("_", "") for operation in operations}
    for name, schema in list(schemas.items()):
        if not name.endswith("Form"):
            schemas |= _take_out_enums(name, schema, is_namesake=name in operation_names)
            _spell_listed_enums(schema)
    document["components"]["schemas"] = dict(sorted(schemas.items()))
    return document


def _polish_operation(operation: Json, schemas: Json) -> None:
    problems = dict(_PROBLEMS)
    operation["summary"], _, operation["description"] = operation["description"].partition("\n\n")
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
        if form := operation["requestBody"]["content"].get(FORM):
            operation["callbacks"] = _mention(form["schema"])
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    declared = {status: {"description": text, "content": content} for status, text in problems.items()}
    operation["responses"] = dict(sorted((operation["responses"] | declared).items()))


def _polish_body(body: Json, schemas: Json) -> None:
    """Add the form, if there is one. JSON stays first, since some generators read only the first media type."""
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
        "description": "The same request as a form, with the table as a file. An empty field counts as absent.",
        "properties": files | in_form,
        "required": [*files, *request.get("required", ())],
    }
    # With a required body of two media types, openapi-python-client 0.29 writes a module that can't be imported.
    body |= {"required": False, "description": "A body is required, either as JSON or as a form."}
    content[FORM] = {
        "schema": {"$ref": f"#/components/schemas/{form_name}"},
        "encoding": {key: {"style": "form", "explode": True} for key, field in fields.items() if field.repeats},
    }


def _mention(form: Json) -> Json:
    """Return callbacks that hold no request, and only refer to a form's schema.

    openapi-generator imports the class of every body's schema, but writes none for a schema that only forms use, so its
    Java client would not compile. A callback without operations is the one other use from which no code is generated.
    """
    text = "statbook makes no callbacks. This entry only makes openapi-generator write the class of the form."
    return {"none": {"none": {"description": text, "parameters": [{"name": "form", "in": "query", "schema": form}]}}}


def _in_a_form(schema: Json, field: FormField) -> Json:
    if field.kind == "file":
        return schema | {"format": "binary"}
    if field.kind == "json":
        return {"type": "string", "description": f"{schema['description']} Write it as JSON text."}
    return {key: deepcopy(value) for key, value in schema.items() if key != "examples"}


def _take_out_enums(name: str, schema: Json, is_namesake: bool) -> Json:
    """Return each optional enum as a schema of its own, and leave a reference to it.

    openapi-generator's C# client crashes if an optional enum without a name is not set. Its Go client puts the
    constants of all named enums in one package, so each constant needs a name of its own. In a schema that is an
    operation's namesake, any enum needs a name, or typescript-fetch would name it as it does the operation's.
    """
    enums = {}
    for key, field in schema["properties"].items():
        if "enum" in field and (is_namesake or key not in schema.get("required", ())):
            own_name = name + key.title().replace("_", "")
            words = [f"{name.removesuffix('Request')}_{key}_{word}" for word in field["enum"]]
            constants = [re.sub(r"\W", "_", word).upper() for word in words]
            enums[own_name] = {"type": field.pop("type"), "enum": field.pop("enum"), "x-enum-varnames": constants}
            field["$ref"] = f"#/components/schemas/{own_name}"
    return enums


def _spell_listed_enums(schema: Json) -> None:
    """In a list, the C# client reads and writes an enum by its constant's name, so that name must be the value."""
    for items in (field["items"] for field in schema["properties"].values() if "enum" in field.get("items", ())):
        if all(word.isidentifier() for word in items["enum"]):
            items["x-enum-varnames"] = items["enum"]
        else:
            del items["enum"]


def _simplify(schema: Json, optional: bool) -> None:
    """Take out unions and titles, which would become type names, and give every number an explicit width."""
    schema.pop("title", None)
    if schema.get("default", ...) is None:
        del schema["default"]
    nullable = "anyOf" in schema
    if nullable:
        (only,) = (option for option in schema.pop("anyOf") if option != {"type": "null"})
        schema |= only
    if width := {"number": "double", "integer": "int64"}.get(schema.get("type", "")):
        schema["format"] = width
    for bound in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"):
        if abs(schema.get(bound, 0)) >= 2**63:  # a C# client would hold it as an integer, and not compile
            del schema[bound]
    if width == "int64":  # FastAPI writes every bound as a float
        schema |= {key: int(schema[key]) for key in ("minimum", "maximum") if key in schema}
    if "items" in schema:
        _simplify(schema["items"], optional=False)
    if nullable and not optional:
        schema["type"] = [schema["type"], "null"]
