"""One run of a comparison: the rows, folds and benchmarks that its methods share, and each method's figures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core import pls
from regression_api.core.algebra.numerics import length_of
from regression_api.core.dataset import Dataset, Factor, refuse_failures
from regression_api.core.fitting.fit import Fit
from regression_api.core.fitting.setup import Extras, Setup
from regression_api.core.folds import last_value
from regression_api.core.folds.evidence import Evidence
from regression_api.core.folds.set_aside import set_aside
from regression_api.core.folds.verdict import PairedTest, paired_test
from regression_api.core.methods import METHODS
from regression_api.core.model import Model
from regression_api.core.options import Option, Standardize
from regression_api.core.transforms.pipeline import Steps, check_expansion
from regression_api.core.tuning.driver import HeldOut
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError
from statbook_kit.notes import Note

BENCHMARKS = ("mean", "last")


@dataclass(kw_only=True, eq=False)
class CompareOptions:
    methods: Annotated[
        Sequence[str] | None,
        Option(
            "The methods to compare. By default, all are. `mean` predicts the mean of the training rows. `last`, which "
            "needs forward folds, predicts the latest response that is more than `cv.gap` periods old."
        ),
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
    p_value: float | None  # of the test that it beats the benchmarks: on the test rows, or else on the held-out ones
    model: Model


class Contender(NamedTuple):
    """A method at its best setting, and its errors on rows that it has not seen."""

    model: Model
    cv_rmse: float
    cv_se: float
    held_out_errors: Floats
    test_errors: Floats
    notes: list[Note]
    validation: HeldOut | None = None


class Trial:
    """The training rows, folds and test rows that all the methods share, and the benchmarks' errors on them."""

    def __init__(
        self,
        data: Dataset,
        options: CompareOptions,
        extras: Extras,
        transforms: Steps,
        max_cells: float,
        evidence: Evidence | None,
    ) -> None:
        self.notes, self.tested, self._data, training = list[Note](), np.empty(0, dtype=np.intp), data, data
        self._trained = np.arange(data.sample.n)
        if options.test_rows is not None or options.test_fraction is not None:
            whole = Setup(data, extras, evidence=evidence)
            parts = set_aside(data, whole.scheme, options.test_rows, options.test_fraction, whole.split.seed)
            self.notes += parts.notes + whole.notes_on_parting(parts.tested)
            self.tested, self._trained = np.flatnonzero(parts.tested), np.flatnonzero(parts.training)
            training = data.take(self._trained)
            self._test_scheme, evidence = whole.scheme, whole.scheme.evidence or evidence
        training = training.transformed(transforms, max_cells)
        if transforms:
            check_expansion(data.sample.n, len(training.feature_names), max_cells)
        x_test, self._y_test = data.sample.rows[self.tested, :-1], data.sample.rows[self.tested, -1]
        self._x_test, failures = training.pipeline.apply(x_test) if training.pipeline else (x_test, {})
        refuse_failures(failures, data.row_numbers[self.tested], data.source)

        self.setup = Setup(training, extras, standardize=options.standardize, evidence=evidence)
        # This makes the folds, so that a mistake in them is the request's and not one method's.
        self._held_out = np.flatnonzero(self.setup.make_folds().fold_of_row >= 0)
        mean = self._of_fit(pls.estimate(self.setup, pls.PlsOptions(0)))
        self.benchmarks = {"mean": mean._replace(model=replace(mean.model, method="mean", components=None))}
        if self.setup.scheme.method == "forward":
            self.benchmarks["last"] = self._hardest_last(self.benchmarks["mean"])

    def run(self, asked: list[str]) -> tuple[dict[str, Contender], dict[str, str]]:
        """Return the methods that were fitted, and why the data allow none of the others."""
        contenders, refusals = dict[str, Contender](), dict[str, InputError]()
        for name in asked or [*self.benchmarks, *METHODS]:
            try:
                contenders[name] = self._contender(name)
            except InputError as refusal:
                refusals[name] = refusal
        if not contenders:
            first = next(iter(refusals.values()))
            raise InputError(str(first), "methods", code=first.code, remedies=first.remedies)
        return contenders, {name: str(refusal) for name, refusal in refusals.items()}

    def on_held_out_rows(self, method: Contender, benchmark: Contender) -> PairedTest:
        return paired_test(method.held_out_errors, benchmark.held_out_errors, self.setup.scheme, self._held_out)

    def entry(self, method: Contender) -> Entry:
        mean, test_rmse, test_r_squared = self.benchmarks["mean"], None, None
        tests = [self.on_held_out_rows(method, benchmark) for benchmark in self.benchmarks.values()]
        cv_r_squared = 0.0 if tests[0].is_the_benchmark else 1 - (method.cv_rmse / mean.cv_rmse) ** 2
        if len(errors := method.test_errors):
            tests = [
                paired_test(errors, each.test_errors, self._test_scheme, self.tested)
                for each in self.benchmarks.values()
            ]
            test_rmse = length_of(errors) / math.sqrt(len(errors))
            test_r_squared = _r_squared(mean.test_errors if tests[0].is_the_benchmark else errors, mean.test_errors)
        p_values = [test.p_value for test in tests if test.p_value is not None]
        is_tested = len(p_values) == len(tests) and method.model.method not in BENCHMARKS
        figures = method.cv_rmse, method.cv_se, cv_r_squared, test_rmse, test_r_squared
        return Entry(method.model.method, *figures, max(p_values) if is_tested else None, method.model)

    def _contender(self, name: str) -> Contender:
        if name in METHODS:
            return self._of_fit(METHODS[name].estimate(self.setup))
        if name not in self.benchmarks:
            detail = "There is a last value only when the folds run forward in time."
            raise InputError(detail, code="not_applicable", remedies=[self.setup.split.in_row_order()])
        return self.benchmarks[name]

    def _of_fit(self, fit: Fit) -> Contender:
        assert fit.held_out is not None
        assert fit.cv_rmse is not None
        assert fit.cv_se is not None
        held_out = (self.setup.data.sample.rows[:, -1] - fit.held_out[:, 0])[self._held_out]
        tested = self._y_test - fit.model.predict_from_features(self._x_test)[:, 0]
        return Contender(fit.model, fit.cv_rmse[0], fit.cv_se[0], held_out, tested, fit.notes, fit.validation)

    def _hardest_last(self, mean: Contender) -> Contender:
        """In a panel whose entity is not named, its dummy variables would beat each period's mean with no forecast."""
        hardest, notes = self._last(mean, self._data.entities), []
        for entities in self._data.categories_as_factors if self._data.entities is None else ():
            if not last_value.could_be_entities(entities.codes[self._trained], self.setup.scheme):
                continue
            if (own := self._last(mean, entities)).cv_rmse < hardest.cv_rmse:
                hardest, notes = own, [last_value.note_on(entities)]
        self.notes += notes
        return hardest

    def _last(self, mean: Contender, entities: Factor | None) -> Contender:
        """A row with no earlier response gets the mean's prediction."""
        training = replace(self.setup.data, entities=entities and entities.take(self._trained))
        scheme, tested = self.setup.scheme, mean.test_errors
        held_out = last_value.errors(training, scheme)[self._held_out]
        held_out = np.where(np.isnan(held_out), mean.held_out_errors, held_out)
        if len(self.tested) and self._test_scheme.method == "forward":
            tested = last_value.errors(replace(self._data, entities=entities), self._test_scheme)[self.tested]
            tested = np.where(np.isnan(tested), mean.test_errors, tested)
        rmse, se = last_value.rmse_and_se(held_out, self.setup.make_folds().fold_of_row[self._held_out])
        return Contender(last_value.model(mean.model, training, scheme), rmse, se, held_out, tested, mean.notes)


def _r_squared(errors: Floats, errors_of_mean: Floats) -> float | None:
    """There is none if the mean makes no error on these rows."""
    r_squared = 1 - np.square(np.divide(length_of(errors), length_of(errors_of_mean)))
    return float(r_squared) if np.isfinite(r_squared) else None
