import asyncio
import contextlib
import http.client
import json
import os
import socket
import time
import urllib.error
import urllib.request

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statbook_kit.http.pool.admission import Gate
from statbook_kit.http.pool.arrivals import Arrivals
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
    """A server with one place in the long lane, no queue, and room for a megabyte of bodies."""
    limits = {"MAX_BODY_BYTES": "1000000", "MEMORY_BUDGET_BYTES": "1000000", "MAX_QUEUE": "0", "STALL_SECONDS": "1"}
    with running("--workers", "1", **{f"STATBOOK_{name}": value for name, value in limits.items()}) as server:
        yield server.url


def post(url, content):
    return httpx.post(f"{url}/v1/p-values", content=content, headers=JSON)


def start_upload(url, length, start=b"{"):
    connection = socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=10)
    connection.sendall(
        b"POST /v1/p-values HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
        % (length, start)
    )
    return connection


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


def test_a_body_that_is_still_arriving_takes_no_place_to_compute(tight):
    with start_upload(tight, 900_000, LARGE[:300_000]) as connection:
        time.sleep(0.1)
        assert post(tight, LARGE).status_code == 200
        connection.sendall(LARGE[300_000:].ljust(600_000))
        assert b" 200 " in connection.recv(100)


def test_a_body_that_stalls_is_given_up(tight):
    with start_upload(tight, 900_000, LARGE[:300_000]) as connection:
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert (response.status, json.load(response)["code"]) == (408, "too_slow")


def test_the_largest_unfinished_body_makes_room_for_others(tight):
    with start_upload(tight, 900_000, LARGE.ljust(800_000)) as connection:
        time.sleep(0.1)
        assert post(tight, LARGE).status_code == 200
        connection.sendall(b" " * 100_000)
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert (response.status, response.headers["retry-after"], json.load(response)["code"]) == (503, "2", "busy")


class Sender:
    """Stands in for a body whose every byte is its own number, and which may break off before its end."""

    def __init__(self, number, sizes, breaks_off):
        self.chunks = [bytes([number]) * size for size in sizes]
        self.content, self.breaks_off = b"".join(self.chunks), breaks_off

    @property
    def complete(self):
        return not (self.chunks or self.breaks_off)

    async def next_chunk(self):
        await asyncio.sleep(0)
        if not self.chunks:
            raise ProblemError(400, "The client has left.")
        return self.chunks.pop()


@given(
    st.lists(st.tuples(st.lists(st.integers(1, 20), min_size=1, max_size=5), st.booleans()), min_size=1, max_size=20)
)
def test_bodies_that_arrive_at_once_never_pass_the_room_or_block_each_other(plans):
    arrivals = Arrivals(capacity=100)

    async def send(sender):
        with contextlib.suppress(ProblemError):
            parcel = await arrivals.receive(b"", sender)
            assert arrivals.held_bytes <= 100
            await asyncio.sleep(0)
            assert os.pread(parcel.file.fileno(), parcel.size, 0) == sender.content
            arrivals.discard(parcel)
            return True

    async def all_at_once():
        return await asyncio.gather(*(send(Sender(number, *plan)) for number, plan in enumerate(plans)))

    arrived = asyncio.run(all_at_once())
    assert any(arrived) or any(breaks_off for _, breaks_off in plans)
    assert arrivals.held_bytes == 0
