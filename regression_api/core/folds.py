"""Which rows each fold holds out, and which it trains on."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from propcache import cached_property

from core_kit.errors import InputError, refuse_given
from regression_api.core.algebra.numerics import Indices
from regression_api.core.algebra.sample import Sample
from regression_api.core.dataset import Dataset

SplitMethod = Literal["kfold", "loo", "groups", "forward"]


@dataclass(frozen=True)
class Split:
    """How to cross-validate. `groups` has an entry for each row sent."""

    method: SplitMethod | None = None
    folds: int | None = None
    seed: int | None = None
    gap: int | None = None
    groups: ArrayLike | None = None


@dataclass(frozen=True)
class Folds:
    fold_of_row: Indices  # −1: never held out
    period_of_row: Indices | None = None  # forward only: a fold trains on the periods before its `training_end`
    training_end: Indices | None = None

    @cached_property
    def held(self) -> list[Indices]:
        order = np.argsort(self.fold_of_row, kind="stable")
        ends = np.cumsum(np.bincount(self.fold_of_row + 1)).tolist()
        return [order[start:end] for start, end in pairwise(ends)]

    def observations(self, sample: Sample) -> tuple[Indices, Indices]:
        """How many each fold holds out, and how many it trains on."""
        held = np.rint(np.bincount(self.fold_of_row + 1, sample.ones**2)[1:]).astype(np.intp)
        if self.period_of_row is None:
            return held, sample.n - held
        return held, np.cumsum(np.bincount(self.period_of_row + 1))[self.training_end]

    def training_sets(self, sample: Sample, wanted: list[int]) -> Iterator[tuple[int, Sample]]:
        """The rows that the wanted folds share are compressed once, so the time doesn't grow as folds × rows."""
        if self.period_of_row is not None:
            yield from self._growing(sample)
        elif len(sample.rows) <= _worth_compressing(sample):
            yield from ((fold, sample.take(np.flatnonzero(self.fold_of_row != fold))) for fold in wanted)
        elif wanted:
            yield from self._halving(sample, sample.take(np.flatnonzero(~np.isin(self.fold_of_row, wanted))), wanted)

    def _halving(self, sample: Sample, shared: Sample, folds: list[int]) -> Iterator[tuple[int, Sample]]:
        if len(folds) == 1:
            yield folds[0], shared
            return
        shared, first, second = _compact(shared), folds[: len(folds) // 2], folds[len(folds) // 2 :]
        for half, others in ((first, second), (second, first)):
            rows = np.concatenate([self.held[fold] for fold in others])
            yield from self._halving(sample, shared.joined(sample.take(rows)), half)

    def _growing(self, sample: Sample) -> Iterator[tuple[int, Sample]]:
        assert self.period_of_row is not None
        order = np.argsort(self.period_of_row, kind="stable")
        training, start = sample.take(order[:0]), 0
        for fold, end in enumerate(self.observations(sample)[1].tolist()):
            # A few large steps are cheaper on their cross-products than through QR.
            training = _compact(training) if len(self.held) > 20 else training
            training, start = training.joined(sample.take(order[start:end])), end
            yield fold, training


def make_folds(data: Dataset, split: Split) -> Folds:
    folds = _block_folds(data, split) if data.block_of_row is not None else _row_folds(data, split)
    if (fewest := folds.observations(data.sample)[1].min()) < 2:
        remedy = "Send more rows, change the folds, or give the setting and leave out cv."
        raise InputError(f"Every training set needs at least 2 rows, and one would have {fewest}. {remedy}", "cv")
    return folds


def _block_folds(data: Dataset, split: Split) -> Folds:
    assert data.block_of_row is not None
    options = vars(replace(split, method=None) if split.method == "groups" else split)
    refuse_given("to moments, whose blocks are the folds", "cv", **options)
    if not data.block_of_row.any():
        raise InputError("Cross-validation needs 2 or more blocks. Send more, or give the setting.", "blocks")
    return Folds(data.block_of_row)


def _row_folds(data: Dataset, split: Split) -> Folds:
    n, method, groups = data.sample.n, split.method or "kfold", _groups(data, split)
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
        return _forward(np.arange(n) if groups is None else _by_first_appearance(groups), split)
    if method == "groups":
        if groups is None:
            raise InputError("cv.method groups needs cv.groups or cv.group_column.", "cv", "groups")
        return _grouped(np.unique(groups, return_inverse=True)[1], split.folds)
    count = _checked_count(split.folds or min(10, n), n, "rows")
    fold_of_row = np.empty(n, dtype=np.intp)
    sizes = n // count + (np.arange(count) < n % count)
    # RandomState's stream is frozen, so a seed means the same in every numpy, and as in scikit-learn's KFold.
    fold_of_row[np.random.RandomState(split.seed or 0).permutation(n)] = np.repeat(np.arange(count), sizes)
    return Folds(fold_of_row)


def _groups(data: Dataset, split: Split) -> Indices | None:
    if split.groups is None:
        return data.groups
    groups, sent = np.asarray(split.groups), data.sample.n + len(data.dropped_rows)
    if len(groups) != sent:
        raise InputError(f"cv.groups has {len(groups)} entries for {sent} rows. Give one for each.", "cv", "groups")
    return np.delete(groups, data.dropped_rows)


def _grouped(group_of_row: Indices, count: int | None) -> Folds:
    sizes = np.bincount(group_of_row)
    if len(sizes) < 2:
        raise InputError("All rows are in one group, and cross-validation needs at least 2.", "cv", "groups")
    if count is None:
        return Folds(group_of_row)
    loads = [(0, fold) for fold in range(_checked_count(count, len(sizes), "groups"))]
    fold_of_group = np.empty_like(sizes)
    for group in np.argsort(-sizes, kind="stable").tolist():  # the largest group goes to the smallest fold
        load, fold_of_group[group] = loads[0]
        heapq.heapreplace(loads, (load + int(sizes[group]), loads[0][1]))
    return Folds(fold_of_group[group_of_row])


def _forward(period_of_row: Indices, split: Split) -> Folds:
    periods, gap = int(period_of_row.max()) + 1, split.gap or 0
    count = _checked_count(split.folds or max(min(5, periods - 2), 2), periods - 1, "periods after the first")
    size = periods // (count + 1)
    first_held = periods - count * size
    if gap >= first_held:
        raise InputError(f"A gap of {gap} leaves nothing of the first {first_held} periods to train on.", "cv", "gap")
    fold_of_row = np.maximum((period_of_row - first_held) // size, -1)
    return Folds(fold_of_row, period_of_row, first_held - gap + size * np.arange(count))


def _by_first_appearance(groups: Indices) -> Indices:
    _, first_row, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_row))[inverse]


def _checked_count(count: int, most: int, of_what: str) -> int:
    if not 2 <= count <= most:
        raise InputError(
            f"cv.folds is {count}, but there are {most} {of_what}. Use from 2 to that many.", "cv", "folds"
        )
    return count


def _worth_compressing(sample: Sample) -> int:
    return max(3 * sample.rows.shape[1], 64)


def _compact(sample: Sample) -> Sample:
    return sample.compressed() if len(sample.rows) > _worth_compressing(sample) else sample
