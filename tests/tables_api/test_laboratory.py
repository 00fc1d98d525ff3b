"""The laboratory's and the first course's tables, beyond what the sweep against oracles covers."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from tables_api.core.distributions import critical_value, p_value
from tables_api.core.numerics import crossings
from tables_api.core.numerics.roots import invert
from tables_api.core.tables.compute import table
from tests.oracles import laboratory, sweep

DRAWS, N = 40_000, 9


def simulated(name, tail, ratio="r10", coverage=None, **_):
    """Form each statistic from normal samples as its table's note says."""
    x = np.random.default_rng(0).normal(size=(DRAWS, N, 3))
    variances, first = x.var(axis=2, ddof=1), x[:, 0, 0]
    x = np.sort(x[..., 0])
    mean, s = x.mean(axis=1), x.std(axis=1, ddof=1)
    steps = np.arange(1, N + 1) / N - special.ndtr(x)
    match name, tail:
        case "grubbs", "two-sided":
            return np.abs(x - mean[:, None]).max(axis=1) / s
        case "dixon", "upper":
            return (x[:, -1] - x[:, -1 - int(ratio[1])]) / (x[:, -1] - x[:, int(ratio[2])])
        case "cochran", _:
            return variances.max(axis=1) / variances.sum(axis=1)
        case "mandel-h", _:
            return np.abs(first - mean) / s
        case "mandel-k", _:
            return np.sqrt(variances[:, 0] / variances.mean(axis=1))
        case "kolmogorov-smirnov", _:
            return (steps if tail == "upper" else np.maximum(steps, 1 / N - steps)).max(axis=1)
        case "tolerance", "upper":  # the least factor that would have covered enough
            return (special.ndtri(coverage) - mean) / s
        case "tolerance", _:
            return np.sqrt(special.chndtrix(coverage, 1, mean**2)) / s


@pytest.mark.parametrize(
    ("name", "tail", "parameters"),
    [
        ("grubbs", "two-sided", {"n": N}),
        *(("dixon", "upper", {"n": N, "ratio": ratio}) for ratio in ("r10", "r11", "r21", "r22")),
        ("cochran", "upper", {"groups": N, "df": 2}),
        ("mandel-h", "two-sided", {"groups": N}),
        ("mandel-k", "upper", {"groups": N, "df": 2}),
        *(("kolmogorov-smirnov", tail, {"n": N}) for tail in ("two-sided", "upper")),
        *(("tolerance", tail, {"n": N, "coverage": 0.9}) for tail in ("two-sided", "upper")),
    ],
)
def test_the_level_holds_in_simulated_samples(name, tail, parameters):
    beyond = simulated(name, tail, **parameters) > critical_value(name, 0.05, tail, **parameters).value
    assert beyond.mean() == pytest.approx(0.05, abs=3.5 * math.sqrt(0.05 * 0.95 / DRAWS))


def test_a_tiny_d_in_a_large_sample_needs_no_sum(monkeypatch):
    assert p_value("kolmogorov-smirnov", [1e-6, 1.71e-4], n=1e6).p == pytest.approx([1, 1], abs=1e-12)
    monkeypatch.delattr(crossings, "one_side")
    assert p_value("kolmogorov-smirnov", 1e-6, n=1e6).p == 1


def test_the_root_finder_keeps_a_good_guess_whose_second_lies_the_wrong_way():
    tried = []

    def log_tail(x, at):
        tried.append(x.item())
        return -x * x

    root = invert(log_tail, np.exp([-4.0]), (np.array([1.999]), np.array([1.998])), (np.array([0.1]), np.array([90])))
    assert (root.item(), max(tried)) == (pytest.approx(2, rel=1e-12), pytest.approx(2, abs=0.01))


def test_control_chart_constants():
    assert sweep.control_chart_error([2, 6, 7, 25, 1000]) < sweep.PROMISE / 100


def test_kolmogorov_smirnov_past_the_exact_sizes():
    assert sweep.large_kolmogorov_smirnov_error([400], count=4) < sweep.LARGE_KOLMOGOROV_SMIRNOV_PROMISE


