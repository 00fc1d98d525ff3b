"""The `statbook` command, beside a new Python that imports the library."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.jobs import Job

ADJUST = """
import sys, pandas
from statsmodels.stats.multitest import multipletests
table = pandas.read_csv(sys.argv[1])
table["rejected"], table["adjusted"] = multipletests(table.p, method="fdr_bh")[:2]
table.to_csv(sys.stdout)
"""
POWER = "from statsmodels.stats.power import TTestIndPower as T; print(T().solve_power(0.5, alpha=0.05, power=0.8))"


def commands(ours, theirs, *arguments):
    calls = [sys.executable, "-m", "statbook", *ours.split()], [sys.executable, "-c", theirs]
    return [partial(subprocess.check_output, [*call, *arguments]) for call in calls]


def adjusting(count, _):
    path = Path(tempfile.gettempdir()) / f"statbook-{count}-tests.csv"
    p = np.random.default_rng(0).random(count) ** 2
    path.write_text("gene,p\n" + "".join(f"g{row},{value:.6g}\n" for row, value in enumerate(p)))
    return commands("adjust bh", ADJUST, path)


def jobs():
    look_up = "critical-value t --df 14", "from scipy import stats; print(stats.t.isf(0.025, 14))"
    yield Job("Shell", "a t critical value", lambda _: commands(*look_up), lambda *both: map(float, both))
    yield Job("Shell", "a sample size", lambda _: commands("power two-sample-t --effect 0.5 --power 0.8", POWER))
    for count in (20, 500_000):
        yield Job("Shell", f"adjust, bh, {count:,} tests", partial(adjusting, count))
