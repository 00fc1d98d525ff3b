import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from tests.service import Client, running

LOOKUP = "/v1/critical-value?distribution=t&df=14"


def test_routing_mistakes_are_problems_too(api):
    api.refused("/v1/nothing", status=404)
    api.refused("/v1/tables/beta", status=404)
    api.refused("/v1/regression/ridge", status=405)
    assert api.request("POST", "/v1/p-values", data={"a": 1}).json()["status"] == 415
    assert api.refused("/v1/regression/ridge?penalty=1", {})["errors"][0]["parameter"] == "penalty"


def test_cross_origin_calls_are_off_until_origins_are_set(api):
    origin = {"origin": "https://app.example"}
    assert "access-control-allow-origin" not in api.request("GET", LOOKUP, headers=origin).headers
    open_api = Client(cors_origins="https://app.example, https://b.example")
    assert open_api.request("GET", LOOKUP, headers=origin).headers["access-control-allow-origin"] == origin["origin"]


def test_a_fault_is_logged_without_its_message(capfd, monkeypatch):
    monkeypatch.setattr("tables_api.core.distributions.critical_value", lambda **given: {}[f"private{given['df']}"])
    Client().refused(LOOKUP, status=500)
    line = json.loads(capfd.readouterr().out)
    assert line["error"] == "KeyError"
    assert "private14" not in json.dumps(line)


def test_a_bad_setting_is_named():
    environment = os.environ | {"STATBOOK_MAX_CELLS": "many"}
    result = subprocess.run(
        [sys.executable, "-m", "statbook", "serve"], env=environment, capture_output=True, text=True
    )
    assert (result.returncode, "STATBOOK_MAX_CELLS" in result.stderr) == (2, True)


def test_several_workers_share_metrics_and_log_no_data(tmp_path):
    with (tmp_path / "log").open("w") as log, running("--workers", "2", log=log) as server:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda _: httpx.get(server.url + LOOKUP + ".98765", verify=False), range(60)))
        given = httpx.get(f"{server.url}/v1/private", headers={"x-request-id": "abc-1"})
        forged = httpx.get(f"{server.url}/readyz", headers={"x-request-id": '"} private'})
        metrics = httpx.get(f"{server.url}/metrics").text
    assert 'statbook_request_duration_seconds_count{operation="critical_value",status="200"} 60.0' in metrics
    text = (tmp_path / "log").read_text()
    ids = [json.loads(line).get("request_id") for line in text.splitlines()]
    assert given.headers["x-request-id"] == "abc-1"
    assert {"abc-1", forged.headers["x-request-id"]} <= set(ids)
    assert "private" not in text
    assert "14.98765" not in text


@pytest.mark.parametrize("workers", ["1", "2"])
def test_sigterm_lets_a_running_request_finish(workers):
    with running("--workers", workers) as server:

        def slowly():
            yield b'{"distribution": "normal", '
            time.sleep(0.3)
            server.process.terminate()
            time.sleep(1)
            yield b'"statistics": [0]}'

        response = httpx.post(
            f"{server.url}/v1/p-values", content=slowly(), headers={"content-type": "application/json"}
        )
        assert response.json()["p_values"] == [1]
        assert server.process.wait(30) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_killed_workers_are_replaced():
    with running("--workers", "2") as server:
        pid = server.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        workers = [child for child in children if "spawn_main" in Path(f"/proc/{child}/cmdline").read_text()]
        assert len(workers) == 2
        for worker in workers:
            os.kill(int(worker), signal.SIGKILL)
        time.sleep(0.2)
        assert httpx.get(server.url + LOOKUP, timeout=60).status_code == 200


def test_blas_is_not_loaded_before_its_threads_are_set():
    check = """
import sys, uvicorn, statbook.cli
uvicorn.run = lambda *_, **__: sys.exit(bool({"numpy", "prometheus_client"} & set(sys.modules)))
statbook.cli.main()
"""
    assert subprocess.run([sys.executable, "-c", check, "serve"]).returncode == 0
