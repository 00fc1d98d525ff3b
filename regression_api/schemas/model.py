"""The model that clients store. Its format never changes under one `format_version`."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, ConfigDict, Field, field_validator, model_validator

from regression_api.core import dataset
from regression_api.core.transforms.steps import Kind
from statbook_kit.errors import InputError
from statbook_kit.http.arrays import Integers, Matrix, Vector
from statbook_kit.http.schemas import Items, Schema

FORMAT_VERSIONS = (1, 2, 3)

Texts = Items[str]


class _Stored(Schema):
    model_config = ConfigDict(strict=True, extra="ignore")


def _absent_if_empty(values: np.ndarray | None) -> np.ndarray | None:
    """A generated Java client sends [] for a list that the model never had."""
    return values if values is not None and values.size else None


class Category(_Stored):
    """A column that became dummy variables named `column=level`."""

    column: str
    """The column's name."""
    levels: Texts = Field(min_length=1)
    """The column's values. The first is the reference, and has no dummy variable."""


class Equation(_Stored):
    """One response as a function of the features, in the data's own units."""

    target: str
    """The response's name."""
    intercept: float
    """The intercept. It is 0 for a fit without one."""
    coefficients: Vector
    """The coefficient of each of `feature_names`."""
    intercept_remainder: float | None = None
    """What rounding the intercept to a double lost. It is present when features far from 0 make that matter."""


class Effects(_Stored):
    """What each level of a column adds to a prediction."""

    column: str
    """The column's name."""
    levels: Texts = Field(min_length=1)
    """The column's values."""
    values: Matrix
    """The effects, with a row for each equation and a column for each level."""
    takes_unseen_levels: bool = False
    """Whether any other value adds 0. Otherwise it can't be predicted."""
    connected_sets: Annotated[Integers | None, AfterValidator(_absent_if_empty)] = None
    """Each level's set, if the rows fell into sets that share no level. Two levels add up only within one set."""

    def suits(self, responses: int) -> bool:
        has_sets = self.connected_sets is None or len(self.connected_sets) == len(self.levels)
        return has_sets and self.values.shape == (responses, len(self.levels)) == (responses, len(set(self.levels)))


class StoredTransform(_Stored):
    """A transform, with everything that was found from the training rows written out."""

    kind: Kind
    """Which transform it is."""
    columns: Texts
    """The features that it takes."""
    window: int | None = None
    """The number of columns that `savgol` fits each polynomial to."""
    order: int | None = None
    """The degree of the polynomials that `savgol` fits."""
    derivative: int | None = None
    """The derivative that `savgol` takes."""
    degree: int | None = None
    """The highest power that `polynomial` adds."""
    interactions: bool | None = None
    """Whether `polynomial` adds each pair's product."""
    without_powers: Texts | None = None
    """The columns that `polynomial` raises to no power, because they had only two values."""


class Region(_Stored):
    """Where the training rows lie. A row is standardised as z = (x − centre)/scale, and its scores are rotations·z."""

    features: Integers
    """Which of `feature_names` it covers, counting from 0."""
    centre: Vector
    """The centre of each of those features."""
    scale: Vector
    """The scale of each of those features."""
    rotations: Matrix
    """The directions that give the scores, with a row for each component."""
    score_squares: Vector
    """Each component's sum of squared training scores, plus ridge's penalty."""
    loadings: Annotated[Matrix | None, AfterValidator(_absent_if_empty)] = None
    """The loadings, with a row for each component, if they are not the rotations."""
    penalty: float | None = Field(None, gt=0)
    """Ridge's penalty, if the components don't span the features."""
    leverage_limit: float
    """A row is outside if its leverage, less the intercept's 1/n, is above this."""
    q_limit: float | None = None
    """For PCR and PLS, a row is also outside if its Q is above this."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        features, components = len(self.features), len(self.score_squares)
        matrices = [self.rotations] if self.loadings is None else [self.rotations, self.loadings]
        fits = all(each.shape == (components, features) or each.size == components == 0 for each in matrices)
        positive = (self.scale > 0).all() and (self.score_squares > 0).all()
        if not (fits and positive and len(self.centre) == len(self.scale) == features):
            raise _damaged("the arrays of a region don't agree")
        return self


class Uncertainty(_Stored):
    """What prediction intervals and flags are computed from."""

    n_rows: int = Field(ge=2, le=10**15)
    """The number of training rows."""
    intercept: bool
    """Whether the fit has an intercept."""
    error_sd: Vector
    """Each response's error s, as in the interval prediction ± t·s·√(1 + h)."""
    df: Vector
    """The degrees of freedom of the t in each response's interval."""
    regions: Items[Region] = Field(min_length=1)
    """Where the training rows lie. One region serves all responses, but the lasso has one for each."""

    def suits(self, features: int, responses: int) -> bool:
        within = all(((region.features >= 0) & (region.features < features)).all() for region in self.regions)
        sized = len(self.error_sd) == len(self.df) == responses and len(self.regions) in (1, responses)
        return within and sized and bool((self.error_sd >= 0).all() and (self.df >= 1).all())


