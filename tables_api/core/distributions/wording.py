"""What the answer to a look-up means, in words. A family whose answer is no ordinary test supplies its own."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from tables_api.core.distributions.answers import CriticalValue, PValue
from tables_api.core.page import percent

_TEST_OF_TAIL = {"two-sided": "A two-sided test", "upper": "An upper-tail test", "lower": "A lower-tail test"}


class Explanation(NamedTuple):
    headline: str  # the answer itself, rounded
    text: str


class Wording(NamedTuple):
    """Each function gets the answer, the level or the statistic that was asked about, and the checked parameters."""

    critical_value: Callable[[CriticalValue, float, dict[str, Any]], Explanation]
    p_value: Callable[[PValue, float, dict[str, Any]], Explanation]


def figure(value: float) -> str:
    """Round a critical value, but not onto a round number such as 1, which may be the most that can occur."""
    rounded = f"{value:.6g}"
    return f"{value:.14g}" if rounded == f"{float(f'{value:.2g}'):.6g}" else rounded


def as_given(statistic: float) -> str:
    return repr(statistic).removesuffix(".0")


def written_p(found: PValue) -> tuple[str, str]:
    """Return the sign that relates the true p-value to its figure, and that figure."""
    has_underflowed = found.p < 1e-300 and found.log10_p > -math.inf
    size = f"10^({found.log10_p:.7g})" if has_underflowed else rounded_p(found.p)
    return "=" if not found.p_is_bound else "<" if found.p < 0.5 else ">", size


def rounded_p(p: float) -> str:
    """Round a probability, but not onto 1, which would call the event certain."""
    return f"{p:.4g}" if p < 0.9999 or p == 1 else f"{p:.{min(2 - math.floor(math.log10(1 - p)), 17)}g}"


def p_headline(found: PValue) -> str:
    return " ".join(("p", *written_p(found)))


def p_in_words(found: PValue) -> str:
    if found.p == 1 and found.log10_p < 0:  # it is nearer to 1 than a double can show
        return "just under 1"
    sign, size = written_p(found)
    return {"=": "", "<": "below ", ">": "above "}[sign] + size


def rejection(found: CriticalValue, level: float, parameters: dict[str, Any]) -> Explanation:
    value = figure(found.value)
    region = f"below {value}" if found.tail == "lower" else f"above {value}"
    if found.lower is not None:
        region = f"below {figure(found.lower)} or {region}"
    return Explanation(value, rejects_when(found, level, region))


def rejects_when(found: CriticalValue, level: float, region: str) -> str:
    return f"{_test(found, level)} rejects the null hypothesis when the statistic is {region}."


def _test(found: CriticalValue, level: float) -> str:
    return f"{_TEST_OF_TAIL[found.tail]} at the {percent(level, 6)} level"


def chance(found: PValue, statistic: float, parameters: dict[str, Any], is_distance: bool = False) -> Explanation:
    """Word a p-value as a probability. A statistic that `is_distance` is extreme only when it is large."""
    observed = as_given(statistic)
    regions = {"upper": f"of {observed} or more", "lower": f"of {observed} or less"}
    region = regions.get(
        "upper" if is_distance else found.tail, f"at least as extreme as {observed}, in either direction,"
    )
    text = f"If the null hypothesis is true, a statistic {region} has probability {p_in_words(found)}."
    return Explanation(p_headline(found), text)


def chance_or_doubled_tail(found: PValue, statistic: float, parameters: dict[str, Any]) -> Explanation:
    """Without symmetry, a two-sided p-value is a convention, and not the probability of any event."""
    if found.tail != "two-sided":
        return chance(found, statistic, parameters)
    observed = as_given(statistic)
    return Explanation(
        p_headline(found),
        f"The two-sided p-value is {p_in_words(found)}. It is twice the smaller of two probabilities under the null "
        f"hypothesis, that of {observed} or less and that of {observed} or more, but never more than 1.",
    )


def outlier_test(statistic: str, one_sided_suspect: str = "the value at the end that was chosen in advance") -> Wording:
    """Word a test that asks whether one suspect belongs with the rest. Only a large statistic rejects."""

    def critical_value(found: CriticalValue, level: float, parameters: dict[str, Any]) -> Explanation:
        value, test = figure(found.value), _test(found, level)
        suspect = "the most extreme value" if found.tail == "two-sided" else one_sided_suspect
        return Explanation(value, f"{test} calls {suspect} an outlier when {statistic} is above {value}.")

    def p_value(found: PValue, observed: float, parameters: dict[str, Any]) -> Explanation:
        where = ", at either end," if found.tail == "two-sided" else ""
        sign, at_most = ("≤", "at most ") if found.p_is_bound else ("=", "")
        size = written_p(found)[1]
        event = f"{statistic} reaches {as_given(observed)}{where} with a probability of {at_most}{size}"
        return Explanation(f"p {sign} {size}", f"In normal data with no outlier, {event}.")

    return Wording(critical_value, p_value)


ORDINARY_TEST = Wording(rejection, chance)
