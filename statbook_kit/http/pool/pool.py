"""Takes a job through its lane's queue to a worker, and brings the answer back.

The pools of anyio, pebble and loky pickle a body whole, which doubles the time to take in a large one, and none of
them lets us measure the process that runs a given job.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import NamedTuple

from statbook_kit.http.body import Body
from statbook_kit.http.job import Answer, Job
from statbook_kit.http.limits import SMALL_BYTES, Limits
from statbook_kit.http.pool.admission import Gate, Place
from statbook_kit.http.pool.arrivals import Arrivals, Parcel
from statbook_kit.http.pool.fork_server import ForkServer
from statbook_kit.http.pool.remote import RemoteWorker
from statbook_kit.http.pool.watchdog import OutgrownError, Run, Watchdog
from statbook_kit.http.pool.wire import as_order

_EXTRA_PLACES = 2  # in each lane beyond the workers, so that a short job can start beside long ones
_QUICK_WAITING = 512
_MEMORY_PER_BODY_BYTE = 16  # the usual peak of a fit. It only spaces out large bodies: the watchdog sets the limit
_ARRIVALS_PART = 3  # bodies that no worker has yet may take this part of the memory budget


class Cores(NamedTuple):
    available: int
    workers: int  # how many processes start ready, which also sets the lanes' widths
    shared: int  # among the running jobs, for their independent steps


class Pool:
    """Workers behind two lanes, so that long jobs never keep quick ones waiting.

    A job asks for a place only once its whole body is here. A large body starts in the long lane. A small one starts in
    the quick lane, and has to move if it takes long.
    """

    def __init__(self, limits: Limits, cores: Cores, fork_server: ForkServer) -> None:
        self._limits = limits
        self._cores = cores
        self._fork_server = fork_server
        places, budget = cores.workers + _EXTRA_PLACES, limits.memory_budget_bytes
        self._arrivals = Arrivals(max(budget // _ARRIVALS_PART, limits.max_body_bytes))
        self._quick = Gate(places, _QUICK_WAITING, limits.queue_seconds)
        self._long = Gate(budget, limits.max_queue, limits.queue_seconds, least_share=max(budget // places, 1))
        self._unsent = Gate(limits.max_answer_bytes, _QUICK_WAITING, limits.queue_seconds)
        self._idle: list[RemoteWorker] = []
        self._watchdog = Watchdog(limits, cores.available, self._long, self._spare_memory)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """The workers are ready on entry, and gone on exit."""
        try:
            self._idle = [await self._new_worker() for _ in range(self._cores.workers)]
            yield
        finally:
            self._fork_server.close()

    async def serve(self, job: Job, body: Body, deliver: Callable[[Answer], Awaitable[None]]) -> None:
        """Read the body, compute the answer, and count its memory until `deliver` has returned."""
        start = await body.start()
        with Place() as room:
            if body.size <= SMALL_BYTES:
                answer = await self._answer_small(job, body, start, room)
            else:
                answer = await self._answer_large(job, body, start, room)
            await deliver(answer)

    async def _answer_small(self, job: Job, body: Body, content: bytes, room: Place) -> Answer:
        with Place() as lane:
            if not lane.move_to(self._quick):
                await lane.take(self._quick)
            try:
                return await self._run(job, body, content, lane, room)
            except OutgrownError:
                room.leave()
                await lane.take(self._long)
                return await self._run(job, body, content, lane, room)

    async def _answer_large(self, job: Job, body: Body, start: bytes, room: Place) -> Answer:
        parcel = await self._arrivals.receive(start, body)
        try:
            with Place() as lane:
                await lane.take(self._long, _MEMORY_PER_BODY_BYTE * parcel.size)
                self._arrivals.hand_over(parcel)
                return await self._run(job, body, parcel, lane, room)
        finally:
            self._arrivals.discard(parcel)

    async def _run(self, job: Job, body: Body, content: bytes | Parcel, lane: Place, room: Place) -> Answer:
        worker = self._idle_worker() or await self._new_worker()
        run, answer = self._watchdog.watch(worker, body, lane), None
        try:
            await worker.send(as_order(job, body.size, self._idle_cores()), content)
            (status, headers), size = await worker.reply()
            if size > SMALL_BYTES:
                await room.take(self._unsent, size)
            answer = Answer(status, headers, await worker.content(size))
            return answer
        except ConnectionError:
            raise await self._cause_of_end(run) from None
        finally:
            self._watchdog.forget(run)
            if answer and not run.stopped_by and not self._is_bloated(worker):
                self._idle.append(worker)
            else:
                worker.close()

    async def _cause_of_end(self, run: Run) -> Exception:
        if not run.stopped_by:
            self._watchdog.note_death(run, await asyncio.to_thread(self._fork_server.was_killed, run.worker.pid))
        return run.take_cause()

    def _idle_cores(self) -> int:
        """Return the share of the cores for a job that is just starting."""
        return max(self._cores.shared // len(self._watchdog.runs), 1)

    def _idle_worker(self) -> RemoteWorker | None:
        while self._idle:
            if (worker := self._idle.pop()).is_alive():  # the last used, whose caches are warm
                return worker
            worker.close()
        return None

    async def _new_worker(self) -> RemoteWorker:
        worker = RemoteWorker(*await asyncio.to_thread(self._fork_server.fork))
        await worker.send(self._limits)
        await worker.reply()
        return worker

    def _is_bloated(self, worker: RemoteWorker) -> bool:
        """Say whether a job has left behind so much memory that it would count against the next one."""
        most = self._limits.max_memory_bytes // 4
        return worker.memory > most and worker.measure() > most

    def _spare_memory(self, room: int) -> int:
        room -= self._unsent.capacity - self._unsent.free + self._arrivals.held_bytes
        while self._idle and room < sum(worker.memory for worker in self._idle):
            self._idle.pop(0).close()
        return room
