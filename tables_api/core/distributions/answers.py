"""What a look-up returns."""

from typing import Any, Literal, NamedTuple

import numpy as np

from tables_api.core.numerics.numbers import Numbers

Tail = Literal["two-sided", "upper", "lower"]


class CriticalValue(NamedTuple):
    """`lower` is None unless there are two values. Where a count has only one of the two, the other is NaN."""

    value: Numbers
    lower: Numbers
    tail: Tail


class _PValue(NamedTuple):
    p: Numbers
    log10_p: Numbers  # −inf where p is exactly 0
    tail: Tail


class PValue(_PValue):
    """A p-value unpacks as (p, log10_p, tail). Where `p_is_bound` is true, the true p-value is beyond `p`."""

    p_is_bound: Any = False

    def __repr__(self) -> str:
        return super().__repr__()[:-1] + (f", p_is_bound={self.p_is_bound!r})" if np.any(self.p_is_bound) else ")")
