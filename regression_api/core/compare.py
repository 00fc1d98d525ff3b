"""Every method tuned on the same folds, tested against the benchmarks, and scored on rows that none has seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from regression_api.core.dataset import Dataset
from regression_api.core.fitting.setup import options_and_extras
from regression_api.core.folds.scheme import Scheme, note_on_flattery
from regression_api.core.methods import METHODS
from regression_api.core.transforms.pipeline import Steps
from regression_api.core.trial import BENCHMARKS, CompareOptions, Contender, Entry, Trial
from statbook_kit.arrays import Indices
from statbook_kit.errors import InputError, Remedy, check_list, clip
from statbook_kit.names import check_distinct, choose_name
from statbook_kit.notes import Note, distinct

METHOD_NAMES = (*BENCHMARKS, *METHODS)

_OTHER_NAMES = {other: name for name, method in METHODS.items() for other in method.other_names}
_OTHER_NAMES |= dict.fromkeys(("average", "baseline", "null", "dummy"), "mean")
_OTHER_NAMES |= dict.fromkeys(("naive", "random walk", "persistence", "last value"), "last")
_NO_BETTER_THAN = {
    "mean": Note(
        "no_better_than_mean",
        "On the held-out rows, no method beats the mean by more than one standard error, so there is no good evidence "
        "that the features predict.",
    ),
    "last": Note(
        "no_better_than_last",
        "On the held-out rows, no method beats the last known value by more than one standard error. Try changes in "
        "place of levels, or add the response's own lag as a feature. If the response looks several periods ahead, its "
        "last value was not yet known, so leave a gap of one period less than that.",
    ),
}


@dataclass(frozen=True)
class Comparison:
    methods: list[Entry]  # in the order asked for
    best: str  # the method with the least cv_rmse, or a benchmark if that one does not clearly beat them
    skipped: dict[str, str]
    n_rows: int  # that the methods were fitted to
    test_rows: Indices  # among the rows sent
    notes: list[Note]
    scheme: Scheme
    fold_of_row: Indices  # for each row that the methods were fitted to


def method_name(name: object, *place: int) -> str:
    """Return our spelling of a method's name, which may be given in any letter case."""
    try:
        return choose_name(name, METHOD_NAMES, _OTHER_NAMES, "methods", *place)
    except InputError as error:
        error.remedies.clear()  # one name can't stand for the whole list
        raise


@np.errstate(all="ignore")
def compare(
    data: Dataset,
    methods: Sequence[str] | None = None,
    *,
    transforms: Steps | None = None,
    max_cells: float = math.inf,
    **keywords: Any,
) -> Comparison:
    """Tune each method on one response. `CompareOptions` describes the options, and `Extras` the rest.

    `transforms` are those of `Dataset.transformed`, but are settled without the test rows.
    """
    options, extras = options_and_extras(CompareOptions, methods=methods, **keywords)
    asked = _checked_methods(options.methods)
    _check_one_response(data)
    if data.block_of_row is not None:
        detail = "A comparison needs each row's held-out error, which moments can't give. Send the rows."
        raise InputError(detail, "blocks", code="needs_rows")
    prepare = partial(Trial, data, options, replace(extras, held_out=True), transforms or (), max_cells)
    trial = prepare(evidence=None)
    contenders, skipped = trial.run(asked)
    if evidence := trial.setup.evidence_against_folds(_leader(contenders).validation):
        if trial.setup.split.is_default:
            trial = prepare(evidence=evidence)
            contenders, skipped = trial.run(asked)
        else:
            trial.notes.append(note_on_flattery(evidence))
    best, verdict = _verdict(trial, contenders)
    return Comparison(
        methods=[trial.entry(each) for each in contenders.values()],
        best=best,
        skipped=skipped,
        n_rows=trial.setup.design.n,
        test_rows=data.row_numbers[trial.tested],
        notes=distinct([*_leader(contenders).notes, *trial.notes, *verdict]),
        scheme=trial.setup.scheme,
        fold_of_row=trial.setup.make_folds().fold_of_row,
    )


def _leader(contenders: dict[str, Contender]) -> Contender:
    """Return the method with the least held-out error, which is a benchmark only if nothing else was fitted."""
    return min(contenders.values(), key=lambda each: (each.model.method in BENCHMARKS, each.cv_rmse))


def _verdict(trial: Trial, contenders: dict[str, Contender]) -> tuple[str, list[Note]]:
    """Return the best method, and a warning for each benchmark that the leader fails to beat by a standard error."""
    leader = _leader(contenders)
    unbeaten = [name for name, each in trial.benchmarks.items() if not trial.on_held_out_rows(leader, each).t > 1]
    fallbacks = [name for name in BENCHMARKS if name in contenders] if unbeaten else []
    best = min(fallbacks, key=lambda name: contenders[name].cv_rmse, default=leader.model.method)
    return best, [_NO_BETTER_THAN[name] for name in unbeaten]


def _checked_methods(methods: Sequence[str] | None) -> list[str]:
    check_list(methods, "methods")
    asked = [method_name(name, place) for place, name in enumerate(() if methods is None else methods)]
    check_distinct(asked, "methods")
    return asked


def _check_one_response(data: Dataset) -> None:
    if len(names := data.target_names) != 1:
        # The other responses must be excluded, or they would become features.
        remedies = [
            Remedy(f"Compare for {clip(name)}", {"targets": [name], "exclude": [*data.excluded, *others]})
            for name in (names[:4] if data.source else ())
            if (others := [other for other in names if other != name])
        ]
        detail = f"A comparison takes one response, and there are {len(names)}. Compare each in turn."
        raise InputError(detail, "targets", code="which_column", remedies=remedies)
