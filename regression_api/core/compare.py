"""Every method tuned on the same folds, tested against the mean, and scored on rows that none of them has seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core import pls
from regression_api.core.algebra.numerics import length_of
from regression_api.core.dataset import Dataset, refuse_failures
from regression_api.core.fitting.fit import Fit
from regression_api.core.fitting.setup import Extras, Setup
from regression_api.core.fitting.test_set import set_aside
from regression_api.core.fitting.verdict import PairedTest, against_the_mean
from regression_api.core.folds import Scheme, Split
from regression_api.core.methods import METHODS
from regression_api.core.model import Model
from regression_api.core.options import Option, Standardize, checked
from regression_api.core.pipeline import Steps, check_expansion
from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError, Remedy, check_list, clip
from statbook_kit.names import check_distinct, choose_name
from statbook_kit.notes import Note

METHOD_NAMES = ("mean", *METHODS)

_OTHER_NAMES = {other: name for name, method in METHODS.items() for other in method.other_names}
_OTHER_NAMES |= dict.fromkeys(("average", "baseline", "null", "dummy"), "mean")


@dataclass(kw_only=True, eq=False)
class CompareOptions:
    methods: Annotated[
        Sequence[str] | None,
        Option("The methods to compare. By default, all are. `mean` predicts the mean of the training rows."),
    ] = None
    test_rows: Annotated[ArrayLike | None, Option("The rows that no fit or fold sees. They count from 0.")] = None
    test_fraction: Annotated[
        float | None,
        Option(
            "The share of the rows to set aside, in place of `test_rows`. Groups and replicates stay whole, and if the "
            "folds run forward in time, the latest rows are taken.",
            above=0,
            most=0.99,
        ),
    ] = None
    standardize: Standardize = True


@dataclass(frozen=True)
class Entry:
    """One method's figures. Each R² is 1 − its squared errors over those of the training mean, on the same rows."""

    method: str
    cv_rmse: float
    cv_se: float  # the standard error of cv_rmse
    cv_r_squared: float
    test_rmse: float | None
    test_r_squared: float | None
    p_value: float | None  # of the test that it beats the mean: on the test rows, or else on the held-out ones
    model: Model


@dataclass(frozen=True)
class Comparison:
    methods: list[Entry]  # in the order asked for
    best: str  # the method with the least cv_rmse, or the mean if that one does not clearly beat it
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


def compare(
    data: Dataset,
    methods: Sequence[str] | None = None,
    *,
    transforms: Steps | None = None,
    cv: Split | None = None,
    uncertainty: bool = False,
    **options: Any,
) -> Comparison:
    """Tune each method on one response. `CompareOptions` describes the options, and `Extras` the rest.

    `transforms` are those of `Dataset.transformed`, but are settled without the test rows.
    """
    extras = Extras(cv=cv, uncertainty=uncertainty)
    return compare_with(data, CompareOptions(methods=methods, **options), extras, transforms or ())


