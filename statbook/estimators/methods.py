"""An estimator for each method in the core's table. Its name is the method's, and it inherits the method's options."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

from regression_api.core import lasso, ols, pcr, pls, ridge
from statbook.estimators.regressor import Regressor
from statbook.estimators.training import labels

_INFERENCE = {
    "std_error": "std_errors",
    "t_value": "t_values",
    "p_value": "p_values",
    "ci_lower": "ci_lower",
    "ci_upper": "ci_upper",
}


class _Penalised(Regressor):
    @property
    def penalty_(self) -> float | None:
        """The penalty that was used, as the textbook's λ."""
        return self._model.penalty


class _OnComponents(Regressor):
    @property
    def components_(self) -> int | None:
        """How many components were used."""
        return self._model.components


@dataclass(kw_only=True, repr=False, eq=False)
class Ridge(_Penalised, ridge.RidgeOptions):
    """Ridge regression minimises RSS + penalty·‖b‖² on the standardised features. `penalty_` is the penalty used."""

    _options, _fit_dataset = ridge.RidgeOptions, ridge.fit


@dataclass(kw_only=True, repr=False, eq=False)
class Lasso(_Penalised, lasso.LassoOptions):
    """The lasso minimises RSS + penalty·‖b‖₁ on the standardised features. `penalty_` is the penalty used.

    Several responses each choose their own penalty. Those are in `result_.target_penalties`.
    """

    _options, _fit_dataset = lasso.LassoOptions, lasso.fit


@dataclass(kw_only=True, repr=False, eq=False)
class PCR(_OnComponents, pcr.PcrOptions):
    """Principal components regression is least squares on the features' first `components_` components."""

    _options, _fit_dataset = pcr.PcrOptions, pcr.fit


@dataclass(kw_only=True, repr=False, eq=False)
class PLS(_OnComponents, pls.PlsOptions):
    """Partial least squares regresses on the `components_` directions of X that covary most with y."""

    _options, _fit_dataset = pls.PlsOptions, pls.fit


@dataclass(kw_only=True, repr=False, eq=False)
class OLS(Regressor, ols.OlsOptions):
    """Least squares, with standard errors, tests and intervals in `coef_table()`. It refuses dependent features.

    The joint test is in `result_.tables[0].joint_test`.
    """

    absorb: Annotated[Sequence[str] | None, ols.ABSORB] = None
    cluster_column: Annotated[str | None, ols.CLUSTER_COLUMN] = None
    weight_column: Annotated[str | None, ols.WEIGHT_COLUMN] = None

    _options, _fit_dataset = ols.OlsOptions, ols.fit

    def fit(
        self,
        X: Any,  # noqa: N803
        y: Any,
        groups: Any = None,
        *,
        exclude_rows: Sequence[int] | None = None,
        clusters: Any = None,
        row_weights: Any = None,
    ) -> Self:
        """Fit as the other methods do. Two more arguments have an entry for each row.

        clusters: each row's cluster, for clustered errors.
        row_weights: each row's precision, above 0, as in R's `lm`. They are not scikit-learn's `sample_weight`,
            which counts repeats of a row and would give other standard errors.
        """
        roles = {"absorb": self.absorb, "cluster_column": self.cluster_column, "weight_column": self.weight_column}
        clusters = labels(clusters, "clusters")
        return self._fit(X, y, groups, exclude_rows, roles, clusters=clusters, row_weights=row_weights)

    def _coefficients(self, target: int) -> dict[str, Any]:
        columns, result = super()._coefficients(target), getattr(self, "result_", None)
        if not isinstance(result, ols.OlsFit):
            return columns
        table = result.tables[target]
        terms = {name: values[-len(table.terms) :] for name, values in columns.items()}  # there may be no intercept
        return terms | {column: getattr(table, field) for column, field in _INFERENCE.items()}


REGRESSORS: dict[str, type[Regressor]] = {each.__name__.lower(): each for each in (OLS, Ridge, Lasso, PCR, PLS)}
