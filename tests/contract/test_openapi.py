import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

COMMITTED = Path(__file__).parents[2] / "openapi" / "openapi.json"
DOCUMENT = json.loads(COMMITTED.read_text())
OPERATIONS = [
    (path, method, operation) for path, item in DOCUMENT["paths"].items() for method, operation in item.items()
]


def nodes(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from nodes(child)


def test_the_committed_document_is_current():
    printed = subprocess.run([sys.executable, "-m", "statbook", "openapi"], capture_output=True, check=True).stdout
    assert json.loads(printed) == DOCUMENT, "run `make openapi`"


@pytest.mark.parametrize(
    ("path", "method", "operation"), OPERATIONS, ids=[each["operationId"] for *_, each in OPERATIONS]
)
def test_every_example_works(api, path, method, operation):
    examples = {each["name"]: each["example"] for each in operation.get("parameters", ()) if "example" in each}
    url = re.sub("{(.*)}", lambda name: examples.pop(name[1]), path)
    body = operation["requestBody"]["content"]["application/json"]["example"] if method == "post" else None
    response = api.request(method, url, params=examples, json=body)
    assert response.status_code == 200, response.text
    assert [response.headers["content-type"].split(";")[0]] == list(operation["responses"]["200"]["content"])


def as_java_sends_it(value, schema):
    """openapi-generator's Java client sends every default, and [] for every list that was not set."""
    if "$ref" in schema:
        return as_java_sends_it(value, DOCUMENT["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
    if isinstance(value, list):
        return [as_java_sends_it(item, schema["items"]) for item in value]
    if not (fields := schema.get("properties")):
        return value
    unset = {key: field.get("default", []) for key, field in fields.items() if {"default", "items"} & set(field)}
    return unset | {key: as_java_sends_it(inner, fields[key]) for key, inner in value.items()}


def body_of(path):
    return DOCUMENT["paths"][path]["post"]["requestBody"]["content"]["application/json"]


@pytest.mark.parametrize("path", [path for path, method, _ in OPERATIONS if method == "post"])
def test_what_java_adds_to_a_request_changes_nothing(api, path):
    example, schema = body_of(path)["example"], body_of(path)["schema"]
    assert api.ok(path, as_java_sends_it(example, schema)) == api.ok(path, example)


@pytest.mark.parametrize("transforms", [None, [{"kind": "polynomial"}]])
@pytest.mark.parametrize(
    ("method", "setting"),
    [
        ("ols", {}),
        ("ridge", {}),
        ("lasso", {"penalty": 1}),
        ("lasso", {"penalty": 1e9}),
        ("pcr", {"components": 0}),
        ("pls", {"components": 1}),
    ],
)
def test_what_java_adds_to_a_stored_model_changes_nothing(api, method, setting, transforms):
    x = np.random.default_rng(0).normal(size=(30, 3))
    fit = api.fit(method, x=x[:, 1:], y=x.sum(axis=1), include=["uncertainty"], transforms=transforms, **setting)
    path, request = "/v1/regression/predict", {"model": fit["model"], "x": [[0, 1], [9, -9]]}
    assert api.ok(path, as_java_sends_it(request, body_of(path)["schema"])) == api.ok(path, request)


def test_the_rules_for_generated_clients():
    for node in nodes(DOCUMENT):
        assert not {"anyOf", "oneOf", "prefixItems"} & set(node)
        assert all(abs(bound) < 2**63 for key, bound in node.items() if key.lower().endswith(("minimum", "maximum")))
        for kind, width in (("number", "double"), ("integer", "int64")):
            if node.get("type") in (kind, [kind, "null"]):
                assert node["format"] == width
    for name, schema in DOCUMENT["components"]["schemas"].items():
        if "enum" in schema:
            continue
        for key, field in {} if name.endswith("Form") else schema["properties"].items():
            assert "enum" not in field or key in schema.get("required", ()), name
            assert field.get("items", {}).get("enum") == field.get("items", {}).get("x-enum-varnames"), name
        assert schema["additionalProperties"] == (
            not re.search("(Request|Form|Step)$|^(Block|CrossValidation|Transform)$", name)
        ), name
        assert all(field.get("description") for field in schema["properties"].values()), name
    named = [schema for schema in DOCUMENT["components"]["schemas"].values() if "enum" in schema]
    constants = [constant for schema in named for constant in schema["x-enum-varnames"]]
    assert len(set(constants)) == len(constants)
    for _, _, operation in OPERATIONS:
        assert re.fullmatch("[a-z_]{1,20}", operation["operationId"])
        assert operation["summary"]
        assert operation["description"]
        assert all(parameter["description"] for parameter in operation.get("parameters", ()))
        assert list(operation["responses"]["422"]["content"]) == ["application/problem+json"]


def test_a_form_comes_after_json_and_differs_only_by_its_file():
    bodies = [each["requestBody"]["content"] for *_, each in OPERATIONS if "requestBody" in each]
    with_forms = [content for content in bodies if len(content) > 1]
    assert with_forms
    for content in with_forms:
        assert list(content) == ["application/json", "multipart/form-data"]
        names = [each["schema"]["$ref"].rpartition("/")[2] for each in content.values()]
        in_json, in_form = (list(DOCUMENT["components"]["schemas"][name]["properties"]) for name in names)
        assert (in_form[0], sorted(in_form)) == ("file", sorted(in_json))


def test_schemathesis_finds_no_fault_and_no_response_outside_the_schema(url, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json", "--checks", checks]
    result = subprocess.run(
        [*command, "--seed", "1", "--max-examples", "25"], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout[-5000:]
