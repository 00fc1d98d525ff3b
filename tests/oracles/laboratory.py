"""The tails of the laboratory's and the first course's statistics, by other routes than statbook takes."""

import math

import mpmath as mp
import numpy as np
from scipy import optimize, special

from tests.oracles import tails

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(20)


def _rule(edges):
    """Return the nodes and weights of a 20-point Gauss–Legendre rule on each stretch."""
    low, width = np.array(edges[:-1])[:, None], np.diff(edges)[:, None]
    return (low + width * (1 + _NODES) / 2).ravel(), (width * _WEIGHTS / 2).ravel()


def _share_above(share, df1, df2):
    """Return the chance that one χ² is above this share of its sum with another."""
    if not 0 < share < 1:
        return float(share <= 0)
    return float(tails.tail_and_slope("f", "upper", share / (1 - share) * df2 / df1, {"df1": df1, "df2": df2})[0])


@mp.workdps(50)
def mandel_h(h, tail, groups):
    return _share_above(mp.mpf(h) ** 2 * groups / (groups - 1) ** 2, 1, groups - 2)


def grubbs(g, tail, n):
    return min(mandel_h(g, tail, n) * n / (1 if tail == "two-sided" else 2), 1)


@mp.workdps(50)
def mandel_k(k, tail, groups, df):
    return _share_above(mp.mpf(k) ** 2 / groups, df, (groups - 1) * df)


@mp.workdps(50)
def cochran(c, tail, groups, df):
    return min(groups * _share_above(mp.mpf(c), df, (groups - 1) * df), 1)


def dixon(r, tail, n, ratio):
    """Condition on the low end a of the range and the low end b of the gap, where statbook takes the highest value."""
    if r >= 1:
        return 0.0
    above, below = int(ratio[1]), int(ratio[2])
    between = n - above - below - 2
    a, a_weights = _rule(np.linspace(-9, 6, 26))
    span, span_weights = _rule(np.linspace(0, 20, 26))  # the least range for which the ratio exceeds r
    a, width = a[:, None], (1 - r) * span
    inside = special.ndtr(a + width) - special.ndtr(a)
    narrow = width < 0.5
    nodes, weights = np.polynomial.legendre.leggauss(8)
    points = a[..., None] + width[narrow, None] * (1 + nodes) / 2
    inside[:, narrow] = np.exp(-(points**2) / 2) @ weights * width[narrow] / 2 / math.sqrt(2 * math.pi)
    far = special.ndtr(-a - span)
    top = far if above == 1 else far * (2 * special.ndtr(-a - width) - far)
    density = np.exp(-(a**2 + (a + width) ** 2) / 2) / (2 * math.pi) * special.ndtr(a) ** below * inside**between
    orderings = math.factorial(n) // math.factorial(between) / math.factorial(above) / math.factorial(below)
    return min(orderings * (1 - r) * (a_weights @ (density * top) @ span_weights) * (1 + (tail == "two-sided")), 1)


@mp.workdps(35)
def tolerance(k, tail, n, coverage):
    df, k = mp.mpf(n - 1), mp.mpf(k)
    constant = mp.log(2) + df / 2 * mp.log(df / 2) - mp.loggamma(df / 2)

    def density_of_log_s(t):
        return mp.exp(constant + df * (t - mp.exp(2 * t) / 2))

    one_or_two = _two_sided_tolerance if tail == "two-sided" else _one_sided_tolerance
    return float(one_or_two(k, n, mp.mpf(coverage), density_of_log_s))


def _two_sided_tolerance(k, n, coverage, density_of_log_s):
    """Condition on s, where statbook takes the mean: s is too small for any mean, or the mean is too far off."""
    w = narrowest = mp.sqrt(2) * mp.erfinv(coverage)
    total = tails.tail_and_slope("chi2", "lower", (n - 1) * (narrowest / k) ** 2, {"df": n - 1})[0]
    for error, weight in zip(*_rule([0, 0.3, 0.8, 1.6, 3, 5, 8, 11, 15]), strict=True):
        z, step = mp.mpf(error) / mp.sqrt(n), 1
        while abs(step) > 1e-14:
            step = (coverage - mp.ncdf(z + w) + mp.ncdf(z - w)) / (mp.npdf(z + w) + mp.npdf(z - w))
            w += step
        total += weight * 2 * mp.ncdf(-error) * density_of_log_s(mp.log(w / k)) * mp.tanh(z * w) / (w * mp.sqrt(n))
    return total


def _one_sided_tolerance(k, n, coverage, density_of_log_s):
    """Integrate over ln s in stretches that grow away from the integrand's peak."""
    z = mp.sqrt(2) * mp.erfinv(2 * coverage - 1)

    def height(t):
        return density_of_log_s(mp.mpf(t)) * mp.ncdf(max(mp.sqrt(n) * (z - k * mp.exp(t)), -1e6))

    step = 1 / math.sqrt(n * (1 + z * z))
    highest = min(float(mp.log((z + 40 / mp.sqrt(n)) / k)), 0) if k else 0
    peak = optimize.fminbound(lambda t: -float(mp.log(height(t))), highest - 8, highest, xtol=step / 10)
    total = 0
    for direction in (-1, 1):
        ends = [0, step]
        while height(peak + direction * ends[-1]) > 1e-16 * height(peak):
            ends.append(ends[-1] * 1.6 + step)
        total += sum(weight * height(mp.mpf(peak) + direction * t) for t, weight in zip(*_rule(ends), strict=True))
    return total


