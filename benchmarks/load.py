"""statbook under strain, on loopback: each check prints what it measured, and fails if that is out of bounds."""

import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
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


def report(name, measured, within_bounds):
    print(f"| {name} | {measured} |{'' if within_bounds else ' FAILED'}", flush=True)
    failures.extend([name] * (not within_bounds))


def encoded(fields):
    return orjson.dumps(fields, default=np.ndarray.tolist)


@contextmanager
def watched():
    """One worker, with its longest look-up (s) and its peak memory (MB) so far."""
    with running("--workers", "1") as server, ThreadPoolExecutor(2) as threads:
        seen, done, process = {"wait": 0, "memory": 0}, threading.Event(), psutil.Process(server.process.pid)

        def look_up():
            while not done.wait(0.005):
                seen["wait"] = max(
                    seen["wait"], http.get(server.url + LOOKUP).raise_for_status().elapsed.total_seconds()
                )

        def weigh():
            while not done.wait(0.002):
                seen["memory"] = max(seen["memory"], process.memory_info().rss / 1e6)

        watchers = [threads.submit(look_up), threads.submit(weigh)]
        try:
            yield server.url, seen
        finally:
            done.set()
        for watcher in watchers:
            watcher.result()


def one_request(name, body, status, most_seconds=30, path=RIDGE):
    with watched() as (url, seen):
        response = http.post(url + path, content=body)
    seconds = response.elapsed.total_seconds()
    report(
        f"{name}, {len(body) / 1e6:.0f} MB",
        f"{response.status_code} in {seconds:.2f} s; slowest look-up {seen['wait']:.2f} s; "
        f"peak {seen['memory']:.0f} MB",
        response.status_code == status and seconds < most_seconds and seen["wait"] < 0.3 and seen["memory"] < 900,
    )


def many_at_once():
    body = encoded(matrix(5000, 200))
    with watched() as (url, seen), ThreadPoolExecutor(40) as threads:
        statuses = Counter(threads.map(lambda _: http.post(url + RIDGE, content=body).status_code, range(40)))
        afterwards = http.post(url + RIDGE, content=body).status_code
    report(
        f"40 fits of {len(body) / 1e6:.0f} MB at once",
        f"{statuses[200]} × 200 and {statuses[503]} × 503; peak {seen['memory']:.0f} MB; then {afterwards}",
        set(statuses) <= {200, 503} and seen["memory"] < 2000 and afterwards == 200,
    )


def shut_down_while_fitting():
    body = encoded(matrix(1500, 150) | {"cv": {"method": "loo"}})
    with running("--workers", "1") as server:
        threading.Timer(0.5, server.process.terminate).start()
        response = http.post(server.url + RIDGE, content=body)
        code = server.process.wait(30)
    seconds = response.elapsed.total_seconds()
    measured = f"{response.status_code} after {seconds:.1f} s; exit status {code}"
    report("SIGTERM 0.5 s into a fit", measured, response.status_code == 200 and seconds > 0.5 and code == 0)


def kill_the_workers():
    with running("--workers", "2") as server:
        for child in psutil.Process(server.process.pid).children():
            if "spawn_main" in " ".join(child.cmdline()):
                child.kill()
        time.sleep(0.1)
        response = httpx.get(server.url + LOOKUP, timeout=60)
    measured = f"{response.status_code} again after {response.elapsed.total_seconds():.1f} s"
    report("Both of two workers killed", measured, response.status_code == 200)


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
        Path(folder, "nginx.conf").write_text(f"daemon off; pid pid; events {{}} http {{ {paths}\n{site} }}")
        with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "errors.log"]) as process:
            try:
                wait_until_up(url := f"http://127.0.0.1:{port}", process)
                yield url
            finally:
                process.terminate()


def kill_a_replica():
    if not shutil.which("nginx"):
        print("nginx is not installed, so failover was not tried.")
        return
    body = encoded(matrix(300, 20))
    with running("--workers", "1") as first, running("--workers", "1") as second, nginx([first, second]) as url:

        def call(number):
            if number == 1000:
                first.process.kill()
            return (http.post(url + RIDGE, content=body) if number % 2 else http.get(url + LOOKUP)).status_code

        with ThreadPoolExecutor(8) as threads:
            statuses = Counter(threads.map(call, range(3000)))
    measured = f"{statuses[200]:,} of 3,000 fits and look-ups get 200"
    report("nginx and two replicas, one killed midway", measured, statuses[200] == 3000)


def main():
    print("| Strain | Result |\n|---|---|")
    one_request("A tuned fit", encoded(matrix(13_000, 200)), 200)
    one_request(
        "A tuned fit of short numbers", encoded(matrix(50_000, 200) | {"x": matrix(50_000, 200)["x"].round(1)}), 200
    )
    one_request("Least squares", encoded(matrix(13_000, 200)), 200, path="/v1/regression/ols")
    one_request("A fit from CSV", encoded(as_table("csv", 285_000, 20)), 200)
    one_request("A fit from records", encoded(as_table("records", 160_000, 20)), 200)
    one_request("2 million bad cells", encoded({"x": [["bad"] * 200] * 10_000, "y": [1] * 10_000}), 422, most_seconds=2)
    many_at_once()
    shut_down_while_fitting()
    kill_the_workers()
    kill_a_replica()
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
