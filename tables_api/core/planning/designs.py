"""The tests whose power is known, and what each takes. The schemas, the command line and the page follow from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from statbook_kit.errors import require
from statbook_kit.names import choose_name
from tables_api.core.parameters import Choice, Level, Number, Parameter
from tables_api.core.planning.laws import FTest, TwoProportions

EFFECT = Number("effect", "Effect size", -1000, 1000, example=0.5)
N = Number("n", "Sample size", 1, 1e12, whole=True)
POWER = Number("power", "Power", 1e-30, 0.999999, example=0.8)
ALPHA = Level(low=1e-30, high=0.5, default=0.05)

_TAIL = Choice("tail", "Tail", ("two-sided", "upper"), "two-sided")
_BASELINE = Number("baseline", "First proportion", 1e-12, 0.999999999999, example=0.1)
_GROUPS = Number("groups", "Groups", 2, 10_000, whole=True, example=4)
_RESTRICTIONS = Number("restrictions", "Coefficients tested", 1, 10_000, whole=True, example=3)
_K = replace(_RESTRICTIONS, name="k", label="Predictors in all, if some are not tested", high=1e6, is_optional=True)
_DF = Number("df", "Degrees of freedom", 1, 10_000, whole=True, example=2)


@dataclass(frozen=True)
class Design:
    name: str
    label: str
    effect: str  # what the effect is
    counted: str  # what n counts
    law: Callable[..., FTest]  # of the parameters, apart from the tail
    parameters: tuple[Parameter, ...]
    aliases: tuple[str, ...] = ()


def _proportions(baseline: float) -> FTest:
    weight = 1 / (2 * baseline * (1 - baseline))
    return TwoProportions(baseline=baseline, weight=weight, effects=(-baseline, round(1 - baseline, 15)))


def _regression(restrictions: float, k: float | None) -> FTest:
    k = k or restrictions
    require(k >= restrictions, int(k), "k", f"it counts all the predictors, with the {restrictions:g} that are tested")
    return FTest(df1=restrictions, estimated=k + 1, exponent=1)


_DESIGNS = (
    Design(
        name="one-sample-t",
        label="t test of one mean, or of pairs",
        effect="Cohen's d",
        counted="observations or pairs",
        law=lambda: FTest(estimated=1, effects=(-1000, 1000)),
        parameters=(_TAIL,),
        aliases=("paired", "paired-t"),
    ),
    Design(
        name="two-sample-t",
        label="t test of two means",
        effect="Cohen's d",
        counted="in each group",
        law=lambda: FTest(groups=2, estimated=2, weight=0.5, effects=(-1000, 1000)),
        parameters=(_TAIL,),
        aliases=("t", "t-test"),
    ),
    Design(
        name="proportions",
        label="Test of two proportions",
        effect="the second proportion less the first",
        counted="in each group",
        law=_proportions,
        parameters=(_BASELINE, _TAIL),
        aliases=("ab", "two-proportions"),
    ),
    Design(
        name="anova",
        label="One-way analysis of variance",
        effect="Cohen's f",
        counted="in each group",
        law=lambda groups: FTest(df1=groups - 1, groups=groups, estimated=groups, weight=groups),
        parameters=(_GROUPS,),
        aliases=("f",),
    ),
    Design(
        name="regression",
        label="F test in a regression",
        effect="Cohen's f²",
        counted="rows",
        law=_regression,
        parameters=(_RESTRICTIONS, _K),
        aliases=("f2", "ols"),
    ),
    Design(
        name="chi2",
        label="χ² test of counts",
        effect="Cohen's w",
        counted="observations in all",
        law=lambda df: FTest(df1=df),
        parameters=(_DF,),
        aliases=("chi-square", "chisq"),
    ),
)
DESIGNS = {design.name: design for design in _DESIGNS}
_ALIASES = {alias: design.name for design in _DESIGNS for alias in design.aliases}


def design_named(name: object) -> Design:
    """Find a test by its name, in any letter case."""
    return DESIGNS[choose_name(name, DESIGNS, _ALIASES, "test")]
