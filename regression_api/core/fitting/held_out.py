"""What held-out errors say about the rows: which are far off, and whether the folds can be trusted."""

import math

import numpy as np

from regression_api.core.algebra.numerics import length_of, squares
from regression_api.core.fitting.setup import Setup
from regression_api.core.folds import FEWEST_PERIODS, shuffled
from regression_api.core.tuning.cross_validation import Validator
from regression_api.core.tuning.driver import HeldOut
from regression_api.core.tuning.training_sets import Folds
from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError, quote
from statbook_kit.notes import Note

MOST_OUTLYING_ROWS = 100
_OUTLYING_DEVIATIONS = 5
_DEVIATIONS_PER_MAD = 1.482602218505602  # for normal errors
_ROUNDING = 1e-9  # of the response's spread: smaller errors are no evidence of anything
_WEAKEST_CORRELATION, _CHANCE_DEVIATIONS = 0.2, 3.3  # chance reaches the second in one data set in a thousand
_SLOW_RESPONSE, _SLOW_FEATURES = 0.5, 0.8  # correlations between neighbouring rows
_STRETCHES, _FAR_WORSE = 10, 1.7


def outlying_rows(errors: Floats) -> Indices:
    """Return the rows whose error is over five robust standard deviations from the median, the worst first."""
    rows = np.flatnonzero(~np.isnan(errors))
    distances = np.abs(errors[rows] - _median(errors[rows]))
    # Where most errors are equal, as with a response that is mostly 0, their mean distance has to serve.
    deviation = _DEVIATIONS_PER_MAD * _median(distances) or distances.mean() * math.sqrt(math.pi / 2)
    far = np.flatnonzero(distances > _OUTLYING_DEVIATIONS * max(deviation, _ROUNDING))
    return rows[far[np.argsort(-distances[far], kind="stable")[:MOST_OUTLYING_ROWS]]]


def notes_on_folds(setup: Setup, held_out: HeldOut) -> list[Note]:
    """Return why the default folds were chosen, and any evidence that the folds in use flatter the fit."""
    scheme, split = setup.scheme, setup.split
    notes = [*scheme.notes, *setup.notes_on_replicates]
    if split.pairs is not None or scheme.method in ("groups", "forward"):
        return notes
    if evidence := split.is_default and _alike_in_time(setup, held_out):
        advice = "If the aim is to predict later dates, train on the past only (cv.method forward)."
    elif evidence := _correlated_errors(setup, held_out) or _worse_in_stretches(setup, held_out):
        advice = (
            "If the rows are in time order, hold them out in that order (cv.method forward). If they come in batches, "
            "hold out whole groups (cv.method groups)."
        )
    else:
        return notes
    return [*notes, Note("dependent_rows", f"{evidence}, so these folds may flatter the fit. {advice}")]


def _alike_in_time(setup: Setup, held_out: HeldOut) -> str | None:
    """Look along the dates of a table that is sorted some other way, as a panel is by its firms.

    The response counts as well as the errors, since features that tell the dates apart absorb what each date's rows
    share. Even a weak likeness gives the held-out rows away if a date has many rows, so only chance is allowed for.
    """
    if (dates := setup.data.dates) is None or dates.in_order or dates.ranks.max() + 1 < FEWEST_PERIODS:
        return None
    at_random = shuffled(len(dates.ranks))  # so that the order within a date is no evidence
    in_time = np.hstack([setup.design.y, held_out.errors])[np.lexsort((at_random, dates.ranks))]
    correlations = _serial_correlations(in_time)
    if correlations.max() < _CHANCE_DEVIATIONS / math.sqrt(len(in_time)):
        return None
    name = quote(setup.data.target_names[int(correlations.argmax()) % setup.design.q])
    return f"Rows whose dates in {quote(dates.column)} are close have like values of {name}"


def _correlated_errors(setup: Setup, held_out: HeldOut) -> str | None:
    correlations = _serial_correlations(held_out.errors)
    worst = int(np.abs(correlations).argmax())
    if abs(correlations[worst]) < max(_WEAKEST_CORRELATION, _CHANCE_DEVIATIONS / math.sqrt(len(held_out.errors))):
        return None
    name = quote(setup.data.target_names[worst])
    return f"Neighbouring rows' errors in {name} have a correlation of {correlations[worst]:.2f}"


def _worse_in_stretches(setup: Setup, held_out: HeldOut) -> str | None:
    """Many slow features can trace any slow response between its neighbours, and leave no correlation in the errors."""
    design = setup.design
    persistence = _serial_correlations(design.y)
    target = int(persistence.argmax())
    if design.n < 4 * _STRETCHES or persistence[target] < _SLOW_RESPONSE:
        return None
    if _serial_correlations(design.x).mean() < _SLOW_FEATURES:
        return None
    stretches = Folds(np.arange(design.n) * _STRETCHES // design.n)
    try:
        errors = Validator(design, stretches).run(held_out.methods[target]).errors_at(0)[:, target]
    except InputError:  # the rest of the rows can't take this setting
        return None
    ratio = length_of(errors) / max(length_of(held_out.errors[:, target]), _ROUNDING)
    if ratio < _FAR_WORSE:
        return None
    name = quote(setup.data.target_names[target])
    return f"The error in {name} is {ratio:.1f} times as large when whole stretches of rows are held out"


def _serial_correlations(columns: Floats) -> Floats:
    centred = columns - columns.mean(axis=0)
    total = squares(centred) + len(columns) * _ROUNDING**2
    return np.einsum("ij,ij->j", centred[1:], centred[:-1]) / total


def _median(values: Floats) -> float:
    """Return the median, several times faster than numpy does for a short list."""
    middle = [(len(values) - 1) // 2, len(values) // 2]
    return float(np.partition(values, middle)[middle].sum() / 2)
