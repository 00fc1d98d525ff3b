"""The bounds dL and dU, between which the Durbin–Watson statistic lies whatever the predictors are.

Each is a randomly weighted mean of n − k − 1 of the eigenvalues 4·sin²(πj/2n): dL of the smallest, from j = 1, and dU
of the largest, up to j = n − 1. The eigenvalues are symmetric about 2, so 4 − dL is distributed as dU.
"""

import math
from collections.abc import Callable
from decimal import Context, Decimal, localcontext
from functools import lru_cache, partial
from typing import Any

import numpy as np

from statbook_kit.arrays import Floats
from statbook_kit.errors import require
from tables_api.core.distributions.answers import CriticalValue, PValue, Tail
from tables_api.core.distributions.family import DOWN_TO_1E_30, Family, from_log
from tables_api.core.distributions.wording import Explanation, Wording, as_given, figure, p_headline, rounded_p
from tables_api.core.numerics import weighted_mean
from tables_api.core.numerics.batches import by_shape
from tables_api.core.numerics.numbers import Numbers
from tables_api.core.page import Cells, Page, down, labels, percent
from tables_api.core.parameters import Number

_N = Number("n", "Observations", 3, 10_000, whole=True, example=30)
_K = Number("k", "Predictors beside the intercept", 0, 9_997, whole=True, example=2)
_PI = Decimal("3.14159265358979323846264338327950288419716939937510582097494")
_EIGENVALUES_A_STEP = 2000


def _probability(is_upper_bound: bool, d: Numbers, tail: Tail, n: Numbers, k: Numbers) -> tuple[Numbers, Numbers]:
    """Compute the tail on d's side of the mean, from d's distance to that end of the range."""
    first, last = (k + 1, n - 1) if is_upper_bound else (np.ones_like(k), n - k - 1)
    low_side = d < _mean_eigenvalue(first, last, n)
    inside = np.where(low_side, 1, -1) * _above_eigenvalue(d, np.where(low_side, first, last), n)
    mirrored_first = np.where(low_side, first, n - last)
    log_p = _over_gaps(weighted_mean.log_lower_tail, np.where(inside > 0, inside, 1e-60), mirrored_first, n, k)
    log_p = np.where(inside > 0, log_p, -math.inf)
    return from_log(np.where(low_side == (tail == "lower"), log_p, np.log1p(-np.exp(log_p))))


def _quantile(is_upper_bound: bool, level: Numbers, tail: Tail, n: Numbers, k: Numbers) -> tuple[Numbers, None]:
    first, last = (k + 1, n - 1) if is_upper_bound else (1, n - k - 1)
    if tail == "lower":
        return _eigenvalue(first, n) + _over_gaps(weighted_mean.lower_quantile, level, first, n, k), None
    return _eigenvalue(last, n) - _over_gaps(weighted_mean.lower_quantile, level, n - last, n, k), None


def _over_gaps(
    compute: Callable[[Floats, Floats], Floats], value: Numbers, first: Numbers, n: Numbers, k: Numbers
) -> Numbers:
    """Call `compute(value, gaps)`, with the gaps from eigenvalue `first` to each of the n − k − 1 from it on."""

    def on_rows(width: float, value: Floats, first: Floats, n: Floats, count: Floats) -> Floats:
        steps, angle = np.arange(width), math.pi / (2 * down(n))
        gaps = 4 * np.sin(angle * steps) * np.sin(angle * (2 * down(first) + steps))
        return compute(value, np.where(steps < down(count), gaps, np.nan))

    count = n - k - 1
    width = np.ceil(1.4 ** np.ceil(np.log(count + 0.5) / math.log(1.4)))  # similar counts are padded to one width
    return by_shape(on_rows, [width], [value, first, n, count], np.ceil(_EIGENVALUES_A_STEP / width).astype(int))


def _eigenvalue(j: Numbers, n: Numbers) -> Numbers:
    return 4 * np.sin(math.pi * j / (2 * n)) ** 2


def _mean_eigenvalue(first: Numbers, last: Numbers, n: Numbers) -> Numbers:
    count, angle = last - first + 1, math.pi / (2 * n)
    return 2 - 2 * np.cos((first + last) * angle) * np.sin(count * angle) / (count * np.sin(angle))


def _above_eigenvalue(d: Numbers, j: Numbers, n: Numbers) -> Floats:
    """Return d less an eigenvalue. Near the range's end, p depends on more of the eigenvalue than a double holds."""
    rounded = _eigenvalue(j, n)
    difference = np.array(d - rounded)
    near = np.abs(difference) < 1e-3 * rounded
    d, j, n = (np.asarray(each)[near] for each in (d, j, n))

    def exactly(j: float, n: float, d: Floats) -> Floats:
        leading, remainder = _split_eigenvalue(int(j), int(n))
        return d - leading - remainder

    difference[near] = by_shape(exactly, [j, n], [d], 100_000)
    return difference


@lru_cache(maxsize=1000)
def _split_eigenvalue(j: int, n: int) -> tuple[float, float]:
    """Return 2 − 2·cos(πj/n) by its power series, as the sum of two doubles."""
    with localcontext(Context(prec=58)):
        square, term, total = (_PI * j / n) ** 2, Decimal(-2), Decimal(0)
        for power in range(2, 70, 2):
            term *= -square / (power * (power - 1))
            total += term
        total = round(total, 50)  # so that 1, 2 and 3 are exact
        return float(total), float(total - Decimal(float(total)))


