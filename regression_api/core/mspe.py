"""The mean squared prediction error of least squares (Stock & Watson, chapter 14 and Appendix 19.7)."""

from typing import NamedTuple

from statbook_kit.errors import require


class Mspe(NamedTuple):
    approximate: float
    exact_gaussian: float


def mspe(n: int, k: int, sigma2: float = 1.0) -> Mspe:
    """For `k` predictors estimated from `n` rows, with error variance `sigma2`."""
    require(k < n - 1, k, "k", f"with n = {n} the error is finite only for k up to n − 2. Use more rows, or shrink")
    return Mspe((1 + k / n) * sigma2, (1 + k / (n - k - 1)) * sigma2)
