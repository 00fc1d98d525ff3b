"""Using idle cores on steps that are independent, such as folds.

Threads within BLAS would change the last digits of an answer with the load. Threads across steps don't.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Step = TypeVar("Step")
Result = TypeVar("Result")

_granted = ContextVar("granted", default=1)
_blas_setting = Lock()


@contextmanager
def granted(cores: int) -> Iterator[None]:
    """Within this block, `in_parallel` may use that many cores."""
    token = _granted.set(cores)
    try:
        yield
    finally:
        _granted.reset(token)


@contextmanager
def in_place_of_blas_threads() -> Iterator[None]:
    """Within this block, the threads that BLAS would have used are granted to `in_parallel`.

    numpy and scipy each bring a BLAS, whose idle threads spin. Work that alternates between them makes the two fight.
    """
    with ExitStack() as changes:
        with _blas_setting:  # or two callers could each take the other's 1 for the setting to go back to
            threads = max((library.num_threads for library in _blas().lib_controllers), default=1)
            if threads > 1:
                changes.enter_context(_blas().limit(limits=1))
                changes.enter_context(granted(threads))
        yield


def in_parallel(compute: Callable[[Step], Result], steps: Iterable[Step]) -> Iterator[Result]:
    """Work as `map` does, with one step under way on each core. That pays for steps that are long calls to LAPACK."""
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


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
