"""What a worker process does: one job after another, until its connection closes."""

import gc
import mmap
import os
import pickle
import socket
from typing import Any

from statbook_kit.cores import granted
from statbook_kit.crashes import leave_last_words
from statbook_kit.http.limits import Limits
from statbook_kit.http.pool.wire import FIRST_READ_BYTES, HEAD, LastWords, framed, from_order
from statbook_kit.http.problems import Fault
from statbook_kit.pace import time_limit

_MAPPING = mmap.MAP_SHARED | getattr(mmap, "MAP_POPULATE", 0)  # on Linux, all the pages in one call


def work(connection: socket.socket) -> None:
    limits: Limits = _receive(connection)[0]
    connection.sendall(framed(None))  # the first order may follow
    leave_last_words.set(lambda refusal: connection.sendall(framed(LastWords(refusal))))
    while True:
        _answer_one(connection, limits)
        gc.collect(0)  # a cycle, such as an error's traceback, would keep the job's arrays


def _answer_one(connection: socket.socket, limits: Limits) -> None:
    order, body, descriptors = _receive(connection)
    try:
        job, body_bytes, cores = from_order(order)
        if descriptors:
            body = _mapped(descriptors[0], body_bytes)
        with time_limit(limits.max_work_seconds), granted(cores):
            status, headers, content = job.answer(body, limits)
    except BaseException as error:  # a panic in a Rust library is no Exception
        connection.sendall(framed(Fault.of(error)))
        return
    reply = framed((status, headers), len(content))
    sent = connection.sendmsg([reply, content])  # in one call, so that the HTTP process wakes once
    if sent < len(reply) + len(content):
        connection.sendall(memoryview(content)[sent - len(reply) :])


def _receive(connection: socket.socket) -> tuple[Any, memoryview, list[int]]:
    """Return the next message, the bytes after it, and any descriptor. Raise EOFError if the connection has closed."""
    received, descriptors, _, _ = socket.recv_fds(connection, FIRST_READ_BYTES, 1)
    received = _at_least(HEAD.size, received, connection)
    pickle_bytes, bytes_after = HEAD.unpack_from(received)
    content = memoryview(_at_least(HEAD.size + pickle_bytes + bytes_after, received, connection))[HEAD.size :]
    return pickle.loads(content[:pickle_bytes]), content[pickle_bytes:], descriptors


def _at_least(size: int, received: bytes, connection: socket.socket) -> bytes:
    while len(received) < size:
        if not (more := connection.recv(size - len(received), socket.MSG_WAITALL)):
            raise EOFError
        received += more
    return received


def _mapped(descriptor: int, size: int) -> memoryview:
    try:
        return memoryview(mmap.mmap(descriptor, size, _MAPPING, mmap.PROT_READ))
    finally:
        os.close(descriptor)
