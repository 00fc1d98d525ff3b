"""Refusing work that can't meet its deadline, from the measured pace of its first steps."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from statbook_kit.errors import InputError

Step = TypeVar("Step")

_SHORTEST_TRIAL_SECONDS = 1.0  # a pace measured over less is mostly noise
_MARGIN = 1.5  # later steps may be quicker, so a near miss is left to the deadline itself

_limit: ContextVar[tuple[float, float] | None] = ContextVar("limit", default=None)  # its start, and its seconds


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Within this block, `paced` loops refuse what they can't finish in time."""
    token = _limit.set((time.monotonic(), seconds))
    try:
        yield
    finally:
        _limit.reset(token)


def paced(steps: Iterable[Step], total: int, remedy: str, size: Callable[[Step], int] = lambda _: 1) -> Iterator[Step]:
    """Yield the steps, whose `size`s add up to `total`, and refuse to go on if their pace would miss the deadline.

    Outside a `time_limit`, nothing is refused.
    """
    limit, started, done = _limit.get(), time.monotonic(), 0
    for step in steps:
        if limit and done and (taken := time.monotonic() - started) > _SHORTEST_TRIAL_SECONDS:
            since, allowed = limit
            projected = started - since + taken * total / done
            if projected > _MARGIN * allowed:
                cause = f"At its measured pace this would take about {projected:,.0f} s, and the limit is {allowed:g} s"
                raise InputError(f"{cause} (STATBOOK_MAX_WORK_SECONDS). {remedy}", code="too_slow")
        yield step
        done += size(step)
