"""Request fields from the core's declarations of its options."""

from typing import Any

from pydantic import Field

from regression_api.core.options import options_of
from statbook_kit.http.schemas import BodySchema


class WithOptions(BodySchema):
    """A body whose fields take their descriptions and bounds from the `Option` that each is annotated with.

    It may inherit such fields from one of the core's groups of options, and the core then takes it as that group.
    """

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        for name, option in options_of(cls).items():  # pydantic collects the fields after this hook has run
            bounds: dict[str, Any] = {"ge": option.least, "gt": option.above, "le": option.most, "lt": option.below}
            setattr(cls, name, Field(getattr(cls, name), description=option.meaning, **bounds))
