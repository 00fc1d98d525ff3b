"""The Poisson count of events that occur independently at a known mean rate."""

from statbook_kit.arrays import Floats
from tables_api.core.distributions.counts import Count
from tables_api.core.distributions.discrete import discrete_family
from tables_api.core.numerics import incomplete
from tables_api.core.numerics.numbers import Numbers, pick
from tables_api.core.page import Cells, Page, down, labels
from tables_api.core.parameters import Number

_MEAN = Number("mean", "Mean count", 1e-12, 1e9, example=10)
_X = Number("x", "Count", 0, 1e15, whole=True)


class _Poisson(Count):
    def largest(self, **parameters: Numbers) -> Numbers:
        return _X.high

    def moments(self, **parameters: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        return parameters["mean"], parameters["mean"], 1.0

    def tail(self, x: Numbers, upper: bool, **parameters: Numbers) -> tuple[Numbers, Numbers]:
        """There are at least x events if the wait for the x-th, a gamma variable, is below the mean."""
        is_certain = (x == 0) & upper
        events = pick(is_certain, 1.0, x if upper else x + 1)
        chance, log_chance = incomplete.gamma_tail(parameters["mean"], not upper, events)
        return pick(is_certain, 1.0, chance), pick(is_certain, 0.0, log_chance)


FAMILY = discrete_family(
    _Poisson(),
    name="poisson",
    label="Poisson count",
    aliases=("pois",),
    parameters=(_MEAN,),
    example_statistic=18,
    why_no_quantile="even a count of 0 is likelier than that at so small a mean. Use a larger alpha",
    why_impossible="a count is a whole number from 0 to 1e15",
    slow=False,
)


def _cells(x: Floats, mean: Floats) -> Cells:
    return Cells(labels(x), labels(mean), FAMILY.p_value(down(x), "lower", mean=mean).p)


PAGE = Page(
    name="poisson",
    label="Poisson",
    title="The cumulative Poisson distribution, Pr(X ≤ x)",
    row_heading="x",
    column_heading="Mean count",
    note="Each cell is the probability of at most x events. For at least x, subtract the cell of x − 1 from 1. A "
    "count is significantly low, or high, when that probability is within the level. Some printed tables give the "
    "probability of exactly x instead.",
    cells=_cells,
    defaults={_X: tuple(range(26)), _MEAN: (0.5, *range(1, 11))},
    digits=4,
)
