"""Strains on deploy/nginx.conf, with real nginx. As in Compose, each replica has its own address and name."""

import json
import shutil
import socket
import socketserver
import struct
import subprocess
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPResponse
from pathlib import Path

import httpx

from benchmarks.load.harness import (
    LOOKUP,
    PCR,
    RIDGE,
    SMALL_FIT,
    http,
    matrix,
    report,
    send_without_reading,
    service,
    slow_fit,
)
from statbook_kit.http.problems import Problem
from tests.service import free_port, wait_until_up

FIRST, SECOND, RECREATED = "127.0.0.2", "127.0.0.3", "127.0.0.4"
NAME_LIFETIME_SECONDS = 3  # nginx keeps a name for two, counted in whole seconds


@contextmanager
def name_server(replicas):
    """Answer from `replicas`, a dict from name to address that the caller may change. "statbook" names them all."""

    class Answerer(socketserver.BaseRequestHandler):
        def handle(self):
            query, channel = self.request
            name = query[13 : 13 + query[12]].decode()
            found = [address for each, address in replicas.items() if name in (each, "statbook")]
            records = [struct.pack("!HHHIH4s", 0xC00C, 1, 1, 600, 4, socket.inet_aton(each)) for each in found]
            head = query[:2] + struct.pack("!5H", 0x8180, 1, len(records), 0, 0)
            channel.sendto(head + query[12:] + b"".join(records), self.client_address)

    with socketserver.UDPServer(("127.0.0.1", 0), Answerer) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield "{}:{}".format(*server.server_address)
        finally:
            server.shutdown()


@contextmanager
def nginx(resolver, replica_port):
    port, site = free_port(), Path("deploy/nginx.conf").read_text()
    for theirs, ours in [
        ("127.0.0.11", resolver),
        (":8000", f":{replica_port}"),
        ("listen 8080", f"listen 127.0.0.1:{port}"),
    ]:
        assert theirs in site
        site = site.replace(theirs, ours)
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
        report("nginx", "not installed, so nothing was tried", False)
        return
    port, replicas = free_port(), {"statbook-1": FIRST, "statbook-2": SECOND}
    with (
        service((FIRST, port), memory_budget_bytes=1, max_queue=0) as first,  # no room for a second large request
        service((SECOND, port)) as second,
        name_server(replicas) as resolver,
        nginx(resolver, port) as (url, log),
    ):
        busy_replica(first, url)
        killed_replica(first, url)
        with service((RECREATED, port)):
            replicas["statbook-1"] = RECREATED
            recreated_replica(second, url)
            kept = http.get(url + LOOKUP, headers={"x-request-id": "mine"}).headers["x-request-id"] == "mine"
            counted = "statbook_request" in http.get(f"{url}/metrics/1").text
        own_errors(url)
        logged = log.read_text().count("client:")
    measured = f"The request id is {'kept' if kept else 'lost'}, a replica's own metrics are "
    measured += f"{'served' if counted else 'missing'}, and {logged} lines of the log have an address"
    report("nginx afterwards", measured, kept and counted and not logged)


def busy_replica(busy, url):
    body = matrix(1000, 50)
    with closing(send_without_reading(busy, PCR, slow_fit())):
        time.sleep(0.2)
        directly = http.post(busy.url + RIDGE, content=body).status_code
        statuses = Counter(http.post(url + RIDGE, content=body).status_code for _ in range(10))
    measured = f"{directly} from that replica; {statuses[200]} of 10 through nginx get 200"
    report("nginx and two replicas, one busy", measured, (directly, statuses[200]) == (503, 10))


def killed_replica(doomed, url):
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


def recreated_replica(other, url):
    """With the other replica gone, only the new address can answer."""
    other.process.terminate()
    other.process.wait()
    time.sleep(NAME_LIFETIME_SECONDS)
    answered = sum(http.get(url + LOOKUP).is_success for _ in range(20))
    report("nginx, and one replica recreated at a new address", f"{answered} of 20 look-ups get 200", answered == 20)


def own_errors(url):
    """No replica is left by now."""
    expected = {
        "GET /a b c HTTP/1.1": "unreadable_body",
        f"GET /{'a' * 10_000} HTTP/1.1": "unreadable_body",
        "GET /metrics HTTP/1.1": "not_found",
        "GET /problems/500 HTTP/1.1": "not_found",
        "TRACE / HTTP/1.1": "method_not_allowed",
        f"POST {RIDGE} HTTP/1.1\r\nContent-Length: {2**30}": "too_large",
        f"POST {RIDGE} HTTP/1.1\r\nContent-Length: 0": "busy",
    }
    right = sum(code_for(head, url) == code for head, code in expected.items())
    report("nginx's own errors", f"{right} of {len(expected)} are problems with the right code", right == len(expected))


def code_for(head, url):
    with socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=10) as connection:
        connection.sendall(f"{head}\r\nHost: statbook\r\n\r\n".encode())
        response = HTTPResponse(connection)
        response.begin()
        if response.headers["content-type"] != "application/problem+json":
            return None
        problem = Problem(**json.load(response))
        return problem.code if problem.status == response.status else None


STRAINS = [behind_nginx]
