"""Tails and quantiles of |Z|, |T|, χ² and F: scipy.special where it was measured to be right, `log_f` elsewhere.

Arguments are all floats, or all arrays of one shape. A float never becomes an array on the fast path.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats
from tables_api.core.numerics import far_tail, log_f, t_surface
from tables_api.core.numerics.idle_cores import on_idle_cores
from tables_api.core.numerics.numbers import Numbers, on_arrays, pick, ratio_or_infinity, replaced

# Inside these bounds, and the shortcuts' own, scipy 1.17 and 1.18 stay within 3e-12 of the truth (`make sweep`).
_LARGEST_DF = 1e4
_SMALLEST_ALPHA = 1e-12  # a quantile further out is used only if its tail leads back to alpha
_SMALLEST_P = 1e-30
_SMALL_DF1, _SMALLEST_P_AT_SMALL_DF1 = 200, 1e-150  # as a strong regression has, in its t and F tests
_LARGEST_PROBABILITY = 0.99  # nearer to 1, the other tail has the digits
_SMALLEST_VALUE, _LARGEST_VALUE = 1e-50, 1e50
_FEW = 30  # far tails, which cost less one by one than together
_TAIL, _QUANTILE = attrgetter("tail"), attrgetter("quantile")


@dataclass(frozen=True)
class Shortcut:
    """scipy's functions of (value, upper, *df), and the test of (upper, *df) that says where they are used."""

    applies: Callable[..., Numbers]
    tail: Callable[..., Numbers]
    quantile: Callable[..., Numbers]


@dataclass(frozen=True)
class Variable:
    """A positive variable, and how it maps to and from F."""

    f_df: Callable[..., tuple[Numbers, Numbers]]
    to_f: Callable[..., Numbers]
    to_log_f: Callable[..., Floats]
    from_log_f: Callable[..., Floats]
    shortcuts: tuple[Shortcut, ...]


def _t_tail(x: Numbers, upper: bool, df: Numbers) -> Numbers:
    if not upper:  # asked for only where the upper tail is near 1, so the beta variable is small
        return _tail_by_beta(x * x, False, 1.0, df)
    if isinstance(x, float) or len(x) < t_surface.SHORTEST_BATCH:
        return 2 * special.stdtr(df, -x)
    return t_surface.two_sided_tails(x, df)


def _t_quantile(alpha: Numbers, upper: bool, df: Numbers) -> Numbers:
    if not upper:
        return _quantile_by_beta(alpha, False, 1.0, df) ** 0.5
    if isinstance(alpha, float) or len(alpha) < t_surface.SHORTEST_BATCH:
        return -special.stdtrit(df, alpha / 2)
    return t_surface.two_sided_quantiles(alpha, df)


@on_idle_cores
def _chi2_tail(x: Numbers, upper: bool, df: Numbers) -> Numbers:
    return special.chdtrc(df, x) if upper else special.chdtr(df, x)


@on_idle_cores
def _chi2_quantile(alpha: Numbers, upper: bool, df: Numbers) -> Numbers:
    return special.chdtri(df, alpha) if upper else 2 * special.gammaincinv(df / 2, alpha)


def _chi2_applies(upper: bool, df: Numbers) -> Numbers:
    return df <= (1e9 if upper else 1e5)


def _chi2_to_log_f(x: Floats, df: Floats) -> Floats:
    near = np.abs(x - df) < df / 2  # at large df, rounding x/df would cost most of the digits
    ratio = x / df
    far = np.where((ratio > 1e-300) & (ratio < 1e300), np.log(ratio), np.log(x) - np.log(df))
    return np.where(near, np.log1p((x - df) / df), far)


@on_idle_cores
def _f_tail(x: Numbers, upper: bool, df1: Numbers, df2: Numbers) -> Numbers:
    return (special.fdtrc if upper else special.fdtr)(df1, df2, x)


@on_idle_cores
def _f_quantile(alpha: Numbers, upper: bool, df1: Numbers, df2: Numbers) -> Numbers:
    return ratio_or_infinity(1.0, special.fdtri(df2, df1, alpha)) if upper else special.fdtri(df1, df2, alpha)


def _tail_by_beta(x: Numbers, upper: bool, df1: Numbers, df2: Numbers) -> Numbers:
    """With a large df2, scipy's F rounds a beta variable that is near 1. This is its complement, near 0."""
    return (special.betaincc if upper else special.betainc)(df1 / 2, df2 / 2, df1 * x / (df2 + df1 * x))


@np.errstate(all="ignore")
def _quantile_by_beta(alpha: Numbers, upper: bool, df1: Numbers, df2: Numbers) -> Numbers:
    share = (special.betainccinv if upper else special.betaincinv)(df1 / 2, df2 / 2, alpha)
    return df2 / df1 * share / (1 - share)


