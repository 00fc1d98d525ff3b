"""The five methods, with their own options."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from numpy.typing import ArrayLike

from regression_api.core import lasso, ols, pcr, pls, ridge
from regression_api.core.dataset import default_names
from regression_api.core.fitting.covariance import SeType
from regression_api.core.model import Model
from regression_api.core.tuning.penalties import Convention
from regression_api.core.tuning.rules import Rule
from statbook.estimators.base import Estimator
from statbook.estimators.training import labels
from statbook_kit.errors import InputError, quote

_INFERENCE = {
    "std_error": "std_errors",
    "t_value": "t_values",
    "p_value": "p_values",
    "ci_lower": "ci_lower",
    "ci_upper": "ci_upper",
}


@dataclass(repr=False, eq=False)
class _Penalised(Estimator):
    penalty: float | None = None
    _: KW_ONLY
    penalties: ArrayLike | None = None
    penalty_convention: Convention = "textbook"
    standardize: bool = True

    _for_plots = ("trace",)

    @property
    def penalty_(self) -> float | None:
        """The penalty that was used, as the textbook's λ."""
        return self._model.penalty


@dataclass(repr=False, eq=False)
class _OnComponents(Estimator):
    components: int | None = None
    _: KW_ONLY
    max_components: int | None = None
    standardize: bool = True

    _for_plots = ("scores", "distances")

    @property
    def components_(self) -> int | None:
        """How many components were used."""
        return self._model.components


@dataclass(kw_only=True, repr=False, eq=False)
class Ridge(_Penalised):
    """Ridge regression: minimise RSS + penalty·‖b‖² on the standardised features.

    penalty: by default it is chosen, and is then in `penalty_`.
    penalties: the grid to choose from. By default, 100 from near least squares to near the mean.
    penalty_convention: whose scale those two are on: "textbook", "correlation", "mass", "glmnet", or "sklearn",
        which is `alpha` after a StandardScaler. `penalty_` is always the textbook's.
    select: "min" (the default) or "one_se" by cross-validation; "gcv"; "vif", the least penalty that brings every VIF
        down to `max_vif` (10); or "sse_ratio", the largest that keeps SSE within `max_sse_ratio` (1.1) of OLS's.
    standardize: divide each centred feature by its standard deviation. Coefficients stay in the data's units.
    intercept: if false, there is none, and nothing is centred.
    """

    select: ridge.RidgeRule | None = None
    max_vif: float | None = None
    max_sse_ratio: float | None = None
    intercept: bool = True

    _method = ridge.fit


@dataclass(kw_only=True, repr=False, eq=False)
class Lasso(_Penalised):
    """The lasso: minimise RSS + penalty·‖b‖₁ on the standardised features.

    penalty: by default it is chosen, and is then in `penalty_`. Several responses each get their own, in
        `result_.target_penalties`, and `penalty_` is the first.
    penalties: the grid to choose from. By default, 100 from near least squares to the mean.
    penalty_convention: whose scale those two are on: "textbook", "glmnet", or "sklearn", which is `alpha` after a
        StandardScaler. `penalty_` is always the textbook's.
    select: "min" (the default), or "one_se", the largest penalty within one standard error of it.
    standardize: divide each centred feature by its standard deviation. Coefficients stay in the data's units.
    """

    select: Rule | None = None

    _method = lasso.fit


@dataclass(kw_only=True, repr=False, eq=False)
class PCR(_OnComponents):
    """Principal components regression: least squares on the features' leading components.

    components: how many. By default they are chosen, and the number is then in `components_`.
    max_components: the most to try. By default, all.
    select: "min" (the default) or "one_se" by cross-validation; or "variance", the fewest that explain
        `min_variance` (0.85) of the features.
    standardize: divide each centred feature by its standard deviation. Spectra usually do better without.
    """

    select: pcr.PcrRule | None = None
    min_variance: float | None = None

    _method = pcr.fit