def _check_rows(n: Numbers, k: Numbers) -> None:
    require(n >= k + 3, n, "n", "the bounds need at least k + 3 observations", "no_such_value")


class _BetweenBounds(Family):
    """The statistic itself. Its answers are the cautious ends of the two bounds', which they carry as `bounds`."""

    def critical_value(self, alpha: Numbers, tail: Tail, tests: int = 1, **parameters: Any) -> CriticalValue:
        low, high = (each.critical_value(alpha, tail, tests, **parameters).value for each in (LOWER_BOUND, UPPER_BOUND))
        found = CriticalValue(low if tail == "lower" else high, None, tail)
        found.bounds = low, high
        return found

    def p_value(self, x: Numbers, tail: Tail, **parameters: Any) -> PValue:
        by_lower, by_upper = (each.p_value(x, tail, **parameters) for each in (LOWER_BOUND, UPPER_BOUND))
        least, found = (by_upper, by_lower) if tail == "lower" else (by_lower, by_upper)
        found.bounds, found.p_is_bound = (least.p, found.p), found.p >= 0
        return found


def _explain_bounds(found: CriticalValue, level: float, parameters: dict[str, Any]) -> Explanation:
    low, high = map(figure, found.bounds or ())
    below, above = f"below {low}", f"above {high}"
    sign, rejects, keeps = ("positive", below, above) if found.tail == "lower" else ("negative", above, below)
    return Explanation(
        f"dL = {low}, dU = {high}" if found.tail == "lower" else f"4 − dU = {low}, 4 − dL = {high}",
        f"At the {percent(level, 6)} level, a d {rejects} shows {sign} autocorrelation, and a d {keeps} does not. "
        "Between the two bounds the test is inconclusive.",
    )


def _explain_p_values(found: PValue, d: float, parameters: dict[str, Any]) -> Explanation:
    assert found.bounds
    least, most = map(rounded_p, found.bounds)
    sign = "positive" if found.tail == "lower" else "negative"
    subject = f"Against {sign} autocorrelation, the p-value of d = {as_given(d)}"
    if least == most or found.bounds[0] <= DOWN_TO_1E_30[0]:
        return Explanation(f"p ≤ {most}", f"{subject} is at most {most}, whatever the predictors.")
    return Explanation(
        f"p from {least} to {most}",
        f"{subject} depends on the predictors. By one bound it is {least}, and by the other {most}. "
        "At a level between those the test is inconclusive.",
    )


_ONE_BOUND = "This is one of two bounds, between which the test is inconclusive. The name durbin-watson gives both."


def _family(kind: type[Family], is_upper_bound: bool, **declared: Any) -> Family:
    return kind(
        parameters=(_N, _K),
        tails=("lower", "upper"),
        example_statistic=1.2,
        probability=partial(_probability, is_upper_bound),
        quantile=partial(_quantile, is_upper_bound),
        possible=lambda d, tail, **parameters: (d >= 0) & (d <= 4),
        why_impossible="a Durbin–Watson statistic is from 0 to 4",
        check_together=_check_rows,
        p_range=DOWN_TO_1E_30,
        **declared,
    )


FAMILY = _family(
    _BetweenBounds,
    is_upper_bound=False,
    name="durbin-watson",
    label="Durbin–Watson, both bounds",
    aliases=("dw",),
    wording=Wording(_explain_bounds, _explain_p_values),
)
LOWER_BOUND, UPPER_BOUND = (
    _family(
        Family,
        is_upper_bound=side == "upper",
        name=f"durbin-watson-{side}",
        label=f"Durbin–Watson {side} bound, {symbol}",
        aliases=(symbol.lower(),),
        wording=Wording(
            lambda found, *_: Explanation(figure(found.value), _ONE_BOUND),
            lambda found, *_: Explanation(p_headline(found), _ONE_BOUND),
        ),
    )
    for side, symbol in (("lower", "dL"), ("upper", "dU"))
)


def _cells(n: Floats, k: Floats, alpha: float) -> Cells:
    rows, columns = np.nonzero(down(n) >= k + 3)
    values = np.full((len(n), len(k), 2), np.nan)
    values[rows, columns] = np.transpose(FAMILY.critical_value(alpha, "lower", n=n[rows], k=k[columns]).bounds or ())
    column_labels = [f"(k={count}) {bound}" for count in labels(k) for bound in ("dL", "dU")]
    return Cells(labels(n), column_labels, values.reshape(len(n), -1))


PAGE = Page(
    name="durbin-watson",
    label="Durbin–Watson",
    aliases=("dl", "du", LOWER_BOUND.name, UPPER_BOUND.name),
    title="Bounds of the Durbin–Watson statistic d",
    setting="{alpha} level",
    row_heading="n",
    column_heading="Predictors beside the intercept, k",
    note="Below dL, d shows positive autocorrelation; above dU it does not; between them the test is inconclusive. "
    "For negative autocorrelation, use 4 − d. Some printed tables count the intercept in k, and most leave out the "
    "smallest n. A dash means that n is below k + 3.",
    cells=_cells,
    defaults={_N: (*range(6, 41), *range(45, 101, 5), 150, 200), _K: (1, 2, 3, 4, 5), FAMILY.alpha: 0.05},
    digits=3,
)
