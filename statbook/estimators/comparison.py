"""Every method on the same folds, from arrays or a frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core import compare as core
from statbook.estimators import frames, training
from statbook.estimators.base import Estimator, Steps
from statbook.estimators.display import Columns, Plot, warn
from statbook.estimators.methods import holding


@dataclass(frozen=True, repr=False)
class Comparison:
    """It prints as its `table`. `result` has the rest, such as the `test_rows` and why any method was `skipped`."""

    result: core.Comparison
    estimators: dict[str, Estimator]  # by method, each fitted without the test rows

    @property
    def best(self) -> str:
        """The method with the least `cv_rmse`."""
        return self.result.best

    @property
    def best_estimator(self) -> Estimator:
        return self.estimators[self.best]

    @property
    def table(self) -> Columns:
        """A row for each method, with NaN for a setting that it does not have."""
        entries = self.result.methods
        figures = {name: [getattr(entry.model, name) for entry in entries] for name in ("penalty", "components")}
        figures |= {name: [getattr(entry, name) for entry in entries] for name in ("cv_rmse", "cv_se", "test_rmse")}
        columns = {name: np.array(each, dtype=float) for name, each in figures.items() if set(each) != {None}}
        skipped = f" Skipped: {', '.join(self.result.skipped)}." if self.result.skipped else ""
        return Columns({"method": [entry.method for entry in entries]} | columns, f"Best: {self.best}.{skipped}")

    def plot(self) -> Plot:
        """The errors side by side, with their standard errors."""
        from regression_api.plots.errors import comparison

        return Plot("comparison", comparison(self.result, self.result.methods[0].model.target_names[0]))

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


def compare(
    X: Any,  # noqa: N803
    y: Any,
    methods: Sequence[core.MethodName] | None = None,
    *,
    test_rows: ArrayLike | None = None,
    test_fraction: float | None = None,
    groups: Any = None,
    cv: Any = None,
    transforms: Steps | None = None,
    features: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    standardize: bool = True,
    uncertainty: bool = False,
) -> Comparison:
    """Tune several methods for one response on the same folds, and score each on rows that none has seen.

    methods: any of "mean", "ols", "ridge", "lasso", "pcr" and "pls". By default, all that the data allow.
    test_rows: the positions of rows that no fit or fold sees.
    test_fraction: in their place, that share of the rows: whole groups if there are any, and for "forward" the last.
    X, y and groups are as for an estimator's `fit`, and the other options are the estimators' own.
    """
    given = frames.read(X, fewest_rows=2)
    roles = {"features": features, "exclude": exclude, "categorical": categorical}
    options: dict[str, Any] = {"transforms": transforms, "standardize": standardize, "uncertainty": uncertainty}
    with np.errstate(all="ignore"):  # the core checks its results
        data, split = training.dataset(given, y, cv, roles), training.split(cv, X, y, groups)
        result = core.compare(data, methods, cv=split, test_rows=test_rows, test_fraction=test_fraction, **options)
    warn([*training.notes_on_shape(y), *result.notes])
    estimators: dict[str, Estimator] = {
        entry.method: holding(entry.model, given.names, given.is_named, cv=cv, **options, **roles)
        for entry in result.methods
    }
    return Comparison(result, estimators)
