"""Dixon's ratios in a normal sample: the gap beside the most extreme value, over the range.

The ratio r_ji measures the gap from the highest value c down to the j-th below it, and the range from c down to the
lowest value a that remains when i are left out. Given a and c, the values between them are independent. The ratio
exceeds r if fewer than j of them lie above the cut b = c − r(c − a), so its tail is a smooth double integral.
"""

import math
from functools import partial

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats
from statbook_kit.errors import require
from tables_api.core.distributions.answers import Tail
from tables_api.core.distributions.family import Family, from_log, sides
from tables_api.core.distributions.wording import outlier_test
from tables_api.core.numerics.batches import by_shape
from tables_api.core.numerics.bump import log_volume
from tables_api.core.numerics.numbers import Numbers, pick
from tables_api.core.numerics.roots import invert
from tables_api.core.page import USUAL_LEVELS, Cells, Page, both_sides, down, labels
from tables_api.core.parameters import Choice, Number

_N = Number("n", "Observations", 3, 100, whole=True, example=10)
_RATIO = Choice("ratio", "Ratio", ("r10", "r11", "r21", "r22"), default="r10")
_MIDDLES, _RANGES = (-6.5, 5.0), (0.0, 17.0)  # the integrand is negligible outside these, for every n and r
_STEP_SIZE = 16


def _fewest(ratio: str) -> int:
    return int(ratio[1]) + int(ratio[2]) + 2


def _log_tail(ratio: str, rest: Floats, n: Floats) -> Floats:
    """Return ln P(R > r), where `rest` is 1 − r. The variables are the middle of a and b, and the range c − a."""
    spans_two, left_out = ratio[1] == "2", int(ratio[2])
    between = n - left_out - 2
    rests, counts = rest[:, None, None], between[:, None, None]

    def log_height(middle: Floats, span: Floats) -> Floats:
        a = middle - rests * span / 2
        c, below_cut = a + span, _normal_chance(middle, rests * span)
        height = (counts - spans_two) * np.log(below_cut) - (a * a + c * c) / 2
        if spans_two:  # one of the values between may lie above the cut
            above_cut = special.ndtr(-a - rests * span) - special.ndtr(-c)
            height += np.log(below_cut + counts * np.abs(above_cut))
        return height + left_out * np.log(special.ndtr(a)) if left_out else height

    orderings = special.gammaln(n + 1) - special.gammaln(between + 1) - math.lgamma(left_out + 1)
    return orderings - math.log(2 * math.pi) + log_volume(log_height, _MIDDLES, _RANGES, len(n))


def _normal_chance(middle: Floats, width: Floats) -> Floats:
    """Return the chance of an interval. That of a narrow one comes from a series, since its tails would cancel."""
    lower_side = -np.abs(middle)
    chance = special.ndtr(lower_side + width / 2) - special.ndtr(lower_side - width / 2)
    if (is_narrow := width < 0.01).any():
        square = middle * middle
        series = 1 + width**2 * (square - 1) / 24 + width**4 * (square * square - 6 * square + 3) / 1920
        return np.where(is_narrow, series * width * (np.exp(-square / 2) / math.sqrt(2 * math.pi)), chance)
    return chance


def _solve(ratio: str, level: Floats, n: Floats) -> Floats:
    """Solve for the odds r/(1 − r), of which the far tail is a power."""
    power = n - _fewest(ratio) + 1
    guess = (level ** (-1 / power) - 1) * np.maximum(n**0.7 / 3.5, 1) * (1.6 if ratio[1] == "2" else 1)
    bracket = np.full_like(n, 0.01), np.full_like(n, 1e33)
    odds = invert(lambda odds, at: _log_tail(ratio, 1 / (1 + odds), n[at]), level, (guess, 1.1 * guess), bracket)
    return odds / (1 + odds)


def _probability(r: Numbers, tail: Tail, n: Numbers, ratio: str) -> tuple[Numbers, Numbers]:
    log_p = by_shape(partial(_log_tail, ratio), [], [pick(r < 1, 1 - r, 1.0), n], _STEP_SIZE)
    return from_log(pick(r < 1, log_p * (r > 0) + math.log(sides(tail)), -math.inf))


def _quantile(level: Numbers, tail: Tail, n: Numbers, ratio: str) -> tuple[Numbers, None]:
    return by_shape(partial(_solve, ratio), [], [level / sides(tail), n], _STEP_SIZE), None


def _check_size(n: Numbers, ratio: str) -> None:
    require(n >= _fewest(ratio), n, "n", f"the ratio {ratio} needs at least {_fewest(ratio)} values", "no_such_value")


FAMILY = Family(
    name="dixon",
    label="Dixon's outlier test (Q test)",
    aliases=("dixon-q", "q-test"),
    parameters=(_N, _RATIO),
    tails=("two-sided", "upper"),
    example_statistic=0.5,
    probability=_probability,
    quantile=_quantile,
    possible=lambda r, tail, **parameters: (r >= 0) & (r <= 1),
    why_impossible="a gap over the range that holds it is from 0 to 1",
    check_together=_check_size,
    wording=outlier_test("the ratio"),
    # Twice one tail counts twice each sample in which both ends exceed r. Only r10's two gaps share one range.
    overstates_p=lambda r, tail, n, ratio: (tail == "two-sided") & (r < (0.5 if ratio == "r10" else 1)),
)


def _cells(n: Floats, alpha: Floats, ratio: str) -> Cells:
    values, exists = np.full((len(n), len(alpha)), np.nan), n >= _fewest(ratio)
    values[exists] = FAMILY.critical_value(alpha, "two-sided", n=down(n[exists]), ratio=ratio).value
    return Cells(labels(n), both_sides(alpha), values)


PAGE = Page(
    name="dixon",
    label="Dixon",
    title="Critical values of Dixon's test for one outlier",
    setting="ratio {ratio}",
    row_heading="n",
    note="Sort the values. The Q test's ratio, r10, is the gap from the suspect value to its neighbour, over the "
    "range. In r21 and r22 the gap reaches to the second neighbour. The range leaves out one value at the far end in "
    "r11 and r21, and two in r22. The suspect is an outlier when the ratio exceeds the cell. Dixon advised r10 for n "
    "from 3 to 7, r11 from 8 to 10, r21 from 11 to 13, and r22 from 14 on. The one-sided cells are exact for normal "
    "values. A two-sided cell is the one-sided value at half the level. That is exact for r10's cells above 0.5, and "
    "a little high for the others: 0.615 for a true 0.608, with r11 at n = 8 and 5%. Printed tables can differ in "
    "the last digits: 0.926 for 0.921 with r10 at n = 4 and two-sided 1%. A dash means that n is too small.",
    cells=_cells,
    defaults={_N: tuple(range(3, 31)), FAMILY.alpha: USUAL_LEVELS, _RATIO: "r10"},
    digits=3,
)
