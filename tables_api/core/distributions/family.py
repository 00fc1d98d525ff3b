"""What a family of distributions declares. The checks, the schemas and the catalogue all follow from it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, require
from tables_api.core.distributions.answers import CriticalValue, PValue, Tail
from tables_api.core.distributions.wording import ORDINARY_TEST, Wording
from tables_api.core.numerics.numbers import Numbers, at_most, pick, smaller
from tables_api.core.page import Cells, down, labels
from tables_api.core.parameters import Level, Parameter

ANY_LEVEL = Level()
TO_THE_MEDIAN = Level(low=1e-30, high=0.5)
DOWN_TO_1E_30 = (1e-30, 1.0)
SLACK = 1 + 1e-12  # a statistic at the end of its range may have been rounded to just beyond it

_LN10 = math.log(10)


@dataclass(frozen=True, kw_only=True)
class Family:
    """A family's functions get its checked parameters by name: all floats, or arrays that have one shape."""

    name: str
    label: str
    aliases: tuple[str, ...] = ()  # other names in common use, which are answered with "Did you mean"
    parameters: tuple[Parameter, ...]
    tails: tuple[Tail, ...]  # the first is the default
    example_statistic: float

    probability: Callable[..., tuple[Numbers, Numbers]]  # (x, tail) → p and ln p
    quantile: Callable[..., tuple[Numbers, Numbers]]  # (level, tail) → the value, and the lower one or None
    why_no_quantile: str = ""  # where `quantile` gives NaN
    possible: Callable[..., Numbers] = lambda x, tail, **parameters: True  # whether a statistic can occur
    why_impossible: str = ""
    check_together: Callable[..., None] | None = None  # for a rule that binds two parameters
    wording: Wording = ORDINARY_TEST

    alpha: Level = TO_THE_MEDIAN
    p_range: tuple[float, float] | None = None  # beyond it, a p-value is only a bound
    overstates_p: Callable[..., Numbers] | None = None  # (x, tail) → whether `probability` is only an upper bound
    discrete: bool = False  # the critical value itself rejects
    slow: bool = True  # an ordinary look-up can take a millisecond or more

    def critical_value(self, alpha: Numbers, tail: Tail, tests: int = 1, **parameters: Any) -> CriticalValue:
        """Look up the critical value for arguments that have each been checked, and refuse if there is none."""
        alpha, parameters = self._aligned("alpha", alpha, parameters)
        value, lower = self.quantile(alpha / tests, tail, **parameters)
        exists = abs(value) < math.inf
        if lower is not None:  # a count may reject on one side only
            exists = exists | (abs(lower) < math.inf) if self.discrete else exists & (abs(lower) < math.inf)
        require(exists, alpha, "alpha", self.why_no_quantile, "no_such_value" if self.discrete else "beyond_double")
        return CriticalValue(_plain(value), _plain(lower), tail)

    def p_value(self, x: Numbers, tail: Tail, **parameters: Any) -> PValue:
        """Look up the p-value for parameters that have each been checked, and refuse a statistic that can't occur."""
        field = "statistic" if isinstance(x, float) else "statistics"
        require(abs(x) < math.inf, x, field, "it must be finite")
        x, parameters = self._aligned(field, x, parameters)
        require(self.possible(x, tail, **parameters), x, field, self.why_impossible, "impossible_statistic")
        p, log_p = self.probability(x, tail, **parameters)
        p, log_p = _plain(p), _plain(log_p)
        if self.p_range:
            return _bounded(p, log_p, tail, *self.p_range)
        found = PValue(p, log_p / _LN10 + 0.0, tail)  # adding 0 turns −0 into 0
        if self.overstates_p:
            found.p_is_bound = self.overstates_p(x, tail, **parameters)
        return found

    def cells(self, rows: str, columns: str, label: Callable[[Floats], list[str]] = labels) -> Callable[..., Cells]:
        """Make a page's `cells`: the critical values, with one parameter down and another across."""

        def compute(tail: Tail = self.tails[0], **chosen: Any) -> Cells:
            grid: dict[str, Any] = chosen | {rows: down(chosen[rows])}
            values = self.critical_value(tail=tail, **grid).value
            return Cells(labels(chosen[rows]), label(chosen[columns]), values)

        return compute

    def _aligned(self, field: str, value: Numbers, parameters: dict[str, Any]) -> tuple[Numbers, dict[str, Any]]:
        """Bring the value and the numeric parameters to one shape, and check the parameters against each other."""
        if type(value) is np.ndarray or np.ndarray in map(type, parameters.values()):
            numeric = {name: each for name, each in parameters.items() if not isinstance(each, str)}
            value, *arrays = _broadcast({field: value} | numeric)
            parameters = parameters | dict(zip(numeric, arrays, strict=True))
        if self.check_together:
            self.check_together(**parameters)
        return value, parameters


def from_log(log_p: Numbers) -> tuple[Numbers, Numbers]:
    """Return p and ln p, from a logarithm that rounding or a bound may have left above 0."""
    log_p = at_most(log_p, 0.0)
    return np.exp(log_p), log_p


def twice_the_smaller(first: tuple[Numbers, Numbers], second: tuple[Numbers, Numbers]) -> tuple[Numbers, Numbers]:
    """Return a two-sided p and ln p, from those of the two tails."""
    return at_most(2 * smaller(first[0], second[0]), 1.0), at_most(smaller(first[1], second[1]) + math.log(2), 0.0)


def sides(tail: Tail) -> int:
    """Return the number of tails that share the level."""
    return 2 if tail == "two-sided" else 1


def _plain(value: Numbers) -> Numbers:
    """Return a single value as Python's float, which prints without numpy's name."""
    return float(value) if type(value) is np.float64 else value


def _bounded(p: Numbers, log_p: Numbers, tail: Tail, low: float, high: float) -> PValue:
    too_low, too_high = (p < low * (1 - 1e-10)) & (log_p > -math.inf), p > high * (1 + 1e-10)
    log10_p = pick(too_low, math.log10(low), pick(too_high, math.log10(high), log_p / _LN10))
    result = PValue(pick(too_low, low, pick(too_high, high, p)), log10_p + 0.0, tail)
    result.p_is_bound = pick(too_low | too_high, True, False)
    return result


def _broadcast(arguments: dict[str, Numbers]) -> tuple[Numbers, ...]:
    try:
        return np.broadcast_arrays(*arguments.values())
    except ValueError:
        lengths = {name: np.size(value) for name, value in arguments.items() if np.size(value) != 1}
        sizes = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        detail = f"Arrays must have the same length, or length 1, but {sizes}."
        raise InputError(detail, list(lengths)[-1], code="size_mismatch") from None
