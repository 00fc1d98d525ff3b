"""Every method on the same folds, from arrays or a frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core import compare as core
from regression_api.core.options import TimeOptions, changed_values
from regression_api.core.transforms.pipeline import Steps
from statbook.estimators import frames, training
from statbook.estimators.display import Columns, Plot, warn
from statbook.estimators.loading import regressor_for
from statbook.estimators.regressor import Regressor
from statbook_kit.times import DateOrder

_FIGURES = ("cv_rmse", "cv_se", "cv_r_squared", "test_rmse", "test_r_squared", "p_value")


@dataclass(frozen=True, repr=False)
class Comparison:
    """A comparison prints as its `table`. `result` has the rest, such as `test_rows` and `skipped`."""

    result: core.Comparison
    estimators: dict[str, Regressor]  # by method, each fitted without the test rows

    @property
    def best(self) -> str:
        """The method with the least `cv_rmse`, or "mean" or "last" if that one does not clearly beat them."""
        return self.result.best

    @property
    def best_estimator(self) -> Regressor:
        return self.estimators[self.best]

    @property
    def table(self) -> Columns:
        """A row for each method, with NaN for a figure that it does not have."""
        entries = self.result.methods
        figures = {name: [getattr(entry.model, name) for entry in entries] for name in ("penalty", "components")}
        figures |= {name: [getattr(entry, name) for entry in entries] for name in _FIGURES}
        columns = {name: np.array(each, dtype=float) for name, each in figures.items() if set(each) != {None}}
        caption = f"Best: {self.best}."
        on_test_rows = next(entry.test_r_squared for entry in entries if entry.method == self.best)
        if self.best != "mean" and on_test_rows is not None and on_test_rows <= 0:
            caption += " On the test rows it does not beat the mean."
        if self.result.skipped:
            caption += f" Skipped: {', '.join(self.result.skipped)}."
        return Columns({"method": [entry.method for entry in entries]} | columns, caption)

    def plot(self) -> Plot:
        """Draw the errors side by side, with their standard errors."""
        from regression_api.plots.errors import comparison

        return Plot("comparison", comparison(self.result, self.result.methods[0].model.target_names[0]))

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


def compare(
    X: Any,  # noqa: N803
    y: Any,
    methods: Sequence[str] | None = None,
    *,
    test_rows: ArrayLike | None = None,
    test_fraction: float | None = None,
    groups: Any = None,
    exclude_rows: Sequence[int] | None = None,
    cv: Any = None,
    time_column: str | None = None,
    entity_column: str | None = None,
    date_order: DateOrder | None = None,
    transforms: Steps | None = None,
    features: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    standardize: bool = True,
    uncertainty: bool = False,
) -> Comparison:
    """Tune several methods for one response on the same folds, and test whether each beats the benchmarks.

    methods: any of "mean", "last", "ols", "ridge", "lasso", "pcr" and "pls". By default, all that the data allow.
    test_rows: the positions of rows that no fit or fold sees.
    test_fraction: in their place, that share of the rows: whole groups, or the latest if the folds run forward.
    X, y, groups and exclude_rows are as for an estimator's `fit`, and the other options are the estimators' own.
    """
    given = frames.read(X, fewest_rows=2)
    roles = {"features": features, "exclude": exclude, "categorical": categorical}
    time = TimeOptions(time_column=time_column, entity_column=entity_column, date_order=date_order)
    roles |= changed_values(TimeOptions, time)
    shared: dict[str, Any] = {"transforms": transforms, "standardize": standardize, "uncertainty": uncertainty}
    with np.errstate(all="ignore"):  # the core checks its results
        data = training.dataset(given, training.required(y), roles | training.roles_in(cv), exclude_rows)
        split = training.split(cv, X, y, groups)
        result = core.compare(data, methods, test_rows=test_rows, test_fraction=test_fraction, cv=split, **shared)
    warn([*training.notes_on_shape(y), *result.notes])

    shared |= roles | {"cv": cv}
    estimators = {entry.method: regressor_for(entry.model) for entry in result.methods}
    for estimator, entry in zip(estimators.values(), result.methods, strict=True):
        estimator.__dict__.update({name: value for name, value in shared.items() if name in vars(estimator)})
        estimator._adopt(entry.model, given.names, given.is_named)
    return Comparison(result, estimators)
