"""A seeded sweep over the promised ranges of the distributions beyond the normal, t, χ² and F."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from statbook_kit.errors import InputError
from tables_api.core.distributions import critical_value, p_value
from tables_api.core.tables.compute import table
from tests.oracles import distributions, laboratory

PROMISE = 1e-9
LARGE_KOLMOGOROV_SMIRNOV_PROMISE = 1e-7
TAILS = distributions.TAILS | laboratory.TAILS
DISCRETE = ("mann-whitney", "wilcoxon", "binomial", "poisson")


class Point(NamedTuple):
    distribution: str
    tail: str
    alpha: float
    parameters: dict


def sweep(distribution, count, seed, largest_sample=math.inf):
    """Each number is at an end of its range one time in four, and otherwise spread evenly in its logarithm."""
    rng = np.random.default_rng(seed)

    def between(low, high):
        return float(rng.choice([low, high, low * (high / low) ** rng.random()], p=[0.125, 0.125, 0.75]))

    def size(low, high):
        return round(between(low, min(high, largest_sample)))

    def error_df():
        return float(rng.choice([between(1, 200), between(200, 1e9), math.inf], p=[0.65, 0.2, 0.15]))

    def trim():
        near_an_end = between(0.01, 0.45)
        return round(rng.choice([near_an_end, 0.46 - near_an_end]), 6)

    def durbin_watson():
        n = size(3, 10_000)
        k = size(1, n - 2) - 1
        return ["lower", "upper"], {"n": n, "k": k if rng.random() < 0.7 else n - 3 - k}

    def kolmogorov_smirnov():
        """Past 140 values, the two-sided statistic has a promise of its own."""
        return (["upper"], {"n": size(1, 1e6)}) if rng.random() < 0.5 else (["two-sided"], {"n": size(1, 140)})

    def binomial():
        rare = between(1e-12, 0.5) if rng.random() < 0.3 else between(0.001, 0.5)
        return every_tail, {"n": size(1, 1e9), "probability": rare if rng.random() < 0.6 else 1 - rare}

    def dixon():
        ratio, fewest = [("r10", 3), ("r11", 4), ("r21", 5), ("r22", 6)][rng.integers(4)]
        return one_or_two_sides, {"n": size(fewest, 100), "ratio": ratio}

    def usually_small(low, high):
        return between(low, high if rng.random() < 0.4 else 60)

    def variances():
        return ["upper"], {"groups": round(usually_small(2, 1e6)), "df": usually_small(1, 1e6)}

    one_or_two_sides = ["two-sided", "upper"]
    every_tail = ["two-sided", "upper", "lower"]
    draw = {
        "studentized-range": lambda: (["upper"], {"groups": round(between(2, 1000)), "df": error_df()}),
        "dunnett": lambda: (
            ["two-sided", "upper"],
            {"comparisons": round(between(1, 1e6)), "df": error_df(), "correlation": 1 - between(0.01, 1)},
        ),
        "correlation": lambda: (every_tail, {"df": between(1, 1e12)}),
        "durbin-watson-lower": durbin_watson,
        "durbin-watson-upper": durbin_watson,
        "qlr": lambda: (["upper"], {"restrictions": round(between(1, 100)), "trim": trim()}),
        "mann-whitney": lambda: (every_tail, {"n1": size(1, 200), "n2": size(1, 200)}),
        "wilcoxon": lambda: (every_tail, {"n": size(1, 1000)}),
        "kolmogorov-smirnov": kolmogorov_smirnov,
        "binomial": binomial,
        "poisson": lambda: (every_tail, {"mean": between(1e-12, 1e9) if rng.random() < 0.5 else between(0.1, 1e4)}),
        "grubbs": lambda: (one_or_two_sides, {"n": round(usually_small(3, 1e7))}),
        "dixon": dixon,
        "cochran": variances,
        "mandel-h": lambda: (["two-sided"], {"groups": round(usually_small(3, 1e7))}),
        "mandel-k": variances,
        "tolerance": lambda: (
            one_or_two_sides,
            {"n": round(usually_small(2, 1e9)), "coverage": 1 - between(1e-9, 0.5)},
        ),
    }[distribution]
    for _ in range(count):
        choices, parameters = draw()
        alpha = min(max(10 ** -between(math.log10(2), 30), 1e-30), 0.5)
        yield Point(distribution, str(rng.choice(choices)), alpha, parameters)


def check(point):
    """Return our critical value and its error, and (statistic, true p, our error) there and nearer to p = 1."""
    distribution, tail, _, parameters = point

    @cache
    def truth(x):
        return TAILS[distribution](x, tail, **parameters)

    x, x_error, inner = (_check_discrete if distribution in DISCRETE else _check_continuous)(point, truth)
    p_values = []
    for statistic in [inner] if x is None else [x, inner]:
        found, true_p = p_value(distribution, statistic, tail, **parameters), truth(statistic)
        expected = max(true_p, 1e-30) if found.p_is_bound else true_p
        p_values.append((statistic, true_p, abs(found.p / expected - 1) if expected else found.p))
    return x, x_error, p_values


def _check_continuous(point, truth):
    distribution, tail, alpha, parameters = point
    x = critical_value(distribution, alpha, tail, **parameters).value
    inward = PROMISE * abs(x) * (1 if tail == "lower" else -1)
    miss = abs(truth(x) - alpha) if x else abs(alpha - 0.5)
    x_error = PROMISE * miss / abs(truth(x + inward) - truth(x)) if x else miss
    if distribution.startswith("durbin-watson"):
        other_tail = "upper" if tail == "lower" else "lower"
        return x, x_error, critical_value(distribution, math.sqrt(alpha / 2), other_tail, **parameters).value
    median = critical_value(distribution, 0.5, tail, **parameters).value
    if distribution in laboratory.TAILS:
        spread = critical_value(distribution, 0.1, tail, **parameters).value - median
        return x, x_error, max(median - 0.4 * spread, 0.7 * median)
    may_be_negative = distribution == "dunnett" and tail == "upper"
    return x, x_error, 0.7 * median - may_be_negative


def _check_discrete(point, truth):
    """A critical value is right, or not: its tail is within its share of alpha, and the next one's is not."""
    distribution, tail, alpha, parameters = point
    largest, inner = _largest_and_inner(distribution, **parameters)
    try:
        found = critical_value(distribution, alpha, tail, **parameters)
    except InputError:
        found = (math.nan, math.nan)
    values = {"upper": found[0], "lower": found[1]} if tail == "two-sided" else {tail: found[0]}
    share, errors = alpha / len(values) * (1 + 1e-13), 0
    for side, x in values.items():
        extreme, inward = (0, 1) if side == "lower" else (largest, -1)
        if math.isnan(x):
            errors += TAILS[distribution](extreme, side, **parameters) <= share
        else:
            at_x, next_in = (TAILS[distribution](each, side, **parameters) for each in (x, x + inward))
            errors += not at_x <= share < next_in
    return next((x for x in values.values() if not math.isnan(x)), None), float(errors), inner


