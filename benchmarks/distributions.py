"""CPU time of the further distributions from Python, beside the fastest library that does the same work.

Every call starts with statbook's caches empty.
"""

import time
import warnings

import numpy as np
from scipy import stats
from statsmodels.tsa.adfvalues import mackinnoncrit, mackinnonp
from threadpoolctl import threadpool_limits

from benchmarks import scipy_tails
from tables_api.core.distributions import critical_value, dunnett, mann_whitney, p_value, studentized_range, wilcoxon
from tables_api.core.distributions.registry import PAGES
from tables_api.core.tables import table
from tests.oracles.sweep import Point

CACHES = (studentized_range._largest_t, dunnett._largest_t, mann_whitney._lower_half, wilcoxon._lower_half)


def seconds(call, repeats=3):
    times = []
    for _ in range(repeats):
        for cache in CACHES:
            cache.cache_clear()
        started = time.process_time()
        call()
        times.append(time.process_time() - started)
    return min(times)


def jobs():
    """A name, our call, the library's call, and how many of its calls make the job."""
    rng, tukey = np.random.default_rng(0), stats.studentized_range
    q, groups, df = rng.uniform(1, 6, 2000), rng.integers(2, 11, 2000), rng.integers(3, 100, 2000)
    r, t = rng.uniform(-0.5, 0.5, 100_000), rng.uniform(-4, 0, 2000)
    shape = {"comparisons": 4, "df": 20, "correlation": 0.5}
    yield (
        "2,000 Tukey p-values, mixed groups and df",
        lambda: p_value("studentized-range", q, groups=groups, df=df),
        lambda: tukey.sf(q[:20], groups[:20], df[:20]),
        100,
    )
    yield (
        "a Tukey quantile",
        lambda: critical_value("studentized-range", groups=4, df=20),
        lambda: tukey.isf(0.05, 4, 20),
        1,
    )
    yield (
        "a Dunnett p-value",
        lambda: p_value("dunnett", 2.5, **shape),
        lambda: scipy_tails.p_value(Point("dunnett", "two-sided", 0, shape), 2.5),
        1,
    )
    yield (
        "100,000 p-values of r",
        lambda: p_value("correlation", r, df=30),
        lambda: stats.beta.sf(abs(r), 15, 15, -1, 2),
        1,
    )
    yield "2,000 Dickey–Fuller p-values", lambda: p_value("dickey-fuller", t, n=np.inf), lambda: mackinnonp(-2.5), 2000
    yield "a Dickey–Fuller p-value", lambda: p_value("dickey-fuller", -2.5, n=100), lambda: mackinnonp(-2.5), 1
    yield "a Dickey–Fuller quantile", lambda: critical_value("dickey-fuller", n=100), lambda: mackinnoncrit(nobs=100), 1
    for n in (20, 200):
        yield mann_whitney_job(n, u=n * n * 2 // 5)
    for n in (25, 1000):
        yield wilcoxon_job(n, total=n * n // 5)


def mann_whitney_job(n, u):
    samples = scipy_tails.samples_with_u(u, n, n)

    def theirs():
        stats.mannwhitneyu([1.0], [2.0], method="exact")  # scipy keeps the counts of the last sizes
        stats.mannwhitneyu(*samples, method="exact")

    return f"an exact Mann–Whitney p-value, {n} and {n}", lambda: p_value("mann-whitney", u, n1=n, n2=n), theirs, 1


def wilcoxon_job(n, total):
    differences = scipy_tails.differences_with_sum(total, n)
    name = f"an exact Wilcoxon p-value, n = {n:,}"
    return name, lambda: p_value("wilcoxon", total, n=n), lambda: stats.wilcoxon(differences, method="exact"), 1


def main():
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    print("| Job | statbook, ms | Library, ms | Ratio |\n|---|--:|--:|--:|")
    for name, ours, theirs, calls in jobs():
        our_time, their_time = seconds(ours), seconds(theirs) * calls
        print(f"| {name} | {our_time * 1e3:,.2f} | {their_time * 1e3:,.2f} | {their_time / our_time:,.1f}× |")
    for name in PAGES:
        print(f"| the {name} table | {seconds(lambda name=name: table(name)) * 1e3:,.2f} | | |")


if __name__ == "__main__":
    main()
