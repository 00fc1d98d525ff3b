import contextlib
import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import loky
import numpy as np
import psutil
import pytest

from tests.oracles.regression import generate
from tests.service import running

STRAINS = ("-m", "tests.statbook_kit.http.strains", "serve")
LIMITS = {"MAX_WORK_SECONDS": "4", "MAX_MEMORY_BYTES": "200000000", "MAX_ANSWER_BYTES": "50000000"}
PLACES = 3  # in each lane, with one worker
LARGE = 300_000
http = httpx.Client(timeout=30, headers={"content-type": "application/json"})


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("pool") / "log"


@pytest.fixture(scope="module")
def server(log):
    settings = {f"STATBOOK_{name}": value for name, value in LIMITS.items()} | {"OPENBLAS_NUM_THREADS": ""}
    with log.open("w") as file, running("--workers", "1", command=STRAINS, log=file, **settings) as server:
        yield server


def strain(server, padding=0, timeout=30, **fields):
    return http.post(f"{server.url}/strain", content=json.dumps(fields) + " " * padding, timeout=timeout)


def at_once(count, call):
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(lambda _: call(), range(count)))


def has_ended(process, within=2):
    deadline = time.monotonic() + within
    while time.monotonic() < deadline:
        try:
            if process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    return False


def next_worker(server):
    return psutil.Process(strain(server).json()["pid"])


@pytest.mark.parametrize(
    ("fields", "status", "code", "cause"),
    [
        ({"seconds": 60}, 422, "too_slow", "STATBOOK_MAX_WORK_SECONDS"),
        ({"megabytes": 300, "seconds": 60}, 422, "too_large", "STATBOOK_MAX_MEMORY_BYTES"),
        ({"end_by": "SIGABRT"}, 500, "internal_error", "died"),
        ({"megabytes": 150, "seconds": 0.3, "end_by": "SIGKILL"}, 422, "too_large", "container"),
        ({"end_by": "SIGKILL"}, 503, "busy", "The system stopped"),
    ],
)
def test_a_worker_that_passes_a_limit_or_dies_costs_one_request(server, fields, status, code, cause):
    worker = next_worker(server)
    problem = strain(server, **fields).json()
    assert (problem["status"], problem["code"], cause in problem["detail"]) == (status, code, True)
    assert has_ended(worker)
    assert strain(server).status_code == 200


@pytest.mark.skipif(loky.cpu_count() >= PLACES, reason="needs more jobs than cores")
def test_a_job_that_ran_out_of_time_in_a_crowd_is_told_to_come_back(server):
    assert at_once(PLACES, lambda: strain(server, seconds=60).status_code) == [503] * PLACES


def test_an_impossible_allocation_is_refused(server):
    assert "STATBOOK_MAX_MEMORY_BYTES" in strain(server, megabytes=10**10).json()["detail"]


def test_jobs_that_fit_alone_but_not_together_are_told_to_come_back(server):
    statuses = at_once(3, lambda: strain(server, megabytes=150, seconds=1.5).status_code)
    assert sorted(statuses) == [200, 503, 503]


@pytest.mark.parametrize("padding", [0, LARGE])
def test_work_stops_when_its_client_leaves(server, padding):
    worker = next_worker(server)
    with pytest.raises(httpx.ReadTimeout):
        strain(server, padding, timeout=0.3, seconds=60)
    assert has_ended(worker)


def test_long_jobs_wait_for_each_other_and_quick_ones_do_not(server):
    with ThreadPoolExecutor(2 * PLACES) as threads:
        long_jobs = [threads.submit(strain, server, seconds=3) for _ in range(2 * PLACES)]
        time.sleep(0.5)
        assert strain(server).status_code == 200
        assert not any(job.done() for job in long_jobs)
    assert [job.result().status_code for job in long_jobs] == [200] * 2 * PLACES


