"""Setting rows aside, so that no fit or fold sees them."""

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.dataset import Dataset
from regression_api.core.fitting.setup import Setup
from regression_api.core.folds import Split, groups_of, shuffled
from statbook_kit.arrays import Indices, Mask
from statbook_kit.errors import InputError, check_number, numbers_in, refuse_given, require
from statbook_kit.notes import Note

_FEWEST_TRAINING_ROWS = 3


def set_aside(
    data: Dataset, cv: Split | None, rows: ArrayLike | None, fraction: float | None
) -> tuple[Dataset, Indices]:
    """The data to train on, and where the test rows are among the rows in use."""
    if rows is None and fraction is None:
        return data, np.empty(0, dtype=np.intp)
    field = "test_fraction" if rows is None else "test_rows"
    data.require_rows("A test set", field)
    if rows is None:
        check_number(fraction, field, above=0, at_most=0.99)
        training, tested = _share(data, cv, fraction or 0)
    else:
        refuse_given("when test_rows is given", test_fraction=fraction)
        tested = _listed(data, rows)
        training = ~tested
    if training.sum() < _FEWEST_TRAINING_ROWS or not tested.any():
        sizes = f"{field} leaves {training.sum()} complete rows to train on and {tested.sum()} to test."
        raise InputError(f"{sizes} At least {_FEWEST_TRAINING_ROWS} and 1 are needed.", field)
    return data.take(np.flatnonzero(training)), np.flatnonzero(tested)


def notes_on_related_rows(data: Dataset, cv: Split | None, tested: Indices) -> list[Note]:
    groups = _related_rows(data, cv)
    if groups is None or not np.isin(groups[tested], np.delete(groups, tested)).any():
        return []
    cause = f"Some test rows have {'rows of their group' if cv else 'replicates'} among the training rows"
    return [Note("test_rows_related", f"{cause}, so test_rmse may flatter. List whole groups, or give test_fraction.")]


def _related_rows(data: Dataset, cv: Split | None) -> Indices | None:
    return groups_of(data, cv) if cv else Setup(data).replicates


def _listed(data: Dataset, rows: ArrayLike) -> Mask:
    numbers, sent = numbers_in(rows, "test_rows"), data.sample.n + len(data.dropped_rows)
    valid = (numbers >= 0) & (numbers < sent) & (numbers == np.floor(numbers))
    require(valid, np.asarray(rows), "test_rows", f"the {sent} rows count from 0 to {sent - 1}")
    return np.isin(data.row_numbers, numbers)


def _share(data: Dataset, cv: Split | None, fraction: float) -> tuple[Mask, Mask]:
    """Whole groups, up to the nearest number of rows: the last periods for `forward`, and otherwise at random."""
    groups = _related_rows(data, cv)
    groups = np.arange(data.sample.n) if groups is None else groups
    count, forward = int(groups.max()) + 1, cv is not None and cv.method == "forward"
    turn = (count - 1 - groups) if forward else shuffled(count, cv.seed if cv else None)[groups]
    taken = 1 + int(np.abs(np.cumsum(np.bincount(turn)) - fraction * data.sample.n).argmin())
    return turn >= taken + ((cv.gap or 0) if cv and forward else 0), turn < taken
