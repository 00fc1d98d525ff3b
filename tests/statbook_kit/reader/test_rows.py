"""A row of numbers is an observation unless the table says otherwise. What is in doubt is asked about."""

import itertools

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regression_api.data.csv_reader import read_csv
from regression_api.data.roles import to_dataset
from statbook_kit.errors import InputError
from statbook_kit.reader.formats.arrow_reader import from_arrow

VALUES = np.random.default_rng(0).uniform(3, 30, (24, 3)).round(2)
SHOPS = [(f"Shop {at}", row) for at, row in enumerate(VALUES)]


def written(rows, digits=2):
    header = ",".join(["name", *"abcdefghijkl"[: len(rows[0][1])]])
    return "\n".join(
        [header, *(",".join([label, *(str(round(value, digits)) for value in row)]) for label, row in rows)]
    )


def in_groups(label, statistic, above=False):
    rows = []
    for at in range(0, 24, 6):
        summary = [(label.format(at), statistic(VALUES[at : at + 6], axis=0))]
        rows += summary + SHOPS[at : at + 6] if above else SHOPS[at : at + 6] + summary
    return rows


def rounded(statistic):
    return lambda rows, axis: statistic(rows, axis=axis).round()


def others(rows):
    return [at for at, (label, _) in enumerate(rows) if not label.startswith("Shop")]


TOTAL, MEAN, SD = VALUES.sum(axis=0), VALUES.mean(axis=0), VALUES.std(axis=0, ddof=1)
LEFT_OUT = {
    "a total last": [*SHOPS, ("Total", TOTAL)],
    "a total first": [("GRAND TOTAL:", TOTAL), *SHOPS],
    "a total among the rows": [*SHOPS[:11], ("合计", TOTAL), *SHOPS[11:]],
    "a total beside a rate": [*SHOPS, ("Total", [*TOTAL[:2], 14.2])],
    "a mean and an SD": [*SHOPS, ("Mean", MEAN), ("Std. Dev.", SD)],
    "minima and maxima": [*SHOPS, ("Min", VALUES.min(axis=0)), ("Max", VALUES.max(axis=0))],
    "rounded subtotals": in_groups("Subtotal", rounded(np.sum)),
    "subtotals above, and a total": [*in_groups("District {} total", np.sum, above=True), ("Total", TOTAL)],
    "rounded group means": in_groups("Mean", rounded(np.mean)),
    "a group of one": [*SHOPS[:23], ("Sub-total", TOTAL - VALUES[23]), SHOPS[23], ("Sub-total", VALUES[23])],
}
ASKED = {
    "a total that does not add up": [*SHOPS, ("Total", 1.2 * TOTAL)],
    "a total in an unknown language": [*SHOPS, ("Yhteensä", TOTAL)],
    "the world first": [("World", TOTAL), *SHOPS],
    "rounded subtotals": in_groups("District {}", rounded(np.sum)),
    "subtotals above": in_groups("District {}", np.sum, above=True),
    "subtotals and a total": [*in_groups("District {}", np.sum), ("Country", TOTAL)],
    "group means under longer labels": in_groups("District {} average", np.mean),
    "a mean and an SD last": [*SHOPS, ("Ø", MEAN), ("σ", SD)],
    "a mean first": [("Keskiarvo", MEAN), *SHOPS],
    "an unknown statistic below a mean": [*SHOPS, ("Mean", MEAN), ("CV", SD / MEAN)],
    "an unknown statistic below a mean that does not add up": [*SHOPS, ("Mean (n=24)", 1.3 * MEAN), ("SEM", SD / 5)],
    "an overall rate": [*SHOPS, ("Overall", 1.3 * MEAN)],
    "a total joined to a Chinese name": [*SHOPS, ("华东合 计", 1.3 * MEAN)],
    "years": [("Survey", [2019, 2021, 2021]), *SHOPS],
    "codes": [("transform", [5, 2, 5]), *SHOPS],
    "two rows of codes": [("factors", [2, 2, 7]), ("transform", [5, 2, 5]), *SHOPS],
    "a label with a colon": [("Weight:", [3.5, 9.1, 4.2]), *SHOPS],
    "no label": [("", [1, 0, 1]), *SHOPS],
}


@pytest.mark.parametrize("name", LEFT_OUT)
def test_a_labelled_summary_that_adds_up_is_left_out(name):
    data = to_dataset(read_csv(written(LEFT_OUT[name])))
    assert data.dropped_rows.tolist() == others(LEFT_OUT[name])
    assert data.notes[0].code == "rows_left_out"


