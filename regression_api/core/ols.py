"""Ordinary and weighted least squares, with their inference."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.dataset import Dataset
from regression_api.core.fitting import regions
from regression_api.core.fitting.covariance import ErrorModel, SeType
from regression_api.core.fitting.fit import Fit, on_safe_folds, summarise
from regression_api.core.fitting.inference import Inference, OlsTable
from regression_api.core.fitting.setup import Extras, Setup, options_and_extras
from regression_api.core.fitting.time_series import periods_for_lags
from regression_api.core.fitting.within import Within
from regression_api.core.options import Intercept, Option
from regression_api.core.solvers.ridge import OlsMethod
from regression_api.core.transforms.pipeline import named_features
from regression_api.core.tuning.driver import assess
from statbook_kit.arrays import LARGEST_COUNT, Floats, Indices
from statbook_kit.errors import InputError, Remedy, numbers_in, quote, refuse_given, require
from statbook_kit.notes import Note, distinct
from statbook_kit.times import ranks_of

_WIDEST_WEIGHTS = 1e100

CLUSTER_COLUMN = Option("The column that holds each row's cluster, in place of `clusters`.")
ABSORB = Option("One or two columns, such as a panel's entity and time, whose fixed effects are taken out exactly.")
WEIGHT_COLUMN = Option("The column that holds each row's weight, in place of `row_weights`.")


@dataclass(kw_only=True, eq=False)
class OlsOptions:
    se_type: Annotated[
        SeType | None,
        Option(
            "The kind of standard errors. `hc1` and `hc3` allow for heteroskedasticity, `hac` for autocorrelation up "
            "to `lags` too, and `cluster` for any correlation within a cluster. It is `cluster` if clusters are given, "
            "and otherwise `classical`, by default."
        ),
    ] = None
    lags: Annotated[
        int | None,
        Option(
            "The longest lag that `hac` allows for. Lag j has the weight 1 − j/(lags + 1).", least=0, most=LARGEST_COUNT
        ),
    ] = None
    level: Annotated[float, Option("The level of the coefficients' confidence intervals.", above=0, below=1)] = 0.95
    joint_test: Annotated[
        Sequence[str] | None,
        Option("The features, or categorical columns, whose slopes are tested to be all 0. By default, all are."),
    ] = None
    intercept: Intercept = True


@dataclass(frozen=True, repr=False)
class OlsFit(Fit):
    tables: list[OlsTable]


@np.errstate(all="ignore")
def fit(
    data: Dataset, *, clusters: ArrayLike | None = None, row_weights: ArrayLike | None = None, **keywords: Any
) -> OlsFit:
    """Fit least squares, with a table of inference for each response.

    `clusters` and `row_weights` have an entry for each row sent. `OlsOptions` describes the other options, and
    `Extras` the rest.
    """
    options, extras = options_and_extras(OlsOptions, **keywords)
    se_type = options.se_type or ("classical" if clusters is None and data.clusters is None else "cluster")
    if data.absorbed or not data.feature_names:
        _refuse_what_cannot_serve(data, se_type, options, extras)
    (errors, notes), weights = _error_model(data, se_type, options.lags, clusters), _weights(data, row_weights)
    mean_weight = 1.0 if weights is None else float(weights.mean())
    relative = None if weights is None else weights / mean_weight
    if within := Within(data, relative) if data.absorbed else None:
        data, errors = within.data, replace(errors, within=within)
    setup = Setup(data, extras, intercept=options.intercept and not within, weights=relative)
    tested, common = _tested(setup, options.joint_test), on_safe_folds(setup, estimate)
    inference = Inference(setup, common, setup.design.precise_spectrum, errors, tested, mean_weight)
    tables, of_tables = zip(*(inference.table(target, options.level) for target in range(setup.design.q)), strict=True)
    if data.times and (doubt := data.times.doubt):
        notes.append(Note("doubtful_dates", f"{doubt} There is no Durbin–Watson statistic.", doubt.remedies))
    common.notes.extend(distinct(chain(*of_tables, notes)))
    return OlsFit(**vars(inference.whole_fit), tables=list(tables))


def estimate(setup: Setup) -> Fit:
    """Fit on the setup's folds, without the inference."""
    design, spectrum = setup.design, setup.design.precise_spectrum
    advice = (
        f"{'Leave out one of each dependent set' if design.tall else 'Use fewer features'}, or use ridge, PCR or PLS."
    )
    setup.require_independent(spectrum, advice)
    held_out = assess(setup.validator_if_asked, OlsMethod(np.zeros(1))).held_out
    common = summarise(setup, setup.least_squares(spectrum), held_out, [], method="ols")
    if not setup.extras.uncertainty:
        return common
    if not (df := design.divisor - design.p):
        cause = f"{design.n} rows and as many coefficients leave no residuals to set an interval by."
        raise InputError(f"{cause} Send more rows, or use ridge.", "include", code="too_few_rows")
    found = regions.calibrate(setup, regions.principal_region)
    return regions.with_uncertainty(common, setup, [found], design.p, common.rmse * math.sqrt(design.n / df))


