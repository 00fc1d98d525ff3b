"""Requests. An option that applies only sometimes has no default here, or generated clients would always send it."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from api_kit.arrays import Integers, Matrix, Vector
from api_kit.schemas import LARGEST_COUNT, BodySchema, Items, Name, Names, QuerySchema, Record
from regression_api.core.cross_validation import Rule
from regression_api.core.curve_families import FamilyName
from regression_api.core.curves import Estimation
from regression_api.core.folds import SplitMethod
from regression_api.core.inference import SeType
from regression_api.core.pcr import PcrRule
from regression_api.core.penalties import Convention
from regression_api.core.ridge import RidgeRule
from regression_api.schemas.model import Model

Count = Annotated[int, Field(ge=0, le=LARGEST_COUNT)]
Standardize = Annotated[
    bool, Field(description="Divide each centred feature by its standard deviation. PLS scales the responses too.")
]
Intercept = Annotated[bool, Field(description="If false, nothing is centred, and scales are root mean squares.")]

_X, _Y = [[1, 2], [2, 1], [3, 5], [4, 3], [5, 8], [6, 5]], [1.2, 1.9, 4.1, 3.8, 7.2, 6.1]
_CSV = "price,region,sales\n10,north,31\n12,south,24\n9,north,35\n14,south,20\n11,north,30\n13,south,23\n"


def _example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


class Block(BodySchema):
    """The moments of some rows, over the features and then the targets."""

    n: Count = Field(ge=1)
    """The number of rows."""
    means: Vector
    """The mean of each column."""
    covariance: Matrix
    """Their covariance matrix, with divisor n − 1. Zeros if n is 1."""


class CrossValidation(BodySchema):
    """How rows are held out. With moments the blocks are the folds, so send it empty."""

    method: SplitMethod | None = None
    """Default: `kfold`. `forward` trains on the past and predicts the next stretch."""
    folds: Count | None = Field(None, ge=2)
    """Default: min(10, rows) for `kfold`, one for each group for `groups`, and 5 for `forward`."""
    seed: int | None = Field(None, ge=0, lt=2**32)
    """`kfold` only: the seed of the shuffle. Default: 0."""
    gap: Count | None = None
    """`forward` only: rows, or periods, skipped between training and held-out data. Default: 0."""
    groups: Integers | None = None
    """For `groups` or `forward`: the group or period of each row sent."""
    group_column: Name | None = None
    """In place of `groups`: the table's column that holds them."""


class TableData(BodySchema):
    records: Items[Record] | None = None
    """A table as one object for each row. Cells are numbers, text or null."""
    csv: str | None = None
    """A table as the text of a file, or as cells pasted from a spreadsheet."""
    delimiter: str | None = Field(None, pattern=r"^[,;|\t ]$")
    """What separates the cells of `csv`: a comma, semicolon, bar, tab or space. Default: found from the text."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark in a table's text. Default: found from the cells."""


class RowData(TableData):
    x: Matrix | None = None
    """The features as a matrix, one row for each observation."""
    feature_names: Names | None = None
    """The names of the columns of `x` (default: x1, x2, …), or of the features in `blocks`."""


class PredictorData(RowData):
    features: Names | None = None
    """The table's columns to use. Default: all that are not targets, names, dates or empty."""
    categorical: Names | None = None
    """The table's columns to turn into dummy variables even if they hold numbers."""
    blocks: Items[Block] | None = None
    """Moments in place of rows. The blocks are pooled, and two or more are the folds."""


class FitData(PredictorData):
    y: Vector | None = None
    """The response, one value for each row of `x`."""
    y_matrix: Matrix | None = None
    """Several responses, one row for each row of `x`."""
    target_names: Names | None = None
    """The names of the responses (default: y, or y1, y2, …) in `y`, `y_matrix` or `blocks`."""
    targets: Names | None = None
    """The table's columns to predict."""


class OlsRequest(FitData):
    """Send the data in exactly one form: `x`, `records`, `csv` or `blocks`."""

    model_config = _example(csv=_CSV, targets=["sales"], se_type="hc1")

    standardize: bool = True
    """Accepted as for the other methods. Least squares does not depend on it."""
    intercept: Intercept = True
    se_type: SeType = "classical"
    """`hc1` and `hc3` allow for heteroskedasticity, and `hac` for autocorrelation too."""
    lags: Count | None = None
    """`hac` only: lag j has weight 1 − j/(lags + 1)."""
    joint_test: Names | None = None
    """The features, or categorical columns, whose slopes are tested to be all 0. Default: all."""
    include: Items[Literal["fitted", "plots"]] | None = None
    """What to return beyond the default."""


class TunedRequest(FitData):
    standardize: Standardize = True
    cv: CrossValidation | None = None
    """How to cross-validate. With a given setting, cross-validation runs only if this is here."""


