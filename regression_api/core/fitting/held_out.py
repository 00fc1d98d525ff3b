"""What held-out errors say about the rows: which are far off, and whether the folds can be trusted."""

import math

import numpy as np

from core_kit.errors import quote
from regression_api.core.algebra.numerics import Floats, Indices
from regression_api.core.dataset import Note
from regression_api.core.fitting.setup import Setup

MOST_OUTLYING_ROWS = 100
_OUTLYING_DEVIATIONS = 5
_DEVIATIONS_PER_MAD = 1.482602218505602  # for normal errors
_ROUNDING = 1e-9  # of the response's spread: smaller errors are no evidence of anything
_WEAKEST_CORRELATION, _CHANCE_DEVIATIONS = 0.2, 3.3  # chance reaches the second in one data set in a thousand


def outlying_rows(errors: Floats) -> Indices:
    """The rows whose error is over five robust standard deviations from the median, the worst first."""
    rows = np.flatnonzero(~np.isnan(errors))
    distances = np.abs(errors[rows] - _median(errors[rows]))
    # Where most errors are equal, as with a response that is mostly 0, their mean distance has to serve.
    deviation = _DEVIATIONS_PER_MAD * _median(distances) or distances.mean() * math.sqrt(math.pi / 2)
    far = np.flatnonzero(distances > _OUTLYING_DEVIATIONS * max(deviation, _ROUNDING))
    return rows[far[np.argsort(-distances[far], kind="stable")[:MOST_OUTLYING_ROWS]]]


def notes_on_folds(setup: Setup, errors: Floats) -> list[Note]:
    """`errors` are rows × responses, in the design's units."""
    if setup.replicates is not None:
        found = f"The {len(errors):,} rows look like {setup.replicates.max() + 1:,} samples, some measured repeatedly"
        message = f"{found}, so each sample's rows share a fold. Give cv to choose the folds yourself."
        return [Note("replicate_rows", message)]
    if setup.split and (setup.split.pairs is not None or setup.split.method in ("groups", "forward")):
        return []
    correlations = _serial_correlations(errors)
    worst = int(np.abs(correlations).argmax())
    if abs(correlations[worst]) < max(_WEAKEST_CORRELATION, _CHANCE_DEVIATIONS / math.sqrt(len(errors))):
        return []
    message = (
        f"Neighbouring rows' errors in {quote(setup.data.target_names[worst])} have a correlation of "
        f"{correlations[worst]:.2f}, so these folds may flatter the fit. If the rows are in time order, use "
        "cv.method forward; if they come in batches, use groups."
    )
    return [Note("dependent_rows", message)]


def _serial_correlations(errors: Floats) -> Floats:
    centred = errors - errors.mean(axis=0)
    total = (centred**2).sum(axis=0) + len(errors) * _ROUNDING**2
    return np.nan_to_num((centred[1:] * centred[:-1]).sum(axis=0) / total)


def _median(values: Floats) -> float:
    """Several times quicker than numpy's on a short list."""
    middle = [(len(values) - 1) // 2, len(values) // 2]
    return float(np.partition(values, middle)[middle].sum() / 2)
