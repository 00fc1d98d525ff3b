"""How often the comparison's test against its benchmarks rejects, on noise and with a real signal.

    python -m benchmarks.verdicts [RUNS] [WORDS IN A CASE'S NAME]

Each row of the table is RUNS (300) comparisons of all the methods. "Held out" tests the method with the least
cross-validated error on the rows that chose it, and "test rows" tests that method on a quarter that was set aside.
"""

import sys
from functools import partial

import numpy as np
import pyarrow as pa
from scipy.signal import lfilter

from regression_api.core.compare import compare
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split
from regression_api.core.methods import METHODS
from regression_api.data.roles import to_dataset
from statbook_kit.reader.formats.arrow_reader import from_arrow

LEVEL = 0.05


def independent(rng, rows, features, r_squared=0.0, sorted_by=None):
    x = rng.normal(size=(rows, features))
    y = np.sqrt(r_squared / 3) * x[:, :3].sum(axis=1) + np.sqrt(1 - r_squared) * rng.normal(size=rows)
    order = np.arange(rows) if sorted_by is None else np.argsort(np.c_[x, y][:, sorted_by])
    return Dataset.from_arrays(x[order], y[order]), None


def grouped(rng, groups, size, r_squared=0.0, told=True):
    """Four fifths of the variance of each column is shared within a group."""
    group = np.repeat(np.arange(groups), size)
    columns = np.sqrt(0.8) * rng.normal(size=(groups, 7))[group] + np.sqrt(0.2) * rng.normal(size=(len(group), 7))
    y = np.sqrt(r_squared / 3) * columns[:, :3].sum(axis=1) + np.sqrt(1 - r_squared) * columns[:, 6]
    return Dataset.from_arrays(columns[:, :6], y), Split("groups", min(groups // 2, 10), groups=group) if told else None


def overlapping(rng, months, cv, r_squared=0.0):
    """Returns over the next 12 months, which share 11 with their neighbours, and 6 features with an AR(1) of 0.95."""
    x = lfilter([np.sqrt(1 - 0.95**2)], [1, -0.95], rng.normal(size=(months + 100, 6)), axis=0)[100:]
    noise = np.convolve(rng.normal(size=months + 11), np.ones(12), "valid") / np.sqrt(12)
    return Dataset.from_arrays(x, np.sqrt(r_squared / 3) * x[:, :3].sum(axis=1) + np.sqrt(1 - r_squared) * noise), cv


def as_table(x, y, **columns):
    """Go through the reader, which must find the time for itself."""
    columns |= {f"x{at}": column for at, column in enumerate(x.T)} | {"y": y}
    return to_dataset(from_arrow(pa.table(columns)), ["y"])


def months(count):
    return np.arange("1990-01", count, dtype="M8[M]").astype("M8[D]").astype(str)


def panel(rng, time, cv=None, r_squared=0.0, shuffled=False):
    """40 firms × 50 periods, sorted by firm, with a shock that they share and nine macroeconomic series of noise."""
    period = np.tile(np.arange(50), 40)[rng.permutation(2000) if shuffled else slice(None)]
    x = np.c_[rng.normal(size=(50, 9))[period], rng.normal(size=2000)]
    noise = (rng.normal(size=50)[period] + rng.normal(size=2000)) / np.sqrt(2)
    y = np.sqrt(r_squared) * x[:, -1] + np.sqrt(1 - r_squared) * noise
    return as_table(x, y, **{time: 1970 + period if time == "year" else months(50)[period]}), cv


def wandering_firms(rng):
    """20 firms × 12 years of independent random walks. The firms' names are a feature, and no entity is named."""
    x, y = np.split(rng.normal(size=(20, 12, 4)).cumsum(axis=1).reshape(240, 4), [3], axis=1)
    firm, year = np.divmod(np.arange(240), 12)
    return as_table(x, y[:, 0], firm=np.char.add("F", firm.astype(str)), year=2001 + year), None


def walks(rng, drift=0.0, order=slice(None), by_year=False, lead=0.0):
    """Six independent random walks over 240 months. With a `lead`, one feature is the response with that much noise."""
    x, y = np.split(rng.normal(drift, size=(240, 6)).cumsum(axis=0), [5], axis=1)
    x[:, 0] = y[:, 0] + lead * rng.normal(size=240) if lead else x[:, 0]
    time = {"year": 1990 + np.arange(240) // 12, "month": np.arange(240) % 12 + 1} if by_year else {"date": months(240)}
    return as_table(x[order], y[order, 0], **{name: column[order] for name, column in time.items()}), None


FORWARD, WITH_GAP = Split("forward"), Split("forward", gap=11)
CASES = {
    "Noise, 40 × 8": partial(independent, rows=40, features=8),
    "Noise, 60 × 100": partial(independent, rows=60, features=100),
    "Noise, 500 × 15": partial(independent, rows=500, features=15),
    "Noise, 12 groups of 10": partial(grouped, groups=12, size=10),
    "Noise, 40 groups of 5": partial(grouped, groups=40, size=5),
    "The same, without naming the groups": partial(grouped, groups=40, size=5, told=False),
    "Overlapping returns, 120 months, forward": partial(overlapping, months=120, cv=FORWARD),
    "The same 120 months, with a gap of 11": partial(overlapping, months=120, cv=WITH_GAP),
    "Overlapping returns, 480 months, undated": partial(overlapping, months=480, cv=None),
    "The same 480 months, with a gap of 11": partial(overlapping, months=480, cv=WITH_GAP),
    "The same 480 months, shuffled on request": partial(overlapping, months=480, cv=Split("kfold")),
    "A panel sorted by firm, with years": partial(panel, time="year"),
    "The same, asking for `forward`": partial(panel, time="year", cv=FORWARD),
    "The same, with dates": partial(panel, time="date"),
    "The same, in no order": partial(panel, time="date", shuffled=True),
    "Random walks": walks,
    "Random walks with a drift": partial(walks, drift=0.3),
    "The same, with two rows swapped": partial(walks, drift=0.3, order=np.r_[1, 0, 2:240]),
    "The same, with a year beside a month": partial(walks, drift=0.3, by_year=True),
    "A panel of random walks, with no entity named": wandering_firms,
    "A true R² of 0.4, 120 × 12": partial(independent, rows=120, features=12, r_squared=0.4),
    "The same, sorted by a feature": partial(independent, rows=120, features=12, r_squared=0.4, sorted_by=0),
    "The same, sorted by the response": partial(independent, rows=120, features=12, r_squared=0.4, sorted_by=-1),
    "A true R² of 0.4, 40 groups of 5": partial(grouped, groups=40, size=5, r_squared=0.4),
    "A true R² of 0.4, overlapping, 480 months": partial(overlapping, months=480, cv=WITH_GAP, r_squared=0.4),
    "A true R² of 0.1 in the panel": partial(panel, time="year", r_squared=0.1),
    "A random walk with a leading indicator": partial(walks, drift=0.3, lead=0.5),
}


def outcome(data, cv):
    """Return whether a method is `best`, and whether the leading one is significant on held-out and on test rows."""
    found, tested = compare(data, cv=cv), compare(data, cv=cv, test_fraction=0.25)
    methods = ([entry for entry in each.methods if entry.method in METHODS] for each in (found, tested))
    leaders = [min(entries, key=lambda entry: entry.cv_rmse) for entries in methods]
    return found.best in METHODS, *(entry.p_value is not None and entry.p_value < LEVEL for entry in leaders)


def main(runs=300, words=""):
    print("| Data | `best` is not a benchmark | p < 0.05, held out | p < 0.05, test rows |")
    print("|---|--:|--:|--:|")
    for seed, (name, make) in enumerate(CASES.items()):
        if words in name:
            rng = np.random.default_rng(seed)
            shares = np.mean([outcome(*make(rng)) for _ in range(int(runs))], axis=0)
            print("|", " | ".join([name, *(f"{share:.0%}" for share in shares)]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
