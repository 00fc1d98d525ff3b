"""Thresholds before the data, and adjusted p-values after it."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.errors import InputError, checked_count, numbers_in, require
from statbook_kit.names import choose_name
from statbook_kit.notes import Note
from tables_api.core.distributions import Tail, critical_value, p_value
from tables_api.core.multiple_testing import hommel
from tables_api.core.numerics.numbers import Numbers
from tables_api.core.parameters import check_alpha

FixedMethod = Literal["bonferroni", "sidak", "holm", "hochberg", "bh", "by"]
Method = Literal[FixedMethod, "hommel", "bky", "storey"]

# A decimal p that is exactly on its threshold can land a few bits above alpha once both are rounded.
_LAST_BITS = 1 + 4 * sys.float_info.epsilon
_ALIASES: dict[str, Any] = {
    "fdr": "bh",
    "fdr-bh": "bh",
    "benjamini-hochberg": "bh",
    "fdr-by": "by",
    "benjamini-yekutieli": "by",
    "fdr-tsbky": "bky",
    "benjamini-krieger-yekutieli": "bky",
    "q-value": "storey",
    "holm-bonferroni": "holm",
    "simes-hochberg": "hochberg",
    "šidák": "sidak",
    "fwer": "holm",
    "bonf": "bonferroni",
}
_CUT_OFF = Note(
    "no_large_p_values",
    "No p-value is above ½, as in a list that was cut off, so π₀ can't be estimated and is 1, which gives BH. "
    "Send all the p-values or, if more tests were tried, their number.",
)


@dataclass(frozen=True)
class Adjustment:
    adjusted: Floats  # NaN where the p-value is missing
    rejected: Mask
    n_tests: int
    p_threshold: float
    pi0: float | None = None
    warnings: tuple[Note, ...] = ()


def method_named(name: object) -> Method:
    """Find a method by its name, in any letter case."""
    return choose_name(name, get_args(Method), _ALIASES, "method")


def fixed_method_named(name: object) -> Method:
    """Find a method whose thresholds are known before the data."""
    if (method := method_named(name)) not in get_args(FixedMethod):
        detail = f"The thresholds of {method} depend on the data. Adjust the p-values instead, or choose one of"
        raise InputError(f"{detail} {', '.join(get_args(FixedMethod))}.", "method", code="not_applicable")
    return method


def thresholds(method: str, tests: int, ranks: Numbers, alpha: float = 0.05) -> Floats:
    """Return the cutoff for the k-th smallest of `tests` p-values, for each k in `ranks`."""
    method = fixed_method_named(method)
    check_alpha(alpha)
    return _thresholds(method, checked_count(tests, "tests", least=1), np.asarray(ranks, dtype=float), alpha)


def adjust(method: str, p_values: ArrayLike, alpha: float = 0.05, tests: int | None = None) -> Adjustment:
    """Adjust `p_values` by `method`, and reject those that are then at most `alpha`.

    method: "bonferroni", "sidak", "holm", "hochberg", "hommel", "bh", "by", "bky" or "storey", in any letter case.
    p_values: a missing one (None or NaN) is no test, as in R. It isn't counted, and its adjusted value is NaN.
    tests: the number tried, if that is more than are given. Those not given count as p = 1.
    """
    method = method_named(method)
    check_alpha(alpha)
    sent, present = _checked_p_values(p_values)
    p = sent[present]
    tests = len(p) if tests is None else checked_count(tests, "tests")
    require(tests >= len(p), tests, "tests", f"{len(p)} values were sent. It counts all tests, sent or not")

    order = slice(None) if method in ("bonferroni", "sidak") else p.argsort()
    in_order, cutoff_at, pi0 = _adjust_sorted(method, p[order], alpha, tests)
    adjusted = sent.copy()  # which has NaN in the places of the missing values
    adjusted[order if isinstance(present, slice) else present[order]] = np.minimum(in_order, 1.0, out=in_order)
    rejected = adjusted <= alpha * _LAST_BITS
    adjusted[rejected & (adjusted > alpha)] = alpha
    last_rank = max(int(np.count_nonzero(rejected)), 1)
    warnings = (_CUT_OFF,) if method == "storey" and not _count_large(p, tests) else ()
    return Adjustment(adjusted, rejected, tests, min(float(cutoff_at(last_rank)), 1.0), pi0, warnings)


def p_values_of(statistics: ArrayLike, tail: Tail | None = None, df: float | None = None) -> Floats:
    """Return the p-values of statistics that are standard normal, or t when `df` is given."""
    return p_value("normal" if df is None else "t", statistics, tail, df=df).p


def hurdle(p_threshold: Numbers, tail: Tail | None = None, df: float | None = None) -> Numbers:
    """Turn a cutoff on p into a cutoff on the statistic, or None if every statistic passes."""
    if isinstance(p_threshold, float) and p_threshold >= 1:
        p_values_of(0.0, tail, df)  # still refuse a bad df
        return 0.0 if tail in (None, "two-sided") else None
    return critical_value("normal" if df is None else "t", p_threshold, tail, df=df).value


def _checked_p_values(p_values: ArrayLike) -> tuple[Floats, Indices | slice]:
    """Return the p-values, with NaN for a missing one, and the places of the others."""
    if isinstance(p_values, np.ma.MaskedArray):
        p_values = np.ma.filled(p_values.astype(float), np.nan)
    p = numbers_in(p_values, "p_values")
    if p.ndim != 1 or not len(p):
        raise InputError("p_values must be a list of at least one number.", "p_values")
    if p[p.argmin()] >= 0 and p[p.argmax()] <= 1:  # both find any NaN, and start faster than min and max
        return p, slice(None)
    require(~((p < 0) | (p > 1)), p, "p_values", "a p-value is from 0 to 1. Send t or z values as statistics")
    if not len(present := np.flatnonzero(~np.isnan(p))):
        raise InputError("Every p-value is missing, so there is nothing to adjust.", "p_values", code="missing_value")
    return p, present


def _thresholds(method: Method, tests: int, ranks: Numbers, alpha: float) -> Numbers:
    if method == "sidak":
        return np.full(np.shape(ranks), -math.expm1(math.log1p(-alpha) / tests))
    return alpha / _multiplier(method, tests, ranks)


def _multiplier(method: Method, tests: int, ranks: Numbers) -> Numbers:
    """Return alpha over the threshold at each rank."""
    match method:
        case "bonferroni":
            return np.full(np.shape(ranks), float(tests))
        case "holm" | "hochberg":
            return tests - ranks + 1
        case "bh":
            return tests / ranks
        case _:  # by
            return (special.digamma(tests + 1.0) + np.euler_gamma if tests > 1 else 1) * tests / ranks


def _adjust_sorted(
    method: Method, p: Floats, alpha: float, tests: int
) -> tuple[Floats, Callable[[int], Numbers], float | None]:
    """Return the adjusted values, the cutoff as a function of rank, and Storey's π₀."""
    if method == "hommel":
        simes = hommel.simes_of_largest(p, tests)
        unrejected = tests - int(np.count_nonzero(simes <= alpha * _LAST_BITS))
        return hommel.adjust(p, simes, tests), lambda _: alpha / max(unrejected, 1), None
    if method == "bky":
        bh = _step_up(_scaled("bh", p, tests)).clip(0, 1)
        first_stage = np.count_nonzero(bh * (1 + alpha) <= alpha * _LAST_BITS)
        share = (1 + alpha) * ((tests - first_stage) / tests if first_stage < tests else 1)
        return bh * share, lambda rank: _thresholds("bh", tests, rank, alpha) / share, None
    if method == "storey":
        large = _count_large(p, tests)
        pi0 = min(1.0, (1 + large) / (tests / 2)) if large else 1.0
        adjusted = np.maximum(pi0 * _step_up(_scaled("bh", p, tests)).clip(0, 1), p * (p > 0.5))
        return adjusted, lambda rank: min(_thresholds("bh", tests, rank, alpha) / pi0, max(0.5, alpha)), pi0

    if method == "sidak":
        with np.errstate(divide="ignore"):
            adjusted = 0.0 - np.expm1(tests * np.log1p(-p))
    else:
        adjusted = _scaled(method, p, tests)
    if method == "holm":
        np.maximum.accumulate(adjusted, out=adjusted)
    elif method in ("hochberg", "bh", "by"):
        adjusted = _step_up(adjusted)
    return adjusted, lambda rank: _thresholds(method, tests, rank, alpha), None


def _count_large(p: Floats, tests: int) -> int:
    """Count the p-values above ½, with those that were not sent."""
    return int(np.count_nonzero(p > 0.5)) + tests - len(p)


def _scaled(method: Method, p: Floats, tests: int) -> Floats:
    """Multiply each sorted p-value by alpha over its threshold."""
    scaled = _multiplier(method, tests, np.arange(1.0, len(p) + 1))
    scaled *= p
    return scaled


def _step_up(scaled: Floats) -> Floats:
    """Lower each value, in place, to the least of those after it."""
    np.fmin.accumulate(scaled[::-1], out=scaled[::-1])
    return scaled
