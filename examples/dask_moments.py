"""Fit ridge to more rows than fit in a request: Dask reduces Parquet files to moments, and statbook does the rest.

python examples/dask_moments.py FOLDER TARGET [--url URL] [--scheduler ADDRESS] [--generate ROWS]
"""

import argparse
import functools
from pathlib import Path

import dask
import dask.dataframe as dd
import httpx
import numpy as np
import pandas as pd
from dask.distributed import Client

FOLDS = 10


def moments(frame):
    """A partition's count, means and centred cross-products, over its complete rows."""
    rows = frame.dropna().to_numpy(dtype=float)
    means = rows.sum(axis=0) / max(len(rows), 1)
    means += (rows - means).sum(axis=0) / max(len(rows), 1)  # takes out the first sum's rounding
    return len(rows), means, (rows - means).T @ (rows - means)


def pooled(first, second):
    (n1, means1, products1), (n2, means2, products2) = first, second
    step, share = means2 - means1, n2 / (n1 + n2)
    return n1 + n2, means1 + step * share, products1 + products2 + np.outer(step, step) * n1 * share


def fit_ridge(folder, target, url):
    """Partitions are dealt into blocks, which statbook takes as the folds."""
    table = dd.read_parquet(folder)
    features = [name for name in table.columns if name != target]
    parts = dask.compute(*map(dask.delayed(moments), table[[*features, target]].to_delayed()))
    parts = [part for part in parts if part[0]]
    folds = [functools.reduce(pooled, parts[fold::FOLDS]) for fold in range(min(FOLDS, len(parts)))]
    blocks = [
        {"n": n, "means": means.tolist(), "covariance": (sums / max(n - 1, 1)).tolist()} for n, means, sums in folds
    ]
    request = {"blocks": blocks, "feature_names": features, "target_names": [target]}
    response = httpx.post(f"{url}/v1/regression/ridge", json=request, timeout=120)
    if response.is_error:
        raise SystemExit(response.json()["detail"])
    return response.json()


def generate(folder, target, rows, files=20):
    """Ten correlated features whose true coefficients are 1, 2, … 10."""
    Path(folder).mkdir(parents=True)
    for index in range(files):
        rng, count = np.random.default_rng(index), rows // files
        x = 100 + rng.normal(size=(count, 10)) + 3 * rng.normal(size=(count, 1))
        frame = pd.DataFrame(x).add_prefix("x").assign(**{target: x @ np.arange(1, 11) + 20 * rng.normal(size=count)})
        frame.to_parquet(Path(folder, f"part-{index:02}.parquet"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("target")
    parser.add_argument("--url", default="http://127.0.0.1:8000")
    parser.add_argument("--scheduler", help="a Dask scheduler's address (default: two local workers)")
    parser.add_argument("--generate", type=int, metavar="ROWS", help="first write made-up data to a new folder")
    options = parser.parse_args()
    if options.generate:
        generate(options.folder, options.target, options.generate)
    with Client(options.scheduler) if options.scheduler else Client(n_workers=2, dashboard_address=None):
        fit = fit_ridge(options.folder, options.target, options.url)
    print(f"{fit['n_rows']:,} rows, penalty {fit['penalty']:.4g}")
    print(pd.Series(fit["model"]["equations"][0]["coefficients"], fit["model"]["feature_names"]).to_string())


if __name__ == "__main__":
    main()
