"""Which column is the time, and the order that it gives the rows."""

import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from regression_api.data.csv_reader import read_csv
from regression_api.data.roles import to_dataset
from statbook_kit.errors import InputError
from statbook_kit.reader.columns.kinds import may_be_left_out
from statbook_kit.reader.formats.arrow_reader import from_arrow

DAYS = pd.date_range("1998-11-20", periods=60, freq="11D")
HOURS = pd.date_range("2019-12-30 05:07", periods=60, freq="77min")
MONTHS = pd.date_range("1997-03-01", periods=60, freq="MS")
QUARTERS = pd.period_range("1995Q2", periods=60, freq="Q")
SHUFFLED = np.random.default_rng(0).permutation(60)


def dataset(options=None, **columns):
    frame = pd.DataFrame({name: list(cells) for name, cells in columns.items()})
    x, y = np.random.default_rng(0).normal(size=(2, len(frame)))
    return to_dataset(read_csv(frame.assign(x=x, y=y).to_csv(index=False)), ["y"], **options or {})


def spellings(moments, *forms):
    return [pytest.param(moments.strftime(form), id=form) for form in forms]


CLEAR = [
    *spellings(DAYS, "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d. %m. %Y", "%Y%m%d"),
    *spellings(DAYS, "%d %b %Y", "%d%b%Y", "%B %d, %Y", "%b. %d, %Y", "%A, %d %B %Y", "%dth of %B %Y", "%Y-%b-%d"),
    *spellings(DAYS, "%Y年%m月%d日", "%Y년 %m월 %d일", "%m/%d/%y", "%b %d '%y"),
    *spellings(HOURS, "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.%f+01", "%Y-%m-%d %I:%M:%S.000 %p"),
    *spellings(HOURS, "%m/%d/%Y, %I:%M:%S %p", "%d.%m.%Y %H:%M", "%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S UTC %Y"),
    *spellings(HOURS, "%a, %d %b %Y %H:%M:%S +0100", "%d%b%Y:%H:%M:%S", "%Y%m%dT%H%M%SZ", "%b %d, %Y at %I:%M%p"),
    *spellings(HOURS, "%a %b %d %Y %H:%M:%S GMT+0100 (Central European Standard Time)", "%H:%M %d/%m/%Y"),
    *spellings(MONTHS, "%Y-%m", "%Y%m", "%YM%m", "%Y:%m", "%m/%Y", "%b %Y", "%Y %B", "%Y年%m月", "%d/%m/%Y"),
    *spellings(QUARTERS, "%YQ%q", "%Y-Q%q", "Q%q %Y", "%qQ%Y", "%qQ%y", "Q%q-%y"),
    *spellings(DAYS, "%G-W%V"),
]


@pytest.mark.parametrize("cells", CLEAR)
def test_dates_in_no_order_are_put_in_order_and_are_no_feature(cells):
    data = dataset(when=cells[SHUFFLED])
    assert (data.times.column, data.times.periods.tolist(), data.times.doubt) == ("when", SHUFFLED.tolist(), None)
    assert data.feature_names == ["x"]
    assert not data.times.runs_one_way


@pytest.mark.parametrize(
    ("moments", "form", "order"),
    [
        (DAYS + pd.DateOffset(years=15), "%d/%m/%y", "dmy"),
        (DAYS + pd.DateOffset(years=15), "%d-%b-%y", "dmy"),
        (MONTHS + pd.DateOffset(years=15), "%b-%y", "dmy"),
        (DAYS + pd.DateOffset(years=15), "%y-%m-%d", "ymd"),
        (pd.DatetimeIndex([f"2020-{month}-{day}" for month in range(1, 7) for day in range(1, 11)]), "%m/%d/%Y", "mdy"),
    ],
)
def test_an_order_that_depends_on_which_part_is_the_day_is_asked_for(moments, form, order):
    cells = moments.strftime(form)[SHUFFLED]
    doubt = dataset(when=cells).times.doubt
    assert doubt.code == "doubtful_dates"
    assert {"date_order": order} in [remedy.fields for remedy in doubt.remedies]
    assert dataset({"date_order": order}, when=cells).times.periods.tolist() == SHUFFLED.tolist()


