"""statbook under strain, on loopback: each check prints what it measured, and fails if that is out of bounds."""

import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import httpx
import numpy as np
import orjson
import psutil

from benchmarks.jobs import as_table, matrix
from tests.service import free_port, running, wait_until_up

LOOKUP, RIDGE = "/v1/critical-value?distribution=t&df=14", "/v1/regression/ridge"
http = httpx.Client(
    timeout=120, headers={"content-type": "application/json"}, limits=httpx.Limits(max_connections=None)
)
failures = []
LASSO, PREDICT, SLOW = "/v1/regression/lasso", "/v1/regression/predict", "/v1/regression/pcr"
WORKERS, PLACES = ("--workers", "2"), 4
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


def report(name, measured, within_bounds):
    print(f"| {name} | {measured} |{'' if within_bounds else ' FAILED'}", flush=True)
    failures.extend([name] * (not within_bounds))


def encoded(fields):
    return orjson.dumps(fields, default=np.ndarray.tolist)


SMALL_FIT = encoded(matrix(70, 12))


def memory_of(server):
    """Of all its processes, in MB. Pages that they share are counted once."""
    total = 0
    for process in [psutil.Process(server.process.pid), *server.descendants()]:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1e6


@contextmanager
def watched(server):
    """Its longest look-up (s) and its peak memory (MB) within the block."""
    seen, done = {"wait": 0, "memory": memory_of(server)}, threading.Event()

    def weigh():
        while not done.wait(0.05):
            seen["memory"] = max(seen["memory"], memory_of(server))

    # In a process of its own, so that the threads that strain the service don't hold up its clock.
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
        seen["wait"] = float(prober.communicate()[0])


def strained(server, name, body, statuses, path=RIDGE, count=1, most_seconds=30):
    """Send `count` of the request at once. Each must end in one of `statuses`, whole, and a small fit must follow."""

    def call(_):
        with http.stream("POST", server.url + path, content=body) as response:
            for _ in response.iter_raw():
                pass
        return response.status_code

    with watched(server) as seen, ThreadPoolExecutor(count) as threads:
        started = time.monotonic()
        got = Counter(threads.map(call, range(count)))
        seconds = time.monotonic() - started
    outcome = " and ".join(f"{times} × {status}" if count > 1 else str(status) for status, times in sorted(got.items()))
    report(
        f"{name}, {len(body) / 1e6:.{int(len(body) < 1e6)}f} MB",
        f"{outcome} in {seconds:.1f} s; slowest look-up {seen['wait']:.2f} s; peak {seen['memory']:,.0f} MB",
        set(got) <= statuses and set(got) != {503} and seconds < most_seconds and is_contained(seen) and fits(server),
    )


def is_contained(seen):
    return seen["wait"] < 0.1 and seen["memory"] < 3000


def fits(server):
    return http.post(server.url + RIDGE, content=SMALL_FIT).status_code == 200


def large_requests(server):
    strained(server, "A tuned fit", encoded(matrix(13_000, 200)), {200})
    strained(server, "A fit from CSV", encoded(as_table("csv", 285_000, 20)), {200})
    strained(server, "A fit from records", encoded(as_table("records", 160_000, 20)), {200})
    strained(server, "40 tuned fits at once", encoded(matrix(5000, 200)), {200, 503}, count=40)
    strained(server, "A lasso of 5,000 × 1,400", encoded(matrix(5000, 1400)), {200}, LASSO, most_seconds=60)


def unreasonable_requests(server):
    strained(server, "Eight predictions of 24 million values", many_predictions(24_000), {200, 503}, PREDICT, 8, 60)
    records = b'{"targets": ["y"], "records": [' + b'{"x":1,"y":2},{"x":2,"y":5},' * 3_300_000 + b'{"x":0,"y":0}]}'
    strained(server, "6.6 million tiny records", records, {200, 422}, most_seconds=65)
    rows = "".join(f"level{row % 2000},{row % 7}\n" for row in range(6000))
    long_name = {"csv": f"{'n' * 160_000},y\n{rows}", "targets": ["y"], "penalty": 1}
    strained(server, "2,000 levels under a very long name", encoded(long_name), {422})
    semicolons = {"csv": "a;b;c;d;y\n" + "1;2;3;4;5\n" * 6_000_000, "targets": ["y"]}
    strained(server, "30 million cells between semicolons", encoded(semicolons), {422}, most_seconds=3)
    bad_cells = {"x": [["bad"] * 200] * 10_000, "y": [1] * 10_000}
    strained(server, "2 million bad cells", encoded(bad_cells), {422}, most_seconds=2)
    hours = matrix(9000, 1200) | {"cv": {"folds": 4500}}
    strained(server, "Hours of cross-validation", encoded(hours), {422}, "/v1/regression/pcr", most_seconds=15)


