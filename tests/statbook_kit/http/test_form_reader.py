import base64
from typing import Literal

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statbook_kit.http.arrays import Matrix, Vector
from statbook_kit.http.limits import Limits
from statbook_kit.http.media import read_body
from statbook_kit.http.problems import ProblemError
from statbook_kit.http.schemas import BodySchema, Items, Names, Upload, to_json
from tests.service import as_form


class Inner(BodySchema):
    folds: int


class Everything(BodySchema):
    file: Upload | None = None
    sheet: str | None = None
    decimal: Literal["point", "comma"] | None = None
    targets: Names | None = None
    count: int | None = None
    penalty: float | None = None
    penalties: Vector | None = None
    intercept: bool = True
    x: Matrix | None = None
    cv: Inner | None = None
    steps: Items[Inner] | None = None


def read(request):
    return read_body(memoryview(request.read()), request.headers["content-type"], Everything, Limits())


def form(data=None, **files):
    return httpx.Request("POST", "http://statbook", data=data, files={"file": ("a.csv", b"a")} | files)


def outcome(request):
    try:
        return to_json(read(request).model_copy(update={"file": None}))
    except ProblemError as error:
        return error.status, error.mistakes


texts = st.sampled_from(["2025", "true", "[1]", " a,b ", "销售额"])
numbers = st.floats(allow_nan=False, allow_infinity=False) | st.just("many")
inner = st.dictionaries(st.sampled_from(["folds", "fold"]), st.integers(0, 9) | texts)
fields = {
    "sheet": texts,
    "targets": st.lists(texts, min_size=1),
    "count": st.integers(-9, 9) | st.just("many"),
    "penalty": numbers,
    "penalties": st.lists(numbers, min_size=1),
    "intercept": st.booleans(),
    "x": st.lists(st.lists(numbers, max_size=2), min_size=1, max_size=2),
    "cv": inner,
    "steps": st.lists(inner, min_size=1, max_size=2),
    "target": texts,
}


@given(st.fixed_dictionaries({}, optional=fields))
def test_a_form_gives_the_request_or_the_errors_that_json_gives(fields):
    assert outcome(form(as_form(fields))) == outcome(httpx.Request("POST", "http://statbook", json=fields))


@given(st.binary() | st.just(b"\r\n--\r\n\r\n"))
def test_a_file_arrives_byte_for_byte(content):
    assert read(form(file=("a", content))).file == content


def test_fields_as_people_and_browsers_send_them():
    blank = dict.fromkeys(["sheet", "targets", "count", "x", "steps"], "")
    request = read(form(blank | {"intercept": "False", "penalty": ".5"}, cv=("cv.json", b'\xef\xbb\xbf{"folds": 3}\n')))
    assert request == Everything(file=b"a", intercept=False, penalty=0.5, cv=Inner(folds=3))


@pytest.mark.parametrize(
    ("data", "where", "cause"),
    [
        ({"count": [1, 2]}, ("count",), "twice"),
        ({"file": "a.csv"}, ("file",), "twice"),
        ({"cv": "loo"}, ("cv",), "JSON text"),
        ({"cv": '{"folds": 2, "folds": 3}'}, ("cv", "folds"), "twice"),
        ({"sheet": b"\xe4"}, ("sheet",), "UTF-8"),
    ],
)
def test_mistakes_of_forms_alone(data, where, cause):
    status, [(at, detail)] = outcome(form(data))
    assert (status, at, cause in detail) == (422, where, True)


def test_a_form_that_is_cut_short_or_unlabelled_is_a_400(api):
    whole = form()
    body, label = whole.read(), whole.headers["content-type"]
    nameless = body.replace(b' name="file";', b"")
    for content, kind in [(body[:-9], label), (b"", label), (nameless, label), (body, "multipart/form-data")]:
        response = api.request("POST", "/v1/regression/ols", content=content, headers={"content-type": kind})
        assert response.status_code == 400


def test_only_operations_that_take_a_file_take_a_form(api):
    assert api.upload("/v1/p-values", b"1").status_code == 415


def test_null_takes_a_field_away_unless_it_could_be_its_text():
    request = read(form(dict.fromkeys(["sheet", "decimal", "count", "penalties", "cv"], "null")))
    assert request == Everything(file=b"a", sheet="null")


@given(st.binary(max_size=200), st.sampled_from([base64.b64encode, base64.encodebytes]))
def test_a_file_arrives_in_json_as_base64(content, encode):
    assert read(httpx.Request("POST", "http://statbook", json={"file": encode(content).decode()})).file == content


@pytest.mark.parametrize("file", [b"a,y\n1,2\n2,5\n3,5\n", b"", b"PK\x03\x04 cut short"])
def test_a_file_in_json_gives_the_answer_or_the_error_of_a_form(api, file):
    in_json = api.call("/v1/regression/ols", {"file": file, "targets": ["y"]})
    assert in_json.json() == api.upload("/v1/regression/ols", file, targets=["y"]).json()


@pytest.mark.parametrize("file", ["a,y\n1,2", "data:text/csv;base64,YQ==", "YQ", "销", 5, [97]])
def test_a_file_that_is_not_base64_is_refused(api, file):
    problem = api.refused_fit("ols", file=file, targets=["y"])
    assert ("base64" in problem["detail"], problem["errors"][0]["pointer"]) == (True, "/file")
