"""Receiving a request's body within the limits on size and time."""

import asyncio
import contextlib
import time

from starlette.types import Receive

from statbook_kit.http.limits import SLOWEST_BYTES_PER_SECOND, SMALL_BYTES, Limits
from statbook_kit.http.problems import ProblemError

_LINGER_SECONDS = 5


class Body:
    """The body of one request, which is read a chunk at a time until it is `complete`."""

    def __init__(self, receive: Receive, limits: Limits, complete: bool = False) -> None:
        self._receive = receive
        self._limits = limits
        self._seconds_left = limits.stall_seconds
        self.size = 0  # of what has arrived
        self.complete = complete
        self._start: bytes | None = None

    async def start(self) -> bytes:
        """Return the first chunks, which are the whole body if it is small. They are read only once."""
        if self._start is None:
            chunks = []
            while not self.complete and self.size <= SMALL_BYTES:
                chunks.append(await self.next_chunk())
            self._start = b"".join(chunks)
        return self._start

    async def next_chunk(self) -> bytes:
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._seconds_left):
                chunk = await self._receive_chunk()
        except TimeoutError:
            self.complete = True
            raise ProblemError(408, "The body stopped arriving, or came too slowly. Send it again.") from None
        # Each byte buys a little time, so a trickle runs out as a stall does.
        gained = len(chunk) / SLOWEST_BYTES_PER_SECOND - (time.monotonic() - started)
        self._seconds_left = min(self._seconds_left + gained, self._limits.stall_seconds)
        self.size += len(chunk)
        self.check_size(self.size)
        return chunk

    def check_size(self, size: int) -> None:
        if size > (most := self._limits.max_body_bytes):
            limit = f"The body is larger than the limit of {most:,} bytes (STATBOOK_MAX_BODY_BYTES)."
            raise ProblemError(413, f"{limit} Send fewer values at a time or, for a fit, moments (blocks).")

    async def discard_rest(self) -> None:
        """Read on for a while, since closing on a client that is still sending would cost it our answer."""
        with contextlib.suppress(TimeoutError, ProblemError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while not self.complete:
                    await self._receive_chunk()

    async def client_leaves(self) -> None:
        """Return when the client has closed its connection. Call it only once the body is complete."""
        while (await self._receive())["type"] != "http.disconnect":
            pass

    async def _receive_chunk(self) -> bytes:
        message = await self._receive()
        self.complete = not message.get("more_body", False)
        if message["type"] == "http.disconnect":
            raise ProblemError(400, "The connection closed before the body was complete.")
        return message.get("body", b"")