def _refuse_what_cannot_serve(data: Dataset, se_type: SeType, options: OlsOptions, extras: Extras) -> None:
    """Refuse the options that don't go with absorbed effects, or with a table that has only targets."""
    if data.absorbed and not data.feature_names:
        raise InputError("There are no features beside the effects. Send a column to predict from.", code="no_features")
    reason = "when effects are absorbed" if data.absorbed else "when there are no features"
    if extras.cv is not None:
        remedy = Remedy("Fit without holding out rows", {"cv": None})
        raise InputError(
            f"Cross-validation (cv) does not apply {reason}.", "cv", code="not_applicable", remedies=[remedy]
        )
    if not options.intercept:
        detail, remedy = f"The intercept can't be left out {reason}.", Remedy("Keep it", {"intercept": True})
        raise InputError(detail, "intercept", code="not_applicable", remedies=[remedy])
    if data.absorbed and se_type in ("hc3", "hac"):
        remedy = Remedy("Use hc1 errors", {"se_type": "hc1", "lags": None})
        detail = f"Standard errors of the kind {se_type} do not apply {reason}. Use hc1 or clustered errors."
        raise InputError(detail, "se_type", code="not_applicable", remedies=[remedy])
    if asked := "held_out" if extras.held_out else "uncertainty" if extras.uncertainty else None:
        raise InputError(f"{asked} does not apply {reason}.", "include", code="not_applicable")


def _error_model(
    data: Dataset, se_type: SeType, lags: int | None, clusters: ArrayLike | None
) -> tuple[ErrorModel, list[Note]]:
    if se_type != "classical":
        data.require_rows(f"se_type {se_type}", "se_type")
    if se_type != "hac":
        _refuse_unless("hac", lags=lags)
    if se_type == "cluster":
        return ErrorModel(se_type, cluster_of_row=_clusters(data, clusters)), []
    _refuse_unless("cluster", clusters=clusters, cluster_column=data.clusters)
    periods, notes = periods_for_lags(data, lags) if se_type == "hac" else (None, [])
    if periods is not None and periods.max() + 1 < len(periods):
        return ErrorModel(se_type, lags or 0, cluster_of_row=_at_least_two(periods, "period")), notes
    return ErrorModel(se_type, lags or 0, time_order=None if periods is None else np.argsort(periods)), notes


def _clusters(data: Dataset, clusters: ArrayLike | None) -> Indices:
    if clusters is not None:
        refuse_given("when clusters is given", cluster_column=data.clusters)
    if (labels := data.clusters if clusters is None else data.of_rows_in_use(clusters, "clusters")) is None:
        detail = "For clustered errors, say which cluster each row is in, as by choosing a column."
        raise InputError(detail, "clusters")
    return _at_least_two(labels if clusters is None else ranks_of(labels), "cluster")


def _at_least_two(group_of_row: Indices, kind: str) -> Indices:
    if not group_of_row.any():
        detail = f"All rows are in one {kind}, and these errors need at least 2."
        raise InputError(detail, "se_type", code="too_few_rows")
    return group_of_row


def _refuse_unless(se_type: SeType, **options: object) -> None:
    """Refuse options that belong to another `se_type`. Either they or the `se_type` may be the mistake."""
    for name, value in options.items():
        if value is not None:
            detail = f"The option {name} does not apply unless se_type is {se_type}. Set that, or leave it out."
            use = Remedy(f"Use se_type {se_type}", {"se_type": se_type})
            raise InputError(
                detail, name, code="not_applicable", remedies=[use, Remedy(f"Leave out {name}", {name: None})]
            )


def _weights(data: Dataset, row_weights: ArrayLike | None) -> Floats | None:
    weights = data.weights
    if row_weights is not None:
        data.require_rows("row_weights", "row_weights")
        refuse_given("when row_weights is given", weight_column=weights)
        given = numbers_in(row_weights, "row_weights")
        require((given > 0) & (given <= 1e290), given, "row_weights", "a weight is above 0, and at most 1e290")
        weights = data.of_rows_in_use(given, "row_weights")
    if weights is not None and weights.max() > _WIDEST_WEIGHTS * weights.min():
        detail = "The weights differ by a factor of over 1e100. Leave out the lightest rows."
        raise InputError(detail, "row_weights", code="beyond_double")
    return weights


def _tested(setup: Setup, asked: Sequence[str] | None) -> Indices:
    if asked is None:
        return np.arange(setup.design.p)
    names = named_features(asked, setup.data.feature_names, setup.data.dummies, "joint_test")
    column_of = {name: column for column, name in enumerate(setup.kept_names)}
    if constant := [name for name in names if name not in column_of] or ([] if names else list(asked)):
        detail = f"{quote(constant[0])} is constant, so it has no slope to test. Name only features that vary."
        raise InputError(detail, "joint_test", code="unusable_column")
    require(bool(names), "empty", "joint_test", "it must name at least one feature")
    return np.sort([column_of[name] for name in names])
