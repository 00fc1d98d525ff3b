"""Who may compute now, who waits, and who is turned away."""

import asyncio
from collections import deque

from api_kit.problems import ProblemError


def busy() -> ProblemError:
    return ProblemError(503, "The service is busy with other requests. Try again in a few seconds.")


class Gate:
    """A budget that requests take shares of, in order of arrival, behind a short queue. Used on the event loop."""

    def __init__(self, capacity: int, most_waiting: int, wait_seconds: float) -> None:
        self.capacity = self.free = capacity
        self._most_waiting = most_waiting
        self._wait_seconds = wait_seconds
        self._waiting: deque[tuple[int, asyncio.Future[None]]] = deque()

    async def take(self, share: int) -> None:
        if not self._waiting and share <= self.free:
            self.free -= share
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
