"""Principal components as a scikit-learn transformer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from regression_api.core import pca
from regression_api.core.options import values_of
from regression_api.data import prediction
from statbook.estimators import places
from statbook.estimators.base import Estimator
from statbook.estimators.display import Plot, Plots, warn
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError


@dataclass(kw_only=True, repr=False, eq=False)
class PCA(TransformerMixin, Estimator, pca.PcaOptions):  # type: ignore[misc]
    """Principal components. `transform` scores any rows with the means, scales and weights of the fitted ones.

    After `fit` there are `components_`, `eigenvalues_`, `proportion_`, `weights_` and `loadings_`, and `result_`,
    which holds everything else that the service would report. Unlike scikit-learn's PCA, it standardises by default.
    """

    @np.errstate(all="ignore")  # the core checks its results
    def fit(self, X: Any, y: Any = None, *, exclude_rows: Sequence[int] | None = None) -> Self:  # noqa: N803
        """Find the components of X, without the rows at the positions in `exclude_rows`. `y` is ignored."""
        given, data = self._training_data(X, None, exclude_rows)
        self._fit_again = partial(pca.analyse, data, **values_of(pca.PcaOptions, self))
        self.result_, notes = self._fit_again()
        self._adopt(self.result_.model, given.names, given.is_named)
        warn(notes, depth=2)
        return self

    @np.errstate(all="ignore")
    def transform(self, X: Any, *, skip_bad_rows: bool = False) -> Floats:  # noqa: N803
        """Return each row's scores, with a column for each component.

        X: a frame's columns are matched by name, and others in it are ignored. An array's must be in the fit's order.
        skip_bad_rows: give NaN and a warning, rather than an error, for a row with a gap or an unseen category.
        """
        new = self._new_rows(X, skip_bad_rows)
        warn(new.notes, depth=3)
        return prediction.with_gaps(self._model.predict_from_features(new.x), new)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """Return the names of the scores: PC1, PC2 and so on. `input_features`, if given, must be the fitted ones."""
        names = np.array(self._model.target_names, dtype=object)
        if input_features is None:
            return names
        if len(input_features) != self.n_features_in_:
            detail = f"input_features should have length equal to the number of features, {self.n_features_in_}."
            raise InputError(detail, "input_features", code="size_mismatch")
        if hasattr(self, "feature_names_in_") and list(input_features) != self._columns:
            detail = "input_features is not equal to feature_names_in_."
            raise InputError(detail, "input_features", code="unknown_column")
        return names

    @property
    def components_(self) -> int:
        """How many components were kept. What scikit-learn has under this name is in `weights_`."""
        return len(self._model.target_names)

    @property
    def eigenvalues_(self) -> Floats:
        """The variance of every component, whether it was kept or not."""
        return self._require("result_").eigenvalues

    @property
    def proportion_(self) -> Floats:
        """Every component's share of the total variance."""
        return self._require("result_").proportion

    @property
    def weights_(self) -> Floats:
        """A unit vector for each component kept, with an entry for each of `feature_names_`."""
        return places.in_order_of_columns(self._model, self._columns, self._require("result_").weights)

    @property
    def loadings_(self) -> Floats:
        """A row for each component kept, which holds its correlation with each of `feature_names_`."""
        return places.in_order_of_columns(self._model, self._columns, self._require("result_").loadings)

    def plot(self, name: str = "scree") -> Plot:
        """Return the plot "scree", "loadings" or "scores", to show in a notebook or `save`."""
        from regression_api.plots import gallery

        again = self._require("_fit_again")
        return Plot(name, gallery.plot_of(name, again(scores=True)[0], again.args[0]))

    def plots(self) -> Plots:
        """Return every plot of these components, by name."""
        return Plots({name: self.plot(name) for name in ("scree", "loadings", "scores")})
