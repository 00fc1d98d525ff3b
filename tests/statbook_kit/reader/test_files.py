"""Uploads: text in any encoding, workbooks, Parquet and Arrow all give the same table."""

import contextlib
import csv
import datetime
import decimal
import gzip
import io
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from odf import opendocument, table, text
from pyarrow import parquet

from regression_api.data.roles import to_dataset
from statbook_kit.errors import InputError
from statbook_kit.reader.cells.grid import Origin, Reading
from statbook_kit.reader.cells.scanning import trimmed
from statbook_kit.reader.formats.arrow_reader import from_arrow
from statbook_kit.reader.formats.file_reader import read_file
from statbook_kit.reader.formats.splitting import split_rows
from tests.regression_api.calls import codes, estimates

PRICES = [1 / 3, 2.5, 4.125, 1.234, 7.0, 3.75, 0.1 + 0.2, 5.5]
SALES = [12, 17, 21, 9, 40, 22, 8, 31]
ROWS = [["price", "region", "sales"], *map(list, zip(PRICES, ["north", "south"] * 4, SALES, strict=True))]


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


def as_text(rows, encoding="utf-8", separator=","):
    return "\n".join(separator.join(map(str, row)) for row in rows).encode(encoding)


def as_xlsx(rows, **other_sheets):
    workbook = openpyxl.Workbook()
    for sheet, cells in [(workbook.active, rows), *((workbook.create_sheet(n), c) for n, c in other_sheets.items())]:
        for row in cells:
            sheet.append(row)
    return saved(workbook.save)


def as_xls(rows):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("data")
    for at, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(at, column, cell)
    return saved(workbook.save)


def as_ods(rows, rows_repeated=1, columns_repeated=1):
    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="data")
    for cells in rows:
        sheet.addElement(row := table.TableRow(numberrowsrepeated=rows_repeated))
        for cell in cells:
            value = {"valuetype": "string"} if isinstance(cell, str) else {"valuetype": "float", "value": cell}
            row.addElement(element := table.TableCell(numbercolumnsrepeated=columns_repeated, **value))
            element.addElement(text.P(text=str(cell)))
    document.spreadsheet.addElement(sheet)
    return saved(document.write)


def frame(rows):
    return pa.table({name: list(cells) for name, *cells in zip(*rows, strict=True)})


def as_parquet(rows):
    return saved(lambda file: parquet.write_table(frame(rows), file, row_group_size=3))