def kolmogorov_smirnov(d, tail, n):
    if d >= 1:
        return 0.0
    if tail == "upper":
        return _smirnov(d, n)
    return _steck(d, n)


def _smirnov(d, n):
    """Sum every term: with 30 digits in a small sample, and with scipy's double-double arithmetic in a large one."""
    if n > 1000:
        return special.smirnov(n, d)
    with mp.workdps(30):
        d = mp.mpf(d)
        shares = [(j, d + mp.mpf(j) / n) for j in range(n)]
        return float(d * sum(math.comb(n, j) * p ** (j - 1) * (1 - p) ** (n - j) for j, p in shares if p < 1))


def _steck(d, n):
    """Steck's determinant, in exact integers, gives the chance that each order statistic is within its bounds."""
    top, bottom = float(d).as_integer_ratio()
    scale = n * bottom
    lows = [max(i * bottom - n * top, 0) for i in range(1, n + 1)]
    highs = [min(i * bottom + n * top, scale) for i in range(n)]
    minors = [1]  # the j-th is the leading determinant times j! and scale to the power j
    for j in range(1, n + 1):
        gaps = [(i, highs[i] - lows[j - 1]) for i in range(j)]
        minors.append(-sum(math.comb(j, i) * (-gap) ** (j - i) * minors[i] for i, gap in gaps if gap > 0))
    return (scale**n - minors[n]) / scale**n


@mp.workdps(40)
def binomial(x, tail, n, probability):
    p, odds = mp.mpf(probability), np.longdouble(probability) / (1 - np.longdouble(probability))

    def chance_of(x):
        return mp.binomial(n, x) * p**x * (1 - p) ** (n - x)

    return _count_tail(int(x), tail, n, n * probability, chance_of, lambda x: (n - x) / (x + 1) * odds)


@mp.workdps(40)
def poisson(x, tail, mean):
    def chance_of(x):
        return mp.exp(x * mp.log(mean) - mean - mp.loggamma(x + 1))

    return _count_tail(int(x), tail, math.inf, mean, chance_of, lambda x: mean / (x + 1))


def _count_tail(x, tail, largest, mean, chance_of, next_over_this):
    """Add up the probabilities from x outwards, each from the one before it, in the widest floats."""
    reach, own = int(15 * math.sqrt(min(mean, largest - mean))) + 100, chance_of(x)
    if x > mean:
        ratios = next_over_this(np.arange(x, min(x + reach, largest), dtype=np.longdouble))
    else:
        ratios = 1 / next_over_this(np.arange(x - 1, max(x - reach, 0) - 1, -1, dtype=np.longdouble))
    beyond = own * float(np.cumprod(ratios).sum())
    lower, upper = (1 - beyond, own + beyond) if x > mean else (own + beyond, 1 - beyond)
    return float({"lower": lower, "upper": upper, "two-sided": min(2 * lower, 2 * upper, 1)}[tail])


@mp.workdps(30)
def control_chart(n):
    """Return the nine constants. The range's moments come from the joint density of the lowest and highest values."""
    (low, low_weights), (span, span_weights) = _rule(np.linspace(-9, 6, 31)), _rule(np.linspace(0, 16, 31))
    low, high = low[:, None], low[:, None] + span
    joint = np.exp(-(low**2 + high**2) / 2) / (2 * math.pi) * (special.ndtr(high) - special.ndtr(low)) ** (n - 2)
    chances = n * (n - 1) * (low_weights @ joint) * span_weights
    d2 = chances @ span
    d3 = math.sqrt(chances @ (span - d2) ** 2)
    c4 = mp.sqrt(mp.mpf(2) / (n - 1)) * mp.gamma(mp.mpf(n) / 2) / mp.gamma(mp.mpf(n - 1) / 2)
    of_range, of_s, c4 = 3 * d3 / d2, float(3 * mp.sqrt(1 - c4**2) / c4), float(c4)
    a2, a3 = 3 / d2 / math.sqrt(n), 3 / c4 / math.sqrt(n)
    return [d2, d3, c4, a2, a3, max(1 - of_range, 0), 1 + of_range, max(1 - of_s, 0), 1 + of_s]


TAILS = {
    "kolmogorov-smirnov": kolmogorov_smirnov,
    "binomial": binomial,
    "poisson": poisson,
    "grubbs": grubbs,
    "dixon": dixon,
    "cochran": cochran,
    "mandel-h": mandel_h,
    "mandel-k": mandel_k,
    "tolerance": tolerance,
}