def _largest_and_inner(distribution, n=0, n1=0, n2=0, probability=0, mean=0):
    if distribution in ("binomial", "poisson"):
        return n or 10**15, math.floor(n * probability + mean)
    largest = n1 * n2 + n * (n + 1) // 2
    return largest, largest // 3


def control_chart_error(sizes):
    found, expected = table("control-chart", n=sizes).values, np.array([laboratory.control_chart(n) for n in sizes])
    return (np.abs(found - expected) / np.where(expected, expected, 1)).max()


def large_kolmogorov_smirnov_error(sizes, count):
    """Return the worst relative error of two-sided p-values past n = 140, for d·√n from 0.2 to 2.2."""
    cases = [(round(z / math.sqrt(n) * 2**12) / 2**12, n) for n in sizes for z in np.linspace(0.2, 2.2, count)]
    return max(
        abs(p_value("kolmogorov-smirnov", d, n=n).p / laboratory.kolmogorov_smirnov(d, "two-sided", n) - 1)
        for d, n in cases
    )


def distance_from_mackinnon():
    cases = [("none", 1), *((trend, variables) for trend in ("constant", "linear") for variables in range(1, 7))]
    return max(
        np.abs(
            critical_value("dickey-fuller", [0.01, 0.05, 0.1], n=n, trend=trend, variables=variables).value
            - distributions.mackinnon(trend, variables, n)
        ).max()
        for trend, variables in cases
        for n in (20, 23, 30, 50, 100, 250, 1000, math.inf)
    )
