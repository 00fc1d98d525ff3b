"""Time every operation beside the usual libraries, through each interface, and print the worst ratio first."""

import argparse
import math
import re
import statistics
import sys
import time
import warnings
from pathlib import Path

import numpy as np

from benchmarks.data import noisy_spectra, polynomial_terms, spectra
from benchmarks.jobs import Servers, from_a_shell, from_python, generated, over_http, real_sources
from tests.service import running

BASELINE = ("-m", "uvicorn", "benchmarks.baseline.service:app", "--no-access-log", "--timeout-keep-alive", "600")
TUNED_SOURCES = [
    generated(polynomial_terms, 1966, 817),
    generated(polynomial_terms, 1500, 80),
    generated(spectra, 240, 100),
    generated(noisy_spectra, 60, 401),
]
PAUSE_SECONDS = 0.15  # BLAS threads spin for a while after their work, which would slow the other side's turn
TURN_SECONDS = 0.06
LONGEST_RACE_SECONDS = 4


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="tune on its schools.csv and gasoline.csv too")
    parser.add_argument("--only", default="", help="time the jobs that match this pattern, such as 'Python.*PLS'")
    parser.add_argument("--turns", type=int, default=3, help="how many turns each side takes")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    sources = TUNED_SOURCES + (real_sources(options.data) if options.data else [])
    jobs = [*over_http.jobs(sources), *from_python.jobs(sources), *from_a_shell.jobs()]
    chosen = [job for job in jobs if re.search(options.only, f"{job.interface}, {job.name}")]
    with running() as ours, running(command=BASELINE) as theirs:
        rows = [timed(job, Servers(ours.url, theirs.url), options.turns) for job in chosen]
    print("| Ratio | Through | Job | statbook, ms | Library, ms |\n|--:|---|---|--:|--:|")
    print("\n".join(row for _, row in sorted(rows)))


def timed(job, servers, turns):
    """Return the job's ratio and its row of the table, having checked that both sides give the same numbers."""
    times, answers = race(job.prepare(servers), turns, PAUSE_SECONDS * job.uses_blas)
    if job.results:
        found, expected = map(np.ravel, job.results(*answers))
        slack = job.tolerance * np.abs(expected).max()
        np.testing.assert_allclose(found, expected, rtol=job.tolerance, atol=slack, err_msg=job.name)
    cells = [job.interface, job.name, *(f"{seconds * 1e3:,.3f}" for seconds in times)]
    ratio = times[1] / times[0] if len(times) == 2 else math.inf  # no library does some of the jobs
    row = f"| {f'{ratio:,.2f}×' if ratio < math.inf else ''} | {' | '.join(cells)} |"
    print(row, file=sys.stderr, flush=True)
    return ratio, row


def race(calls, turns, pause):
    """Let the calls take turns, and return the median seconds and the last answer of each. Slow ones get fewer."""
    times, answers, started = [[] for _ in calls], [None for _ in calls], time.perf_counter()
    for _ in range(turns):
        for side, call in enumerate(calls):
            time.sleep(pause)
            turn_ends = time.perf_counter() + TURN_SECONDS
            while (before := time.perf_counter()) < turn_ends:
                answers[side] = call()
                times[side].append(time.perf_counter() - before)
        if time.perf_counter() - started > LONGEST_RACE_SECONDS:
            break
    return [statistics.median(taken) for taken in times], answers


if __name__ == "__main__":
    main()
