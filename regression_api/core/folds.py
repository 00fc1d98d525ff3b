"""Which rows each fold holds out, and which it trains on."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.dataset import Dataset
from regression_api.core.tuning.training_sets import Folds, ForwardFolds, ListedFolds
from statbook_kit.arrays import Indices
from statbook_kit.errors import InputError, check_choice, checked_count, refuse_given

SplitMethod = Literal["kfold", "loo", "groups", "forward"]

DEFAULT_FOLDS = 10


@dataclass(frozen=True)
class Split:
    """How to cross-validate.

    method: `kfold` (the default) shuffles the rows, `loo` holds out each row, `groups` each group, and `forward`
        trains on the past and predicts the next stretch.
    folds: how many. By default 10 for `kfold`, one for each group for `groups`, and 5 for `forward`.
    seed: of `kfold`'s shuffle.
    gap: for `forward`, the rows or periods skipped between training and held-out rows.
    groups: the group or, for `forward`, the period of each row sent.
    pairs: in place of all those, each fold's training and held-out rows, as a scikit-learn splitter gives them.
    """

    method: SplitMethod | None = None
    folds: int | None = None
    seed: int | None = None
    gap: int | None = None
    groups: ArrayLike | None = None
    pairs: Sequence[tuple[ArrayLike, ArrayLike]] | None = None

    def __post_init__(self) -> None:
        check_choice(self.method, SplitMethod, "cv", "method")
        for name, least, most in (("folds", 2, 10**15), ("seed", 0, 2**32 - 1), ("gap", 0, 10**15)):
            object.__setattr__(self, name, checked_count(getattr(self, name), "cv", name, least=least, most=most))


def make_folds(data: Dataset, split: Split) -> Folds:
    if data.block_of_row is not None:
        folds = _block_folds(data.block_of_row, split)
    elif split.pairs is not None:
        refuse_given("when the folds are listed", "cv", **vars(replace(split, pairs=None)))
        folds = _listed(data, split.pairs)
    else:
        folds = _row_folds(data, split)
    if (fewest := folds.fewest_training_rows(data.sample)) < 2:
        remedy = "Send more rows, change the folds, or give the setting and leave out cv."
        raise InputError(f"Every training set needs at least 2 rows, and one would have {fewest}. {remedy}", "cv")
    return folds


def groups_of(data: Dataset, split: Split) -> Indices | None:
    """Each row's group, numbered from 0 or, for `forward`, its period, numbered in time order."""
    if split.groups is None:
        groups = data.periods if split.method == "forward" else data.groups
    else:
        groups = data.of_rows_in_use(split.groups, "cv", "groups")
    return None if groups is None else np.unique(groups, return_inverse=True)[1]


def shuffled(count: int, seed: int | None = None) -> Indices:
    # RandomState's stream is frozen, so a seed means the same in every numpy, and as in scikit-learn's KFold.
    return np.random.RandomState(seed or 0).permutation(count)


def deal(group_of_row: Indices, most_folds: int = DEFAULT_FOLDS) -> Folds:
    """Whole groups, numbered from 0, dealt at random into folds of like size."""
    count = int(group_of_row.max()) + 1
    return _grouped(shuffled(count)[group_of_row], min(most_folds, count))


def _block_folds(block_of_row: Indices, split: Split) -> Folds:
    options = vars(replace(split, method=None) if split.method == "groups" else split)
    refuse_given("to moments, whose blocks are the folds", "cv", **options)
    if not block_of_row.any():
        raise InputError("Cross-validation needs 2 or more blocks. Send more, or give the setting.", "blocks")
    return Folds(block_of_row)


