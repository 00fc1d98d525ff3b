import itertools
import math
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from statbook_kit import pace
from statbook_kit.errors import InputError
from tables_api.core.distributions import critical_value, p_value
from tables_api.core.distributions.registry import FAMILIES
from tests.oracles import sweep
from tests.oracles.sweep import Point

LEVELS = np.array([0.5, 0.05, 1e-6, 1e-30])
CORNERS = [
    Point("studentized-range", "upper", 1e-30, {"groups": 1000, "df": 1}),
    Point("dunnett", "two-sided", 1e-30, {"comparisons": 10**6, "df": 2.8, "correlation": 0.99}),
    Point("dunnett", "upper", 0.5, {"comparisons": 2, "df": 1, "correlation": 0.99}),
    Point("qlr", "upper", 0.2, {"restrictions": 100, "trim": 0.45}),  # where Kummer's series cancels
    Point("qlr", "upper", 1e-30, {"restrictions": 100, "trim": 0.01}),
    Point("durbin-watson-lower", "lower", 1e-7, {"n": 4, "k": 1}),  # 1e-13 from the end of the range
    Point("durbin-watson-lower", "upper", 1e-30, {"n": 2000, "k": 1000}),  # the mean is far from the middle
    Point("durbin-watson-upper", "lower", 0.05, {"n": 10_000, "k": 9_997}),
    Point("dixon", "upper", 0.5, {"n": 100, "ratio": "r22"}),
    Point("dixon", "two-sided", 1e-30, {"n": 100, "ratio": "r10"}),
    Point("tolerance", "two-sided", 0.5, {"n": 2, "coverage": 0.999999999}),
    Point("tolerance", "two-sided", 1e-30, {"n": 10**9, "coverage": 0.5}),
    Point("tolerance", "upper", 1e-30, {"n": 2, "coverage": 0.999999999}),
    Point("kolmogorov-smirnov", "upper", 1e-30, {"n": 20_000}),  # only every 50th term is summed
    Point("kolmogorov-smirnov", "two-sided", 4.1e-4, {"n": 140}),  # where 1 less the band's chance cancels most
    Point("mann-whitney", "lower", 1e-30, {"n1": 120, "n2": 200}),
]
SAMPLE = [point for name in sweep.TAILS for point in sweep.sweep(name, 4, seed=1, largest_sample=120)]


@pytest.fixture(autouse=True)
def _no_warning_leaks():
    with warnings.catch_warnings(action="error"):
        yield


@pytest.mark.parametrize("point", CORNERS + SAMPLE, ids=lambda point: point.distribution)
def test_the_promise_is_kept(point):
    _, x_error, p_values = sweep.check(point)
    assert np.max([x_error, *(error for _, _, error in p_values)]) < sweep.PROMISE / 10


@pytest.mark.parametrize("df", [1, 2.5, 300, 1e13, math.inf])
def test_one_comparison_and_two_groups_are_students_t(df):
    t_df = min(df, 1e12) if df < math.inf else df
    t = critical_value("t", LEVELS, df=t_df).value
    assert_allclose(p_value("dunnett", -t, comparisons=1, df=df).p, LEVELS, rtol=1e-8 if df == 1e13 else 1e-11)
    assert_allclose(critical_value("studentized-range", LEVELS, groups=2, df=df).value, t * math.sqrt(2), rtol=1e-10)


def test_uncorrelated_normal_statistics_follow_sidak():
    each = -np.expm1(np.log1p(-LEVELS) / 10**6)
    found = critical_value("dunnett", LEVELS, "upper", comparisons=10**6, df=math.inf, correlation=0).value
    assert_allclose(found, -special.ndtri(each), rtol=1e-12)


@pytest.mark.parametrize("name", sweep.TAILS)
def test_a_mixed_batch_equals_its_values_one_by_one(name):
    points = [point.parameters for point in sweep.sweep(name, 12, seed=3, largest_sample=60)]
    if name in ("mann-whitney", "wilcoxon", "poisson"):
        points = [{field: size + 5 for field, size in point.items()} for point in points]
    if name == "binomial":
        points = [{"n": point["n"] + 20, "probability": min(point["probability"], 0.6)} for point in points]
    if name == "dixon":
        points = [{"n": point["n"]} for point in points]
    batch = {field: [point[field] for point in points] for field in points[0]}
    alpha = np.linspace(0.04, 0.5, len(points))
    values = critical_value(name, alpha, **batch).value
    assert_allclose(values, [critical_value(name, a, **at).value for a, at in zip(alpha, points, strict=True)], 1e-12)
    singles = [p_value(name, x, **at).p for x, at in zip(values, points, strict=True)]
    assert_allclose(p_value(name, values, **batch).p, singles, rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("studentized-range", {"groups": 30, "df": [[1], [40], [9e29], [math.inf]]}),
        ("dunnett", {"comparisons": 500, "df": [[1], [40], [9e29], [math.inf]]}),
        ("qlr", {"restrictions": [[1], [100]]}),
    ],
)
def test_p_falls_from_one_to_its_bound(name, parameters):
    found = p_value(name, [0, 5e-324, 1e-9, *np.geomspace(0.01, 1e3, 30), 1e40, 1.7e308], **parameters)
    assert (found.p[:, 0] == 1).all()
    assert (np.diff(found.p) <= 1e-12).all()
    assert (found.p_is_bound == (found.p == 1e-30)).all()
    assert found.p_is_bound[:, -1].all()
    assert_allclose(10**found.log10_p, found.p, rtol=1e-12)


