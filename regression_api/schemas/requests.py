"""Requests. An option that applies only sometimes has no default here, or generated clients would always send it."""

from typing import Annotated, Literal

from pydantic import Field

from regression_api.core.fitting.covariance import SeType
from regression_api.core.folds import SplitMethod
from regression_api.core.pcr import PcrRule
from regression_api.core.ridge import RidgeRule
from regression_api.core.tuning.penalties import Convention
from regression_api.core.tuning.rules import Rule
from regression_api.schemas.data import Count, FitData, PredictorData
from regression_api.schemas.examples import CSV, X, Y, example
from regression_api.schemas.transforms import Transform
from statbook_kit.http.arrays import Integers, Vector
from statbook_kit.http.schemas import BodySchema, Items, Name, Names, QuerySchema

Standardize = Annotated[
    bool, Field(description="Divide each centred feature by its standard deviation. PLS scales the responses too.")
]
Intercept = Annotated[bool, Field(description="If false, nothing is centred, and scales are root mean squares.")]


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


class FeaturesRequest(PredictorData):
    transforms: Items[Transform] | None = Field(None, max_length=100)
    """Steps applied in order to each row's features. A model stores them, and repeats them on new rows."""


class FitRequest(FitData, FeaturesRequest):
    cv: CrossValidation | None = None
    """How to cross-validate. When nothing is to be chosen, that runs only if this or `include` asks for it."""


class OlsRequest(FitRequest):
    """Send the data in exactly one form: a matrix, a table or moments."""

    model_config = example(csv=CSV, targets=["sales"], se_type="hc1")

    standardize: bool = True
    """Accepted as for the other methods. Least squares does not depend on it."""
    intercept: Intercept = True
    se_type: SeType = "classical"
    """`hc1` and `hc3` allow for heteroskedasticity, `hac` for autocorrelation too, and `cluster` for clusters."""
    lags: Count | None = None
    """`hac` only: lag j has weight 1 − j/(lags + 1)."""
    clusters: Integers | None = None
    """`cluster` only: the cluster of each row sent."""
    cluster_column: Name | None = None
    """In place of `clusters`: the table's column that holds them."""
    row_weights: Vector | None = None
    """For weighted least squares: a positive weight for each row sent."""
    weight_column: Name | None = None
    """In place of `row_weights`: the table's column that holds them."""
    level: float = Field(0.95, gt=0, lt=1)
    """Of the coefficients' confidence intervals."""
    joint_test: Names | None = None
    """The features, or categorical columns, whose slopes are tested to be all 0. Default: all."""
    include: Items[Literal["fitted", "held_out", "uncertainty", "rows", "plots"]] | None = None
    """What to return beyond the default."""


class PenaltyRequest(FitRequest):
    standardize: Standardize = True
    penalty: float | None = Field(None, ge=0)
    """The penalty. Leave it out to have it chosen."""
    penalties: Vector | None = None
    """The grid to choose from or, with `penalty`, the trace's. Default: 100, from near OLS to near the mean."""
    penalty_convention: Convention = "textbook"
    """Whose scale `penalty` or `penalties` is on. What comes back is always the textbook λ."""
    include: Items[Literal["fitted", "held_out", "uncertainty", "rows", "trace", "plots"]] | None = None
    """What to return beyond the default."""


class RidgeRequest(PenaltyRequest):
    """Send the data in exactly one form: a matrix, a table or moments."""

    model_config = example(x=X, y=Y, penalties=[0.01, 0.1, 1, 10], cv={"method": "loo"})

    intercept: Intercept = True
    select: RidgeRule | None = None
    """The rule that chooses the penalty. Default: `min`, the least cross-validated error."""
    max_vif: float | None = Field(None, ge=1e-6)
    """For `vif`: the largest VIF allowed. Default: 10."""
    max_sse_ratio: float | None = Field(None, gt=1)
    """For `sse_ratio`: the largest SSE allowed, over that of least squares. Default: 1.1."""


class LassoRequest(PenaltyRequest):
    """Send the data in exactly one form: a matrix, a table or moments."""

    model_config = example(x=X, y=Y, penalty=0.5)

    select: Rule | None = None
    """`min` (default), or `one_se`: the simplest model within one standard error of it."""


class ComponentsRequest(FitRequest):
    standardize: Standardize = True
    components: Count | None = None
    """The number of components; 0 predicts the mean. Leave it out to have it chosen."""
    max_components: Count | None = Field(None, ge=1)
    """The most to try. Default: all for PCR; for PLS 20, doubled while the best is the last."""
    include: Items[Literal["fitted", "held_out", "uncertainty", "rows", "scores", "plots"]] | None = None
    """What to return beyond the default."""


class PcrRequest(ComponentsRequest):
    """Send the data in exactly one form: a matrix, a table or moments."""

    model_config = example(x=X, y=Y, select="variance")

    select: PcrRule | None = None
    """The rule that chooses the components. Default: `min`, the least cross-validated error."""
    min_variance: float | None = Field(None, gt=0, le=1)
    """For `variance`: the share of the features' variance to keep. Default: 0.85."""


class PlsRequest(ComponentsRequest):
    """Send the data in exactly one form: a matrix, a table or moments."""

    model_config = example(x=X, y=Y, components=1, include=["fitted"])

    select: Rule | None = None
    """`min` (default), or `one_se`: the simplest model within one standard error of it."""


class PcaRequest(FeaturesRequest):
    """Send the features in exactly one form: a matrix, a table or moments."""

    model_config = example(x=X, components=1)

    standardize: Standardize = True
    components: Count | None = Field(None, ge=1)
    """How many components to keep. Default: all."""
    include: Items[Literal["scores", "plots"]] | None = None
    """What to return beyond the default."""


class CollinearityRequest(FeaturesRequest):
    """Send the features in exactly one form: a matrix, a table or moments."""

    model_config = example(x=X)

    max_vif: float = Field(10, ge=1)
    """Features are eliminated until no VIF is above this."""


class MspeQuery(QuerySchema):
    n: Count = Field(ge=2, examples=[200])
    """The number of rows."""
    k: Count = Field(examples=[50])
    """The number of predictors."""
    sigma2: float = Field(1, gt=0, le=1e290)
    """The variance of the errors."""
