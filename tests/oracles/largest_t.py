"""Tukey's and Dunnett's tails by another route: the density of the normal statistic w, times P(s < w/x).

Dense Gauss–Legendre rules, with nothing interpolated. The χ² tails are statbook's, which have their own oracle.
"""

import math

import numpy as np
from scipy import special, stats

from tables_api.core.distributions import p_value


def gauss_legendre(edges):
    nodes, weights = np.polynomial.legendre.leggauss(12)
    halves = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + halves * (1 + nodes)).ravel(), (halves * weights).ravel()


def studentized_range(q, tail, groups, df):
    def density(w):
        middle, weights = gauss_legendre(np.linspace(0, 7, 36))  # of the two extremes; the integrand is even
        outside = special.ndtr(middle - w[:, None] / 2) + special.ndtr(-middle - w[:, None] / 2)
        others_inside = np.exp(special.xlog1py(groups - 2, -np.minimum(outside, 1)))
        return (
            groups * (groups - 1) / math.pi * np.exp(-(w**2) / 4) * (others_inside @ (np.exp(-(middle**2)) * weights))
        )

    return _studentized(density, q, df, reach=24)


def dunnett(x, tail, comparisons, df, correlation):
    shared, own = math.sqrt(correlation), math.sqrt(1 - correlation)

    def density(w):
        """That of one statistic, times the chance that the others are below it."""
        noise, weights = gauss_legendre(np.linspace(-11, 11, 90))
        common = shared * (shared * w[:, None] + own * noise)
        outside = special.ndtr((common - w[:, None]) / own)
        if tail == "two-sided":
            outside += special.ndtr((-common - w[:, None]) / own)
        others_inside = np.exp(special.xlog1py(comparisons - 1, -np.minimum(outside, 1)))
        one = stats.norm.pdf(w) * (2 if tail == "two-sided" else 1)
        return comparisons * one * (others_inside @ (stats.norm.pdf(noise) * weights))

    if x < 0:
        return 1 - _studentized(lambda w: density(-w), -x, df, reach=17)
    return _studentized(density, x, df, reach=17)


def _studentized(density, x, df, reach):
    around_x = x * np.exp(np.linspace(-14, 14, 29) / math.sqrt(2 * df))
    steady = [*np.arange(0, 1.6, 0.04), *np.arange(1.6, 8, 0.15), *np.arange(8, reach, 0.5)]
    edges = np.unique([*np.geomspace(1e-9, 0.03, 12), *steady, *around_x])
    w, weights = gauss_legendre(edges[edges < reach])
    s_is_below = w > x if df == math.inf else p_value("chi2", df * (w / x) ** 2, "lower", df=df).p
    return (density(w) * s_is_below) @ weights