def _row_folds(data: Dataset, split: Split) -> Folds:
    n, method, groups = data.sample.n, split.method or "kfold", groups_of(data, split)
    unused: dict[str, dict[str, object]] = {
        "kfold": {"gap": split.gap, "groups": groups},
        "loo": {"folds": split.folds, "seed": split.seed, "gap": split.gap, "groups": groups},
        "groups": {"seed": split.seed, "gap": split.gap},
        "forward": {"seed": split.seed},
    }
    refuse_given(f"when cv.method is {method}", "cv", **unused[method])
    if method == "loo":
        return Folds(np.arange(n))
    if method == "forward":
        return _forward(np.arange(n) if groups is None else groups, split)
    if method == "groups":
        if groups is None:
            raise InputError("cv.method groups needs cv.groups or cv.group_column.", "cv", "groups")
        return _grouped(groups, split.folds)
    count = _checked_folds(split.folds or min(DEFAULT_FOLDS, n), n, "rows")
    fold_of_row = np.empty(n, dtype=np.intp)
    sizes = n // count + (np.arange(count) < n % count)
    fold_of_row[shuffled(n, split.seed)] = np.repeat(np.arange(count), sizes)
    return Folds(fold_of_row)


def _grouped(group_of_row: Indices, count: int | None) -> Folds:
    sizes = np.bincount(group_of_row)
    if len(sizes) < 2:
        raise InputError("All rows are in one group, and cross-validation needs at least 2.", "cv", "groups")
    if count is None:
        return Folds(group_of_row)
    loads = [(0, fold) for fold in range(_checked_folds(count, len(sizes), "groups"))]
    fold_of_group = np.empty_like(sizes)
    for group in np.argsort(-sizes, kind="stable").tolist():  # the largest group goes to the smallest fold
        load, fold_of_group[group] = loads[0]
        heapq.heapreplace(loads, (load + int(sizes[group]), loads[0][1]))
    return Folds(fold_of_group[group_of_row])


def _forward(period_of_row: Indices, split: Split) -> Folds:
    periods, gap = int(period_of_row.max()) + 1, split.gap or 0
    count = _checked_folds(split.folds or max(min(5, periods - 2), 2), periods - 1, "periods after the first")
    size = periods // (count + 1)
    first_held = periods - count * size
    if gap >= first_held:
        raise InputError(f"A gap of {gap} leaves nothing of the first {first_held} periods to train on.", "cv", "gap")
    fold_of_row = np.maximum((period_of_row - first_held) // size, -1)
    return ForwardFolds(fold_of_row, period_of_row, first_held - gap + size * np.arange(count))


def _listed(data: Dataset, pairs: Sequence[tuple[ArrayLike, ArrayLike]]) -> Folds:
    n = data.sample.n
    place = np.full(n + len(data.dropped_rows), -1)
    place[data.row_numbers] = np.arange(n)
    try:
        in_use = [(place[np.asarray(training)], place[np.asarray(held)]) for training, held in pairs]
    except (IndexError, TypeError, ValueError):
        raise InputError(f"Each fold must be two lists of rows, from 0 to {len(place) - 1}.", "cv") from None
    in_use = [(training[training >= 0], held[held >= 0]) for training, held in in_use if (held >= 0).any()]
    if len(in_use) < 2:
        raise InputError("Cross-validation needs at least 2 folds that hold out some rows.", "cv")
    fold_of_row = np.full(n, -1)
    for fold, (training, held) in enumerate(in_use):
        if np.isin(held, training, kind="table").any():
            raise InputError(f"Fold {fold} trains on rows that it holds out. Keep them apart.", "cv")
        fold_of_row[held] = fold
    held_once = sum(len(held) for _, held in in_use) == np.count_nonzero(fold_of_row >= 0)
    if held_once and all(len(training) + len(held) == n for training, held in in_use):
        return Folds(fold_of_row)  # the quick kind
    return ListedFolds(fold_of_row, in_use)


def _checked_folds(count: int, most: int, of_what: str) -> int:
    if not 2 <= count <= most:
        detail = f"cv.folds is {count}, but there are {most} {of_what}. Use from 2 to that many."
        raise InputError(detail, "cv", "folds")
    return count
