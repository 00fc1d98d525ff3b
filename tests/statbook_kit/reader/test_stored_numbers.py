"""A number stays the number that was stored, whatever its precision, its label or its dress."""

import io
import zipfile

import httpx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from numpy.testing import assert_allclose

import statbook

OLS = "/v1/regression/ols"
RNG = np.random.default_rng(0)
A, B, NOISE = RNG.uniform(1, 9, size=(3, 42)).round(2)
CODES = np.tile([1.0, 2, 3, 4, 5, 6, 7], 6)
Y = (2 * A + CODES + NOISE / 9).round(3)
MOODS = dict(enumerate(["worst", "bad", "NA", "fair", "good", "fine", "best"], 1))


@pytest.fixture
def saved(tmp_path):
    def saved(kind, labels=None, **columns):
        frame, path = pd.DataFrame({"a": A, **columns, "y": columns.get("y", Y)}), tmp_path / "file"
        if kind == "sav":
            pyreadstat.write_sav(frame, path, variable_value_labels=labels)
        elif kind == "parquet":
            frame.to_parquet(path)
        else:
            frame.to_stata(path, write_index=False, value_labels=labels, version=114 if kind == "dta" else 118)
        return {"file": path.read_bytes(), "targets": ["y"]}

    return saved


def as_csv(**columns):
    return {"csv": pd.DataFrame({"a": A, **columns, "y": Y}).to_csv(index=False), "targets": ["y"]}


def slopes(answer):
    return answer["model"]["equations"][0]["coefficients"]


def least_squares(*columns, y=Y, rows=slice(None)):
    return np.linalg.lstsq(np.column_stack([np.ones(42), *columns])[rows], y[rows])[0][1:]


def with_cells(values, cells):
    return np.array([cells.get(row, value) for row, value in enumerate(values)])


@pytest.mark.parametrize("kind", ["dta", "parquet"])
def test_single_precision_is_matched_named_and_judged_as_such(api, saved, kind):
    coded = saved(kind, b=np.float32(with_cells(B, {3: -99.99})))
    assert api.ok(OLS, coded | {"missing": ["-99.99"]})["dropped_rows"] == [3]
    assert [each.json()["dropped_rows"] for each in api.remedied(OLS, coded, "doubtful_value")] == [[], [3]]

    doses = saved(kind, dose=np.float32(CODES / 10))
    model = api.ok(OLS, doses | {"categorical": ["dose"]})["model"]
    assert model["categories"][0]["levels"][:3] == ["0.1", "0.2", "0.3"]
    predicted = api.ok("/v1/regression/predict", {"model": model, "file": doses["file"]})
    model["categories"][0]["levels"] = levels = [repr(float(np.float32(code / 10))) for code in range(1, 8)]
    model["feature_names"][1:] = [f"dose={level}" for level in levels[1:]]  # as earlier releases stored them
    assert api.ok("/v1/regression/predict", {"model": model, "file": doses["file"]}) == predicted

    summed = saved(kind, b=np.float32(B), total=np.float32(A) + np.float32(B))
    assert api.refused(OLS, summed)["code"] == "dependent_features"


@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame, pl.DataFrame, lambda x: pd.DataFrame(x).assign(g="k")])
def test_a_total_in_single_precision_is_dependent_from_python_too(wrap):
    parts = np.float32(np.column_stack([A, B]))
    with pytest.raises(statbook.InputError) as refusal:
        statbook.OLS().fit(wrap(np.column_stack([parts, parts.sum(axis=1)])), Y)
    assert refusal.value.code == "dependent_features"
    close = np.float32(np.column_stack([A, B, A + B + NOISE / 1000]))
    assert_allclose(statbook.OLS().fit(close, Y).coef_, least_squares(*close.T.astype(float)), rtol=1e-7)


