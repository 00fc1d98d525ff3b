"""What a worker process does: one job after another, until its connection closes."""

import pickle
import socket
from typing import Any, BinaryIO

import numpy as np

from api_kit.limits import Limits
from api_kit.pool.wire import LENGTH_BYTES, Order, Reply, pickled
from api_kit.problems import Fault
from core_kit.cores import granted
from core_kit.pace import time_limit


def work(connection: socket.socket) -> None:
    incoming = connection.makefile("rb")
    limits = _message(incoming)
    while True:
        order: Order = _message(incoming)
        _answer(order, _body(incoming, order.most_body_bytes), limits, connection)


def _answer(order: Order, body: memoryview, limits: Limits, connection: socket.socket) -> None:
    try:
        with time_limit(limits.max_work_seconds), granted(order.cores):
            response = order.job.answer(body, limits)
    except BaseException as error:  # a panic in a Rust library is no Exception
        connection.sendall(pickled(Fault.of(error)))
        return
    reply = pickled(Reply(response.status_code, response.raw_headers, len(response.body)))
    sent = connection.sendmsg([reply, response.body])  # in one call, so that the HTTP process wakes once
    if sent < len(reply) + len(response.body):
        connection.sendall(memoryview(response.body)[sent - len(reply) :])


def _body(incoming: Any, most_bytes: int) -> memoryview:
    buffer, filled = np.empty(most_bytes, np.uint8).data, 0  # numpy asks for huge pages, which fill twice as fast
    while length := _length(incoming):
        filled += incoming.readinto(buffer[filled : filled + length])
    return buffer[:filled]


def _message(incoming: BinaryIO) -> Any:
    return pickle.loads(incoming.read(_length(incoming)))


def _length(incoming: BinaryIO) -> int:
    if not (length := incoming.read(LENGTH_BYTES)):
        raise EOFError
    return int.from_bytes(length)
