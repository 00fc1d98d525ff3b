"""What the responses of the methods share. Each method's own fields are beside its route."""

from typing import Annotated

from pydantic import Field

from regression_api.schemas.diagnostics import DataResult, Plots
from regression_api.schemas.model import Model
from statbook_kit.http.arrays import Integers, Matrix, Vector, VectorWithNulls
from statbook_kit.http.schemas import Schema

Target = Annotated[str, Field(description="The response's name.")]
EACH_FIT = Field(description="The fit of each response.")


class TargetFit(Schema):
    """How well one response is fitted."""

    target: Target
    r_squared: float
    """The share of the response's variance that the fit explains. It is uncentred if there is no intercept."""
    rmse: float
    """The root mean squared residual, √(RSS/n)."""
    standardized_coefficients: Vector
    """Each feature's coefficient in standard deviations, b·s_x/s_y."""
    cv_rmse: float | None = None
    """The held-out root mean squared error at the chosen setting. It is present if cross-validation ran."""
    outlying_rows: Integers | None = None
    """Up to 100 rows whose held-out error is over five robust standard deviations, the worst first. They are present
    if cross-validation ran, and are numbered as `exclude_rows` takes them."""
    held_out: VectorWithNulls | None = None
    """Each row's prediction from the fold that left it out, if `include` asks for it. It is null for a row that no
    fold left out."""
    fitted: Vector | None = None
    """The fitted value of each row used, if `include` asks for it."""
    residuals: Vector | None = None
    """Each row's observed value minus its fitted value. They come with `fitted`."""


class ComponentsTargetFit(TargetFit):
    """How well one response is fitted, and by which components."""

    explained_y: Vector
    """Each component's own share of the response's variance."""


class CvCurve(Schema):
    """One response's held-out error along the grid."""

    target: Target
    grid: Vector | None = None
    """This response's own grid, which then replaces `cv.grid`. Only a tuned lasso gives a response its own."""
    mse: Vector
    """The mean of all held-out squared errors, at each step of the grid."""
    se: Vector
    """The standard error of `mse`, from its spread between the folds."""
    rmsep: Vector
    """The square root of `mse`."""


class FoldsUsed(Schema):
    """How the rows were held out."""

    method: str
    """The method that ran: `kfold`, `loo`, `groups` or `forward`. Blocks of moments count as groups."""
    folds: int
    """The number of folds."""
    date_column: str | None = None
    """The column that gave `forward` its periods, unless they are the request's groups."""
    kept_whole: str | None = None
    """What the default folds keep whole, if anything: `replicates`, `entities` or `stretches` of neighbouring rows."""
    fold_of_row: Integers | None = None
    """The fold that holds out each row used, or −1 if none does. It is absent for moments."""


class CvResult(FoldsUsed):
    """What cross-validation found."""

    grid: Vector
    """The penalties or numbers of components that were tried, simplest model first. OLS has the one penalty 0."""
    curves: list[CvCurve]
    """The held-out error of each response."""


class FitResult(DataResult):
    model: Model
    """The fitted model. Store it, and send it to `/predict`."""
    cv: CvResult | None = None
    """What cross-validation found, if it ran."""
    plots: Plots = None


class EquivalentPenalties(Schema):
    """The same penalty on other tools' scales. Each is present where it exists."""

    correlation: float | None = None
    """He's k, which is added to the diagonal of the correlation matrix."""
    mass: float | None = None
    """The `lambda` of R's `MASS::lm.ridge`."""
    sklearn: float | None = None
    """The `alpha` of scikit-learn, after a `StandardScaler`."""
    glmnet: float | None = None
    """The `lambda` of R's glmnet."""


class TraceCurve(Schema):
    """One response's coefficients along the grid."""

    target: Target
    standardized_coefficients: Matrix
    """The coefficients, with a row for each penalty and a column for each feature."""


class PenalisedResult(FitResult):
    penalty: float
    """The textbook's λ, as given or chosen. For a tuned lasso, it is the first response's."""
    equivalent_penalties: EquivalentPenalties
    """The same penalty on other tools' scales."""


class ComponentsResult(FitResult):
    fits: Annotated[list[ComponentsTargetFit], EACH_FIT]
    components: int
    """The number of components, as given or chosen."""
    explained_x: Vector
    """Each component's own share of the features' variance."""
