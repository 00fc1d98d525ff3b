"""What the rank statistics share: each is a whole number from 0 to a largest value, and symmetric about the middle."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tables_api.core.distributions.family import Family, Tail
from tables_api.core.log_f import Floats
from tables_api.core.numerics.batches import by_shape
from tables_api.core.parameters import Number
from tables_api.core.tails import Numbers

_STEP_SIZE = 1_000_000


def cumulative_shares(counts: Floats, largest: int) -> Floats:
    """P(U ≤ u), from the number of ways to get each u up to the middle."""
    cumulative = np.cumsum(counts)
    total = 2 * cumulative[-1] - (0 if largest % 2 else counts[-1])
    return cumulative / total


@dataclass(frozen=True)
class RankStatistic:
    """Both functions take the sample sizes."""

    largest: Callable[..., Numbers]
    lower_half: Callable[..., Floats]  # P(U ≤ u) for u from 0 to the middle

    def family(self, name: str, label: str, sizes: tuple[Number, ...], largest: str, example: float) -> Family:
        return Family(
            name=name,
            label=label,
            parameters=sizes,
            tails=("two-sided", "lower", "upper"),
            example_statistic=example,
            probability=self.probability,
            quantile=self.quantile,
            discrete=True,
            why_no_quantile="even the most extreme ranking of so few observations is likelier than that. "
            "Use a larger alpha, or more observations",
            possible=lambda u, **sizes: (u >= 0) & (u <= self.largest(**sizes)) & (u == np.floor(u)),
            why_impossible=f"with no ties it is a whole number from 0 to {largest}",
        )

    def probability(self, u: Numbers, tail: Tail, **sizes: Numbers) -> tuple[Numbers, Numbers]:
        largest = self.largest(**sizes)
        if tail == "two-sided":
            p = np.minimum(2 * self._at_most(np.minimum(u, largest - u), sizes), 1)
            return p, np.log(p)
        u = u if tail == "lower" else largest - u
        past_middle = 2 * u > largest
        smaller = self._at_most(np.where(past_middle, largest - u - 1, u), sizes)
        with np.errstate(divide="ignore"):
            p, log_p = np.where(past_middle, (1 - smaller, np.log1p(-smaller)), (smaller, np.log(smaller)))
        return p, log_p

    def quantile(self, level: Numbers, tail: Tail, **sizes: Numbers) -> tuple[Numbers, Numbers]:
        """The lower value is the largest u whose tail is within the level, and NaN if there is none."""
        share = (level / 2 if tail == "two-sided" else level) * (1 + 1e-15)  # 0.15/3 rounds to less than 1/20
        count = self._look_up(lambda half, share: np.searchsorted(half, share, side="right"), share, sizes)
        lower = np.where(count > 0, count - 1, np.nan)[()]
        if tail == "lower":
            return lower, None
        return self.largest(**sizes) - lower, lower if tail == "two-sided" else None

    def _at_most(self, u: Numbers, sizes: dict[str, Numbers]) -> Numbers:
        return self._look_up(lambda half, u: half[u.astype(int)] * (u >= 0), u, sizes)

    def _look_up(self, read: Callable[[Floats, Floats], Any], values: Numbers, sizes: dict[str, Numbers]) -> Numbers:
        def compute(*arguments: Any) -> Floats:
            *sizes, values = arguments
            return read(self.lower_half(*sorted(map(int, sizes))), values)

        return by_shape(compute, list(sizes.values()), [values], _STEP_SIZE)