@pytest.mark.parametrize("name", ASKED)
def test_any_other_summary_or_header_is_asked_about(api, name):
    rows = ASKED[name]
    body = {"csv": written(rows), "targets": ["c"]}
    kept, without, *_ = (each.json() for each in api.remedied("/v1/regression/ols", body, "doubtful_rows"))
    assert (without["dropped_rows"], without["n_rows"]) == (others(rows), 24)
    assert kept["n_rows"] == 24 + sum(label != "Mean" for label, _ in rows if not label.startswith("Shop"))
    assert api.fit("columns", csv=body["csv"])["doubtful_rows"][-1] == others(rows)[-1]


def test_typed_formats_are_asked_about_too(api):
    records = [dict(zip("abc", row, strict=True)) for row in [*VALUES.tolist(), TOTAL.tolist()]]
    kept, without = api.remedied("/v1/regression/ols", {"records": records, "targets": ["c"]}, "doubtful_rows")
    assert (without.json()["dropped_rows"], kept.json()["dropped_rows"]) == ([24], [])


def test_curves_ask_too(api):
    body = {"csv": written(ASKED["years"]), "x_column": "a", "y_column": "b", "families": ["linear"]}
    assert [each.json()["n_rows"] for each in api.remedied("/v1/regression/curves", body, "doubtful_rows")] == [25, 24]


def test_keeping_a_company_called_total_still_leaves_out_the_real_one(api):
    rows = [*SHOPS[:5], ("Total", VALUES[5]), *SHOPS[6:], ("Grand total", TOTAL - VALUES[5])]
    body = {"csv": written(rows).replace("\n", "\n,EUR,m2,kg\n", 1) + "\n\nSource: a survey", "targets": ["c"]}
    responses = api.remedied("/v1/regression/ols", body | {"exclude_rows": [2]}, "doubtful_rows")
    assert [each.json()["dropped_rows"] for each in responses] == [[2, 24], [2, 5, 24]]


def test_doubts_of_two_kinds_can_be_answered_apart(api):
    rows = [("Transform:", [5, 2, 5]), *SHOPS[:5], ("Total", VALUES[5]), *SHOPS[6:]]
    remedies = api.refused_fit("ols", csv=written(rows), targets=["c"])["remedies"]
    assert [each["fields"].get("exclude_rows") for each in remedies] == [None, [0, 6], [0], [6]]


def test_a_doubtful_row_that_would_be_dropped_anyway_is_not_asked_about():
    assert to_dataset(read_csv(written(SHOPS) + "\nTotal,990,,")).dropped_rows.tolist() == [24]


def test_what_pandas_describes_is_never_fitted_unasked():
    frame = pd.DataFrame(VALUES, [label for label, _ in SHOPS], list("abc"))
    table = read_csv(pd.concat([frame, frame.describe()]).to_csv())
    assert sorted([*table.set_aside, *table.doubts]) == list(range(24, 32))


@pytest.mark.parametrize("label", ["", "Max", "SD", "Mean Girls", "Totalizator", "Alien: Resurrection"])
def test_a_name_is_not_a_summary(label):
    for rows in ([*SHOPS[:23], (label, VALUES[23])], [(label, VALUES[23]), *SHOPS[:23]]):
        assert to_dataset(read_csv(written(rows))).sample.n == 24


@pytest.mark.parametrize("level", ["Average", "Median", "total hip"])
def test_a_level_is_not_a_summary(level):
    rows = list(zip(itertools.cycle([level, "Good", "Poor"]), VALUES))
    assert to_dataset(read_csv(written(rows))).sample.n == 24


def test_a_level_whose_rows_all_add_up_is_asked_about():
    rows = [("East" if label != "Mean" else label, row) for label, row in in_groups("Mean", np.mean)]
    assert list(read_csv(written(rows)).doubts) == [6, 13, 20, 27]


def test_a_short_row_whose_name_has_a_colon_is_an_observation():
    text = written([*SHOPS[:23], ("Alien: Resurrection", VALUES[23])]).replace(",c\n", ",c,remark\n", 1)
    assert to_dataset(read_csv(text.replace("\nShop 1,", ",late\nShop 1,"))).sample.n == 24


@pytest.mark.parametrize("convert", [lambda nm: nm, lambda nm: nm / 1000, lambda nm: 1239.84 / nm])
def test_a_second_axis_is_asked_about(convert):
    nm = np.linspace(900, 2500, 9)
    rows = [1e7 / nm, convert(nm), *np.random.default_rng(0).uniform(0.1, 0.9, (9, 9))]
    assert list(read_csv("\n".join(",".join(f"{value:.3f}" for value in row) for row in rows)).doubts) == [0]


