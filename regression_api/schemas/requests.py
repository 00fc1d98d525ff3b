"""What the requests share. An option that applies only sometimes has no default, or generated clients would send it."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from regression_api.core import collinearity
from regression_api.core.fitting.components import ComponentsOptions
from regression_api.core.fitting.penalised import PenaltyOptions
from regression_api.core.folds.split import SplitMethod, SplitOptions, split_method
from regression_api.core.options import TimeOptions
from regression_api.core.pca import PcaOptions
from regression_api.schemas.data import Count, FitData, PredictorData
from regression_api.schemas.examples import X, example
from regression_api.schemas.options import WithOptions
from regression_api.schemas.transforms import Transform
from statbook_kit.http.arrays import Integers, Vector
from statbook_kit.http.schemas import Items, Name, QuerySchema

INCLUDE = Field(description="What to return beyond the default response.")


class CrossValidation(WithOptions, SplitOptions):
    """How rows are held out. With moments the blocks are the folds, so send it empty."""

    method: Annotated[SplitMethod, BeforeValidator(split_method)] | None = None
    groups: Integers | None = None
    group_column: Name | None = None


class FeaturesRequest(PredictorData, WithOptions):
    transforms: Items[Transform] | None = Field(None, max_length=100)
    """Steps that are applied in order to each row's features. A model stores them, and repeats them on new rows."""
    include: Annotated[Sequence[str] | None, INCLUDE] = None  # each operation narrows this to what it can include


class FitRequest(FitData, FeaturesRequest, TimeOptions):
    time_column: Name | None = None
    entity_column: Name | None = None
    cv: CrossValidation | None = None
    """How to cross-validate. When nothing is to be chosen, that runs only if this or `include` asks for it."""


class PlainFitRequest(FitRequest):
    """The request of a method that can include only what every fit can."""

    include: Annotated[Items[Literal["fitted", "held_out", "uncertainty", "rows", "plots"]] | None, INCLUDE] = None


class PenaltyRequest(FitRequest, PenaltyOptions):
    penalties: Vector | None = None
    include: Annotated[
        Items[Literal["fitted", "held_out", "uncertainty", "rows", "trace", "plots"]] | None, INCLUDE
    ] = None


class ComponentsRequest(FitRequest, ComponentsOptions):
    include: Annotated[
        Items[Literal["fitted", "held_out", "uncertainty", "rows", "scores", "plots"]] | None, INCLUDE
    ] = None


class PcaRequest(FeaturesRequest, PcaOptions):
    """Send the features in exactly one form: a matrix, a table or moments."""

    model_config = example(x=X, components=1)

    include: Annotated[Items[Literal["scores", "rows", "plots"]] | None, INCLUDE] = None


class CollinearityRequest(FeaturesRequest):
    """Send the features in exactly one form: a matrix, a table or moments."""

    model_config = example(x=X)

    max_vif: Annotated[float, collinearity.MAX_VIF] = collinearity.DEFAULT_MAX_VIF
    include: Annotated[Items[Literal["rows"]] | None, INCLUDE] = None


class MspeQuery(QuerySchema):
    n: Count = Field(ge=2, examples=[200])
    """The number of rows."""
    k: Count = Field(examples=[50])
    """The number of predictors."""
    sigma2: float = Field(1, gt=0, le=1e290)
    """The variance of the errors."""
