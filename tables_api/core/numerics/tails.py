"""Tails and quantiles of |Z|, |T|, χ² and F: scipy.special where it was measured to be right, `log_f` elsewhere.

Arguments are all floats, or all arrays of one shape. A float never becomes an array on the fast path.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats
from tables_api.core.numerics import log_f, t_surface
from tables_api.core.numerics.numbers import Numbers

# Inside these bounds scipy 1.17 and 1.18 stay within 3e-12 of the truth (`make sweep`).
_LARGEST_DF = 1e4
_SMALLEST_ALPHA = 1e-12
_SMALLEST_P = 1e-30
_SMALL_DF1, _SMALLEST_P_AT_SMALL_DF1 = 200, 1e-150  # as a strong regression has, in its t and F tests
_LARGEST_PROBABILITY = 0.99
_SMALLEST_VALUE, _LARGEST_VALUE = 1e-50, 1e50


@dataclass(frozen=True)
class Shortcut:
    """scipy's functions of (value, upper, *df), and the degrees of freedom for which they are used."""

    applies: Callable[..., Numbers]
    tail: Callable[..., Numbers]
    quantile: Callable[..., Numbers]


@dataclass(frozen=True)
class Variable:
    """A positive variable, and how it maps to and from ln F."""

    f_df: Callable[..., tuple[Numbers, Numbers]]
    to_log_f: Callable[..., Floats]
    from_log_f: Callable[..., Floats]
    shortcuts: tuple[Shortcut, ...]


def _t_quantile(alpha: Numbers, upper: bool, df: Numbers) -> Numbers:
    if isinstance(alpha, float) or len(alpha) < t_surface.SHORTEST_BATCH:
        return -special.stdtrit(df, alpha / 2)
    return t_surface.two_sided_quantiles(alpha, df)


def _chi2_tail(x: Numbers, upper: bool, df: Numbers) -> Numbers:
    return special.chdtrc(df, x) if upper else special.chdtr(df, x)


def _chi2_quantile(alpha: Numbers, upper: bool, df: Numbers) -> Numbers:
    return special.chdtri(df, alpha) if upper else 2 * special.gammaincinv(df / 2, alpha)


def _chi2_to_log_f(x: Floats, df: Floats) -> Floats:
    near = np.abs(x - df) < df / 2  # at large df, rounding x/df would cost most of the digits
    ratio = x / df
    far = np.where((ratio > 1e-300) & (ratio < 1e300), np.log(ratio), np.log(x) - np.log(df))
    return np.where(near, np.log1p((x - df) / df), far)


ABS_NORMAL = Variable(
    f_df=lambda: (1.0, math.inf),
    to_log_f=lambda x: 2 * np.log(x),
    from_log_f=lambda z: np.exp(z / 2),
    shortcuts=(
        Shortcut(
            applies=lambda: True,
            tail=lambda x, upper: 2 * special.ndtr(-x),
            quantile=lambda alpha, upper: -special.ndtri(alpha / 2),
        ),
    ),
)
ABS_T = Variable(
    f_df=lambda df: (1.0, df),
    to_log_f=lambda x, df: 2 * np.log(x),
    from_log_f=lambda z, df: np.exp(z / 2),
    shortcuts=(
        Shortcut(
            applies=lambda df: True,
            tail=lambda x, upper, df: 2 * special.stdtr(df, -x),
            quantile=_t_quantile,
        ),
    ),
)
CHI2 = Variable(
    f_df=lambda df: (df, math.inf),
    to_log_f=_chi2_to_log_f,
    from_log_f=lambda z, df: df * np.exp(z),
    shortcuts=(Shortcut(applies=lambda df: df <= _LARGEST_DF, tail=_chi2_tail, quantile=_chi2_quantile),),
)
F = Variable(
    f_df=lambda df1, df2: (df1, df2),
    to_log_f=lambda x, df1, df2: np.log(x),
    from_log_f=lambda z, df1, df2: np.exp(z),
    shortcuts=(
        Shortcut(
            applies=lambda df1, df2: (df1 <= _LARGEST_DF) & (df2 <= _LARGEST_DF),
            tail=lambda x, upper, df1, df2: (special.fdtrc if upper else special.fdtr)(df1, df2, x),
            quantile=lambda alpha, upper, df1, df2: (
                1 / special.fdtri(df2, df1, alpha) if upper else special.fdtri(df1, df2, alpha)
            ),
        ),
        Shortcut(
            applies=lambda df1, df2: (df1 <= _LARGEST_DF) & (df2 == math.inf),
            tail=lambda x, upper, df1, df2: _chi2_tail(x * df1, upper, df1),
            quantile=lambda alpha, upper, df1, df2: _chi2_quantile(alpha, upper, df1) / df1,
        ),
    ),
)


