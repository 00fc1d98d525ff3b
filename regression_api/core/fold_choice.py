"""Choosing the kind of folds: the one that the caller names, or else the one that can't flatter a fit."""

from collections.abc import Callable

import numpy as np

from regression_api.core.dataset import Dataset
from regression_api.core.folds import Scheme, Split, SplitMethod, groups_of
from regression_api.core.tuning.replicates import find_replicates, sample_of_replicates
from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.errors import InputError, Remedy, quote
from statbook_kit.notes import Note
from statbook_kit.times import Dates

_GROUPS = ("groups", "group_column")
_OPTIONS_NOT_FOR: dict[SplitMethod, tuple[str, ...]] = {
    "kfold": ("gap", *_GROUPS),
    "loo": ("folds", "seed", "gap", *_GROUPS),
    "groups": ("seed", "gap"),
    "forward": ("seed",),
}
_FEW_PARTED = 0.05  # of the pairs of replicates: two samples may have the same response and be close by chance
_KEPT_TOGETHER = Note(
    "replicate_rows",
    "Some rows look like repeated measurements of one sample, so each sample's rows share a fold. "
    "To change that, choose how rows are held out (cv.method).",
)
_PARTED = Note(
    "replicate_rows",
    "Some rows look like repeated measurements of one sample, and some of them are trained on while others are "
    "held out, so the errors may flatter the fit. Use the default folds (no cv.method), or hold out whole samples "
    "(cv.method groups).",
)


def choose_scheme(data: Dataset, split: Split, scaled_features: Callable[[], Floats]) -> Scheme:
    """Return the kind of folds for these rows. `scaled_features` is called if replicates must be looked for."""
    if data.block_of_row is not None:
        unused = ("folds", "seed", "gap", *_GROUPS, "pairs", *(() if split.method == "groups" else ("method",)))
        split.refuse_given("to moments, whose blocks are the folds", *unused)
        return Scheme("groups")
    groups = groups_of(data, split)
    if groups is None and split.group_column is not None:
        raise InputError("cv.group_column needs a table that was read with that group_column.", "cv", "group_column")
    if split.pairs is not None:
        split.refuse_given("when the folds are listed", "method", "folds", "seed", "gap")
        return _as_listed(data, split, groups)
    if split.method is not None:
        return _as_named(data, split, split.method, groups)
    if groups is not None:
        detail = (
            "Say whether the groups are to be held out whole (cv.method groups), or are periods in time (cv.method "
            "forward)."
        )
        raise InputError(detail, "cv", "groups", code="not_applicable", remedies=_uses_of_groups(split))
    return _safest(data, split, scaled_features())


def notes_on_parted_replicates(data: Dataset, scaled_features: Floats, part_of_row: Indices | Mask) -> list[Note]:
    """Return a warning if the caller's folds or test rows put the replicates of a sample on both sides."""
    if (pairs := sample_of_replicates(scaled_features, _responses(data))) is None:
        return []
    first, second = part_of_row[pairs]
    return [_PARTED] if np.mean(first != second) > _FEW_PARTED else []


def _as_named(data: Dataset, split: Split, method: SplitMethod, groups: Indices | None) -> Scheme:
    uses = _uses_of_groups(split) if groups is not None and method in ("kfold", "loo") else []
    split.refuse_given(f"when cv.method is {method}", *_OPTIONS_NOT_FOR[method], remedies=uses)
    if uses:  # the groups came with the dataset
        raise InputError(f"Groups do not apply when cv.method is {method}.", "cv", "groups", code="not_applicable")
    if method == "groups" and groups is None:
        remedy = split.remedy("Use the default folds", method=None)
        detail = "To hold out whole groups, choose the column that holds them (cv.group_column), or send cv.groups."
        raise InputError(detail, "cv", "groups", remedies=[remedy])
    if method != "forward":
        return Scheme(method, groups)
    if groups is not None or (dates := data.dates) is None:
        return Scheme(method, groups, gap=split.gap or 0)
    if doubt := dates.doubt:  # the reader does not know the request's own cv, which a remedy must keep
        remedies = [
            split.remedy(remedy.description, **remedy.fields["cv"]) if "cv" in remedy.fields else remedy
            for remedy in doubt.remedies
        ]
        raise InputError(str(doubt), *doubt.where, code=doubt.code, remedies=remedies)
    return Scheme(method, dates.ranks, dates.column, gap=split.gap or 0, notes=_notes_on_date_levels(data, dates))


