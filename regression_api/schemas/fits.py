"""The responses of the five methods."""

from typing import Annotated

from pydantic import Field

from regression_api.core.tuning.trace import DropReason
from regression_api.schemas.diagnostics import DataResult, Pca, Plots, Rows
from regression_api.schemas.model import Model
from statbook_kit.http.arrays import Integers, Matrix, Vector, VectorWithNulls
from statbook_kit.http.schemas import Schema

Target = Annotated[str, Field(description="The response's name.")]


class TargetFit(Schema):
    """How well one response is fitted."""

    target: Target
    r_squared: float
    """The share of its variance explained; uncentred without an intercept."""
    rmse: float
    """√(RSS/n)."""
    standardized_coefficients: Vector
    """b·s_x/s_y for each feature."""
    cv_rmse: float | None = None
    """If cross-validation ran: the held-out root mean squared error, at the chosen setting."""
    outlying_rows: Integers | None = None
    """With it: up to 100 rows whose held-out error is over five robust standard deviations, the worst first."""
    held_out: VectorWithNulls | None = None
    """On request: each row's prediction from the fold that left it out. Null for a row that none did."""
    fitted: Vector | None = None
    """On request: one for each row used."""
    residuals: Vector | None = None
    """With `fitted`: observed minus fitted."""


class JointHypothesis(Schema):
    """The test that several slopes are all 0. Null where a warning says that there is none."""

    features: list[str]
    """The features tested."""
    f: float | None
    """The F statistic, under the chosen `se_type`."""
    p_value: float | None
    """On F(q, df), for q features and the t tests' df."""
    p_value_large_sample: float | None
    """On F(q, ∞)."""


class OlsTargetFit(TargetFit):
    """One response's estimates. Inference is null where a warning says why."""

    terms: list[str]
    """The intercept, if there is one, and then the features."""
    estimates: Vector
    """One for each term."""
    std_errors: VectorWithNulls
    """Of the chosen `se_type`."""
    t_values: VectorWithNulls
    """Estimate over standard error."""
    p_values: VectorWithNulls
    """Two-sided, on t with n − k degrees of freedom, or one less than the clusters."""
    ci_lower: VectorWithNulls
    """The lower ends of the intervals at `level`."""
    ci_upper: VectorWithNulls
    """Their upper ends."""
    residual_sd: float | None
    """√(RSS/(n − k)). Null if n = k."""
    durbin_watson: float | None
    """Of the residuals in row order: 2 if they are uncorrelated. Null for moments, and for a perfect fit."""
    adjusted_r_squared: float | None
    """Null if n = k."""
    fpe: float | None
    """The final prediction error, RSS/n·(n + k)/(n − k). Null if n = k, or beyond a double."""
    joint_test: JointHypothesis
    """By default, of all slopes."""


class LassoTargetFit(TargetFit):
    """How well one response is fitted, and at what penalty."""

    penalty: float
    """The textbook λ that this response got."""


class ComponentsTargetFit(TargetFit):
    """How well one response is fitted, and by which components."""

    explained_y: Vector
    """Each component's own share of its variance."""


class CvCurve(Schema):
    """One response's held-out error along the grid."""

    target: Target
    grid: Vector | None = None
    """Present if a tuned lasso gave this response a default grid of its own, which then replaces `cv.grid`."""
    mse: Vector
    """The mean of all held-out squared errors."""
    se: Vector
    """Its standard error, from the spread between folds."""
    rmsep: Vector
    """The square root of `mse`."""


class CvResult(Schema):
    """What cross-validation found."""

    grid: Vector
    """The penalties or numbers of components, simplest model first. For OLS, the one penalty 0."""
    curves: list[CvCurve]
    """One for each response."""
    fold_of_row: Integers | None = None
    """For each row used, the fold that holds it out, or −1 for none. Absent for moments."""


class FitResult(DataResult):
    model: Model
    """Store this, and send it to `/predict`."""
    cv: CvResult | None = None
    """Present if cross-validation ran."""
    rows: Rows = None
    plots: Plots = None


class OlsResult(FitResult):
    """A least-squares fit."""

    fits: list[OlsTargetFit]
    """One for each response."""


class EquivalentPenalties(Schema):
    """The same penalty on other tools' scales. Each is present where it exists."""

    correlation: float | None = None
    """He's k, added to the correlation matrix."""
    mass: float | None = None
    """`lambda` of R's `MASS::lm.ridge`."""
    sklearn: float | None = None
    """scikit-learn's `alpha`, after a `StandardScaler`."""
    glmnet: float | None = None
    """glmnet's `lambda`."""


class TraceCurve(Schema):
    """One response's coefficients along the grid."""

    target: Target
    standardized_coefficients: Matrix
    """One row for each penalty, one column for each feature."""


class DropAdvice(Schema):
    """Which of He's reasons to drop a feature its ridge trace shows."""

    feature: str
    """The feature's name."""
    reasons: list[DropReason]
    """Empty if there is no reason."""


class RidgeTraceCurve(TraceCurve):
    """One response's ridge trace."""

    gcv: VectorWithNulls
    """n·RSS/(n − 1 − effective_df)² for each penalty. Null where no degree of freedom is left."""
    features: list[DropAdvice]
    """One for each feature."""


class LassoTrace(Schema):
    """The lasso's path."""

    penalties: Vector
    """Textbook λ, largest first."""
    curves: list[TraceCurve]
    """One for each response."""


class RidgeTrace(Schema):
    """The ridge trace."""

    penalties: Vector
    """Textbook λ, largest first."""
    max_vif: Vector
    """The largest VIF at each penalty."""
    sse_ratio: VectorWithNulls
    """SSE over that of least squares. Null if least squares fits exactly."""
    curves: list[RidgeTraceCurve]
    """One for each response."""


class PenalisedResult(FitResult):
    penalty: float
    """The textbook λ, given or chosen. For a tuned lasso, the first response's."""
    equivalent_penalties: EquivalentPenalties
    """The same penalty on other tools' scales."""


class RidgeResult(PenalisedResult):
    """A ridge fit."""

    fits: list[TargetFit]
    """One for each response."""
    shrinkage_factors: Vector
    """d²/(d² + λ) for each nonzero singular value d of the scaled features, largest first."""
    effective_df: float
    """Their sum."""
    max_vif: float
    """The largest variance inflation factor at this penalty."""
    sse_ratio: float | None
    """SSE over that of least squares. Null if least squares fits exactly."""
    trace: RidgeTrace | None = None
    """On request: along `penalties`, or else the default grid."""


class LassoResult(PenalisedResult):
    """A lasso fit."""

    fits: list[LassoTargetFit]
    """One for each response."""
    trace: LassoTrace | None = None
    """On request: along `penalties`, or else the default grid."""


class ComponentsResult(FitResult):
    fits: list[ComponentsTargetFit]
    """One for each response."""
    components: int
    """The number of components, given or chosen."""
    explained_x: Vector
    """Each component's own share of the features' variance."""


class PcrResult(ComponentsResult):
    """A principal components regression."""

    pca: Pca
    """The components."""


class PlsResult(ComponentsResult):
    """A partial least squares fit."""

    vip: VectorWithNulls
    """Each feature's importance in projection; their mean square is 1. Null if no component explains anything."""
    weights: Matrix
    """One unit vector for each component, with its largest entry positive."""
    loadings: Matrix
    """One row for each component: the regression of the scaled features on its scores."""
    scores: Matrix | None = None
    """On request: one row for each row used."""
