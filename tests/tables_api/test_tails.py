import math

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from statbook_kit.cores import granted
from statbook_kit.errors import InputError
from tables_api.core.distributions import critical_value, p_value
from tables_api.core.numerics import log_f
from tests.oracles import tails


def test_the_oracle_agrees_with_closed_forms():
    with mp.workdps(40):
        beta = mp.betainc(3.5, 1.25, 0, mp.mpf(7) / (7 + 2.5 * 40), regularized=True)
        assert abs(tails.tail_and_slope("f", "upper", 40, {"df1": 2.5, "df2": 7})[0] / beta - 1) < 1e-25
        gamma = mp.gammainc(0.25, 0, 2**-31, regularized=True)
        assert abs(tails.tail_and_slope("chi2", "lower", 2**-30, {"df": 0.5})[0] / gamma - 1) < 1e-25
        assert abs(tails.tail_and_slope("normal", "lower", -30, {})[0] / mp.ncdf(-30) - 1) < 1e-25


def test_a_seeded_sweep_keeps_the_promise():
    checked = 0
    for point in tails.sweep(300, seed=1):
        try:
            x = critical_value(point.distribution, point.alpha, point.tail, **point.df).value
        except InputError:
            assert min(point.df.values()) < 2  # only such tails reach beyond a double
            continue
        p = p_value(point.distribution, x, point.tail, **point.df).p
        assert max(tails.errors(point, x, p)[:2]) < 1e-11, point
        checked += 1
    assert checked > 280


@pytest.mark.parametrize(
    ("distribution", "x", "tail", "df"),
    [
        ("normal", 1e5, "upper", {}),
        ("normal", -7, "upper", {}),
        ("t", 1e300, "upper", {"df": 30}),
        ("t", 1e-9, "lower", {"df": 1}),
        ("chi2", 1500, "upper", {"df": 1}),
        ("chi2", 1e12, "upper", {"df": 0.1}),
        ("chi2", 5e-324, "lower", {"df": 1e12}),
        ("chi2", 0.01, "upper", {"df": 10}),
        ("f", 1.7e308, "upper", {"df1": 1e12, "df2": 0.1}),
        ("f", 1e300, "upper", {"df1": 0.1, "df2": 1e12}),
        ("f", 400, "upper", {"df1": 14, "df2": 20_000}),  # a strong regression's joint test
        ("f", 2.5, "upper", {"df1": 901, "df2": math.inf}),
        ("f", 1e9, "upper", {"df1": 1e9, "df2": 75}),
        ("f", 0.01, "upper", {"df1": 14, "df2": 75}),
        ("t", 1e-3, "lower", {"df": 1e9}),
        ("f", 1e-5, "lower", {"df1": math.inf, "df2": 4}),
    ],
)
def test_log10_p_is_right_where_p_underflows_or_rounds_to_one(distribution, x, tail, df):
    with mp.workdps(50):
        truth = float(mp.log10(tails.tail_and_slope(distribution, tail, x, df)[0]))
    assert p_value(distribution, x, tail, **df).log10_p == pytest.approx(truth, rel=1e-11, abs=0)


def test_a_strong_regression_needs_no_quadrature(monkeypatch):
    monkeypatch.delattr(log_f, "log_upper_tail")
    for df2 in (75, 20_000, math.inf):
        assert p_value("f", 3000, df1=14, df2=df2).log10_p < -90
    assert p_value("t", [0.001, 2, 80], df=20_000).p == pytest.approx([0.9992, 0.0455, 0], abs=1e-4)


def test_ordinary_values_equal_scipy_stats():
    alpha, df = np.array([[0.2], [0.05], [0.001]]), np.array([1, 2.5, 14, 120])
    assert_allclose(critical_value("t", alpha, df=df).value, stats.t.isf(alpha / 2, df), rtol=1e-13)
    assert_allclose(critical_value("chi2", alpha, df=df).value, stats.chi2.isf(alpha, df), rtol=1e-13)
    assert_allclose(critical_value("f", alpha, df1=3, df2=df).value, stats.f.isf(alpha, 3, df), rtol=1e-11)
    smaller = np.minimum(stats.chi2.sf(9, df), stats.chi2.cdf(9, df))
    assert_allclose(p_value("chi2", 9, "two-sided", df=df).p, 2 * smaller, rtol=1e-12)


def test_a_batch_equals_its_values_one_by_one():
    alpha, df = np.array([0.05, 1e-40, 0.999, 0.5, 0.3]), np.array([3, 50, 1e9, 7, math.inf])
    for distribution, extra in (("t", {}), ("f", {"df1": 4})):
        name = "df" if distribution == "t" else "df2"
        singles = [
            critical_value(distribution, a, "lower", **extra, **{name: d}).value for a, d in zip(alpha, df, strict=True)
        ]
        assert critical_value(distribution, alpha, "lower", **extra, **{name: df}).value.tolist() == singles


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("chi2", {"df": 3}), ("f", {"df1": 3, "df2": 9}), ("binomial", {"n": 30}), ("poisson", {"mean": 9})],
)
def test_a_batch_that_is_shared_among_cores_equals_its_rows(name, parameters):
    x, alpha = np.arange(20_000.0).reshape(4, -1) % 29, np.linspace(1e-3, 0.4, 20_000).reshape(4, -1)
    for look_up, values in ((p_value, x), (critical_value, alpha)):
        with granted(2):
            whole = look_up(name, values, "upper", **parameters)[0]
        assert np.array_equal(whole, [look_up(name, row, "upper", **parameters)[0] for row in values])


@pytest.mark.parametrize("tail", ["upper", "lower"])
def test_the_median_is_never_a_negative_zero(tail):
    medians = [critical_value("normal", 0.5, tail).value, *critical_value("t", [0.5], tail, df=3).value]
    assert list(map(str, medians)) == ["0.0", "0.0"]


def test_edges():
    assert critical_value("t", 0.5, "upper", df=3).value == 0
    assert critical_value("f", df1=math.inf, df2=math.inf).value == 1
    assert p_value("t", 0, df=3)[:2] == (1, 0)
    assert p_value("chi2", 0, "lower", df=3)[:2] == (0, -math.inf)
    assert p_value("f", 0, df1=2, df2=3).p == 1
    assert critical_value("t", df=1e30) == critical_value("t", df=math.inf)
    assert critical_value("t", df=math.inf).value == pytest.approx(critical_value("normal").value, rel=1e-15)
