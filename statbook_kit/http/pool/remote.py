"""A worker process, as the HTTP process sees it."""

import asyncio
import contextlib
import pickle
import socket
from typing import Any

import numpy as np
import psutil

from statbook_kit.http.pool.arrivals import Parcel
from statbook_kit.http.pool.wire import FIRST_READ_BYTES, HEAD, LastWords, framed
from statbook_kit.http.problems import Fault, FaultError

_PIECE_BYTES = 2**20


class RemoteWorker:
    """The connection to one worker. Its coroutines raise ConnectionError if the process has ended."""

    def __init__(self, pid: int, connection: socket.socket) -> None:
        self.pid = pid
        self.memory = 0  # what it held beyond `_inherited`, when it was last measured
        self.last_words: Exception | None = None  # the answer if it crashes now
        self._process = psutil.Process(pid)
        self._inherited = self._process.memory_info().rss  # shared with the fork server and the other workers
        self._connection = connection
        self._loop = asyncio.get_running_loop()
        self._is_watched = False  # the loop goes on watching the connection between jobs, which saves system calls
        self._readable: asyncio.Future[None] | None = None
        self._received = b""
        connection.setblocking(False)

    async def send(self, message: object, body: bytes | Parcel = b"") -> None:
        if isinstance(body, Parcel):
            data = framed(message)
            sent = socket.send_fds(self._connection, [data], [body.file.fileno()])
        else:
            data = framed(message, len(body)) + body
            sent = self._connection.send(data)  # the worker has read all that came before, so some of it fits
        if sent < len(data):
            await self._loop.sock_sendall(self._connection, memoryview(data)[sent:])

    async def reply(self) -> tuple[Any, int]:
        """Wait for the worker's message. Return it and the size of the `content` that follows it."""
        while len(self._received) < HEAD.size:
            await self._until_readable()
            self._received += self._receive_some()
        pickle_bytes, size = HEAD.unpack_from(self._received)
        message = pickle.loads((await self.content(HEAD.size + pickle_bytes))[HEAD.size :])
        if isinstance(message, LastWords):
            self.last_words = message.refusal
            return await self.reply()
        if isinstance(message, Fault):
            raise FaultError(message)
        return message, size

    async def content(self, size: int) -> bytes | memoryview:
        """Read that many bytes from the worker."""
        start, self._received = self._received[:size], self._received[size:]
        if (filled := len(start)) == size:
            return start
        buffer = np.empty(size, np.uint8).data
        buffer[:filled] = start
        while filled < size:
            await self._until_readable()  # which also gives other requests a turn
            with contextlib.suppress(BlockingIOError):
                if not (count := self._connection.recv_into(buffer[filled : filled + _PIECE_BYTES])):
                    raise ConnectionError("the worker has ended")
                filled += count
        return buffer

    def is_alive(self) -> bool:
        """Say whether an idle worker lives. Its connection has nothing to read unless it has closed."""
        try:
            return self._is_watched or not self._receive_some()
        except OSError:
            return False

    def measure(self) -> int:
        with contextlib.suppress(psutil.NoSuchProcess):
            if resident := self._process.memory_info().rss:  # one that has just ended keeps its last figure
                self.memory = resident - self._inherited
        return self.memory

    def kill(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process.kill()

    def close(self) -> None:
        self.kill()
        self._loop.remove_reader(self._connection.fileno())
        self._connection.close()

    def _receive_some(self) -> bytes:
        try:
            received = self._connection.recv(FIRST_READ_BYTES)
        except BlockingIOError:
            return b""
        if not received:
            raise ConnectionError("the worker has ended")
        return received

    def _until_readable(self) -> asyncio.Future[None]:
        if not self._is_watched:
            self._loop.add_reader(self._connection.fileno(), self._on_readable)
            self._is_watched = True
        self._readable = self._loop.create_future()
        return self._readable

    def _on_readable(self) -> None:
        if self._readable and not self._readable.done():
            self._readable.set_result(None)
        else:  # nobody wants it yet, and the loop would go on calling
            self._loop.remove_reader(self._connection.fileno())
            self._is_watched = False
