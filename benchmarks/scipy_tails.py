"""What scipy.stats answers for the distributions beyond the normal, t, χ² and F. None where it has no answer."""

import math

import numpy as np
from scipy import stats

MOST_COMPARISONS = 30  # scipy integrates Dunnett's tail in as many dimensions
LARGEST_SMIRNOV_N = 1000  # beyond it, scipy is the oracle


def critical_value(point):
    distribution, tail, alpha, parameters = point
    if distribution == "studentized-range":
        try:
            return stats.studentized_range.isf(alpha, parameters["groups"], parameters["df"])
        except (ValueError, RuntimeError):
            return math.nan
    if distribution == "correlation":
        size = _correlation(**parameters).isf(alpha / 2 if tail == "two-sided" else alpha)
        return -size if tail == "lower" else size
    if distribution == "kolmogorov-smirnov" and parameters["n"] <= LARGEST_SMIRNOV_N:
        return _kolmogorov_smirnov(tail, **parameters).isf(alpha)
    if distribution == "tolerance" and tail == "upper":
        return _noncentral_t(**parameters).isf(alpha) / math.sqrt(parameters["n"])
    return None


def p_value(point, x):
    distribution, tail, _, parameters = point
    alternative = {"lower": "less", "upper": "greater"}.get(tail, tail)
    if distribution == "studentized-range":
        return stats.studentized_range.sf(x, parameters["groups"], parameters["df"])
    if distribution == "dunnett" and parameters["comparisons"] <= MOST_COMPARISONS:
        return _dunnett(x, tail, **parameters)
    if distribution == "correlation":
        law = _correlation(**parameters)
        return {"lower": law.cdf(x), "upper": law.sf(x), "two-sided": 2 * law.sf(abs(x))}[tail]
    if distribution == "mann-whitney":
        return stats.mannwhitneyu(*samples_with_u(x, **parameters), alternative=alternative).pvalue
    if distribution == "wilcoxon":
        return stats.wilcoxon(differences_with_sum(x, **parameters), alternative=alternative).pvalue
    if distribution == "kolmogorov-smirnov" and parameters["n"] <= LARGEST_SMIRNOV_N:
        return _kolmogorov_smirnov(tail, **parameters).sf(x)
    if distribution == "tolerance" and tail == "upper":
        return _noncentral_t(**parameters).sf(x * math.sqrt(parameters["n"]))
    if distribution in ("binomial", "poisson"):
        law = (stats.binom if distribution == "binomial" else stats.poisson)(*parameters.values())
        lower, upper = law.cdf(x), law.sf(x - 1)
        return {"lower": lower, "upper": upper, "two-sided": min(2 * lower, 2 * upper, 1)}[tail]
    return None


def samples_with_u(u, n1, n2):
    beaten = np.clip(u - n2 * np.arange(n1), 0, n2)
    return beaten - np.linspace(0.1, 0.9, n1), np.arange(n2)


def differences_with_sum(total, n):
    differences = []
    for rank in range(n, 0, -1):
        differences.append(rank if rank <= total else -rank)
        total -= max(differences[-1], 0)
    return differences


def _kolmogorov_smirnov(tail, n):
    return (stats.kstwo if tail == "two-sided" else stats.ksone)(n)


def _noncentral_t(n, coverage):
    return stats.nct(n - 1, stats.norm.ppf(coverage) * math.sqrt(n))


def _correlation(df):
    return stats.beta(df / 2, df / 2, loc=-1, scale=2)


def _dunnett(x, tail, comparisons, df, correlation):
    """The integral that `stats.dunnett` takes."""
    shape = correlation + (1 - correlation) * np.eye(comparisons)
    law = stats.multivariate_t(shape=shape, df=df, seed=0)
    lower = np.full(comparisons, -x if tail == "two-sided" else -math.inf)
    return 1 - law.cdf(np.full(comparisons, x), lower_limit=lower)