def test_a_body_owes_nothing_to_the_one_before(server):
    for statistics, padding in [
        ([1] * 200_000, 0),
        ([0], 0),
        ([1] * 80_000, 0),
        ([0] * 100_000, 0),
        ([0, 0], 70 * 2**20),
        ([0] * 200_000, 0),
    ]:
        body = " " * padding + json.dumps({"distribution": "normal", "statistics": statistics})
        expected = [pytest.approx(0.3173105078629141) if statistics[0] else 1]
        p_values = http.post(f"{server.url}/v1/p-values", content=body).json()["p_values"]
        assert (len(p_values), list(set(p_values))) == (len(statistics), expected)


def test_an_answer_arrives_whole_up_to_its_limit(server):
    for size in (0, 10, 65_500, 200_000, 1_000_000, 5_000_001):
        response = http.get(f"{server.url}/strain/answer?size={size}")
        assert response.content == (np.arange(size) % 251).astype(np.uint8).tobytes()
        assert (int(response.headers["pid"]) == server.process.pid) == (size < 10)
    assert "STATBOOK_MAX_ANSWER_BYTES" in http.get(f"{server.url}/strain/answer?size=50000001").json()["detail"]


def test_an_answer_is_freed_once_it_is_sent_even_if_its_job_started_twice(server):
    def resident():
        return psutil.Process(server.process.pid).memory_info().rss

    before = resident()
    with ThreadPoolExecutor(PLACES) as threads:
        for _ in range(PLACES):
            threads.submit(strain, server, LARGE, seconds=2)
        assert len(http.get(f"{server.url}/strain/answer?size=45000000&seconds=1.2").content) == 45_000_000
    assert strain(server).status_code == 200
    assert resident() - before < 30_000_000


def test_a_small_request_for_a_huge_answer_is_refused(server):
    x, y = generate(3, 4000, 4000)
    fit = {"x": x.tolist(), "y_matrix": y.tolist(), "penalty": 1}
    problem = http.post(f"{server.url}/v1/regression/ridge", json=fit).json()
    assert (problem["status"], "responses" in problem["detail"]) == (422, True)


@pytest.mark.skipif(loky.cpu_count() not in range(2, PLACES + 1), reason="needs cores that the jobs can fill")
def test_a_lone_job_is_granted_the_idle_cores_and_blas_keeps_one_thread(server):
    alone = strain(server, LARGE).json()
    assert (alone["in_parallel"], alone["threads"]) == (True, [1])
    assert not all(at_once(PLACES, lambda: strain(server, LARGE, seconds=1).json()["in_parallel"]))


def test_a_fault_is_logged_without_its_message(server, log):
    response = strain(server, fail_with="private")
    assert response.status_code == 500
    lines = map(json.loads, log.read_text().splitlines())
    fault = next(line for line in lines if line.get("request_id") == response.headers["x-request-id"])
    assert (fault["error"], "strains.py" in fault["traceback"][-1]) == ("KeyError", True)
    assert "private" not in log.read_text() + response.text


def test_idle_workers_and_the_fork_server_are_replaced_at_no_cost_to_a_request(server):
    for process in server.descendants():
        with contextlib.suppress(psutil.NoSuchProcess):  # an earlier test's worker may be on its way out
            process.kill()
        assert has_ended(process)
    assert http.get(f"{server.url}/readyz").status_code == 200


@pytest.fixture
def outside_nohup():
    """A service inherits an ignored SIGHUP from the test run, and rightly goes on ignoring it."""
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, before)


@pytest.mark.usefixtures("outside_nohup")
@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_a_busy_worker_ends_with_the_service(ending):
    with (
        running("--workers", "2", command=STRAINS, STATBOOK_BLAS_THREADS="2") as server,
        ThreadPoolExecutor() as threads,
    ):
        assert strain(server).json()["threads"] == [min(2, psutil.cpu_count())]
        threads.submit(strain, server, seconds=60)
        time.sleep(0.3)
        processes = [psutil.Process(server.process.pid), *server.descendants()]
        server.process.send_signal(ending)
        assert all(map(has_ended, processes))
