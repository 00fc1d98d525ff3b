import asyncio
import http.client
import socket
import time
import urllib.error
import urllib.request

import httpx
import pytest

from statbook_kit.http.pool.admission import Gate
from statbook_kit.http.problems import ProblemError
from tests.service import running

JSON = {"content-type": "application/json"}
LARGE = b'{"distribution": "normal", "statistics": [1]' + b" " * 500_000 + b"}"


def test_the_gate_serves_in_order_and_turns_the_rest_away():
    async def scenario():
        gate = Gate(capacity=10, most_waiting=2, wait_seconds=5)
        await gate.take(8)
        large, small = asyncio.create_task(gate.take(9)), asyncio.create_task(gate.take(1))
        await asyncio.sleep(0)
        with pytest.raises(ProblemError):
            await gate.take(1)
        assert not small.done()
        large.cancel()
        await small
        assert gate.free == 1

    asyncio.run(scenario())


@pytest.fixture(scope="module")
def tight():
    """Room for one large request, and no queue."""
    limits = {"MAX_BODY_BYTES": "1000000", "MEMORY_BUDGET_BYTES": "1000000", "MAX_QUEUE": "0", "STALL_SECONDS": "1"}
    with running("--workers", "1", **{f"STATBOOK_{name}": value for name, value in limits.items()}) as server:
        yield server.url


def post(url, content):
    return httpx.post(f"{url}/v1/p-values", content=content, headers=JSON)


def start_upload(url, length):
    connection = socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=10)
    connection.sendall(
        b"POST /v1/p-values HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n{"
        % length
    )
    return connection


def eventually(status, url):
    deadline = time.monotonic() + 5
    while (response := post(url, LARGE)).status_code != status and time.monotonic() < deadline:
        time.sleep(0.02)
    assert response.status_code == status
    return response


def test_size_is_limited_however_the_body_comes(tight):
    assert post(tight, iter([LARGE[:9], LARGE[9:]])).status_code == 200
    assert post(tight, iter([LARGE] * 3)).json()["status"] == 413
    with start_upload(tight, 10**12) as connection:
        assert b" 413 " in connection.recv(100)
    with pytest.raises(urllib.error.HTTPError, match="413"):  # this client reads nothing until it has sent it all
        urllib.request.urlopen(urllib.request.Request(f"{tight}/v1/p-values", LARGE * 40, JSON))


def test_a_client_that_stops_reading_is_dropped(tight):
    body = b'{"distribution": "normal", "alpha": [%s0.1]}' % (b"0.1," * 249_000)  # its answer is 10 MB
    with socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.settimeout(20)
        connection.connect(("127.0.0.1", httpx.URL(tight).port))
        connection.sendall(
            b"POST /v1/critical-values HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\n"
            b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert response.status == 200
        time.sleep(2)
        with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
            response.read()


def test_a_client_that_stalls_or_leaves_gives_its_place_back(tight):
    with start_upload(tight, 900_000) as connection:
        assert "retry-after" in eventually(503, tight).headers
        assert post(tight, LARGE.replace(b" ", b"")).status_code == 200
        assert b" 408 " in connection.recv(100)
        eventually(200, tight)
    with start_upload(tight, 900_000):
        eventually(503, tight)
    eventually(200, tight)
