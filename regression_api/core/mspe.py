"""The mean squared prediction error of least squares (Stock & Watson, chapter 14 and Appendix 19.7)."""

from typing import NamedTuple

from statbook_kit.errors import require


class Mspe(NamedTuple):
    approximate: float
    exact_gaussian: float


def mspe(n: int, k: int, sigma2: float = 1.0) -> Mspe:
    """Return the error to expect with `k` predictors and `n` rows, when the errors have the variance `sigma2`."""
    rule = f"with n = {n} the error is finite only for k up to n − 2. Use more rows, or shrink"
    require(k < n - 1, k, "k", rule, code="too_few_rows")
    return Mspe((1 + k / n) * sigma2, (1 + k / (n - k - 1)) * sigma2)
