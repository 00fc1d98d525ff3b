"""Who may compute now, who waits, and who is turned away."""

import asyncio
from collections import deque
from typing import Self

from statbook_kit.http.problems import ProblemError


def busy() -> ProblemError:
    return ProblemError(503, "The service is busy with other requests. Try again in a few seconds.")


class Gate:
    """A budget that requests on the event loop take shares of, in order of arrival, behind a short queue."""

    def __init__(self, capacity: int, most_waiting: int, wait_seconds: float, least_share: int = 1) -> None:
        self.capacity = self.free = capacity
        self.least_share = least_share
        self._most_waiting = most_waiting
        self._wait_seconds = wait_seconds
        self._waiting: deque[tuple[int, asyncio.Future[None]]] = deque()

    def take_now(self, share: int) -> bool:
        if self._waiting or share > self.free:
            return False
        self.free -= share
        return True

    async def take(self, share: int) -> None:
        if self.take_now(share):
            return
        if len(self._waiting) >= self._most_waiting:
            raise busy()
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append((share, turn))
        try:
            await asyncio.wait([turn], timeout=self._wait_seconds)
            if not turn.done():
                raise busy()
        except BaseException:
            if not turn.done():
                self._waiting.remove((share, turn))
            self.give_back(share if turn.done() else 0)  # those behind may fit now
            raise

    def give_back(self, share: int) -> None:
        self.free += share
        while self._waiting and self._waiting[0][0] <= self.free:
            share, turn = self._waiting.popleft()
            self.free -= share
            turn.set_result(None)


class Place:
    """A request's share of at most one gate, which it gives back at the end of a `with` block."""

    def __init__(self) -> None:
        self._gate: Gate | None = None
        self._share = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.leave()

    async def take(self, gate: Gate, wanted: int = 0) -> None:
        """Wait for a share of the gate. A request that wants more than the gate has takes all of it."""
        self.leave()
        share = min(max(wanted, gate.least_share), gate.capacity)
        await gate.take(share)
        self._gate, self._share = gate, share

    def move_to(self, gate: Gate) -> bool:
        """Take the least share of a gate if that needs no waiting, and say whether the request is there now."""
        if gate is not self._gate and gate.take_now(gate.least_share):
            self.leave()
            self._gate, self._share = gate, gate.least_share
        return gate is self._gate

    def leave(self) -> None:
        if self._gate:
            self._gate.give_back(self._share)
        self._gate = None
