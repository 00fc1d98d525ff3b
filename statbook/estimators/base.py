"""What the five estimators share."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin

from regression_api.core.dataset import Dataset
from regression_api.core.fitting.fit import Fit
from regression_api.core.transforms import Transform
from statbook.estimators import frames, training
from statbook.estimators.display import Columns, Plot, Plots, warn
from statbook.estimators.fitted import Predictor
from statbook_kit.errors import InputError

Steps = Sequence[Transform | Mapping[str, Any]]


@dataclass(kw_only=True, repr=False, eq=False)  # which writes the plain __init__ that scikit-learn asks for
class Estimator(Predictor, MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """cv: how to cross-validate. By default, 10 shuffled folds that keep replicate measurements together.
        A number of shuffled folds; a method ("loo", "forward"); a dict of `method`, `folds`, `seed`, `gap` and
        `group_column`; a scikit-learn splitter; or a list of (training, held-out) rows. Giving it makes
        cross-validation run even if there is nothing to choose.
    transforms: steps that make the features, kept in the model: {"kind": "snv"}, {"kind": "log"},
        {"kind": "savgol", "window": 11, "order": 2, "derivative": 1}, {"kind": "polynomial", "degree": 2}.
        Each takes `columns`, by default the numeric ones.
    features, exclude: the columns of X to use (by default, all) and not to use. "first:last" is a range.
    categorical: columns to make dummy variables of even if they hold numbers, as is done with text.
    uncertainty: keep in the model what `predict_interval` needs. `predict` then warns of unlike rows.

    After `fit` there are `coef_`, `intercept_`, `feature_names_`, `cv_rmse_`, `held_out_`, `outlying_rows_`, and
    `result_`, which holds everything else that the service would report.
    """

    cv: Any = None
    transforms: Steps | None = None
    features: Sequence[str] | None = None
    exclude: Sequence[str] | None = None
    categorical: Sequence[str] | None = None
    uncertainty: bool = False

    _method: ClassVar[Callable[..., Fit]]  # the core's fit, which takes the other options under the same names
    _for_plots: ClassVar[tuple[str, ...]] = ()  # what it works out only on request

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__doc__ and Estimator.__doc__:  # so that help() lists every option
            cls.__doc__ = f"{inspect.cleandoc(cls.__doc__)}\n{inspect.cleandoc(Estimator.__doc__)}"

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:  # noqa: N803
        """Fit, and choose the setting unless it was given.

        X: an array, or a pandas, polars or Arrow frame. Every row is used, so a missing value is an error.
        y: a value for each row, or a column for each response.
        groups: each row's group, which folds keep whole, or its period if `cv` is "forward".
        """
        return self._fit(X, y, groups)

    @property
    def cv_rmse_(self) -> Any:
        """The held-out error at the setting used, in each response's unit. None if cross-validation did not run."""
        errors = self._result.cv_rmse
        return None if errors is None else self._by_response(errors)

    @property
    def held_out_(self) -> Any:
        """Each row's prediction from the fold that left it out, or NaN. None if cross-validation did not run."""
        predictions = self._result.held_out
        return None if predictions is None else self._by_response(predictions.T).T

    @property
    def outlying_rows_(self) -> Any:
        """Positions of the rows whose held-out error is over five robust standard deviations, the worst first."""
        rows = self._result.outlying_rows
        return None if rows is None else self._by_response(rows)

    def coef_table(self) -> Columns:
        """Each `term`'s `estimate` and its `standardized` coefficient; for OLS, its error, test and interval too."""
        model = self._model
        parts = [self._coefficients(target) for target in range(len(model.target_names))]
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        if len(parts) > 1:
            columns = {"target": np.repeat(model.target_names, len(parts[0]["term"]))} | columns
        return Columns(columns, repr(model))

    def plot(self, name: str = "coefficients") -> Plot:
        """One plot, to show in a notebook or `save`. The names are those of `plots()`, and an error lists them."""
        from regression_api.plots import gallery

        data = self._data
        drawings = gallery.drawings_of(self._result, data)
        return Plot(name, drawings[name]() if name in drawings else gallery.plot_of(name, self._in_full(), data))

    def plots(self) -> Plots:
        """Every plot of this fit, by name."""
        from regression_api.plots import gallery

        drawn = gallery.plots_of(self._in_full(), self._data)
        return Plots({name: Plot(name, svg) for name, svg in drawn.items()})

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds no copy of X, which only the plots need."""
        return {name: value for name, value in super().__getstate__().items() if name != "_fit_again"}

    def _fit(self, x: Any, y: Any, groups: Any, **by_row: Any) -> Self:
        for name in ("model_", "result_", "_fit_again"):  # so that a fit that fails leaves no older one to predict from
            self.__dict__.pop(name, None)
        given = frames.read(x, fewest_rows=2)
        options = {option.name: getattr(self, option.name) for option in fields(self)}
        roles = {name: options.pop(name, None) for name in training.COLUMN_OPTIONS}
        with np.errstate(all="ignore"):  # the core checks its results
            data = training.dataset(given, y, self.cv, roles).transformed(options.pop("transforms") or ())
            options["cv"] = training.split(self.cv, x, y, groups)
            self._fit_again = partial(type(self)._method, data, **options, **by_row)
            self.result_ = self._fit_again()
        self._adopt(self.result_.model, given.names, given.is_named)
        warn([*training.notes_on_shape(y), *self.result_.notes], depth=2)
        return self

    def _coefficients(self, target: int) -> dict[str, Any]:
        model = self._model
        columns = {
            "term": ["intercept", *model.feature_names],
            "estimate": np.append(model.intercepts[target], model.coefficients[target]),
        }
        if hasattr(self, "result_"):
            columns["standardized"] = np.append(np.nan, self.result_.standardized_coefficients[target])
        return columns

    @property
    def _result(self) -> Fit:
        if self._model and not hasattr(self, "result_"):
            raise AttributeError("This estimator holds a model, but no record of its fit. Call fit.")
        return self.result_

    @property
    def _data(self) -> Dataset:
        if self._model and not hasattr(self, "_fit_again"):
            raise InputError(
                "Plots need the training rows, which pickles, stored models and comparisons omit. Call fit."
            )
        return self._fit_again.args[0]

    @np.errstate(all="ignore")
    def _in_full(self) -> Fit:
        """The same fit with all that the plots draw, which would slow every `fit`."""
        if self._data and not self._for_plots:
            return self._result
        return self._fit_again(**dict.fromkeys(self._for_plots, True))