def many_predictions(rows):
    equations = [{"target": f"y{number}", "intercept": 0.1, "coefficients": [1 / 3]} for number in range(1000)]
    model = {"format_version": 1, "method": "ols", "feature_names": ["x"], "equations": equations}
    return encoded({"model": model, "x": np.arange(rows)[:, None]})


def slow_fit():
    """Some seconds of work."""
    return encoded(matrix(600, 300) | {"cv": {"method": "loo"}})


def send_without_reading(server, path, body):
    connection = HTTPConnection(server.url.removeprefix("http://"))
    connection.request("POST", path, body, {"content-type": "application/json"})
    return connection


def clients_that_leave(server):
    connections = [send_without_reading(server, SLOW, slow_fit()) for _ in range(PLACES)]
    time.sleep(0.5)
    before = len(computing(server))
    for connection in connections:
        connection.close()
    time.sleep(0.3)
    after = len(computing(server))
    measured = f"{before} workers computing; {after} 0.3 s later"
    report(f"{PLACES} clients leave during long fits", measured, (before, after) == (PLACES, 0) and fits(server))


def computing(server):
    busy = []
    for process in server.descendants():
        with suppress(psutil.NoSuchProcess):
            if any(thread_is_running(thread) for thread in process.threads()):
                busy.append(process)
    return busy


def thread_is_running(thread):
    return psutil.Process(thread.id).status() == psutil.STATUS_RUNNING


def small_fits_beside_long_ones(server):
    connections = [send_without_reading(server, SLOW, slow_fit()) for _ in range(PLACES)]
    time.sleep(0.5)
    responses = [http.post(server.url + RIDGE, content=SMALL_FIT) for _ in range(100)]
    still_computing = len(computing(server))
    for connection in connections:
        connection.close()
    slowest = max(response.raise_for_status().elapsed.total_seconds() for response in responses)
    measured = f"all 200; the slowest {slowest:.2f} s"
    report(f"100 small fits beside {PLACES} long ones", measured, slowest < 0.5 and still_computing >= PLACES)


def kill_a_worker(server):
    connection = send_without_reading(server, SLOW, slow_fit())
    time.sleep(0.5)
    for worker in computing(server):
        worker.kill()
    status = connection.getresponse().status
    after = http.post(server.url + RIDGE, content=SMALL_FIT)
    measured = f"{status} for that fit; then {after.status_code} in {after.elapsed.total_seconds():.2f} s"
    report("A worker killed during a fit", measured, (status, after.status_code) == (500, 200))


def shut_down_with_clients_that_do_not_read():
    with running(*WORKERS) as server:
        with watched(server) as seen:
            connections = [send_without_reading(server, PREDICT, many_predictions(4000)) for _ in range(12)]
            time.sleep(5)
        started = time.monotonic()
        server.process.terminate()
        code, seconds = server.process.wait(90), time.monotonic() - started
        for connection in connections:
            connection.close()
    measured = f"peak {seen['memory']:,.0f} MB; exit status {code} after {seconds:.0f} s"
    report("12 clients never read 70 MB answers; SIGTERM", measured, is_contained(seen) and code == 0 and seconds < 40)


