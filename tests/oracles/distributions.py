"""The tails of the distributions beyond the normal, t, χ² and F, by other routes than statbook takes."""

import math
from functools import lru_cache

import mpmath as mp
import numpy as np
from scipy import optimize
from statsmodels.tsa.adfvalues import tau_2010s

from tests.oracles import largest_t, tails


@mp.workdps(50)
def correlation(r, tail, df):
    if abs(r) >= 1:
        return 0.0
    t = r * mp.sqrt(df / (1 - mp.mpf(r) ** 2))
    if tail == "two-sided":
        return 2 * float(tails.tail_and_slope("t", "upper", abs(t), {"df": df})[0])
    return float(tails.tail_and_slope("t", tail, t, {"df": df})[0]) if r else 0.5


@mp.workdps(25)
def qlr(f, tail, restrictions, trim):
    b, z = mp.mpf(restrictions) / 2, mp.mpf(f) * restrictions / 2
    time = 2 * mp.log((1 - mp.mpf(trim)) / trim)
    inverse = mp.invertlaplace(lambda s: mp.hyp1f1(s + 1, b + 1, z) / (s * mp.hyp1f1(s, b, z)), time)
    return float(mp.gammainc(b, z, regularized=True) + z**b * mp.exp(-z) / mp.gamma(b + 1) * inverse)


@mp.workdps(50)
def durbin_watson_weights(bound, d, tail, n, k):
    """The tail is the chance that Σ weight·z² is negative."""
    first = 1 if bound == "lower" else k + 1
    sign = 1 if tail == "lower" else -1
    return [sign * (2 - 2 * mp.cospi(mp.mpf(j) / n) - d) for j in range(first, first + n - k - 1)]


def negative_sum(weights):
    """Inverts the moment generating function in complex arithmetic, by a dense Gauss–Legendre rule in ln t."""
    weights = np.array(weights, dtype=float)
    if weights.min() >= 0 or weights.max() <= 0:
        return float(weights.min() < 0)
    if weights.sum() < -np.linalg.norm(weights):
        return 1 - negative_sum(-weights)
    weights /= -weights.min()
    c = optimize.fminbound(lambda c: -np.log1p(c * weights).sum() / 2 - math.log(c), 0, 1)
    reach = 4 + 140 / len(weights)
    t, rule = largest_t.gauss_legendre(np.append(0, c * np.exp(np.arange(-8, reach, 0.2))))
    heights = [np.exp(-np.log(1 + s * weights).sum() / 2) / s for s in c + 1j * t]
    return np.real(heights) @ rule / math.pi


@mp.workdps(50)
def imhof(weights):
    """The same chance by Imhof's formula: slow, but with no contour to choose."""

    def integrand(t):
        return mp.fprod(1 / mp.sqrt(1 - 1j * t * weight) for weight in weights).imag / t

    return float(0.5 - mp.quad(integrand, [0, *(mp.mpf(10) ** power for power in range(-1, 20, 2)), mp.inf]) / mp.pi)


@lru_cache(maxsize=2)
def mann_whitney_shares(n1, n2):
    """The largest observation is in the first sample, and beats all of the second, or it is not."""
    row = [np.ones(1)] * (n2 + 1)
    for i in range(1, n1 + 1):
        for j in range(1, n2 + 1):
            shares = np.zeros(i * j + 1)
            shares[j:] = row[j] * (i / (i + j))
            shares[: len(row[j - 1])] += row[j - 1] * (j / (i + j))
            row[j] = shares
    return row[n2]


@lru_cache(maxsize=32)
def wilcoxon_counts(n):
    """Exact integers while they are quick, and then the widest floats."""
    counts = np.zeros(n * (n + 1) // 2 + 1, dtype=object if n <= 200 else np.longdouble)
    counts[0], largest = 1, 0
    for rank in range(1, n + 1):
        counts[rank : rank + largest + 1] += counts[: largest + 1]
        largest += rank
    return counts


def _rank_tail(weights, u, tail):
    lower, upper = (float(part.sum() / weights.sum()) for part in (weights[: int(u) + 1], weights[int(u) :]))
    return {"lower": lower, "upper": upper, "two-sided": min(2 * lower, 2 * upper, 1)}[tail]


def mackinnon(trend, variables, n):
    """MacKinnon's (2010) values at 1, 5 and 10%, as statsmodels holds them."""
    surfaces = tau_2010s[{"none": "n", "constant": "c", "linear": "ct"}[trend]][variables - 1]
    # One coefficient is -22.527 in other copies of the table. With -33.527, a 1% value is off by 0.03 at n = 20.
    return np.where(surfaces == -33.527, -22.527, surfaces) @ (1 / n) ** np.arange(4)


TAILS = {
    "studentized-range": largest_t.studentized_range,
    "dunnett": largest_t.dunnett,
    "correlation": correlation,
    "durbin-watson-lower": lambda d, tail, n, k: negative_sum(durbin_watson_weights("lower", d, tail, n, k)),
    "durbin-watson-upper": lambda d, tail, n, k: negative_sum(durbin_watson_weights("upper", d, tail, n, k)),
    "qlr": qlr,
    "mann-whitney": lambda u, tail, n1, n2: _rank_tail(mann_whitney_shares(n1, n2), u, tail),
    "wilcoxon": lambda u, tail, n: _rank_tail(wilcoxon_counts(n), u, tail),
}
