"""Normal tolerance factors: the k for which mean ± k·s, or mean + k·s alone, covers a share of the population.

The "upper tail" at k is the chance that the limits cover less than that share, which is 1 − the confidence.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats, Indices
from tables_api.core.distributions.answers import CriticalValue, PValue, Tail
from tables_api.core.distributions.family import DOWN_TO_1E_30, Family, from_log
from tables_api.core.distributions.wording import Explanation, Wording, as_given, figure, p_headline, p_in_words
from tables_api.core.numerics import incomplete
from tables_api.core.numerics.batches import by_shape
from tables_api.core.numerics.idle_cores import on_idle_cores
from tables_api.core.numerics.numbers import Numbers, pick, replaced
from tables_api.core.numerics.quadrature import NEGLIGIBLE_P, mean_over_s
from tables_api.core.numerics.roots import invert
from tables_api.core.page import Page, confidence, down, percent, percents
from tables_api.core.parameters import Choice, Number

_N = Number("n", "Observations", 2, 1e9, whole=True, example=10)
_COVERAGE = Number("coverage", "Share of the population to cover", 0.5, 0.999999999, default=0.95)
_FARTHEST_K = 1e40  # where p is below 1e-38 even for two observations
_FARTHEST_MEAN = 14.0  # in standard errors, beyond which lies a chance of 1e-44
_SCIPYS_SMALLEST_P, _SCIPYS_LARGEST_N = 1e-10, 1e4
_FRACTIONS = (np.arange(40) + 0.5) / 40

LogTail = Callable[[Floats, Indices], Floats]


def _two_sided(n: Floats, coverage: Floats) -> LogTail:
    """If the mean is off by z, the interval needs a half-width w(z), and falls short if k·s is less than that.

    That chance is averaged over z, on nodes that a sinh map crowds near 0, where w bends.
    """
    scale = down(np.minimum(np.sqrt(n) / -special.ndtri((1 - coverage) / 2), 4))
    reach = np.arcsinh(_FARTHEST_MEAN / scale)
    errors = scale * np.sinh(reach * _FRACTIONS)
    weights = np.exp(-(errors**2) / 2) * np.hypot(scale, errors) * reach / len(_FRACTIONS) * math.sqrt(2 / math.pi)
    needed = _half_width(errors / down(np.sqrt(n)), down(1 - coverage))

    @np.errstate(over="ignore")
    def log_tail(k: Floats, at: Indices) -> Floats:
        half_df = np.broadcast_to(down(n[at] - 1) / 2, needed[at].shape)
        too_narrow = incomplete.gamma_chance(half_df * (needed[at] / down(k)) ** 2, False, half_df)
        return np.log(np.maximum((too_narrow * weights[at]).sum(axis=1), NEGLIGIBLE_P))

    return log_tail


def _half_width(z: Floats, uncovered: Floats) -> Floats:
    """Solve for the w that leaves a share `uncovered` outside z ± w, by Newton's method on its logarithm."""
    w = np.maximum(-special.ndtri(uncovered / 2), z - special.ndtri(uncovered))
    for _ in range(5):  # the start is so near that these reach the last bit
        outside = special.ndtr(z - w) + special.ndtr(-z - w)
        density = (np.exp(-((w - z) ** 2) / 2) + np.exp(-((w + z) ** 2) / 2)) / math.sqrt(2 * math.pi)
        w += np.log(outside / uncovered) * outside / density
    return w


def _one_sided(n: Floats, coverage: Floats) -> LogTail:
    """The limit falls short if the mean is below z − k·s, where z is the population's quantile: a noncentral t."""
    quantiles = special.ndtri(coverage)

    def log_tail(k: Floats, at: Indices) -> Floats:
        size, z, outward = n[at], quantiles[at], np.maximum(k, 0)
        # Where the normal tail falls like exp(−x²/2), the integrand's peak solves a quadratic in s.
        leading, half_linear = size - 1 + size * outward**2, size * outward * z / 2
        peak = np.minimum((half_linear + np.sqrt(half_linear**2 + leading * (size - 1))) / leading, 1)

        def log_chance(s: Floats, rows: Indices) -> Floats:
            return np.log(special.ndtr(np.sqrt(size[rows, None]) * (z[rows, None] - k[rows, None] * s)))

        return np.log(mean_over_s(log_chance, (size - 1) / 2, 2 * np.log(peak)))

    return log_tail


def _probability(k: Numbers, tail: Tail, n: Numbers, coverage: Numbers) -> tuple[Numbers, Numbers]:
    def log_tail(k: Floats, n: Floats, coverage: Floats) -> Floats:
        law = _two_sided if tail == "two-sided" else _one_sided
        return law(n, coverage)(np.minimum(k, _FARTHEST_K), np.arange(len(k)))

    def by_scipy(k: Numbers, n: Numbers, coverage: Numbers) -> Numbers:
        p = special.nctdtr(n - 1, -special.ndtri(coverage) * n**0.5, -k * n**0.5)
        return np.log(pick(p >= _SCIPYS_SMALLEST_P, p, math.nan))

    return from_log(_by_scipy_or_else(by_scipy, (tail == "upper") & (k < 1e10), log_tail, k, n, coverage))


