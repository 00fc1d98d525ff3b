"""Simulates the Dickey–Fuller and Engle–Granger statistics, and prints the file that the service reads.

    python -m benchmarks.simulate_dickey_fuller > tables_api/core/distributions/dickey_fuller.csv

Each quantile is found at several sample sizes n and fitted as a cubic in 1/n, as in MacKinnon's "Critical Values for
Cointegration Tests" (2010). The smaller samples are the beginnings of the largest.
"""

import numpy as np
from scipy import special

SEED = 1979
SIZES = (20, 22, 25, 30, 36, 45, 60, 80, 120, 200, 400)
LEVELS = special.ndtr(np.linspace(special.ndtri(0.001), special.ndtri(0.999), 25))
WALKS = 6
# The series are a constant, the time, and the walks. A trend is the series that come before the first walk.
TRENDS = {"none": [], "constant": [0], "linear": [0, 1]}
FIRST_WALK = 2
RUNS = {("none",): 3_000_000, ("constant", "linear"): 8_000_000}  # trends that share their walks, and how many
BATCH = 1000
EDGES = np.linspace(-12, 8, 10_001)  # of the histograms that stand in for the statistics themselves


def remove_first(products):
    """The cross-products of the other series' residuals on the first. The last axis is the replication."""
    slopes = products[1:, 0] / products[0, 0]
    return products[1:, 1:] - slopes[:, None] * products[0, 1:], slopes


def t_ratio(lagged_squares, lagged_by_change, change_squares, df):
    residual_variance = (change_squares - lagged_by_change**2 / lagged_squares) / df
    return lagged_by_change / np.sqrt(lagged_squares * residual_variance)


def dickey_fuller(levels, changes, first, last, n, trend):
    """The t ratio of the first walk's lag, when its change is regressed on that lag and the trend."""
    lagged = levels[:3, :3] - last[:3, None] * last[:3]
    start, end, change_squares = first[FIRST_WALK], last[FIRST_WALK], changes[FIRST_WALK, FIRST_WALK]
    products = np.empty((4, 4, len(end)))
    products[:3, :3] = lagged
    by_time = (n - 1) * end + start - lagged[0, FIRST_WALK]  # summation by parts
    products[3] = products[:, 3] = end - start, by_time, (end**2 - start**2 - change_squares) / 2, change_squares
    kept = [*trend, FIRST_WALK, 3]
    products = products[np.ix_(kept, kept)]
    for _ in trend:
        products, _ = remove_first(products)
    return t_ratio(products[0, 0], products[0, 1], products[1, 1], n - 1 - len(trend))


def engle_granger(levels, changes, first, last, n, trend):
    """For each walk after the first, the t ratio in its residuals on the trend and the walks before it."""
    kept = [*trend, *range(FIRST_WALK, FIRST_WALK + WALKS)]
    levels, changes, first, last = levels[np.ix_(kept, kept)], changes[np.ix_(kept, kept)], first[kept], last[kept]
    for removed in range(len(kept) - 1):
        levels, slopes = remove_first(levels)
        changes = changes[1:] - slopes[:, None] * changes[0]
        changes = changes[:, 1:] - slopes * changes[:, :1]
        first, last = first[1:] - slopes * first[0], last[1:] - slopes * last[0]
        if removed >= len(trend):
            lagged_by_change = (last[0] ** 2 - first[0] ** 2 - changes[0, 0]) / 2
            yield t_ratio(levels[0, 0] - last[0] ** 2, lagged_by_change, changes[0, 0], n - 1)


def statistics(rng, trends):
    """One batch, as an array of size × trend × variables × replication."""
    first = np.zeros((FIRST_WALK + WALKS, BATCH))
    first[0] = 1
    if "none" in trends:  # only with no constant does the start matter. As in MacKinnon's tables, it is one step from 0
        rng.standard_normal(out=first[FIRST_WALK:])
    last, levels, changes, found = first, first[:, None] * first, 0, []
    for length, n in zip(np.diff(SIZES, prepend=0), SIZES, strict=True):
        steps = np.empty((len(first), BATCH, length))
        steps[0], steps[1] = 0, 1
        rng.standard_normal(out=steps[FIRST_WALK:])
        changes = changes + cross_products(steps)
        steps[..., 0] += last
        series = np.cumsum(steps, axis=2, out=steps)
        levels, last = levels + cross_products(series), series[..., -1].copy()
        sums = (levels, changes, first, last, n)
        found.append([[dickey_fuller(*sums, TRENDS[name]), *engle_granger(*sums, TRENDS[name])] for name in trends])
    return np.array(found)


def cross_products(series):
    return np.ascontiguousarray((series.transpose(1, 0, 2) @ series.transpose(1, 2, 0)).transpose(1, 2, 0))


def histograms(trends, replications):
    rng = np.random.Generator(np.random.SFC64(SEED))
    counts = np.zeros((len(SIZES), len(trends), WALKS, len(EDGES) - 1), dtype=np.int64)
    starts = np.arange(0, counts.size, counts.shape[-1]).reshape(*counts.shape[:-1], 1)
    for _ in range(replications // BATCH):
        bins = np.clip((statistics(rng, trends) - EDGES[0]) / (EDGES[1] - EDGES[0]), 0, len(EDGES) - 2).astype(int)
        np.add.at(counts.reshape(-1), (starts + bins).ravel(), 1)
    return counts


def quantiles_of(counts):
    return np.interp(LEVELS, np.cumsum(counts) / counts.sum(), EDGES[1:])


def write_surfaces(trends, counts):
    quantiles = np.apply_along_axis(quantiles_of, -1, counts)
    for position, trend in enumerate(trends):
        for walk in range(WALKS):
            cubics = np.polynomial.polynomial.polyfit(1 / np.array(SIZES), quantiles[:, position, walk], 3)
            for level, (limit, per_n, per_n2, per_n3) in zip(LEVELS, cubics.T, strict=True):
                print(f"{trend},{walk + 1},{level:.12f},{limit:.4f},{per_n:.3f},{per_n2:.2f},{per_n3:.1f}")


if __name__ == "__main__":
    print("trend,variables,alpha,limit,per_n,per_n2,per_n3")
    for trends, replications in RUNS.items():
        write_surfaces(trends, histograms(trends, replications))
