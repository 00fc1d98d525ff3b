"""The threads in which requests are parsed, computed and written, away from the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from starlette.responses import Response

from api_kit.admission import Gate
from api_kit.body import Body
from api_kit.limits import Limits
from core_kit.pace import time_limit

_SMALL_BODY_BYTES = 256 * 2**10
_SMALL_RUNNING, _SMALL_WAITING = 12, 512
_LARGE_RUNNING = 4
_MEMORY_PER_BODY_BYTE = 16  # the peak of a fit, as measured by benchmarks/load.py


class ComputePool:
    """Small and large requests have separate gates, so that large ones never keep small ones waiting."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._small = Gate(_SMALL_RUNNING, _SMALL_WAITING, limits.queue_seconds)
        self._large = Gate(limits.memory_budget_bytes, limits.max_queue, limits.queue_seconds)
        self._threads = ThreadPoolExecutor(_SMALL_RUNNING + _LARGE_RUNNING, thread_name_prefix="compute")

    async def run(self, compute: Callable[[], Response], body: Body | None) -> Response:
        """Wait for a place, read the body, and compute."""
        if body and (body.declared or 0) <= _SMALL_BODY_BYTES:
            await body.read(up_to=_SMALL_BODY_BYTES)
        gate, share = self._small, 1
        if body and max(body.declared or 0, body.received) > _SMALL_BODY_BYTES:
            gate, share = self._large, self._share_for(body.declared or self._limits.max_body_bytes)
        await gate.take(share)
        try:
            if body and gate is self._large:
                await body.read()
                spare = share - self._share_for(body.received)  # a chunked body's size is known only now
                gate.give_back(spare)
                share -= spare
            return await asyncio.get_running_loop().run_in_executor(self._threads, self._paced, compute)
        finally:
            gate.give_back(share)

    def _share_for(self, size: int) -> int:
        budget = self._large.capacity
        return min(max(size * _MEMORY_PER_BODY_BYTE, budget // _LARGE_RUNNING), budget)

    def _paced(self, compute: Callable[[], Response]) -> Response:
        with time_limit(self._limits.max_work_seconds):
            return compute()
