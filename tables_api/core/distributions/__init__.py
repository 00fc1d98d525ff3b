"""Critical values and p-values of every distribution in the registry, for floats or arrays."""

import math
from typing import Any, NamedTuple

import numpy as np

from statbook_kit.errors import InputError, check_choice, checked_count, refuse_given, require
from tables_api.core.distributions.family import CriticalValue, Family, Tail
from tables_api.core.distributions.registry import FAMILIES, Distribution
from tables_api.core.parameters import as_numbers, check_alpha
from tables_api.core.tails import Numbers

__all__ = ["CriticalValue", "Distribution", "PValue", "Tail", "check_alpha", "critical_value", "p_value"]

_LN10 = math.log(10)


class _PValue(NamedTuple):
    p: Numbers
    log10_p: Numbers  # −inf where p is exactly 0
    tail: Tail


class PValue(_PValue):
    """Unpacks as (p, log10_p, tail). Where `p_is_bound` is true, the true p-value is beyond `p`."""

    p_is_bound: Any = False

    def __repr__(self) -> str:
        return super().__repr__()[:-1] + (f", p_is_bound={self.p_is_bound!r})" if np.any(self.p_is_bound) else ")")


def critical_value(
    distribution: str, alpha: Numbers = 0.05, tail: Tail | None = None, *, tests: int = 1, **parameters: Any
) -> CriticalValue:
    """The `value` beyond which a test rejects and, if it is two-sided, the `lower` one.

    distribution: one of these, with its parameters. Each number may be an array, and arrays broadcast together.
        "normal"
        "t", "chi2": df, the degrees of freedom. `math.inf` is allowed wherever it has a meaning.
        "f": df1 and df2, those of the numerator and the denominator.
        "studentized-range": groups, the number of means; df, the error's degrees of freedom.
        "dunnett": comparisons, the number of t statistics; df; correlation between any two of them (0.5).
        "correlation": df, which is n − 2.
        "durbin-watson-lower", "durbin-watson-upper": n observations; k predictors beside the intercept.
        "qlr": restrictions tested; trim, the share of the sample left out at each end (0.15).
        "dickey-fuller": n rows in the test's regression; trend, "none", "constant" (the default) or "linear";
            variables (1), of which 2 to 6 give Engle and Granger's test.
        "mann-whitney": n1 and n2, the samples' sizes.
        "wilcoxon": n, the number of nonzero differences.
    alpha: the significance level, as a fraction.
    tail: "two-sided" (alpha/2 in each tail), "upper" or "lower". The default is the distribution's usual test.
    tests: the number of tests that share alpha. Each is run at alpha/tests (Bonferroni).
    """
    family, tail = _resolve(distribution, tail)
    if type(tests) is not int or not 1 <= tests <= 10**15:
        tests = checked_count(tests, "tests", least=1) or 1
    return family.critical_value(family.alpha.checked(alpha, tests), tail, tests, **_checked(family, parameters))


def p_value(distribution: str, statistics: Numbers, tail: Tail | None = None, **parameters: Any) -> PValue:
    """The probability `p` of a statistic at least this extreme, and `log10_p`, which stays right when p underflows.

    distribution, parameters: as in `critical_value`, such as `p_value("t", 2.5, df=14)`.
    statistics: the observed value, or an array of them.
    tail: "two-sided" (twice the smaller tail), "upper" or "lower". The default is the distribution's usual test.

    Tukey's, Dunnett's, Durbin–Watson and QLR p-values stop at 1e-30, and Dickey–Fuller's at 0.001 and 0.999.
    Beyond that, `p` is the end of the range and `p_is_bound` is true.
    """
    family, tail = _resolve(distribution, tail)
    x = as_numbers(statistics, "statistics")
    field = "statistic" if isinstance(x, float) else "statistics"
    require(abs(x) < math.inf, x, field, "it must be finite")
    x, parameters = family.aligned(field, x, _checked(family, parameters))
    require(family.possible(x, **parameters), x, field, family.why_impossible)
    p, log_p = family.probability(x, tail, **parameters)
    if family.p_range is None:
        return PValue(p, log_p / _LN10 + 0.0, tail)  # adding 0 turns −0 into 0
    return _bounded(p, log_p, tail, *family.p_range)


def _bounded(p: Numbers, log_p: Numbers, tail: Tail, low: float, high: float) -> PValue:
    beyond = ((p < low * (1 - 1e-10)) & (log_p > -math.inf)) | (p > high * (1 + 1e-10))
    end = np.clip(p, low, high)
    result = PValue(np.where(beyond, end, p)[()], np.where(beyond, np.log10(end), log_p / _LN10)[()] + 0.0, tail)
    result.p_is_bound = beyond if np.ndim(beyond) else bool(beyond)
    return result


def _resolve(distribution: str, tail: Tail | None) -> tuple[Family, Tail]:
    if not (isinstance(distribution, str) and distribution in FAMILIES):
        check_choice(str(distribution), Distribution, "distribution")
    family = FAMILIES[distribution]
    if tail is None:
        return family, family.tails[0]
    if not (isinstance(tail, str) and tail in family.tails):
        check_choice(tail, Tail, "tail")
        raise InputError(f"tail is {tail}, but for {distribution} it must be {' or '.join(family.tails)}.", "tail")
    return family, tail


def _checked(family: Family, given: dict[str, Any]) -> dict[str, Any]:
    values = [given.pop(parameter.name, None) for parameter in family.parameters]
    if given:
        refuse_given(f"to the {family.name} distribution", **given)
    checked = {}
    for parameter, value in zip(family.parameters, values, strict=True):
        if value is None and (value := parameter.default) is None:
            needed = f"{parameter.name} ({parameter.label.lower()})"
            raise InputError(f"The {family.name} distribution needs {needed}.", parameter.name)
        checked[parameter.name] = parameter.checked(value)
    return checked
