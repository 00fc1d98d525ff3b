import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regression_api.routes.fits.ridge import RidgeRequest
from statbook_kit.http.json_reader import parse_plainly, read_json
from statbook_kit.http.limits import Limits
from statbook_kit.http.problems import ProblemError
from statbook_kit.http.schemas import to_json
from statbook_kit.http.validation import validated
from tests.service import Client

numbers = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(2**70), 2**70) | st.integers(-9, 9)
junk = st.recursive(
    st.none() | st.booleans() | st.text("[a\\") | numbers | st.just(float("nan")), st.lists, max_leaves=3
)
cells = st.one_of(*[st.integers(-9, 9)] * 8, numbers, junk)
vectors = st.lists(cells, max_size=3)
matrices = st.lists(st.lists(cells, min_size=2, max_size=2), max_size=3) | st.lists(vectors, max_size=3) | junk
bodies = st.fixed_dictionaries(
    {"x": matrices},
    optional={
        "y": vectors,
        "feature_names": st.lists(st.text("[]a", min_size=1), max_size=2),
        "cv": st.fixed_dictionaries({}, optional={"groups": vectors}) | st.just([{}]),
        "blocks": st.lists(
            st.fixed_dictionaries({"n": st.just(2), "means": vectors, "covariance": matrices}), max_size=2
        ),
        "records": st.lists(st.dictionaries(st.text("ab"), st.integers(0, 9) | st.text("[a") | st.none()), max_size=2),
    },
)


def read_plainly(body, schema, limits):
    return validated(parse_plainly(body), schema, limits)


def outcome(read, body):
    try:
        request = read(body, RidgeRequest, Limits())
        return to_json(request.model_copy(update={"records": None})), request.records and vars(request.records)
    except ProblemError as error:
        return error.status, error.mistakes


@settings(max_examples=600)
@given(fields=bodies, cut=st.none() | st.none() | st.none() | st.integers(0, 60))
def test_the_fast_reader_equals_the_plain_one(fields, cut):
    body = json.dumps(fields).encode()
    body = body if cut is None else body[:cut] + body[cut + 1 :]
    assert outcome(read_json, memoryview(body)) == outcome(read_plainly, body)


@pytest.mark.parametrize("x", ["[[1,2],[3,[4]]]", "[[1,2],[[3,4],[]]]", "[[1,2],[3]]", "[[1,2],3,4]", "[[1],[2,3,4]]"])
@pytest.mark.parametrize("names", ['["a"]', '["a[0]"]', r'["\u005b"]'])
def test_nothing_is_flattened_silently(x, names):
    status, mistakes = outcome(read_json, memoryview(f'{{"feature_names":{names},"x":{x}}}'.encode()))
    assert (status, mistakes[0][0][:2]) == (422, ("x", 1))


def test_numbers_survive_exactly():
    values = np.random.default_rng(0).integers(0, 2**62, 1000).view(float)
    request = read_json(memoryview(json.dumps({"y": values.tolist()}).encode()), RidgeRequest, Limits())
    assert json.loads(to_json(request))["y"] == values.tolist()


@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        (b'{"penalty":1,"penalty":2}', "/penalty"),
        (b'{"records":[{"a":1},{"a":1,"a":2}]}', "/records/1/a"),
        (b'{"records":[' + b'{"a":1},' * 100 + b'{"a":1,"a":2}]}', "/records/100/a"),
        (b'{"penalty":1,"penalty":2,"y":[100000000000000000000000]}', "/penalty"),
        (b'{"records":[{"a":1},{"a":100000000000000000000000,"a":2}]}', "/records/1/a"),
        (b'{"cv":{"folds":2.5}}', "/cv/folds"),
        (b'{"cv":{"groups":[1.0,9007199254740993.0]}}', "/cv/groups/1"),
        (b'{"y":[1,NaN]}', "/y/1"),
        (b"[]", ""),
    ],
)
def test_mistakes_in_the_json_itself(api, body, pointer):
    assert api.refused("/v1/regression/ridge", body)["errors"][0]["pointer"] == pointer


def test_a_whole_number_may_be_written_with_a_point(api):
    def fit(number):
        cv = {"method": "groups", "folds": number(2), "groups": [1, 1, 2, *map(number, [2, 3, 3])]}
        rows = [[1, 2], [2, 1], [3, 5], [4, 3], [5, 8], [6, 1]]
        return api.fit("pcr", x=rows, y=[1, 2, 4, 3, 7, 5], components=number(1), cv=cv)

    assert fit(float) == fit(int)
    block = {"n": 5.0, "means": [0, 0], "covariance": [[1, 0.5], [0.5, 1]]}
    model = api.fit("ols", blocks=[block], feature_names=["a"], target_names=["y"])["model"]
    predicted = api.fit("predict", model=model | {"format_version": 1.0}, x=[[2]])
    assert predicted["predictions"][0]["values"] == pytest.approx([1])


@pytest.mark.parametrize("body", [b"", b"{", b'{"a":"\xff"}', b"[" * 5000, '{"a":1}'.encode("utf-16")])
def test_what_is_not_json_is_a_400(api, body):
    api.refused("/v1/regression/ridge", body, status=400)


@pytest.mark.parametrize("cell", ["secret" * 1000, float("nan")], ids=["fast reader", "plain reader"])
def test_errors_are_few_and_short(api, cell):
    problem = api.refused("/v1/regression/ridge", {"x": [[cell] * 50] * 50} | {f"{'k' * 500}{n}": 1 for n in range(99)})
    assert len(problem["errors"]) == 20
    assert len(json.dumps(problem)) < 8000


def test_limits_on_cells_and_nesting():
    api = Client(max_cells=100, max_nesting=8, max_batch=3, max_table_cells=10)
    assert "STATBOOK_MAX_CELLS" in api.refused_fit("ridge", x=[[1.5] * 20] * 20)["detail"]
    assert (
        "STATBOOK_MAX_BATCH" in api.refused("/v1/p-values", {"distribution": "normal", "statistics": [1] * 4})["detail"]
    )
    assert "STATBOOK_MAX_TABLE_CELLS" in api.refused("/v1/tables/t")["detail"]
    model = api.fit("ols", x=[[1], [2], [4]], y=[1, 2, 3])["model"] | {"later": json.loads("[" * 9 + "]" * 9)}
    assert "STATBOOK_MAX_NESTING" in api.refused_fit("predict", model=model, x=[[1]])["detail"]
