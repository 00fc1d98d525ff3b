"""Least squares' table of estimates, tests and intervals, with notes on whatever is missing from it."""

import math
from dataclasses import dataclass
from itertools import compress

import numpy as np

from regression_api.core.algebra.numerics import length_of
from regression_api.core.algebra.spectrum import Spectrum
from regression_api.core.dataset import place_of
from regression_api.core.fitting import time_series
from regression_api.core.fitting.covariance import Covariance, ErrorModel
from regression_api.core.fitting.fit import Fit, weighted
from regression_api.core.fitting.setup import Setup
from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import quote, quote_all
from statbook_kit.notes import Note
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
    durbin_watson: float
    adjusted_r_squared: float
    within_r_squared: float | None
    fpe: float
    joint_test: JointTest


class Inference:
    """Works out each response's table.

    `tested` are the design's features in the joint test. `mean_weight` is the mean of the weights as they were given.
    """

    def __init__(
        self, setup: Setup, fit: Fit, spectrum: Spectrum, errors: ErrorModel, tested: Indices, mean_weight: float
    ) -> None:
        design = setup.design
        self._setup, self._fit, self._tested, self._mean_weight = setup, fit, tested, mean_weight
        self.whole_fit = errors.within.restored(fit) if errors.within else fit
        self._residuals = weighted(setup, fit.residuals)
        self._residual_df, self._within = errors.residual_df(design), errors.within
        self._covariance = Covariance(design, spectrum, errors, tested) if self._residual_df else None
        self._se_type, self._pairs = errors.se_type, time_series.successive_rows(setup.data)

    def table(self, target: int, level: float) -> tuple[OlsTable, list[Note]]:
        design, fit, model = self._setup.design, self._fit, self._fit.model
        n, k, df = design.n, design.n - self._residual_df, self._covariance.df if self._covariance else 0
        estimates = np.concatenate([model.intercepts[target : target + design.intercept], model.coefficients[target]])
        errors, t, p = np.full((3, len(estimates)), np.nan)
        margin = residual_sd = adjusted = wald = durbin_watson = math.nan
        if self._covariance:
            estimated = np.concatenate([np.arange(design.intercept), design.kept + design.intercept])
            errors[estimated], wald = self._covariance.errors_and_wald(target, self._residuals[:, target])
            margin = critical_value("t", 1 - level, df=df).value
            residual_sd = fit.rmse[target] * math.sqrt(self._mean_weight * n / self._residual_df)
            total_df = n - 1 if self._within else design.divisor
            adjusted = 1 - (1 - self.whole_fit.r_squared[target]) * total_df / self._residual_df

        name = quote(model.target_names[target])
        if not df or self._fits_exactly(target):
            wald = math.nan
            notes = [Note("perfect_fit", f"{name} is fitted exactly, so there are no t, F or p-values.")]
        else:
            if (known := errors > 0).any():
                t[known] = estimates[known] / errors[known]
                p[known] = p_value("t", t[known], df=df).p
            durbin_watson = time_series.durbin_watson(residuals := self._residuals[:, target], self._pairs)
            notes = self._notes_on_gaps(name, errors[estimated], wald)
            if self._se_type not in ("hac", "cluster"):
                notes += time_series.notes_on_correlation(self._setup, target, residuals, self._pairs)

        fpe = np.square(residual_sd) * (n + k) / n
        table = OlsTable(
            terms=["intercept"] * design.intercept + model.feature_names,
            estimates=estimates,
            std_errors=errors,
            t_values=t,
            p_values=p,
            ci_lower=estimates - margin * errors,
            ci_upper=estimates + margin * errors,
            residual_sd=residual_sd,
            durbin_watson=durbin_watson,
            adjusted_r_squared=adjusted,
            within_r_squared=fit.r_squared[target] if self._within else None,
            fpe=fpe if 1e-307 < fpe < math.inf or not residual_sd else math.nan,
            joint_test=self._joint_test(wald, df),
        )
        return table, notes

    def _joint_test(self, wald: float, df: int) -> JointTest:
        count = len(self._tested)
        f = wald / count if count else math.nan
        p_values = (math.nan if math.isnan(f) else p_value("f", f, df1=count, df2=df2).p for df2 in (df, math.inf))
        return JointTest([self._setup.kept_names[column] for column in self._tested.tolist()], f, *p_values)

    def _notes_on_gaps(self, target_name: str, errors: Floats, wald: float) -> list[Note]:
        covariance, notes = self._covariance, list[Note]()
        # Whatever lacks an error is NaN in `errors`, so a table without gaps needs no notes.
        if not (covariance and self._se_type != "classical" and math.isnan(wald + errors.sum())):
            return notes
        terms = ["intercept"] * self._setup.design.intercept + self._setup.kept_names
        if covariance.rests_on_one_row.any():
            data = self._setup.data
            rows = data.row_numbers[covariance.rows_of_leverage_one[:5]].tolist()
            places = ", ".join(place_of(row, data.source) for row in rows)
            message = (
                f"These have no robust error: {quote_all(compress(terms, covariance.rests_on_one_row))}. They rest on "
                f"a row with leverage 1, such as the only row of a level: {places}. "
                "Merge that level with another, or leave the row out."
            )
            notes.append(Note("leverage_one", message))
        if (in_one_cluster := covariance.rests_on_one_cluster & ~covariance.rests_on_one_row).any():
            message = (
                f"These have no clustered error: {quote_all(compress(terms, in_one_cluster), 5)}. Each rests on a "
                "single cluster, as a cluster's own dummy variable does, and errors are measured across clusters."
            )
            notes.append(Note("single_cluster", message))
        if (vanished := np.isnan(errors) & ~covariance.rests_on_one_row & ~in_one_cluster).any():
            cause = f"For {target_name}, these have no robust error, because the residuals behind them cancel"
            notes.append(Note("no_robust_error", f"{cause}: {quote_all(compress(terms, vanished))}."))
        if math.isnan(wald) and len(self._tested):
            cause = "the tested slopes' robust covariance is singular"
            if np.isnan(errors[self._tested + self._setup.design.intercept]).any():
                cause = "some of the tested slopes have no error"
            advice = "Name fewer features in joint_test."
            notes.append(Note("no_joint_test", f"For {target_name} there is no joint test, because {cause}. {advice}"))
        return notes

    def _fits_exactly(self, target: int) -> bool:
        """Say whether the residuals are no more than the rounding of y and of the features."""
        design = self._setup.design
        of_features = self._fit.standardized_coefficients[target, design.kept] * design.features.noise
        rounding = math.hypot(length_of(of_features), design.targets.noise[target]) / 4
        return self._fit.rmse[target] * math.sqrt(design.n) / design.targets.scale[target] <= rounding
