import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from tests.service import InThisProcess

TABLES = [
    *["normal", "t", "chi2", "f-infinity", "f", "large-sample", "studentized-range", "dunnett", "correlation"],
    *["durbin-watson", "qlr", "dickey-fuller", "mann-whitney", "wilcoxon", "kolmogorov-smirnov", "binomial"],
    *["poisson", "grubbs", "dixon", "cochran", "mandel-h", "mandel-k", "tolerance", "control-chart"],
]


def cell(table, row, column):
    return table["values"][table["row_labels"].index(row)][column]


def test_the_tables_hold_what_their_labels_say(api):
    assert [entry["name"] for entry in api.ok("/v1/tables")["tables"]] == TABLES
    normal = api.ok("/v1/tables/normal")
    assert cell(normal, "-1.5", 3) == pytest.approx(stats.norm.cdf(-1.53))
    assert cell(normal, "-0.0", 9) == pytest.approx(stats.norm.cdf(-0.09))
    assert cell(api.ok("/v1/tables/t"), "60", 2) == pytest.approx(stats.t.isf(0.025, 60))
    assert cell(api.ok("/v1/tables/chi2"), "30", 2) == pytest.approx(stats.chi2.isf(0.01, 30))
    assert cell(api.ok("/v1/tables/f-infinity"), "3", 1) == pytest.approx(stats.chi2.isf(0.05, 3) / 3)
    assert cell(api.ok("/v1/tables/f?alpha=0.01"), "12", 3) == pytest.approx(stats.f.isf(0.01, 4, 12))
    assert cell(api.ok("/v1/tables/large-sample"), "lower", 1) == pytest.approx(stats.norm.ppf(0.05))


@pytest.mark.parametrize("name", TABLES)
def test_every_format_has_the_rounded_cells(api, name):
    table = api.ok(f"/v1/tables/{name}")
    text = {
        form: api.call(f"/v1/tables/{name}/text?format={form}").text
        for form in ("plain", "csv", "markdown", "latex", "html")
    }
    rows = [row[1:] for row in csv.reader(io.StringIO(text["csv"]))][1:]
    printed = np.where(np.equal(rows, "-"), "nan", rows).astype(float)
    assert_allclose(printed, np.array(table["values"], dtype=float), rtol=0, atol=0.5000001 / 10 ** table["digits"])
    assert text["csv"].isascii()
    assert [
        [each.text for each in row.iter("td")] for row in ElementTree.fromstring(text["html"]).find("tbody")
    ] == rows
    assert text["latex"].isascii()
    assert "%" not in text["latex"].replace(r"\%", "")
    for form in ("plain", "markdown", "latex"):
        assert rows[-1][-1] in text[form]
    assert table["title"] in text["plain"]


@pytest.fixture
def served(monkeypatch):
    """The jobs that were handed to a worker."""
    jobs, serve = [], InThisProcess.serve
    monkeypatch.setattr(InThisProcess, "serve", lambda *each: jobs.append(each) or serve(*each))
    return jobs


@pytest.mark.parametrize(
    ("query", "in_a_worker"),
    [
        ("f&df1=3&df2=12", False),
        ("f&df1=1e9&df2=1e9", True),
        ("cochran&groups=900&df=900", True),
        ("t&df=9&alpha=1e-200", True),
    ],
)
def test_a_quantile_by_quadrature_leaves_the_event_loop(api, served, query, in_a_worker):
    api.ok(f"/v1/critical-value?distribution={query}")
    assert bool(served) == in_a_worker


@pytest.mark.parametrize(
    ("path", "body", "in_a_worker"),
    [
        ("critical-values", {"distribution": "t", "df": [3, 9]}, False),
        ("critical-values", {"distribution": "t", "df": [3, 9], "alpha": [0.05, 1e-200]}, True),
        ("p-values", {"distribution": "normal", "statistics": [1] * 32}, False),
        ("p-values", {"distribution": "normal", "statistics": [1] * 33}, True),
        ("p-values", {"distribution": "dixon", "statistics": [0.5], "n": [9]}, True),
        ("multiple-testing/adjust", {"method": "bh", "p_values": [0.5]}, False),
        ("multiple-testing/adjust", {"method": "hommel", "p_values": [0.5]}, True),
        ("multiple-testing/adjust", {"method": "bh", "csv": "0.5"}, True),
    ],
)
def test_only_a_short_and_ordinary_batch_stays_on_the_event_loop(api, served, path, body, in_a_worker):
    api.ok(f"/v1/{path}", body)
    assert bool(served) == in_a_worker


def test_a_huge_cell_shows_no_false_digits(api):
    assert "2.80e+83" in api.call("/v1/tables/t/text?df=3&alpha=1e-250").text


@pytest.mark.parametrize("spelling", ["inf", "Infinity", "+Inf", "%2BInf", "1e+30"])
def test_infinite_df(api, spelling):
    assert api.ok(f"/v1/critical-value?distribution=t&df={spelling}")["critical_value"] == pytest.approx(
        1.959963984540054
    )


