"""What an estimator does with its model, whether it fitted that model or loaded it."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from regression_api.core.dataset import default_names
from regression_api.core.model import Model
from regression_api.data import prediction
from regression_api.data.new_rows import NewRows, from_table, source_columns
from statbook.estimators import frames
from statbook.estimators.display import Columns, warn
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, check_flags, quote_all
from statbook_kit.notes import Note


class Predictor:
    model_: Model
    n_features_in_: int
    feature_names_in_: np.ndarray
    _columns: list[str]  # of the X that was fitted

    @property
    def coef_(self) -> Floats:
        """One for each of `feature_names_`, in the data's own units. A row for each response, if there are several."""
        return self._by_response(self._model.coefficients)

    @property
    def intercept_(self) -> Any:
        """A number, or one for each response."""
        return self._by_response(self._model.intercepts)

    @property
    def feature_names_(self) -> list[str]:
        """The features, with dummy variables for categories, and after any transforms."""
        return list(self._model.feature_names)

    @np.errstate(all="ignore")
    def predict(self, X: Any, *, skip_bad_rows: bool = False) -> Floats:  # noqa: N803
        """A flat array for one response, and otherwise a column for each.

        X: a frame's columns are matched by name, and others in it are ignored. An array's must be in the fit's order.
        skip_bad_rows: give NaN and a warning, rather than an error, for a row with a gap or an unseen category.
        """
        model, new = self._model, self._new_rows(X, skip_bad_rows)
        values, notes = model.predict_from_features(new.x), new.notes
        if model.uncertainty:
            outside = model.assess_features(new.x, values, 0.95).outside
            notes = notes + prediction.notes_on_unlike_rows(int(outside.sum()), len(outside))
        warn(notes, depth=2)
        return self._by_response(prediction.with_gaps(values, new).T).T

    @np.errstate(all="ignore")
    def predict_interval(self, X: Any, level: float = 0.95, *, skip_bad_rows: bool = False) -> Columns:  # noqa: N803
        """Each row's `prediction`, from `lower` to `upper` with probability `level`. It needs `uncertainty=True`.

        `outside` flags a row unlike the training rows, by its `leverage` or, for PCR and PLS, by `t2` and `q`.
        With several responses, the first three columns are `NAME prediction` and so on. Other options are `predict`'s.
        """
        if (model := self._model).uncertainty is None:
            raise InputError("This model can't give intervals. Fit it with uncertainty=True.", "uncertainty")
        new = self._new_rows(X, skip_bad_rows)
        values = model.predict_from_features(new.x)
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

    def to_json(self) -> str:
        """The `model` that the service returns and `/predict` takes. `statbook.from_json` reads it back."""
        from regression_api.stored_model import to_stored
        from statbook_kit.http.schemas import to_json

        return to_json(to_stored(self._model)).decode()

    def _adopt(self, model: Model, columns: list[str], is_named: bool) -> None:
        self.model_, self._columns, self.n_features_in_ = model, columns, len(columns)
        vars(self).pop("feature_names_in_", None)
        if is_named:
            self.feature_names_in_ = np.array(columns, dtype=object)

    @property
    def _model(self) -> Model:
        if "model_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self.model_

    def _by_response(self, values: Any) -> Any:
        return values[0] if len(self._model.target_names) == 1 else values

    def _new_rows(self, x: Any, skip_bad_rows: bool) -> NewRows:
        """With the model's features as `x`."""
        check_flags(skip_bad_rows=skip_bad_rows)
        model, (given, notes) = self._model, self._named(frames.read(x, allow_gaps=skip_bad_rows))
        inputs = [name.removesuffix("=true") for name in model.input_names]  # a truth is its own dummy variable
        given = given.only(inputs if set(inputs) <= set(given.names) else source_columns(model))
        if given.names == inputs and given.numbers is not None:
            new = NewRows(given.numbers, given.n_rows)
        else:
            table, _ = given.table([category.column for category in model.categories])
            # A frame's other columns are not the responses, which only `score` is given.
            new = from_table(replace(model, target_names=[]), table, skip_bad_rows=skip_bad_rows)
        new = prediction.with_features(new, model, skip_bad_rows)
        if new.skipped:
            found = f"{len(new.skipped):,} of {new.n_rows:,} rows are skipped, and predicted as NaN."
            first = min(new.skipped)
            notes.append(Note("skipped_rows", f"{found} The first is row {first}: {new.skipped[first]}"))
        return replace(new, notes=notes)

    def _named(self, given: frames.Given) -> tuple[frames.Given, list[Note]]:
        """Columns go by name if both X and the fit have names, and otherwise by position."""
        was_named = hasattr(self, "feature_names_in_")
        if given.is_named and (was_named or set(self._columns) <= set(given.names)):
            return given, []
        if was_named and not given.is_named and _are_positions_out_of_place(self._columns):
            cause = f"The model reads {quote_all(self._columns, 5)}, so an array's order is ambiguous."
            raise InputError(f"{cause} Pass a frame with those names.", "X")
        if len(given.names) != self.n_features_in_:
            expected = f"{type(self).__name__} is expecting {self.n_features_in_} features as input"
            raise InputError(f"X has {len(given.names)} features, but {expected}.", "X")
        if not given.is_named and not was_named:
            return given, []
        lacking = "X has no column names" if was_named else "The fit was given no column names"
        note = Note("unnamed_columns", f"{lacking}, so the columns are taken to be in the fit's order.")
        return replace(given, names=self._columns), [note]


def _are_positions_out_of_place(names: list[str]) -> bool:
    """As in a stored model that was fitted to some of an array's columns, or to them in another order."""
    return all(re.fullmatch(r"x[1-9]\d*", name) for name in names) and names != default_names("x", len(names))
