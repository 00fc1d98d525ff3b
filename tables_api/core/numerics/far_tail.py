"""One far tail of F in a few microseconds, where `log_f`'s quadrature takes hundreds for its first value.

A strong regression's joint test has such a p-value. As in `log_f`, a = df1/2 and b = df2/2, and one may be infinite.
"""

import math

from tables_api.core.numerics import log_f

_MOST_TERMS = 80


def log_upper_tail(f: float, a: float, b: float) -> float:
    """Return ln P(F > f), or NaN if f is not far enough out.

    Integrating by parts again and again gives the density of ln F times a series. Its terms are positive until they
    begin to alternate, and from then on the error is less than the next term, so nothing cancels.
    """
    if not f >= 2 or a == b == math.inf:
        return math.nan
    term = total = 1.0
    for j in range(1, _MOST_TERMS):
        ratio = (1 - j / a) / ((1 + j / b) * f)
        if ratio <= -1:
            break
        term *= ratio
        total += term
        if abs(term) < 1e-17:
            return log_f.log_peak(a, b) - _drop(f, a, b) + math.log((1 / (a * f) + 1 / b) * total)
    return math.nan


def _drop(f: float, a: float, b: float) -> float:
    """Return how far the log density at ln f is below its peak, in the form whose terms are the smaller."""
    if b == math.inf:
        return a * (f - 1 - math.log(f))
    if a == math.inf:
        return b * (1 / f - 1 + math.log(f))
    if a < b:
        return (a + b) * math.log1p(a / (a + b) * (f - 1)) - a * math.log(f)
    return (a + b) * math.log1p(b / (a + b) * (1 / f - 1)) + b * math.log(f)
