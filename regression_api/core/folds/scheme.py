"""Choosing the kind of folds: the one that the caller names, or else the one that can't flatter a fit."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from regression_api.core.dataset import Dataset
from regression_api.core.folds.evidence import FEWEST_PERIODS, STRETCHES, Evidence, stretches
from regression_api.core.folds.replicates import find_replicates, sample_of_replicates
from regression_api.core.folds.split import Split, SplitMethod
from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.errors import InputError, Remedy, quote
from statbook_kit.notes import Note
from statbook_kit.times import Times, ranks_of

_GROUPS = ("groups", "group_column")
_OPTIONS_NOT_FOR: dict[SplitMethod, tuple[str, ...]] = {
    "kfold": ("gap", *_GROUPS),
    "loo": ("folds", "seed", "gap", *_GROUPS),
    "groups": ("seed", "gap"),
    "forward": ("seed",),
}
_DEFAULT_FOLDS = Remedy("Use the default folds", {"cv": {}})
_FEW_PARTED = 0.05  # of the pairs of replicates: two samples may have the same response and be close by chance


class Scheme(NamedTuple):
    """The kind of folds that these rows get, whether the caller named it or the data decided it."""

    method: SplitMethod
    group_of_row: Indices | None = None  # each row's group from 0 or, for `forward`, its period in time order
    unit: Literal["replicates", "entities", "stretches"] | None = None  # what stays whole, if not the caller's groups
    date_column: str | None = None  # set if the periods are the table's time
    gap: int = 0  # for `forward`, how many periods lie between the training rows and the rows that are predicted
    evidence: Evidence | None = None  # why the default folds are not shuffled
    notes: Sequence[Note] = ()

    def groups(self, rows: int) -> Indices:
        """Return each row's group or period. Without any, each row is its own."""
        return np.arange(rows) if self.group_of_row is None else self.group_of_row


def choose_scheme(
    data: Dataset, split: Split, scaled_features: Callable[[], Floats], evidence: Evidence | None = None
) -> Scheme:
    """Return the kind of folds for these rows. `scaled_features` is called if replicates must be looked for.

    `evidence` is what an earlier run on shuffled folds has shown.
    """
    if data.block_of_row is not None:
        unused = ("folds", "seed", "gap", *_GROUPS, "pairs", *(() if split.method == "groups" else ("method",)))
        split.refuse_given("to moments, whose blocks are the folds", *unused)
        return Scheme("groups")
    groups = _given_groups(data, split)
    if groups is None and split.group_column is not None:
        raise InputError("cv.group_column needs a table that was read with that group_column.", "cv", "group_column")
    if split.pairs is not None:
        split.refuse_given("when the folds are listed", "method", "folds", "seed", "gap")
        return _as_listed(data, split, groups)
    if split.method is not None:
        return _as_named(data, split, split.method, groups)
    if groups is not None:
        detail = "Say whether the groups are to be held out whole, or are periods in time."
        raise InputError(detail, "cv", "groups", code="not_applicable", remedies=_uses_of_groups(split))
    return _safest(data, split, scaled_features(), evidence)


def notes_on_parted_replicates(data: Dataset, scaled_features: Floats, part_of_row: Indices | Mask) -> list[Note]:
    """Return a warning if the caller's folds or test rows put the replicates of a sample on both sides."""
    if (pairs := sample_of_replicates(scaled_features, _responses(data))) is None:
        return []
    first, second = part_of_row[pairs]
    if np.mean(first != second) <= _FEW_PARTED:
        return []
    message = (
        "Some rows look like repeated measurements of one sample, and some of them are trained on while others are "
        "held out, so the errors may flatter the fit."
    )
    return [Note("replicate_rows", message, [_DEFAULT_FOLDS])]


def note_on_flattery(evidence: Evidence) -> Note:
    """Return the warning for folds that the caller chose against the evidence."""
    return Note("dependent_rows", f"These folds may flatter the fit, because {evidence.finding}.", [_DEFAULT_FOLDS])


def _given_groups(data: Dataset, split: Split) -> Indices | None:
    """Return the groups that the caller gave, numbered from 0. For `forward` they are periods, in time order."""
    if split.groups is None and split.method == "forward" and data.periods:
        _require_no_doubt(data.periods, split)
        return data.periods.periods
    groups = data.groups if split.groups is None else data.of_rows_in_use(split.groups, "cv", "groups")
    return None if groups is None else ranks_of(groups)


def _as_named(data: Dataset, split: Split, method: SplitMethod, groups: Indices | None) -> Scheme:
    uses = _uses_of_groups(split) if groups is not None and method in ("kfold", "loo") else []
    split.refuse_given(f"to the method {method}", *_OPTIONS_NOT_FOR[method], remedies=uses)
    if uses:  # the groups came with the dataset
        raise InputError(f"Groups do not apply to the method {method}.", "cv", "groups", code="not_applicable")
    if method == "groups" and groups is None:
        remedy = split.remedy("Use the default folds", method=None)
        detail = "To hold out whole groups, say which group each row is in, as by choosing a column."
        raise InputError(detail, "cv", "groups", remedies=[remedy])
    if method != "forward":
        return Scheme(method, groups)
    if groups is not None or data.times is None:
        return Scheme(method, groups, gap=split.gap or 0)
    return _forward_in(data, split, data.times, data.times.periods)