OBSERVATIONS = {
    "normal": lambda rng, n, k: rng.normal(50, 10, (n, k)).round(rng.integers(0, 4)),
    "daily changes": lambda rng, n, k: (rng.normal(0, 0.02, (n, 1)) + rng.normal(0, 0.01, (n, k))).round(2),
    "skewed": lambda rng, n, k: (rng.lognormal(3, 2, (n, 1)) * rng.lognormal(0, 0.3, (n, k))).round(),
    "1 to 5": lambda rng, n, k: rng.integers(1, 6, (n, k)),
    "near 2000": lambda rng, n, k: rng.integers(1500, 2500, (n, k)),
    "mostly zero": lambda rng, n, k: (rng.exponential(99, (n, k)) * (rng.random((n, 1)) < 0.3)).round(2),
    "doubling": lambda rng, n, k: (2.0 ** np.arange(min(n, 20))[:, None] * rng.uniform(1, 9, k)).round(1),
    "an index": lambda rng, n, k: 100 * np.vstack([np.ones(k), rng.lognormal(0, 0.1, (n, k)).cumprod(axis=0)]),
}


@pytest.mark.parametrize("kind", OBSERVATIONS)
def test_observations_are_never_left_out_and_seldom_asked_about(kind):
    rng, asked = np.random.default_rng(0), 0
    for _ in range(100):
        rows = OBSERVATIONS[kind](rng, rng.choice([4, 10, 20, 50, 500]), rng.choice([1, 2, 3, 5, 10]))
        columns = {f"v{at}": column for at, column in enumerate(rows.T)}
        table = from_arrow(pa.table(columns | {"name": [f"r{at}" for at in range(len(rows))]}))
        assert not table.set_aside
        asked += bool(table.doubts)
    assert asked <= 3


@given(st.sets(st.integers(0, 24), max_size=8))
def test_a_refit_without_some_rows_keeps_their_numbers_and_raises_no_new_doubt(excluded):
    text = "Shops\n\n" + written(LEFT_OUT["a total last"]).replace("\n", "\n,EUR,m2,kg\n\n", 1)
    data = to_dataset(read_csv(text, exclude_rows=list(excluded)))
    assert data.dropped_rows.tolist() == sorted({*excluded, 24})
    assert data.sample.rows.tolist() == np.delete(VALUES, sorted(excluded - {24}), axis=0).tolist()


@pytest.mark.parametrize("rows", [[24], [-1], [1.5], [True], "3", [[1]], list(range(24))])
def test_exclude_rows_must_name_some_of_the_rows(rows):
    with pytest.raises(InputError) as refusal:
        read_csv(written(SHOPS), exclude_rows=rows)
    assert refusal.value.where[0] == "exclude_rows"


def test_an_excluded_row_may_hold_anything(api):
    body = {"csv": written(SHOPS) + "\nShop 24,1,2,3,4\nShop 25,1,2,3", "targets": ["c"]}
    (response,) = api.remedied("/v1/regression/ols", body, "uneven_rows")
    assert response.json()["dropped_rows"] == [24]
    assert to_dataset(read_csv(written(SHOPS) + "\nShop 24,?,1e300,3", exclude_rows=[24])).sample.n == 24


@pytest.mark.parametrize("header", ["name,a,b,c", "town,a,staff,c", ",2020,2021,2022"])
def test_each_of_several_tables_can_be_chosen(api, header):
    later = [written(SHOPS[:size]).replace("name,a,b,c", header) for size in (9, 5)]
    body = {"csv": "Shops\n\n" + "\n\nAnother year\n".join([written(SHOPS), *later])}
    assert api.refused("/v1/regression/columns", body)["remedies"][2]["fields"] == {"lines": "30:40"}
    responses = api.remedied("/v1/regression/pca", body | {"header": True}, "second_table")
    assert [each.json()["n_rows"] for each in responses] == [38, 24, 9, 5]


def test_the_whole_of_many_subtotals_is_found():
    groups = np.random.default_rng(0).uniform(3, 30, (900, 5, 2)).round(1)
    rows = np.concatenate([groups, groups.sum(axis=1, keepdims=True)], axis=1).reshape(-1, 2)
    assert list(from_arrow(pa.table({"a": rows[:, 0], "b": rows[:, 1]})).doubts) == list(range(5, 5400, 6))


