"""Time statbook beside the baseline, one worker each at their default threads, taking turns at the same requests."""

import argparse
import http.client
import importlib
import re
import shutil
import statistics
import subprocess
import time
import warnings
from pathlib import Path

import numpy as np
import orjson

from benchmarks import baseline
from benchmarks.jobs import HEADLINE, WIDER, on_real_data
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split
from tests.service import running

LOOKUP = "/v1/critical-value?distribution=t&df=14"
BASELINE = ("-m", "uvicorn", "benchmarks.baseline:app", "--no-access-log", "--timeout-keep-alive", "600")
PAUSE_SECONDS = 0.15  # BLAS threads spin for a while after their work, which would slow the other side's turn
TURN_SECONDS = 0.05


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wide", action="store_true", help="every operation and data form, at other sizes")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="time the fits on its schools.csv and gasoline.csv")
    parser.add_argument("--only", default="", help="the jobs whose name matches this pattern")
    options = parser.parse_args()
    jobs = on_real_data(options.data) if options.data else WIDER if options.wide else HEADLINE
    warnings.simplefilter("ignore")
    started = time.perf_counter()
    with running("--workers", "1") as ours:
        print(f"From launch to the first answer: {time.perf_counter() - started:.2f} s\n")
        with running(command=BASELINE) as theirs:
            if jobs is HEADLINE and re.search(options.only, "look-up"):
                compare_lookups(ours.url, theirs.url)
            print("| Job | statbook, ms | Baseline, ms | Ratio | Goal | Ratio from Python |\n|---|--:|--:|--:|--:|--:|")
            for job in jobs:
                if re.search(options.only, job.name):
                    compare(job, ours.url, theirs.url)


def compare(job, our_url, their_url):
    fields = job.body and job.body()
    body = fields and orjson.dumps(fields, default=np.ndarray.tolist)
    calls = caller(our_url, job.path, body), caller(their_url, job.path, body)
    (our_time, their_time), (our_answer, their_answer) = race(*calls)
    if job.same:
        found, expected = np.ravel(job.same(orjson.loads(our_answer))), np.array(orjson.loads(their_answer)["values"])
        np.testing.assert_allclose(found, expected, rtol=job.tolerance, atol=job.tolerance * np.abs(expected).max())
    ratio, in_python = their_time / our_time, python_ratio(job, fields)
    goal = f"{job.goal}×" + ", missed" * (ratio < job.goal)
    print(
        f"| {job.name} | {our_time * 1e3:,.2f} | {their_time * 1e3:,.2f} | {ratio:.1f}× | {goal} "
        f"| {f'{in_python:.1f}×' if in_python else ''} |",
        flush=True,
    )


def caller(url, path, body):
    connection = http.client.HTTPConnection(url.removeprefix("http://"))

    def call():
        connection.request("POST" if body else "GET", path, body, {"content-type": "application/json"})
        response = connection.getresponse()
        content = response.read()
        assert response.status == 200, content[:500]
        return content

    return call


def race(*calls):
    """Each call's median seconds and last answer, from five turns each, or as few as one if they take over 5 s."""
    times, answers, started = [[] for _ in calls], [None for _ in calls], time.perf_counter()
    for _ in range(5):
        for side, call in enumerate(calls):
            time.sleep(PAUSE_SECONDS)
            turn_ends = time.perf_counter() + TURN_SECONDS
            while (before := time.perf_counter()) < turn_ends:
                answers[side] = call()
                times[side].append(time.perf_counter() - before)
        if time.perf_counter() - started > 5:
            break
    return [statistics.median(taken) for taken in times], answers


def python_ratio(job, fields):
    """The same fit from arrays, with no HTTP or JSON on either side."""
    method = job.path.rpartition("/")[2]
    if method not in ("ols", "ridge", "lasso", "pcr", "pls") or "x" not in fields:
        return None
    options = {name: Split(**value) if name == "cv" else value for name, value in fields.items()}
    x, y = options.pop("x"), options.pop("y" if "y" in options else "y_matrix")
    fit, data = importlib.import_module(f"regression_api.core.{method}").fit, baseline.Data.model_construct(**fields)
    (ours, theirs), _ = race(lambda: fit(Dataset.from_arrays(x, y), **options), lambda: getattr(baseline, method)(data))
    return theirs / ours


def compare_lookups(our_url, their_url):
    if not shutil.which("wrk"):
        print("wrk is not installed, so look-ups are not timed.\n")
        return
    urls = (our_url + LOOKUP, their_url + LOOKUP, their_url + "/healthz")
    ours, theirs, empty = np.median([[requests_a_second(url) for url in urls] for _ in range(3)], axis=0)
    print(
        f"Look-ups a second: {ours:,.0f}; {ours / theirs:.1f}× the baseline's {theirs:,.0f} (goal 2.5×), "
        f"and {ours / empty:.0%} of an empty FastAPI route's {empty:,.0f} (goal 85%)\n"
    )


def requests_a_second(url):
    report = subprocess.run(["wrk", "-t1", "-c32", "-d2s", url], capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in report, report
    return float(re.search(r"Requests/sec:\s*([\d.]+)", report)[1])


if __name__ == "__main__":
    main()
