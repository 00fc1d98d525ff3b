"""The one root finder: from a tail's logarithm to its quantiles."""

from collections.abc import Callable

import numpy as np

from statbook_kit.arrays import Floats, Indices

_TRUSTED_STEPS = 12  # after these, every other step is a bisection


@np.errstate(all="ignore")
def invert(
    log_tail: Callable[[Floats, Indices], Floats],
    level: Floats,
    guesses: tuple[Floats, Floats],
    bracket: tuple[Floats, Floats],
    upper: bool = True,
) -> Floats:
    """For each level, find the x > 0 whose upper (or lower) tail has that probability.

    `log_tail(x, at)` is asked only for the entries `at` that are still moving. The secant method runs on ln p against
    ln x, where far tails are nearly straight, and bisects whenever it would leave the bracket. Its first step goes
    from the first guess towards the root, by the distance between the two `guesses`.
    """
    root, at = np.empty_like(level), np.arange(len(level))
    low, high = np.log(bracket)
    here, second_guess = np.clip(np.log(guesses), low, high)
    before = missed_before = np.full_like(level, np.nan)
    for step in range(200):
        miss = (log_tail(np.exp(here), at) - np.log(level[at])) * (-1 if upper else 1)
        low, high = np.where(miss < 0, here, low), np.where(miss > 0, here, high)
        secant = here - miss * (here - before) / (miss - missed_before)
        inside = (secant >= low) & (secant <= high)
        root[at] = np.exp(np.where(inside, secant, here))

        # The secant's error is about the product of the last two misses.
        converged = (np.abs(miss) < 1e-7) & (np.abs(miss * missed_before) < 1e-13)
        moving = ~(converged | (np.abs(miss) < 1e-13) | (high - low < 1e-13))
        if not moving.any():
            return root
        proposed = secant if step else here - np.sign(miss) * np.abs(second_guess - here)
        usable = (proposed > low) & (proposed < high) & (step < _TRUSTED_STEPS or step % 2 == 0)
        before, missed_before = here[moving], miss[moving]
        here = np.where(usable, proposed, (low + high) / 2)[moving]
        at, low, high = at[moving], low[moving], high[moving]
    raise ArithmeticError("the quantile did not converge")