@dataclass(kw_only=True, repr=False, eq=False)
class PLS(_OnComponents):
    """Partial least squares: regression on the directions of X that covary most with y.

    components: how many. By default they are chosen, and the number is then in `components_`.
    max_components: the most to try. By default 20, doubled while the best is the last.
    select: "min" (the default), or "one_se", the fewest components within one standard error of it.
    standardize: divide each centred column by its standard deviation. Spectra usually do better without.
    """

    select: Rule | None = None

    _method = pls.fit


@dataclass(kw_only=True, repr=False, eq=False)
class OLS(Estimator):
    """Least squares, with standard errors, tests and intervals in `coef_table()`. It refuses dependent features.

    se_type: "classical"; "hc1" or "hc3", which allow for heteroskedasticity; "hac", which allows for autocorrelation
        up to `lags` too; or "cluster", which allows for any correlation within a cluster.
    cluster_column, weight_column: columns of X that hold what `fit` otherwise takes as `clusters` and `row_weights`.
    level: of the coefficients' intervals.
    joint_test: the features whose slopes are tested to be all 0, in `result_.tables[0].joint_test`. By default, all.
    intercept: if false, there is none.
    """

    se_type: SeType = "classical"
    lags: int | None = None
    cluster_column: str | None = None
    weight_column: str | None = None
    level: float = 0.95
    joint_test: Sequence[str] | None = None
    intercept: bool = True

    _method = ols.fit

    def fit(self, X: Any, y: Any, groups: Any = None, *, clusters: Any = None, row_weights: Any = None) -> Self:  # noqa: N803
        """As for the other methods, and:

        clusters: each row's cluster, for se_type "cluster".
        row_weights: each row's precision, above 0, as in R's `lm`. They are not scikit-learn's `sample_weight`,
            which counts repeats of a row and would give other standard errors.
        """
        return self._fit(X, y, groups, clusters=labels(clusters, "clusters"), row_weights=row_weights)

    def _coefficients(self, target: int) -> dict[str, Any]:
        columns, result = super()._coefficients(target), getattr(self, "result_", None)
        if not isinstance(result, ols.OlsFit):
            return columns
        table = result.tables[target]
        terms = {name: values[-len(table.terms) :] for name, values in columns.items()}  # there may be no intercept
        return terms | {column: getattr(table, field) for column, field in _INFERENCE.items()}


_CLASSES: dict[str, type[Estimator]] = {"ols": OLS, "ridge": Ridge, "lasso": Lasso, "pcr": PCR, "pls": PLS}


def from_json(model: str | bytes | Mapping[str, Any]) -> Estimator:
    """A fitted estimator from `to_json()`, or from the `model` in the service's answer, as text or as a dict.

    It predicts as the service does. Its options are the defaults, since a model holds only what predicting needs.
    """
    from pydantic import ValidationError

    from regression_api.schemas.model import Model as StoredModel
    from regression_api.stored_model import from_stored

    try:
        found = from_stored(StoredModel.model_validate(json.loads(model) if isinstance(model, str | bytes) else model))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, ('model', *first['loc'])))}: {first['msg']}.", "model") from None
    except (json.JSONDecodeError, UnicodeError) as error:
        raise InputError(f"model must be JSON text, not a file's name, or a dict. {error}.", "model") from None
    columns = _columns_of(found)
    return holding(found, columns, is_named=columns != default_names("x", len(columns)))


def holding(model: Model, columns: list[str], is_named: bool, **options: Any) -> Estimator:
    """An estimator of the model's method, as if it had been fitted to those columns with those options."""
    if model.method == "mean":
        estimator: Estimator = PLS(0)
    elif model.method in _CLASSES:
        estimator = _CLASSES[model.method]()
    else:
        raise InputError(f"The model's method is {quote(model.method)}, which is not known here.", "model", "method")
    estimator.set_params(**{name: options[name] for name in options.keys() & estimator.get_params().keys()})
    estimator._adopt(model, columns, is_named)
    return estimator


def _columns_of(model: Model) -> list[str]:
    """Those that it was fitted to, with each category in the place of its dummy variables."""
    source = {name: category.column for category in model.categories for name in category.feature_names}
    columns = [source.get(name, name) for name in model.input_names]
    return list(dict.fromkeys(columns + [category.column for category in model.categories]))
