"""The Dickey–Fuller t statistic and, with several variables, Engle and Granger's.

There is no closed form. `dickey_fuller.csv`, from benchmarks/simulate_dickey_fuller.py, gives 25 quantiles of each
case as cubics in 1/n. The levels between them are interpolated so finely that straight lines can join those, and a
p-value reads the same lines backwards.
"""

import math
from functools import cache
from importlib import resources

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats
from tables_api.core.distributions.answers import Tail
from tables_api.core.distributions.family import Family
from tables_api.core.numerics.batches import by_shape
from tables_api.core.numerics.numbers import Numbers
from tables_api.core.page import USUAL_LEVELS, Page, down, percents
from tables_api.core.parameters import Choice, Level, Number

_N = Number("n", "Rows in the test's regression", 20, whole=True, may_be_infinite=True, example=100)
_TREND = Choice("trend", "Trend", ("none", "constant", "linear"), default="constant")
_VARIABLES = Number("variables", "Variables (2 or more for Engle–Granger)", 1, 6, whole=True, default=1)
_LEVELS = Level(low=0.001, high=0.999)
_SCORES = np.linspace(special.ndtri(_LEVELS.low), special.ndtri(_LEVELS.high), 193)  # the levels, as normal quantiles
_LOWEST_SCORE, _SCORE_STEP = float(_SCORES[0]), float(np.ptp(_SCORES)) / (len(_SCORES) - 1)
_STEP_SIZE = 100_000


@cache
def _cubics(trend: str, variables: float) -> Floats:
    """Return the four coefficients of the quantile at each of `_SCORES`."""
    lines = resources.files(__package__).joinpath("dickey_fuller.csv").read_text().splitlines()
    case = [line for line in lines if line.startswith(f"{trend},{variables:g},")]
    simulated = np.loadtxt(case, delimiter=",", usecols=range(2, 7))
    distances = special.ndtri(simulated[:, 0]) - down(_SCORES)
    nearest = np.argsort(np.abs(distances), axis=1)[:, :4]
    powers = np.take_along_axis(distances, nearest, axis=1)[:, :, np.newaxis] ** np.arange(4)
    return np.linalg.solve(powers, simulated[nearest, 1:])[:, 0]  # the curve through four levels, at distance 0


@cache
def _cubics_as_floats(trend: str, variables: float) -> list[list[float]]:
    return _cubics(trend, variables).tolist()


def _value(cubic: Numbers, n: Numbers) -> Numbers:
    return cubic[0] + (cubic[1] + (cubic[2] + cubic[3] / n) / n) / n


def _probability(t: Numbers, tail: Tail, n: Numbers, trend: str, variables: Numbers) -> tuple[Numbers, Numbers]:
    def score(variables: float, n: float, t: Floats) -> Floats:
        quantiles = _value(_cubics(trend, variables).T, n)
        return np.interp(t, quantiles, _SCORES, left=-4, right=4)  # both past the range's ends

    p = special.ndtr(by_shape(score, [variables, n], [t], _STEP_SIZE))
    return p, np.log(p)


def _quantile(level: Numbers, tail: Tail, n: Numbers, trend: str, variables: Numbers) -> tuple[Numbers, None]:
    def quantile(variables: float, n: float, score: Floats) -> Floats:
        return np.interp(score, _SCORES, _value(_cubics(trend, variables).T, n))

    if not type(level) is type(n) is type(variables) is float:
        return by_shape(quantile, [variables, n], [special.ndtri(level)], _STEP_SIZE), None
    # One value needs only the two cubics on either side of it.
    place = (float(special.ndtri(level)) - _LOWEST_SCORE) / _SCORE_STEP
    index, cubics = min(int(place), len(_SCORES) - 2), _cubics_as_floats(trend, variables)
    below, above = _value(cubics[index], n), _value(cubics[index + 1], n)
    return below + (place - index) * (above - below), None


FAMILY = Family(
    name="dickey-fuller",
    label="Dickey–Fuller and Engle–Granger",
    aliases=("adf", "df", "unit-root", "engle-granger"),
    parameters=(_N, _TREND, _VARIABLES),
    tails=("lower",),
    example_statistic=-3.1,
    probability=_probability,
    quantile=_quantile,
    alpha=_LEVELS,
    p_range=(_LEVELS.low, _LEVELS.high),
    slow=False,
)
PAGE = Page(
    name="dickey-fuller",
    label="Dickey–Fuller",
    title="Critical values of the Dickey–Fuller t statistic",
    setting="trend {trend}, variables {variables}",
    row_heading="n",
    note="Reject a unit root when t is below the cell; n counts the rows of the test's regression. With two or more "
    "variables this is Engle and Granger's test for cointegration. The cells are simulated, and right to 0.01 at "
    "levels from 1% to 99%. Older printed tables rest on far fewer draws, and can differ by a few hundredths.",
    cells=FAMILY.cells("n", "alpha", percents),
    defaults={_N: (25, 50, 100, 250, 500, math.inf), _LEVELS: USUAL_LEVELS, _TREND: "constant", _VARIABLES: 1},
)
