"""Using idle cores on steps that are independent, such as folds.

Threads within BLAS would change the last digits of an answer with the load. Threads across steps don't.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

Step = TypeVar("Step")
Result = TypeVar("Result")

_granted = ContextVar("granted", default=1)


@contextmanager
def granted(cores: int) -> Iterator[None]:
    """Within this block, `in_parallel` may use that many."""
    token = _granted.set(cores)
    try:
        yield
    finally:
        _granted.reset(token)


def in_parallel(compute: Callable[[Step], Result], steps: Iterable[Step]) -> Iterator[Result]:
    """As `map`, with only a step for each core under way at a time. It pays for steps that are long calls to LAPACK."""
    if (cores := _granted.get()) == 1:
        yield from map(compute, steps)
        return
    under_way = deque[Future[Result]]()
    with ThreadPoolExecutor(cores) as threads:
        for step in steps:
            context = copy_context()  # with the deadline, and numpy's handling of overflow
            context.run(_granted.set, 1)
            under_way.append(threads.submit(context.run, compute, step))
            if len(under_way) > cores:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
