"""What the binomial and Poisson counts share: the search for a critical value, among more values than can be listed."""

import math
from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from tables_api.core.numerics.numbers import Numbers, pick, smaller


class Count(ABC):
    """A `DiscreteLaw` that has a formula for its tails."""

    @abstractmethod
    def largest(self, **parameters: Numbers) -> Numbers: ...

    @abstractmethod
    def tail(self, x: Numbers, upper: bool, **parameters: Numbers) -> tuple[Numbers, Numbers]: ...

    @abstractmethod
    def moments(self, **parameters: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        """Return the mean, the variance, and the third central moment over the variance."""

    def innermost(self, share: Numbers, upper: bool, **parameters: Numbers) -> Numbers:
        """Step away from the Cornish–Fisher guess in strides that double, and bisect once the answer is passed."""
        if isinstance(share, np.ndarray) or np.ndarray in map(type, parameters.values()):
            share, *arrays = np.broadcast_arrays(share, *parameters.values())
            parameters = dict(zip(parameters, arrays, strict=True))
        mean, variance, skew = self.moments(**parameters)
        outward, largest = 1 if upper else -1, self.largest(**parameters)
        z = -outward * special.ndtri(share)
        guess = mean + z * variance**0.5 + (z * z - 1) * skew / 6 + outward + 0.5
        guess = smaller(pick(guess > 0, guess // 1, 0.0), largest)
        # The tail at `rare` is within the share, and that at `common` is not. Past the ends, the tail is 0.
        nowhere, everywhere = (largest + 1, 0.0) if upper else (-1.0, largest)
        rare, common, stride = nowhere + 0 * guess, everywhere + 0 * guess, 1
        while (is_open := outward * (rare - common) > 1) is True or np.any(is_open):
            is_between = (outward * (rare - guess) > 0) & (outward * (guess - common) > 0)
            probe = pick(is_between, guess, (rare + common) // 2)
            is_rare = self._tail_where(is_open, probe, upper, parameters) <= share
            rare, common = pick(is_open & is_rare, probe, rare), pick(is_open > is_rare, probe, common)
            guess, stride = probe + outward * pick(is_rare, -stride, stride), 2 * stride
        return pick(rare == nowhere, math.nan, rare)

    def _tail_where(self, wanted: Numbers, x: Numbers, upper: bool, parameters: dict[str, Numbers]) -> Numbers:
        if not isinstance(wanted, np.ndarray):
            return self.tail(x, upper, **parameters)[0]
        p = np.ones(wanted.shape)
        p[wanted] = self.tail(x[wanted], upper, **{name: each[wanted] for name, each in parameters.items()})[0]
        return p
