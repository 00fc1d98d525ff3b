"""What a worker process does: one job after another, until its connection closes."""

import gc
import pickle
import socket
from typing import Any, BinaryIO

from statbook_kit.cores import granted
from statbook_kit.http.limits import Limits
from statbook_kit.http.pool.inbox import Inbox
from statbook_kit.http.pool.wire import LENGTH_BYTES, Order, Reply, pickled
from statbook_kit.http.problems import Fault
from statbook_kit.pace import time_limit


def work(connection: socket.socket, inbox_descriptor: int) -> None:
    incoming = connection.makefile("rb")
    limits: Limits = _message(incoming)
    inbox = Inbox(inbox_descriptor, limits.max_body_bytes)
    while True:
        _answer(_message(incoming), inbox, limits, connection)
        gc.collect(0)  # a cycle, such as an error's traceback, would keep the job's arrays


def _answer(order: Order, inbox: Inbox, limits: Limits, connection: socket.socket) -> None:
    try:
        with time_limit(limits.max_work_seconds), granted(order.cores):
            response = order.job.answer(inbox.body(order.body_bytes), limits)
    except BaseException as error:  # a panic in a Rust library is no Exception
        connection.sendall(pickled(Fault.of(error)))
        return
    inbox.done_with(order.body_bytes)
    reply = pickled(Reply(response.status_code, response.raw_headers, len(response.body)))
    sent = connection.sendmsg([reply, response.body])  # in one call, so that the HTTP process wakes once
    if sent < len(reply) + len(response.body):
        connection.sendall(memoryview(response.body)[sent - len(reply) :])


def _message(incoming: BinaryIO) -> Any:
    """Raises EOFError once the connection has closed."""
    length = int.from_bytes(incoming.read(LENGTH_BYTES))
    return pickle.loads(incoming.read(length))
