import ast
import http.client
import importlib
import json
import os
import socket
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest

from statbook import worker
from tests.service import Client, running

LOOKUP = "/v1/critical-value?distribution=t&df=14"


def test_routing_mistakes_are_problems_too(api):
    for path in ("/v1/nothing", "/static/nothing.js"):
        assert api.refused(path, status=404)["code"] == "not_found"
    for path, body, method in [("/v1/regression/ridge", None, "POST"), ("/static/icon.svg", {}, "GET")]:
        problem = api.refused(path, body, status=405)
        assert (problem["code"], f"Use {method}" in problem["detail"]) == ("method_not_allowed", True)
    assert api.request("POST", "/v1/p-values", data={"a": 1}).json()["code"] == "unsupported_media_type"
    assert api.refused("/v1/p-values", b"{", status=400)["code"] == "unreadable_body"
    assert api.refused("/v1/regression/ridge?penalty=1", {})["errors"][0]["parameter"] == "penalty"


def test_a_method_in_a_path_may_be_in_any_letter_case_and_a_near_miss_is_named(api):
    data = {"x": [[1], [2], [4]], "y": [1, 2, 3]}
    assert api.fit("OLS", **data) == api.fit("ols", **data)
    assert "Did you mean /v1/regression/pls?" in api.refused("/v1/regression/plsr", data, status=404)["detail"]
    assert "Did you mean" not in api.refused("/v1/regression/forest", data, status=404)["detail"]


@pytest.mark.parametrize("request_line", [b"GET /v1/p-value?distribution=t df=3 HTTP/1.1", b"\x16\x03\x01"])
def test_malformed_http_is_a_problem_too(url, request_line):
    with socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=10) as connection:
        connection.sendall(request_line + b"\r\n\r\n")
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert response.headers["content-type"] == "application/problem+json"
        assert (response.status, json.load(response)["code"]) == (400, "unreadable_body")


def test_cross_origin_calls_are_off_until_origins_are_set(api):
    origin = {"origin": "https://app.example"}
    assert "access-control-allow-origin" not in api.request("GET", LOOKUP, headers=origin).headers
    open_api = Client(cors_origins="https://app.example, https://b.example")
    assert open_api.request("GET", LOOKUP, headers=origin).headers["access-control-allow-origin"] == origin["origin"]
    asked = {"access-control-request-method": "GET", "access-control-request-headers": "authorization"}
    preflight = open_api.request("OPTIONS", LOOKUP, headers=origin | asked)
    assert (preflight.status_code, preflight.headers["access-control-allow-headers"]) == (200, "authorization")


def test_a_service_that_is_shutting_down_still_answers_but_is_not_ready():
    with running("--workers", "1", STATBOOK_LAME_DUCK_SECONDS="2") as server:
        assert httpx.get(f"{server.url}/readyz").status_code == 200
        server.process.terminate()
        time.sleep(0.2)
        assert [httpx.get(server.url + path).status_code for path in ("/readyz", "/healthz", LOOKUP)] == [503, 200, 200]


def test_a_bad_setting_is_named():
    environment = os.environ | {"STATBOOK_MAX_CELLS": "many"}
    result = subprocess.run(
        [sys.executable, "-m", "statbook", "serve"], env=environment, capture_output=True, text=True
    )
    assert (result.returncode, "STATBOOK_MAX_CELLS" in result.stderr) == (2, True)


def test_metrics_and_logs_hold_no_data(tmp_path):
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


def test_a_busy_port_gets_one_sentence(url):
    command = [sys.executable, "-m", "statbook", "serve", "--port", str(httpx.URL(url).port)]
    result = subprocess.run(command, capture_output=True, text=True)
    (sentence,) = result.stderr.splitlines()
    assert (result.returncode, "in use" in sentence, "--port" in sentence) == (1, True, True)


def test_sigterm_lets_a_running_request_finish():
    with running() as server:

        def slowly():
            yield b'{"distribution": "normal", '
            time.sleep(0.3)
            for process in [psutil.Process(server.process.pid), *server.descendants()]:  # as systemd does
                process.terminate()
            time.sleep(1)
            yield b'"statistics": [0]}'

        response = httpx.post(
            f"{server.url}/v1/p-values", content=slowly(), headers={"content-type": "application/json"}
        )
        assert response.json()["p_values"] == [1]
        assert server.process.wait(30) == 0


@pytest.mark.parametrize("path", ["/", "/docs", "/static/icon.svg", "/swagger-ui/swagger-ui.css"])
def test_a_browser_checks_its_copy_of_each_file(api, path):
    assert api.request("GET", path).headers["cache-control"] == "no-cache"


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("padding", [0, 10**6])
def test_an_offer_to_upgrade_is_ignored(url, chunked, padding):
    offer = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AAEAAEAA"}
    body = b'{"distribution": "normal", "statistics": [0]}' + b" " * padding
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=20)
    for _ in range(2):
        content = iter([body]) if chunked else body
        connection.request("POST", "/v1/p-values", content, offer | {"content-type": "application/json"})
        assert json.load(connection.getresponse())["p_values"] == [1]
        connection.request("GET", LOOKUP, headers=offer)
        assert "critical_value" in json.load(connection.getresponse())
    connection.close()


def test_the_image_is_built_from_every_package():
    root = Path(__file__).parents[2]
    wheel = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert {f"!{package}" for package in wheel["packages"]} <= set((root / ".dockerignore").read_text().split())


def test_workers_start_with_all_that_a_job_may_import():
    late = set()
    for package in worker.PACKAGES:
        for file in Path(importlib.import_module(package).__path__[0]).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_text())):
                if isinstance(node, ast.Import | ast.ImportFrom) and node.col_offset:
                    late.add(ast.unparse(node))
    start = ["import sys, statbook.worker", "statbook.worker.import_everything()", "ready = set(sys.modules)"]
    check = "\n".join([*start, *late, "print(*set(sys.modules) - ready)"])
    missing = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout
    assert missing.split() == [], "add them to LATE_IMPORTS"