class PenaltyRequest(TunedRequest):
    penalty: float | None = Field(None, ge=0)
    """The penalty. Leave it out to have it chosen."""
    penalties: Vector | None = None
    """The grid to choose from. Default: 100 values from near least squares to near the mean."""
    penalty_convention: Convention = "textbook"
    """Whose scale `penalty` or `penalties` is on. What comes back is always the textbook λ."""
    include: Items[Literal["fitted", "trace", "plots"]] | None = None
    """What to return beyond the default."""


class RidgeRequest(PenaltyRequest):
    """Send the data in exactly one form: `x`, `records`, `csv` or `blocks`."""

    model_config = _example(x=_X, y=_Y, penalties=[0.01, 0.1, 1, 10], cv={"method": "loo"})

    intercept: Intercept = True
    select: RidgeRule | None = None
    """The rule that chooses the penalty. Default: `min`, the least cross-validated error."""
    max_vif: float | None = Field(None, ge=1e-6)
    """For `vif`: the largest VIF allowed. Default: 10."""
    max_sse_ratio: float | None = Field(None, gt=1)
    """For `sse_ratio`: the largest SSE allowed, over that of least squares. Default: 1.1."""


class LassoRequest(PenaltyRequest):
    """Send the data in exactly one form: `x`, `records`, `csv` or `blocks`."""

    model_config = _example(x=_X, y=_Y, penalty=0.5)

    select: Rule | None = None
    """`min` (default), or `one_se`: the simplest model within one standard error of it."""


class ComponentsRequest(TunedRequest):
    components: Count | None = None
    """The number of components; 0 predicts the mean. Leave it out to have it chosen."""
    max_components: Count | None = Field(None, ge=1)
    """The most to try. Default: all for PCR; for PLS 20, doubled while the best is the last."""
    include: Items[Literal["fitted", "scores", "plots"]] | None = None
    """What to return beyond the default."""


class PcrRequest(ComponentsRequest):
    """Send the data in exactly one form: `x`, `records`, `csv` or `blocks`."""

    model_config = _example(x=_X, y=_Y, select="variance")

    select: PcrRule | None = None
    """The rule that chooses the components. Default: `min`, the least cross-validated error."""
    min_variance: float | None = Field(None, gt=0, le=1)
    """For `variance`: the share of the features' variance to keep. Default: 0.85."""


class PlsRequest(ComponentsRequest):
    """Send the data in exactly one form: `x`, `records`, `csv` or `blocks`."""

    model_config = _example(x=_X, y=_Y, components=1, include=["fitted"])

    select: Rule | None = None
    """`min` (default), or `one_se`: the simplest model within one standard error of it."""


class PredictRequest(RowData):
    """Send the new rows in exactly one form: `x`, `records` or `csv`. Columns are matched by name."""

    model_config = _example(
        model={
            "format_version": 1,
            "method": "ridge",
            "feature_names": ["price"],
            "categories": [],
            "equations": [{"target": "sales", "intercept": 60.5, "coefficients": [-2.9]}],
        },
        records=[{"price": 10}],
    )

    model: Model
    """The `model` of a fit, as it was returned."""


class PcaRequest(PredictorData):
    """Send the features in exactly one form: `x`, `records`, `csv` or `blocks`."""

    model_config = _example(x=_X, components=1)

    standardize: Standardize = True
    components: Count | None = Field(None, ge=1)
    """How many components to keep. Default: all."""
    include: Items[Literal["scores", "plots"]] | None = None
    """What to return beyond the default."""


class CollinearityRequest(PredictorData):
    """Send the features in exactly one form: `x`, `records`, `csv` or `blocks`."""

    model_config = _example(x=_X)

    max_vif: float = Field(10, ge=1)
    """Features are eliminated until no VIF is above this."""


class ColumnsRequest(TableData):
    """Send `records` or `csv`."""

    model_config = _example(csv=_CSV)


class MspeQuery(QuerySchema):
    n: Count = Field(ge=2, examples=[200])
    """The number of rows."""
    k: Count = Field(examples=[50])
    """The number of predictors."""
    sigma2: float = Field(1, gt=0, le=1e290)
    """The variance of the errors."""


class CurvesRequest(BodySchema):
    """Points to fit curves to."""

    model_config = _example(
        x=[1, 2, 3, 4, 5], y=[2.1, 3.9, 8.2, 15.8, 32.5], families=["linear", "exponential"], x_new=[6]
    )

    x: Vector
    """The predictor."""
    y: Vector
    """The response."""
    families: Items[FamilyName] | None = None
    """Default: all that the data allow."""
    estimation: Estimation = "linearized"
    """`linearized` is least squares on a transform of y; `nonlinear`, on y itself."""
    degree: int | None = Field(None, ge=1, le=20)
    """The degree of `polynomial`."""
    upper_bound: float | None = Field(None, gt=0)
    """The u of `logistic`. Without it, `nonlinear` estimates u as a third parameter."""
    x_new: Vector | None = None
    """Where to predict."""
    include: Items[Literal["plots"]] | None = None
    """What to return beyond the default."""
