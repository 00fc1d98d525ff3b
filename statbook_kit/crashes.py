"""Refusing an input on which a compiled parser crashes, although nothing of the process is left to refuse it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from statbook_kit.errors import InputError

# A worker sets this, to tell the HTTP process what to answer if the worker dies, or None to take that back.
leave_last_words = ContextVar[Callable[[InputError | None], None]]("leave_last_words", default=lambda _: None)


@contextmanager
def a_crash_means(refusal: InputError) -> Iterator[None]:
    leave_last_words.get()(refusal)
    try:
        yield
    finally:
        leave_last_words.get()(None)
