"""Evidence that rows depend on their neighbours, in which case shuffled folds flatter a fit."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import length_of, squares
from regression_api.core.dataset import Dataset
from regression_api.core.folds.training_sets import Folds
from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError, quote
from statbook_kit.times import Times, share_one_way

STRETCHES = 10
FEWEST_PERIODS = 3  # for forward folds: one to train on, and two to hold out

_NEXT_TO_NOTHING = 0.05  # of the response's spread: if even whole stretches err less, shuffling has hidden nothing
_WEAKEST_CORRELATION, _CHANCE_DEVIATIONS = 0.2, 3.3  # chance reaches the second in one data set in a thousand
_SLOW_RESPONSE, _SLOW_FEATURES = 0.5, 0.8  # correlations between neighbouring rows
_FAR_WORSE = 1.7

ErrorsOn = Callable[[Folds, int], Floats]  # one response's held-out errors on other folds, at the same setting


class Evidence(NamedTuple):
    """Why the rows should not be shuffled."""

    finding: str  # a clause that can follow "because"
    time_column: str | None = None  # set if it is the rows' time that relates them, and not just their order


def stretches(rows: int, count: int) -> Indices:
    """Cut the rows into runs of like length, as scikit-learn's KFold does, and return each row's run."""
    return np.repeat(np.arange(count), rows // count + (np.arange(count) < rows % count))


def is_clear(correlation: float, rows: int) -> bool:
    """Whether a correlation between neighbouring rows is both beyond chance and large enough to matter."""
    return abs(correlation) >= max(_WEAKEST_CORRELATION, _CHANCE_DEVIATIONS / math.sqrt(rows))


def against_shuffling(data: Dataset, design: Design, errors: Floats, errors_on: ErrorsOn) -> Evidence | None:
    """Look at the held-out `errors` of folds that ignored the rows' order. They are in the design's units."""
    for times in (data.times.candidates or [data.times]) if data.times else ():
        if times.n_periods >= FEWEST_PERIODS and (evidence := _alike_in_time(data, times, design, errors)):
            return evidence
    return _alike_in_order(data, design, errors, errors_on)


def _alike_in_time(data: Dataset, times: Times, design: Design, errors: Floats) -> Evidence | None:
    """Look along the rows' time, whichever way they are sorted.

    The response counts as well as the errors, since features that tell the dates apart absorb what each date's rows
    share. Even a weak likeness gives the held-out rows away if a date has many rows, so only chance is allowed for.
    """
    at_random = np.random.RandomState(0).permutation(design.n)  # so that the order within a date is no evidence
    correlations = _serial_correlations(np.hstack([design.y, errors])[np.lexsort((at_random, times.periods))])
    if correlations.max() < _CHANCE_DEVIATIONS / math.sqrt(design.n):
        return None
    name = quote(data.target_names[int(correlations.argmax()) % design.q])
    return Evidence(f"rows that are close in {quote(times.column)} have like values of {name}", times.column)


def _alike_in_order(data: Dataset, design: Design, errors: Floats, errors_on: ErrorsOn) -> Evidence | None:
    """Either neighbours' errors are alike, or slow features have traced a slow response between its neighbours."""
    correlations, persistence = _serial_correlations(errors), _serial_correlations(design.y)
    target = int(np.abs(correlations).argmax())
    # In a table that is sorted by its response, the errors rise with it, however independent the rows are.
    are_alike = is_clear(correlations[target], design.n) and share_one_way(design.y[:, target]) < 1
    if not are_alike:
        target = int(persistence.argmax())
        is_slow = design.n >= 4 * STRETCHES and persistence[target] >= _SLOW_RESPONSE
        if not (is_slow and _serial_correlations(design.x).mean() >= _SLOW_FEATURES):
            return None
    name, error = quote(data.target_names[target]), length_of(errors[:, target])
    negligible = _NEXT_TO_NOTHING * math.sqrt(design.n)
    if not are_alike or error < negligible:
        try:
            in_stretches = length_of(errors_on(Folds(stretches(design.n, STRETCHES)), target))
        except InputError:  # the rest of the rows can't take this setting
            return None
        if in_stretches < negligible or (not are_alike and in_stretches < _FAR_WORSE * error):
            return None
    if are_alike:
        return Evidence(f"neighbouring rows' errors in {name} have a correlation of {correlations[target]:.2f}")
    return Evidence(f"the error in {name} is far larger for whole stretches of rows than for shuffled ones")


def _serial_correlations(columns: Floats) -> Floats:
    centred = columns - columns.mean(axis=0)
    total = squares(centred) + len(columns) * 1e-18  # errors that are only rounding have none
    return np.einsum("ij,ij->j", centred[1:], centred[:-1]) / total
