"""What the strains share: a service of their own, ways to watch it, and the requests that they send."""

import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.data import independent
from benchmarks.jobs.over_http import as_matrix, encoded
from tests.service import running

LOOKUP = "/v1/critical-value?distribution=t&df=14"
RIDGE, LASSO, PCR, PLS, PREDICT = (f"/v1/regression/{name}" for name in ("ridge", "lasso", "pcr", "pls", "predict"))
PLACES = 4  # in each lane, with two workers
LONGEST_LOOKUP_SECONDS, MOST_MEGABYTES = 0.1, 3000
LOOK_UP_UNTIL_TOLD = """
import http.client, select, sys, time
connection, longest = http.client.HTTPConnection(sys.argv[1]), 0
print("ready", flush=True)
while not select.select([sys.stdin], [], [], 0.005)[0]:
    started = time.monotonic()
    connection.request("GET", sys.argv[2])
    assert b"critical_value" in connection.getresponse().read()
    longest = max(longest, time.monotonic() - started)
print(longest)
"""

http = httpx.Client(
    timeout=120, headers={"content-type": "application/json"}, limits=httpx.Limits(max_connections=None)
)
failures = []


def report(name, measured, within_bounds):
    print(f"| {name} | {measured} |{'' if within_bounds else ' FAILED'}", flush=True)
    failures.extend([name] * (not within_bounds))


def service(address=None, **settings):
    environment = {f"STATBOOK_{name.upper()}": str(value) for name, value in settings.items()}
    return running("--workers", "2", address=address, **environment)


def matrix(rows, features, responses=1, **options):
    return encoded(as_matrix(*independent(rows, features, responses)) | options)


SMALL_FIT = matrix(70, 12)


def slow_fit():
    """Return a request for PCR that is some seconds of work."""
    return matrix(600, 300, cv={"method": "loo"})


def many_predictions(rows):
    equations = [{"target": f"y{number}", "intercept": 0.1, "coefficients": [1 / 3]} for number in range(1000)]
    model = {"format_version": 1, "method": "ols", "feature_names": ["x"], "equations": equations}
    return encoded({"model": model, "x": np.arange(rows)[:, None]})


def send_without_reading(server, path, body):
    connection = HTTPConnection(server.url.removeprefix("http://"), timeout=120)
    connection.request("POST", path, body, {"content-type": "application/json"})
    return connection


def fits(server):
    return http.post(server.url + RIDGE, content=SMALL_FIT).status_code == 200


def megabytes_of(server):
    """Return the memory of all the service's processes, and of the bodies that it holds. Shared pages count once."""
    front, total = psutil.Process(server.process.pid), 0
    for process in [front, *server.descendants()]:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    # A body is in a file in memory, which belongs to no process until a worker maps it. After that it counts twice.
    for descriptor in Path(f"/proc/{front.pid}/fd").iterdir():
        with suppress(OSError):
            total += descriptor.stat().st_blocks * 512 * str(descriptor.readlink()).startswith("/memfd:")
    return total / 1e6


class Seen:
    """The longest look-up and the peak of memory while a service was watched."""

    seconds = megabytes = 0

    def __str__(self):
        return f"slowest look-up {self.seconds:.2f} s; peak {self.megabytes:,.0f} MB"

    def is_contained(self, most_megabytes=MOST_MEGABYTES):
        return self.seconds < LONGEST_LOOKUP_SECONDS and self.megabytes < most_megabytes


@contextmanager
def watched(server):
    seen, done = Seen(), threading.Event()

    def weigh():
        while True:
            seen.megabytes = max(seen.megabytes, megabytes_of(server))
            if done.wait(0.05):
                return

    # The look-ups come from a process of their own, so that the threads that strain the service don't delay them.
    command = [sys.executable, "-c", LOOK_UP_UNTIL_TOLD, server.url.removeprefix("http://"), LOOKUP]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as prober:
        prober.stdout.readline()
        with ThreadPoolExecutor(1) as threads:
            scale = threads.submit(weigh)
            try:
                yield seen
            finally:
                done.set()
        scale.result()
        seen.seconds = float(prober.communicate()[0])


def strained(server, name, body, statuses, path=RIDGE, count=1, most_seconds=30, most_megabytes=MOST_MEGABYTES):
    """Send `count` of the request at once. Each must end in one of `statuses`, whole, and a small fit must follow."""

    def call(_):
        with closing(send_without_reading(server, path, body)) as connection:
            response = connection.getresponse()
            while response.read(2**20):
                pass
            return "cut short" if response.length else response.status

    with watched(server) as seen, ThreadPoolExecutor(count) as threads:
        started = time.monotonic()
        got = Counter(threads.map(call, range(count)))
        seconds = time.monotonic() - started
    outcomes = sorted(f"{times} × {status}" if count > 1 else str(status) for status, times in got.items())
    as_expected = set(got) <= statuses and set(got) != {503} and seconds < most_seconds
    report(
        f"{name}, {len(body) / 1e6:.{int(len(body) < 1e6)}f} MB",
        f"{' and '.join(outcomes)} in {seconds:.1f} s; {seen}",
        as_expected and seen.is_contained(most_megabytes) and fits(server),
    )
