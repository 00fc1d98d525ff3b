"""Takes a job through its lane's queue to a worker, and brings the answer back.

The pools of anyio, pebble and loky pickle a body whole, which doubles the time to take in a large one, and none of
them lets us measure the process that runs a given job.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from starlette.responses import Response

from statbook_kit.http.body import SMALL_BYTES, Body
from statbook_kit.http.job import Job
from statbook_kit.http.limits import Limits
from statbook_kit.http.pool.admission import Gate, Place
from statbook_kit.http.pool.fork_server import ForkServer
from statbook_kit.http.pool.remote import RemoteWorker
from statbook_kit.http.pool.watchdog import OutgrownError, Run, Watchdog
from statbook_kit.http.pool.wire import Order

_EXTRA_PLACES = 2  # in each lane beyond the workers, so that a short job can start beside long ones
_QUICK_WAITING = 512
_MEMORY_PER_BODY_BYTE = 16  # the usual peak of a fit. It only spaces out large bodies: the watchdog sets the limit


class Cores(NamedTuple):
    available: int
    workers: int  # how many processes start ready, which also sets the lanes' widths
    shared: int  # among the running jobs, for their independent steps


class Pool:
    """Two lanes, so that long jobs never keep quick ones waiting.

    A large body starts in the long lane. A small one starts in the quick lane, and has to move if it takes long.
    """

    def __init__(self, limits: Limits, cores: Cores, fork_server: ForkServer) -> None:
        self._limits = limits
        self._cores = cores
        self._fork_server = fork_server
        places, budget = cores.workers + _EXTRA_PLACES, limits.memory_budget_bytes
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

    @asynccontextmanager
    async def answer(self, job: Job, body: Body) -> AsyncIterator[Response]:
        """Send the response within the block: its memory is counted until then."""
        with Place() as lane, Place() as room:
            if body.complete:
                await lane.take(self._quick)
            else:
                await lane.take(self._long, _MEMORY_PER_BODY_BYTE * (body.declared or 0))
            try:
                response = await self._run(job, body, lane, room)
            except OutgrownError:
                room.leave()
                await lane.take(self._long)
                response = await self._run(job, body, lane, room)
            lane.leave()
            yield response

    async def _run(self, job: Job, body: Body, lane: Place, room: Place) -> Response:
        worker = await self._take_worker()
        run, response = Run(worker, body, lane), None
        self._watchdog.watch(run)
        try:
            body_bytes = await worker.fill_inbox(body)
            await worker.send(Order(job, body_bytes, self._idle_cores()))
            run.started = time.monotonic()
            reply = await worker.reply()
            if reply.size > SMALL_BYTES:
                await room.take(self._unsent, reply.size)
            response = await worker.answer(reply)
            return response
        except ConnectionError:
            raise run.take_cause() from None
        finally:
            self._watchdog.forget(run)
            if response and not run.stopped_by and not self._is_bloated(worker):
                self._idle.append(worker)
            else:
                worker.close()

    def _idle_cores(self) -> int:
        """For a job that is just starting."""
        return max(self._cores.shared // len(self._watchdog.runs), 1)

    async def _take_worker(self) -> RemoteWorker:
        while self._idle:
            if (worker := self._idle.pop()).is_alive():  # the last used, whose caches are warm
                return worker
            worker.close()
        return await self._new_worker()

    async def _new_worker(self) -> RemoteWorker:
        return RemoteWorker(*await asyncio.to_thread(self._fork_server.fork), self._limits)

    def _is_bloated(self, worker: RemoteWorker) -> bool:
        """What a job leaves behind would count against the next one."""
        most = self._limits.max_memory_bytes // 4
        return worker.memory > most and worker.measure() > most

    def _spare_memory(self, room: int) -> int:
        room -= self._unsent.capacity - self._unsent.free
        while self._idle and room < sum(worker.memory for worker in self._idle):
            self._idle.pop(0).close()
        return room
