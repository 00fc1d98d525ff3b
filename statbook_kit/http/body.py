"""Receiving a request's body within the limits on size and time."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator

from starlette.types import Receive

from statbook_kit.http.limits import SLOWEST_BYTES_PER_SECOND, Limits
from statbook_kit.http.problems import ProblemError

SMALL_BYTES = 256 * 2**10
_LINGER_SECONDS = 5


class Body:
    """A small body is read at once and kept. A large one waits for its turn unread, and then passes through."""

    def __init__(self, receive: Receive, limits: Limits, declared: int | None, complete: bool = False) -> None:
        self._receive = receive
        self._limits = limits
        self._received = 0
        self.declared = declared  # None if it comes in chunks
        self.complete = complete
        self.start = b""

    async def read_start(self) -> None:
        """Afterwards a small body is `complete`, with all of it in `start`."""
        self._check_size(self.declared or 0)
        if not self.complete and (self.declared or 0) <= SMALL_BYTES:
            self.start = b"".join([chunk async for chunk in self.chunks(up_to=SMALL_BYTES)])

    async def chunks(self, up_to: float = float("inf")) -> AsyncIterator[bytes]:
        """What has not been read yet, to the end or until more than `up_to` bytes have come."""
        patience = self._limits.stall_seconds
        deadline = time.monotonic() + patience
        while not self.complete and self._received <= up_to:
            try:
                async with asyncio.timeout(deadline - time.monotonic()):
                    chunk = await self._next_chunk()
            except TimeoutError:
                self.complete = True
                raise ProblemError(408, "The body stopped arriving, or came too slowly. Send it again.") from None
            # Each byte buys a little time, so a trickle runs out as a stall does.
            deadline = min(deadline + len(chunk) / SLOWEST_BYTES_PER_SECOND, time.monotonic() + patience)
            self._received += len(chunk)
            self._check_size(self._received)
            if chunk:
                yield chunk

    async def discard_rest(self) -> None:
        """Closing while the client still sends would reset it before it reads our answer."""
        with contextlib.suppress(TimeoutError, ProblemError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while not self.complete:
                    await self._next_chunk()

    async def client_leaves(self) -> None:
        """Returns when it does. Only for a complete body."""
        while (await self._receive())["type"] != "http.disconnect":
            pass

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
