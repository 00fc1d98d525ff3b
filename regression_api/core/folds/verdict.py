"""Whether a method predicts better than a benchmark: a paired test of their squared errors on the same rows."""

import math
from typing import NamedTuple

import numpy as np

from regression_api.core.algebra.numerics import length_of
from regression_api.core.folds.scheme import Scheme
from statbook_kit.arrays import Floats, Indices
from statbook_kit.times import ranks_of
from tables_api.core.distributions import p_value

_ROUNDING = 1e-9  # of the benchmark's errors: a method whose predictions differ from it by less is the benchmark itself


class PairedTest(NamedTuple):
    """`t` is the fall in squared error over its standard error. Both fields are NaN if the rows can't give that."""

    t: float
    df: float

    @property
    def is_the_benchmark(self) -> bool:
        """Whether the method's predictions are the benchmark's, but for rounding."""
        return self is _THE_BENCHMARK

    @property
    def p_value(self) -> float | None:
        """The one-sided p-value. It is 1 for a method that only predicts what the benchmark does."""
        if math.isnan(self.t):
            return None
        return float(self.t < 0) if math.isinf(self.t) else float(p_value("t", self.t, "upper", df=self.df).p)


_THE_BENCHMARK = PairedTest(-math.inf, 1)


def paired_test(errors: Floats, of_benchmark: Floats, scheme: Scheme, rows: Indices) -> PairedTest:
    """Test that `errors` are the smaller. They belong to `rows`, which are counted among the rows of the `scheme`."""
    if length_of(errors - of_benchmark) <= _ROUNDING * length_of(of_benchmark):
        return _THE_BENCHMARK
    unit = max(length_of(errors), length_of(of_benchmark))  # so that no square overflows
    gains = (of_benchmark / unit) ** 2 - (errors / unit) ** 2
    deviations = gains - gains.mean()
    if scheme.group_of_row is not None:  # the rows of a group or a period count as one observation
        deviations = np.bincount(ranks_of(scheme.group_of_row[rows]), deviations)
    if (count := len(deviations)) < 2:
        return PairedTest(math.nan, math.nan)
    terms = _slowest_cosines(deviations) if scheme.method == "forward" else deviations
    df = min(len(terms), count - 1)
    standard_error = length_of(terms) * math.sqrt(count / df)
    return PairedTest(float(gains.sum() / standard_error), df)


def _slowest_cosines(series: Floats) -> Floats:
    """Project a series on its slowest cosines, whose mean square estimates its long-run variance.

    This is the equal-weighted cosine estimator. A t test with as many degrees of freedom as there are cosines holds
    its level in short series, where one with Newey and West's estimator rejects too often.
    """
    from scipy.fft import dct

    return dct(series, norm="ortho")[1 : 1 + max(round(0.4 * len(series) ** (2 / 3)), 2)]
