"""What the rank statistics share: each is a whole number from 0 to a largest value, and symmetric about the middle."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from statbook_kit.arrays import Floats
from tables_api.core.numerics.batches import by_shape
from tables_api.core.numerics.numbers import Numbers, pick

NO_RANKING_IS_RARE_ENOUGH = (
    "even the most extreme ranking of so few observations is likelier than that. "
    "Use a larger alpha, or more observations"
)
_STEP_SIZE = 1_000_000


def cumulative_shares(counts: Floats, largest: int) -> Floats:
    """Return P(U ≤ u), from the number of ways to get each u up to the middle."""
    cumulative = np.cumsum(counts)
    total = 2 * cumulative[-1] - (0 if largest % 2 else counts[-1])
    return cumulative / total


@dataclass(frozen=True)
class RankStatistic:
    """A `DiscreteLaw` whose parameters are the sizes of the samples."""

    largest_of: Callable[..., Numbers]
    lower_half: Callable[..., Floats]  # P(U ≤ u) for u from 0 to the middle

    def largest(self, **sizes: Numbers) -> Numbers:
        return self.largest_of(**sizes)

    def tail(self, x: Numbers, upper: bool, **sizes: Numbers) -> tuple[Numbers, Numbers]:
        largest = self.largest(**sizes)
        u = largest - x if upper else x
        past_middle = 2 * u > largest
        smaller = self._at_most(pick(past_middle, largest - u - 1, u), sizes)
        with np.errstate(divide="ignore"):
            return pick(past_middle, 1 - smaller, smaller), pick(past_middle, np.log1p(-smaller), np.log(smaller))

    def innermost(self, share: Numbers, upper: bool, **sizes: Numbers) -> Numbers:
        count = self._look_up(lambda half, share: np.searchsorted(half, share, side="right"), share, sizes)
        lower = pick(count > 0, count - 1, np.nan)
        return self.largest(**sizes) - lower if upper else lower

    def _at_most(self, u: Numbers, sizes: dict[str, Numbers]) -> Numbers:
        return self._look_up(lambda half, u: half[u.astype(int)] * (u >= 0), u, sizes)

    def _look_up(self, read: Callable[[Floats, Floats], Any], values: Numbers, sizes: dict[str, Numbers]) -> Numbers:
        def compute(*arguments: Any) -> Floats:
            *sizes, values = arguments
            return read(self.lower_half(*sorted(map(int, sizes))), values)

        return by_shape(compute, list(sizes.values()), [values], _STEP_SIZE)
