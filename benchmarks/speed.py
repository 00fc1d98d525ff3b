"""Time statbook beside the baseline, one worker and one BLAS thread each, alternating the same requests."""

import argparse
import http.client
import importlib
import re
import shutil
import statistics
import subprocess
import time
import warnings

import numpy as np
import orjson
from threadpoolctl import threadpool_limits

from benchmarks import baseline
from benchmarks.jobs import HEADLINE, WIDER
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split
from tests.service import running

LOOKUP = "/v1/critical-value?distribution=t&df=14"
BASELINE = ("-m", "uvicorn", "benchmarks.baseline:app", "--no-access-log", "--timeout-keep-alive", "600")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wide", action="store_true", help="every operation and data form, at other sizes")
    parser.add_argument("--only", default="", help="the jobs whose name matches this pattern")
    options = parser.parse_args()
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    started = time.perf_counter()
    with running("--workers", "1", STATBOOK_BLAS_THREADS="1") as ours:
        print(f"From launch to the first answer: {time.perf_counter() - started:.2f} s\n")
        with running(command=BASELINE, OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1") as theirs:
            if not options.wide and re.search(options.only, "look-up"):
                compare_lookups(ours.url, theirs.url)
            print("| Job | statbook, ms | Baseline, ms | Ratio | Goal | Ratio from Python |\n|---|--:|--:|--:|--:|--:|")
            for job in WIDER if options.wide else HEADLINE:
                if re.search(options.only, job.name):
                    compare(job, ours.url, theirs.url)


def compare(job, our_url, their_url):
    fields = job.body and job.body()
    body = fields and orjson.dumps(fields, default=np.ndarray.tolist)
    ours, theirs = caller(our_url, job.path, body), caller(their_url, job.path, body)
    our_answer, their_answer = orjson.loads(ours()), orjson.loads(theirs())
    if job.same:
        expected = np.array(their_answer["values"])
        np.testing.assert_allclose(
            np.ravel(job.same(our_answer)), expected, rtol=1e-6, atol=1e-6 * np.abs(expected).max()
        )
    our_time, their_time = medians(ours, theirs)
    in_python = python_ratio(job, fields)
    print(
        f"| {job.name} | {our_time * 1e3:,.2f} | {their_time * 1e3:,.2f} | {their_time / our_time:.1f}× | {job.goal}× "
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


def medians(*calls):
    """Of at least five turns, or three for a slow job, and of as many more as fit in two seconds."""
    times, started = [[] for _ in calls], time.perf_counter()
    while (elapsed := time.perf_counter() - started) < 2 or len(times[0]) < (5 if elapsed < 10 else 3):
        for call, taken in zip(calls, times, strict=True):
            before = time.perf_counter()
            call()
            taken.append(time.perf_counter() - before)
    return map(statistics.median, times)


def python_ratio(job, fields):
    """The same fit from arrays, with no HTTP or JSON on either side."""
    method = job.path.rpartition("/")[2]
    if method not in ("ols", "ridge", "lasso", "pcr", "pls") or "x" not in fields:
        return None
    options = {name: Split(**value) if name == "cv" else value for name, value in fields.items()}
    x, y = options.pop("x"), options.pop("y" if "y" in options else "y_matrix")
    fit, data = importlib.import_module(f"regression_api.core.{method}").fit, baseline.Data.model_construct(**fields)
    ours, theirs = medians(lambda: fit(Dataset.from_arrays(x, y), **options), lambda: getattr(baseline, method)(data))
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
