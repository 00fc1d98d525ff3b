"""The one rule for every statistic that is a whole number: the rank sums, and the binomial and Poisson counts.

The lower critical value is the largest x with P(X ≤ x) within the tail's share of the level, and the upper one is the
smallest x with P(X ≥ x) within it. Both themselves reject. A p-value includes the statistic's own probability.
"""

import math
from typing import Any, Protocol

from tables_api.core.distributions.answers import CriticalValue, Tail
from tables_api.core.distributions.family import Family, sides, twice_the_smaller
from tables_api.core.distributions.wording import Explanation, Wording, chance_or_doubled_tail, rejects_when
from tables_api.core.numerics.numbers import Numbers, is_whole

_ROUNDING = 1 + 1e-13  # a tail that is exactly at the level rejects, though 0.15/3 rounds to less than 1/20


class DiscreteLaw(Protocol):
    """Each method also gets the family's parameters by name. It speaks of the upper tail, or else of the lower."""

    def largest(self, **parameters: Numbers) -> Numbers: ...

    def tail(self, x: Numbers, upper: bool, **parameters: Numbers) -> tuple[Numbers, Numbers]:
        """Return P(X ≥ x) or P(X ≤ x), and its logarithm."""

    def innermost(self, share: Numbers, upper: bool, **parameters: Numbers) -> Numbers:
        """Return the x nearest to the middle whose tail is at most `share`, or NaN if there is none."""


def discrete_family(law: DiscreteLaw, **declared: Any) -> Family:
    def probability(x: Numbers, tail: Tail, /, **parameters: Numbers) -> tuple[Numbers, Numbers]:
        if tail != "two-sided":
            return law.tail(x, tail == "upper", **parameters)
        return twice_the_smaller(law.tail(x, False, **parameters), law.tail(x, True, **parameters))

    def quantile(level: Numbers, tail: Tail, **parameters: Numbers) -> tuple[Numbers, Numbers]:
        share = level / sides(tail) * _ROUNDING
        value = law.innermost(share, tail != "lower", **parameters)
        return value, law.innermost(share, False, **parameters) if tail == "two-sided" else None

    return Family(
        tails=("two-sided", "lower", "upper"),
        probability=probability,
        quantile=quantile,
        possible=lambda x, tail, **parameters: (x >= 0) & (x <= law.largest(**parameters)) & is_whole(x),
        wording=Wording(_rejection, chance_or_doubled_tail),
        discrete=True,
        **declared,
    )


def _rejection(found: CriticalValue, level: float, parameters: dict[str, Any]) -> Explanation:
    ends = {"less": found.value} if found.tail == "lower" else {"less": found.lower, "more": found.value}
    existing = {side: f"{end:.0f}" for side, end in ends.items() if end is not None and not math.isnan(end)}
    text = rejects_when(found, level, ", or ".join(f"{end} or {side}" for side, end in existing.items()))
    if found.tail == "two-sided" and len(existing) == 1:
        text += f" No {'low' if 'more' in existing else 'high'} value is rare enough to reject it."
    return Explanation(" and ".join(existing.values()), text)
