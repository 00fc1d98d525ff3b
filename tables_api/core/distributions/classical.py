"""What the normal, t, χ² and F families share: each is a variable of `tails`, with or without a sign."""

import math
import sys
from dataclasses import dataclass
from functools import partial

import numpy as np

from tables_api.core.distributions.answers import Tail
from tables_api.core.distributions.family import ANY_LEVEL, Family, twice_the_smaller
from tables_api.core.distributions.wording import Wording, chance_or_doubled_tail, rejection
from tables_api.core.numerics import tails
from tables_api.core.numerics.numbers import Numbers, replaced
from tables_api.core.page import ONE_TO_THIRTY
from tables_api.core.parameters import Number

DF = Number("df", "Degrees of freedom", 0.1, 1e12, may_be_infinite=True, example=14)
BOOK_DF = (*ONE_TO_THIRTY, 60, 90, 120, math.inf)

_LN2 = math.log(2)

_classical_family = partial(
    Family,
    alpha=ANY_LEVEL,
    slow=False,
    why_no_quantile="its critical value is too large or too small for a double. "
    "Use a less extreme alpha, or a larger df",
)
symmetric_family = partial(_classical_family, tails=("two-sided", "upper", "lower"))
positive_family = partial(
    _classical_family,
    tails=("upper", "lower", "two-sided"),
    possible=lambda x, tail, **df: x >= 0,
    why_impossible="χ² and F statistics are never negative",
    wording=Wording(rejection, chance_or_doubled_tail),
)


@dataclass(frozen=True)
class Symmetric:
    """A statistic that is symmetric about 0, and whose absolute value is `size`."""

    size: tails.Variable

    def probability(self, x: Numbers, tail: Tail, **df: Numbers) -> tuple[Numbers, Numbers]:
        p, log_p = tails.tail(self.size, abs(x), True, *df.values())
        if tail != "two-sided":
            inward, half = x < 0 if tail == "upper" else x > 0, p / 2
            log_p = replaced(log_p - _LN2, inward, lambda half: np.log1p(-half), half)
            p = abs(inward - half)
        return p, log_p

    def quantile(self, level: Numbers, tail: Tail, **df: Numbers) -> tuple[Numbers, Numbers]:
        if tail == "two-sided":
            size = _held(tails.quantile(self.size, level, True, *df.values()))
            return size, -size
        past_median = level > 0.5
        size = _held(tails.quantile(self.size, 2 * abs(level - past_median), True, *df.values()), level == 0.5)
        return replaced(size, past_median == (tail == "upper"), lambda size: 0.0 - size, size), None  # never −0


@dataclass(frozen=True)
class Positive:
    variable: tails.Variable

    def probability(self, x: Numbers, tail: Tail, **df: Numbers) -> tuple[Numbers, Numbers]:
        if tail != "two-sided":
            return tails.tail(self.variable, x, tail == "upper", *df.values())
        return twice_the_smaller(self.probability(x, "upper", **df), self.probability(x, "lower", **df))

    def quantile(self, level: Numbers, tail: Tail, **df: Numbers) -> tuple[Numbers, Numbers]:
        if tail != "two-sided":
            return _held(tails.quantile(self.variable, level, tail == "upper", *df.values())), None
        return self.quantile(level / 2, "upper", **df)[0], self.quantile(level / 2, "lower", **df)[0]


def _held(x: Numbers, may_be_zero: Numbers = False) -> Numbers:
    """Put NaN where x has underflowed."""
    held = (x >= sys.float_info.min) | may_be_zero
    return x if held is True or np.all(held) else np.where(held, x, np.nan)[()]
