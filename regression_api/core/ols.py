"""Ordinary and weighted least squares, with their inference."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.dataset import Dataset
from regression_api.core.fitting import regions
from regression_api.core.fitting.covariance import ErrorModel, SeType
from regression_api.core.fitting.fit import Fit, summarise
from regression_api.core.fitting.inference import Inference, OlsTable
from regression_api.core.fitting.setup import Extras, Setup
from regression_api.core.folds import Split
from regression_api.core.options import Intercept, Option, checked
from regression_api.core.pipeline import named_features
from regression_api.core.solvers.ridge import OlsMethod
from regression_api.core.tuning.driver import assess
from statbook_kit.arrays import LARGEST_COUNT, Floats, Indices
from statbook_kit.errors import InputError, Remedy, numbers_in, quote, refuse_given, require
from statbook_kit.notes import Note

_WIDEST_WEIGHTS = 1e100
_STRETCHES, _ROWS_IN_A_STRETCH = 5, 4

CLUSTER_COLUMN = Option("The column that holds each row's cluster, in place of `clusters`.")
WEIGHT_COLUMN = Option("The column that holds each row's weight, in place of `row_weights`.")


@dataclass(kw_only=True, eq=False)
class OlsOptions:
    se_type: Annotated[
        SeType,
        Option(
            "The kind of standard errors. `hc1` and `hc3` allow for heteroskedasticity, `hac` for autocorrelation up "
            "to `lags` too, and `cluster` for any correlation within a cluster."
        ),
    ] = "classical"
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


def fit(
    data: Dataset,
    *,
    clusters: ArrayLike | None = None,
    row_weights: ArrayLike | None = None,
    cv: Split | None = None,
    held_out: bool = False,
    uncertainty: bool = False,
    **options: Any,
) -> OlsFit:
    """Fit least squares, with a table of inference for each response.

    `clusters` and `row_weights` have an entry for each row sent. `OlsOptions` describes the other options, and
    `Extras` the rest.
    """
    extras = Extras(cv=cv, held_out=held_out, uncertainty=uncertainty)
    return fit_with(data, OlsOptions(**options), extras, clusters, row_weights)


@np.errstate(all="ignore")
def fit_with(
    data: Dataset,
    options: OlsOptions,
    extras: Extras,
    clusters: ArrayLike | None = None,
    row_weights: ArrayLike | None = None,
) -> OlsFit:
    options = checked(OlsOptions, options)
    errors, weights = _error_model(data, options.se_type, options.lags, clusters), _weights(data, row_weights)
    mean_weight = 1.0 if weights is None else float(weights.mean())
    relative = None if weights is None else weights / mean_weight
    setup = Setup(data, extras, intercept=options.intercept, weights=relative)
    tested, common = _tested(setup, options.joint_test), fit_to(setup)
    inference = Inference(setup, common, setup.design.precise_spectrum, errors, tested, mean_weight)
    tables, notes = zip(*(inference.table(target, options.level) for target in range(setup.design.q)), strict=True)
    common.notes.extend(dict.fromkeys(note for some in notes for note in some))
    common.notes.extend(_notes_on_lags(data) if errors.lags else ())
    return OlsFit(**vars(common), tables=list(tables))


def fit_to(setup: Setup) -> Fit:
    """Return the estimates, without their inference."""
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


def _error_model(data: Dataset, se_type: SeType, lags: int | None, clusters: ArrayLike | None) -> ErrorModel:
    if se_type != "classical":
        data.require_rows(f"se_type {se_type}", "se_type")
    if se_type != "hac":
        _refuse_unless("hac", lags=lags)
    elif lags is None or lags >= data.sample.n:
        usual = math.ceil(0.75 * data.sample.n ** (1 / 3)) - 1
        cause = "Newey and West's errors (se_type hac) need a number of lags"
        cause += "" if lags is None else f" that is less than the {data.sample.n} rows, and lags is {lags}"
        detail = f"{cause}. Stock and Watson's rule, 0.75·n^(1/3) − 1 rounded up, gives {usual}."
        raise InputError(detail, "lags", remedies=[Remedy(f"Set lags to {usual}", {"lags": usual})])
    if se_type != "cluster":
        _refuse_unless("cluster", clusters=clusters, cluster_column=data.clusters)
        return ErrorModel(se_type, lags or 0)
    if clusters is not None:
        refuse_given("when clusters is given", cluster_column=data.clusters)
    if (labels := data.clusters if clusters is None else data.of_rows_in_use(clusters, "clusters")) is None:
        detail = "For clustered errors, choose the column that holds the clusters (cluster_column), or send clusters."
        raise InputError(detail, "clusters")
    cluster_of_row = np.unique(labels, return_inverse=True)[1]
    if not cluster_of_row.any():
        detail = "All rows are in one cluster, and clustered errors need at least 2."
        raise InputError(detail, "clusters", code="too_few_rows")
    return ErrorModel(se_type, cluster_of_row=cluster_of_row)


def _notes_on_lags(data: Dataset) -> list[Note]:
    """Lags count rows, so they are lags in time only if each row has a date of its own, and the dates are in order."""
    n = data.sample.n
    # A few stretches of rows show the order. Reading every date could take as long as the fit.
    probed = np.unique((np.arange(_STRETCHES)[:, None] * n // _STRETCHES + np.arange(_ROWS_IN_A_STRETCH)) % n)
    if data.source is None or (dates := data.source.dates(data.row_numbers[probed])) is None:
        return []
    column = quote(dates.column)
    if 2 * (dates.ranks.max() + 1) <= len(dates.ranks):
        cause = f"many rows share each date in {column}"
        advice = "For a panel, cluster the errors by unit or by date (se_type cluster)."
    elif not dates.in_order:
        cause, advice = f"the rows do not run in the order of the dates in {column}", "Sort them by date."
    else:
        return []
    message = f"The hac errors take neighbouring rows to be one period apart, but {cause}, so they may be too small."
    return [Note("not_in_time_order", f"{message} {advice}")]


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