@pytest.mark.parametrize("form", ["%d/%m/%y", "%d-%b-%y", "%b-%y"])
@pytest.mark.parametrize("start", ["1955-01-20", "1985-01-20", "2012-01-20"])
def test_short_years_come_last_in_a_sorted_table_and_span_the_shortest_time(form, start):
    times = dataset(when=pd.date_range(start, periods=60, freq="101D").strftime(form)).times
    assert (times.periods.tolist(), times.doubt) == (list(range(60)), None)


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M%z", "%d/%m/%Y %H:%M %z", "%d %b %Y %H:%M %Z", "%d/%m/%Y %H:%M GMT%z"])
def test_the_clocks_go_back(form):
    moments = pd.date_range("2020-10-24 20:00", periods=60, freq="15min", tz="Europe/Berlin")
    assert dataset(when=moments.strftime(form)[SHUFFLED]).times.periods.tolist() == SHUFFLED.tolist()


@pytest.mark.parametrize("cell", ["unknown", "12/20/1999", "31/02/1999", "1999-03-04", "04/03/1999 下午8:00", "36000"])
def test_a_cell_that_is_not_written_as_the_others_is_named(cell):
    cells = [*DAYS.strftime("%d/%m/%Y")[:7], cell, *DAYS.strftime("%d/%m/%Y")[8:]]
    doubt = dataset(when=cells).times.doubt
    assert f"line 9 is '{cell}'" in str(doubt)
    assert [remedy.fields for remedy in doubt.remedies] == [{"exclude_rows": [7]}]
    with pytest.raises(InputError, match="line 9"):
        dataset({"time_column": "when"}, when=cells)


def test_an_empty_cell_repeats_the_date_above_only_in_a_sorted_table():
    cells = np.where(np.arange(60) == 7, "", DAYS.strftime("%Y-%m-%d"))
    times = dataset(when=cells).times
    assert (times.periods[5:10].tolist(), times.n_undated, times.doubt) == ([5, 6, 6, 7, 8], 1, None)
    assert dataset(when=cells[SHUFFLED]).times.doubt.code == "missing_value"
    assert dataset({"time_column": "when"}, when=cells).dropped_rows.tolist() == [7]


@pytest.mark.parametrize("form", ["{}", "2020-{:04}", "S2020-{}", "2020 batch {}", "2020-01-01", "20{}"])
def test_codes_and_a_single_date_are_no_time(form):
    assert dataset(when=[form.format(at + 2000) for at in range(15)]).times is None


@pytest.mark.parametrize(
    ("name", "cells", "is_a_feature"),
    [
        ("Year", range(1950, 1962), True),
        ("time", [1985 + quarter / 4 for quarter in range(12)], True),
        ("ym", range(198501, 198513), False),
        ("Date", [43800 + quarter / 4 for quarter in range(12)], False),
    ],
)
def test_numbers_that_are_times(name, cells, is_a_feature):
    data = dataset(**{name: cells})
    assert (data.times.periods.tolist(), name in data.feature_names) == (list(range(12)), is_a_feature)
    assert name == "ym" or may_be_left_out([name])


