"""A worker process, as the HTTP process sees it."""

import asyncio
import contextlib
import pickle
import socket

import numpy as np
import psutil
from starlette.responses import Response

from statbook_kit.http.body import Body
from statbook_kit.http.limits import Limits
from statbook_kit.http.pool.wire import LENGTH_BYTES, Order, Reply, pickled
from statbook_kit.http.problems import Fault, FaultError

_PIECE_BYTES = 2**20


class RemoteWorker:
    """Its coroutines raise ConnectionError if the process has ended."""

    def __init__(self, pid: int, connection: socket.socket, inbox: int, limits: Limits) -> None:
        self._process = psutil.Process(pid)
        self._inherited = self._process.memory_info().rss  # shared with the fork server and the other workers
        self._connection = connection
        self._inbox = open(inbox, "wb")  # noqa: SIM115  (open for as long as the worker lives)
        self.memory = 0  # what it held beyond that, when last measured
        connection.sendall(pickled(limits))
        connection.setblocking(False)

    async def fill_inbox(self, body: Body) -> int:
        """Returns the body's size."""
        size = self._write(body.start, 0)
        async for chunk in body.chunks():
            size = self._write(chunk, size)
        return size

    async def send(self, order: Order) -> None:
        await asyncio.get_running_loop().sock_sendall(self._connection, pickled(order))

    async def reply(self) -> Reply:
        length = int.from_bytes(await self._read(LENGTH_BYTES))
        reply = pickle.loads(await self._read(length))
        if isinstance(reply, Fault):
            raise FaultError(reply)
        return reply

    async def answer(self, reply: Reply) -> Response:
        response = Response(await self._read(reply.size), reply.status)
        response.raw_headers = reply.headers
        return response

    def is_alive(self) -> bool:
        """For an idle worker, whose connection has nothing to read unless it has closed."""
        try:
            self._connection.recv(1)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def measure(self) -> int:
        with contextlib.suppress(psutil.NoSuchProcess):
            self.memory = self._process.memory_info().rss - self._inherited
        return self.memory

    def kill(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process.kill()

    def close(self) -> None:
        self.kill()
        self._connection.close()
        self._inbox.close()

    def _write(self, chunk: bytes, at: int) -> int:
        self._inbox.seek(at)
        self._inbox.write(chunk)
        self._inbox.flush()
        return at + len(chunk)

    async def _read(self, size: int) -> memoryview:
        buffer, filled = np.empty(size, np.uint8).data, 0
        with contextlib.suppress(BlockingIOError):  # what is already there needs no turn of the event loop
            filled = self._connection.recv_into(buffer[:_PIECE_BYTES])
        while filled < size:
            await asyncio.sleep(0)  # a read that finds data gives no other request a turn
            piece = buffer[filled : filled + _PIECE_BYTES]
            if not (count := await asyncio.get_running_loop().sock_recv_into(self._connection, piece)):
                raise ConnectionError("the worker has ended")
            filled += count
        return buffer
