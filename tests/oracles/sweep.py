"""A seeded sweep over the promised ranges of the distributions beyond the normal, t, χ² and F."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from statbook_kit.errors import InputError
from tables_api.core.distributions import critical_value, p_value
from tests.oracles.distributions import TAILS, mackinnon

PROMISE = 1e-9
RANKS = ("mann-whitney", "wilcoxon")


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
    }[distribution]
    for _ in range(count):
        choices, parameters = draw()
        alpha = min(max(10 ** -between(math.log10(2), 30), 1e-30), 0.5)
        yield Point(distribution, str(rng.choice(choices)), alpha, parameters)


def check(point):
    """Our critical value and its relative error, then (statistic, true p, our error) there and nearer to p = 1."""
    distribution, tail, _, parameters = point

    @cache
    def truth(x):
        return TAILS[distribution](x, tail, **parameters)

    x, x_error, inner = (_check_rank if distribution in RANKS else _check_continuous)(point, truth)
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
    may_be_negative = distribution == "dunnett" and tail == "upper"
    return x, x_error, 0.7 * median - may_be_negative


def _check_rank(point, truth):
    """A critical value is right, or not: its tail is within alpha and the next one's is not."""
    distribution, tail, alpha, parameters = point
    largest = math.prod(parameters.values()) if distribution == "mann-whitney" else sum(range(parameters["n"] + 1))
    extreme, inward = (0, 1) if tail == "lower" else (largest, -1)
    try:
        x = critical_value(distribution, alpha, tail, **parameters).value
    except InputError:
        return None, float(truth(extreme) <= alpha), largest // 3
    return x, float(not truth(x) <= alpha * (1 + 1e-13) < truth(x + inward)), largest // 3


def distance_from_mackinnon():
    cases = [("none", 1), *((trend, variables) for trend in ("constant", "linear") for variables in range(1, 7))]
    return max(
        np.abs(
            critical_value("dickey-fuller", [0.01, 0.05, 0.1], n=n, trend=trend, variables=variables).value
            - mackinnon(trend, variables, n)
        ).max()
        for trend, variables in cases
        for n in (20, 23, 30, 50, 100, 250, 1000, math.inf)
    )
