"""What the estimators of the regression methods share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin

from regression_api.core.fitting.fit import Fit
from regression_api.core.options import Option, TimeOptions, changed_values, values_of
from regression_api.data import prediction
from statbook.estimators import places, training
from statbook.estimators.base import Estimator
from statbook.estimators.display import Columns, Plot, Plots, warn
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError


@dataclass(kw_only=True, repr=False, eq=False)
class Regressor(MultiOutputMixin, RegressorMixin, Estimator, TimeOptions):  # type: ignore[misc]
    cv: Annotated[
        Any,
        Option(
            "How to cross-validate. By default, rows with an order in time are validated forward, and other rows in "
            '10 shuffled folds that keep replicates together. Give a number of such folds, a method ("kfold", "loo" '
            'or "forward"), a dict of `method`, `folds`, `seed`, `gap` and `group_column`, a scikit-learn splitter, or '
            "a list of (training, held-out) rows. Giving it makes cross-validation run even if nothing is to be chosen."
        ),
    ] = None
    uncertainty: Annotated[
        bool, Option("Whether the model keeps what `predict_interval` needs. `predict` then warns of unlike rows.")
    ] = False

    _options: ClassVar[type]  # the core's group of options, which the estimator inherits
    _fit_dataset: ClassVar[Callable[..., Fit]]  # the core's function, which takes those options

    def fit(self, X: Any, y: Any, groups: Any = None, *, exclude_rows: Sequence[int] | None = None) -> Self:  # noqa: N803
        """Fit, and choose the setting unless it was given.

        X: an array, or a pandas, polars or Arrow frame. A missing value is an error.
        y: a value for each row, or a column for each response.
        groups: each row's group, which the folds keep whole, or its period if `cv` is "forward".
        exclude_rows: the positions of rows to leave out, such as `outlying_rows_`.

        Afterwards there are `coef_`, `intercept_`, `feature_names_`, `cv_rmse_`, `held_out_` and `outlying_rows_`, and
        `result_`, which holds everything else that the service would report.
        """
        return self._fit(X, y, groups, exclude_rows, {})

    @np.errstate(all="ignore")
    def predict(self, X: Any, *, skip_bad_rows: bool = False) -> Floats:  # noqa: N803
        """Return a flat array for one response, and otherwise a column for each.

        X: a frame's columns are matched by name, and others in it are ignored. An array's must be in the fit's order.
        skip_bad_rows: give NaN and a warning, rather than an error, for a row with a gap or an unseen category.
        """
        model, new = self._model, self._new_rows(X, skip_bad_rows)
        values, notes = new.predicted_by(model), new.notes
        if model.uncertainty:
            outside = model.assess_features(new.x, values, 0.95).outside
            notes = notes + prediction.notes_on_unlike_rows(int(outside.sum()), len(outside))
        warn(notes, depth=2)
        return self._by_response(prediction.with_gaps(values, new).T).T

    @np.errstate(all="ignore")
    def predict_interval(self, X: Any, level: float = 0.95, *, skip_bad_rows: bool = False) -> Columns:  # noqa: N803
        """Return each row's `prediction`, and an interval from `lower` to `upper`. This needs `uncertainty=True`.

        `outside` flags a row unlike the training rows, by its `leverage` or, for PCR and PLS, by `t2` and `q`.
        With several responses, the first three columns are `NAME prediction` and so on. Other options are `predict`'s.
        """
        if (model := self._model).uncertainty is None:
            detail = "This model can't give intervals. Fit it with uncertainty=True."
            raise InputError(detail, "uncertainty", code="invalid_model")
        new = self._new_rows(X, skip_bad_rows)
        values = new.predicted_by(model)
        found, columns = model.assess_features(new.x, values, level), dict[str, Floats | None]()
        for target, name in enumerate(model.target_names):
            prefix = f"{name} " if len(model.target_names) > 1 else ""
            ends = {"prediction": values, "lower": found.lower, "upper": found.upper}
            columns |= {prefix + column: each[:, target] for column, each in ends.items()}
        columns |= {"leverage": found.leverage, "t2": found.t2, "q": found.q}
        table = {name: prediction.with_gaps(each, new) for name, each in columns.items() if each is not None}
        warn(new.notes, depth=2)
        # A skipped row is outside too, so that the flags stay a mask of the rows not to rely on.
        outside = prediction.for_each_row_sent(found.outside, new, True)
        return Columns(table | {"outside": outside}, f"{100 * level:g}% prediction intervals")

    @property
    def coef_(self) -> Floats:
        """The coefficient of each of `feature_names_`, in the data's own units. Several responses have a row each.

        They follow the columns of X, and a column that was left out has 0.
        """
        model = self._model
        return self._by_response(places.in_order_of_columns(model, self._columns, model.coefficients))

    @property
    def feature_importances_(self) -> Floats:
        """The size of each column's standardised coefficients: one number for each column of X, even one of text."""
        return places.size_by_column(self._model, self._columns, self._result.standardized_coefficients)

    @property
    def intercept_(self) -> Any:
        """The intercept, or one for each of several responses."""
        return self._by_response(self._model.intercepts)

    @property
    def cv_rmse_(self) -> Any:
        """The held-out error at the setting used, in each response's unit. It is None without cross-validation."""
        errors = self._result.cv_rmse
        return None if errors is None else self._by_response(errors)

    @property
    def held_out_(self) -> Any:
        """Each row's prediction from the fold that left it out, or NaN. It is None without cross-validation."""
        predictions = self._result.held_out
        if predictions is not None and len(excluded := self._excluded_rows):
            predictions = np.insert(predictions, excluded - np.arange(len(excluded)), np.nan, axis=0)
        return None if predictions is None else self._by_response(predictions.T).T

    @property
    def outlying_rows_(self) -> Any:
        """The positions of the rows whose held-out error is over five robust standard deviations, the worst first."""
        rows = self._result.outlying_rows
        return None if rows is None else self._by_response(rows)

    def coef_table(self) -> Columns:
        """Return each `term`'s `estimate` and `standardized` coefficient and, for OLS, its error, test and interval."""
        model = self._model
        parts = [self._coefficients(target) for target in range(len(model.target_names))]
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        if len(parts) > 1:
            columns = {"target": np.repeat(model.target_names, len(parts[0]["term"]))} | columns
        return Columns(columns, repr(model))

    def plot(self, name: str = "coefficients") -> Plot:
        """Return one plot, to show in a notebook or `save`. An unknown name gets the list of `plots()`."""
        from regression_api.plots import gallery

        data = self._require("_fit_again").args[0]
        drawings = gallery.drawings_of(self._result, data)
        return Plot(name, drawings[name]() if name in drawings else gallery.plot_of(name, self._in_full(), data))

    def plots(self) -> Plots:
        """Return every plot of this fit, by name."""
        from regression_api.plots import gallery

        drawn = gallery.plots_of(self._in_full(), self._fit_again.args[0])
        return Plots({name: Plot(name, svg) for name, svg in drawn.items()})

    @np.errstate(all="ignore")  # the core checks its results
    def _fit(self, x: Any, y: Any, groups: Any, exclude_rows: Any, roles: dict[str, Any], **by_row: Any) -> Self:
        roles |= changed_values(TimeOptions, self) | training.roles_in(self.cv)
        given, data = self._training_data(x, training.required(y), exclude_rows, **roles)
        options = values_of(self._options, self) | by_row
        options |= {"cv": training.split(self.cv, x, y, groups), "uncertainty": self.uncertainty}
        self._fit_again = partial(type(self)._fit_dataset, data, **options)
        self.result_, self._excluded_rows = self._fit_again(), data.dropped_rows
        self._adopt(self.result_.model, given.names, given.is_named)
        warn([*training.notes_on_shape(y), *self.result_.notes], depth=3)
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

    def _by_response(self, values: Any) -> Any:
        return values[0] if len(self._model.target_names) == 1 else values

    @property
    def _result(self) -> Fit:
        return self._require("result_")

    def _in_full(self) -> Fit:
        """Return the same fit with all that the plots draw, which would slow every `fit`."""
        return self._require("_fit_again")(trace=True, scores=True, distances=True)
