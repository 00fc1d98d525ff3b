"""The lower tail of Σ gⱼzⱼ² / Σ zⱼ²: a mean of fixed numbers gⱼ, weighted by squared standard normals.

Each row of `gaps` holds the gⱼ of one distribution, rising from 0, and is padded with NaN to the width of the others.
"""

import math

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats, Indices
from tables_api.core.numerics.quadrature import integrate
from tables_api.core.numerics.roots import invert

_NEGLIGIBLE_LOG_P = math.log(1e-40)
_POSSIBLE_ENDS = np.array([3, 3.5, 4.2, 5, 6.5, 9, 13, 20, 32, 64])


def log_lower_tail(x: Floats, gaps: Floats) -> Floats:
    """Return ln P(Σ(gⱼ − x)zⱼ² < 0) for x > 0. Below 1e-40 the result is only an upper bound.

    With rⱼ = gⱼ/x − 1, this is the integral of Π(1 + s·rⱼ)^−½ / (2πi·s) up any vertical line with 0 < Re s < 1.
    Nothing cancels on the line through the saddlepoint.
    """
    ratios = np.nan_to_num(gaps / x[:, None] - 1)
    tilted = _saddlepoint(ratios)[:, None] * ratios
    log_p = -np.log1p(tilted).sum(axis=1) / 2  # Chernoff's bound
    matters = log_p > _NEGLIGIBLE_LOG_P
    log_p[matters] += np.log(_line_integral(tilted[matters] / (1 + tilted[matters])))
    return log_p


def lower_quantile(level: Floats, gaps: Floats) -> Floats:
    """Solve for the quantile, starting from the beta distribution with the same range, mean and variance."""
    count, largest = np.isfinite(gaps).sum(axis=1), np.nanmax(gaps, axis=1)
    mean = np.nanmean(gaps, axis=1) / largest
    variance = 2 * np.nanvar(gaps, axis=1) / (count + 2) / largest**2
    concentration = mean * (1 - mean) / variance - 1
    first, second = largest * special.betaincinv(
        mean * concentration, (1 - mean) * concentration, [level, 0.97 * level]
    )
    bracket = (1e-70 * largest, 0.9 * largest)
    return invert(lambda x, at: log_lower_tail(x, gaps[at]), level, (first, second), bracket, upper=False)


def _saddlepoint(ratios: Floats) -> Floats:
    """Solve Σ s·rⱼ/(1 + s·rⱼ) = −2 roughly. The sum is concave in s, so Newton's method from the right is safe."""
    s = np.full(len(ratios), 1 - 1 / (ratios.shape[1] + 3))
    while True:
        shrinkage = 1 / (1 + s[:, None] * ratios)
        miss = (1 - shrinkage).sum(axis=1) + 2
        if not (far := miss < -0.05).any():
            return s
        s[far] -= (miss / (ratios * shrinkage**2).sum(axis=1))[far]


def _line_integral(slopes: Floats) -> Floats:
    """Return ∫ Re[Π(1 + i·t·bⱼ)^−½ / (1 + i·t)] dt / π over t > 0, with t = width·sinh(u)."""
    width = 1 / np.sqrt((slopes**2).sum(axis=1) / 2 + 1)

    def modulus_and_phase(u: Floats, at: Indices) -> tuple[Floats, Floats]:
        t = width[at, None] * np.sinh(u)
        terms = t[:, :, None] * slopes[at, None, :]
        phase = np.arctan(terms).sum(axis=2) / 2 + np.arctan(t)
        log_modulus = -np.log1p(np.square(terms, out=terms), out=terms).sum(axis=2) / 4 - np.log1p(t**2) / 2
        return np.exp(log_modulus) * np.cosh(u), phase

    def integrand(u: Floats, at: Indices) -> Floats:
        modulus, phase = modulus_and_phase(u, at)
        return modulus * np.cos(phase)

    at_ends, _ = modulus_and_phase(_POSSIBLE_ENDS[:-1], np.arange(len(slopes)))
    stop = _POSSIBLE_ENDS[(at_ends > 1e-13).sum(axis=1)]
    return integrate(integrand, np.zeros_like(stop), stop) * width / math.pi