ABS_NORMAL = Variable(
    f_df=lambda: (1.0, math.inf),
    to_f=lambda x: x * x,
    to_log_f=lambda x: 2 * np.log(x),
    from_log_f=lambda z: np.exp(z / 2),
    shortcuts=(
        Shortcut(
            applies=lambda upper: True,
            tail=lambda x, upper: 2 * special.ndtr(-x) if upper else special.erf(x / math.sqrt(2)),
            quantile=lambda alpha, upper: -special.ndtri(alpha / 2) if upper else special.erfinv(alpha) * math.sqrt(2),
        ),
    ),
)
ABS_T = Variable(
    f_df=lambda df: (1.0, df),
    to_f=lambda x, df: x * x,
    to_log_f=lambda x, df: 2 * np.log(x),
    from_log_f=lambda z, df: np.exp(z / 2),
    shortcuts=(Shortcut(applies=lambda upper, df: upper or df < math.inf, tail=_t_tail, quantile=_t_quantile),),
)
CHI2 = Variable(
    f_df=lambda df: (df, math.inf),
    to_f=lambda x, df: x / df,
    to_log_f=_chi2_to_log_f,
    from_log_f=lambda z, df: df * np.exp(z),
    shortcuts=(Shortcut(applies=_chi2_applies, tail=_chi2_tail, quantile=_chi2_quantile),),
)
F = Variable(
    f_df=lambda df1, df2: (df1, df2),
    to_f=lambda x, df1, df2: x,
    to_log_f=lambda x, df1, df2: np.log(x),
    from_log_f=lambda z, df1, df2: np.exp(z),
    shortcuts=(
        Shortcut(
            applies=lambda upper, df1, df2: (df1 <= _LARGEST_DF) & (df2 <= _LARGEST_DF),
            tail=_f_tail,
            quantile=_f_quantile,
        ),
        Shortcut(
            applies=lambda upper, df1, df2: (df1 <= _LARGEST_DF) & (df2 == math.inf),
            tail=lambda x, upper, df1, df2: _chi2_tail(x * df1, upper, df1),
            quantile=lambda alpha, upper, df1, df2: _chi2_quantile(alpha, upper, df1) / df1,
        ),
        Shortcut(
            applies=lambda upper, df1, df2: (df1 <= 1000) & (df2 > _LARGEST_DF) & (df2 <= 1e5),
            tail=_tail_by_beta,
            quantile=_quantile_by_beta,
        ),
    ),
)


def tail(variable: Variable, x: Numbers, upper: bool, *df: Numbers) -> tuple[Numbers, Numbers]:
    """Return P(W ≥ x) or P(W ≤ x), and its natural logarithm."""
    p = _scipy_tail(variable, x, upper, df)
    is_ordinary = _is_trusted(variable, p, df)
    if is_ordinary is True:
        return p, math.log(p)
    if isinstance(p, float):
        return _unusual_tail(variable, upper, p, x, *df)
    if is_ordinary.all():
        return p, np.log(p)
    log_p, at = np.log(np.where(is_ordinary, p, 1)), np.nonzero(~is_ordinary)
    p[at], log_p[at] = _unusual_tail(variable, upper, p[at], x[at], *(each[at] for each in df))
    return p, log_p


def quantile(variable: Variable, alpha: Numbers, upper: bool, *df: Numbers) -> Numbers:
    """Return the x with probability `alpha` above it, or below it. It is 0 or inf where a double can't hold it."""
    ordinary = (alpha >= _SMALLEST_ALPHA) & (alpha <= _LARGEST_PROBABILITY)
    x = _try_shortcuts(variable, _QUANTILE, ordinary, alpha, upper, df)
    if isinstance(x, float) and _SMALLEST_VALUE < x < _LARGEST_VALUE:
        return x

    def far_out(alpha: Numbers, *df: Numbers) -> Numbers:
        x = _try_shortcuts(variable, _QUANTILE, alpha >= _SMALLEST_P_AT_SMALL_DF1, alpha, upper, df)
        p = _scipy_tail(variable, x, upper, df)
        return pick(_is_trusted(variable, p, df) & (abs(p - alpha) < 1e-12 * alpha), x, math.nan)

    def near_one(alpha: Numbers, *df: Numbers) -> Numbers:
        return _try_shortcuts(variable, _QUANTILE, 1 - alpha >= _SMALLEST_ALPHA, 1 - alpha, not upper, df)

    x = replaced(x, alpha < _SMALLEST_ALPHA, far_out, alpha, *df)
    x = replaced(x, alpha > _LARGEST_PROBABILITY, near_one, alpha, *df)
    is_wrong = np.logical_not((x > _SMALLEST_VALUE) & (x < _LARGEST_VALUE))
    return replaced(x, is_wrong, on_arrays(partial(_careful_quantile, variable, upper)), alpha, *df)


