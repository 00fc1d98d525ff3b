"""The rows whose held-out errors are far larger than the rest."""

import math

import numpy as np

from statbook_kit.arrays import Floats, Indices

MOST_OUTLYING_ROWS = 100
_OUTLYING_DEVIATIONS = 5
_DEVIATIONS_PER_MAD = 1.482602218505602  # for normal errors
_ROUNDING = 1e-9  # of the response's spread: smaller errors are no evidence of anything


def outlying_rows(errors: Floats) -> Indices:
    """Return the rows whose error is over five robust standard deviations from the median, the worst first."""
    rows = np.flatnonzero(~np.isnan(errors))
    distances = np.abs(errors[rows] - np.median(errors[rows]))
    # Where most errors are equal, as with a response that is mostly 0, their mean distance has to serve.
    deviation = _DEVIATIONS_PER_MAD * np.median(distances) or distances.mean() * math.sqrt(math.pi / 2)
    far = np.flatnonzero(distances > _OUTLYING_DEVIATIONS * max(deviation, _ROUNDING))
    return rows[far[np.argsort(-distances[far], kind="stable")[:MOST_OUTLYING_ROWS]]]