def _as_listed(data: Dataset, split: Split, groups: Indices | None) -> Scheme:
    """Listed folds count as forward if each trains only on rows before its own, as `TimeSeriesSplit`'s do."""
    try:
        gap = min(int(np.min(held) - np.max(training)) - 1 for training, held in split.pairs or ())
    except (TypeError, ValueError):  # such folds are refused when they are made
        gap = -1
    if gap < 0:
        return Scheme("kfold" if groups is None else "groups", groups)
    notes = []
    if (dates := data.dates) and not dates.doubt and (np.diff(dates.ranks) < 0).any():
        cause = f"These folds go by the rows' order, but the dates in {quote(dates.column)} do not run oldest first"
        advice = 'Sort the rows, or use cv="forward".'
        notes = [Note("not_in_time_order", f"{cause}, so they train on the future. {advice}")]
    if groups is None:
        return Scheme("forward", notes=notes, gap=gap)
    return Scheme("forward", _last_period_of_each(groups, np.arange(len(groups))), notes=notes)


def _safest(data: Dataset, split: Split, scaled_features: Floats) -> Scheme:
    if forward := _over_dates(data, split, scaled_features):
        return forward
    if split.gap is not None:
        remedy = split.remedy("Take the rows to be in time order", method="forward", seed=None)
        split.refuse_given("to shuffled folds", "gap", remedies=[remedy])
    if (samples := find_replicates(scaled_features, _responses(data))) is None:
        return Scheme("kfold")
    return Scheme("groups", samples, of_replicates=True, notes=[_KEPT_TOGETHER])


def _over_dates(data: Dataset, split: Split, scaled_features: Floats) -> Scheme | None:
    """Return forward folds if the rows run in the order of their dates, and have enough of them."""
    if not ((dates := data.dates) and dates.in_order):
        return None
    # Samples that merely share a response must stay apart, or the earlier one would be predicted from its future.
    samples = find_replicates(scaled_features, _responses(data), may_merge_samples=False)
    periods = dates.ranks if samples is None else _last_period_of_each(samples, dates.ranks)
    if np.count_nonzero(periods < periods.max() - 1) < 2:  # a training set, and then two periods to hold out
        return None
    order = f"the rows run in the order of the dates in {quote(dates.column)}"
    split.refuse_given(f"to forward folds, which are used because {order}", "seed", remedies=[split.ignoring_time()])
    message = f"Each fold trains on the past and predicts the next stretch, because {order}."
    note = Note("time_order", f"{message} If their order does not matter, shuffle them (cv.method kfold).")
    notes = [note, *_notes_on_date_levels(data, dates), *[_KEPT_TOGETHER] * (samples is not None)]
    return Scheme("forward", periods, dates.column, samples is not None, notes, split.gap or 0)


def _notes_on_date_levels(data: Dataset, dates: Dates) -> list[Note]:
    """A panel's dates repeat, so they become dummy variables like any other text."""
    if dates.column not in data.dummies:
        return []
    message = (
        f"Each date in {quote(dates.column)} has a dummy variable, so the model can't predict a later date. "
        "To forecast, leave that column out of the features (exclude). It will still order the folds."
    )
    return [Note("dates_as_categories", message)]


def _last_period_of_each(samples: Indices, periods: Indices) -> Indices:
    """Give each row the period of its sample's last measurement, so that no fold parts a sample."""
    last = np.zeros(samples.max() + 1, dtype=np.intp)
    np.maximum.at(last, samples, periods)
    return np.unique(last[samples], return_inverse=True)[1]


def _uses_of_groups(split: Split) -> list[Remedy]:
    return [
        split.remedy("Hold out whole groups", method="groups", seed=None, gap=None),
        split.remedy("Take the groups as periods in time", method="forward", seed=None),
    ]


def _responses(data: Dataset) -> Floats:
    return data.sample.rows[:, data.sample.n_features :]
