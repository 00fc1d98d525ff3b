"""Strains from how callers and the system behave: slow senders, clients that leave, killed workers and shutdown."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection

import psutil

from benchmarks.load.harness import (
    PCR,
    PLACES,
    PREDICT,
    RIDGE,
    SMALL_FIT,
    fits,
    http,
    many_predictions,
    matrix,
    report,
    send_without_reading,
    service,
    slow_fit,
    watched,
)


def slow_senders():
    """Every slow body is still arriving while the fits are made, and must then be answered too."""
    slow, bodies, done = SMALL_FIT.ljust(80_000_000), [matrix(1000, 20), matrix(5000, 200)], threading.Event()

    def send_slowly(server):
        def pieces():
            sent = 0
            while sent < len(slow) and not done.wait(0.1):
                yield slow[sent : (sent := sent + 50_000)]
            yield memoryview(slow)[sent:]

        with closing(HTTPConnection(server.url.removeprefix("http://"), timeout=120)) as connection:
            headers = {"content-type": "application/json", "content-length": str(len(slow))}
            connection.request("POST", RIDGE, pieces(), headers)
            return connection.getresponse().status

    with service() as server, watched(server) as seen, ThreadPoolExecutor(PLACES) as threads:
        senders = [threads.submit(send_slowly, server) for _ in range(PLACES)]
        try:
            time.sleep(2)
            responses = [http.post(server.url + RIDGE, content=body) for body in bodies]
        finally:
            done.set()
        answered = sum(sender.result() == 200 for sender in senders)
    outcomes = [f"{each.status_code} in {each.elapsed.total_seconds():.2f} s" for each in responses]
    promptly = all(each.is_success and each.elapsed.total_seconds() < 2 for each in responses)
    report(
        f"Fits of 0.4 and 20 MB, while {PLACES} bodies of 80 MB arrive at 0.5 MB/s",
        f"{' and '.join(outcomes)}; then {answered} × 200 for those bodies; {seen}",
        promptly and answered == PLACES and seen.is_contained(),
    )


def computing(server):
    busy = []
    for process in server.descendants():
        with suppress(psutil.NoSuchProcess):
            if any(psutil.Process(thread.id).status() == psutil.STATUS_RUNNING for thread in process.threads()):
                busy.append(process)
    return busy


def start_long_fits(server, count):
    body = slow_fit()
    connections = [send_without_reading(server, PCR, body) for _ in range(count)]
    time.sleep(0.5)
    return connections


def clients_that_leave():
    with service() as server:
        connections = start_long_fits(server, PLACES)
        before = len(computing(server))
        for connection in connections:
            connection.close()
        time.sleep(0.3)
        after = len(computing(server))
        measured = f"{before} workers were computing, and 0.3 s later {after} were"
        report(f"{PLACES} clients leave during long fits", measured, (before, after) == (PLACES, 0) and fits(server))


def small_fits_beside_long_ones():
    with service() as server:
        connections = start_long_fits(server, PLACES)
        responses = [http.post(server.url + RIDGE, content=SMALL_FIT) for _ in range(100)]
        still_computing = len(computing(server))
        for connection in connections:
            connection.close()
    slowest = max(response.raise_for_status().elapsed.total_seconds() for response in responses)
    measured = f"all 200; the slowest {slowest:.2f} s"
    report(f"100 small fits beside {PLACES} long ones", measured, slowest < 0.5 and still_computing >= PLACES)


def killed_worker():
    with service() as server:
        (connection,) = start_long_fits(server, 1)
        for worker in computing(server):
            worker.kill()
        response = connection.getresponse()
        says_why = b"The system stopped" in response.read()
        after = http.post(server.url + RIDGE, content=SMALL_FIT)
    measured = f"{response.status} for that fit; then {after.status_code} in {after.elapsed.total_seconds():.2f} s"
    report("A worker killed during a fit", measured, response.status in (422, 503) and says_why and after.is_success)


def shutdown_while_fitting():
    body = slow_fit()
    with service() as server:
        first = http.post(server.url + RIDGE, content=matrix(70, 12, include=["plots"]))
        seconds = first.elapsed.total_seconds()
        report("The first fit, with plots", f"{first.status_code} in {seconds:.2f} s", first.is_success and seconds < 1)
        threading.Timer(0.5, server.process.terminate).start()
        response = http.post(server.url + PCR, content=body)
        code = server.process.wait(30)
    seconds = response.elapsed.total_seconds()
    measured = f"{response.status_code} after {seconds:.1f} s; exit status {code}"
    report("SIGTERM 0.5 s into a fit", measured, response.status_code == 200 and seconds > 0.5 and code == 0)


def shutdown_with_unread_answers():
    with service() as server:
        with watched(server) as seen:
            connections = [send_without_reading(server, PREDICT, many_predictions(4000)) for _ in range(12)]
            time.sleep(5)
        started = time.monotonic()
        server.process.terminate()
        code, seconds = server.process.wait(90), time.monotonic() - started
        for connection in connections:
            connection.close()
    measured = f"{seen}; exit status {code} after {seconds:.0f} s"
    report("12 clients never read 70 MB answers; SIGTERM", measured, seen.is_contained() and code == 0 and seconds < 40)


STRAINS = [
    slow_senders,
    clients_that_leave,
    small_fits_beside_long_ones,
    killed_worker,
    shutdown_while_fitting,
    shutdown_with_unread_answers,
]
