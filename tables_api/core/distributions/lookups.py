"""Critical values and p-values of every distribution in the registry, for floats or arrays."""

import math
from decimal import Decimal
from typing import Any

from statbook_kit.errors import InputError, Remedy, check_choice, checked_count, require
from tables_api.core.distributions.answers import CriticalValue, PValue, Tail
from tables_api.core.distributions.family import Family
from tables_api.core.distributions.registry import family_named
from tables_api.core.distributions.wording import Explanation
from tables_api.core.numerics.numbers import Numbers
from tables_api.core.parameters import Number, as_numbers, checked_parameters, single

CONFIDENCE = Number("confidence", "Confidence, in place of alpha", 0, 1)
TESTS = Number("tests", "Tests that share alpha (Bonferroni)", 1, whole=True, default=1)
STATISTIC = Number("statistic", "The observed value", -math.inf)


def critical_value(
    distribution: str,
    alpha: Numbers = None,
    tail: Tail | None = None,
    *,
    confidence: float | None = None,
    tests: int = 1,
    **parameters: Any,
) -> CriticalValue:
    """Return the `value` beyond which a test rejects and, if it is two-sided, the `lower` one.

    distribution: one of these, with its parameters. Each number may be an array, and arrays broadcast together.
        "normal"
        "t", "chi2": df, the degrees of freedom. `math.inf` is allowed wherever it has a meaning.
        "f": df1 and df2, those of the numerator and the denominator.
        "studentized-range": groups, the number of means; df, the error's degrees of freedom.
        "dunnett": comparisons, the number of t statistics; df; correlation between any two of them (0.5).
        "correlation": df, which is n − 2.
        "durbin-watson": n observations; k predictors beside the intercept. The answer also has both `bounds`.
            "durbin-watson-lower" and "durbin-watson-upper" are each one of them.
        "qlr": restrictions tested; trim, the share of the sample left out at each end (0.15).
        "dickey-fuller": n rows in the test's regression; trend, "none", "constant" (the default) or "linear";
            variables (1), of which 2 to 6 give Engle and Granger's test.
        "mann-whitney": n1 and n2, the samples' sizes.
        "wilcoxon": n, the number of nonzero differences.
        "kolmogorov-smirnov", "grubbs": n observations.
        "binomial": n trials; probability of a success (0.5).
        "poisson": mean.
        "dixon": n observations; ratio, "r10" (the default), "r11", "r21" or "r22".
        "cochran", "mandel-k": groups, the number of variances; df of each.
        "mandel-h": groups, the number of laboratories.
        "tolerance": n observations; coverage (0.95). The value is the factor k at confidence 1 − alpha.
    alpha: the significance level, as a fraction (0.05). `confidence`, such as 0.95, may be given in its place.
    tail: "two-sided" (alpha/2 in each tail), "upper" or "lower". The default is the distribution's usual test.
    tests: the number of tests that share alpha. Each is run at alpha/tests (Bonferroni).
    """
    family, tail = _resolve(distribution, tail)
    if type(tests) is not int or not 1 <= tests <= 10**15:
        tests = checked_count(tests, "tests", least=1) or 1
    alpha = family.alpha.checked(alpha_of(alpha, confidence), tests)
    return family.critical_value(alpha, tail, tests, **_checked(family, parameters))


def alpha_of(alpha: Numbers, confidence: float | None) -> Numbers:
    """Subtract the confidence in decimal, as it was written. In binary, 1 − 0.95 is not 0.05."""
    if confidence is None:
        return 0.05 if alpha is None else alpha
    if alpha is not None:
        remedies = [Remedy("Use alpha", {"confidence": None}), Remedy("Use the confidence", {"alpha": None})]
        raise InputError("confidence is 1 − alpha, so give only one of the two.", "confidence", remedies=remedies)
    confidence = single(as_numbers(confidence, "confidence"), "confidence")
    require(0 < confidence < 1, confidence, "confidence", "it must be between 0 and 1 (0.95 for 95%)")
    return float(1 - Decimal(repr(confidence)))


def p_value(distribution: str, statistics: Numbers, tail: Tail | None = None, **parameters: Any) -> PValue:
    """Return the chance `p` of a statistic at least this extreme, and `log10_p`, which stays right if p underflows.

    distribution, parameters: as in `critical_value`, such as `p_value("t", 2.5, df=14)`.
    statistics: the observed value, or an array of them.
    tail: "two-sided" (twice the smaller tail), "upper" or "lower". The default is the distribution's usual test.

    Some distributions' p-values stop at 1e-30, and Dickey–Fuller's at 0.001 and 0.999. Beyond that, `p` is the end of
    the range and `p_is_bound` is true. It is also true where a test's usual formula only bounds its p-value.
    """
    family, tail = _resolve(distribution, tail)
    return family.p_value(as_numbers(statistics, "statistics"), tail, **_checked(family, parameters))


def explain(distribution: str, found: CriticalValue | PValue, asked: float, **parameters: Any) -> Explanation:
    """Say in words what one answer means. `asked` is the level of a critical value, or the statistic of a p-value."""
    family = family_named(distribution)
    if isinstance(found, PValue):
        return family.wording.p_value(found, float(asked), _checked(family, parameters))
    return family.wording.critical_value(found, asked, _checked(family, parameters))


def _resolve(distribution: str, tail: Tail | None) -> tuple[Family, Tail]:
    family = family_named(distribution)
    if tail is None:
        return family, family.tails[0]
    if not (isinstance(tail, str) and tail in family.tails):
        check_choice(tail, Tail, "tail")
        detail = f"tail is {tail}, but for {family.name} it must be {' or '.join(family.tails)}."
        remedies = [Remedy(f"Set the tail to {each}", {"tail": each}) for each in family.tails]
        raise InputError(detail, "tail", code="not_applicable", remedies=remedies)
    return family, tail


def _checked(family: Family, given: dict[str, Any]) -> dict[str, Any]:
    return checked_parameters(family.parameters, given, f"the {family.name} distribution")
