"""statbook's tails and scipy.stats' on seeded sweeps, against independent oracles."""

import argparse
import math
import re
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import scipy
from scipy import stats

from benchmarks import scipy_tails
from statbook_kit.errors import InputError
from tables_api.core.distributions import critical_value, p_value
from tests.oracles import planning, sweep, tails

PROMISE = 1e-11
SCIPY = {"normal": stats.norm, "t": stats.t, "chi2": stats.chi2, "f": stats.f}


def errors_at(point):
    """Return our errors and then scipy's, of the critical value and the p-value, or None beyond a double."""
    try:
        x = critical_value(point.distribution, point.alpha, point.tail, **point.df).value
    except InputError:
        return None
    x_error, p_error, truth = tails.errors(point, x, p_value(point.distribution, x, point.tail, **point.df).p)
    theirs, df = SCIPY[point.distribution], point.df.values()
    quantile, tail = (theirs.isf, theirs.sf) if point.tail == "upper" else (theirs.ppf, theirs.cdf)
    with warnings.catch_warnings(action="ignore"):
        return x_error, p_error, abs(quantile(point.alpha, *df) / x - 1), abs(tail(x, *df) / truth - 1)


def classical_keep_the_promise(count):
    points = list(tails.sweep(count, seed=2))
    with ProcessPoolExecutor() as processes:
        found = list(processes.map(errors_at, points, chunksize=100))
    print(f"{found.count(None):,} of {len(points):,} points are beyond a double\n")
    print("| Distribution | Values | statbook's worst | scipy's misses | of which NaN or ∞ | scipy's worst finite |")
    print("|---|--:|--:|--:|--:|--:|")
    worst = 0
    for name in SCIPY:
        errors = np.array(
            [each for point, each in zip(points, found, strict=True) if each and point.distribution == name]
        )
        ours, theirs = np.nan_to_num(errors, nan=math.inf, posinf=math.inf).reshape(-1, 2, 2).swapaxes(0, 1)
        print(
            f"| {name} | {ours.size:,} | {ours.max():.1e} | {(theirs > PROMISE).sum():,} | {np.isinf(theirs).sum():,} "
            f"| {theirs[np.isfinite(theirs)].max():.1e} |"
        )
        worst = max(worst, ours.max())
    return worst < PROMISE


def further_errors_at(point):
    """Return our errors and scipy's: of the critical value, and of two p-values."""
    x, x_error, p_values = sweep.check(point)
    ours = [x_error, *(error for _, _, error in p_values)]
    with warnings.catch_warnings(action="ignore"):
        theirs = [(scipy_tails.critical_value(point), x)]
        theirs += [(scipy_tails.p_value(point, statistic), truth) for statistic, truth, _ in p_values]
    return ours, [abs(value / truth - 1) for value, truth in theirs if value is not None and truth]


def further_keep_the_promise(names, count):
    print("| Distribution | Values | statbook's worst | scipy's values | scipy's misses | scipy's worst finite |")
    print("|---|--:|--:|--:|--:|--:|")
    worst = 0
    for name in names:
        with ProcessPoolExecutor() as processes:
            found = list(processes.map(further_errors_at, sweep.sweep(name, count, seed=2)))
        ours, theirs = (
            np.nan_to_num(np.concatenate(errors), nan=math.inf, posinf=math.inf) for errors in zip(*found, strict=True)
        )
        misses = (theirs > sweep.PROMISE).sum()
        scipys = f"{theirs.size} | {misses} | {theirs[np.isfinite(theirs)].max():.1e}" if theirs.size else "none | |"
        print(f"| {name} | {ours.size:,} | {ours.max():.1e} | {scipys} |", flush=True)
        worst = max(worst, ours.max())
    return worst < sweep.PROMISE


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=40_000, help="for the normal, t, χ² and F together")
    parser.add_argument("--further-points", type=int, default=150, help="for each of the other distributions")
    parser.add_argument("--only", default="", help="a pattern for `classical`, or for other distributions' names")
    options = parser.parse_args()
    print(f"scipy {scipy.__version__}\n")
    kept = []
    if re.search(options.only, "classical"):
        kept.append(classical_keep_the_promise(options.points))
        print()
    if names := [name for name in sweep.TAILS if re.search(options.only, name)]:
        kept.append(further_keep_the_promise(names, options.further_points))
    if re.search(options.only, "kolmogorov-smirnov"):
        error = sweep.large_kolmogorov_smirnov_error([141, 200, 400, 700], count=9)
        print(f"\npast n = 140, two-sided kolmogorov-smirnov p-values are within {error:.1e}")
        kept.append(error < sweep.LARGE_KOLMOGOROV_SMIRNOV_PROMISE)
    if re.search(options.only, "control-chart"):
        error = sweep.control_chart_error([*range(2, 101), *range(110, 1001, 10)])
        print(f"\nthe control-chart constants are within {error:.1e}")
        kept.append(error < sweep.PROMISE)
    if re.search(options.only, "dickey-fuller"):
        distance = sweep.distance_from_mackinnon()
        print(f"\ndickey-fuller is within {distance:.4f} of MacKinnon's values")
        kept.append(distance < 0.01)
    if re.search(options.only, "power"):
        errors = list(planning.power_errors(10 * options.further_points, seed=2))
        print(f"\n{len(errors):,} powers are within {np.max(errors):.1e}")
        kept.append(np.max(errors) < planning.POWER_PROMISE)
    if re.search(options.only, "sequential"):
        errors = list(planning.boundary_errors(options.further_points, seed=2))
        print(f"\n{len(errors):,} sequential boundaries spend their alpha to within {np.max(errors):.1e}")
        kept.append(np.max(errors) < planning.BOUNDARY_PROMISE)
    sys.exit(not (kept and all(kept)))


if __name__ == "__main__":
    main()