def test_a_spoilt_number_after_a_gap_starts_no_table():
    assert read_csv("name,p\na,0.3\nb,0.2\n\nc,<0.001\nd,0.1\ne,0.3").observed.all()


def below_the_header(row):
    return written(SHOPS).replace("\n", f"\n{row}\n", 1)


@pytest.mark.parametrize("row", ["unit,-,-,-", ",-,-,-", "---,---,---,---", "Units,kg,kg,kg", "text,kg,m,s"])
def test_units_are_left_out(row):
    table = read_csv(below_the_header(row))
    assert (table.n_rows, [each.line for each in table.left_out]) == (24, [2])


@pytest.mark.parametrize("row", ["Shop,-,-,-", "Shop,n.d.,n.d.,n.d.", "Shop,<1,<2,<1"])
def test_a_first_observation_without_numbers_keeps_its_number(api, row):
    responses = api.remedied("/v1/regression/ols", {"csv": below_the_header(row), "targets": ["c"]}, "not_a_number")
    assert [each.json()["dropped_rows"] for each in responses] == [[0], [0]]


def test_a_first_row_that_has_numbers_is_never_units():
    rows = [(label, [*row, *row[::-1], 1.5]) for label, row in SHOPS]
    text = written(rows).replace("\n", "\nShop,ND,LOD,ND,ND,ND,4.5,3.5\n", 1)
    assert to_dataset(read_csv(text), ["g"], ["f"]).sample.n == 25


def test_joined_files_with_their_columns_in_another_order_are_two_tables(api):
    body = {"csv": written(SHOPS) + "\n" + written(SHOPS[:9]).replace("a,b,c", "b,a,c"), "targets": ["c"]}
    assert [each.json()["n_rows"] for each in api.remedied("/v1/regression/ols", body, "second_table")] == [24, 9]


def test_choosing_a_table_keeps_the_same_rows_excluded(api):
    later = written(SHOPS[:9]).replace("a,b,c", "d,e,c\n,kg,m,s")
    body = {"csv": f"{written(SHOPS)}\n\n{later}", "targets": ["c"], "exclude_rows": [1, 28]}
    _, first, second = (each.json() for each in api.remedied("/v1/regression/ols", body, "second_table"))
    assert (first["dropped_rows"], second["dropped_rows"], second["n_rows"]) == ([1], [2], 8)


def test_total_is_a_label_in_a_later_column_too_but_not_inside_a_remark():
    rows = [f"EU,2020Q1,all ages,{sex},{a},{b}" for sex, (a, b, _) in zip(itertools.cycle("MF"), VALUES)]
    text = "\n".join(["area,time,age,sex,a,b", *rows])
    assert list(read_csv(text + "\nEU,2020Q1,all ages,Total,9.5,9.5").doubts) == [24]
    assert not read_csv(text + "\nEU,2020Q1,all ages,a total loss,9.5,9.5").doubts


def test_a_long_series_may_start_near_its_mean():
    prices = 1000 + 200 * np.sin(np.linspace(0, 6 * np.pi, 900, endpoint=False))[:, None] + np.array([0.0, 5.5, 9.5])
    prices[0] += 2.25
    assert not read_csv(written([(f"d{at}", row) for at, row in enumerate(prices)])).doubts


def test_a_header_of_years_or_with_unnamed_columns_is_found(api):
    for header, names in (
        ("name,2019,2020,2021", ["name", "2019", "2020", "2021"]),
        (",,b,c", ["b", "c"]),
        (",0,1,2", ["0", "1", "2"]),
    ):
        described = api.fit("columns", csv=written(SHOPS).replace("name,a,b,c", header))
        assert [each["name"] for each in described["columns"]] == names


def test_an_extra_cell_is_a_row_name_only_if_the_header_is_quoted_too():
    rows = "".join(f'\n"s{at}",{at},200' for at in range(1, 9))
    assert read_csv('"a","b"' + rows).names == ["", "a", "b"]
    with pytest.raises(InputError, match="has 2 cells"):
        read_csv("name,sales" + rows)


def test_a_rounded_mean_is_found_below_many_rows():
    values = np.random.default_rng(0).normal(0, 10, (5000, 3))
    values = (values - values.mean(axis=0) + 50.4).round(1)
    rows = [*((f"d{at}", row) for at, row in enumerate(values)), ("Ø", values.mean(axis=0).round())]
    assert list(read_csv(written(rows)).doubts) == [5000]
