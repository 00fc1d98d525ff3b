"""Least squares over HTTP."""

from typing import Annotated

from regression_api import intake, responses
from regression_api.core import ols
from regression_api.schemas.examples import CSV, example
from regression_api.schemas.fits import EACH_FIT, FitResult, TargetFit
from regression_api.schemas.requests import PlainFitRequest
from statbook_kit.errors import InputError, Remedy
from statbook_kit.http.arrays import Integers, Vector, VectorWithNulls
from statbook_kit.http.operation import CurrentLimits, operations
from statbook_kit.http.schemas import Name, Names, Schema

router = operations("/v1/regression", "regression")


class OlsRequest(PlainFitRequest, ols.OlsOptions):
    """Send the data in exactly one form: a matrix, a table or moments."""

    model_config = example(csv=CSV, targets=["sales"], se_type="hc1")

    standardize: bool = True
    """This is accepted as it is for the other methods, but least squares does not depend on it."""
    joint_test: Names | None = None
    absorb: Annotated[Names | None, ols.ABSORB] = None
    clusters: Integers | None = None
    """The cluster of each row sent, for clustered errors."""
    cluster_column: Annotated[Name | None, ols.CLUSTER_COLUMN] = None
    row_weights: Vector | None = None
    """A positive weight for each row sent, which gives weighted least squares."""
    weight_column: Annotated[Name | None, ols.WEIGHT_COLUMN] = None


class JointHypothesis(Schema):
    """The test that several slopes are all 0. Its figures are null if a warning says that there is no such test."""

    features: list[str]
    """The features that were tested."""
    f: float | None
    """The F statistic, under the chosen `se_type`."""
    p_value: float | None
    """The p-value on F(q, df), for q features and the degrees of freedom of the t tests."""
    p_value_large_sample: float | None
    """The p-value on F(q, ∞)."""


class OlsTargetFit(TargetFit):
    """One response's estimates. Where a figure of inference is null, a warning says why."""

    terms: list[str]
    """The intercept, unless there is none or it is absorbed, and then the features."""
    estimates: Vector
    """The coefficient of each term."""
    std_errors: VectorWithNulls
    """The standard error of each estimate, of the chosen `se_type`."""
    t_values: VectorWithNulls
    """Each estimate over its standard error."""
    p_values: VectorWithNulls
    """The two-sided p-values, on t with n − k degrees of freedom, or with one fewer than there are clusters."""
    ci_lower: VectorWithNulls
    """The lower ends of the confidence intervals at `level`."""
    ci_upper: VectorWithNulls
    """The upper ends of the confidence intervals."""
    residual_sd: float | None
    """The residuals' standard deviation, √(RSS/(n − k)). It is null if n = k."""
    durbin_watson: float | None
    """The Durbin–Watson statistic of the residuals, in time order and within each entity. It is near 2 if they are
    uncorrelated. It is null for moments, for a perfect fit, and if the dates are in doubt."""
    adjusted_r_squared: float | None
    """R², adjusted for the number of coefficients. It is null if n = k."""
    within_r_squared: float | None = None
    """The share that the features explain of what the absorbed effects leave. It is present with `absorb`."""
    fpe: float | None
    """The final prediction error, RSS/n·(n + k)/(n − k). It is null if n = k, or if it is beyond a double."""
    joint_test: JointHypothesis
    """The test that the slopes in the request's `joint_test`, or else all slopes, are 0."""


class OlsResult(FitResult):
    """A least-squares fit."""

    fits: Annotated[list[OlsTargetFit], EACH_FIT]


@router.post("/ols")
def fit_ols(body: OlsRequest, limits: CurrentLimits) -> OlsResult:
    """Fit least squares.

    The answer has standard errors, tests and intervals, which may be robust or clustered.
    """
    roles = {"absorb": body.absorb, "cluster_column": body.cluster_column, "weight_column": body.weight_column}
    data = intake.transformed(body, limits, for_least_squares=True, **roles)
    options, include = intake.keywords(body, ols.OlsOptions), body.include or ()
    try:
        fit = ols.fit(data, clusters=body.clusters, row_weights=body.row_weights, **options)
    except InputError as refusal:
        if refusal.where == ("include",):  # the core sees only flags, so it can't say what else the list holds
            rest = [each for each in include if each not in ("held_out", "uncertainty")]
            refusal.remedies.append(Remedy("Fit without held-out figures or intervals", {"include": rest or None}))
        raise
    tables = [
        responses.with_nulls(vars(table)) | {"joint_test": responses.with_nulls(vars(table.joint_test))}
        for table in fit.tables
    ]
    each = zip(responses.of_targets(fit, include), tables, strict=True)
    fits = [OlsTargetFit(**shared, **table) for shared, table in each]
    return OlsResult(**responses.of_fit(fit, data, include), fits=fits)
