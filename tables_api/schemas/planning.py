"""The requests and responses of power, sample size and sequential looks."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from statbook_kit.http.arrays import Vector
from statbook_kit.http.schemas import QuerySchema, Schema
from tables_api.core.multiple_testing.boundaries import MOST_LOOKS, Boundary, BoundaryTail, boundary_named
from tables_api.core.planning.designs import DESIGNS, design_named
from tables_api.schemas import fields

_TestName: Any = Literal[tuple(DESIGNS)]
_TESTS = " ".join(f"`{each.name}`: `effect` is {each.effect}, and `n` is {each.counted}." for each in DESIGNS.values())


@fields.power_parameters
class PowerQuery(QuerySchema):
    test: Annotated[_TestName, BeforeValidator(lambda name: design_named(name).name)] = Field(
        description=f"The test, in any letter case. {_TESTS}", examples=["two-sample-t"]
    )
    effect: float | None = Field(None, examples=[0.5])
    """The size of the effect. Leave it out to find the least that has the power."""
    n: fields.Count | None = None
    """The sample size. Leave it out to find the least that has the power."""
    power: float | None = Field(None, examples=[0.8])
    """The chance of rejecting the null hypothesis. Leave it out to find it."""
    alpha: fields.Alpha = 0.05
    curve: bool | None = None
    """If true, the answer also has the power at other sample sizes, up to about three times `n`."""


class Power(Schema):
    """An effect, a sample size, and the power that they give."""

    effect: float
    """The size of the effect. If it was solved for, it is the least above 0."""
    n: int
    """The sample size. If it was solved for, it is the least whole number that reaches the power asked for."""
    power: float
    """The chance that the test rejects, with this effect and this `n`."""
    curve_n: list[int] | None = None
    """With `curve`, some sample sizes in rising order."""
    curve_power: list[float] | None = None
    """With `curve`, the power at each of `curve_n`."""


class SequentialQuery(QuerySchema):
    boundary: Annotated[Boundary, BeforeValidator(boundary_named)] = Field(examples=["obrien-fleming-spending"])
    """The shape of the hurdles. `pocock` is one constant, and `obrien-fleming` a constant over √t. Both need every look
    in advance. Their `-spending` forms, by Lan and DeMets, need only the looks so far."""
    looks: int | None = Field(None, ge=1, le=MOST_LOOKS, examples=[3])
    """The number of equally spaced looks."""
    information: list[float] | None = None
    """In place of `looks`, the rising shares t of the whole sample, above 0 and up to 1. Repeat it for each look."""
    alpha: fields.Alpha = 0.05
    tail: BoundaryTail = "two-sided"
    """The tail of the test. Two-sided puts α/2 in each."""


class SequentialBoundaries(Schema):
    """The hurdle at each look."""

    critical_values: Vector
    """Stop and reject at the first look whose z, or two-sided whose |z|, is beyond its value."""
    p_thresholds: Vector
    """The same hurdles on each look's ordinary p-value."""
    alpha_spent: Vector
    """The chance, if there is no effect, of having stopped by each look."""
    information: Vector
    """The share of the whole sample at each look."""
