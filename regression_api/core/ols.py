"""Ordinary and weighted least squares, with their inference."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.dataset import Dataset
from regression_api.core.fitting import regions
from regression_api.core.fitting.covariance import ErrorModel, SeType
from regression_api.core.fitting.fit import Fit, summarise
from regression_api.core.fitting.inference import Inference, OlsTable
from regression_api.core.fitting.setup import Setup
from regression_api.core.folds import Split
from regression_api.core.model import check_level
from regression_api.core.pipeline import named_features
from regression_api.core.solvers.ridge import OlsMethod
from regression_api.core.tuning.driver import assess
from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError, check_choice, checked_count, numbers_in, quote, refuse_given, require

_WIDEST_WEIGHTS = 1e100


@dataclass(frozen=True, repr=False)
class OlsFit(Fit):
    tables: list[OlsTable]


@np.errstate(all="ignore")
def fit(
    data: Dataset,
    *,
    intercept: bool = True,
    se_type: SeType = "classical",
    lags: int | None = None,
    clusters: ArrayLike | None = None,
    row_weights: ArrayLike | None = None,
    level: float = 0.95,
    joint_test: Sequence[str] | None = None,
    cv: Split | None = None,
    held_out: bool = False,
    uncertainty: bool = False,
) -> OlsFit:
    """Least squares, with a table of inference for each response.

    se_type: `classical`; `hc1` or `hc3`, which allow for heteroskedasticity; `hac`, which allows for autocorrelation
        up to `lags` too; or `cluster`, which allows for any correlation within `clusters`.
    clusters, row_weights: one for each row sent. Weights are positive, as in R's `lm`.
    level: of the coefficients' intervals.
    joint_test: the features, or categorical columns, whose slopes are tested to be all 0. By default, all.
    The other options are those of every method, which `Setup` describes.
    """
    check_level(level)
    errors, weights = _error_model(data, se_type, lags, clusters), _weights(data, row_weights)
    mean_weight = 1.0 if weights is None else float(weights.mean())
    relative = None if weights is None else weights / mean_weight
    setup = Setup(data, intercept=intercept, cv=cv, held_out=held_out, uncertainty=uncertainty, weights=relative)
    tested, common = _tested(setup, joint_test), fit_to(setup)
    inference = Inference(setup, common, setup.design.stable_spectrum, errors, tested, mean_weight)
    tables, notes = zip(*(inference.table(target, level) for target in range(setup.design.q)), strict=True)
    distinct_notes = dict.fromkeys(note for some in notes for note in some)
    return OlsFit(**vars(replace(common, notes=[*common.notes, *distinct_notes])), tables=list(tables))


def fit_to(setup: Setup) -> Fit:
    """The estimates, without their inference."""
    design, spectrum = setup.design, setup.design.stable_spectrum
    setup.require_independent(spectrum, "Leave out one of each dependent set, or use ridge, PCR or PLS.")
    held_out = assess(setup.validator_if_asked, OlsMethod(np.zeros(1))).held_out
    common = summarise(setup, setup.least_squares(spectrum), held_out, [], method="ols")
    if not setup.uncertainty:
        return common
    if not (df := design.divisor - design.p):
        cause = f"{design.n} rows and as many coefficients leave no residuals to set an interval by."
        raise InputError(f"{cause} Send more rows, or use ridge.", "include")
    found = regions.calibrate(setup, regions.principal_region)
    return regions.with_uncertainty(common, setup, [found], design.p, common.rmse * math.sqrt(design.n / df))


def _error_model(data: Dataset, se_type: SeType, lags: int | None, clusters: ArrayLike | None) -> ErrorModel:
    check_choice(se_type, SeType, "se_type")
    if se_type != "classical":
        data.require_rows(f"se_type {se_type}", "se_type")
    if se_type != "hac":
        refuse_given("unless se_type is hac", lags=lags)
    elif lags is None:
        raise InputError("se_type hac needs lags. A common choice is 0.75·n^(1/3), less 1.", "lags")
    else:
        lags = checked_count(lags, "lags")
        require(lags < data.sample.n, lags, "lags", f"it must be less than the {data.sample.n} rows")
    if se_type != "cluster":
        refuse_given("unless se_type is cluster", clusters=clusters, cluster_column=data.clusters)
        return ErrorModel(se_type, lags or 0)
    if (clusters is None) == (data.clusters is None):
        raise InputError("se_type cluster needs either clusters or cluster_column.", "clusters")
    labels = data.clusters if clusters is None else data.of_rows_in_use(clusters, "clusters")
    cluster_of_row = np.unique(np.asarray(labels), return_inverse=True)[1]
    if not cluster_of_row.any():
        raise InputError("All rows are in one cluster, and clustered errors need at least 2.", "clusters")
    return ErrorModel(se_type, cluster_of_row=cluster_of_row)


def _weights(data: Dataset, row_weights: ArrayLike | None) -> Floats | None:
    weights = data.weights
    if row_weights is not None:
        data.require_rows("row_weights", "row_weights")
        refuse_given("when row_weights is given", weight_column=weights)
        given = numbers_in(row_weights, "row_weights")
        require((given > 0) & (given <= 1e290), given, "row_weights", "a weight is above 0, and at most 1e290")
        weights = data.of_rows_in_use(given, "row_weights")
    if weights is not None and weights.max() > _WIDEST_WEIGHTS * weights.min():
        raise InputError("The weights differ by a factor of over 1e100. Leave out the lightest rows.", "row_weights")
    return weights


def _tested(setup: Setup, asked: Sequence[str] | None) -> Indices:
    if asked is None:
        return np.arange(setup.design.p)
    names = named_features(asked, setup.data.feature_names, setup.data.dummies, "joint_test")
    column_of = {name: column for column, name in enumerate(setup.kept_names)}
    if constant := [name for name in names if name not in column_of] or ([] if names else list(asked)):
        detail = f"{quote(constant[0])} is constant, so it has no slope to test. Name only features that vary."
        raise InputError(detail, "joint_test")
    require(bool(names), "empty", "joint_test", "it must name at least one feature")
    return np.sort([column_of[name] for name in names])