def _quantile(level: Numbers, tail: Tail, n: Numbers, coverage: Numbers) -> tuple[Numbers, None]:
    applies = (tail == "upper") & (level >= _SCIPYS_SMALLEST_P)
    k = _by_scipy_or_else(_scipys_factor, applies, partial(_solve, tail), level, n, coverage)
    return pick((tail == "upper") & (level == 0.5) & (coverage == 0.5), 0.0, k), None


@partial(on_idle_cores, piece=250)
def _scipys_factor(level: Numbers, n: Numbers, coverage: Numbers) -> Numbers:
    return -special.nctdtrit(n - 1, -special.ndtri(coverage) * n**0.5, level) / n**0.5


def _solve(tail: Tail, level: Floats, n: Floats, coverage: Floats) -> Floats:
    inflation = np.sqrt((n - 1) / (2 * special.gammaincinv((n - 1) / 2, level)))  # 1/s, for an unluckily small s
    if tail == "two-sided":
        law, guess = _two_sided, -special.ndtri((1 - coverage) / 2) * np.sqrt(1 + 1 / n) * inflation
    else:
        z, t = special.ndtri(coverage), special.stdtrit(n - 1, level)
        law, guess = _one_sided, z + np.hypot(z * (inflation - 1), t / np.sqrt(n)) + 1e-20
    return invert(law(n, coverage), level, (guess, guess * (1 + 0.02 / np.sqrt(n))), (guess / 10, guess * 10))


def _by_scipy_or_else(
    by_scipy: Callable[..., Numbers], applies: Numbers, otherwise: Callable[..., Floats], *arguments: Numbers
) -> Numbers:
    """Use scipy's noncentral t where it was measured to be right, since it is the quicker for a single value."""
    value, n, _ = arguments
    found = replaced(value * math.nan, applies & (n <= _SCIPYS_LARGEST_N), by_scipy, *arguments)
    return replaced(found, found != found, lambda *each: by_shape(otherwise, [], each), *arguments)


def _claim(k: str, tail: Tail, coverage: float) -> str:
    share = f"at least {percent(coverage)} of a normal population"
    if tail == "two-sided":
        return f"{share} lies within mean ± {k}·s"
    return f"{share} lies below mean + {k}·s"


def _explain_factor(found: CriticalValue, level: float, parameters: dict[str, Any]) -> Explanation:
    k = figure(found.value)
    text = f"With {confidence(level)} confidence, {_claim(k, found.tail, parameters['coverage'])}."
    return Explanation(k, text + f" For a lower limit, take mean − {k}·s instead." * (found.tail == "upper"))


def _explain_risk(found: PValue, k: float, parameters: dict[str, Any]) -> Explanation:
    claim = _claim(as_given(k), found.tail, parameters["coverage"])
    text = f"The claim that {claim} is wrong with probability {p_in_words(found)}. Its confidence is 1 less that."
    return Explanation(p_headline(found), text)


FAMILY = Family(
    name="tolerance",
    label="Normal tolerance factor k",
    aliases=("tolerance-factor", "tolerance-interval", "k-factor"),
    parameters=(_N, _COVERAGE),
    tails=("two-sided", "upper"),
    example_statistic=3,
    probability=_probability,
    quantile=_quantile,
    possible=lambda k, tail, **parameters: k > 0 if tail == "two-sided" else k >= 0,
    why_impossible="a tolerance factor is positive. For a lower limit, mean − k·s, give k itself",
    wording=Wording(_explain_factor, _explain_risk),
    p_range=DOWN_TO_1E_30,
)
PAGE = Page(
    name="tolerance",
    label="Tolerance factors",
    title="Normal tolerance factors k",
    setting="{confidence} confidence, {tail}",
    row_heading="n",
    column_heading="Coverage",
    note="From the mean and the standard deviation s of n values, the two-sided interval mean ± k·s holds at least "
    "the column's share of the population, with the stated confidence. The upper factor gives one limit, mean + k·s "
    "or mean − k·s. The factors are exact, as in ISO 16269-6. Printed two-sided tables often use an approximation: "
    "3.379 for 3.393, at n = 10 with 95% coverage and confidence.",
    cells=FAMILY.cells("n", "coverage", percents),
    defaults={
        _N: (*range(2, 31), 40, 50, 60, 80, 100, 200, 500, 1000),
        _COVERAGE: (0.9, 0.95, 0.99),
        FAMILY.alpha: 0.05,
        Choice("tail", "Tail", FAMILY.tails, "two-sided"): "two-sided",
    },
    digits=3,
)
