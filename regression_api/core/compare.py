"""Every method tuned on the same folds, beside the mean, and scored on rows that none of them has seen."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core import lasso, ols, pcr, pls, ridge
from regression_api.core.dataset import Dataset, refuse_failures
from regression_api.core.fitting.fit import Fit
from regression_api.core.fitting.setup import Setup
from regression_api.core.fitting.test_set import notes_on_related_rows, set_aside
from regression_api.core.folds import Split
from regression_api.core.model import Model, accuracy
from regression_api.core.pipeline import check_expansion
from regression_api.core.transforms import Transform
from statbook_kit.arrays import Indices
from statbook_kit.errors import InputError, check_choice, check_list
from statbook_kit.names import check_distinct
from statbook_kit.notes import Note

MethodName = Literal["mean", "ols", "ridge", "lasso", "pcr", "pls"]


@dataclass(frozen=True)
class Entry:
    method: MethodName
    cv_rmse: float
    cv_se: float  # its standard error
    test_rmse: float | None
    model: Model


@dataclass(frozen=True)
class Comparison:
    methods: list[Entry]  # in the order asked for
    best: MethodName  # by cv_rmse
    skipped: dict[MethodName, str]
    n_rows: int  # that the methods were fitted to
    test_rows: Indices  # among the rows sent
    notes: list[Note]


def _mean(setup: Setup) -> Fit:
    fit = pls.fit_to(setup, 0)
    return replace(fit, model=replace(fit.model, method="mean", components=None))


_FITS: dict[MethodName, Callable[[Setup], Fit]] = {
    "mean": _mean,
    "ols": ols.fit_to,
    "ridge": ridge.fit_to,
    "lasso": lasso.fit_to,
    "pcr": pcr.fit_to,
    "pls": pls.fit_to,
}


@np.errstate(all="ignore")
def compare(
    data: Dataset,
    methods: Sequence[MethodName] | None = None,
    *,
    transforms: Sequence[Transform | Mapping[str, Any]] | None = None,
    standardize: bool = True,
    cv: Split | None = None,
    test_rows: ArrayLike | None = None,
    test_fraction: float | None = None,
    uncertainty: bool = False,
    max_cells: float = math.inf,
) -> Comparison:
    """Tune each of `methods` (default: all) on one response.

    test_rows: rows that no fit or fold sees, counted from 0 among the rows sent.
    test_fraction: in their place, that share of the rows: whole groups if there are any, and for `forward` the last.
    transforms: as for `Dataset.transformed`, with `max_cells`, but settled without the test rows.
    The other options are those of every method, which `Setup` describes.
    """
    asked = _checked_methods(methods)
    if len(data.target_names) != 1:
        raise InputError(f"compare takes one response, not {len(data.target_names)}. Compare each in turn.", "targets")
    training, tested = set_aside(data, cv, test_rows, test_fraction)
    training = training.transformed(transforms or (), max_cells)
    if transforms:
        check_expansion(data.sample.n, len(training.feature_names), max_cells)
    test = data.sample.rows[tested]
    x_test, failures = training.pipeline.apply(test[:, :-1]) if training.pipeline else (test[:, :-1], {})
    refuse_failures(failures, data.row_numbers[tested], data.source)
    setup = Setup(training, standardize=standardize, cv=cv, held_out=True, uncertainty=uncertainty)
    setup.make_folds()  # a mistake in them is the request's, not one method's

    fits, skipped = dict[MethodName, Fit](), dict[MethodName, str]()
    for name in asked:
        try:
            fits[name] = _FITS[name](setup)
        except InputError as reason:
            skipped[name] = str(reason)
    if not fits:
        raise InputError(skipped[asked[0]], "methods")

    def entry(name: MethodName, fit: Fit) -> Entry:
        assert fit.cv_rmse is not None
        assert fit.cv_se is not None
        scores = accuracy(fit.model.predict_from_features(x_test)[:, 0], test[:, -1])
        return Entry(name, float(fit.cv_rmse[0]), float(fit.cv_se[0]), scores.get("rmse"), fit.model)

    entries = [entry(name, fit) for name, fit in fits.items()]
    best = min(entries, key=lambda each: each.cv_rmse).method
    notes = fits[best].notes + ([] if test_rows is None else notes_on_related_rows(data, cv, tested))
    return Comparison(entries, best, skipped, setup.design.n, data.row_numbers[tested], notes)


def _checked_methods(methods: Sequence[MethodName] | None) -> list[MethodName]:
    check_list(methods, "methods")
    asked = list(methods or get_args(MethodName))
    for name in asked:
        check_choice(name, MethodName, "methods")
    check_distinct(asked, "methods")
    return asked