def shut_down_while_fitting():
    body = slow_fit()
    with running(*WORKERS) as server:
        first = http.post(server.url + RIDGE, content=encoded(as_table("csv", 70, 12) | {"include": ["plots"]}))
        seconds = first.elapsed.total_seconds()
        report("The first fit, with plots", f"{first.status_code} in {seconds:.2f} s", first.is_success and seconds < 1)
        threading.Timer(0.5, server.process.terminate).start()
        response = http.post(server.url + SLOW, content=body)
        code = server.process.wait(30)
    seconds = response.elapsed.total_seconds()
    measured = f"{response.status_code} after {seconds:.1f} s; exit status {code}"
    report("SIGTERM 0.5 s into a fit", measured, response.status_code == 200 and seconds > 0.5 and code == 0)


@contextmanager
def nginx(replicas):
    """deploy/nginx.conf, on this machine's ports."""
    port, site = free_port(), Path("deploy/nginx.conf").read_text()
    for number, replica in enumerate(replicas, 1):
        site = site.replace(f"statbook-{number}:8000", replica.url.removeprefix("http://"))
    site = site.replace("listen 8080", f"listen 127.0.0.1:{port}")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        paths = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        Path(folder, "nginx.conf").write_text(
            f"daemon off; error_log stderr; pid pid; events {{}} http {{ {paths}\n{site} }}"
        )
        command = ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        with Path(folder, "errors.log").open("w") as log, subprocess.Popen(command, stderr=log) as process:
            try:
                wait_until_up(url := f"http://127.0.0.1:{port}", process)
                yield url, Path(folder, "errors.log")
            finally:
                process.terminate()


def behind_nginx():
    if not shutil.which("nginx"):
        print("nginx is not installed, so failover was not tried.")
        return
    no_room = {"STATBOOK_MEMORY_BUDGET_BYTES": "1", "STATBOOK_MAX_QUEUE": "0"}  # for a second large request
    with running(*WORKERS, **no_room) as first, running(*WORKERS) as second, nginx([first, second]) as (url, log):
        a_busy_replica(first, url)
        kill_a_replica(first, url)
        kept = http.get(url + LOOKUP, headers={"x-request-id": "mine"}).headers["x-request-id"] == "mine"
        counted = "statbook_request" in http.get(f"{url}/metrics/2").text
        logged = log.read_text().count("client:")
    measured = f"request id kept: {kept}; a replica's own metrics: {counted}; log lines with an address: {logged}"
    report("nginx afterwards", measured, kept and counted and not logged)


def a_busy_replica(busy, url):
    body = encoded(matrix(1000, 50))
    with closing(send_without_reading(busy, SLOW, slow_fit())):
        directly = http.post(busy.url + RIDGE, content=body).status_code
        statuses = Counter(http.post(url + RIDGE, content=body).status_code for _ in range(10))
    measured = f"{directly} from that replica; {statuses[200]} of 10 through nginx get 200"
    report("nginx and two replicas, one busy", measured, (directly, statuses[200]) == (503, 10))


def kill_a_replica(doomed, url):
    def call(number):
        if number == 1000:
            doomed.process.kill()
        try:
            return (http.post(url + RIDGE, content=SMALL_FIT) if number % 2 else http.get(url + LOOKUP)).status_code
        except httpx.RemoteProtocolError:  # nginx can't repeat the one request whose answer it has begun to pass on
            return "cut"

    with ThreadPoolExecutor(8) as threads:
        statuses = Counter(threads.map(call, range(3000)))
    measured = f"{statuses[200]:,} of 3,000 fits and look-ups get 200; {statuses['cut']} cut short"
    within_bounds = statuses["cut"] <= 1 and statuses[200] + statuses["cut"] == 3000
    report("nginx and two replicas, one killed midway", measured, within_bounds)


def main():
    """Arguments name the checks to run. Default: all."""
    on_one_server = [
        large_requests,
        unreasonable_requests,
        clients_that_leave,
        small_fits_beside_long_ones,
        kill_a_worker,
    ]
    on_their_own = [shut_down_while_fitting, shut_down_with_clients_that_do_not_read, behind_nginx]
    chosen = sys.argv[1:] or [check.__name__ for check in on_one_server + on_their_own]
    print("| Strain | Result |\n|---|---|")
    with running(*WORKERS) as server:
        for check in on_one_server:
            if check.__name__ in chosen:
                check(server)
    for check in on_their_own:
        if check.__name__ in chosen:
            check()
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
