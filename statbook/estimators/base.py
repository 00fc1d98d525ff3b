"""What every estimator shares: the options that choose its columns, and its model, whether fitted or loaded."""

import inspect
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, cast

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from regression_api.core.dataset import Dataset, default_names
from regression_api.core.model import Model
from regression_api.core.options import Option, options_of
from regression_api.core.transforms.pipeline import Steps
from regression_api.data import prediction
from regression_api.data.new_rows import NewRows, columns_of_levels, from_table, source_columns
from statbook.estimators import frames, places, training
from statbook.estimators.frame_index import with_named_levels
from statbook_kit.errors import InputError, checked_flag, quote_all
from statbook_kit.notes import Note


@dataclass(kw_only=True, repr=False, eq=False)  # which writes the plain __init__ that scikit-learn asks for
class Estimator(BaseEstimator):  # type: ignore[misc]
    transforms: Annotated[
        Steps | None,
        Option(
            'Steps that make the features, which the model keeps: {"kind": "snv"}, {"kind": "log"}, {"kind": '
            '"savgol", "window": 11, "order": 2, "derivative": 1} or {"kind": "polynomial", "degree": 2}. Each may '
            "name its `columns`."
        ),
    ] = None
    features: Annotated[
        Sequence[str] | None, Option('The columns of X to use. By default, all are used. "first:last" is a range.')
    ] = None
    exclude: Annotated[Sequence[str] | None, Option("The columns of X not to use.")] = None
    categorical: Annotated[
        Sequence[str] | None, Option("The columns that become dummy variables, as text does, though they hold numbers.")
    ] = None

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if cls.__doc__ and cls.__module__.startswith("statbook."):  # so that help() explains every option
            each = (f"{name}: {option.meaning}" for name, option in options_of(cast(type, cls)).items())
            lines = "\n".join(textwrap.fill(line, 100, subsequent_indent="    ") for line in each)
            cls.__doc__ = f"{inspect.cleandoc(cls.__doc__)}\n\n{lines}"

    @property
    def feature_names_(self) -> list[str]:
        """The columns of X, with dummy variables in the place of each category, and after any transforms."""
        return places.names_in_order_of_columns(self._model, self._columns)

    def to_json(self) -> str:
        """Return the `model` that the service returns and `/predict` takes. `statbook.from_json` reads it back."""
        from regression_api.stored_model import to_stored
        from statbook_kit.http.schemas import to_json

        return to_json(to_stored(self._model)).decode()

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds no copy of X, which only the plots need."""
        return {name: value for name, value in super().__getstate__().items() if name != "_fit_again"}

    def _training_data(self, x: Any, y: Any, exclude_rows: Any, **roles: Any) -> tuple[frames.Given, Dataset]:
        """Forget any earlier fit, so that one that fails leaves nothing to predict from, and read the new data."""
        for name in ("model_", "result_", "_fit_again"):
            self.__dict__.pop(name, None)
        given = frames.read(x, fewest_rows=2)
        roles |= {"features": self.features, "exclude": self.exclude, "categorical": self.categorical}
        return given, training.dataset(given, y, roles, exclude_rows).transformed(self.transforms or ())

    def _adopt(self, model: Model, columns: list[str], is_named: bool) -> None:
        """Hold a model, as if it had been fitted to an X with those columns."""
        self.model_, self._columns, self.n_features_in_ = model, columns, len(columns)
        self._inputs = model.input_names
        if model.categories:  # a column of truths is its own dummy variable
            self._inputs = [name.removesuffix("=true") for name in model.input_names]
        self.__dict__.pop("feature_names_in_", None)
        if is_named:
            self.feature_names_in_ = np.array(columns, dtype=object)

    @property
    def _model(self) -> Model:
        if "model_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self.model_

    def _require(self, record: str) -> Any:
        """Return what only `fit` leaves behind: `result_`, or `_fit_again`, which holds the training rows."""
        if self._model and record in vars(self):
            return vars(self)[record]
        if record == "result_":
            raise AttributeError("This estimator holds a model, but no record of its fit. Call fit.")
        detail = "Plots need the training rows, which pickles, stored models and comparisons omit. Call fit."
        raise InputError(detail, code="needs_rows")

    def _new_rows(self, x: Any, skip_bad_rows: bool) -> NewRows:
        """Return the rows to predict, with the model's features as their `x`."""
        checked_flag(skip_bad_rows, ("skip_bad_rows",))
        model, (given, notes) = self._model, self._named(frames.read(x))
        if not skip_bad_rows:
            given.refuse_gaps_in_array()
        if model.effects:
            given = with_named_levels(given, columns_of_levels(model)).only(source_columns(model))
        elif given.names != self._inputs:
            given = given.only(self._inputs if set(self._inputs) <= set(given.names) else source_columns(model))
        if given.names == self._inputs and given.numbers is not None and not model.effects:
            new = NewRows(given.numbers, given.n_rows)
        else:
            with frames.remedies_within("skip_bad_rows"):
                table, _ = given.table(columns_of_levels(model))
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
        was_named = "feature_names_in_" in vars(self)
        if given.is_named and (was_named or set(self._columns) <= set(given.names)):
            return given, []
        if was_named and not given.is_named and _are_positions_out_of_place(self._columns):
            cause = f"The model reads {quote_all(self._columns, 5)}, so an array's order is ambiguous."
            raise InputError(f"{cause} Pass a frame with those names.", "X", code="which_column")
        if len(given.names) != self.n_features_in_:
            expected = f"{type(self).__name__} is expecting {self.n_features_in_} features as input"
            raise InputError(f"X has {len(given.names)} features, but {expected}.", "X", code="size_mismatch")
        if not given.is_named and not was_named:
            return given, []
        lacking = "X has no column names" if was_named else "The fit was given no column names"
        note = Note("unnamed_columns", f"{lacking}, so the columns are taken to be in the fit's order.")
        return replace(given, names=self._columns), [note]


def _are_positions_out_of_place(names: list[str]) -> bool:
    """That is so in a stored model that was fitted to some of an array's columns, or to them in another order."""
    return all(re.fullmatch(r"x[1-9]\d*", name) for name in names) and names != default_names("x", len(names))
