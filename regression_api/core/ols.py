"""Ordinary least squares with its inference."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core_kit.errors import InputError, quote, refuse_given, require
from core_kit.names import check_distinct
from regression_api.core.algebra.dependence import require_independent
from regression_api.core.algebra.design import FullDesign
from regression_api.core.algebra.numerics import Floats, Indices, length_of
from regression_api.core.dataset import Dataset, Note
from regression_api.core.fit import Fit, summarise
from regression_api.core.solvers import least_squares
from regression_api.core.solvers.inference import Inference, SeType
from tables_api.core.distributions import critical_value, p_value


@dataclass(frozen=True)
class JointTest:
    features: list[str]
    f: float
    p_value: float
    p_value_large_sample: float


@dataclass(frozen=True)
class OlsTable:
    """One response's inference. What does not exist is NaN."""

    terms: list[str]
    estimates: Floats
    std_errors: Floats
    t_values: Floats
    p_values: Floats
    ci_lower: Floats
    ci_upper: Floats
    residual_sd: float
    adjusted_r_squared: float
    fpe: float
    joint_test: JointTest


@dataclass(frozen=True)
class OlsFit(Fit):
    tables: list[OlsTable]


def fit(
    data: Dataset,
    *,
    intercept: bool = True,
    se_type: SeType = "classical",
    lags: int | None = None,
    joint_test: Sequence[str] | None = None,
) -> OlsFit:
    design = FullDesign(data, intercept=intercept)
    _check_errors(design, se_type, lags)
    tested, spectrum = _tested(design, joint_test), design.stable_spectrum
    require_independent(design, spectrum, "Leave out one of each dependent set, or use ridge, PCR or PLS.")
    common = summarise(design, "ols", least_squares.solve(design, spectrum))
    inference = Inference(design, spectrum, se_type, lags or 0)
    tables = [_table(design, common, inference, target, tested) for target in range(design.q)]
    return OlsFit(**vars(common), tables=tables)


def _check_errors(design: FullDesign, se_type: SeType, lags: int | None) -> None:
    if se_type != "hac":
        refuse_given("unless se_type is hac", lags=lags)
    elif lags is None:
        raise InputError("se_type hac needs lags. A common choice is 0.75·n^(1/3), less 1.", "lags")
    else:
        require(0 <= lags < design.n, lags, "lags", f"it must be less than the {design.n} rows")
    if se_type != "classical":
        design.data.require_rows(f"se_type {se_type}", "se_type")


def _tested(design: FullDesign, names: Sequence[str] | None) -> Indices:
    if names is None:
        return np.arange(design.p)
    check_distinct(names, "joint_test")
    column_of = {name: [column] for column, name in enumerate(design.kept_names)}
    for category in design.data.categories:
        if category.feature_names:
            column_of[category.column] = [column_of[name][0] for name in category.feature_names]
    for position, name in enumerate(names):
        if name not in column_of:
            cause = (
                "is constant, so it has no slope to test" if name in design.data.feature_names else "is not a feature"
            )
            raise InputError(f"{quote(name)} {cause}. Name only features that vary.", "joint_test", position)
    return np.unique(np.concatenate([column_of[name] for name in names]))


def _table(design: FullDesign, common: Fit, inference: Inference, target: int, tested: Indices) -> OlsTable:
    n, k, model = design.n, design.p + design.intercept, common.model
    df, name = n - k, quote(model.target_names[target])
    estimates = np.concatenate([model.intercepts[target : target + design.intercept], model.coefficients[target]])
    errors, t, p = np.full((3, len(estimates)), np.nan)
    margin = residual_sd = adjusted = wald = math.nan
    if df:
        estimated = np.concatenate([np.arange(design.intercept), design.kept + design.intercept])
        errors[estimated], wald = inference.errors_and_wald(target, common.residuals[:, target], tested)
        margin = critical_value("t", 0.05, df=df).value
        residual_sd = common.rmse[target] * math.sqrt(n / df)
        adjusted = 1 - (1 - common.r_squared[target]) * design.divisor / df
    if not df or _fits_exactly(design, common, target):
        wald = math.nan
        common.notes.append(Note("perfect_fit", f"{name} is fitted exactly, so there are no t, F or p-values."))
    else:
        at = errors > 0
        t[at] = estimates[at] / errors[at]
        p[at] = p_value("t", t[at], df=df).p
        if math.isnan(wald):
            common.notes.append(Note("no_joint_test", f"For {name}, the tested slopes' robust covariance is singular."))
    f = wald / len(tested)
    p_values = (math.nan if math.isnan(f) else p_value("f", f, df1=len(tested), df2=df2).p for df2 in (df, math.inf))
    return OlsTable(
        terms=["intercept"] * design.intercept + model.feature_names,
        estimates=estimates,
        std_errors=errors,
        t_values=t,
        p_values=p,
        ci_lower=estimates - margin * errors,
        ci_upper=estimates + margin * errors,
        residual_sd=residual_sd,
        adjusted_r_squared=adjusted,
        fpe=fpe if 1e-307 < (fpe := np.square(residual_sd) * (n + k) / n) < math.inf or not residual_sd else math.nan,
        joint_test=JointTest([design.kept_names[column] for column in tested], f, *p_values),
    )


def _fits_exactly(design: FullDesign, common: Fit, target: int) -> bool:
    """Whether the residuals are no more than the rounding of y and of the features."""
    p = design.p
    weights = np.append(common.standardized_coefficients[target, design.kept], 1)
    rounding = length_of(weights * design.noise[np.r_[:p, p + target]]) / 4
    return common.rmse[target] * math.sqrt(design.n) / design.scale[p + target] <= rounding
