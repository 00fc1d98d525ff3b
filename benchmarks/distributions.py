"""The look-ups and tables that `benchmarks.speed` times from Python, beside the fastest library for the same work.

Every call starts with statbook's caches empty.
"""

import math
from functools import partial

import numpy as np
from scipy import stats
from statsmodels.tsa.adfvalues import mackinnoncrit, mackinnonp

from benchmarks import scipy_tails
from tables_api.core.distributions import critical_value, dunnett, mann_whitney, p_value, studentized_range, wilcoxon
from tables_api.core.distributions.registry import FAMILIES, PAGES
from tables_api.core.tables.compute import table
from tests.oracles.sweep import Point

_random = np.random.default_rng(0)
_LONG, _SHORT = 100_000, 2000
_X, _ALPHA = _random.uniform(0.01, 4, _LONG), _random.uniform(0.001, 0.2, _LONG)
_DF, _N = _random.integers(3, 100, _LONG).astype(float), _random.integers(6, 101, _SHORT)


def _cold(cache, call):
    def run():
        cache.cache_clear()
        return call()

    return run


def _classical_jobs():
    laws = [("normal", stats.norm, {}, {}), ("t", stats.t, {"df": 14}, {"df": _DF})]
    laws += [("chi2", stats.chi2, {"df": 3}, {"df": _DF / 25})]
    laws += [("f", stats.f, {"df1": 3, "df2": 12}, {"df1": 3, "df2": _DF})]
    for name, law, one, many in laws:
        p, value = partial(p_value, name, tail="upper"), partial(critical_value, name, tail="upper")
        yield f"one {name} p-value", partial(p, 2.5, **one), partial(law.sf, 2.5, *one.values())
        yield f"one {name} quantile", partial(value, 0.05, **one), partial(law.isf, 0.05, *one.values())
        yield f"one {name} quantile at 1e-20", partial(value, 1e-20, **one), partial(law.isf, 1e-20, *one.values())
        yield f"100,000 {name} p-values", partial(p, _X, **many), partial(law.sf, _X, *many.values())
        yield f"100,000 {name} quantiles", partial(value, _ALPHA, **many), partial(law.isf, _ALPHA, *many.values())
    for name, f, df2 in (("near 1", 0.05, 75), ("that underflows", 400, 20_000)):
        yield f"one f p-value {name}", partial(p_value, "f", f, df1=14, df2=df2), partial(stats.f.sf, f, 14, df2)


def _count_jobs():
    trials, chances = 10 * _DF, _ALPHA * 3 + 0.2
    laws = [("binomial", stats.binom, {"n": 50, "probability": 0.3}, {"n": trials, "probability": chances})]
    laws += [("poisson", stats.poisson, {"mean": 15}, {"mean": trials * chances})]
    x = np.floor(trials * chances + _X * 3 - 6).clip(0, trials)
    for name, law, one, many in laws:
        p, value = partial(p_value, name, tail="lower"), partial(critical_value, name, tail="lower")
        yield f"one {name} p-value", partial(p, 9, **one), partial(law.cdf, 9, *one.values())
        yield f"one {name} quantile", partial(value, 0.05, **one), partial(law.ppf, 0.05, *one.values())
        yield f"100,000 {name} p-values", partial(p, x, **many), partial(law.cdf, x, *many.values())
        yield f"100,000 {name} quantiles", partial(value, 0.05, **many), partial(law.ppf, 0.05, *many.values())


def _kolmogorov_smirnov_jobs():
    d = (0.4 + _X[:200] / 3) / np.sqrt(_N[:200])
    for tail, law in (("two-sided", stats.kstwo), ("upper", stats.ksone)):
        p, value = (partial(each, "kolmogorov-smirnov", tail=tail) for each in (p_value, critical_value))
        for n in (20, 1000):
            at, name = 1.3 / math.sqrt(n), f"one {tail} Kolmogorov–Smirnov"
            yield f"{name} p-value, n = {n:,}", partial(p, at, n=n), partial(law.sf, at, n)
            yield f"{name} quantile, n = {n:,}", partial(value, 0.05, n=n), partial(law.isf, 0.05, n)
        name = f"200 {tail} Kolmogorov–Smirnov"
        yield f"{name} p-values", partial(p, d, n=_N[:200]), partial(law.sf, d, _N[:200])
        yield f"{name} quantiles", partial(value, 0.05, n=_N[:200]), partial(law.isf, 0.05, _N[:200])


