"""Long computations announce their cost before they start, so that a caller can refuse them."""

from collections.abc import Callable
from contextvars import ContextVar

# Called with the estimated seconds of the next step and what would shorten it; it raises to refuse.
meter: ContextVar[Callable[[float, str], None] | None] = ContextVar("meter", default=None)


def announce(seconds: float, remedy: str) -> None:
    if listener := meter.get():
        listener(seconds, remedy)