def test_a_statistic_outside_its_range_has_p_of_exactly_zero():
    found = p_value("durbin-watson-lower", [0, 1, 3, 4], n=3, k=0)  # the eigenvalues are 1 and 3
    assert found.p.tolist() == [0, 0, 1, 1]
    assert not found.p_is_bound.any()
    assert p_value("correlation", -1, df=5)[:2] == (0, -math.inf)


def test_rank_tails_equal_a_count_of_every_ranking():
    u = np.array([sum(ranks) - 6 for ranks in itertools.combinations(range(9), 4)])
    sums = np.array(list(itertools.product([0, 1], repeat=7))) @ np.arange(1, 8)
    for name, sizes, outcomes in (("mann-whitney", {"n1": 5, "n2": 4}, u), ("wilcoxon", {"n": 7}, sums)):
        x = np.unique(outcomes)
        lower, upper = (outcomes <= x[:, None]).mean(axis=1), (outcomes >= x[:, None]).mean(axis=1)
        assert_allclose(p_value(name, x, "lower", **sizes).p, lower, rtol=1e-14)
        assert_allclose(p_value(name, x, "upper", **sizes).p, upper, rtol=1e-14)
        assert_allclose(p_value(name, x, **sizes).p, np.minimum(2 * np.minimum(lower, upper), 1), rtol=1e-14)


def test_a_rank_tail_exactly_at_the_level_rejects():
    assert critical_value("mann-whitney", 0.15, "lower", n1=3, n2=3, tests=3).value == 0
    assert critical_value("mann-whitney", 0.5, "lower", n1=99, n2=101).value == 99 * 101 // 2


def test_dickey_fuller_agrees_with_mackinnon():
    assert sweep.distance_from_mackinnon() < 0.01


def test_dickey_fuller_p_values_invert_its_critical_values():
    alpha, case = np.array([0.001, 0.013, 0.5, 0.97, 0.999]), {"n": 37, "trend": "linear", "variables": 3}
    found = p_value("dickey-fuller", [-50, *critical_value("dickey-fuller", alpha, **case).value, 50], **case)
    assert_allclose(found.p, [0.001, *alpha, 0.999], rtol=1e-12)
    assert found.p_is_bound.tolist() == [True, *[False] * 5, True]


def test_a_long_batch_of_t_quantiles_equals_short_ones():
    rng = np.random.default_rng(0)
    alpha, df = 10 ** rng.uniform(-9, -0.01, 20_000), np.append(10 ** rng.uniform(0, 4, 19_998), [1e12, math.inf])
    assert_allclose(critical_value("t", alpha, df=df).value, -special.stdtrit(df, alpha / 2), rtol=1e-12)


def test_a_long_batch_of_t_tails_equals_short_ones():
    rng = np.random.default_rng(0)
    t, df = rng.uniform(-9, 9, 20_000), np.append(10 ** rng.uniform(0, 12, 19_998), [1e12, math.inf])
    assert_allclose(p_value("t", t, "lower", df=df).p, special.stdtr(df, t), rtol=1e-12)


def test_hours_of_work_are_refused(monkeypatch):
    monkeypatch.setattr(pace, "_SHORTEST_TRIAL_SECONDS", 0)
    with pace.time_limit(60), pytest.raises(InputError, match="fewer values"):
        critical_value("dunnett", comparisons=np.arange(2, 500_000), df=10)


def test_results_unpack_as_three_fields():
    for family in FAMILIES.values():
        example = {each.name: each.default or each.example for each in family.parameters}
        p, log10_p, tail = p_value(family.name, family.example_statistic, **example)
        value, lower, _ = critical_value(family.name, **example)
        assert all(isinstance(number, float) for number in (p, log10_p, value))
        only_large_values_reject = family.name in ("kolmogorov-smirnov", "grubbs", "dixon", "tolerance")
        assert (lower is None) == (tail != "two-sided" or only_large_values_reject)


@pytest.mark.parametrize(
    ("call", "field"),
    [
        (lambda: critical_value("tukey", groups=3, df=5), "distribution"),
        (lambda: critical_value("t", dof=5), "dof"),
        (lambda: critical_value("t", df="5"), "df"),
        (lambda: critical_value("t", df=[[1], [2, 3]]), "df"),
        (lambda: critical_value("t", "5%", df=5), "alpha"),
        (lambda: critical_value("t", tail="both", df=5), "tail"),
        (lambda: critical_value("t", df=5, tests=0), "tests"),
        (lambda: critical_value("t", df=5, tests=2.5), "tests"),
        (lambda: critical_value("qlr", tail="lower", restrictions=2), "tail"),
        (lambda: critical_value("qlr", 1e-29, restrictions=2, tests=100), "alpha"),
        (lambda: critical_value("qlr", restrictions=2.5), "restrictions"),
        (lambda: critical_value("dickey-fuller", n=50, trend="ct"), "trend"),
        (lambda: p_value("wilcoxon", True, n=5), "statistics"),
    ],
)
def test_a_bad_option_is_named(call, field):
    with pytest.raises(InputError, match=field) as refusal:
        call()
    assert refusal.value.where[0] == field
