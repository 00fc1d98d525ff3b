"""Columns and cells that have two readings, and rows that dwarf the others."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regression_api.core.dataset import Dataset
from regression_api.data.csv_reader import read_csv
from regression_api.data.roles import to_dataset
from statbook_kit.errors import InputError
from statbook_kit.reader.columns.kinds import may_be_left_out
from statbook_kit.reader.formats.arrow_reader import from_arrow
from tests.regression_api.calls import codes

OLS = "/v1/regression/ols"
X, Y = np.random.default_rng(0).uniform(3, 30, (2, 12)).round(2).tolist()


def written(**columns):
    columns = {"x": X, "y": Y} | columns
    return "\n".join([",".join(columns), *(",".join(map(str, row)) for row in zip(*columns.values(), strict=True))])


def body(**columns):
    return {"csv": written(**columns), "targets": ["y"]}


def dataset(**columns):
    return to_dataset(read_csv(written(**columns)), ["y"])


def outcomes(api, request, code):
    results = [response.json() for response in api.remedied(OLS, request, code)]
    return [(result["model"]["feature_names"], result["dropped_rows"]) for result in results]


@pytest.mark.parametrize("name", ["No.", "obs", "Row", "序号", "Observation Number", "S.No", "HouseNum", "#"])
@pytest.mark.parametrize("first", [0, 1])
def test_a_row_number_is_left_out(name, first):
    data = dataset(**{name: range(first, 12 + first)})
    assert (data.feature_names, data.notes[0].code) == (["x"], "column_left_out")
    assert may_be_left_out(["x", name])


@pytest.mark.parametrize(("name", "first"), [("t", 1), ("Day No.", 1), ("trend", 0), ("year", 1990), ("obs", 2)])
def test_time_is_a_feature(name, first):
    assert dataset(**{name: range(first, 12 + first)}).feature_names == ["x", name]


@pytest.mark.parametrize("name", ["dose", "Atomic number"])
def test_any_other_column_that_counts_the_rows_is_asked_about(api, name):
    request = body(**{name: range(1, 13), "z": X[::-1]}) | {"exclude": ["z"], "exclude_rows": [0, 4]}
    assert outcomes(api, request, "doubtful_column") == [(["x"], [0, 4]), (["x", name], [0, 4])]
    assert [each["doubtful"] for each in api.fit("columns", csv=request["csv"])["columns"]] == [0, 0, 1, 0]
    assert api.ok(OLS, request | {"exclude": ["x", "z"]})["model"]["feature_names"] == [name]
    assert name in to_dataset(read_csv(request["csv"]), ["y"], ask=False).feature_names
    assert not may_be_left_out(["x1", "1100", name])


def test_a_wide_table_has_a_short_remedy():
    columns = {f"v{at}": np.random.default_rng(at).random(12) for at in range(300)}
    with pytest.raises(InputError) as caught:
        dataset(dose=range(12), **columns)
    assert caught.value.remedies[1].fields == {"features": ["x", "dose:v299"]}


@pytest.mark.parametrize("code", [-99.99, -999, 9999, 99, -9])
def test_a_repeated_number_of_nines_is_asked_about(api, code):
    request = body(z=[code, *Y[:9], code, "NA"])
    assert outcomes(api, request, "doubtful_value") == [(["x", "z"], [11]), (["x", "z"], [0, 10, 11])]
    assert api.ok(OLS, request | {"exclude": ["z"]})["n_rows"] == 12


def test_negative_nines_among_positive_values_are_asked_about():
    with pytest.raises(InputError, match="far from the other values"):
        dataset(income=[-999, -999, *(1000 * round(value) for value in X[2:])])


def test_nines_in_single_precision():
    with pytest.raises(InputError, match="far from the other values"):
        to_dataset(from_arrow(pa.table({"x": X, "z": pa.array([-99.99, *Y[2:], -99.99], pa.float32())})))


@pytest.mark.parametrize("cells", [[999, 749, 499, 899] * 3, [-998, *X[:11]], [10000, 10000, *X[:10]], [1, 2, 9] * 4])
def test_other_numbers_are_values(cells):
    assert dataset(z=cells).sample.n == 12


def test_a_remedy_for_nines_spares_the_same_number_in_another_column(api):
    request = body(z=[99, *Y[:10], 99], weight=[80, 99, 120, 75, 101, 93] * 2)
    assert [rows for _, rows in outcomes(api, request, "doubtful_value")] == [[], [0, 11]]


def test_nines_may_be_repeated_across_columns(api):
    assert outcomes(api, body(x=[-999, *X[1:]], y=[*Y[1:], -999]), "doubtful_value")[1][1] == [0, 11]


def test_a_remedy_for_a_word_spares_it_where_it_is_a_level(api):
    assert outcomes(api, body(z=["none", *Y[:11]], g=["some", "none"] * 6), "not_a_number")[-1][1] == [0]


def test_a_remedy_for_words_does_not_settle_nines_unseen(api):
    request = body(z=[-999, "?", *Y[:9], -999])
    request |= api.refused(OLS, request)["remedies"][1]["fields"]
    assert outcomes(api, request, "not_a_number")[-1] == (["x", "z"], [0, 1, 11])


def test_a_remedy_keeps_namibia(api):
    request = body(z=["?", *Y[:11]], country=["NA", "ZA"] * 6)
    assert outcomes(api, request, "not_a_number")[-1] == (["x", "z", "country=ZA"], [0])


def test_numbers_and_text_have_three_readings(api):
    assert outcomes(api, body(z=[4, 6, "rotary"] * 4), "not_a_number") == [
        (["x", "z=6", "z=rotary"], []),
        (["x"], []),
        (["x", "z"], [2, 5, 8, 11]),
    ]
    assert outcomes(api, body(y=["n.d.", *Y[1:]]), "not_a_number") == [(["x"], [0])]
    assert dataset(z=[4, "front", "rear"] * 4).feature_names == ["x", "z=front", "z=rear"]


def test_levels_that_differ_in_case_have_three_readings(api):
    assert outcomes(api, body(z=["East", "west", *["East", "West"] * 5]), "similar_levels") == [
        (["x", "z=West", "z=west"], []),
        (["x"], []),
        (["x", "z=West"], [1]),
    ]


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        (
            body(z=[f'"{at + 1},{at * 37 + 100}"' for at in range(12)], x=[4, 7, 5] * 4, y=[1, 9, 4, 2] * 3),
            "doubtful_decimal",
        ),
        (body(price=X[::-1]) | {"features": ["x", "prise"]}, "unknown_column"),
        (body(weight=X[::-1]) | {"weight_column": "wieght"}, "unknown_column"),
        (body(weight=[0, *X[1:]]) | {"weight_column": "weight"}, "unusable_column"),
        (body(z=list("aabbccddefgh")) | {"features": ["x", "z"]}, "unusable_column"),
        (body(z=[1, 2] * 6) | {"features": ["x"], "categorical": ["z"]}, "unusable_column"),
        (body(id=range(12)) | {"exclude": ["x"]}, "no_features"),
        (body(a=[1.5, ""] * 6, b=["", 2.5] * 6), "too_few_rows"),
        (body(x=[0, *X[1:]]) | {"transforms": [{"kind": "log"}]}, "transform_failed"),
    ],
)
def test_every_remedy_leads_to_a_fit(api, request_, code):
    assert {response.status_code for response in api.remedied(OLS, request_, code)} == {200}


def test_each_candidate_for_a_curve_is_offered(api):
    responses = api.remedied("/v1/regression/curves", {"csv": written(), "families": ["linear"]}, "which_column")
    assert [response.status_code for response in responses] == [200, 200]


@pytest.mark.parametrize(
    ("cells", "code"), [("1,c", "unseen_category"), (",a", "missing_value"), ("?,a", "not_a_number")]
)
def test_a_row_that_cannot_be_predicted_can_be_skipped(api, cells, code):
    request = {"model": api.ok(OLS, body(g=["a", "b"] * 6))["model"], "csv": f"x,g\n2,b\n{cells}\n3,a"}
    (skipped,) = api.remedied("/v1/regression/predict", request, code)
    assert skipped.json()["predictions"][0]["values"][1] is None
    assert api.fit("predict", **request, exclude_rows=[1])["predictions"] == skipped.json()["predictions"]


@pytest.mark.parametrize("role", ["cluster_column", "group_column", "weight_column"])
def test_a_column_with_another_role_is_a_feature_if_it_is_categorical(role):
    table = read_csv(written(state=[1, 2, 3] * 4))
    assert to_dataset(table, ["y"], categorical=["state"], **{role: "state"}).feature_names == [
        "x",
        "state=2",
        "state=3",
    ]


def test_a_few_default_features_beside_a_spectrum_are_named(api):
    request = body(**{f"nm{900 + 2 * at}": np.random.default_rng(at).random(12) for at in range(20)}) | {"penalty": 1}
    assert "'x'" in api.fit("ridge", **request)["warnings"][0]["message"]
    assert codes(api.fit("ridge", **request)) == ["beside_spectrum"]
    assert codes(api.fit("ridge", **request, exclude=["x"])) == []
    assert codes(api.fit("ridge", **request, features=["x", "nm900:nm938"])) == []
    assert [each["in_spectrum"] for each in api.fit("columns", csv=request["csv"])["columns"]] == [0] * 2 + [1] * 20


@given(st.integers(0, 999), st.sampled_from([9, 10, 40, 1500]), st.integers(1, 7), st.sampled_from([1e-200, 1, 1e200]))
def test_dominant_rows_are_those_of_the_definition(seed, n, columns, unit):
    rng = np.random.default_rng(seed)
    rows = rng.normal(100, 1, (n, columns))
    rows[rng.integers(n, size=2)] += rng.normal(0, 2 * np.sqrt(n), (2, columns)) * (rng.random((2, columns)) < 0.6)
    squares = (rows - rows.mean(axis=0)) ** 2
    shares = squares / squares.sum(axis=0)
    expected = np.flatnonzero(((2 * (shares > 0.5).sum(axis=1) >= columns) | (shares >= 0.9).any(axis=1)) & (n >= 10))
    assert Dataset.from_arrays(rows * unit).dominant_rows.tolist() == expected.tolist()


def test_a_flag_that_is_set_once_does_not_dominate():
    assert not len(Dataset.from_arrays(np.c_[X, np.arange(12) == 3, np.sin(X)], Y).dominant_rows)


def test_a_dominant_row_is_named_and_numbered_as_it_was_sent():
    columns = {"name": [*"abcde", "World", *"fghijk"], "x": ["", *X[1:5], 900, *X[6:]], "g": ["a", "b", "c"] * 4}
    data = dataset(**columns)
    assert data.dominant_rows.tolist() == [5]
    assert "line 7 ('World')" in data.notes[-1].message
    assert not len(to_dataset(read_csv(written(**columns), exclude_rows=[5]), ["y"]).dominant_rows)
    matrix = Dataset.from_arrays(np.c_[[1, *columns["x"][1:]]], Y, exclude_rows=[2, 2])
    assert (matrix.dominant_rows.tolist(), matrix.dropped_rows.tolist(), matrix.sample.n) == ([5], [2], 11)


def test_responses_may_come_from_outside_the_table():
    data = to_dataset(read_csv(written(g=["", *["a", "b"] * 5, "a"])), responses=(["z"], np.c_[range(12)]))
    assert (data.target_names, data.sample.rows[:, -1].tolist()) == (["z"], list(range(1, 12)))


def test_a_row_number_may_skip_deleted_rows():
    numbers = [1, 2, 3, 5, 6, 7, 8, 9, 12, 13, 14, 15]
    assert dataset(**{"No.": numbers}).feature_names == ["x"]
    assert dataset(dose=numbers).feature_names == ["x", "dose"]


def test_a_row_number_is_a_trend_if_there_is_nothing_else(api):
    csv = written(obs=range(1, 13))
    assert to_dataset(read_csv(csv), ["y"], exclude=["x"]).feature_names == ["obs"]
    alone = "obs,y\n" + "\n".join(f"{at},{y}" for at, y in enumerate(Y, 1))
    assert api.fit("curves", csv=alone, y_column="y", families=["linear"])["n_rows"] == 12


def test_an_id_may_have_letters():
    assert dataset(id=[*range(1, 12), "11A"]).feature_names == ["x"]


def test_codes_among_names_are_levels_but_measurements_are_not():
    assert dataset(g=["none"] * 7 + [1] * 5).feature_names == ["x", "g=none"]
    for cells in (["ND"] * 7 + [0.5, 0.7, 1.1, 1.2, 2.5], ["?"] * 7 + [1] * 5):
        with pytest.raises(InputError, match="not numbers"):
            dataset(g=cells)


def test_nines_close_to_the_rest_are_values():
    assert dataset(purity=[99.1, 99.2, 99.3, 99.9] * 3).sample.n == 12


def test_a_prediction_is_not_scored_against_nines_unasked(api):
    model = api.ok(OLS, body())["model"]
    request = {"model": model, "csv": written(y=[-999, -999, *Y[2:]])}
    kept, without = api.remedied("/v1/regression/predict", request, "doubtful_value")
    assert without.json()["predictions"][0]["rmse"] < kept.json()["predictions"][0]["rmse"] / 10


def test_a_header_among_new_rows_keeps_its_place(api):
    result = api.fit("predict", model=api.ok(OLS, body())["model"], csv="x,z\n1,2\nx,z\n3,4")
    assert [value is None for value in result["predictions"][0]["values"]] == [False, True, False]
