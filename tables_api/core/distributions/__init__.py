"""Critical values and p-values of every distribution in the registry, for floats or arrays."""

from typing import Any

from statbook_kit.errors import InputError, Remedy, check_choice, checked_count
from tables_api.core.distributions.answers import CriticalValue, PValue, Tail
from tables_api.core.distributions.family import Family
from tables_api.core.distributions.registry import Distribution, family_named
from tables_api.core.distributions.wording import Explanation
from tables_api.core.numerics.numbers import Numbers
from tables_api.core.parameters import as_numbers, check_alpha, named, refuse_others

__all__ = ["CriticalValue", "Distribution", "PValue", "Tail", "check_alpha", "critical_value", "explain", "p_value"]


def critical_value(
    distribution: str, alpha: Numbers = 0.05, tail: Tail | None = None, *, tests: int = 1, **parameters: Any
) -> CriticalValue:
    """Return the `value` beyond which a test rejects and, if it is two-sided, the `lower` one.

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
        "kolmogorov-smirnov", "grubbs": n observations.
        "binomial": n trials; probability of a success (0.5).
        "poisson": mean.
        "dixon": n observations; ratio, "r10" (the default), "r11", "r21" or "r22".
        "cochran", "mandel-k": groups, the number of variances; df of each.
        "mandel-h": groups, the number of laboratories.
        "tolerance": n observations; coverage (0.95). The value is the factor k at confidence 1 − alpha.
    alpha: the significance level, as a fraction.
    tail: "two-sided" (alpha/2 in each tail), "upper" or "lower". The default is the distribution's usual test.
    tests: the number of tests that share alpha. Each is run at alpha/tests (Bonferroni).
    """
    family, tail = _resolve(distribution, tail)
    if type(tests) is not int or not 1 <= tests <= 10**15:
        tests = checked_count(tests, "tests", least=1) or 1
    return family.critical_value(family.alpha.checked(alpha, tests), tail, tests, **_checked(family, parameters))


def p_value(distribution: str, statistics: Numbers, tail: Tail | None = None, **parameters: Any) -> PValue:
    """Return the chance `p` of a statistic at least this extreme, and `log10_p`, which stays right if p underflows.

    distribution, parameters: as in `critical_value`, such as `p_value("t", 2.5, df=14)`.
    statistics: the observed value, or an array of them.
    tail: "two-sided" (twice the smaller tail), "upper" or "lower". The default is the distribution's usual test.

    Some distributions' p-values stop at 1e-30, and Dickey–Fuller's at 0.001 and 0.999. Beyond that, `p` is the end of
    the range and `p_is_bound` is true.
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
    """Check each of the family's parameters, and fill in its default. This empties `given`."""
    checked: dict[str, Any] = {}
    lacking = []
    for parameter in family.parameters:
        if (value := given.pop(parameter.name, None)) is not None:
            checked[parameter.name] = parameter.checked(value)
        elif (default := parameter.default) is not None:
            checked[parameter.name] = default if isinstance(default, str) else float(default)
        else:
            lacking.append(parameter)
    if given:
        refuse_others(given, f"the {family.name} distribution", family.parameters, lacking)
    if lacking:
        raise InputError(f"The {family.name} distribution needs {named(lacking)}.", lacking[0].name)
    return checked
