"""The binomial count of successes in n trials. With probability ½ it is the sign test's statistic."""

import numpy as np

from statbook_kit.arrays import Floats
from tables_api.core.distributions.counts import Count
from tables_api.core.distributions.discrete import discrete_family
from tables_api.core.numerics import incomplete
from tables_api.core.numerics.numbers import Numbers, pick
from tables_api.core.page import Cells, Page, down, labels
from tables_api.core.parameters import Number

_N = Number("n", "Trials", 1, 1e9, whole=True, example=20)
_TABLE_N = Number("n", "Trials", 1, 100_000, whole=True)
_PROBABILITY = Number("probability", "Probability of a success", 1e-12, 0.999999999999, default=0.5)


class _Binomial(Count):
    def largest(self, **parameters: Numbers) -> Numbers:
        return parameters["n"]

    def moments(self, **parameters: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        n, p = parameters["n"], parameters["probability"]
        return n * p, n * p * (1 - p), 1 - 2 * p

    def tail(self, x: Numbers, upper: bool, **parameters: Numbers) -> tuple[Numbers, Numbers]:
        """There are at least x successes if the x-th smallest of n uniform values, a beta variable, is below p."""
        n, p = parameters["n"], parameters["probability"]
        is_certain = x == (0 if upper else n)
        rank = pick(is_certain, 1.0, x if upper else x + 1)
        chance, log_chance = incomplete.beta_tail(p, not upper, rank, n + 1 - rank)
        return pick(is_certain, 1.0, chance), pick(is_certain, 0.0, log_chance)


FAMILY = discrete_family(
    _Binomial(),
    name="binomial",
    label="Binomial count, and the sign test",
    aliases=("binom", "sign", "sign-test"),
    parameters=(_N, _PROBABILITY),
    example_statistic=5,
    why_no_quantile="even the most extreme count in so few trials is likelier than that. "
    "Use a larger alpha, or more trials",
    why_impossible="a count of successes is a whole number from 0 to n",
    slow=False,
)


def _cells(n: float, probability: Floats) -> Cells:
    x = np.arange(n + 1)
    return Cells(labels(x), labels(probability), FAMILY.p_value(down(x), "lower", n=n, probability=probability).p)


PAGE = Page(
    name="binomial",
    label="Binomial",
    title="The cumulative binomial distribution, Pr(X ≤ x)",
    setting="n = {n}",
    row_heading="x",
    column_heading="Probability of a success",
    note="Each cell is the probability of at most x successes in n trials. For at least x, subtract the cell of x − 1 "
    "from 1. In a two-sided sign test, n counts the nonzero differences and x those of the rarer sign, and the "
    "p-value is twice the cell in the column 0.5, or 1 if that is less. At another probability, twice the smaller tail "
    "differs from the two-sided p-value of scipy's binomtest and R's binom.test, which add up every count that is no "
    "likelier than the one seen. Some printed tables give the probability of exactly x instead.",
    cells=_cells,
    defaults={_TABLE_N: 10, _PROBABILITY: (0.05, *(tenths / 10 for tenths in range(1, 10)), 0.95)},
    digits=4,
    count_cells=lambda n, probability: int(n + 1) * len(probability),
)
