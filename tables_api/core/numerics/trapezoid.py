"""The trapezoid rule for many integrals at once. On a smooth bump, halving its step squares its error."""

from collections.abc import Callable

import numpy as np

from statbook_kit.arrays import Floats, Indices

_FIRST_STEPS, _MOST_STEPS = 24, 50_000
_AGREEMENT = 1e-11  # of two successive sums, of which the second is far the better


def integrate(integrand: Callable[[Floats, Indices], Floats], start: Floats, stop: Floats, floor: float = 0) -> Floats:
    """Halve each integral's step until it settles, or changes by less than `floor`.

    `integrand(t, at)` gets a row of nodes for each of the integrals `at`.
    """
    at, length, steps = np.arange(len(start)), stop - start, _FIRST_STEPS

    def heights(fractions: Floats) -> Floats:
        return integrand(start[at, None] + length[at, None] * fractions, at)

    area = np.trapezoid(heights(np.arange(steps + 1) / steps)) * length / steps
    while steps < _MOST_STEPS:
        at_midpoints = heights((np.arange(steps) + 0.5) / steps).sum(axis=1) * length[at] / steps
        change = (at_midpoints - area[at]) / 2
        area[at] += change
        at, steps = at[~(np.abs(change) <= _AGREEMENT * area[at] + floor)], 2 * steps
        if not len(at):
            return area
    raise ArithmeticError("the integral did not converge")
