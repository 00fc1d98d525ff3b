"""Long computations announce their cost before they start, so that a caller can refuse them."""

from collections.abc import Callable
from contextvars import ContextVar

# Where memory would run out before time does, it is priced as time: a minute buys half a gigabyte of doubles.
SECONDS_PER_CELL_HELD = 1e-6

# Called with the estimated seconds of the next step and what would shorten it; it raises to refuse.
meter: ContextVar[Callable[[float, str], None] | None] = ContextVar("meter", default=None)


def announce(seconds: float, remedy: str) -> None:
    if listener := meter.get():
        listener(seconds, remedy)
