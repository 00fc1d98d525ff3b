"""Uploads: text in any encoding, workbooks, Parquet and Arrow all give the same table."""

import contextlib
import datetime
import decimal
import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlwt
from numpy.testing import assert_allclose
from odf import opendocument, table, text
from pyarrow import parquet

from regression_api.data.roles import to_dataset
from statbook_kit.errors import InputError
from statbook_kit.reader.cells.grid import Reading
from statbook_kit.reader.formats.arrow_reader import from_arrow
from statbook_kit.reader.formats.file_reader import read_file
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


FORMATS = {
    "text": as_text,
    "xlsx": as_xlsx,
    "xls": as_xls,
    "ods": as_ods,
    "parquet": as_parquet,
    "arrow": lambda rows: as_arrow(frame(rows)),
    "arrow stream": lambda rows: as_arrow(frame(rows), pa.ipc.new_stream, compression="zstd"),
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
    assert words in upload(api, "ols", file, 422, targets="sales", **fields)["detail"]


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
    data = to_dataset(from_arrow(pa.table(columns)), ["sold"])
    assert data.feature_names == ["zip=02", "dose=10", f"key={2**60 + 1}", "day=2020-01-02", "cost", "small"]
    assert data.sample.rows[0].tolist() == [0, 1, 0, 0, 0.1, float(np.float32(0.1)), 1]
    assert data.dropped_rows.tolist() == [4]
    assert "'tags'" in data.notes[0].message
    with pytest.raises(InputError, match=r"'inf' in column 'x' on row 1 \(counting from 0\)"):
        to_dataset(from_arrow(pa.table({"x": [1, np.inf, 3], "y": [1, 2, 4]})), ["y"])


def far_cell():
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["CV900000"] = 1
    return saved(workbook.save)


BOMBS = {
    "a far cell": far_cell,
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
