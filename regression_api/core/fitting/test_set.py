"""Setting rows aside, so that no fit or fold sees them."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.dataset import Dataset
from regression_api.core.folds import Scheme, Split, shuffled
from statbook_kit.arrays import Indices, Mask
from statbook_kit.errors import InputError, Remedy, refuse_given
from statbook_kit.notes import Note
from statbook_kit.row_numbers import checked_rows

_FEWEST_TRAINING_ROWS = 3


def set_aside(
    data: Dataset, split: Split, scheme: Scheme, rows: ArrayLike | None, fraction: float | None
) -> tuple[Dataset, Indices]:
    """Return the data to train on, and where the test rows are among the rows in use."""
    field = "test_fraction" if rows is None else "test_rows"
    if rows is None:
        training, tested = _share(data, split, scheme, fraction or 0)
    else:
        refuse_given("when test_rows is given", test_fraction=fraction)
        tested = np.isin(
            data.row_numbers, checked_rows(cast(Sequence[int], rows), data.sample.n + len(data.dropped_rows), field)
        )
        training = ~tested
    if training.sum() < _FEWEST_TRAINING_ROWS or not tested.any():
        sizes = f"{field} leaves {training.sum()} complete rows to train on and {tested.sum()} to test."
        remedy = Remedy("Compare without test rows", {field: None})
        detail = f"{sizes} At least {_FEWEST_TRAINING_ROWS} and 1 are needed."
        raise InputError(detail, field, code="impossible_folds", remedies=[remedy])
    return data.take(np.flatnonzero(training)), np.flatnonzero(tested)


def notes_on_related_rows(data: Dataset, scheme: Scheme, tested: Indices) -> list[Note]:
    """Return a warning if the test rows that the caller listed have been given away by the training rows."""
    groups = _groups(data, scheme)
    of_test, of_training = groups[tested], np.delete(groups, tested)
    if scheme.method == "forward" and of_test.min() <= of_training.max():
        cause, advice = "Some test rows are no later than the last training row", "List the latest rows"
    elif np.isin(of_test, of_training).any():
        relatives = "replicates" if scheme.of_replicates else "rows of their group"
        cause, advice = f"Some test rows have {relatives} among the training rows", "List whole groups"
    else:
        return []
    return [
        Note("test_rows_related", f"{cause}, so the test error may flatter. {advice}, or give a share (test_fraction).")
    ]


def _groups(data: Dataset, scheme: Scheme) -> Indices:
    return np.arange(data.sample.n) if scheme.group_of_row is None else scheme.group_of_row


def _share(data: Dataset, split: Split, scheme: Scheme, fraction: float) -> tuple[Mask, Mask]:
    """Take whole groups, up to the nearest number of rows: the last periods for `forward`, and otherwise at random."""
    groups = _groups(data, scheme)
    count = int(groups.max()) + 1
    turn = (count - 1 - groups) if scheme.method == "forward" else shuffled(count, split.seed)[groups]
    taken = 1 + int(np.abs(np.cumsum(np.bincount(turn)) - fraction * data.sample.n).argmin())
    return turn >= taken + (split.gap or 0), turn < taken