@pytest.mark.parametrize("kind", ["dta", "new dta", "sav"])
def test_labels(api, saved, kind):
    as_numbers = least_squares(A, CODES)
    whole = saved(kind, {"mood": MOODS}, mood=CODES)
    fit = api.ok(OLS, whole)
    assert (fit["n_rows"], fit["model"]["categories"][0]["levels"]) == (42, list(MOODS.values()))
    assert_allclose(slopes(api.ok(OLS, whole | {"numeric": ["mood"]})), as_numbers)
    assert api.ok(OLS, whole | {"missing": ["best"]})["n_rows"] == 36
    assert_allclose(slopes(api.ok(OLS, whole | {"targets": ["mood"]})), least_squares(A, Y, y=CODES))
    forward = api.ok(OLS, whole | {"cv": {"method": "forward", "group_column": "mood", "folds": 6}})
    assert forward["cv"]["fold_of_row"][:7] == [-1, 0, 1, 2, 3, 4, 5]

    ends = saved(kind, {"mood": {1: "low", 7: "high"}}, mood=CODES)
    numbers, category, gaps = (each.json() for each in api.remedied(OLS, ends, "doubtful_column"))
    assert_allclose(slopes(numbers), as_numbers)
    assert (len(slopes(category)), gaps["n_rows"]) == (7, 30)
    for labels in ({code: str(code) for code in MOODS}, {99: "refused"}):
        assert_allclose(slopes(api.ok(OLS, saved(kind, {"mood": labels}, mood=CODES))), as_numbers)


@pytest.mark.parametrize("kind", ["dta", "new dta"])
def test_a_stata_file_cut_inside_its_labels_is_refused(api, saved, kind):
    body = saved(kind, {"mood": MOODS}, mood=CODES)
    for lost in (1, 14, 40, 70):
        assert api.refused(OLS, body | {"file": body["file"][:-lost]})["code"] == "unreadable_file"


def test_a_file_on_which_the_parser_crashes_is_called_damaged(url, saved):
    whole = saved("sav", {"mood": MOODS}, mood=CODES)["file"]
    at = whole.index(b"\4\0\0\0\1\0\0\0\2\0\0\0") + 10  # the column that the labels are for
    damaged = whole[:at] + b"\4" + whole[at + 1 :]
    answers = [httpx.post(url + OLS, files={"file": file}, data={"targets": "y"}) for file in (damaged, whole)]
    assert (answers[0].json()["code"], answers[1].status_code) == ("unreadable_file", 200)


@pytest.mark.parametrize("kind", ["dta", "sav"])
def test_a_file_that_is_read_in_batches_of_columns(api, saved, kind, monkeypatch):
    body = saved(kind, {"mood": MOODS}, b=B, noise=NOISE, mood=CODES)
    at_once = api.ok(OLS, body)
    monkeypatch.setattr("statbook_kit.reader.formats.labelled_reader._COLUMNS_AT_ONCE", 2)
    assert api.ok(OLS, body) == at_once


@pytest.mark.parametrize("encoding", ["latin-1", "Latin_1", "windows-1252"])
def test_python_s_names_for_encodings_serve_for_stata(api, saved, encoding):
    body = saved("dta", {"mood": MOODS | {1: "müde"}}, mood=CODES)
    assert api.ok(OLS, body | {"encoding": encoding})["model"]["categories"][0]["levels"][0] == "müde"


@pytest.mark.parametrize(
    ("cells", "missing"),
    [
        ({5: -99.99}, None),
        ({5: -99, 8: -98}, None),
        ({5: 998, 8: 999}, ["n.d."]),
        ({5: -98, 8: -99}, ["-99"]),
        ({5: -99, 8: -98, 9: -97}, None),
        ({5: -88, 8: -99}, None),
        ({5: 97, 8: 98, 9: 99}, None),
        ({5: 777, 8: 999}, None),
    ],
)
def test_a_code_is_asked_about_until_it_is_named(api, cells, missing):
    body = as_csv(b=with_cells(B, cells)) | {"missing": missing}
    kept, left_out = (each.json() for each in api.remedied(OLS, body, "doubtful_value"))
    assert 5 not in kept["dropped_rows"]
    assert left_out["dropped_rows"] == list(cells)


def test_the_remedy_for_one_column_s_code_keeps_another_s_real_values(api):
    body = as_csv(b=with_cells(B, {5: 99}), age=with_cells(CODES * 13, {0: 99}))
    assert [each.json()["dropped_rows"] for each in api.remedied(OLS, body, "doubtful_value")] == [[], [5]]


def test_a_mark_that_matches_nothing_is_named(api):
    answer = api.ok(OLS, as_csv(b=with_cells(B, {5: -1})) | {"missing": ["-1.0", "-2", "NA", "gone"]})
    assert "'-2', 'gone'," in next(each["message"] for each in answer["warnings"] if each["code"] == "unused_mark")


