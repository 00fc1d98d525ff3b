"""Which rows each fold holds out, and which it trains on."""

import heapq
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.dataset import Dataset
from regression_api.core.folds.evidence import FEWEST_PERIODS, stretches
from regression_api.core.folds.scheme import Scheme
from regression_api.core.folds.split import Split
from regression_api.core.folds.training_sets import Folds, ForwardFolds, ListedFolds
from statbook_kit.arrays import Indices
from statbook_kit.errors import InputError, Remedy

DEFAULT_FOLDS, _FORWARD_FOLDS = 10, 5


def make_folds(data: Dataset, split: Split, scheme: Scheme = Scheme("kfold")) -> Folds:  # noqa: B008
    if data.block_of_row is not None:
        folds = _block_folds(data.block_of_row)
    elif split.pairs is not None:
        folds = _listed(data, split.pairs)
    else:
        folds = _row_folds(data.sample.n, split, scheme)
    if (fewest := folds.fewest_training_rows(data.sample)) < 2:
        detail = f"Every fold needs at least 2 rows to train on, and one would have {fewest}."
        advice = "Send more rows, change the folds, or give the penalty or components so that no folds are needed."
        raise InputError(f"{detail} {advice}", "cv", code="impossible_folds", remedies=_roomier(data, split, scheme))
    return folds


def shuffled(count: int, seed: int | None = None) -> Indices:
    # RandomState's stream is frozen, so a seed means the same in every numpy, and as in scikit-learn's KFold.
    return np.random.RandomState(seed or 0).permutation(count)


def deal(group_of_row: Indices, most_folds: int = DEFAULT_FOLDS, seed: int | None = None) -> Folds:
    """Deal whole groups, which are numbered from 0, at random into folds of like size."""
    count = int(group_of_row.max()) + 1
    return _balanced(shuffled(count, seed)[group_of_row], min(most_folds, count))


def _block_folds(block_of_row: Indices) -> Folds:
    if not block_of_row.any():
        detail = "Cross-validation needs 2 or more blocks. Send more, or give the penalty or components."
        raise InputError(detail, "blocks", code="impossible_folds")
    return Folds(block_of_row)


def _row_folds(n: int, split: Split, scheme: Scheme) -> Folds:
    groups = scheme.group_of_row
    if scheme.method == "loo":
        return Folds(np.arange(n))
    if scheme.method == "forward":
        return _forward(np.arange(n) if groups is None else groups, split)
    if groups is None:
        fold_of_row = np.empty(n, dtype=np.intp)
        fold_of_row[shuffled(n, split.seed)] = stretches(n, _fold_count(split, DEFAULT_FOLDS, n, "rows"))
        return Folds(fold_of_row)
    if (n_groups := int(groups.max()) + 1) < 2:
        detail = "All rows are in one group, and cross-validation needs at least 2."
        raise InputError(detail, "cv", "groups", code="impossible_folds")
    if scheme.unit in ("replicates", "entities"):
        return deal(groups, _fold_count(split, DEFAULT_FOLDS, n_groups, "samples or entities"), split.seed)
    count = _fold_count(split, n_groups, n_groups, "groups")
    return Folds(groups) if split.folds is None or scheme.unit == "stretches" else _balanced(groups, count)


def _balanced(group_of_row: Indices, count: int) -> Folds:
    sizes, loads = np.bincount(group_of_row), [(0, fold) for fold in range(count)]
    fold_of_group = np.empty_like(sizes)
    for group in np.argsort(-sizes, kind="stable").tolist():  # the largest group goes to the smallest fold
        load, fold_of_group[group] = loads[0]
        heapq.heapreplace(loads, (load + int(sizes[group]), loads[0][1]))
    return Folds(fold_of_group[group_of_row])


def _forward(period_of_row: Indices, split: Split) -> Folds:
    periods, gap = int(period_of_row.max()) + 1, split.gap or 0
    if periods < FEWEST_PERIODS:
        detail = f"Forward folds need at least {FEWEST_PERIODS} periods, and these rows have {periods}."
        raise InputError(detail, "cv", code="impossible_folds", remedies=[split.ignoring_time()])
    starts = _starts_of_stretches(periods, split)
    if gap >= starts[0]:
        detail = f"A gap of {gap} leaves the first fold no rows to train on. Use a shorter gap, or fewer folds."
        shorter = max(int(starts[0]) - 2, 0)
        remedies = [split.remedy(f"Use a gap of {shorter}", gap=shorter)]
        if split.folds and gap + 2 <= periods // 2:
            remedies.insert(0, split.with_default_count())
        raise InputError(detail, "cv", "gap", code="impossible_folds", remedies=remedies)
    remedies = [split.remedy("Train on half of the periods first", folds=None)] if split.folds else []
    fold_of_row = starts.searchsorted(period_of_row, "right") - 1
    return ForwardFolds(fold_of_row, period_of_row, starts - gap, remedies=[*remedies, split.ignoring_time()])


def _starts_of_stretches(periods: int, split: Split) -> Indices:
    """Return the first period that each forward fold holds out."""
    if split.folds is None:
        held_out = max(periods // 2, 2)  # a standard error takes two folds
        count = min(_FORWARD_FOLDS, held_out)
        return periods - held_out + np.arange(count) * held_out // count
    count = _fold_count(split, 2, periods - 1, "periods after the first")
    return periods - periods // (count + 1) * np.arange(count, 0, -1)  # as in scikit-learn's TimeSeriesSplit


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
        detail = "Cross-validation needs at least 2 folds that hold out some rows."
        raise InputError(detail, "cv", code="impossible_folds")
    fold_of_row = np.full(n, -1)
    for fold, (training, held) in enumerate(in_use):
        if np.isin(held, training, kind="table").any():
            detail = f"Fold {fold} trains on rows that it holds out. Keep them apart."
            raise InputError(detail, "cv", code="impossible_folds")
        fold_of_row[held] = fold
    held_once = sum(len(held) for _, held in in_use) == np.count_nonzero(fold_of_row >= 0)
    if held_once and all(len(training) + len(held) == n for training, held in in_use):
        return Folds(fold_of_row)  # the quick kind
    return ListedFolds(fold_of_row, in_use)


def _fold_count(split: Split, default: int, most: int, of_what: str) -> int:
    if split.folds is None:
        return min(default, most)
    if split.folds > most:
        detail = f"There can't be {split.folds} folds with only {most} {of_what}. Use at most that many."
        raise InputError(detail, "cv", "folds", code="impossible_folds", remedies=[split.with_default_count()])
    return split.folds


def _roomier(data: Dataset, split: Split, scheme: Scheme) -> list[Remedy]:
    """Return the remedy for a training set of under 2 rows, if the caller's `folds` or `gap` is the cause."""
    if data.sample.n < 3 + (scheme.method == "forward") or (split.folds is None and split.gap is None):
        return []
    return [split.remedy("Use the default folds", folds=None, gap=None)]