def careful_log_tail(variable: Variable, upper: bool, x: Numbers, *df: Numbers) -> Numbers:
    """Return the logarithm of a tail without scipy's help."""
    log_p: Numbers
    if isinstance(x, float):
        log_p = _far_log_tail(variable, upper, x, *df)
    elif len(x) <= _FEW:
        log_p = np.array([_far_log_tail(variable, upper, *each) for each in np.column_stack([x, *df]).tolist()])
    else:
        log_p = np.full(len(x), np.nan)
    return replaced(log_p, log_p != log_p, on_arrays(partial(_integrated_log_tail, variable, upper)), x, *df)


def _scipy_tail(variable: Variable, x: Numbers, upper: bool, df: tuple[Numbers, ...]) -> Numbers:
    return _try_shortcuts(variable, _TAIL, (x > _SMALLEST_VALUE) & (x < _LARGEST_VALUE), x, upper, df)


def _is_trusted(variable: Variable, p: Numbers, df: tuple[Numbers, ...]) -> Numbers:
    smallest = pick(variable.f_df(*df)[0] <= _SMALL_DF1, _SMALLEST_P_AT_SMALL_DF1, _SMALLEST_P)
    return (p >= smallest) & (p <= _LARGEST_PROBABILITY)


def _unusual_tail(variable: Variable, upper: bool, p: Numbers, x: Numbers, *df: Numbers) -> tuple[Numbers, Numbers]:
    """Return a tail and its logarithm, where scipy's `p` is tiny, near 1 or NaN."""

    def from_other_tail(x: Numbers, *df: Numbers) -> Numbers:
        other = _scipy_tail(variable, x, not upper, df)
        return np.log1p(-pick(_is_trusted(variable, other, df), other, math.nan))

    log_p = replaced(p * math.nan, p > _LARGEST_PROBABILITY, from_other_tail, x, *df)
    log_p = replaced(log_p, log_p != log_p, partial(careful_log_tail, variable, upper), x, *df)
    return np.exp(log_p), log_p


def _try_shortcuts(
    variable: Variable,
    function_of: Callable[[Shortcut], Callable[..., Numbers]],
    ordinary: Numbers,
    value: Numbers,
    upper: bool,
    df: tuple[Numbers, ...],
) -> Numbers:
    """Return scipy's answer where a shortcut applies, and NaN elsewhere."""
    if isinstance(value, float):
        for shortcut in variable.shortcuts:
            if ordinary and shortcut.applies(upper, *df):
                return float(function_of(shortcut)(value, upper, *df))
        return math.nan
    result = np.full(value.size, np.nan)
    with np.errstate(divide="ignore", over="ignore"):
        for shortcut in variable.shortcuts:
            at = ordinary & shortcut.applies(upper, *df)
            if at.all():
                flat_df = (each.reshape(-1) for each in df)
                return function_of(shortcut)(value.reshape(-1), upper, *flat_df).reshape(at.shape)
            if at.any():
                result[at.reshape(-1)] = function_of(shortcut)(value[at], upper, *(each[at] for each in df))
    return result.reshape(value.shape)


def _far_log_tail(variable: Variable, upper: bool, x: float, *df: float) -> float:
    if not _SMALLEST_VALUE < x < _LARGEST_VALUE:
        return math.nan
    f, (df1, df2) = variable.to_f(x, *df), variable.f_df(*df)
    return far_tail.log_upper_tail(f, df1 / 2, df2 / 2) if upper else far_tail.log_upper_tail(1 / f, df2 / 2, df1 / 2)


def _shapes(variable: Variable, upper: bool, like: Floats, df: tuple[Floats, ...]) -> tuple[Floats, Floats]:
    """Return (a, b) of the ln F whose upper tail is the tail wanted."""
    df1, df2, _ = np.broadcast_arrays(*variable.f_df(*df), like)
    return (df1 / 2, df2 / 2) if upper else (df2 / 2, df1 / 2)


@np.errstate(all="ignore")
def _integrated_log_tail(variable: Variable, upper: bool, x: Floats, *df: Floats) -> Floats:
    a, b = _shapes(variable, upper, x, df)
    z = variable.to_log_f(np.maximum(x, 0), *df) * (1 if upper else -1)
    log_p = np.where(z <= 0, 0.0, -np.inf)  # right for x ≤ 0, and for F(∞, ∞), which is always 1
    at = np.isfinite(z) & np.isfinite(np.minimum(a, b))
    if at.any():
        log_p[at] = log_f.log_upper_tail(z[at], a[at], b[at])
    return log_p


@np.errstate(all="ignore")
def _careful_quantile(variable: Variable, upper: bool, alpha: Floats, *df: Floats) -> Floats:
    a, b = _shapes(variable, upper, alpha, df)
    other_side = alpha > 0.5  # where 1 − alpha is exact
    alpha, a, b = np.where(other_side, (1 - alpha, b, a), (alpha, a, b))
    z = np.where(alpha == 0, np.inf, 0.0)
    at = (alpha > 0) & np.isfinite(np.minimum(a, b))
    if at.any():
        z[at] = log_f.upper_quantile(alpha[at], a[at], b[at])
    return variable.from_log_f(np.where(other_side == upper, -z, z), *df)
