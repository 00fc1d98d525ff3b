"""Totals, means and the like are left out wherever they stand, and observations never are."""

import itertools

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from regression_api.data.csv_reader import read_csv
from statbook_kit.errors import InputError
from statbook_kit.reader.formats.arrow_reader import from_arrow

STATISTICS = {
    "total": np.sum,
    "mean": np.mean,
    "sd": lambda rows, axis: np.std(rows, axis, ddof=1),
    "min": np.min,
    "max": np.max,
    "median": np.median,
    "count": lambda rows, axis: np.full(rows.shape[1], len(rows)),
}


def summary(rows, statistic="total"):
    return [(True, STATISTICS[statistic](rows, axis=0))]


def data(rows):
    return [(False, row) for row in rows]


def groups(rows, count=4):
    return np.array_split(rows, count)


def flat(lists):
    return list(itertools.chain.from_iterable(lists))


LAYOUTS = {
    "a total last": lambda rows: data(rows) + summary(rows),
    "a total first": lambda rows: summary(rows) + data(rows),
    "a total at both ends": lambda rows: summary(rows) + data(rows) + summary(rows),
    "a total among the rows": lambda rows: data(rows[:11]) + summary(rows) + data(rows[11:]),
    "a mean last": lambda rows: data(rows) + summary(rows, "mean"),
    "a mean and an SD first": lambda rows: summary(rows, "mean") + summary(rows, "sd") + data(rows),
    "an SD alone": lambda rows: data(rows) + summary(rows, "sd"),
    "many statistics": lambda rows: (
        data(rows) + flat(summary(rows, each) for each in ("count", "min", "median", "mean", "sd", "max", "total"))
    ),
    "subtotals": lambda rows: flat(data(part) + summary(part) for part in groups(rows)),
    "subtotals and a total": lambda rows: flat(data(part) + summary(part) for part in groups(rows)) + summary(rows),
    "a total and subtotals": lambda rows: summary(rows) + flat(data(part) + summary(part) for part in groups(rows)),
    "subtotals above": lambda rows: flat(summary(part) + data(part) for part in groups(rows)) + summary(rows),
    "a group of one": lambda rows: flat(data(part) + summary(part) for part in np.split(rows, [7, 14, 15])),
    "subtotals of subtotals": lambda rows: (
        flat(flat(data(part) + summary(part) for part in groups(half, 3)) + summary(half) for half in groups(rows, 2))
        + summary(rows)
    ),
    "each group's mean and SD": lambda rows: flat(
        data(part) + summary(part, "mean") + summary(part, "sd") for part in groups(rows)
    ),
}


def written(rows, digits=2):
    """Every row has a name of the same kind, so only arithmetic tells them apart."""
    header = ",".join(["name", *(f"v{column}" for column in range(len(rows[0][1])))])
    lines = [",".join([f"r{at}", *(f"{value:.{digits}f}" for value in row)]) for at, (_, row) in enumerate(rows)]
    return "\n".join([header, *lines])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("n", "columns", "centre"), [(24, 3, 50), (60, 3, 0), (900, 12, 50)])
def test_summaries_are_found_by_their_arithmetic(layout, n, columns, centre):
    """The data have more digits than are shown, as in a spreadsheet."""
    rows = LAYOUTS[layout](np.random.default_rng(n).normal(centre, 12, (n, columns)))
    expected = [at for at, (is_summary, _) in enumerate(rows) if is_summary]
    assert list(read_csv(written(rows)).set_aside) == expected


def test_a_total_of_some_columns_beside_rates_and_gaps():
    rows = np.random.default_rng(0).uniform(1, 900, (30, 6)).round(1)
    rows[3, 0] = np.nan
    total = np.r_[np.nansum(rows[:, :2], axis=0), 411.3, 17.2, 2020, np.nan]
    assert read_csv(written([*data(rows), (True, total)])).set_aside == {30: "a total"}


def test_what_pandas_describes_below_whole_numbers():
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 30, (13, 4)), columns=list("abcd"))
    assert list(read_csv(pd.concat([frame, frame.describe()]).to_csv()).set_aside) == list(range(13, 21))


def test_subtotals_that_add_one_column_and_average_the_others():
    parts = groups(np.random.default_rng(0).uniform(1, 900, (24, 5)))
    rows = flat([*data(part), (True, [part[:, 0].sum(), *part[:, 1:].mean(axis=0)])] for part in parts)
    assert list(read_csv(written(rows)).set_aside) == [6, 13, 20, 27]


