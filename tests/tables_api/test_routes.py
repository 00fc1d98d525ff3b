import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from tests.service import InThisProcess

TABLES = [
    *["normal", "t", "chi2", "f-infinity", "f", "large-sample", "sample-size"],
    *["studentized-range", "dunnett", "correlation"],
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
    ("path", "in_a_worker"),
    [
        ("critical-value?distribution=f&df1=3&df2=12", False),
        ("p-value/text?distribution=normal&statistic=1", False),
        ("critical-value?distribution=dixon&n=9", True),
        ("tables/t", True),
    ],
)
def test_only_a_single_look_up_by_formula_stays_on_the_event_loop(api, served, path, in_a_worker):
    api.ok(f"/v1/{path}")
    assert bool(served) == in_a_worker


def test_an_unchanged_answer_is_not_computed_again(api, served):
    first = api.call("/v1/tables/dixon")
    tag = first.headers["etag"]
    assert first.headers["statbook-version"] in tag
    again = api.request("GET", "/v1/tables/dixon", headers={"if-none-match": f'"other", W/{tag}'})
    assert (again.status_code, again.content, len(served)) == (304, b"", 1)
    assert (again.headers["etag"], again.headers["cache-control"]) == (tag, "max-age=3600")
    assert api.request("GET", "/v1/tables/dixon?n=9", headers={"if-none-match": tag}).status_code == 200
    for response in (api.call("/v1/tables/dixon?n=2000"), api.call("/healthz"), api.call("/nothing")):
        assert "etag" not in response.headers
        assert "statbook-version" in response.headers


def test_confidence_is_taken_from_1_in_decimal(api):
    lookup = "/v1/critical-value?distribution=t&df=3&explain=true"
    assert api.ok(f"{lookup}&confidence=0.999999999") == api.ok(f"{lookup}&alpha=1e-9")
    assert "0.95 for 95%" in api.refused(f"{lookup}&confidence=95")["detail"]
    assert len(api.refused(f"{lookup}&confidence=0.95&alpha=0.05")["remedies"]) == 2


def test_a_count_with_no_upper_value_has_no_text(api):
    problem = api.refused("/v1/critical-value/text?distribution=binomial&n=10&probability=0.9")
    assert problem["remedies"][0]["fields"] == {"tail": "lower"}


@pytest.mark.parametrize(("tail", "d"), [("lower", 1.3), ("upper", 2.7)])
def test_durbin_watson_answers_with_the_cautious_one_of_its_bounds(api, tail, d):
    def ask(path):
        names = ["durbin-watson", "durbin-watson-lower", "durbin-watson-upper"]
        return [api.ok(f"/v1/{path}&n=25&k=2&tail={tail}&distribution={name}") for name in names]

    both, *each = ask("critical-value?alpha=0.05")
    assert both["bounds"] == [one["critical_value"] for one in each]
    assert both["critical_value"] == both["bounds"][tail == "upper"]
    both, *each = ask(f"p-value?statistic={d}")
    assert both["bounds"] == sorted(one["p_value"] for one in each)
    assert (both["p_value"], both["p_is_bound"]) == (both["bounds"][1], True)


@pytest.mark.parametrize(
    ("query", "statistics"),
    [
        ({"distribution": "grubbs", "n": [6]}, [1.3, 1.6]),
        ({"distribution": "grubbs", "n": [6], "tail": "upper"}, [1.1, 1.3]),
        ({"distribution": "cochran", "groups": [6], "df": [1]}, [0.35, 0.51]),
        ({"distribution": "dixon", "n": [6]}, [0.25, 0.51]),
    ],
)
def test_an_outlier_s_p_value_is_called_a_bound_where_simulation_finds_it_too_large(api, query, statistics):
    x = np.sort(np.random.default_rng(0).normal(size=(400_000, 6)))
    distances = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, ddof=1, keepdims=True)
    drawn = {
        "grubbs": (distances if "tail" in query else abs(distances)).max(axis=1),
        "cochran": (x**2).max(axis=1) / (x**2).sum(axis=1),
        "dixon": np.maximum(x[:, 1] - x[:, 0], x[:, -1] - x[:, -2]) / np.ptp(x, axis=1),
    }[query["distribution"]]
    answer = api.ok("/v1/p-values", query | {"statistics": statistics})
    excess = answer["p_values"] - np.mean(drawn[:, None] > statistics, axis=0)
    assert answer["p_is_bound"] == [True, False]
    assert excess[0] > 0.01
    assert abs(excess[1]) < 0.003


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
