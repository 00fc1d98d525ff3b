"""The model that clients store. Its format never changes under one `format_version`."""

from typing import Any, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from api_kit.arrays import Vector
from api_kit.schemas import Items, Schema
from regression_api.core import dataset

FORMAT_VERSION = 1

Texts = Items[str]


class _Stored(Schema):
    model_config = ConfigDict(strict=True, extra="ignore")


class Category(_Stored):
    """A column that became dummy variables named `column=level`."""

    column: str
    """The column's name."""
    levels: Texts = Field(min_length=1)
    """Its values. The first is the reference, and has no dummy variable."""


class Equation(_Stored):
    """One response as a function of the features, in the data's own units."""

    target: str
    """The response's name."""
    intercept: float
    """0 for a fit without one."""
    coefficients: Vector
    """One for each of `feature_names`."""
    intercept_remainder: float | None = None
    """What rounding the intercept to a double lost. Present when features far from 0 make that matter."""


class Model(_Stored):
    """All that `/predict` needs. Store it as it is."""

    format_version: int
    """The version of this format: 1."""
    method: str
    """What fitted it: `ols`, `ridge`, `lasso`, `pcr` or `pls`."""
    feature_names: Texts = Field(min_length=1)
    """The features, dummy variables included."""
    categories: Items[Category] = Field(default_factory=list)
    """The columns that became dummy variables."""
    equations: Items[Equation] = Field(min_length=1)
    """One for each response."""

    @model_validator(mode="before")
    @classmethod
    def _not_the_whole_fit(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and "model" in fields and "equations" not in fields:
            raise ValueError("this is a whole fit. Send only its model field")
        return fields

    @field_validator("format_version")
    @classmethod
    def _known_version(cls, version: int) -> int:
        if version != FORMAT_VERSION:
            raise ValueError(f"this service reads format {FORMAT_VERSION}, not {version}. Upgrade it, or fit again")
        return version

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = set(self.feature_names)
        dummies = [
            name for each in self.categories for name in dataset.Category(each.column, each.levels).feature_names
        ]
        repeated_level = any(len(set(category.levels)) < len(category.levels) for category in self.categories)
        if len(names) < len(self.feature_names) or len(set(dummies)) < len(dummies) or repeated_level:
            raise ValueError("a feature or level is repeated. Send the model as it was returned")
        if not names.issuperset(dummies):
            raise ValueError("categories has a level that feature_names lacks. Send the model as it was returned")
        for equation in self.equations:
            if len(equation.coefficients) != len(names):
                raise ValueError(f"an equation has {len(equation.coefficients)} coefficients for {len(names)} features")
        return self
