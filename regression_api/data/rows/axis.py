"""A row of wavelengths, wavenumbers or years, which labels the columns and is not an observation."""

import numpy as np

from regression_api.core.algebra.numerics import Floats

_FEWEST = 5


@np.errstate(all="ignore")
def is_axis(row: Floats, below: Floats, *, must_be_regular: bool = False) -> bool:
    """It runs one way, and is unlike the rows below: in its even steps, or in its size.

    With `must_be_regular` it needs both, though its steps may be even in its reciprocal, as wavenumbers' are.
    """
    numeric = np.isfinite(row)
    row, below = row[numeric], below[:, numeric]
    if len(row) < _FEWEST or not len(below) or not _runs_one_way(row):
        return False
    data = below[1:] if len(below) > 3 else below  # the first may be another axis
    low, high = np.fmin.reduce(data), np.fmax.reduce(data)
    far = np.mean(np.maximum(low - row, row - high) > 3 * (high - low)) > 0.5
    alone = np.mean([_runs_one_way(other) for other in below]) <= 0.5
    if must_be_regular:
        return bool(far and alone and len(below) >= _FEWEST and (_steps_evenly(row) or _steps_evenly(1 / row)))
    return bool((far and (alone or len(below) > 4)) or (_steps_evenly(row) and not _steps_evenly(below[0])))


def _runs_one_way(row: Floats) -> bool:
    steps = np.diff(row)
    return bool((steps > 0).all() or (steps < 0).all())


def _steps_evenly(row: Floats) -> bool:
    steps = np.diff(row)
    return bool((np.abs(steps - steps.mean()) < abs(steps.mean()) / 2).all())
