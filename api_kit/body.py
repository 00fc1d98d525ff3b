"""Receiving a request's body within the limits on size and time."""

import asyncio
import contextlib
import time

import numpy as np
from starlette.requests import Request
from starlette.types import Receive, Send

from api_kit.limits import Limits
from api_kit.problems import ProblemError

_SLOWEST_BYTES_PER_SECOND = 50_000
_LINGER_SECONDS = 5
_EMPTY = memoryview(bytearray())


class Body:
    """A body that is read in steps, so that a large one can wait for its turn unread."""

    def __init__(self, request: Request, limits: Limits) -> None:
        self._receive: Receive = request.receive
        self._limits = limits
        self.headers = request.headers
        self._buffer = _EMPTY
        length = self.headers.get("content-length", "")
        self.declared = int(length) if length.isdecimal() else None
        self.received = 0
        self.complete = False

    def check_length(self) -> None:
        self._check_size(self.declared or 0)

    async def read(self, up_to: float = float("inf")) -> None:
        """Read to the end, or until more than `up_to` bytes have come."""
        patience = self._limits.stall_seconds
        deadline = time.monotonic() + patience
        while not self.complete and self.received <= up_to:
            try:
                async with asyncio.timeout(deadline - time.monotonic()):
                    chunk = await self._next_chunk()
            except TimeoutError:
                self.complete = True
                raise ProblemError(408, "The body stopped arriving, or came too slowly. Send it again.") from None
            # Each byte buys a little time, so a trickle runs out as a stall does.
            deadline = min(deadline + len(chunk) / _SLOWEST_BYTES_PER_SECOND, time.monotonic() + patience)
            self._append(chunk)

    def take(self) -> memoryview:
        buffer, self._buffer = self._buffer, _EMPTY
        return buffer[: self.received]

    async def discard_rest(self, send: Send) -> None:
        """End a response once the client has finished sending. Closing sooner would reset it before it reads ours."""
        self._buffer = _EMPTY
        with contextlib.suppress(TimeoutError, ProblemError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while not self.complete:
                    await self._next_chunk()
        await send({"type": "http.response.body"})

    def _append(self, chunk: bytes) -> None:
        start, self.received = self.received, self.received + len(chunk)
        self._check_size(self.received)
        if self.received > len(self._buffer):
            # numpy asks for huge pages, which makes a large body twice as quick to take in as joined chunks.
            larger = np.empty(max(self.declared or 4 * self.received, self.received), np.uint8).data
            larger[:start], self._buffer = self._buffer[:start], larger
        self._buffer[start : self.received] = chunk

    async def _next_chunk(self) -> bytes:
        message = await self._receive()
        self.complete = not message.get("more_body", False)
        if message["type"] == "http.disconnect":
            raise ProblemError(400, "The connection closed before the body was complete.")
        return message.get("body", b"")

    def _check_size(self, size: int) -> None:
        if size > (most := self._limits.max_body_bytes):
            limit = f"The body is larger than the limit of {most:,} bytes (STATBOOK_MAX_BODY_BYTES)."
            raise ProblemError(413, f"{limit} Send fewer values at a time or, for a fit, moments (blocks).")
