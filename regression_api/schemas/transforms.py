"""A transform, as a request gives it."""

from typing import Annotated

from regression_api.core.transforms import steps as core
from regression_api.schemas.options import WithOptions
from statbook_kit.http.schemas import Names


class Transform(WithOptions):
    """A step that is applied to each row's features before they are standardised."""

    kind: core.Kind
    """`snv` standardises each row, `savgol` smooths or differentiates along it, `log` takes logarithms, and
    `polynomial` adds powers and products."""
    columns: Annotated[Names | None, core.COLUMNS] = None
    window: Annotated[int | None, core.WINDOW] = None
    order: Annotated[int | None, core.ORDER] = None
    derivative: Annotated[int | None, core.DERIVATIVE] = None
    degree: Annotated[int | None, core.DEGREE] = None
    interactions: Annotated[bool | None, core.INTERACTIONS] = None
