"""Power and sequential boundaries by other routes than the service's, on seeded sweeps."""

import math

import mpmath
import numpy as np
from scipy import special, stats

import statbook

POWER_PROMISE, BOUNDARY_PROMISE = 1e-9, 1e-8
BOUNDARIES = ("pocock", "obrien-fleming", "pocock-spending", "obrien-fleming-spending")


def power(
    test, effect, n, alpha=0.05, tail="two-sided", baseline=None, groups=None, restrictions=None, k=None, df=None
):
    if test == "proportions":
        return _power_of_proportions(effect, n, alpha, tail, baseline)
    if test == "chi2":
        return stats.ncx2.sf(statbook.critical_value("chi2", alpha, df=df).value, df, n * effect**2)
    if test.endswith("-t"):
        df2, shift = (n - 1, effect * n**0.5) if test == "one-sample-t" else (2 * n - 2, effect * (n / 2) ** 0.5)
        t = statbook.critical_value("t", alpha, tail, df=df2).value
        far = tail == "two-sided"
        return _over_s(lambda s: special.ndtr(shift - t * s) + far * special.ndtr(-shift - t * s), df2, abs(shift), t)
    if test == "anova":
        df1, df2, noncentrality = groups - 1, groups * (n - 1), groups * n * effect**2
    else:
        df1, df2, noncentrality = restrictions, n - (k or restrictions) - 1, n * effect
    x = df1 * statbook.critical_value("f", alpha, df1=df1, df2=df2).value
    size = (noncentrality + df1) ** 0.5
    least = max(size - 12, 0) ** 2  # below it the tail is 1, and scipy's may overflow
    return _over_s(lambda s: stats.ncx2.sf(np.maximum(x * s * s, least), df1, noncentrality), df2, size, x**0.5)


def _over_s(chance, df, size, hurdle):
    """Average a chance, which falls where hurdle·s passes `size`, over z = ln s², where df·s² is χ²."""
    spread = math.sqrt(2 / df)
    lowest, highest = -240 / df - 16 * spread, math.log1p(240 / df + 16 * spread)
    falls = 2 * np.log(np.maximum(size + np.arange(-15, 20, 0.5), 1e-3) / hurdle)
    edges = np.unique(np.clip([*np.linspace(lowest, highest, 300), *falls], lowest, highest))
    nodes, weights = special.roots_legendre(12)
    z = edges[:-1, None] + np.diff(edges)[:, None] * (1 + nodes) / 2
    remainder = np.where(abs(z) < 1e-3, z * z / 2 + z**3 / 6 + z**4 / 24 + z**5 / 120, np.expm1(z) - z)
    mass = np.exp(-df / 2 * remainder) * weights * np.diff(edges)[:, None]
    return (mass * chance(np.exp(z / 2))).sum() / mass.sum()


@mpmath.workdps(60)
def _power_of_proportions(effect, n, alpha, tail, baseline):
    first, second = mpmath.mpf(baseline), mpmath.mpf(baseline) + effect
    z = -mpmath.sqrt(2) * mpmath.erfinv(mpmath.mpf(alpha) * (1 if tail == "two-sided" else 2) - 1)
    pooled = (first + second) / 2
    hurdle = z * mpmath.sqrt(2 * pooled * (1 - pooled) / n)
    spread = mpmath.sqrt((first * (1 - first) + second * (1 - second)) / n)
    far = mpmath.ncdf((-effect - hurdle) / spread) if tail == "two-sided" else 0
    return float(mpmath.ncdf((effect - hurdle) / spread) + far)


def experiments(count, seed):
    """Yield a test with its parameters, a size, and a power to aim for."""
    rng = np.random.default_rng(seed)

    def between(low, high):
        return float(low * (high / low) ** rng.random())

    for _ in range(count):
        tail, many = str(rng.choice(["two-sided", "upper"])), round(between(1, rng.choice([20, 9999])))
        test, parameters, fewest = [
            ("one-sample-t", {"tail": tail}, 2),
            ("two-sample-t", {"tail": tail}, 2),
            ("proportions", {"tail": tail, "baseline": between(1e-6, 0.99)}, 1),
            ("anova", {"groups": many + 1}, 2),
            ("regression", {"restrictions": many, "k": many + int(rng.choice([0, 7]))}, many + 9),
            ("chi2", {"df": many}, 1),
        ][rng.integers(6)]
        alpha = between(1e-30 if rng.random() < 0.3 else 1e-3, 0.5)
        n = fewest - 1 + round(between(1, rng.choice([30, 1e4, 1e7])))
        target = between(2 * alpha, 1) * 0.999 if rng.random() < 0.4 else 1 - between(1e-6, 0.4)
        yield test, parameters | {"alpha": alpha}, n, target


def power_errors(count, seed):
    """Solve for the effect, and then for n again. Yield the errors of the powers, where the effect is within reach."""
    for test, parameters, n, target in experiments(count, seed):
        try:
            effect = statbook.power(test, n=n, power=target, **parameters).effect
        except statbook.InputError:
            continue
        yield abs(power(test, effect, n, **parameters) / target - 1)
        smaller = statbook.power(test, effect=effect / 2, power=target, **parameters)
        assert smaller.power >= target > statbook.power(test, effect=effect / 2, n=smaller.n - 1, **parameters).power
        yield abs(smaller.power / power(test, effect / 2, smaller.n, **parameters) - 1)


def alpha_spent(hurdles, shares, tail):
    """Carry the density of the score z·√t itself, on one set of Gauss–Legendre nodes."""
    nodes, weights = special.roots_legendre(700)
    score, mass, steps = np.zeros(1), np.ones(1), []
    for hurdle, share, spread in zip(hurdles, shares, np.sqrt(np.diff(shares, prepend=0)), strict=True):
        high = hurdle * share**0.5
        low = -high if tail == "two-sided" else -9 * share**0.5
        steps.append(
            mass @ (special.ndtr((score - high) / spread) + (low == -high) * special.ndtr((low - score) / spread))
        )
        later = low + (high - low) * (1 + nodes) / 2
        score, mass = later, stats.norm.pdf(later[:, None], score, spread) @ mass * weights * (high - low) / 2
    return np.cumsum(steps)


def boundary_errors(count, seed, most_looks=30):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        boundary, tail = str(rng.choice(BOUNDARIES)), str(rng.choice(["two-sided", "upper"]))
        steps = 0.05 + rng.exponential(size=rng.integers(1, most_looks + 1))
        shares, alpha = np.cumsum(steps) / np.cumsum(steps)[-1], 0.5 * 1e-6 ** rng.random() ** 2
        found = statbook.sequential(boundary, information=shares, alpha=alpha, tail=tail)
        truth = alpha_spent(found.critical_values, shares, tail)
        held = truth > 1e-280
        yield max(abs(truth[-1] / alpha - 1), *abs(found.alpha_spent[held] / truth[held] - 1))