def _laboratory_jobs():
    def by_noncentral_t(n, coverage):
        return stats.nct.isf(0.05, n - 1, stats.norm.ppf(coverage) * np.sqrt(n)) / np.sqrt(n)

    one, many = {"n": 10, "coverage": 0.95}, {"n": _N, "coverage": 1 - _ALPHA[:_SHORT]}
    for name, case in (("one {} tolerance factor", one), ("2,000 mixed {} tolerance factors", many)):
        factor = partial(critical_value, "tolerance", **case)
        yield name.format("two-sided"), factor, None
        yield name.format("one-sided"), partial(factor, tail="upper"), partial(by_noncentral_t, **case)
    for ratio in ("r10", "r22"):
        yield (
            f"2,000 mixed Dixon p-values, {ratio}",
            partial(p_value, "dixon", _X[:_SHORT] / 5, n=_N, ratio=ratio),
            None,
        )
    for name in ("grubbs", "dixon", "cochran", "mandel-h", "mandel-k"):
        example = {each.name: each.default or each.example for each in FAMILIES[name].parameters}
        yield f"one {name} quantile", partial(critical_value, name, **example), None


def _comparison_jobs():
    tukey, cold_tukey = stats.studentized_range, partial(_cold, studentized_range._largest_t)
    q, groups, df, r = _X[:20] + 1, _N[:20] % 9 + 2, _DF[:20], _X / 8
    shape = {"comparisons": 4, "df": 20, "correlation": 0.5}
    ours = cold_tukey(partial(p_value, "studentized-range", q, groups=groups, df=df))
    yield "20 mixed Tukey p-values", ours, partial(tukey.sf, q, groups, df)
    ours = cold_tukey(partial(critical_value, "studentized-range", groups=4, df=20))
    yield "one Tukey quantile", ours, partial(tukey.isf, 0.05, 4, 20)
    ours = _cold(dunnett._largest_t, partial(p_value, "dunnett", 2.5, **shape))
    yield "one Dunnett p-value", ours, partial(scipy_tails.p_value, Point("dunnett", "two-sided", 0, shape), 2.5)
    for name, each in (("one p-value of r", 0.4), ("100,000 p-values of r", r)):
        yield name, partial(p_value, "correlation", each, df=30), partial(stats.beta.sf, each, 15, 15, -1, 2)


def _dickey_fuller_jobs():
    t, p = -_X[:200], partial(p_value, "dickey-fuller", n=math.inf)
    yield "one Dickey–Fuller p-value", partial(p, -2.5), partial(mackinnonp, -2.5)
    yield "200 Dickey–Fuller p-values", partial(p, t), lambda: [mackinnonp(each) for each in t]
    yield (
        "one Dickey–Fuller quantile",
        partial(critical_value, "dickey-fuller", n=100),
        partial(mackinnoncrit, nobs=100),
    )


def _rank_jobs():
    def mann_whitney_test(samples):
        stats.mannwhitneyu([1.0], [2.0], method="exact")  # scipy keeps the counts of the last sizes
        stats.mannwhitneyu(*samples, method="exact")

    for n in (20, 200):
        u = n * n * 2 // 5
        ours = _cold(mann_whitney._lower_half, partial(p_value, "mann-whitney", u, n1=n, n2=n))
        theirs = partial(mann_whitney_test, scipy_tails.samples_with_u(u, n, n))
        yield f"one exact Mann–Whitney p-value, {n} and {n}", ours, theirs
    for n in (25, 1000):
        ours = _cold(wilcoxon._lower_half, partial(p_value, "wilcoxon", n * n // 5, n=n))
        theirs = partial(stats.wilcoxon, scipy_tails.differences_with_sum(n * n // 5, n), method="exact")
        yield f"one exact Wilcoxon p-value, n = {n:,}", ours, theirs


def _default_table(name):
    for cache in (studentized_range._largest_t, dunnett._largest_t, mann_whitney._lower_half, wilcoxon._lower_half):
        cache.cache_clear()
    return table(name)


# Each job is a name, our call, and the library's call or None.
JOBS = [
    *_classical_jobs(),
    *_comparison_jobs(),
    *_dickey_fuller_jobs(),
    *_rank_jobs(),
    *_kolmogorov_smirnov_jobs(),
    *_count_jobs(),
    *_laboratory_jobs(),
    *((f"the {name} table", partial(_default_table, name), None) for name in PAGES),
]