class Model(_Stored):
    """All that `/predict` needs. Store it as it is."""

    format_version: int
    """The version of this format: 1, or 2 if it holds transforms, or 3 if it holds effects."""
    method: str
    """The method that fitted it, such as `ridge`. It is `pca` for scores, and may be `mean` or `last`."""
    penalty: float | None = None
    """The textbook's λ of ridge or the lasso. For a tuned lasso, it is the first response's."""
    components: int | None = None
    """The number of components of PCR, PLS or PCA."""
    feature_names: Texts
    """The features, after any transforms, dummy variables included."""
    categories: Items[Category] = Field(default_factory=list)
    """The columns that became dummy variables."""
    equations: Items[Equation] = Field(min_length=1)
    """An equation for each response or, for PCA, for each component."""
    input_names: Texts | None = None
    """The features before the transforms, if there are any."""
    transforms: Items[StoredTransform] | None = Field(None, max_length=100)
    """The steps from `input_names` to `feature_names`, if there are any."""
    effects: Items[Effects] | None = Field(None, max_length=2)
    """The absorbed effects of least squares or, for `last`, each entity's distance from the intercept."""
    centre: Annotated[Vector | None, AfterValidator(_absent_if_empty)] = None
    """The features' means, in a model of PCA. Scores are computed about them, which is quicker and changes nothing."""
    uncertainty: Uncertainty | None = None
    """What intervals and flags are computed from. It is present if the fit included `uncertainty`."""

    @model_validator(mode="before")
    @classmethod
    def _not_the_whole_fit(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and "model" in fields and "equations" not in fields:
            raise InputError("model holds a whole fit. Send only the fit's model field.", "model", code="invalid_model")
        return fields

    @field_validator("format_version")
    @classmethod
    def _known_version(cls, version: int) -> int:
        if version not in FORMAT_VERSIONS:
            detail = f"This version of statbook reads formats 1 to 3, not {version}. Upgrade it, or fit again."
            raise InputError(detail, "model", "format_version", code="invalid_model")
        return version

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.format_version != format_for(self.transforms, self.effects):
            raise _damaged("its format_version does not suit its transforms and effects")
        if bool(self.transforms) != bool(self.input_names):
            raise _damaged("it has only one of transforms and input_names")
        if not all(each.suits(len(self.equations)) for each in self.effects or ()):
            raise _damaged("its effects don't suit their levels and its equations")
        if self.uncertainty and not self.uncertainty.suits(len(self.feature_names), len(self.equations)):
            raise _damaged("its uncertainty does not suit its features and equations")
        inputs = self.input_names or self.feature_names
        names, count = set(inputs), len(self.feature_names)
        dummies = [
            name for each in self.categories for name in dataset.Category(each.column, each.levels).feature_names
        ]
        repeated_level = any(len(set(category.levels)) < len(category.levels) for category in self.categories)
        if len(names) < len(inputs) or len(set(dummies)) < len(dummies) or repeated_level:
            raise _damaged("a feature or level is repeated")
        if not names.issuperset(dummies):
            raise _damaged("categories has a level that feature_names lacks")
        if self.centre is not None and len(self.centre) != count:
            raise _damaged(f"its centre has {len(self.centre)} entries for {count} features")
        for equation in self.equations:
            if len(equation.coefficients) != count:
                raise _damaged(f"an equation has {len(equation.coefficients)} coefficients for {count} features")
        return self


def format_for(transforms: object, effects: object) -> int:
    """A model has the oldest format that can hold it, so that only a service that would misread it refuses it."""
    return 3 if effects else 2 if transforms else 1


def _damaged(cause: str) -> InputError:
    detail = f"The model is damaged: {cause}. Send it as it was returned."
    return InputError(detail, "model", code="invalid_model")