@pytest.mark.parametrize(
    ("name", "x", "parameters"),
    [
        ("grubbs", 4 / math.sqrt(5) * (1 - 1e-14), {"n": 5}),
        ("mandel-h", -2 / math.sqrt(3) * (1 - 1e-15), {"groups": 3}),
        ("mandel-k", math.sqrt(3) * (1 - 1e-14), {"groups": 3, "df": 1}),
        ("dixon", 1 - 1e-14, {"n": 7, "ratio": "r22"}),
    ],
)
def test_a_p_value_keeps_its_digits_beside_the_largest_statistic(name, x, parameters):
    found = p_value(name, x, **parameters)
    assert found.p == pytest.approx(laboratory.TAILS[name](x, found.tail, **parameters), rel=1e-10, abs=0)


def test_the_largest_statistic_is_possible_though_it_was_rounded_up():
    values = np.array([0.1, 0.1, 0.1, 0.7])
    assert p_value("grubbs", (0.7 - values.mean()) / values.std(ddof=1) * (1 + 1e-15), n=4).p == 0


@pytest.mark.parametrize(
    ("name", "x", "tail", "parameters"),
    [
        ("poisson", 10**8 + 50_000, "upper", {"mean": 1e8}),  # scipy cuts its series short, and is 35% too low
        ("poisson", 10**8 + 50_000, "lower", {"mean": 1e8}),
        ("binomial", 490_000, "lower", {"n": 10**9, "probability": 0.0004937}),
        ("binomial", 3, "lower", {"n": 10**9, "probability": 1e-8}),
    ],
)
def test_large_counts(name, x, tail, parameters):
    expected = laboratory.TAILS[name](x, tail, **parameters)
    assert p_value(name, x, tail, **parameters).p == pytest.approx(expected, rel=1e-10, abs=0)


def test_the_logarithm_of_a_count_outlasts_underflow():
    assert p_value("binomial", 0, n=5000).log10_p == pytest.approx(-4999 * math.log10(2), rel=1e-12)
    assert p_value("poisson", [0], "lower", mean=5000).log10_p == pytest.approx(-5000 / math.log(10), rel=1e-12)


def test_critical_counts_equal_a_scan_of_every_count():
    n, x = np.arange(1, 60)[:, None, None], np.arange(61)
    for probability, alpha in ((0.5, 0.25), (0.05, 0.05), (0.93, 1e-6)):
        lower, upper = stats.binom.cdf(x, n, probability), stats.binom.sf(x - 1, n, probability)
        for tail, tails, best in (("lower", lower, np.max), ("upper", upper, np.min)):
            rare = (tails[:, 0] <= alpha * (1 + 1e-12)) & (x <= n[:, 0])
            sizes = n.ravel()[rare.any(axis=1)]
            found = critical_value("binomial", alpha, tail, n=sizes, probability=probability).value
            assert found.tolist() == [best(x[row]) for row in rare if row.any()]


def test_a_count_may_reject_on_one_side_only(api):
    low_mean = api.ok("/v1/critical-value?distribution=poisson&mean=2&explain=true")
    assert (low_mean["critical_value"], low_mean["lower_critical_value"], low_mean["headline"]) == (6, None, "6")
    assert api.ok("/v1/critical-value?distribution=binomial&n=10&probability=0.9")["critical_value"] is None
    batch = api.ok("/v1/critical-values", {"distribution": "binomial", "n": [10], "probability": [0.1, 0.9]})
    assert (batch["critical_values"], batch["lower_critical_values"]) == ([4, None], [None, 6])


def test_both_routes_to_a_one_sided_factor_meet():
    """scipy's noncentral t serves up to n = 10,000, and quadrature beyond."""
    n = np.array([9_999, 10_000, 10_001, 10_002])
    expected = stats.nct.isf(0.05, n - 1, special.ndtri(0.95) * np.sqrt(n)) / np.sqrt(n)
    assert_allclose(critical_value("tolerance", tail="upper", n=n).value, expected, rtol=1e-12)
    assert critical_value("tolerance", 0.5, "upper", n=[5, 10**6], coverage=0.5).value.tolist() == [0, 0]


def test_a_ratio_that_needs_more_values_has_no_cell():
    assert np.isnan(table("dixon", n=[5, 6], ratio="R22").values).tolist() == [[True] * 3, [False] * 3]
    assert np.isnan(table("dixon", n=3, ratio="r11").values).all()


def test_a_binomial_table_counts_its_rows_against_the_limit(api):
    assert api.refused("/v1/tables/binomial?n=50000")["code"] == "too_large"
