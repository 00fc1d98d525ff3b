"""Folds as cross-validation uses them: the rows that each holds out, and the sample that it trains on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from propcache import cached_property

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.sample import Sample
from regression_api.core.algebra.stack import Stack
from statbook_kit.arrays import Indices
from statbook_kit.errors import Remedy


@dataclass(frozen=True)
class Folds:
    """A row is held out at most once, and each fold trains on all the other rows."""

    fold_of_row: Indices  # −1: never held out
    remedies: Sequence[Remedy] = field(default=(), kw_only=True)  # that would give the folds more rows to train on

    trains_on_the_rest = True

    @cached_property
    def held(self) -> list[Indices]:
        order = np.argsort(self.fold_of_row, kind="stable")
        ends = np.cumsum(np.bincount(self.fold_of_row + 1)).tolist()
        return [order[start:end] for start, end in pairwise(ends)]

    @cached_property
    def sizes(self) -> Indices:
        """How many of the sample's rows each fold holds out."""
        return np.array([len(rows) for rows in self.held])

    def held_weights(self, sample: Sample) -> np.ndarray:
        """Count the observations that each fold holds out or, if they are weighted, add up their weights."""
        return np.bincount(self.fold_of_row + 1, sample.intercept_column**2)[1:]

    def fewest_training_rows(self, sample: Sample) -> int:
        return sample.n - round(self.held_weights(sample).max())

    @property
    def can_be_stacked(self) -> bool:
        return self.trains_on_the_rest

    def stack(self, design: Design, folds: list[int]) -> Stack:
        """Make the stack of those folds' training sets. The folds must be in rising order."""
        return Stack(design, [self.held[fold] for fold in folds])

    def training_sets(self, sample: Sample, wanted: list[int]) -> Iterator[tuple[int, Sample]]:
        """Yield each wanted fold's training set. Shared rows are compressed once, or time would be folds × rows."""
        if len(sample.rows) <= _worth_compressing(sample):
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


@dataclass(frozen=True)
class ForwardFolds(Folds):
    """Each fold trains on the periods before its `training_end`."""

    period_of_row: Indices
    training_end: Indices

    trains_on_the_rest = False

    def fewest_training_rows(self, sample: Sample) -> int:
        return self._training_sizes[0]

    @property
    def can_be_stacked(self) -> bool:
        """A stack pads each stretch to the longest, which with many folds would take too much memory."""
        return len(self.training_end) <= 10

    def stack(self, design: Design, folds: list[int]) -> Stack:
        stretches = np.split(self._oldest_first, [self._training_sizes[fold] for fold in folds])[1:]
        return Stack(design, stretches, [self.held[fold] for fold in folds])

    @cached_property
    def _oldest_first(self) -> Indices:
        return np.argsort(self.period_of_row, kind="stable")

    def training_sets(self, sample: Sample, wanted: list[int]) -> Iterator[tuple[int, Sample]]:
        order = self._oldest_first
        training, start = sample.take(order[:0]), 0
        for fold in wanted:
            end = self._training_sizes[fold]
            training, start = _compact(training.joined(sample.take(order[start:end]))), end
            yield fold, training

    @cached_property
    def _training_sizes(self) -> list[int]:
        return np.cumsum(np.bincount(self.period_of_row + 1))[self.training_end].tolist()


@dataclass(frozen=True)
class ListedFolds(Folds):
    """Any pairs of training and held-out rows. `fold_of_row` gives the last fold that holds a row out."""

    pairs: list[tuple[Indices, Indices]]

    trains_on_the_rest = False

    @cached_property
    def held(self) -> list[Indices]:
        return [held for _, held in self.pairs]

    def held_weights(self, sample: Sample) -> np.ndarray:
        return np.array([(sample.intercept_column[held] ** 2).sum() for held in self.held])

    def fewest_training_rows(self, sample: Sample) -> int:
        return min(len(training) for training, _ in self.pairs)

    def training_sets(self, sample: Sample, wanted: list[int]) -> Iterator[tuple[int, Sample]]:
        return ((fold, sample.take(self.pairs[fold][0])) for fold in wanted)


def _worth_compressing(sample: Sample) -> int:
    return max(3 * sample.rows.shape[1], 64)


def _compact(sample: Sample) -> Sample:
    return sample.compressed() if len(sample.rows) > _worth_compressing(sample) else sample