def test_a_p_value_of_exactly_zero_has_no_logarithm(api):
    assert api.ok("/v1/p-value?distribution=chi2&df=2&statistic=0&tail=lower") == {
        "p_value": 0,
        "log10_p": None,
        "tail": "lower",
    }
    body = {"distribution": "chi2", "df": [2], "statistics": [0, 2], "tail": "lower"}
    assert api.ok("/v1/p-values", body)["log10_p"] == [None, pytest.approx(np.log10(1 - np.exp(-1)))]


def test_a_p_value_past_its_range_says_so(api):
    assert api.ok("/v1/p-value?distribution=qlr&restrictions=3&statistic=900")["p_is_bound"] is True
    body = {"distribution": "dickey-fuller", "n": [50, 1e30], "trend": "linear", "statistics": [-20, -3]}
    assert api.ok("/v1/p-values", body)["p_is_bound"] == [True, False]


def test_statistics_are_adjusted_and_named(api):
    body = {"method": "bh", "statistics": [0.5, -4, 3], "labels": ["a", "b", "c"], "df": 20, "tests": 5}
    result = api.ok("/v1/multiple-testing/adjust", body)
    assert result["rejected_labels"] == ["b", "c"]
    assert result["p_threshold"] == pytest.approx(2 * 0.05 / 5)
    assert result["critical_value"] == pytest.approx(stats.t.isf(0.01, 20))


def test_a_threshold_that_everything_passes_has_no_one_sided_hurdle(api):
    body = {"method": "bky", "p_values": [1e-9] * 99 + [0.9], "tail": "upper"}
    assert api.ok("/v1/multiple-testing/adjust", body)["critical_value"] is None


@pytest.mark.parametrize(
    ("path", "parameter"),
    [
        ("/v1/critical-value?distribution=t", "df"),
        ("/v1/critical-value?distribution=t&df=0.01", "df"),
        ("/v1/critical-value?distribution=t&df=1e13", "df"),
        ("/v1/critical-value?distribution=t&df=nan", "df"),
        ("/v1/critical-value?distribution=t&df=3&df=4", "df"),
        ("/v1/critical-value?distribution=chi2&df=inf", "df"),
        ("/v1/critical-value?distribution=normal&df1=3", "df1"),
        ("/v1/critical-value?distribution=normal&alfa=0.1", "alfa"),
        ("/v1/critical-value?distribution=t&df=0.1&alpha=1e-200", "alpha"),
        ("/v1/p-value?distribution=chi2&df=3&statistic=-1", "statistic"),
        ("/v1/critical-value?distribution=studentized-range&df=5", "groups"),
        ("/v1/critical-value?distribution=studentized-range&df=5&groups=3&alpha=0.6", "alpha"),
        ("/v1/critical-value?distribution=durbin-watson-lower&n=5&k=3", "n"),
        ("/v1/critical-value?distribution=wilcoxon&n=inf", "n"),
        ("/v1/critical-value?distribution=wilcoxon&n=4", "alpha"),
        ("/v1/critical-value?distribution=dickey-fuller&n=50&alpha=0.0001", "alpha"),
        ("/v1/p-value?distribution=mann-whitney&n1=4&n2=5&statistic=3.5", "statistic"),
        ("/v1/p-value?distribution=mann-whitney&n1=4&n2=5&statistic=21", "statistic"),
        ("/v1/p-value?distribution=correlation&df=4&statistic=1.2", "statistic"),
        ("/v1/tables?format=csv", "format"),
        ("/v1/tables/normal?alpha=0.1", "alpha"),
        ("/v1/tables/f?alpha=0.1&alpha=0.2", "alpha"),
        ("/v1/tables/t?df1=3", "df1"),
        ("/v1/multiple-testing/thresholds?method=hommel&tests=3", "method"),
        ("/v1/multiple-testing/thresholds?method=bh&tests=3&ranks=4", "ranks"),
        ("/v1/multiple-testing/thresholds?method=bh&tests=1000000000&ranks=1000000000", "ranks"),
    ],
)
def test_mistakes_name_the_parameter(api, path, parameter):
    assert api.refused(path)["errors"][0]["parameter"] == parameter


@pytest.mark.parametrize(
    ("path", "body", "pointer"),
    [
        ("/v1/critical-values", {"distribution": "t", "alpha": [0.1, 5], "df": [3]}, "/alpha/1"),
        ("/v1/critical-values", {"distribution": "t", "alpha": [0.1, 0.2], "df": [3, 4, 5]}, "/df"),
        ("/v1/critical-values", {"distribution": "t", "df": [3, None]}, "/df/1"),
        ("/v1/critical-values", {"distribution": "qlr", "restrictions": [3, 2.5]}, "/restrictions/1"),
        ("/v1/p-values", {"distribution": "normal", "statistics": []}, "/statistics"),
        ("/v1/multiple-testing/adjust", {"method": "bh", "p_values": [0.1, 4.66]}, "/p_values/1"),
        ("/v1/multiple-testing/adjust", {"method": "bh", "p_values": [0.1], "statistics": [2]}, "/statistics"),
        ("/v1/multiple-testing/adjust", {"method": "bh", "p_values": [0.1, 0.2], "tests": 1}, "/tests"),
        ("/v1/multiple-testing/adjust", {"method": "bh", "p_values": [0.1], "labels": ["a", "b"]}, "/labels"),
    ],
)
def test_mistakes_point_into_the_body(api, path, body, pointer):
    assert api.refused(path, body)["errors"][0]["pointer"] == pointer
