"""Setting rows aside, so that no fit or fold sees them."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.dataset import Dataset
from regression_api.core.fitting.setup import Setup
from regression_api.core.fold_choice import notes_on_parted_replicates
from regression_api.core.folds import Scheme, shuffled
from statbook_kit.arrays import Indices, Mask
from statbook_kit.errors import InputError, Remedy, refuse_given
from statbook_kit.notes import Note
from statbook_kit.row_numbers import checked_rows

_FEWEST_TRAINING_ROWS = 3


class Partition(NamedTuple):
    """The rows to train on, and the test rows."""

    training: Dataset
    tested: Indices  # among the rows in use
    scheme: Scheme  # of all the rows in use, which says how the test rows depend on each other
    notes: list[Note]  # on how the training rows may give the test rows away


def set_aside(whole: Setup, rows: ArrayLike | None, fraction: float | None) -> Partition:
    """Set aside the listed `rows`, which count among those sent, or else that `fraction` of them."""
    data, field = whole.data, "test_fraction" if rows is None else "test_rows"
    if rows is None:
        training, tested = _share(whole, fraction or 0)
    else:
        refuse_given("when test_rows is given", test_fraction=fraction)
        listed = checked_rows(cast(Sequence[int], rows), data.sample.n + len(data.dropped_rows), field)
        tested = np.isin(data.row_numbers, listed)
        training = ~tested
    if training.sum() < _FEWEST_TRAINING_ROWS or not tested.any():
        sizes = f"With {field}, there are {training.sum()} complete rows to train on and {tested.sum()} to test."
        remedy = Remedy("Compare without test rows", {field: None})
        detail = f"{sizes} At least {_FEWEST_TRAINING_ROWS} and 1 are needed."
        raise InputError(detail, field, code="impossible_folds", remedies=[remedy])
    notes = [] if rows is None else _notes_on_related_rows(whole, tested)
    if not whole.split.is_default:
        notes += notes_on_parted_replicates(data, whole.unweighted_features(), tested)
    return Partition(data.take(np.flatnonzero(training)), np.flatnonzero(tested), whole.scheme, notes)


def _notes_on_related_rows(whole: Setup, tested: Mask) -> list[Note]:
    """Return a warning if the test rows that the caller listed have been given away by the training rows."""
    scheme, groups = whole.scheme, _groups(whole)
    of_test, of_training = groups[tested], groups[~tested]
    if scheme.method == "forward" and of_test.min() <= of_training.max():
        cause, advice = "Some test rows are no later than the last training row", "List the latest rows"
    elif np.isin(of_test, of_training).any():
        relatives = "replicates" if scheme.of_replicates else "rows of their group"
        cause, advice = f"Some test rows have {relatives} among the training rows", "List whole groups"
    else:
        return []
    message = f"{cause}, so the test error may flatter the fit. {advice}, or give a share (test_fraction)."
    return [Note("test_rows_related", message)]


def _groups(whole: Setup) -> Indices:
    return np.arange(whole.design.n) if whole.scheme.group_of_row is None else whole.scheme.group_of_row


def _share(whole: Setup, fraction: float) -> tuple[Mask, Mask]:
    """Take whole groups, up to the nearest number of rows: the last periods for `forward`, and otherwise at random."""
    scheme, groups = whole.scheme, _groups(whole)
    count = int(groups.max()) + 1
    turn = (count - 1 - groups) if scheme.method == "forward" else shuffled(count, whole.split.seed)[groups]
    taken = 1 + int(np.abs(np.cumsum(np.bincount(turn)) - fraction * len(groups)).argmin())
    return turn >= taken + scheme.gap, turn < taken