def test_totals_of_counts():
    rows = np.random.default_rng(0).integers(0, 2, (40, 3))
    assert list(read_csv(written(data(rows) + summary(rows), digits=0)).set_aside) == [40]


def test_one_numeric_column_with_a_total():
    rows = np.random.default_rng(0).integers(10, 99, (12, 1))
    assert list(read_csv(written(data(rows) + summary(rows), digits=0)).set_aside) == [12]


@pytest.mark.parametrize(
    ("label", "place"), [("Total", 20), ("Grand total", 0), ("Mean", 20)], ids=["last", "first", "mean"]
)
def test_a_labelled_row_that_does_not_add_up_is_refused(label, place):
    rows = data(np.random.default_rng(0).uniform(1, 9, (20, 2)))
    rows.insert(place, (True, [777, 555]))
    csv = written(rows).replace(f"r{place},", f"{label},")
    with pytest.raises(InputError, match=f"line {place + 2} looks like a total"):
        read_csv(csv)
    assert read_csv(csv, keep_all_rows=True).observed.all()


def test_a_subtotal_that_does_not_add_up_is_not_fitted_among_those_that_do():
    rows = LAYOUTS["subtotals"](np.random.default_rng(0).uniform(1, 9, (24, 2)))
    rows[-1] = (True, rows[-1][1] + 5)
    csv = written(rows)
    for at in (6, 13, 20, 27):
        csv = csv.replace(f"r{at},", "Yhteensä,")
    with pytest.raises(InputError, match="line 29"):
        read_csv(csv)


def design(rng, n, k):
    corners = np.array(list(itertools.product([-1, 1], repeat=min(k, 4))))
    x = np.vstack([corners, np.zeros((rng.integers(1, 4), corners.shape[1]))]) * rng.integers(1, 30, corners.shape[1])
    x = x + rng.integers(0, 200, x.shape[1])
    return np.c_[x, (x @ rng.normal(size=x.shape[1]) + rng.choice([0, 1]) * rng.normal(size=len(x))).round(1)]


def imputed(rng, n, k):
    rows = rng.normal(50, 10, (n, k + 1))
    rows[-1, :-1] = rows[:-1, :-1].mean(axis=0)
    return rows.round(2)


def visits(rng, n, k):
    """Each subject is seen on the same days, and the last is the total of the others."""
    days = np.resize([1, 2, 3, 4, 5, 6, 7, 28], max(n, 16))
    return np.c_[days, 24 * days, rng.normal(50, 10, (len(days), k)).round(1)]


OBSERVATIONS = {
    "normal": lambda rng, n, k: rng.normal(50, 10, (n, k)).round(rng.integers(0, 4)),
    "centred": lambda rng, n, k: rng.normal(0, 1, (n, k)).round(rng.integers(1, 4)),
    "skewed": lambda rng, n, k: (rng.lognormal(3, 2, (n, 1)) * rng.lognormal(0, 0.3, (n, k))).round(),
    "sorted": lambda rng, n, k: np.sort(rng.lognormal(3, 1.5, (n, k)), axis=0).round(1),
    "0 and 1": lambda rng, n, k: rng.integers(0, 2, (n, k)),
    "1 to 5": lambda rng, n, k: rng.integers(1, 6, (n, k)),
    "counts": lambda rng, n, k: rng.poisson(rng.uniform(0.2, 20, k), (n, k)),
    "mostly zero": lambda rng, n, k: (rng.exponential(99, (n, k)) * (rng.random((n, 1)) < 0.3)).round(2),
    "walks": lambda rng, n, k: rng.normal(0, 1, (n, k)).cumsum(axis=0).round(2) + 100,
    "collinear": lambda rng, n, k: (rng.normal(5, 1, (n, 1)) * rng.uniform(1, 2, k)).round(3),
    "doubling": lambda rng, n, k: (2.0 ** np.arange(min(n, 20))[:, None] * rng.uniform(1, 9, k)).round(1),
    "Fibonacci": lambda rng, n, k: np.outer([1, 2, 3, 5, 8, 13, 21, 34, 55, 89][:n], rng.integers(1, 99, k)),
    "a straight line": lambda rng, n, k: np.outer(np.arange(1, n + 1), rng.uniform(1, 99, k).round(1)),
    "doses": lambda rng, n, k: np.outer([1, 2, 3, 6, 12, 24, 48][:n], rng.uniform(1, 99, k).round(1)),
    "replicates": lambda rng, n, k: (rng.normal(50, 9, (n, k)).repeat(3, 0) + rng.normal(0, 0.1, (3 * n, k))).round(2),
    "duplicates": lambda rng, n, k: rng.normal(50, 9, (n, k)).repeat(3, 0).round(2),
    "a design with centre points": design,
    "a row filled in with means": imputed,
    "a schedule of visits": visits,
}


