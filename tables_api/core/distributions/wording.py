"""What the answer to a look-up means, in words. A family whose answer is no ordinary test supplies its own."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from tables_api.core.distributions.answers import CriticalValue, PValue
from tables_api.core.page import percent
from tables_api.core.parameters import spell

TEST_OF_TAIL = {"two-sided": "A two-sided test", "upper": "An upper-tail test", "lower": "A lower-tail test"}


class Explanation(NamedTuple):
    headline: str  # the answer itself, rounded
    text: str


class Wording(NamedTuple):
    """Each function gets the answer, the level or the statistic that was asked about, and the checked parameters."""

    critical_value: Callable[[CriticalValue, float, dict[str, Any]], Explanation]
    p_value: Callable[[PValue, float, dict[str, Any]], Explanation]


def figure(value: float, digits: int = 6) -> str:
    return f"{value:.{digits}g}"


def written_p(found: PValue) -> tuple[str, str]:
    """Return the sign that relates the true p-value to its figure, and that figure."""
    if found.p_is_bound:
        return "<" if found.p < 0.5 else ">", figure(found.p)
    if found.p < 1e-300 and found.log10_p > -math.inf:
        return "=", f"10^({figure(found.log10_p, 7)})"
    return "=", figure(found.p, 4)


def p_headline(found: PValue) -> str:
    return " ".join(("p", *written_p(found)))


def p_in_words(found: PValue) -> str:
    sign, size = written_p(found)
    return {"=": "", "<": "below ", ">": "above "}[sign] + size


def rejection(found: CriticalValue, level: float, parameters: dict[str, Any]) -> Explanation:
    value = figure(found.value)
    region = f"below {value}" if found.tail == "lower" else f"above {value}"
    if found.lower is not None:
        region = f"below {figure(found.lower)} or {region}"
    return Explanation(value, rejects_when(found, level, region))


def rejects_when(found: CriticalValue, level: float, region: str) -> str:
    test = f"{TEST_OF_TAIL[found.tail]} at the {percent(level, 6)} level"
    return f"{test} rejects the null hypothesis when the statistic is {region}."


def chance(found: PValue, statistic: float, parameters: dict[str, Any], is_distance: bool = False) -> Explanation:
    """A statistic that `is_distance` is extreme only when it is large, even in a two-sided test."""
    observed = spell(statistic)
    regions = {"upper": f"of {observed} or more", "lower": f"of {observed} or less"}
    region = regions.get(
        "upper" if is_distance else found.tail, f"at least as extreme as {observed}, in either direction,"
    )
    text = f"If the null hypothesis is true, a statistic {region} has probability {p_in_words(found)}."
    return Explanation(p_headline(found), text)


def outlier_test(suspect: str, statistic: str) -> Wording:
    """Word a test that asks whether the `suspect` belongs with the rest. Only a large statistic rejects."""

    def critical_value(found: CriticalValue, level: float, parameters: dict[str, Any]) -> Explanation:
        value, test = figure(found.value), f"{TEST_OF_TAIL[found.tail]} at the {percent(level, 6)} level"
        return Explanation(value, f"{test} calls {suspect} an outlier when {statistic} is above {value}.")

    def p_value(found: PValue, observed: float, parameters: dict[str, Any]) -> Explanation:
        where = ", at either end," if found.tail == "two-sided" else ""
        event = f"{statistic} reaches {spell(observed)}{where} with a probability of at most {written_p(found)[1]}"
        return Explanation(p_headline(found), f"In normal data with no outlier, {event}.")

    return Wording(critical_value, p_value)


ORDINARY_TEST = Wording(rejection, chance)
