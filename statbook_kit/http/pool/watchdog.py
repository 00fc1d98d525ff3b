"""Measures the jobs that are running, and stops those that pass a limit or whose clients have left."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from statbook_kit.http.body import Body
from statbook_kit.http.job import ASK_FOR_LESS, out_of_memory
from statbook_kit.http.limits import Limits
from statbook_kit.http.pool.admission import Gate, Place, busy
from statbook_kit.http.pool.remote import RemoteWorker
from statbook_kit.http.problems import Fault, FaultError, ProblemError

_ROUND_SECONDS = 0.02
_QUICK_SECONDS = 1
_SHARED_HEADROOM = 9 / 8  # so that small jobs beside it don't take the place of one that is within its own limit
_LITTLE_BYTES = 50_000_000  # a job that held less is not why the system ran out of memory
_DIED = Fault("WorkerDied", [], "The process that was computing this request died.")
_KILLED = "The system stopped the process that was computing this request"


class OutgrownError(Exception):
    """A job was stopped because it is no quick one, and the long lane is full."""


@dataclass(eq=False)
class Run:
    """A job in a worker."""

    worker: RemoteWorker
    body: Body
    place: Place
    started: float
    crowded_seconds: float = field(default=0, init=False)  # with more jobs than cores
    stopped_by: Exception | None = field(default=None, init=False)
    listener: asyncio.Task[None] | None = field(default=None, init=False)

    def stop(self, cause: Exception) -> None:
        self.stopped_by = self.stopped_by or cause
        self.worker.kill()

    def take_cause(self) -> Exception:
        """Return why the job was stopped, and forget it: a raised exception that we kept would hold on to answers."""
        cause, self.stopped_by = self.stopped_by, None
        assert cause
        return cause


class Watchdog:
    """Looks at every running job in each round, for as long as there is one."""

    def __init__(self, limits: Limits, cores: int, long_lane: Gate, spare_memory: Callable[[int], int]) -> None:
        """`spare_memory(room)` frees what it can until the rest of the pool fits in `room`, and says what is left."""
        self.runs: set[Run] = set()
        self._limits = limits
        self._cores = cores
        self._long_lane = long_lane
        self._spare_memory = spare_memory
        self._rounds: asyncio.Task[None] | None = None

    def watch(self, worker: RemoteWorker, body: Body, place: Place) -> Run:
        self.runs.add(run := Run(worker, body, place, time.monotonic()))
        if not self._rounds or self._rounds.done():
            self._rounds = asyncio.create_task(self._make_rounds())
        return run

    def forget(self, run: Run) -> None:
        self.runs.remove(run)
        if run.listener:
            run.listener.cancel()

    def note_death(self, run: Run, was_killed: bool) -> None:
        """Give a cause to a job whose worker ended although we did not stop it."""
        if not was_killed:
            run.stop(run.worker.last_words or FaultError(_DIED))
            return
        logging.getLogger("statbook").warning(
            "The system killed a worker. If it ran out of memory, lower STATBOOK_MAX_MEMORY_BYTES."
        )
        if run.worker.memory > _LITTLE_BYTES > sum(other.worker.memory for other in self.runs - {run}):
            cause = f"{_KILLED}, most likely because it needs more memory than the machine or container has."
            run.stop(ProblemError(422, f"{cause} {ASK_FOR_LESS}", code="too_large"))
        else:
            run.stop(ProblemError(503, f"{_KILLED}, perhaps because memory was short. Try again in a few seconds."))

    async def _make_rounds(self) -> None:
        while self.runs:
            await asyncio.sleep(_ROUND_SECONDS)
            for run in self._unstopped():
                self._check(run)
            self._check_shared_memory()

    def _check(self, run: Run) -> None:
        seconds = time.monotonic() - run.started
        if len(self.runs) > self._cores:
            run.crowded_seconds += _ROUND_SECONDS
        if seconds > _ROUND_SECONDS and not run.listener:
            run.listener = asyncio.create_task(_stop_when_the_client_leaves(run))
        if run.worker.measure() > self._limits.max_memory_bytes:
            run.stop(out_of_memory(self._limits))
        elif seconds > self._limits.max_work_seconds:
            run.stop(self._out_of_time(run))
        elif seconds > _QUICK_SECONDS and not run.place.move_to(self._long_lane):
            run.stop(OutgrownError())

    def _out_of_time(self, run: Run) -> ProblemError:
        allowed = self._limits.max_work_seconds
        if run.crowded_seconds > allowed / 4:  # it might finish if it had a core to itself
            return busy()
        limit = f"the limit of {allowed:g} s (STATBOOK_MAX_WORK_SECONDS)"
        advice = "Ask for fewer rows, features, folds or settings."
        return ProblemError(422, f"The work was stopped at {limit}. {advice}", code="too_slow")

    def _check_shared_memory(self) -> None:
        runs = self._unstopped()
        room = int(_SHARED_HEADROOM * self._limits.max_memory_bytes) - sum(run.worker.memory for run in runs)
        room = self._spare_memory(room)
        for run in sorted(runs, key=lambda run: run.worker.memory, reverse=True):
            if room < 0:
                run.stop(busy())
                room += run.worker.memory

    def _unstopped(self) -> list[Run]:
        return [run for run in self.runs if not run.stopped_by]


async def _stop_when_the_client_leaves(run: Run) -> None:
    await run.body.client_leaves()
    run.stop(ProblemError(400, "The connection closed before the answer was ready."))
