"""The requests and responses of the look-ups."""

from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field

from statbook_kit.http.arrays import Booleans, Vector, VectorWithNulls
from statbook_kit.http.schemas import BodySchema, QuerySchema, Schema
from tables_api.core.distributions import Tail
from tables_api.core.distributions.registry import Distribution, family_named
from tables_api.schemas import fields
from tables_api.schemas.fields import Count

DistributionField = Annotated[
    Distribution,
    BeforeValidator(lambda name: family_named(name).name),
    Field(description=fields.describe_distributions(), examples=["normal"]),
]
TailField = Annotated[Tail | None, Field(description=fields.describe_tails())]
TailUsed = Annotated[Tail, Field(description="The tail that was used.")]
_NanAsNull = Annotated[float, Field(allow_inf_nan=True)]
_Explain = Annotated[bool | None, Field(description="If true, the answer also has a `headline` and an `explanation`.")]
_Headline = Annotated[str | None, Field(description="With `explain`, this is the answer as rounded text.")]
_Explanation = Annotated[str | None, Field(description="With `explain`, these sentences say what the answer means.")]


@fields.lookup_parameters
class _DistributionQuery(QuerySchema):
    distribution: DistributionField
    tail: TailField = None


class CriticalValueTextQuery(_DistributionQuery):
    alpha: float | None = None
    """The significance level, as a fraction. The default is 0.05, which is 5%."""
    confidence: float | None = None
    """1 − `alpha`, such as 0.95, which may be given in its place."""
    tests: Count = 1
    """The number of tests that share `alpha`. Each is run at alpha/tests (Bonferroni)."""


class CriticalValueQuery(CriticalValueTextQuery):
    explain: _Explain = None


class CriticalValue(Schema):
    """The value at which a test starts to reject."""

    critical_value: _NanAsNull | None
    """The test rejects beyond this value, and for a rank sum or a count also at it. If the test has two critical
    values, this is the upper one. It is null only for a two-sided test of a count that can't be high enough."""
    lower_critical_value: _NanAsNull | None = None
    """A two-sided test also rejects below this value. It is left out if only large statistics reject, as in Grubbs's
    test, and is null for a count that can't be low enough."""
    bounds: list[float] | None = None
    """For `durbin-watson`, the two values between which the test is inconclusive, the smaller first."""
    tail: TailUsed
    headline: _Headline = None
    explanation: _Explanation = None


class PValueTextQuery(_DistributionQuery):
    statistic: float = Field(examples=[2.5])
    """The observed value of the statistic."""


class PValueQuery(PValueTextQuery):
    explain: _Explain = None


class PValue(Schema):
    """The p-value of a statistic."""

    p_value: float
    """The probability of a statistic at least this extreme. It underflows to 0 below about 1e-308."""
    log10_p: float | None
    """The logarithm of p, which stays right when `p_value` underflows. It is null if p is exactly 0, or below
    10^(−7e307)."""
    tail: TailUsed
    p_is_bound: bool | None = None
    """If this is true, `p_value` is the end of the distribution's range of p-values, or the most that the p-value can
    be. It is left out for distributions whose p-values are always exact."""
    bounds: list[float] | None = None
    """For `durbin-watson`, the least and the most that the p-value can be. `p_value` is the most."""
    headline: _Headline = None
    explanation: _Explanation = None


@fields.batch_parameters
class _DistributionBatch(BodySchema):
    distribution: DistributionField
    tail: TailField = None


class CriticalValuesRequest(_DistributionBatch):
    """The arrays must have the same length, except that an array of length 1 holds for every entry."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"distribution": "t", "alpha": [0.05], "df": [5, 1e30]}]})

    alpha: Vector | None = None
    """The significance levels, between 0 and 1. The default is 0.05."""


class CriticalValuesResult(Schema):
    """The critical values, in the order asked for."""

    critical_values: VectorWithNulls
    """Each test rejects beyond its value, and for a rank sum or a count also at it. If a test has two critical values,
    this is the upper one. It is null only for a two-sided test of a count that can't be high enough."""
    lower_critical_values: VectorWithNulls | None = None
    """Two-sided tests also reject below these values. They are left out if only large statistics reject, as in
    Grubbs's test, and one is null for a count that can't be low enough."""
    tail: TailUsed


class PValuesRequest(_DistributionBatch):
    """The arrays must have the same length, except that an array of length 1 holds for every entry."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"distribution": "f", "statistics": [0.5, 4], "df1": [3], "df2": [12]}]}
    )

    statistics: Vector
    """The observed values of the statistic."""


class PValuesResult(Schema):
    """The p-values, in the order asked for."""

    p_values: Vector
    """Each is the probability of a statistic at least this extreme. It underflows to 0 below about 1e-308."""
    log10_p: VectorWithNulls
    """The logarithms of the p-values, which stay right when p underflows. One is null if p is exactly 0, or below
    10^(−7e307)."""
    tail: TailUsed
    p_is_bound: Booleans | None = None
    """Where this is true, the p-value is the end of the distribution's range of p-values, or the most that it can be.
    It is left out for distributions whose p-values are always exact."""
