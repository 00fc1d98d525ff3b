"""How often the comparison's test against the mean rejects, on noise and with a real signal.

    python -m benchmarks.verdicts [RUNS]

Each row of the table is RUNS (500) comparisons of all the methods. "Held out" tests the method with the least
cross-validated error on the rows that chose it, and "test rows" tests that method on a quarter that was set aside.
"""

import sys
from functools import partial

import numpy as np
from scipy.signal import lfilter

from regression_api.core.compare import compare
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split

LEVEL = 0.05


def independent(rng, rows, features, r_squared=0.0):
    x = rng.normal(size=(rows, features))
    return x, np.sqrt(r_squared / 3) * x[:, :3].sum(axis=1) + np.sqrt(1 - r_squared) * rng.normal(size=rows), None


def grouped(rng, groups, size, r_squared=0.0, told=True):
    """Four fifths of the variance of each column is shared within a group."""
    group = np.repeat(np.arange(groups), size)
    columns = np.sqrt(0.8) * rng.normal(size=(groups, 7))[group] + np.sqrt(0.2) * rng.normal(size=(len(group), 7))
    y = np.sqrt(r_squared / 3) * columns[:, :3].sum(axis=1) + np.sqrt(1 - r_squared) * columns[:, 6]
    return columns[:, :6], y, Split("groups", min(groups // 2, 10), groups=group) if told else None


def overlapping(rng, months, cv, r_squared=0.0):
    """Returns over the next 12 months, which share 11 with their neighbours, and 6 features with an AR(1) of 0.95."""
    x = lfilter([np.sqrt(1 - 0.95**2)], [1, -0.95], rng.normal(size=(months + 100, 6)), axis=0)[100:]
    noise = np.convolve(rng.normal(size=months + 11), np.ones(12), "valid") / np.sqrt(12)
    return x, np.sqrt(r_squared / 3) * x[:, :3].sum(axis=1) + np.sqrt(1 - r_squared) * noise, cv


FORWARD, WITH_GAP = Split("forward"), Split("forward", gap=11)
CASES = {
    "Noise, 40 × 8": partial(independent, rows=40, features=8),
    "Noise, 60 × 100": partial(independent, rows=60, features=100),
    "Noise, 500 × 15": partial(independent, rows=500, features=15),
    "Noise, 12 groups of 10": partial(grouped, groups=12, size=10),
    "Noise, 40 groups of 5": partial(grouped, groups=40, size=5),
    "The same, shuffled without the groups": partial(grouped, groups=40, size=5, told=False),
    "Overlapping returns, 120 months, forward": partial(overlapping, months=120, cv=FORWARD),
    "The same 120 months, with a gap of 11": partial(overlapping, months=120, cv=WITH_GAP),
    "Overlapping returns, 480 months, forward": partial(overlapping, months=480, cv=FORWARD),
    "The same 480 months, with a gap of 11": partial(overlapping, months=480, cv=WITH_GAP),
    "The same 480 months, shuffled": partial(overlapping, months=480, cv=Split("kfold")),
    "A true R² of 0.4, 120 × 12": partial(independent, rows=120, features=12, r_squared=0.4),
    "A true R² of 0.4, 40 groups of 5": partial(grouped, groups=40, size=5, r_squared=0.4),
    "A true R² of 0.4, overlapping, 480 months": partial(overlapping, months=480, cv=WITH_GAP, r_squared=0.4),
}


def outcome(x, y, cv):
    """Return whether a method has the least error, is `best`, and is significant on held-out rows and on test rows."""
    data = Dataset.from_arrays(x, y)
    found, tested = compare(data, cv=cv), compare(data, cv=cv, test_fraction=0.25)
    least, least_tested = (min(each.methods, key=lambda entry: entry.cv_rmse) for each in (found, tested))
    significant = [entry.p_value is not None and entry.p_value < LEVEL for entry in (least, least_tested)]
    return least.cv_r_squared > 1e-9, found.best != "mean", *significant


def main(runs):
    print("| Data | A method has the least error | `best` is not the mean | p < 0.05, held out | p < 0.05, test rows |")
    print("|---|--:|--:|--:|--:|")
    for seed, (name, make) in enumerate(CASES.items()):
        rng = np.random.default_rng(seed)
        shares = np.mean([outcome(*make(rng)) for _ in range(runs)], axis=0)
        print("|", " | ".join([name, *(f"{share:.1%}" for share in shares)]), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
