import numpy as np
import pytest
from numpy.testing import assert_allclose

from regression_api.data.csv_reader import read_csv
from regression_api.data.roles import to_dataset
from statbook_kit.errors import InputError
from tests.regression_api.calls import codes, estimates

HEADER = ["income", "rate", "region", "sales"]
ROWS = [
    [5094.5, 0.086, "Süd", 23.4],
    [2153.25, 0.125, "Nord", 15.3],
    [3494, 0.043, "West", -13.4],
    [7621.75, 0.042, "Süd", 24.2],
    [5396, 0.012, "Nord", 12.8],
    [7028.1, 0.053, "West", 22.2],
    [3637.85, 0.073, "Süd", 23.3],
    [3425.56, 0.046, "Nord", 12.6],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def written(separator=",", cell=lambda value, column: str(value), header=HEADER, before="", after=""):
    lines = [header] + [[cell(value, column) for column, value in enumerate(row)] for row in ROWS]
    return "".join(before + separator.join(line) + after + "\n" for line in lines)


def european(value, column):
    return value if column == 2 else f"{value:,}".translate(str.maketrans(",.", ".,"))


def money(value, column):
    return ['"${:,}"', "{:.1%}", "{}", "{}" if column != 3 or value > 0 else "({})"][column].format(
        abs(value) if column == 3 else value
    )


CLEAN = written()
SAME = {
    "Excel": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "tabs": written("\t"),
    "bars": written("|"),
    "semicolons": written(";"),
    "European": written(";", european),
    "European, pasted": written("\t", european),
    "European, quoted": written(",", lambda value, column: f'"{european(value, column)}"'),
    "spaces as thousands": written(";", lambda value, column: european(value, column).replace(".", "\u202f")),
    "money": written(",", money),
    "true minus": CLEAN.replace("-", "−"),
    "spaces": written(" , "),
    "spaces and quotes": written(", ", lambda value, column: f'"{value}"'),
    "a title": "Sales\n\n" + CLEAN,
    "a padded title": "Sales by region,,,\nExported:,2024,,\n,,,\n" + CLEAN,
    "a title with commas": "Sales, by region, 2024\n" + written(";", european),
    "a separator line": "sep=;\n" + written(";"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "empty columns": written(before=",", after=",,"),
    "a trailing separator below the header": written(after=",").replace("sales,", "sales"),
    "an index": "".join(f"{row - 1 if row else ''},{line}\n" for row, line in enumerate(CLEAN.splitlines())),
    "names": "".join(f"{f'shop {row}' if row else 'shop'},{line}\n" for row, line in enumerate(CLEAN.splitlines())),
    "single spaces": written(" "),
    "aligned": written("  ", lambda value, column: f"{value:>9}"),
    "aligned, with spaces in names": "".join(
        f"{f'shop {row}' if row else 'shop':<9}{line}\n" for row, line in enumerate(written("   ").splitlines())
    ),
    "R's write.table": "".join(
        f"{f'{row} ' if row else ''}{line}\n" for row, line in enumerate(written(" ").splitlines())
    ),
    "commas in the names": written(";", european, after=";").replace("\n", "a, b, c\n", 1),
    "units": CLEAN.replace("\n", "\nEUR,%,,kg\n", 1),
    "notes": CLEAN + "\nSource: a survey, 2024\nAll figures are provisional,,,\n",
    "remarks on some rows": CLEAN.replace("sales", "sales,remark").replace("24.2", '24.2,"late,\nand wet"'),
    "comments": "# made by a script, sales\n# units: EUR,share,none,kg\n" + CLEAN,
    "numpy's header": "# " + written(" "),
    "a running id": "".join(f"{row or 'ShopID'},{line}\n" for row, line in enumerate(CLEAN.splitlines())),
    "accents composed in two ways": CLEAN.replace("ü", "u\u0308", 1),
    "capitals": written(header=[*HEADER[:3], "SALES "]),
}


def ridge(api, **fields):
    return api.fit("ridge", **{"targets": ["sales"], "penalty": 1} | fields)


@pytest.fixture(scope="module")
def clean(api):
    x = [[income, rate, float(region == "Süd"), float(region == "West")] for income, rate, region, _ in ROWS]
    return estimates(api.fit("ridge", x=x, y=[row[3] for row in ROWS], penalty=1))


@pytest.mark.parametrize("name", SAME)
def test_files_as_people_save_them(api, clean, name):
    result = ridge(api, csv=SAME[name])
    assert result["model"]["feature_names"] == ["income", "rate", "region=Süd", "region=West"]
    assert_allclose(estimates(result), clean, rtol=1e-13)
    assert result["dropped_rows"] == []
    assert api.fit("pca", csv=SAME[name])["n_rows"] == len(ROWS)  # no name helps to find this header


def test_records_with_numbers_as_text(api, clean):
    records = [RECORDS[0] | {"income": "$5,094.50"}, *RECORDS[1:]]
    assert_allclose(estimates(ridge(api, records=records)), clean, rtol=1e-13)


@pytest.mark.parametrize(
    ("csv", "words"),
    [
        (CLEAN.replace("0.042", "0.o42"), ["line 5", "'rate'", "'0.o42'"]),
        (CLEAN.replace("0.042", "inf"), ["line 5", "'inf'"]),
        (CLEAN.replace("0.042", '"0,042"'), ["line 5", "'0,042'"]),
        (CLEAN.replace("rate", "income"), ["'income'", "2 times"]),
        (CLEAN.replace("sales", "sale"), ["'sales'", "'sale'"]),
        (CLEAN.replace("5396,", "5,396,"), ["4 cells", "line 6 has 5"]),
        (CLEAN.replace("West", "west", 1), ["'west'", "'West'"]),
        (SAME["names"] + "Total,99999,0.9,Süd,200\n", ["'Total", "line 10", "Keep every row"]),
        ('x,sales,note\n1,2,a\n2,3,a\n3,5,a\n4,4,"a\n5,6,a\n', ["quote"]),
        ('x,sales\n"1,234",1\n"2,345",2\n500,4\n', ["'1,234'", "decimal"]),
        ("x;sales\n1.234;1\n2.345;2\n500;4\n", ["'1.234'", "decimal"]),
        ("x,sales\n1,2 \ufffd\n2,3 \ufffd\n", ["UTF-8"]),
        ('x,ticks,sales\n1.125,"1,2",1\n2.250,"3,4",2\n', ["'1.125'", "decimal"]),
        ("x;sales\n1,200;1,5\n560;2,5\n3,400;4\n", ["'1,200'", "decimal"]),
        ("x\tsales\n840\t1\n1.240\t2\n2.000\t4\n", ["'1.240'", "line 3", "thousands"]),
        ('x,sales,note\n1,2,a\n\n2,3,"big one\n3,5,a\n4,4,12" pipe\n5,6,a\n', ["quote on line 4"]),
        ('Title\n\nx,sales,note\n1,2,"a\nb"\n\n2,?,a\n3,5,a\n4,n.d.,a\n', ["2 cells", "line 7", "line 9", "target"]),
        (CLEAN + "\n" + CLEAN, ["second table", "line 11"]),
        (CLEAN.replace("Nord,15.3", "15.3"), ["line 3 has 3"]),
        (CLEAN.replace("Süd", "S\ufffdd"), ["'region'", "line 2", "UTF-8"]),
        (CLEAN.replace("rate", "r\ufffdte"), ["UTF-8"]),
        ("x,sales\n<0.1,<5\n1,2\n2,3\n3,5\n", ["'<0.1' in column 'x' on line 2", "'<5' in column 'sales'"]),
        ("unit cost sales\n1 2\n2 3\n3 5\n", ["3 cells", "line 2 has 2"]),
        ("x,sales\n", ["no rows"]),
        ("\n \n", ["empty"]),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(api, csv, words):
    detail = api.refused_fit("ridge", csv=csv, targets=["sales"], penalty=1)["detail"]
    assert all(word in detail for word in words), detail


@pytest.mark.parametrize(
    ("csv", "options", "first"),
    [
        ('x,sales\n"1,234",1\n"2,468",2\n', {"decimal": "point"}, 1234),
        ('x,sales\n"1,234",1\n"2,468",2\n', {"decimal": "comma"}, 1.234),
        ('x,sales\n"1,234",1.0\n"2,468",2.0\n', {}, 1234),
        ("x\tsales\n1.234\t1,0\n2.468\t2,0\n", {}, 1234),
        ("x;sales\n1,234;1,0\n2,468;2,0\n", {}, 1.234),
        ("x,sales\n1.234,1\n2.468,2\n", {}, 1.234),
        ('x,sales\n"$1,200",1\n"$2,400",2\n', {}, 1200),
        ('x,ticks,sales\n1.125,"1,2",1\n2.250,none,2\n', {"features": ["x"]}, 1.125),
        ("x\tticks\tsales\n1.125\t1,2\t1\n2.250\tnone\t2\n", {"features": ["x"]}, 1.125),
        ("x,sales,,,\n2,1,a,b,c\n4,2,a,b,c\n", {}, 2),
        ("who,x,sales\n" + "".join(f"a{n};b;c,{n * 2.5},{n}\n" for n in range(12)), {}, 2.5),
    ],
)
def test_the_rest_of_the_file_settles_the_decimal_mark(api, csv, options, first):
    assert estimates(api.fit("ols", csv=csv, targets=["sales"], **options))[1] == pytest.approx(1 / first)


def test_a_file_without_a_header_does_not_lose_its_first_row(api):
    for csv in ("1,2\n3,5\n4,4\n", "a,1,NA\nb,3,5\nc,4,4\n", "$1,2%\n$3,5%\n$4,4%\n"):
        assert "header" in api.refused_fit("pca", csv=csv)["detail"]
        assert [api.fit("columns", csv=csv)[field] for field in ("header", "n_rows")] == [False, 3]
    assert api.fit("ols", csv="1,2\n3,5\n4,4\n", header=False, targets=["column2"])["n_rows"] == 3
    assert api.fit("pca", csv="1,2\n3,5\n4,4\n", header=True)["n_rows"] == 2
    assert api.fit("columns", csv="protein,900,902\n1,3,5\n2,4,4\n")["n_rows"] == 2
    assert api.fit("columns", csv="id,900,902,904,906,908,910\na,3,5,4,1,2,2\nb,4,4,1,2,3,4\n")["n_rows"] == 2
    assert api.fit("pca", csv="900,902\n3,5\n4,4\n", features=["900", "902"])["n_rows"] == 2


def test_incomplete_rows_are_listed_and_groups_follow_them(api, clean):
    lines = CLEAN.splitlines()
    csv = "\n".join([lines[0], "1,NA,Ost,2", "", *lines[1:3], "1,2,,3", "1,2,Süd,#N/A", *lines[3:]])
    result = ridge(api, csv=csv, cv={"method": "groups", "groups": [9, 0, 1, 9, 9, 0, 1, 0, 1, 0, 1]})
    assert result["dropped_rows"] == [0, 3, 4]
    assert result["cv"]["fold_of_row"] == [0, 1] * 4
    assert_allclose(estimates(result), clean)
    assert ridge(api, csv=csv, features=["income"])["dropped_rows"] == [4]


def test_a_group_column_is_not_a_feature(api):
    result = ridge(api, records=RECORDS, cv={"method": "groups", "group_column": "region"})
    assert result["model"]["feature_names"] == ["income", "rate"]
    assert result["cv"]["fold_of_row"] == [1, 0, 2, 1, 0, 2, 1, 0]


def test_levels_sort_by_value_in_their_shortest_form(api):
    csv = "size,sales\n10,1\n2.0,2\n2.0,3\n0.50,4\nXL,5\n10,7\n"
    model = ridge(api, csv=csv, categorical=["size"])["model"]
    assert model["categories"] == [{"column": "size", "levels": ["0.5", "2", "10", "XL"]}]
    by_name = api.fit("predict", model=model, records=[{"size": 10}, {"size": 2.0}])
    assert by_name == api.fit("predict", model=model, x=[[0, 1, 0], [1, 0, 0]])


def test_names_are_left_out_unless_asked_for(api):
    assert codes(ridge(api, csv=SAME["names"])) == ["column_left_out"]
    assert "'shop'" in api.refused_fit("ridge", csv=SAME["names"], targets=["sales"], features=["shop"])["detail"]
    assert ridge(api, csv=CLEAN, features=["rate", "Income"])["model"]["feature_names"] == ["rate", "income"]


def test_predictions_from_a_table_equal_the_fitted_values(api):
    result = ridge(api, csv=CLEAN, include=["fitted"])
    for data in ({"csv": SAME["European"]}, {"records": [dict(reversed(record.items())) for record in RECORDS]}):
        assert_allclose(
            api.fit("predict", model=result["model"], **data)["predictions"][0]["values"], result["fits"][0]["fitted"]
        )
    for change, pointer in (({"region": "Ost"}, "/records/1/region"), ({"rate": None}, "/records/1/rate")):
        problem = api.refused_fit("predict", model=result["model"], records=[RECORDS[0], RECORDS[1] | change])
        assert problem["errors"][0]["pointer"] == pointer


def test_columns_are_described_as_a_fit_reads_them(api):
    result = api.fit("columns", csv="id,a,b,c,d\nu,1,x,,1\nv,,x,,k\nw,3,x,,2\n")
    assert [column["kind"] for column in result["columns"]] == ["identifier", "number", "category", "empty", "mixed"]
    assert (result["n_rows"], result["columns"][1]["missing"]) == (3, 1)


def test_a_category_with_too_many_levels_is_refused_before_it_is_expanded(api):
    csv = "id,sales\n" + "".join(f"k{row % 50_000},{row}\n" for row in np.arange(100_000))
    assert "50,000 levels" in api.refused_fit("ridge", csv=csv, targets=["sales"])["detail"]


def test_one_column_with_decimal_commas(api):
    model = api.fit("ols", csv="x,y\n1,2\n2,4\n", targets=["y"])["model"]
    assert_allclose(api.fit("predict", model=model, csv="x\n1,5\n2\n")["predictions"][0]["values"], [3, 4])


def test_predict_takes_no_near_miss_for_a_column_or_a_level(api):
    model = api.fit(
        "ridge", csv="t,T,g,h,y\n1,2,a,TRUE,1\n2,1,a,FALSE,2\n3,7,a,TRUE,5\n4,4,a,FALSE,4\n", targets=["y"], penalty=1
    )["model"]
    row = {"t": 1, "T": 2, "g": "a", "h": True}
    api.fit("predict", model=model, records=[row])
    assert "'A'" in api.refused_fit("predict", model=model, records=[row | {"g": "A"}])["detail"]
    del row["T"]
    assert "two columns" in api.refused_fit("predict", model=model, records=[row])["detail"]


def dataset(csv, **roles):
    return to_dataset(read_csv(csv, missing=roles.pop("missing", None)), ["y"], **roles)


def with_column(name, cells):
    return f"x,y,{name}\n" + "".join(f'{row},{row * row % 7},"{cell}"\n' for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("roles", "names"),
    [
        ({"exclude": ["b"]}, ["a", "c", "t:0"]),
        ({"exclude": ["a:b"]}, ["c", "t:0"]),
        ({"features": ["t:0", "c:a"]}, ["t:0", "c", "b", "a"]),
        ({"features": ["A:t:0"], "exclude": ["c"]}, ["a", "b", "t:0"]),
        ({"cluster_column": "a", "weight_column": "b", "group_column": "c"}, ["t:0"]),
    ],
)
def test_features_by_range_and_by_exclusion(roles, names):
    assert dataset("y,a,b,c,t:0\n1,2,3,4,5\n2,1,7,3,3\n", **roles).feature_names == names


@pytest.mark.parametrize(
    ("cells", "options", "dropped"),
    [
        (["1", ".", "..", "#NULL!", "2", "3", "4"], {}, [1, 2, 3]),
        (["1", "-999.0", "?", "", "2", "3", "4"], {"missing": ["-999", "?"]}, [1, 2, 3]),
        (["EU", "NA", "AP"] * 2, {}, []),
        (["Europe", "NA", "Asia"] * 2, {}, [1, 4]),
        (["Europe", "NA", "Asia"] * 2, {"missing": ["?"]}, []),
        (["1", "", "", "", "2"], {}, []),
        (["1", "", "", "", "2"], {"features": ["z"]}, [1, 2, 3]),
    ],
)
def test_what_is_missing(cells, options, dropped):
    assert dataset(with_column("z", cells), **options).dropped_rows.tolist() == dropped


def test_codes_that_are_equal_as_numbers_stay_apart(api):
    csv = with_column("z", ["3.1", "3.10", "3.20"] * 3)
    result = api.fit("ols", csv=csv, targets=["y"], categorical=["z"], include=["fitted"])
    assert result["model"]["categories"][0]["levels"] == ["3.1", "3.10", "3.2"]
    predicted = api.fit("predict", model=result["model"], csv=csv)["predictions"][0]["values"]
    assert_allclose(predicted, result["fits"][0]["fitted"])


def test_clusters_and_weights():
    csv = with_column("z", ["2", "", "0.5", "2"])
    assert dataset(csv, weight_column="z").weights.tolist() == [2, 0.5, 2]
    assert dataset(csv, cluster_column="z").clusters.tolist() == [1, 0, 1]
    with pytest.raises(InputError, match="'z' on line 4 is '0', but a weight must be positive"):
        dataset(csv.replace("0.5", "0"), weight_column="z")


def test_advice_about_gaps_does_not_name_the_target():
    (note,) = dataset("x,y\n1,2\n2,\n3,5\n4,4\n").notes
    assert "1 in 'y'" in note.message
    assert "exclude" not in note.message


def test_a_table_is_described_with_its_format_and_first_rows(api):
    result = api.fit("columns", csv="Prices\nshop_id;price;kind\n1;1.200,50;a\n2;NA;a\n3;7%;a\n")
    assert [result[field] for field in ("format", "delimiter", "decimal", "header")] == ["text", ";", "comma", True]
    assert [column["used"] for column in result["columns"]] == [False, True, True]
    assert result["columns"][1]["preview"] == ["1200.5", "", "0.07"]
    assert result["rows_left_out"] == [{"line": 1, "reason": "a title", "text": "Prices"}]


def test_curves_take_two_columns_of_a_table(api):
    expected = api.fit("curves", x=[1, 2, 4, 5], y=[2.1, 3.9, 15.8, 32.5])["curves"]
    csv = "plot;dose;yield\na;1;2,1\nb;2;3,9\nc;3;\nd;4;15,8\ne;5;32,5\n"
    result = api.fit("curves", csv=csv, y_column="yield")
    assert (result["curves"], result["dropped_rows"], codes(result)) == (expected, [2], ["dropped_rows"])
    assert "'dose', 'yield'" in api.refused_fit("curves", csv=csv)["detail"]
    assert "x_column" in api.refused_fit("curves", x=[1, 2, 3], y=[1, 2, 4], x_column="a")["detail"]


@pytest.mark.parametrize("header", ["id,a,b,c,d,e", "id,900,902,904,906,908"])
def test_files_that_were_joined_with_their_headers(header):
    spectra = np.random.default_rng(0).random((8, 5))
    lines = [",".join(map(str, [f"s{at}", *row])) for at, row in enumerate(spectra)]
    data = to_dataset(read_csv("\n".join([header, *lines[:5], header, *lines[5:]])))
    assert (data.sample.rows.tolist(), data.dropped_rows.tolist()) == (spectra.tolist(), [5])


def test_rows_are_known_by_their_lines_and_names():
    source = dataset("Title\n\nx,who,y\n1,Ann,2\n\n2,Bo,\n3,Cy,5\n").source
    assert (source.lines.tolist(), source.place(2), source.labels()) == (
        [4, 6, 7],
        "line 7",
        ("who", ["Ann", "Bo", "Cy"]),
    )
    assert dataset(",x,y\n07,1,2\n08,3,5\n").source.labels() == ("", ["07", "08"])
    assert dataset("x,y\n1,2\n3,5\n").source.labels() is None


SHOPS = "price,area,sales\n" + "".join(f"{at * 7 % 11},{at * 5 % 13},{at * at % 17}\n" for at in range(12))


@pytest.mark.parametrize(("title", "wanted"), [("Sales, by shop, 2024", []), ("Sales, by shop, final", ["sales"])])
def test_a_title_as_wide_as_the_table(title, wanted):
    assert read_csv(f"{title}\n\n{SHOPS}", wanted).names == ["price", "area", "sales"]


def test_responses_in_proportion_to_the_doses_in_the_header_are_data():
    rows = np.outer([2, 3.5, 7, 1.5, 4, 9], [10, 20, 30, 40, 50])
    csv = "name,10,20,30,40,50\n" + "\n".join(f"r{at}," + ",".join(map(str, row)) for at, row in enumerate(rows))
    assert to_dataset(read_csv(csv, header=True)).sample.n == 6


def test_a_line_that_is_longer_than_a_block():
    lines = ["a,note", *(f"{at * at % 7},x" for at in range(100)), "1," + "x" * 3_000_000, "2,x"]
    assert read_csv("\n".join(lines)).n_rows == 102


def test_records_may_differ_in_their_keys_and_in_the_order_of_those(api):
    records = [dict(reversed(record.items())) if at % 3 else record for at, record in enumerate(RECORDS * 20)]
    records[150:150] = [{"income": None, "rate": 1, "region": "Süd", "sales": 2}, {"sales": 2}]
    found, clean = (api.fit("ols", records=each, targets=["sales"]) for each in (records, RECORDS * 20))
    assert found["dropped_rows"] == [150, 151]
    assert_allclose(estimates(found), estimates(clean))


@pytest.mark.parametrize("slip", ["NEW YORK", "New York.", "New  York", "\uff2eew York"])
def test_a_level_typed_another_way_is_not_taken_for_a_new_one(api, slip):
    text = written().replace("Nord", "New York").replace("New York", slip, 1)
    detail = api.refused_fit("ols", csv=text, targets=["sales"])["detail"]
    assert "line 3" in detail
    assert "Spell them alike" in detail
    kept_apart = api.fit("ols", csv=text, targets=["sales"], categorical=["region"])
    assert len(kept_apart["model"]["feature_names"]) == 2 + 3
