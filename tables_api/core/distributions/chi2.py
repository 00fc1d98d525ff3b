"""The χ² distribution."""

from dataclasses import replace

from tables_api.core.distributions.classical import DF, Positive, positive_family
from tables_api.core.numerics import tails
from tables_api.core.page import ONE_TO_THIRTY, USUAL_LEVELS, Page, percents

_LAW = Positive(tails.CHI2)
_DF = replace(DF, may_be_infinite=False, example=3)

FAMILY = positive_family(
    name="chi2",
    label="χ²",
    aliases=("chi-square", "chisq", "chi", "χ²", "χ2", "x2"),
    parameters=(_DF,),
    example_statistic=9.2,
    probability=_LAW.probability,
    quantile=_LAW.quantile,
)
PAGE = Page(
    name="chi2",
    label="χ²",
    title="Critical values of the χ² distribution",
    row_heading="df",
    note="Reject when the statistic exceeds the cell. The column is the probability above that value.",
    cells=FAMILY.cells("df", "alpha", percents),
    defaults={_DF: ONE_TO_THIRTY, FAMILY.alpha: USUAL_LEVELS},
)