def _as_listed(data: Dataset, split: Split, groups: Indices | None) -> Scheme:
    """Listed folds count as forward if each trains only on rows before its own, as `TimeSeriesSplit`'s do."""
    try:
        gap = min(int(np.min(held) - np.max(training)) - 1 for training, held in split.pairs or ())
    except (TypeError, ValueError):  # such folds are refused when they are made
        gap = -1
    if gap < 0:
        return Scheme("kfold" if groups is None else "groups", groups)
    notes = []
    if (times := data.times) and not times.doubt and (np.diff(times.periods) < 0).any():
        cause = f"These folds go by the rows' order, but the dates in {quote(times.column)} do not run oldest first"
        remedy = Remedy("Go forward by the dates", {"cv": {"method": "forward"}})
        notes = [Note("not_in_time_order", f"{cause}, so they train on the future.", [remedy])]
    if groups is None:
        return Scheme("forward", notes=notes, gap=gap)
    return Scheme("forward", _last_period_of_each(groups, np.arange(len(groups))), notes=notes)


def _safest(data: Dataset, split: Split, scaled_features: Floats, evidence: Evidence | None) -> Scheme:
    """Go forward in time if there is reason to. Otherwise hold out whole entities, stretches or sets of replicates."""
    if (times := data.times) and (times.is_named or split.gap is not None):
        evidence = Evidence(f"{quote(times.column)} is the time", times.column)
    elif times and times.runs_one_way and times.n_periods >= FEWEST_PERIODS:
        evidence = Evidence(f"the rows run in the order of {quote(times.column)}", times.column)
    if times and evidence and evidence.time_column:
        times = next((each for each in times.candidates if each.column == evidence.time_column), times)
        if forward := _forward_by_default(data, split, scaled_features, times, evidence):
            return forward
        evidence = None
    in_row_order = split.in_row_order()
    split.refuse_given("to folds that don't run forward in time", "gap", remedies=[in_row_order])
    shuffling = [split.remedy("Shuffle the rows", method="kfold")]
    if data.entities:
        message = f"The rows of each entity in {quote(data.entities.column)} share a fold, since they are related."
        return Scheme("groups", data.entities.codes, "entities", notes=[Note("dependent_rows", message, shuffling)])
    if (samples := find_replicates(scaled_features, _responses(data))) is not None:
        return Scheme("groups", samples, "replicates", notes=[_note_on_replicates(shuffling)])
    if evidence is None:
        return Scheme("kfold")
    message = f"Each fold holds out a stretch of neighbouring rows, because {evidence.finding}."
    may_be_series = data.clusters is None  # clustered rows come in batches, such as a panel's states
    note = Note("dependent_rows", message, [in_row_order, *shuffling] if may_be_series else shuffling)
    stretch_of_row = stretches(data.sample.n, split.folds or STRETCHES)
    return Scheme("groups", stretch_of_row, "stretches", evidence=evidence, notes=[note])


def _forward_by_default(
    data: Dataset, split: Split, scaled_features: Floats, times: Times, evidence: Evidence
) -> Scheme | None:
    """Return forward folds, unless the time was only found, and has too few periods for them."""
    # Samples that merely share a response must stay apart, or the earlier one would be predicted from its future.
    samples = find_replicates(scaled_features, _responses(data), may_merge_samples=False)
    periods = times.periods if samples is None else _last_period_of_each(samples, times.periods)
    if np.count_nonzero(periods < periods.max() - 1) < 2:  # a training set, and then two periods to hold out
        if not times.is_named:
            return None
        if samples is not None:  # such as entities whose rows hardly change
            samples, periods = None, times.periods
    shuffling = [split.ignoring_time()]
    split.refuse_given(f"to forward folds, which are used because {evidence.finding}", "seed", remedies=shuffling)
    message = f"Each fold trains on the past and predicts the next stretch, because {evidence.finding}."
    scheme = _forward_in(data, split, times, periods)
    notes = [Note("time_order", message, shuffling), *scheme.notes]
    if samples is None:
        return scheme._replace(evidence=evidence, notes=notes)
    return scheme._replace(evidence=evidence, unit="replicates", notes=[*notes, _note_on_replicates(shuffling)])


def _forward_in(data: Dataset, split: Split, times: Times, periods: Indices) -> Scheme:
    _require_no_doubt(times, split)
    notes = []
    if times.n_undated:
        message = f"Rows with no {quote(times.column)} ({times.n_undated:,} of them) count as of the row above."
        notes.append(Note("undated_rows", message, [Remedy("Leave them out", {"time_column": times.column})]))
    if times.column in data.dummies:
        message = f"Each date in {quote(times.column)} has a dummy variable, so the model can't predict a later date."
        remedy = Remedy(f"Leave {quote(times.column)} out of the features", {"exclude": [*data.excluded, times.column]})
        notes.append(Note("dates_as_categories", message, [remedy]))
    return Scheme("forward", periods, date_column=times.column, gap=split.gap or 0, notes=notes)


def _require_no_doubt(times: Times, split: Split) -> None:
    if doubt := times.doubt:
        raise InputError(str(doubt), *doubt.where, code=doubt.code, remedies=[*doubt.remedies, split.ignoring_time()])


def _note_on_replicates(remedies: list[Remedy]) -> Note:
    message = "Some rows look like repeated measurements of one sample, so each sample's rows share a fold."
    return Note("replicate_rows", message, remedies)


def _last_period_of_each(samples: Indices, periods: Indices) -> Indices:
    """Give each row the period of its sample's last measurement, so that no fold parts a sample."""
    last = np.zeros(samples.max() + 1, dtype=np.intp)
    np.maximum.at(last, samples, periods)
    return ranks_of(last[samples])


def _uses_of_groups(split: Split) -> list[Remedy]:
    return [
        split.remedy("Hold out whole groups", method="groups", seed=None, gap=None),
        split.remedy("Take the groups as periods in time", method="forward", seed=None),
    ]


def _responses(data: Dataset) -> Floats:
    return data.sample.rows[:, data.sample.n_features :]