@np.errstate(all="ignore")
def compare_with(
    data: Dataset,
    options: CompareOptions,
    extras: Extras,
    transforms: Steps = (),
    max_cells: float = math.inf,
) -> Comparison:
    options = checked(CompareOptions, options)
    asked = _checked_methods(options.methods)
    _check_one_response(data)
    if data.block_of_row is not None:
        detail = "A comparison needs each row's held-out error, which moments can't give. Send the rows."
        raise InputError(detail, "blocks", code="needs_rows")
    parts = None
    if options.test_rows is not None or options.test_fraction is not None:
        parts = set_aside(Setup(data, extras), options.test_rows, options.test_fraction)
    training = (parts.training if parts else data).transformed(transforms, max_cells)
    tested = parts.tested if parts else np.empty(0, dtype=np.intp)
    if transforms:
        check_expansion(data.sample.n, len(training.feature_names), max_cells)
    test = data.sample.rows[tested]
    x_test, failures = training.pipeline.apply(test[:, :-1]) if training.pipeline else (test[:, :-1], {})
    refuse_failures(failures, data.row_numbers[tested], data.source)

    setup = Setup(training, replace(extras, held_out=True), standardize=options.standardize)
    mean = _mean(setup)  # this makes the folds, so that a mistake in them is the request's and not one method's
    fits, skipped = _fit_each(setup, asked, mean)
    on_held_out_rows = {name: _on_held_out_rows(setup, fit, mean) for name, fit in fits.items()}

    def test_errors(fit: Fit) -> Floats:
        return test[:, -1] - fit.model.predict_from_features(x_test)[:, 0]

    def entry(name: str, fit: Fit) -> Entry:
        assert fit.cv_se is not None
        test_rmse = test_r_squared = None
        paired = on_held_out_rows[name]
        cv_r_squared = 0.0 if paired.is_the_mean else 1 - (_cv_rmse(fit) / _cv_rmse(mean)) ** 2
        if parts:
            errors, errors_of_mean = test_errors(fit), test_errors(mean)
            paired = against_the_mean(errors, errors_of_mean, parts.scheme, tested)
            test_rmse = length_of(errors) / math.sqrt(len(errors))
            test_r_squared = _r_squared(errors_of_mean if paired.is_the_mean else errors, errors_of_mean)
        return Entry(
            method=name,
            cv_rmse=_cv_rmse(fit),
            cv_se=float(fit.cv_se[0]),
            cv_r_squared=cv_r_squared,
            test_rmse=test_rmse,
            test_r_squared=test_r_squared,
            p_value=None if fit is mean else paired.p_value,
            model=fit.model,
        )

    best = min(fits, key=lambda name: _cv_rmse(fits[name]))
    notes = list(fits[best].notes)
    notes += [note for note in (parts.notes if parts else ()) if note not in notes]
    if not on_held_out_rows[best].t > 1:
        message = "On the held-out rows, no method beats the mean by more than one standard error"
        notes.append(Note("no_better_than_mean", f"{message}, so there is no good evidence that the features predict."))
        best = "mean" if "mean" in fits else best
    entries, folds = [entry(name, fit) for name, fit in fits.items()], setup.make_folds().fold_of_row
    return Comparison(entries, best, skipped, setup.design.n, data.row_numbers[tested], notes, setup.scheme, folds)


def _checked_methods(methods: Sequence[str] | None) -> list[str]:
    check_list(methods, "methods")
    given = list(METHOD_NAMES if methods is None or not len(methods) else methods)
    asked = [method_name(name, place) for place, name in enumerate(given)]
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


def _mean(setup: Setup) -> Fit:
    fit = pls.fit_to(setup, 0)
    return replace(fit, model=replace(fit.model, method="mean", components=None))


def _fit_each(setup: Setup, asked: list[str], mean: Fit) -> tuple[dict[str, Fit], dict[str, str]]:
    """Return the fits, and why the data allow none for the other methods."""
    fits, refusals = dict[str, Fit](), dict[str, InputError]()
    for name in asked:
        try:
            fits[name] = mean if name == "mean" else METHODS[name].fit_by_default(setup)
        except InputError as refusal:
            refusals[name] = refusal
    if not fits:
        first = refusals[asked[0]]
        raise InputError(str(first), "methods", code=first.code, remedies=first.remedies)
    return fits, {name: str(refusal) for name, refusal in refusals.items()}


def _on_held_out_rows(setup: Setup, fit: Fit, mean: Fit) -> PairedTest:
    assert fit.held_out is not None
    assert mean.held_out is not None
    rows = np.flatnonzero(setup.make_folds().fold_of_row >= 0)
    truth = setup.data.sample.rows[rows, -1]
    return against_the_mean(truth - fit.held_out[rows, 0], truth - mean.held_out[rows, 0], setup.scheme, rows)


def _cv_rmse(fit: Fit) -> float:
    assert fit.cv_rmse is not None
    return fit.cv_rmse[0]


def _r_squared(errors: Floats, errors_of_mean: Floats) -> float | None:
    """There is none if the mean makes no error on these rows."""
    r_squared = 1 - np.square(np.divide(length_of(errors), length_of(errors_of_mean)))
    return float(r_squared) if np.isfinite(r_squared) else None
