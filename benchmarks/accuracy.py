"""statbook's tails and scipy.stats' on one seeded sweep, against 50-digit arithmetic."""

import argparse
import math
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import scipy
from scipy import stats

from core_kit.errors import InputError
from tables_api.core.distributions import critical_value, p_value
from tests.oracles import tails

PROMISE = 1e-11
SCIPY = {"normal": stats.norm, "t": stats.t, "chi2": stats.chi2, "f": stats.f}


def errors_at(point):
    """Ours and then scipy's, for the critical value and then the p-value. None if the value is beyond a double."""
    try:
        x = critical_value(point.distribution, point.alpha, point.tail, **point.df).value
    except InputError:
        return None
    x_error, p_error, truth = tails.errors(point, x, p_value(point.distribution, x, point.tail, **point.df).p)
    theirs, df = SCIPY[point.distribution], point.df.values()
    quantile, tail = (theirs.isf, theirs.sf) if point.tail == "upper" else (theirs.ppf, theirs.cdf)
    with warnings.catch_warnings(action="ignore"):
        return x_error, p_error, abs(quantile(point.alpha, *df) / x - 1), abs(tail(x, *df) / truth - 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=40_000)
    points = list(tails.sweep(parser.parse_args().points, seed=2))
    with ProcessPoolExecutor() as processes:
        found = list(processes.map(errors_at, points, chunksize=100))
    print(f"scipy {scipy.__version__}; {found.count(None):,} of {len(points):,} points are beyond a double\n")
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
    sys.exit(bool(worst >= PROMISE))


if __name__ == "__main__":
    main()