def as_arrow(columns, new=pa.ipc.new_file, **options):
    def write(file):
        with new(file, columns.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
            writer.write_table(columns, max_chunksize=max(len(columns) // 3, 1))

    return saved(write)


def as_zip(files):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)

    return saved(write)


def as_stata(columns, **options):
    return saved(lambda file: columns.to_stata(file, write_index=False, **{"version": 118} | options))


def as_spss(columns, **options):
    with tempfile.TemporaryDirectory() as folder:
        pyreadstat.write_sav(columns, path := Path(folder, "table.sav"), **options)
        return path.read_bytes()


FORMATS = {
    "text": as_text,
    "xlsx": as_xlsx,
    "xls": as_xls,
    "ods": as_ods,
    "parquet": as_parquet,
    "arrow": lambda rows: as_arrow(frame(rows)),
    "arrow stream": lambda rows: as_arrow(frame(rows), pa.ipc.new_stream, compression="zstd"),
    "stata": lambda rows: as_stata(frame(rows).to_pandas()),
    "old stata": lambda rows: as_stata(frame(rows).to_pandas(), version=114),
    "spss": lambda rows: as_spss(frame(rows).to_pandas()),
    "compressed spss": lambda rows: as_spss(frame(rows).to_pandas(), compress=True),
    "gzip": lambda rows: gzip.compress(as_text(rows)),
    "zip from a Mac": lambda rows: as_zip(
        {"a/": "", "a/b.csv": as_text(rows), "__MACOSX/a/._b": "x", ".DS_Store": "x"}
    ),
    "workbook in a zip": lambda rows: as_zip({"a.xlsx": as_xlsx(rows)}),
    "parquet in a gzip": lambda rows: gzip.compress(as_parquet(rows)),
}


def upload(api, operation, file, status=200, **fields):
    response = api.upload(f"/v1/regression/{operation}", file, **fields)
    assert response.status_code == status, response.text
    return response.json()


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_fits_and_predicts_alike(api, kind):
    expected = api.fit("ols", x=[[price, at % 2] for at, price in enumerate(PRICES)], y=SALES, include=["fitted"])
    result = upload(api, "ols", FORMATS[kind](ROWS), targets="sales")
    assert_allclose(estimates(result), estimates(expected), rtol=1e-13)
    assert result["warnings"] == []
    predicted = upload(api, "predict", FORMATS[kind](ROWS), model=result["model"])
    assert_allclose(predicted["predictions"][0]["values"], expected["fits"][0]["fitted"])


@pytest.mark.parametrize("kind", [kind for kind in FORMATS if kind != "text"])
def test_a_damaged_file_is_refused_wherever_the_damage_is(kind):
    file, rng = FORMATS[kind](ROWS), np.random.default_rng(0)
    with pytest.raises(InputError, match="damaged"):
        read_file(file[: len(file) // 2 + 3])
    for _ in range(60):  # a flipped byte may be harmless, but is never a crash
        spoilt = bytearray(file)
        spoilt[rng.integers(8, len(file))] ^= 0xFF
        with contextlib.suppress(InputError):
            to_dataset(read_file(bytes(spoilt), Reading(max_cells=10**5)), ["sales"])


@pytest.mark.parametrize(
    ("file", "fields", "words"),
    [
        (b"", {}, "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not delimited text"),
        (as_xlsx([]), {}, "empty"),
        (b'[\n{"price": 1, "sales": 2}\n]', {}, "send JSON as records"),
        (FORMATS["old stata"](ROWS), {"encoding": "none"}, "Choose its encoding"),
        (as_zip({"a.csv": "x", "b.csv": "y"}), {}, "several files: 'a.csv', 'b.csv'"),
        (gzip.compress(as_zip({"a.csv": "x"})), {}, "packed twice"),
        (as_zip({"[Content_Types].xml": "", "word/document.xml": ""}), {}, "can't be read as a workbook"),
        (2 * FORMATS["arrow stream"](ROWS), {}, "two streams"),
        (saved(pl.DataFrame({"x": pl.Series([1], dtype=pl.Int128)}).write_ipc), {}, "type of column"),
        (as_parquet(ROWS), {"lines": "1:5"}, "does not apply"),
        (as_text(ROWS), {"lines": "5:2"}, "the first and the last line"),
        (as_text(ROWS), {"lines": "50:"}, "is empty in lines 50:"),
        (as_xlsx(ROWS), {"sheet": "other"}, "'Sheet'"),
        (as_xlsx(ROWS), {"encoding": "gbk"}, "does not apply"),
        (as_text(ROWS), {"sheet": "data"}, "does not apply"),
        (as_text(ROWS), {"encoding": "hex"}, "not a known encoding"),
        (as_text([["é"], [1]], "cp1252"), {"encoding": "utf-8"}, "is not how"),
        (
            as_xlsx([[], ["Title"], *ROWS[:3], ["#DIV/0!", "north", 3], *ROWS[3:]]),
            {},
            "'#DIV/0!' in column 'price' on row 6",
        ),
        (as_text([["n" * 5000, "region", "sales"], *ROWS[1:]]), {}, "5,000 characters"),
        (as_text([["n" * 500_000, "region", "sales"], *ROWS[1:]]), {}, "characters"),
    ],
    ids=lambda value: "file" if isinstance(value, bytes) else None,
)
def test_a_refusal_names_its_cause(api, file, fields, words):
    problem = upload(api, "ols", file, 422, targets="sales", **fields)
    assert words in problem["detail"]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Größe", "Région", "Umsätze €", "Köln", "Besançon"]),
        ("cp1252", ["price", "town", "sales", "Köln", "Bonn"]),
        ("gbk", ["price", "sex", "sales", "男", "女"]),
        ("gbk", ["价格", "地区", "销售额", "北京", "上海"]),
        ("cp932", ["価格", "地域", "売上高", "東京", "おおさか"]),
        ("cp1251", ["цена", "регион", "продажи", "Москва", "Самара"]),
        ("utf-16", ["价格", "Région", "продажи", "Köln", "上海"]),
    ],
)
def test_the_encoding_is_found(api, encoding, names):
    rows = [names[:3], *([price, names[3 + at % 2], sales] for at, (price, _, sales) in enumerate(ROWS[1:]))]
    model = upload(api, "ols", as_text(rows, encoding, "\t"), targets=names[2])["model"]
    assert model["categories"] == [{"column": names[1], "levels": sorted(names[3:])}]


def test_the_encoding_may_show_only_at_the_end():
    assert read_file(as_text([["a", "b"], *[["x", 1]] * 80_000, ["Köln", 2]])).cell(0, 80_000) == "Köln"


def test_sheets(api):
    file = as_xlsx(ROWS, later=[["Sales in 2026"], [], *ROWS[:6], [], ["Source: a survey"]])
    assert "'later'" in upload(api, "ols", file, targets="sales")["warnings"][0]["message"]
    described = upload(api, "columns", file, sheet="Later")
    assert (described["sheet"], described["sheets"], described["n_rows"]) == ("later", ["Sheet", "later"], 5)
    assert [(row["line"], row["reason"]) for row in described["rows_left_out"]] == [(1, "a title"), (10, "a note")]
    assert codes(described) == ["rows_left_out"]


def test_numbers_in_a_sheet_never_pass_through_text():
    """1.234 beside text with decimal commas would be ambiguous if it did."""
    rows = [[900, 902.5, "sales"], [1.234, "1,5", 1], [2.125, 2.5, 2], [840, "3,25", 4], [1 / 3, 1, 3]]
    data = to_dataset(read_file(as_xls(rows)), ["sales"])
    assert data.feature_names == ["900", "902.5"]
    assert data.sample.rows[:, :2].tolist() == [[1.234, 1.5], [2.125, 2.5], [840, 3.25], [1 / 3, 1]]


def test_typed_columns_keep_their_types():
    columns = {
        "zip": ["01", "02"] * 3,
        "dose": pa.array([10, 5] * 3).dictionary_encode(),
        "key": [2**60, 2**60 + 1] * 3,
        "day": [datetime.datetime(2020, 1, 1 + at % 2, tzinfo=datetime.UTC) for at in range(6)],
        "cost": [decimal.Decimal(f"{at}.1") for at in range(6)],
        "small": pa.array([0.1, 1, 7, 2, None, 4], pa.float32()),
        "tags": [[1]] * 6,
        "__index_level_0__": range(6),
        "sold": [True, False, False, True, True, True],
    }
    data = to_dataset(from_arrow(pa.table(columns)), ["sold"], categorical=["day"])
    assert data.feature_names == ["zip=02", "dose=10", f"key={2**60 + 1}", "day=2020-01-02", "cost", "small"]
    assert data.sample.rows[0].tolist() == [0, 1, 0, 0, 0.1, float(np.float32(0.1)), 1]
    assert data.dropped_rows.tolist() == [4]
    assert "'tags'" in data.notes[0].message
    with pytest.raises(InputError, match=r"'inf' in column 'x' on row 1 \(counting from 0\)"):
        to_dataset(from_arrow(pa.table({"x": [1, np.inf, 3], "y": [1, 2, 4]})), ["y"])


BOMBS = {
    "gzip": lambda: gzip.compress(bytes(10**7)),
    "zip": lambda: as_zip({"a.csv": bytes(10**7)}),
    "xlsx": lambda: as_xlsx([range(1000)] * 2 + [[1]] * 200),
    "stata": lambda: as_stata(pd.DataFrame({"x": np.zeros(10**5 + 1, np.int8)})),
    "repeats": lambda: as_ods([[1]], 90_000, 1000),
    "parquet": lambda: saved(lambda file: parquet.write_table(pa.table({"x": np.zeros(10**6)}), file)),
    "arrow": lambda: as_arrow(pa.table({"x": np.zeros(10**6)}), compression="zstd"),
    "a repeated string": lambda: as_arrow(pa.table({"x": pa.DictionaryArray.from_arrays([0] * 50_000, ["a" * 10**5])})),
    "empty lines": lambda: as_text([["x"] * 1000] + [range(1000)] * 9 + [[]] * 50_000 + [range(1000)]),
    **{f"text with {mark!r}": lambda mark=mark: as_text([range(1000)] * 200, separator=mark) for mark in ",;\t| "},
}


@pytest.mark.parametrize("kind", BOMBS)
def test_what_would_unpack_past_the_limit_is_refused(kind):
    with pytest.raises(InputError, match="STATBOOK_MAX_CELLS"):
        read_file(BOMBS[kind](), Reading(max_cells=10**5))


def test_a_label_merged_down_its_rows_belongs_to_each():
    workbook = openpyxl.Workbook()
    for row in [[], *([None, *row] for row in ROWS)]:
        workbook.active.append(row)
    workbook.active["C7"] = "west"
    for cells in ("C3:C6", "C7:C10"):
        workbook.active.merge_cells(cells)
    data = to_dataset(read_file(saved(workbook.save)), ["sales"])
    assert data.feature_names == ["price", "region=west"]
    assert data.sample.rows[:, 1].tolist() == [0] * 4 + [1] * 4


def test_durations_are_seconds():
    waits = [datetime.timedelta(seconds=seconds) for seconds in (2.5, 90, 7)]
    assert from_arrow(pa.table({"wait": waits})).numbers.tolist() == [[2.5, 90, 7]]


def test_a_category_of_numbers_stays_one_in_parquet():
    frame = pd.DataFrame({"plant": pd.Categorical([1, 2, 3, 1, 2, 3, 1, 2]), "sales": SALES})
    assert to_dataset(read_file(frame.to_parquet()), ["sales"]).feature_names == ["plant=2", "plant=3"]


def edited(workbook, old, new, part="xl/worksheets/sheet1.xml"):
    archive = zipfile.ZipFile(io.BytesIO(workbook))
    parts = {name: archive.read(name) for name in archive.namelist()}
    changed, count = re.subn(old, new, parts[part])
    assert count
    return as_zip(parts | {part: changed})


def refusal(file, **options):
    with pytest.raises(InputError) as caught:
        read_file(file, Reading(**options))
    return caught.value


def remedied(api, file, code, **fields):
    responses = api.remedied("/v1/regression/ols", {"file": file, "targets": ["sales"]} | fields, code)
    return [response.json() for response in responses]


def fitted_from(api, rows):
    return estimates(upload(api, "ols", as_text(rows), targets="sales"))


@pytest.mark.parametrize("write", [as_text, as_xlsx, as_xls, as_ods, lambda rows: as_text(rows).replace(b"\n", b"\r")])
def test_lines_choose_a_table_and_keep_their_numbers(api, write):
    rows = [["First"], *ROWS[:6], [], ["Second"], ROWS[0], *ROWS[3:], ["oops", "north", 3], *ROWS[1:3]]
    assert_allclose(
        estimates(upload(api, "ols", write(rows), targets="sales", lines="2:7")), fitted_from(api, ROWS[:6])
    )
    second = upload(api, "ols", write(rows), targets="sales", lines="10:16")
    assert_allclose(estimates(second), fitted_from(api, [ROWS[0], *ROWS[3:]]))
    assert second["warnings"] == []
    assert re.search("(line|row) 17", upload(api, "ols", write(rows), 422, targets="sales", lines="10:")["detail"])
    assert read_file(write(rows), Reading(lines="11:13", header=False)).lines.tolist() == [11, 12, 13]


@pytest.mark.parametrize("write", [as_text, as_xlsx])
@pytest.mark.parametrize("wanted", [[], ["y"]])
@pytest.mark.parametrize(
    ("upper", "lower", "names"),
    [
        (["shop", "Site", "", "y"], ["", "price", "area", ""], ["shop", "price", "area", "y"]),
        (["shop", "Site", "", ""], ["", "price", "area", "y"], ["shop", "price", "area", "y"]),
        (["y", "In", "", "Out", ""], ["", "a", "b", "a", "b"], ["y", "In a", "In b", "Out a", "Out b"]),
        (["shop", "Cost", "", "y"], ["", 2020, 2021, ""], ["shop", "Cost 2020", "Cost 2021", "y"]),
        (["Sales", "", "", ""], ["", "price", "area", "y"], ["", "price", "area", "y"]),
    ],
)
def test_a_heading_that_spans_columns_loses_none(write, wanted, upper, lower, names):
    numbers = np.random.default_rng(0).random((8, len(names))).round(5)
    table = read_file(write([upper, lower, *numbers.tolist()]), Reading(wanted))
    assert (table.names, table.numbers.T.tolist()) == (names, numbers.tolist())


def test_a_first_row_of_data_is_not_joined_to_a_header_with_an_empty_name():
    table = read_file(b"shop,x,,y\nA,1,late,2\nB,3,,5\nC,4,,1\n")
    assert (table.names, table.n_rows) == (["shop", "x", "", "y"], 3)


def test_a_doubtful_header_has_both_remedies(api):
    responses = api.remedied("/v1/regression/pca", {"csv": "1,2\n3,5\n4,4\n7,1\n"}, "doubtful_header")
    assert [response.json()["n_rows"] for response in responses] == [4, 3]


def test_a_wrong_delimiter_or_encoding_has_a_remedy(api):
    rows = [["Größe", "Région", "sales"], *ROWS[1:]]
    for code, fields in ("uneven_rows", {"delimiter": ";"}), ("wrong_encoding", {"encoding": "utf-8"}):
        result = remedied(api, as_text(rows, "cp1252"), code, **fields)[0]
        assert result["model"]["feature_names"] == ["Größe", "Région=south"]


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_the_end_that_dos_writes_does_not_make_a_file_binary(encoding):
    name = "x" if encoding == "ascii" else "Größe"
    table = read_file(as_text([[name, "y"], *([at % 7, at % 5] for at in range(50))], encoding) + b"\r\n\x1a")
    assert (table.names, table.n_rows) == ([name, "y"], 50)


@pytest.mark.parametrize(
    "notes",
    [
        [],
        [["Exported on Monday"]],
        [["name", "meaning"], ["price", "in euros"], ["sales", "a week"]],
        [["a", "b"], [1, 2]],
    ],
)
def test_the_table_on_another_sheet_is_offered(api, notes):
    (result,) = remedied(api, as_xlsx(notes, more=[["See Data"]], Data=ROWS), "which_sheet")
    assert_allclose(estimates(result), fitted_from(api, ROWS))


def test_a_name_that_no_sheet_has_is_an_unknown_column(api):
    assert upload(api, "ols", as_xlsx(ROWS, more=ROWS), 422, targets="sale")["code"] == "unknown_column"
    assert len(remedied(api, as_xlsx(ROWS, more=ROWS), "which_sheet", sheet="less")) == 2


WITH_FORMULAS = as_xlsx([*ROWS[:3], ["=2+2", "north", 3], ["=1-1", "south", 4], *ROWS[3:]])
SAVED_VALUE = rb"</f><v ?/>|</f><v></v>"


@pytest.mark.parametrize("value", [b"</f>", b"</f><v/>", b"</f><v>0</v>"])
def test_formulas_that_were_never_calculated_are_refused(value):
    error = refusal(edited(WITH_FORMULAS, SAVED_VALUE, value))
    assert (error.code, error.remedies) == ("uncalculated_formulas", [])
    assert "cell A4" in str(error)


def test_formulas_that_were_calculated_give_their_values():
    zeros = edited(WITH_FORMULAS, SAVED_VALUE, b"</f><v>0</v>")
    assert read_file(edited(zeros, rb"2</f><v>0", b"2</f><v>4")).numbers[0, 2:4].tolist() == [4, 0]
    assert read_file(edited(zeros, rb'fullCalcOnLoad="1"', b"", "xl/workbook.xml")).numbers[0, 2:4].tolist() == [0, 0]
    assert read_file(as_xlsx(ROWS, totals=[["=1+1"]])).n_rows == 8


def test_a_total_that_was_never_calculated_can_be_left_out(api):
    (result,) = remedied(api, as_xlsx([*ROWS, ["=SUM(A2:A9)", "Total", "=SUM(C2:C9)"]]), "uncalculated_formulas")
    assert_allclose(estimates(result), fitted_from(api, ROWS))


def with_stray_cell(place):
    workbook = openpyxl.load_workbook(io.BytesIO(as_xlsx(ROWS + ROWS[1:] * 20)))
    workbook.active[place] = "stray"
    return saved(workbook.save)


@pytest.mark.parametrize("place", ["T900000", "XFD50"])
@pytest.mark.parametrize(
    "change",
    [
        (rb"<dimension [^>]*>", b""),
        (rb'<c (r="\w+") ([^>]*)>', rb"<c \2 \1>"),
        (rb"<(/?)(?=[a-z])", rb"<\1x:"),
        (rb' r="([A-Z]+\d+)"', rb" r='\1'"),
    ],
)
def test_a_stray_cell_is_named_however_the_xml_is_written(place, change):
    file = edited(edited(with_stray_cell(place), *change), rb'xmlns=("[^"]*")', rb"xmlns=\1 xmlns:x=\1")
    assert f"cell {place} of the sheet 'Sheet'" in str(refusal(file))


def test_a_stray_cell_is_named_in_xls_and_ods():
    assert "cell IV65536 " in str(refusal(as_xls([*ROWS, *[[]] * 65_526, [None] * 255 + ["stray"]])))
    gap = b'<table:table-row table:number-rows-repeated="900000"><table:table-cell/></table:table-row>'
    ods = edited(as_ods([*ROWS, [1]]), rb"(?s)(.*)(<table:table-row)", rb"\1" + gap + rb"\2", "content.xml")
    assert "cell A900010 " in str(refusal(ods))


def test_far_cells_that_are_only_formatted_or_on_another_sheet_do_no_harm():
    workbook = openpyxl.load_workbook(io.BytesIO(as_xlsx(ROWS, other=[[1]])))
    workbook.active["Z900000"].number_format = "0.00"
    workbook["other"]["Z900000"] = 1
    assert read_file(saved(workbook.save)).n_rows == 8


@pytest.mark.parametrize("number_format", ["[h]:mm:ss", "yyyy-mm-dd", "yyyy-mm-dd hh:mm", "hh:mm"])
@pytest.mark.parametrize("value", [1.7e9, -1.7e9, 3e6, 1e18, -1e300, -1.5])
def test_no_date_or_duration_is_a_fault(number_format, value):
    workbook = openpyxl.load_workbook(io.BytesIO(as_xlsx([[], *ROWS])))
    workbook.active["A4"], workbook.active["A4"].number_format = value, number_format
    try:
        assert read_file(saved(workbook.save)).n_rows == 8
    except InputError as error:
        assert "row 4 is formatted as a date or duration" in str(error)  # noqa: PT017


def test_a_sheets_durations_are_seconds():
    waits = [[datetime.timedelta(seconds=seconds), 1] for seconds in (2.5, 90, 200_000)]
    assert read_file(as_xlsx([["wait", "y"], *waits])).numbers[0].tolist() == [2.5, 90, 200_000]


def test_a_parquet_page_that_fails_its_checksum_is_refused():
    options = {"compression": None, "write_statistics": False, "write_page_checksum": True}
    file = saved(lambda file: parquet.write_table(frame(ROWS), file, **options))
    assert "checksum" in str(refusal(file.replace(np.float64(2.5).tobytes(), np.float64(3.5).tobytes())))


def test_parquet_text_may_have_any_encoding():
    options = {"use_dictionary": False, "column_encoding": {"region": "DELTA_BYTE_ARRAY"}}
    assert read_file(saved(lambda file: parquet.write_table(frame(ROWS), file, **options))).cell(1, 1) == "south"


@pytest.mark.parametrize("kind", ["arrow", "parquet"])
def test_a_dictionary_that_batches_share_is_not_counted_in_each(kind):
    names = pa.array([f"{at:0100}x" for at in range(5000)])
    columns = pa.Table.from_batches(
        [pa.record_batch({"name": pa.DictionaryArray.from_arrays([at, 4999], names)}) for at in range(40)]
    )
    as_groups = saved(lambda file: parquet.write_table(columns, file, row_group_size=2))
    table = read_file(as_arrow(columns, pa.ipc.new_stream) if kind == "arrow" else as_groups, Reading(max_cells=10**5))
    assert table.text(0).to_pylist() == columns["name"].to_pylist()


@pytest.mark.parametrize("frequency", ["Y", "Q", "Q-MAR", "M", "D", "W", "W-WED"])
def test_periods_are_labels(frequency):
    periods = pd.period_range("1968-11-05", periods=9, freq=frequency).insert(3, pd.NaT)
    table = read_file(pd.DataFrame({"when": periods, "y": range(10)}).to_parquet())
    assert table.text(0).to_pylist() == [None if each is pd.NaT else str(each).split("/")[-1] for each in periods]


def test_files_are_read_alike_without_pandas(tmp_path):
    """Arrow gives periods another type once pandas is in use."""
    quarters = pd.DataFrame({"when": pd.period_range("2020Q1", periods=2, freq="Q"), "y": [1, 2]})
    files = [quarters.to_parquet(), as_stata(quarters.astype({"when": str})), as_spss(quarters.astype({"when": str}))]
    for at, file in enumerate(files):
        (tmp_path / str(at)).write_bytes(file)
    (tmp_path / "pandas.py").write_text("raise ImportError")
    program = """
import pathlib, sys
sys.path.insert(0, sys.argv[1])
from statbook_kit.reader.formats.file_reader import read_file
print(*(read_file(path.read_bytes()).cell(0, 1) for path in pathlib.Path(sys.argv[1]).glob("?")))"""
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True).split() == ["2020Q2"] * 3


def test_spss_labels_missing_values_and_times():
    columns = {
        "site": [1, 2, 9, 3, 4],
        "age": [31, 99, 45, 52, 20],
        "income": [10, 20, -1, 30, 25],
        "day": [datetime.date(2020, 1, 30) + datetime.timedelta(at) for at in range(5)],
        "wait": [30, 90_000, 5, 7, 8],
    }
    labels = {
        "site": {1: "West", 2: "East", 3: "Other", 4: "Other", 9: "?"},
        "age": {99: "refused"},
        "income": {-1: "?"},
    }
    missing = {"site": [9], "income": [{"lo": -9, "hi": -1}]}
    file = as_spss(
        pd.DataFrame(columns), variable_value_labels=labels, missing_ranges=missing, variable_format={"wait": "TIME8"}
    )
    table = read_file(file)
    assert [[table.cell(column, row) for row in range(5)] for column in range(5)] == [
        ["West", "East", "", "Other (3)", "Other (4)"],
        ["31", "refused", "45", "52", "20"],
        ["10", "20", "", "30", "25"],
        ["2020-01-30", "2020-01-31", "2020-02-01", "2020-02-02", "2020-02-03"],
        ["30", "90000", "5", "7", "8"],
    ]
    with pytest.raises(InputError, match="'refused'"):
        to_dataset(table, ["income"], ["age"])
    assert to_dataset(read_file(file, Reading(missing=["refused"])), ["income"], ["age"]).dropped_rows.tolist() == [
        1,
        2,
    ]


@pytest.mark.parametrize(
    ("unit", "label"),
    [
        ("tc", "2020-08-15 09:30:00"),
        ("td", "2020-08-15"),
        ("tw", "2020W33"),
        ("tm", "2020-08"),
        ("tq", "2020Q3"),
        ("th", "2020H2"),
    ],
)
def test_statas_times_are_labels(unit, label):
    times = pd.DataFrame({"when": pd.to_datetime(["2020-08-15 09:30", None]), "y": [1, 2]})
    assert read_file(as_stata(times, convert_dates={"when": unit})).text(0).to_pylist() == [label, None]


def test_an_old_stata_file_may_need_its_encoding():
    file = as_stata(pd.DataFrame({"town": ["abcd"], "y": [1]}), version=114).replace(b"abcd", "北京".encode("gbk"))
    assert read_file(file, encoding="gbk").cell(0, 0) == "北京"


def test_a_packed_file_may_be_no_larger_than_a_body():
    packed = gzip.compress(as_text(ROWS * 100))
    assert "STATBOOK_MAX_BODY_BYTES" in str(refusal(packed, max_bytes=5 * len(packed)))


@given(
    st.lists(
        st.lists(st.sampled_from(["1.5", "", "a b", "x,y", 'q"', "l\nm", " 2"]), min_size=2, max_size=4), max_size=9
    )
)
def test_short_and_long_texts_are_split_alike(rows):
    text = io.StringIO()
    csv.writer(text).writerows([["1", "2", "3"], *rows])
    body, origin = text.getvalue().encode(), Origin("csv", "text")
    short, long = (split_rows(body, range(2, stop), ",", 3, ["a", "b", "c"], origin) for stop in (20, 2000))
    assert (trimmed(short.text), short.lines.tolist(), short.uneven) == (
        trimmed(long.text),
        long.lines.tolist(),
        long.uneven,
    )


@pytest.mark.parametrize("separator", [";", "\t", " "])
def test_a_comma_in_a_title_is_not_the_separator(separator):
    rows = [["kind", "size", "weight", "site"], *(["ab"[at % 2], "large", f"{at},5", "x"] for at in range(12))]
    table = read_file(b"Table 1, 2024\n\n" + as_text(rows, separator=separator))
    assert (table.names, table.numbers[2, :2].tolist()) == (rows[0], [0.5, 1.5])


def test_prose_in_quotes_is_not_taken_for_swallowed_rows():
    prose = '"On May 3, 2011, a laptop was lost.\nIt held names, dates, towns, streets, codes, and more."'
    assert read_file(f"x,y,note\n1,2,{prose}\n2,3,a\n3,5,a\n".encode()).lines.tolist() == [2, 4, 5]


@pytest.mark.parametrize("text", ["0.001, 0.5, 0.04", "0.001, 0.5, 0.04\n0.2, 0.3, 0.1", "0.001; 0.5; 0.04"])
def test_a_space_after_each_mark_is_not_the_separator(text):
    assert read_file(text.encode(), Reading(header=False)).numbers[:, 0].tolist() == [0.001, 0.5, 0.04]


@pytest.mark.parametrize("cells", [["1 200", "3 400", "5 600"], ["Shop 1", "Shop 2", "Shop 1"]])
def test_spaces_inside_the_cells_of_one_column_do_not_split_it(cells):
    table = read_file("\n".join(["x", *cells]).encode())
    assert (table.names, table.text(0).to_pylist()) == (["x"], cells)
