"""Tail probabilities in 50-digit arithmetic, and a seeded sweep over the range that is promised."""

import math
from typing import NamedTuple

import mpmath as mp
import numpy as np


class Point(NamedTuple):
    distribution: str
    tail: str
    alpha: float
    df: dict


def sweep(count, seed):
    rng = np.random.default_rng(seed)

    def some_df(infinite):
        df = 10 ** rng.uniform(-1, 12 if rng.random() < 0.4 else 4.5)
        return math.inf if infinite and rng.random() < 0.1 else float(math.ceil(df)) if rng.random() < 0.4 else df

    for _ in range(count):
        distribution = str(rng.choice(["normal", "t", "chi2", "f"], p=[0.05, 0.25, 0.25, 0.45]))
        names = {"normal": [], "f": ["df1", "df2"]}.get(distribution, ["df"])
        df = {name: some_df(distribution != "chi2") for name in names}
        if df.get("df1") == df.get("df2") == math.inf:
            df["df1"] = 3.0
        far, near_one = 10 ** -(300 ** rng.random()), 1 - 10 ** rng.uniform(-15, -1)
        alpha = rng.choice([far, rng.random(), near_one, 0.5 - 10 ** rng.uniform(-12, -1)], p=[0.7, 0.2, 0.05, 0.05])
        yield Point(distribution, str(rng.choice(["upper", "lower"])), float(alpha), df)


@mp.workdps(50)
def tail_and_slope(distribution, tail, x, df):
    """The tail's probability, and the size of its derivative in ln |x|."""
    x = mp.mpf(x)
    if distribution in ("normal", "t"):
        beyond, slope = _f_tail(x * x, 1, df.get("df", math.inf), upper=True)
        return (beyond / 2 if (x > 0) == (tail == "upper") else 1 - beyond / 2), slope
    if distribution == "chi2":
        return _f_tail(x / df["df"], df["df"], math.inf, tail == "upper")
    return _f_tail(x, df["df1"], df["df2"], tail == "upper")


@mp.workdps(50)
def errors(point, critical_value, p_value):
    """The relative errors of a critical value, and of the p-value computed at it; and the true p-value."""
    truth, slope = tail_and_slope(point.distribution, point.tail, critical_value, point.df)
    return float(abs(truth - point.alpha) / slope), float(abs(p_value / truth - 1)), float(truth)


def _f_tail(x, df1, df2, upper):
    """Integrates the density of ln F outwards from ln x, in stretches that double."""
    a, b, z = mp.mpf(df1) / 2, mp.mpf(df2) / 2, mp.log(x)
    if z < 0:
        a, b, z, upper = b, a, -z, not upper
    if b == mp.inf:
        constant, kernel = a * mp.log(a) - mp.loggamma(a), lambda z: a * (z - mp.exp(z))
    elif a == mp.inf:
        constant, kernel = b * mp.log(b) - mp.loggamma(b), lambda z: -b * (z + mp.exp(-z))
    else:
        constant = a * mp.log(a / b) + mp.loggamma(a + b) - mp.loggamma(a) - mp.loggamma(b)
        kernel = lambda z: a * z - (a + b) * mp.log1p(a / b * mp.exp(z))  # noqa: E731
    top, step = kernel(z), mp.mpf(1)
    while top - kernel(z + step) > 2:
        step /= 4
    ends = [0, 1]
    while top - kernel(z + step * ends[-1]) < 70:
        ends.append(2 * ends[-1])

    def height(s):
        with mp.workdps(50):
            return mp.exp(kernel(z + step * s) - top)

    with mp.workdps(30):
        area = mp.quad(height, ends, method="gauss-legendre")
    density = mp.exp(constant + top)
    return (density * step * area if upper else 1 - density * step * area), density
