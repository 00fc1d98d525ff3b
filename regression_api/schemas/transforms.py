"""A transform, as a request gives it and as a model stores it."""

from pydantic import Field

from regression_api.core.transforms import Kind
from statbook_kit.http.schemas import BodySchema, Names


class Transform(BodySchema):
    """A step applied to each row's features before they are standardised."""

    kind: Kind
    """`snv` standardises each row; `savgol` smooths or differentiates along it; `log`; `polynomial` adds terms."""
    columns: Names | None = None
    """The features to transform, by name or as `first:last`. Default: the numeric ones."""
    window: int | None = Field(None, ge=3)
    """`savgol` only, and required: how many columns each polynomial is fitted to. Odd."""
    order: int | None = Field(None, ge=0, le=20)
    """`savgol` only, and required: the polynomial's degree."""
    derivative: int | None = Field(None, ge=0, le=20)
    """`savgol` only: which derivative to take. Default: 0, which only smooths."""
    degree: int | None = Field(None, ge=1, le=20)
    """`polynomial` only: the highest power. Default: 2."""
    interactions: bool | None = None
    """`polynomial` only: add each pair's product. Default: true."""
