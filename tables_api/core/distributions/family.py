"""What a family of distributions declares. The checks, the schemas and the catalogue all follow from it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from statbook_kit.errors import InputError, require
from tables_api.core.parameters import Level, Parameter
from tables_api.core.tails import Numbers

Tail = Literal["two-sided", "upper", "lower"]

ANY_LEVEL = Level()
TO_THE_MEDIAN = Level(low=1e-30, high=0.5)
DOWN_TO_1E_30 = (1e-30, 1.0)


class CriticalValue(NamedTuple):
    value: Numbers
    lower: Numbers  # None unless two-sided
    tail: Tail


@dataclass(frozen=True, kw_only=True)
class Family:
    """Its functions get checked parameters by name: all floats, or arrays that have one shape."""

    name: str
    label: str
    parameters: tuple[Parameter, ...]
    tails: tuple[Tail, ...]  # the first is the default
    example_statistic: float

    probability: Callable[..., tuple[Numbers, Numbers]]  # (x, tail) → p and ln p
    quantile: Callable[..., tuple[Numbers, Numbers]]  # (level, tail) → the value, and the lower one if two-sided
    why_no_quantile: str = ""  # where `quantile` gives NaN
    possible: Callable[..., Numbers] = lambda x, **parameters: True  # whether a statistic can occur
    why_impossible: str = ""
    check_together: Callable[..., None] | None = None  # for a rule that binds two parameters

    alpha: Level = TO_THE_MEDIAN
    p_range: tuple[float, float] | None = None  # beyond it, a p-value is only a bound
    discrete: bool = False  # the critical value itself rejects
    slow: bool = True  # a look-up can take a millisecond or more

    def critical_value(self, alpha: Numbers, tail: Tail, tests: int = 1, **parameters: Any) -> CriticalValue:
        """From arguments that have each been checked."""
        alpha, parameters = self.aligned("alpha", alpha, parameters)
        value, lower = self.quantile(alpha / tests, tail, **parameters)
        exists = (abs(value) < math.inf) & (lower is None or abs(lower) < math.inf)
        require(exists, alpha, "alpha", self.why_no_quantile)
        return CriticalValue(value, lower, tail)

    def aligned(self, field: str, value: Numbers, parameters: dict[str, Any]) -> tuple[Numbers, dict[str, Any]]:
        """The value and the numeric parameters in one shape, checked against each other."""
        if type(value) is np.ndarray or np.ndarray in map(type, parameters.values()):
            numeric = {name: each for name, each in parameters.items() if not isinstance(each, str)}
            value, *arrays = _broadcast({field: value} | numeric)
            parameters = parameters | dict(zip(numeric, arrays, strict=True))
        if self.check_together:
            self.check_together(**parameters)
        return value, parameters


def from_log(log_p: Numbers) -> tuple[Numbers, Numbers]:
    """p and ln p, where rounding may have left ln p just above 0."""
    log_p = np.minimum(log_p, 0)
    return np.exp(log_p), log_p


def _broadcast(arguments: dict[str, Numbers]) -> tuple[Numbers, ...]:
    try:
        return np.broadcast_arrays(*arguments.values())
    except ValueError:
        lengths = {name: np.size(value) for name, value in arguments.items() if np.size(value) != 1}
        sizes = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise InputError(f"Arrays must have the same length, or length 1, but {sizes}.", list(lengths)[-1]) from None
