"""The tails of gamma and beta variables, to 1e-10 or better: by scipy where it was measured to be right, or by `tails`.

Arguments are all floats, or all arrays of one shape. Unlike in `tails`, ln p is not refined where p is near 1.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from tables_api.core.numerics import tails
from tables_api.core.numerics.idle_cores import on_idle_cores
from tables_api.core.numerics.numbers import Numbers, replaced

_SMALLEST_P = 1e-150
_LARGE_SHAPE = 1e5


@on_idle_cores
def gamma_chance(x: Numbers, upper: bool, shape: Numbers) -> Numbers:
    """Return P(G ≥ x) or P(G ≤ x). Below 1e-150 it may have lost its digits."""
    p = special.gammaincc(shape, x) if upper else special.gammainc(shape, x)
    if (is_large := shape > _LARGE_SHAPE) is False or not np.any(is_large):
        return p
    cut_short = is_large & (x < shape - 4 * shape**0.5)  # where scipy stops its series too soon
    return replaced(p, cut_short, lambda *at: np.exp(_careful_gamma(upper, *at)), x, shape)


def gamma_tail(x: Numbers, upper: bool, shape: Numbers) -> tuple[Numbers, Numbers]:
    """Return P(G ≥ x) or P(G ≤ x), and its logarithm."""
    return _with_logarithm(gamma_chance(x, upper, shape), lambda *at: _careful_gamma(upper, *at), x, shape)


def beta_tail(x: Numbers, upper: bool, a: Numbers, b: Numbers) -> tuple[Numbers, Numbers]:
    """Return P(B ≥ x) or P(B ≤ x), and its logarithm."""

    def careful(x: Numbers, a: Numbers, b: Numbers) -> Numbers:
        return tails.careful_log_tail(tails.F, upper, x * b / ((1 - x) * a), 2 * a, 2 * b)

    return _with_logarithm(_beta_chance(x, upper, a, b), careful, x, a, b)


@on_idle_cores
def _beta_chance(x: Numbers, upper: bool, a: Numbers, b: Numbers) -> Numbers:
    if not upper:
        return special.betainc(a, b, x)
    # The rounding of 1 − x matters only at large sizes, and betaincc is seven times slower.
    return replaced(special.betainc(b, a, 1 - x), a + b > _LARGE_SHAPE, special.betaincc, a, b, x)


def _careful_gamma(upper: bool, x: Numbers, shape: Numbers) -> Numbers:
    return tails.careful_log_tail(tails.CHI2, upper, 2 * x, 2 * shape)


def _with_logarithm(p: Numbers, careful: Callable[..., Numbers], *arguments: Numbers) -> tuple[Numbers, Numbers]:
    if isinstance(p, float) and p >= _SMALLEST_P:
        return float(p), math.log(p)
    is_wrong = np.logical_not(p >= _SMALLEST_P)
    log_p = replaced(np.log(np.maximum(p, _SMALLEST_P)), is_wrong, careful, *arguments)
    return replaced(p, is_wrong, np.exp, log_p), log_p
