"""Who may compute now, who waits, and who is turned away."""

import asyncio
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from api_kit.limits import Limits
from api_kit.problems import ProblemError

_LONG_JOB_SECONDS = 1.0
_LONG_JOBS_RUNNING, _LONG_JOBS_WAITING = 2, 4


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


class LongJobs:
    """Refuses work that would take too long, and lets few long jobs run at once. Used in the compute threads."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._admitted = threading.Semaphore(_LONG_JOBS_RUNNING + _LONG_JOBS_WAITING)
        self._running = threading.Semaphore(_LONG_JOBS_RUNNING)

    @contextmanager
    def job(self) -> Iterator["Job"]:
        job = Job(self._limits, [(self._admitted, 0), (self._running, self._limits.queue_seconds)])
        try:
            yield job
        finally:
            for semaphore in job.held:
                semaphore.release()


class Job:
    """One request's running total of estimated work."""

    def __init__(self, limits: Limits, places: list[tuple[threading.Semaphore, float]]) -> None:
        self._limits = limits
        self._places = places
        self._seconds = 0.0
        self.held: list[threading.Semaphore] = []

    def charge(self, seconds: float, remedy: str) -> None:
        self._seconds += seconds
        if self._seconds > (most := self._limits.max_work_seconds):
            detail = f"This would take about {self._seconds:,.0f} s, and the limit is {most:g} s"
            raise ProblemError(422, f"{detail} (STATBOOK_MAX_WORK_SECONDS). {remedy}")
        if self._seconds > _LONG_JOB_SECONDS and not self.held:
            for semaphore, patience in self._places:
                if not semaphore.acquire(timeout=patience):
                    raise busy()
                self.held.append(semaphore)
