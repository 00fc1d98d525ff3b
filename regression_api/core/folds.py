"""Which rows each fold holds out, and which it trains on."""

import heapq
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Annotated, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.dataset import Dataset
from regression_api.core.options import Option, changed_values
from regression_api.core.tuning.training_sets import Folds, ForwardFolds, ListedFolds
from statbook_kit.arrays import LARGEST_COUNT, Indices
from statbook_kit.errors import InputError, Remedy
from statbook_kit.names import choose_name
from statbook_kit.notes import Note

SplitMethod = Literal["kfold", "loo", "groups", "forward"]

DEFAULT_FOLDS = 10
FEWEST_PERIODS = 3  # for forward folds: one to train on, and two to hold out

_OTHER_NAMES: dict[str, SplitMethod] = {
    "shuffle": "kfold",
    "random": "kfold",
    "leave-one-out": "loo",
    "loocv": "loo",
    "group kfold": "groups",
    "leave one group out": "groups",
    "time series split": "forward",
    "time": "forward",
    "expanding": "forward",
    "walk-forward": "forward",
}


def split_method(name: object) -> SplitMethod:
    """Return our spelling of a method of cross-validation, which may be given in any letter case."""
    return choose_name(name, get_args(SplitMethod), _OTHER_NAMES, "cv", "method")


@dataclass(eq=False)
class SplitOptions:
    method: Annotated[
        SplitMethod | None,
        Option(
            "`kfold` shuffles the rows, `loo` holds out each row, `groups` holds out each group, and `forward` trains "
            "on the past and predicts the next stretch. By default, rows in the order of their dates are validated "
            "`forward`, and other rows are shuffled, with replicate measurements kept together."
        ),
    ] = None
    folds: Annotated[
        int | None,
        Option(
            "The number of folds. By default there are 10 for shuffled rows, one for each group for `groups`, and 5 "
            "for `forward`.",
            least=2,
            most=LARGEST_COUNT,
        ),
    ] = None
    seed: Annotated[
        int | None, Option("The seed with which rows are shuffled. It is 0 by default.", least=0, most=2**32 - 1)
    ] = None
    gap: Annotated[
        int | None,
        Option(
            "The number of rows or periods that `forward` skips between the training rows and the held-out ones. "
            "It is 0 by default.",
            least=0,
            most=LARGEST_COUNT,
        ),
    ] = None
    groups: Annotated[ArrayLike | None, Option("The group or, for `forward`, the period of each row sent.")] = None
    _: KW_ONLY
    group_column: Annotated[
        str | None, Option("The table's column that holds each row's group or period, in place of `groups`.")
    ] = None


@dataclass
class Split(SplitOptions):
    """How to cross-validate. `SplitOptions` describes the options that a request has too.

    pairs: each fold's training rows and held-out rows, as a scikit-learn splitter gives them, in place of a method.
    """

    pairs: Sequence[tuple[ArrayLike, ArrayLike]] | None = field(default=None, kw_only=False)

    def __post_init__(self) -> None:
        self.method = None if self.method is None else split_method(self.method)
        vars(self).update(changed_values(SplitOptions, self, "cv"))
        if self.group_column is not None:
            self.refuse_given("when cv.group_column is given", "groups")

    @property
    def is_default(self) -> bool:
        """Whether the kind of folds is left to the data."""
        return self.method is None and self.pairs is None

    def remedy(self, description: str, **changes: object) -> Remedy:
        """Return a remedy that sets the request's whole `cv` to this one with those changes."""
        given: dict[str, object] = {option.name: getattr(self, option.name) for option in fields(SplitOptions)}
        plain = {name: np.asarray(value).tolist() for name, value in (given | changes).items() if value is not None}
        return Remedy(description, {"cv": plain})

    def ignoring_time(self) -> Remedy:
        """Return the remedy that gives up forward folds. Periods that the caller gave still stay whole."""
        if self.groups is None and self.group_column is None:
            return self.remedy("Shuffle the rows, ignoring their order in time", method="kfold", gap=None)
        return self.remedy("Hold out whole periods, ignoring their order in time", method="groups", gap=None)

    def refuse_given(self, reason: str, *names: str, remedies: Sequence[Remedy] = ()) -> None:
        """Refuse any of the named options that was given, so that none is silently ignored."""
        if given := [name for name in names if getattr(self, name) is not None]:
            without = self.remedy(f"Leave out cv.{' and cv.'.join(given)}", **dict.fromkeys(given))
            detail = f"cv.{given[0]} does not apply {reason}. Leave it out."
            raise InputError(detail, "cv", given[0], code="not_applicable", remedies=[without, *remedies])


class Scheme(NamedTuple):
    """The kind of folds that these rows get, whether the caller named it or the data decided it."""

    method: SplitMethod
    group_of_row: Indices | None = None  # each row's group from 0 or, for `forward`, its period in time order
    date_column: str | None = None  # set if the periods are the table's dates
    of_replicates: bool = False  # whether the groups are replicate measurements that were found among the rows
    notes: Sequence[Note] = ()
    gap: int = 0  # for `forward`, how many periods lie between the training rows and the rows that are predicted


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


def groups_of(data: Dataset, split: Split) -> Indices | None:
    """Return the groups that the caller gave, numbered from 0. For `forward` they are periods, in time order."""
    if split.groups is None:
        groups = data.periods if split.method == "forward" else data.groups
    else:
        groups = data.of_rows_in_use(split.groups, "cv", "groups")
    return None if groups is None else np.unique(groups, return_inverse=True)[1]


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
        count = _fold_count(split, min(DEFAULT_FOLDS, n), n, "rows")
        fold_of_row = np.empty(n, dtype=np.intp)
        sizes = n // count + (np.arange(count) < n % count)
        fold_of_row[shuffled(n, split.seed)] = np.repeat(np.arange(count), sizes)
        return Folds(fold_of_row)
    if (n_groups := int(groups.max()) + 1) < 2:
        detail = "All rows are in one group, and cross-validation needs at least 2."
        raise InputError(detail, "cv", "groups", code="impossible_folds")
    if scheme.of_replicates:
        return deal(groups, _fold_count(split, DEFAULT_FOLDS, n_groups, "samples with their replicates"), split.seed)
    return Folds(groups) if split.folds is None else _balanced(groups, _fold_count(split, 2, n_groups, "groups"))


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
    count = _fold_count(split, max(min(5, periods - 2), 2), periods - 1, "periods after the first")
    size = periods // (count + 1)
    first_held = periods - count * size
    if gap >= first_held:
        detail = f"A gap of {gap} leaves the first fold no rows to train on. Use a shorter gap, or fewer folds."
        shorter = max(first_held - 2, 0)
        remedies = [split.remedy(f"Use a gap of {shorter}", gap=shorter)]
        if gap + 2 <= periods - 2 * (periods // 3):
            remedies.insert(0, split.remedy("Use 2 folds", folds=2))
        raise InputError(detail, "cv", "gap", code="impossible_folds", remedies=remedies)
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
        detail = f"There can't be {split.folds} folds (cv.folds) with only {most} {of_what}. Use at most that many."
        remedies = [split.remedy("Use the default number of folds", folds=None)]
        raise InputError(detail, "cv", "folds", code="impossible_folds", remedies=remedies)
    return split.folds


def _roomier(data: Dataset, split: Split, scheme: Scheme) -> list[Remedy]:
    """Return the remedy for a training set of under 2 rows, if the caller's `folds` or `gap` is the cause."""
    if data.sample.n < 3 + (scheme.method == "forward") or (split.folds is None and split.gap is None):
        return []
    return [split.remedy("Use the default folds", folds=None, gap=None)]
