"""Critical values and p-values of the normal, t, χ² and F distributions, for floats or arrays."""

import math
import sys
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from core_kit.errors import InputError, refuse_given, require
from tables_api.core import tails
from tables_api.core.tails import Numbers

Distribution = Literal["normal", "t", "chi2", "f"]
Tail = Literal["two-sided", "upper", "lower"]

SMALLEST_DF, LARGEST_DF, INFINITE_DF = 0.1, 1e12, 1e30
_TINY = sys.float_info.min
_LN2, _LN10 = math.log(2), math.log(10)


@dataclass(frozen=True)
class _Family:
    variable: tails.Variable
    df_names: tuple[str, ...]
    symmetric: bool  # the variable is the statistic's absolute value


_FAMILIES = {
    "normal": _Family(tails.ABS_NORMAL, (), symmetric=True),
    "t": _Family(tails.ABS_T, ("df",), symmetric=True),
    "chi2": _Family(tails.CHI2, ("df",), symmetric=False),
    "f": _Family(tails.F, ("df1", "df2"), symmetric=False),
}


class CriticalValue(NamedTuple):
    value: Numbers
    lower: Numbers  # None unless two-sided
    tail: Tail


class PValue(NamedTuple):
    p: Numbers
    log10_p: Numbers  # −inf where p is exactly 0
    tail: Tail


def critical_value(
    distribution: Distribution,
    alpha: Numbers = 0.05,
    tail: Tail | None = None,
    *,
    df: Numbers = None,
    df1: Numbers = None,
    df2: Numbers = None,
    tests: int = 1,
) -> CriticalValue:
    """The value beyond which a test at level alpha/tests rejects."""
    family, tail = _resolve(distribution, tail)
    alpha = _as_numbers(alpha)
    check_alpha(alpha)
    require(alpha >= 2 * _TINY * tests, alpha, "alpha", "alpha/tests must be at least 1e-307")
    alpha, *dfs = _broadcast({"alpha": alpha} | _checked_df(distribution, df=df, df1=df1, df2=df2))
    level = alpha / tests

    def quantile(probability: Numbers, upper: bool, may_be_zero: Numbers = False) -> Numbers:
        x = tails.quantile(family.variable, probability, upper, *dfs)
        rule = "its critical value is too large or too small for a double. Use a less extreme alpha, or a larger df"
        require((x < math.inf) & ((x >= _TINY) | may_be_zero), alpha, "alpha", rule)
        return x

    if not family.symmetric:
        if tail == "two-sided":
            return CriticalValue(quantile(level / 2, True), quantile(level / 2, False), tail)
        return CriticalValue(quantile(level, tail == "upper"), None, tail)
    if tail == "two-sided":
        size = quantile(level, True)
        return CriticalValue(size, -size, tail)
    past_median = level > 0.5
    size = quantile(2 * abs(level - past_median), True, may_be_zero=level == 0.5)
    sign = 1 - 2 * (past_median == (tail == "upper"))
    return CriticalValue(sign * size + 0.0, None, tail)  # adding 0 turns −0 into 0


def p_value(
    distribution: Distribution,
    statistics: Numbers,
    tail: Tail | None = None,
    *,
    df: Numbers = None,
    df1: Numbers = None,
    df2: Numbers = None,
) -> PValue:
    """The probability of a statistic at least this extreme. Two-sided is twice the smaller tail."""
    family, tail = _resolve(distribution, tail)
    x = _as_numbers(statistics)
    field = "statistic" if isinstance(x, float) else "statistics"
    require(abs(x) < math.inf, x, field, "it must be finite")
    if not family.symmetric:
        require(x >= 0, x, field, "χ² and F statistics are never negative")
    x, *dfs = _broadcast({field: x} | _checked_df(distribution, df=df, df1=df1, df2=df2))

    if family.symmetric:
        p, log_p = tails.tail(family.variable, abs(x), True, *dfs)
        if tail != "two-sided":
            outward = (x > 0) == (tail == "upper")
            p, log_p = np.where(outward, (p / 2, log_p - _LN2), (1 - p / 2, np.log1p(-p / 2)))
    elif tail == "two-sided":
        p, log_p = np.minimum(tails.tail(family.variable, x, True, *dfs), tails.tail(family.variable, x, False, *dfs))
        p, log_p = np.minimum(2 * p, 1), np.minimum(log_p + _LN2, 0)
    else:
        p, log_p = tails.tail(family.variable, x, tail == "upper", *dfs)
    return PValue(p, log_p / _LN10 + 0.0, tail)


def check_alpha(alpha: Numbers) -> None:
    require((alpha > 0) & (alpha < 1), alpha, "alpha", "it must be between 0 and 1 (0.05 for 5%)")


def _resolve(distribution: Distribution, tail: Tail | None) -> tuple[_Family, Tail]:
    if distribution not in _FAMILIES:
        raise InputError(f"distribution must be one of {', '.join(_FAMILIES)}.", "distribution")
    if tail not in (None, "two-sided", "upper", "lower"):
        raise InputError("tail must be two-sided, upper or lower.", "tail")
    family = _FAMILIES[distribution]
    return family, tail or ("two-sided" if family.symmetric else "upper")


def _checked_df(distribution: Distribution, **given: Numbers) -> dict[str, Numbers]:
    wanted = {name: given.pop(name) for name in _FAMILIES[distribution].df_names}
    refuse_given(f"to the {distribution} distribution", **given)
    for name, df in wanted.items():
        if df is None:
            raise InputError(f"The {distribution} distribution needs {name}, its degrees of freedom.", name)
        wanted[name] = checked_df(df, name, may_be_infinite=distribution != "chi2")
    return wanted


def checked_df(df: Numbers, field: str, may_be_infinite: bool = True) -> Numbers:
    """Degrees of freedom within the range that is known to be right, with 1e30 and above as infinity."""
    df = _as_numbers(df)
    finite = (df >= SMALLEST_DF) & (df <= LARGEST_DF)
    if not may_be_infinite:
        require(finite, df, field, "for χ² it must be from 0.1 to 1e12")
        return df
    rule = "it must be from 0.1 to 1e12, or infinite (inf in a query, 1e30 in JSON)"
    require(finite | (df >= INFINITE_DF), df, field, rule)
    return df if finite is True else _as_numbers(np.where(finite, df, np.inf))


def _as_numbers(value: Numbers) -> Numbers:
    return float(value) if isinstance(value, float) or np.ndim(value) == 0 else np.asarray(value, dtype=float)


def _broadcast(arguments: dict[str, Numbers]) -> tuple[Numbers, ...]:
    values = tuple(arguments.values())
    if np.ndarray not in map(type, values):
        return values
    try:
        return np.broadcast_arrays(*values)
    except ValueError:
        lengths = {name: np.size(value) for name, value in arguments.items() if np.size(value) != 1}
        sizes = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise InputError(f"Arrays must have the same length, or length 1, but {sizes}.", list(lengths)[-1]) from None