def tail(variable: Variable, x: Numbers, upper: bool, *df: Numbers) -> tuple[Numbers, Numbers]:
    """P(W ≥ x) or P(W ≤ x), and its natural logarithm. |Z| and |T| have only the upper tail."""
    ordinary = (x > _SMALLEST_VALUE) & (x < _LARGEST_VALUE)
    p = _try_shortcuts(variable, lambda shortcut: shortcut.tail, ordinary, x, upper, df)
    deep = (p >= _SMALLEST_P_AT_SMALL_DF1) & (variable.f_df(*df)[0] <= _SMALL_DF1)
    trusted = ((p >= _SMALLEST_P) | deep) & (p <= _LARGEST_PROBABILITY)
    if isinstance(p, float) and trusted:
        return p, math.log(p)
    with np.errstate(divide="ignore"):
        log_p = _mend(np.log(p), trusted, lambda *at: _careful_log_tail(variable, upper, *at), x, *df)
    return _mend(p, trusted, np.exp, log_p), log_p


def quantile(variable: Variable, alpha: Numbers, upper: bool, *df: Numbers) -> Numbers:
    """The x with probability `alpha` above it, or below it. It is 0 or inf where a double can't hold it."""
    ordinary = (alpha >= _SMALLEST_ALPHA) & (alpha <= _LARGEST_PROBABILITY)
    x = _try_shortcuts(variable, lambda shortcut: shortcut.quantile, ordinary, alpha, upper, df)
    trusted = (x > _SMALLEST_VALUE) & (x < _LARGEST_VALUE)
    if isinstance(x, float) and trusted:
        return x
    return _mend(x, trusted, lambda *at: _careful_quantile(variable, upper, *at), alpha, *df)


def _try_shortcuts(
    variable: Variable,
    function_of: Callable[[Shortcut], Callable[..., Numbers]],
    ordinary: Numbers,
    value: Numbers,
    upper: bool,
    df: tuple[Numbers, ...],
) -> Numbers:
    """scipy's answer where a shortcut applies, and NaN elsewhere."""
    if isinstance(value, float):
        for shortcut in variable.shortcuts:
            if ordinary and shortcut.applies(*df):
                return float(function_of(shortcut)(value, upper, *df))
        return math.nan
    result = np.full(value.shape, np.nan)
    for shortcut in variable.shortcuts:
        at = ordinary & shortcut.applies(*df)
        with np.errstate(divide="ignore"):
            result[at] = function_of(shortcut)(value[at], upper, *(each[at] for each in df))
    return result


def _mend(values: Numbers, trusted: Numbers, careful: Callable[..., Floats], *arguments: Numbers) -> Numbers:
    """Replace the values that are not trusted by `careful` of their arguments."""
    values, doubtful = np.asarray(values), ~np.asarray(trusted)
    if doubtful.any():
        values[doubtful] = careful(*(np.asarray(argument)[doubtful] for argument in arguments))
    return values[()]


def _shapes(variable: Variable, upper: bool, like: Floats, df: tuple[Floats, ...]) -> tuple[Floats, Floats]:
    """(a, b) of the ln F whose upper tail is the tail wanted."""
    df1, df2, _ = np.broadcast_arrays(*variable.f_df(*df), like)
    return (df1 / 2, df2 / 2) if upper else (df2 / 2, df1 / 2)


@np.errstate(all="ignore")
def _careful_log_tail(variable: Variable, upper: bool, x: Floats, *df: Floats) -> Floats:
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