@pytest.mark.parametrize(
    ("cells", "is_category"),
    [
        (["<0.5", "<0.8", "<1", "<1", "<1", "<1", "1.2"], False),
        (["<40", ">=40"], True),
        (["<5", "5-9", ">9"], True),
        (["<1e-3", "<2e-3", "< 0.5", "3.4"], False),
        (["<0.5", "ND", "BDL", "3.4"], False),
    ],
)
def test_bounds_are_no_category_unless_they_name_classes(api, cells, is_category):
    answer = api.call(OLS, as_csv(lead=np.resize(cells, 42))).json()
    assert answer.get("code") == (None if is_category else "not_a_number")


@pytest.mark.parametrize("dress", ["-    {} €", "-$  {}", "$ -  {}", "− {}"])
def test_a_minus_may_stand_far_from_its_digits(api, dress):
    assert_allclose(slopes(api.ok(OLS, as_csv(b=[dress.format(each) for each in B]))), least_squares(A, -B))


def test_tables_whose_columns_differ_in_order_are_never_joined(api):
    frame = pd.DataFrame({"a": A, "b": B, "y": Y})
    text = frame[:20].to_csv(index=False) + "\n" + frame[20:][["b", "a", "y"]].to_csv(index=False)
    body = {"csv": text, "targets": ["y"], "exclude_rows": [20], "test_rows": [1, 2, 25, 26, 27]}
    problem = api.refused("/v1/regression/compare", body)
    assert [each["fields"]["test_rows"] for each in problem["remedies"]] == [[1, 2], [4, 5, 6]]


def test_a_heading_that_is_repeated_above_its_columns_is_joined_to_them(api):
    columns = pd.MultiIndex.from_product([["Close", "Open"], ["AAA", "BBB"]], names=["Price", "Ticker"])
    days = pd.date_range("2024-01-01", periods=42, name="Date")
    text = pd.DataFrame(np.column_stack([Y, A, B, NOISE]), days, columns).to_csv()
    answer = api.ok(OLS, {"csv": text, "targets": ["Close AAA"]})
    assert answer["model"]["feature_names"] == ["Close BBB", "Open AAA", "Open BBB"]
    assert_allclose(slopes(answer), least_squares(A, B, NOISE))


def repacked(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_an_xlsx_is_found_by_its_links(api):
    book = openpyxl.Workbook()
    for row in [("a", "y"), *zip(A.tolist(), Y.tolist(), strict=True)]:
        book.active.append(row)
    book.save(file := io.BytesIO())
    archive = zipfile.ZipFile(file)
    parts = {name.replace("workbook.xml", "main.xml"): archive.read(name) for name in archive.namelist()}
    moved = repacked({name: content.replace(b"workbook.xml", b"main.xml") for name, content in parts.items()})
    assert_allclose(slopes(api.ok(OLS, {"file": moved, "targets": ["y"]})), least_squares(A))


@pytest.mark.parametrize(
    "file",
    [
        b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"),
        b"\xd0\xcf\x11\xe0" + bytes(508) + b"\x09\x08\x10\x00" + bytes(16) + b"\x2f\x00\x06\x00",
        repacked({"content.xml": "?", "META-INF/manifest.xml": "<manifest:encryption-data/>"}),
    ],
    ids=["xlsx", "xls", "ods"],
)
def test_a_password_is_named(api, file):
    assert "password" in api.refused(OLS, {"file": file, "targets": ["y"]})["detail"]


def test_the_powers_of_years_in_single_precision_are_not_dependent():
    years, cubic = np.arange(1980.25, 2022)[:, None], [{"kind": "polynomial", "degree": 3}]
    single, double = (statbook.OLS(transforms=cubic).fit(years.astype(kind), Y) for kind in (np.float32, float))
    assert_allclose(single.predict(years), double.predict(years))
    parts = np.float32(np.column_stack([A, B]))
    with pytest.raises(statbook.InputError, match=r"x1.*x2.*x3"):
        statbook.OLS(transforms=[{"kind": "polynomial", "degree": 2}]).fit(np.c_[parts, parts.sum(axis=1)], Y)


@pytest.mark.parametrize("kind", ["dta", "sav"])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_an_encoding_that_these_formats_never_have_is_named(api, saved, kind, encoding):
    assert api.refused(OLS, saved(kind, b=B) | {"encoding": encoding})["code"] == "wrong_encoding"