def test_numbers_that_are_no_times():
    assert dataset(year=[1990 + at // 4 for at in range(12)]).times is None  # only three
    assert dataset(years=range(1990, 2002)).times is None
    assert dataset(time=[1600.5 + 40 * (at * 5 % 12) for at in range(12)]).times is None


def test_the_first_column_that_runs_one_way_is_the_time():
    born, seen = DAYS[SHUFFLED].strftime("%F"), DAYS.strftime("%F")
    assert dataset(born=born, year=DAYS.year - 10 * (np.arange(60) < 5), seen=seen).times.column == "seen"
    doubt = dataset(born=born, died=born[::-1]).times.doubt
    assert [remedy.fields for remedy in doubt.remedies] == [{"time_column": "born"}, {"time_column": "died"}]


def test_times_are_those_of_the_rows_in_use():
    data = dataset(when=[f"2020-{month:02}-01" for month in [12, *range(1, 12)]], z=["", *range(3, 25, 2)])
    assert data.times.periods.tolist() == list(range(11))
    assert data.take(np.array([2, 7])).times.periods.tolist() == [0, 1]


@pytest.mark.parametrize("kind", [pa.date32(), pa.timestamp("s"), pa.timestamp("ns", "Europe/Berlin")])
def test_typed_dates(kind):
    days = pa.array([datetime.datetime(2020, 1, day) for day in (3, 1, 2, 3, 1, 2)]).cast(kind)
    table = from_arrow(pa.table({"when": days, "x": [1, 5, 2, 7, 3, 3], "y": [2, 1, 4, 3, 9, 8]}))
    assert to_dataset(table, ["y"]).times.periods.tolist() == [2, 0, 1, 2, 0, 1]
    assert to_dataset(table, ["y"], categorical=["when"]).feature_names == ["when=2020-01-02", "when=2020-01-03", "x"]


@pytest.mark.parametrize(
    "in_order",
    [
        ["9", "10", "100"],
        ["2020M2", "2020M10", "2021M1"],
        ["2020.1", "2020.2", "2020.10"],
        ["2019.9", "2019.10", "2020.1"],
        ["1999/00", "2011/12", "2012/13"],
        ["2019 wave 2", "2019 wave 10", "2020 wave 1"],
        ["Q4 2019", "Q1 2020", "Q2 2020"],
        ["2019-12-31", "2020-01-02 09:00", "2020-01-02 10:00"],
        ["31/12/2019", "02/01/2020", "01/02/2020"],
        ["12/31/2019", "1/2/2020", "2/1/2020"],
        ["1/13/2020 12:30 AM", "1/13/2020 9:00 AM", "1/13/2020 1:00 PM"],
        ["Dec-99", "Feb-00", "Apr-00"],
        ["5 Dec 2019", "1 March 2020", "2 Sept. 2020"],
    ],
)
def test_a_named_column_runs_in_time_order(in_order):
    ranks = [2, 0, 1, 2, 1, 0]
    data = dataset({"group_column": "t", "time_column": "t"}, t=[in_order[rank] for rank in ranks])
    assert data.periods.periods.tolist() == data.times.periods.tolist() == ranks


def test_other_words_are_periods_in_their_first_order_but_are_no_time():
    words = ["wet", "dry", "wet", "hot"]
    assert dataset({"group_column": "t"}, t=words).periods.periods.tolist() == [0, 1, 0, 2]
    with pytest.raises(InputError, match="'wet'"):
        dataset({"time_column": "t"}, t=words)


def test_groups_need_no_order():
    data = dataset({"group_column": "t"}, t=["01/02/2020", "02/01/2020", "03/03/2020"])
    assert (data.groups.tolist(), data.periods.doubt.code) == ([0, 1, 2], "doubtful_dates")


@pytest.mark.parametrize("cells", [*spellings(MONTHS, "%m.%Y", "%m%Y"), *spellings(DAYS, "%d%m%Y", "%m%d%Y")])
def test_numbers_that_end_in_a_year_go_by_it_first(cells):
    assert dataset(date=cells[SHUFFLED]).times.periods.tolist() == SHUFFLED.tolist()


def test_numbers_that_could_start_with_the_day_or_the_month_are_asked_about():
    assert dataset(date=["01022005", "02012005", "03012005"]).times.doubt.code == "doubtful_dates"


@pytest.mark.parametrize(
    "cells", [["2019.1", "2019.9", "2019.10", "2019.14"], ["2019.0", "2019.25", "2019.5", "2019.75"]]
)
def test_what_follows_a_year_s_point_is_a_week_or_a_fraction(cells):
    assert dataset({"time_column": "t"}, t=cells).times.periods.tolist() == [0, 1, 2, 3]
