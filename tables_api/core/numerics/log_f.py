"""The careful route: tails and quantiles of Z = ln F, by quadrature in logs.

t² is F(1, df) and χ² is df·F(df, ∞), so this serves every distribution. With a = df1/2 and b = df2/2 (one may be
infinite), the density of Z is log-concave with its mode at 0: ln f(z) = ln f(0) − drop(z).
"""

import math

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats
from tables_api.core.numerics.numbers import Numbers, at_most, pick

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(48)
_NEGLIGIBLE_DROP = 37.0  # e⁻³⁷ is below the last bit of the integral
_BATCH = 256  # values integrated at once, so that their nodes stay in the cache
_EXP_SERIES = 1 / special.factorial(np.arange(11, 1, -1))
_STIRLING_SERIES = (-691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)


@np.errstate(all="ignore")
def log_upper_tail(z: Floats, a: Floats, b: Floats) -> Floats:
    """Return ln P(Z > z). For the lower tail, negate z and swap a and b."""
    return _log_tail_and_density(z, a, b)[0]


@np.errstate(all="ignore")
def upper_quantile(alpha: Floats, a: Floats, b: Floats) -> Floats:
    """Return the z with P(Z > z) = alpha, for alpha up to ½."""
    target = np.log(alpha)
    # Chernoff's bound is to the right of the root, from where Newton's method on a concave function can't overshoot.
    z = _reach(-target, np.zeros_like(a), a, b)
    moving = np.arange(len(z))
    for _ in range(100):
        log_tail, log_density = _log_tail_and_density(z[moving], a[moving], b[moving])
        miss = log_tail - target[moving]
        z[moving] += miss * np.exp(log_tail - log_density)
        moving = moving[~(np.abs(miss) < 1e-8)]  # the step just taken squared this miss
        if not len(moving):
            return z
    raise ArithmeticError("the quantile did not converge")


def _log_tail_and_density(z: Floats, a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Integrate away from the mode, where the density only falls, and take the complement if need be."""
    left = z < 0
    z, a, b = np.abs(z), np.where(left, b, a), np.where(left, a, b)
    log_density = log_peak(a, b) - _drop(z, a, b)
    batches = (slice(start, start + _BATCH) for start in range(0, len(z), _BATCH))
    log_outer = log_density + np.concatenate([_log_mills_ratio(z[at], a[at], b[at]) for at in batches])
    return np.where(left, np.log1p(-np.exp(log_outer)), log_outer), log_density


def _log_mills_ratio(z: Floats, a: Floats, b: Floats) -> Floats:
    """Return ln ∫ f(z + s)/f(z) ds over s > 0, for z ≥ 0.

    drop(z + s) − drop(z) is slope·s plus the drop of another pair (a, b), so nothing large is subtracted.
    """
    decay = np.exp(-np.minimum(z, 600))  # further out, the ratio is constant or lost in the rounding of drop(z)
    curvature = 1 / (decay / a + 1 / b)
    slope = -np.expm1(-z) * curvature
    a, b = (1 + a / b) * curvature, (1 + b / a) * curvature * decay
    # The integrand bends on a scale of about 1 but may stretch to 800: space the nodes geometrically.
    span = np.log1p(_reach(_NEGLIGIBLE_DROP, slope, a, b) / 3)
    s = 3 * np.expm1(span[:, None] * (1 + _NODES) / 2)
    heights = np.exp(-slope[:, None] * s - _drop(s, a[:, None], b[:, None])) * (3 + s)
    return np.log((heights * _WEIGHTS).sum(axis=1) * span / 2)


def _reach(depth: Floats | float, slope: Floats, a: Floats, b: Floats) -> Floats:
    """Find an s just beyond where slope·s + drop(s) reaches `depth`, by bisection around the parabola's answer."""
    curvature = 1 / (1 / a + 1 / b)
    s = 256 * 2 * depth / (slope + np.hypot(slope, np.sqrt(2 * depth * curvature)))
    for halvings in range(9):
        nearer = s / 256 ** (0.5**halvings)
        s = np.where(slope * nearer + _drop(nearer, a, b) >= depth, nearer, s)
    return s


def _drop(z: Floats, a: Floats, b: Floats) -> Floats:
    """Return (a + b)·ln(q·e^(−pz) + p·e^(qz)), where p = a/(a + b) and q = 1 − p, from positive terms alone."""
    p, q = 1 / (1 + b / a), 1 / (1 + a / b)
    falling, rising = exp_remainder(-p * z), exp_remainder(q * z)
    log_mixture = np.log1p(q * falling + p * rising)
    if (overflowed := np.isinf(log_mixture)).any():
        log_mixture = np.where(overflowed, np.logaddexp(np.log(q) - p * z, np.log(p) + q * z), log_mixture)
    chi2_limit = a * rising
    if (overflowed := np.isinf(rising)).any():
        chi2_limit = np.where(overflowed, np.exp(z + np.log(a)), chi2_limit)
    return np.where(np.isinf(b), chi2_limit, np.where(np.isinf(a), b * falling, (a + b) * log_mixture))


def exp_remainder(u: Floats) -> Floats:
    """Return eᵘ − 1 − u."""
    series = np.full_like(u, _EXP_SERIES[0])
    for coefficient in _EXP_SERIES[1:]:
        series *= u
        series += coefficient
    return np.where(np.abs(u) < 0.2, series * u * u, np.expm1(u) - u)


def log_peak(a: Numbers, b: Numbers) -> Numbers:
    """Return ln f(0), with the large terms of the beta function cancelled by hand."""
    return -np.log(2 * np.pi * (1 / a + 1 / b)) / 2 + stirling_error(a + b) - stirling_error(a) - stirling_error(b)


def stirling_error(x: Numbers) -> Numbers:
    """Return ln Γ(x) less Stirling's approximation to it."""
    small, inverse_square, series = at_most(x, 12.0), x**-2.0, 0.0
    for coefficient in _STIRLING_SERIES:
        series = series * inverse_square + coefficient
    direct = special.gammaln(small) - (small - 0.5) * np.log(small) + small - math.log(2 * math.pi) / 2
    return pick(x < 12, direct, series / x)
