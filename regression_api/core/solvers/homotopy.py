"""The lasso's exact path, by homotopy (Osborne, Presnell and Turlach, 2000), for a stack of training sets in step.

Call half the penalty the bound. At the minimum, an active feature's correlation with the residuals is ± the bound,
with its coefficient's sign, and every other feature's is within it. While the active features stay the same, their
coefficients and the others' correlations are straight lines in the bound. So the path goes from knot to knot.
"""

from typing import Protocol

import numpy as np

from statbook_kit.arrays import Floats, Indices, Mask

_TIE = 1 + 1e-12  # knots this close are one knot
_MOST_KNOTS_A_FEATURE = 50  # real paths have up to about 10; more means that rounding has made a cycle


class ActiveSets(Protocol):
    """Least squares on each training set's active features. Arrays are training sets × features.

    At a bound t, `offsets + t·slopes` is an active feature's coefficient, or another feature's correlation.
    """

    signs: Floats  # of the active coefficients, and 0 for the other features
    offsets: Floats
    slopes: Floats
    noise: Floats  # a correlation under this is rounding
    most_active: int

    def switch(self, features: Indices, moving: Mask) -> None:
        """In each set that is `moving`, one feature leaves if it is active, or else enters with its offset's sign.

        A feature that the active ones span stays out, and its offset becomes the 0 that it should have been.
        """


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def follow(active: ActiveSets, bounds: Floats) -> Floats:
    """Return the coefficients at `bounds` (training sets × steps, falling), as sets × steps × features.

    The caller must check them: rounding can lead a path astray.
    """
    (sets, steps), features = bounds.shape, active.signs.shape[1]
    each_set, bound = np.arange(sets), np.full(sets, np.inf)
    lines = np.zeros((3, sets, steps + 1, features))  # the signs, offsets and slopes that hold from a step onwards
    recorded = np.zeros((sets, steps + 1), dtype=bool)
    for _ in range(_MOST_KNOTS_A_FEATURE * (active.most_active + 10)):
        # 1. Record the lines at the first step below this knot. If another knot comes first, it will overwrite them.
        step = (bounds * _TIE >= bound[:, None]).sum(axis=1)
        lines[:, each_set, step] = active.signs, active.offsets, active.slopes
        recorded[each_set, step] = True
        # 2. Go down to the next knot. Of tied features the first moves, which rules out cycles (Murty, 1974).
        knots = np.minimum(_knots(active), bound[:, None])
        bound = knots.max(axis=1)
        moving = bound > bounds[:, -1] * _TIE
        if not moving.any():
            break
        # 3. Let that feature enter or leave.
        active.switch((knots * _TIE >= bound[:, None]).argmax(axis=1), moving)

    latest = np.maximum.accumulate(recorded * np.arange(steps + 1), axis=1)[:, :-1]
    signs, offsets, slopes = lines[:, each_set[:, None], latest]
    coefficients = offsets + bounds[..., None] * slopes
    return np.where(coefficients * signs > 0, coefficients, 0)


def _knots(active: ActiveSets) -> Floats:
    """Find the bound at which each coefficient would reach 0, or each correlation the bound. 0 means never."""
    inactive = active.signs == 0
    heading = np.sign(active.offsets) * inactive - active.signs
    overshoot = heading * active.offsets  # how far past its limit the line is at a bound of 0
    recovery = inactive - heading * active.slopes  # and how fast it comes back as the bound rises
    return np.where(overshoot > active.noise * inactive, overshoot / np.maximum(recovery, 0), 0)
