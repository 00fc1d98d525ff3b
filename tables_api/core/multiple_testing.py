"""Thresholds before the data, and adjusted p-values after it."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from statbook_kit.errors import InputError, check_choice, checked_count, require
from tables_api.core import hommel
from tables_api.core.distributions import Tail, check_alpha, critical_value, p_value
from tables_api.core.log_f import Floats
from tables_api.core.tails import Numbers

FixedMethod = Literal["bonferroni", "sidak", "holm", "hochberg", "bh", "by"]
Method = Literal[FixedMethod, "hommel", "bky", "storey"]

# A decimal p that is exactly on its threshold can land a few bits above alpha once both are rounded.
_LAST_BITS = 1 + 4 * sys.float_info.epsilon
_CUT_OFF = (
    "no_large_p_values",
    "No p-value is above ½, as in a list that was cut off, so π₀ can't be estimated and is 1, which gives BH. "
    "Send all the p-values or, if more tests were tried, their number in tests.",
)


@dataclass(frozen=True)
class Adjustment:
    adjusted: Floats
    rejected: NDArray[np.bool_]
    n_tests: int
    p_threshold: float
    pi0: float | None = None
    warnings: tuple[tuple[str, str], ...] = ()  # each a code and a message


def thresholds(method: FixedMethod, tests: int, ranks: Numbers, alpha: float = 0.05) -> Floats:
    """The cutoff for the k-th smallest of `tests` p-values, for each k in `ranks`."""
    check_choice(method or "", Method, "method")
    check_alpha(alpha)
    tests, ranks = checked_count(tests, "tests", least=1), np.asarray(ranks, dtype=float)
    if method == "sidak":
        return np.full(ranks.shape, -math.expm1(math.log1p(-alpha) / tests))
    return alpha / _multiplier(method, tests, ranks)


def adjust(method: Method, p_values: ArrayLike, alpha: float = 0.05, tests: int | None = None) -> Adjustment:
    """Adjust `p_values` by `method`, and reject those that are then at most `alpha`.

    `tests` is the number tried, if that is more than are given. Those not given count as p = 1.
    """
    check_choice(method or "", Method, "method")
    check_alpha(alpha)
    p = np.asarray(p_values, dtype=float)
    if p.ndim != 1 or not len(p):
        raise InputError("p_values must be a list of at least one number.", "p_values")
    require((p >= 0) & (p <= 1), p, "p_values", "a p-value is from 0 to 1. Send t or z values as statistics")
    tests = len(p) if tests is None else checked_count(tests, "tests")
    require(tests >= len(p), tests, "tests", f"{len(p)} values were sent. It counts all tests, sent or not")

    order = slice(None) if method in ("bonferroni", "sidak") else np.argsort(p)
    in_order, cutoff_at, pi0 = _adjust_sorted(method, p[order], alpha, tests)
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(in_order, 1)
    rejected = adjusted <= alpha * _LAST_BITS
    np.minimum(adjusted, alpha, out=adjusted, where=rejected)
    last_rank = max(int(np.count_nonzero(rejected)), 1)
    warnings = (_CUT_OFF,) if method == "storey" and not _count_large(p, tests) else ()
    return Adjustment(adjusted, rejected, tests, min(float(cutoff_at(last_rank)), 1.0), pi0, warnings)


def p_values_of(statistics: ArrayLike, tail: Tail | None = None, df: float | None = None) -> Floats:
    """Statistics are standard normal, or t when `df` is given."""
    return p_value("normal" if df is None else "t", statistics, tail, df=df).p


def hurdle(p_threshold: Numbers, tail: Tail | None = None, df: float | None = None) -> Numbers:
    """A cutoff on p as a cutoff on the statistic. None if every statistic passes."""
    if isinstance(p_threshold, float) and p_threshold >= 1:
        p_values_of(0.0, tail, df)  # still refuse a bad df
        return 0.0 if tail in (None, "two-sided") else None
    return critical_value("normal" if df is None else "t", p_threshold, tail, df=df).value


def _multiplier(method: Method, tests: int, ranks: Floats) -> Floats:
    """alpha over the threshold at each rank."""
    match method:
        case "bonferroni":
            return np.full(ranks.shape, float(tests))
        case "holm" | "hochberg":
            return tests - ranks + 1
        case "bh":
            return tests / ranks
        case "by":
            return (special.digamma(tests + 1.0) + np.euler_gamma if tests > 1 else 1) * tests / ranks
    raise InputError(f"The thresholds of {method} depend on the data. Adjust the p-values instead.", "method")


def _adjust_sorted(
    method: Method, p: Floats, alpha: float, tests: int
) -> tuple[Floats, Callable[[int], Numbers], float | None]:
    """The adjusted values, the cutoff as a function of rank, and Storey's π₀."""
    ranks = np.arange(1.0, len(p) + 1)
    if method == "hommel":
        simes = hommel.simes_of_largest(p, tests)
        unrejected = tests - int(np.count_nonzero(simes <= alpha * _LAST_BITS))
        return hommel.adjust(p, simes, tests), lambda _: alpha / max(unrejected, 1), None
    if method == "bky":
        bh = _step_up(p * _multiplier("bh", tests, ranks))
        first_stage = np.count_nonzero(bh * (1 + alpha) <= alpha * _LAST_BITS)
        share = (1 + alpha) * ((tests - first_stage) / tests if first_stage < tests else 1)
        return bh * share, lambda rank: thresholds("bh", tests, rank, alpha) / share, None
    if method == "storey":
        large = _count_large(p, tests)
        pi0 = min(1.0, (1 + large) / (tests / 2)) if large else 1.0
        adjusted = np.maximum(pi0 * _step_up(p * _multiplier("bh", tests, ranks)), p * (p > 0.5))
        return adjusted, lambda rank: min(thresholds("bh", tests, rank, alpha) / pi0, max(0.5, alpha)), pi0

    if method == "sidak":
        with np.errstate(divide="ignore"):
            adjusted = 0.0 - np.expm1(tests * np.log1p(-p))
    else:
        adjusted = p * _multiplier(method, tests, ranks)
    if method == "holm":
        adjusted = np.maximum.accumulate(adjusted)
    elif method in ("hochberg", "bh", "by"):
        adjusted = _step_up(adjusted)
    return adjusted, lambda rank: thresholds(method, tests, rank, alpha), None


def _count_large(p: Floats, tests: int) -> int:
    """The p-values above ½, with those that were not sent."""
    return int(np.count_nonzero(p > 0.5)) + tests - len(p)


def _step_up(scaled: Floats) -> Floats:
    return np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