def false_alarms(kind, tables, seed=0):
    rng, alarms = np.random.default_rng(seed), []
    for _ in range(tables):
        rows = OBSERVATIONS[kind](rng, rng.choice([4, 6, 10, 20, 50, 200, 2000]), rng.choice([1, 2, 2, 3, 5, 10]))
        rows = rows[::-1] if rng.random() < 0.3 else rows
        columns = {f"v{at}": column for at, column in enumerate(rows.T)}
        if rng.random() < 0.5:  # a label that is missing sets a row apart
            columns["label"] = np.where(rng.random(len(rows)) < 0.15, "", "a")
        try:
            found = from_arrow(pa.table(columns)).set_aside
        except InputError as error:
            found = str(error)
        alarms += [(rows.shape, found)] if found else []
    return alarms


@pytest.mark.parametrize("kind", OBSERVATIONS)
def test_observations_are_not_taken_for_summaries(kind):
    assert false_alarms(kind, tables=60) == []


def in_groups(rng, n_groups, statistic, whole_numbers):
    rows = rng.integers(1, 40, (10 * n_groups, 3)) if whole_numbers else rng.uniform(2, 30, (10 * n_groups, 3)).round(1)
    rows[:, 2] += 2 * rows[:, 0] + 100
    parts = np.split(rows, np.arange(10, len(rows), 10) + rng.integers(-3, 4, n_groups - 1))
    return flat(data(part) + summary(part, statistic) for part in parts)


@pytest.mark.parametrize("statistic", ["total", "mean"])
@pytest.mark.parametrize("n_groups", [4, 30])
def test_a_series_of_subtotals_is_followed_to_its_end(statistic, n_groups):
    rng = np.random.default_rng(n_groups)
    for trial in range(10):
        rows = in_groups(rng, n_groups, statistic, whole_numbers=trial % 2)
        assert list(read_csv(written(rows)).set_aside) == [at for at, (is_summary, _) in enumerate(rows) if is_summary]


@pytest.mark.parametrize(("statistic", "label"), [("total", "r"), ("mean", "Alue ")], ids=["size", "label"])
def test_the_rest_of_a_series_that_breaks_off_is_not_fitted(statistic, label):
    rows = in_groups(np.random.default_rng(0), 12, statistic, whole_numbers=False)
    places = [at for at, (is_summary, _) in enumerate(rows) if is_summary]
    rows[places[4]] = (True, rows[places[4]][1] * 1.2)
    csv = written(rows)
    for at in places:
        csv = csv.replace(f"r{at},", f"{label}{at},")
    with pytest.raises(InputError, match=f"line {places[4] + 2} looks like a total"):
        read_csv(csv)


def test_a_last_row_that_chance_could_just_explain_is_asked_about():
    rows = np.random.default_rng(1).normal(0, 1, (40, 2)).round(1)
    with pytest.raises(InputError, match=r"line 42 .* matches the other rows' total"):
        read_csv(written(data(rows) + summary(rows), digits=1))


@pytest.mark.parametrize("statistics", [("min", "max"), ("count", "mean", "sd", "min", "median", "max")])
def test_statistics_below_ratings(statistics):
    rng = np.random.default_rng(0)
    rows = np.c_[rng.integers(1, 6, (40, 2)), rng.normal(100, 9, (40, 2)).round(1)]
    found = read_csv(written(data(rows) + flat(summary(rows, each) for each in statistics))).set_aside
    assert list(found) == list(range(40, 40 + len(statistics)))


def test_max_may_be_a_person():
    rows = data(np.random.default_rng(0).uniform(1, 9, (20, 2)))
    assert read_csv(written(rows).replace("r19,", "Max,")).observed.all()


def test_a_long_run_of_fibonacci_numbers_is_data():
    numbers = [1, 2]
    while len(numbers) < 50:
        numbers.append(sum(numbers[-2:]))
    assert read_csv(written(data(np.outer(numbers, [1, 3])), digits=0)).observed.all()
