"""Setting rows aside, so that no fit or fold sees them."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.dataset import Dataset
from regression_api.core.folds.assignment import shuffled
from regression_api.core.folds.scheme import Scheme
from statbook_kit.arrays import Indices, Mask
from statbook_kit.errors import InputError, Remedy, refuse_given
from statbook_kit.notes import Note
from statbook_kit.row_numbers import checked_rows

_FEWEST_TRAINING_ROWS = 3


class Partition(NamedTuple):
    """Which of the rows in use are trained on, and which are tested. A gap between them is neither."""

    training: Mask
    tested: Mask
    notes: list[Note]  # on how the training rows may give the test rows away


def set_aside(
    data: Dataset, scheme: Scheme, rows: ArrayLike | None, fraction: float | None, seed: int | None
) -> Partition:
    """Set aside the listed `rows`, which count among those sent, or else that `fraction` of them."""
    field, groups = "test_fraction" if rows is None else "test_rows", scheme.groups(data.sample.n)
    if rows is None:
        training, tested = _share(scheme, groups, fraction or 0, seed)
    else:
        refuse_given("when test_rows is given", test_fraction=fraction)
        listed = checked_rows(cast(Sequence[int], rows), data.sample.n + len(data.dropped_rows), field)
        tested = np.isin(data.row_numbers, listed)
        training = ~tested
    if training.sum() < _FEWEST_TRAINING_ROWS or not tested.any():
        sizes = f"The test would have {tested.sum()} of the complete rows, and leave {training.sum()} to train on."
        remedy = Remedy("Compare without test rows", {field: None})
        detail = f"{sizes} At least 1 and {_FEWEST_TRAINING_ROWS} are needed."
        raise InputError(detail, field, code="impossible_folds", remedies=[remedy])
    return Partition(training, tested, [] if rows is None else _notes_on_related_rows(scheme, groups, tested))


def _notes_on_related_rows(scheme: Scheme, groups: Indices, tested: Mask) -> list[Note]:
    """Return a warning if the test rows that the caller listed have been given away by the training rows."""
    of_test, of_training = groups[tested], groups[~tested]
    if scheme.method == "forward" and of_test.min() <= of_training.max():
        cause = "Some test rows are no later than the last training row"
    elif scheme.unit == "stretches":
        if np.count_nonzero(np.diff(tested)) <= 2 * len(np.unique(of_test)):  # they are stretches themselves
            return []
        cause = "The test rows lie among training rows that are like them"
    elif np.isin(of_test, of_training).any():
        relatives = "replicates" if scheme.unit == "replicates" else "rows of their group"
        cause = f"Some test rows have {relatives} among the training rows"
    else:
        return []
    share = {"test_rows": None, "test_fraction": max(round(float(tested.mean()), 2), 0.01)}
    remedy = Remedy("Set aside as many rows, but unrelated ones", share)
    return [Note("test_rows_related", f"{cause}, so the test error may flatter the fit.", [remedy])]


def _share(scheme: Scheme, groups: Indices, fraction: float, seed: int | None) -> tuple[Mask, Mask]:
    """Take whole groups, up to the nearest number of rows: the last periods for `forward`, and otherwise at random."""
    count = int(groups.max()) + 1
    turn = (count - 1 - groups) if scheme.method == "forward" else shuffled(count, seed)[groups]
    taken = 1 + int(np.abs(np.cumsum(np.bincount(turn)) - fraction * len(groups)).argmin())
    return turn >= taken + scheme.gap, turn < taken
