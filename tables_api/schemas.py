"""Requests and responses of the tables and look-ups."""

from typing import Annotated

from pydantic import ConfigDict, Field

from api_kit.arrays import Matrix, Vector, VectorWithNulls
from api_kit.schemas import LARGEST_COUNT, BodySchema, QuerySchema, Schema
from tables_api.core.distributions import Distribution, Tail
from tables_api.render import Format

QueryDf = Annotated[float, Field(allow_inf_nan=True)]
Alpha = Annotated[float, Field(gt=0, lt=1, description="The significance level, as a fraction: 0.05 is 5%.")]
Count = Annotated[int, Field(ge=1, le=LARGEST_COUNT)]
DistributionField = Annotated[
    Distribution, Field(description="`t` and `chi2` need `df`; `f` needs `df1` and `df2`.", examples=["t"])
]
TailField = Annotated[
    Tail | None,
    Field(description="Default: `two-sided` for normal and t, `upper` for χ² and F. Two-sided puts α/2 in each tail."),
]
TailUsed = Annotated[Tail, Field(description="The tail that was used.")]


class TableEntry(Schema):
    """One of the tables."""

    name: str
    """Its name in `/v1/tables/{name}`."""
    title: str
    """What it holds."""


class TableList(Schema):
    """The tables that can be asked for."""

    tables: list[TableEntry]
    """In the book's order."""


class TableQuery(QuerySchema):
    df: list[QueryDf] | None = None
    """The rows of `t`, `chi2` and `f-infinity`. Repeat it for several; `inf` is allowed, except for `chi2`."""
    df1: list[QueryDf] | None = None
    """The columns of `f`: the numerator's degrees of freedom."""
    df2: list[QueryDf] | None = None
    """The rows of `f`: the denominator's degrees of freedom."""
    alpha: list[Alpha] | None = None
    """The significance levels (two-sided for `t`). `f` takes one, and `normal` none."""
    digits: int | None = Field(None, ge=0, le=12)
    """Decimals to show. Default: the book's."""


class TableTextQuery(TableQuery):
    format: Format = Field("plain", examples=["markdown"])
    """How to write the table."""


class Table(TableEntry):
    """A table's cells and captions."""

    row_heading: str
    """What the rows are."""
    column_heading: str
    """What the columns are."""
    note: str
    """How to read the table."""
    row_labels: list[str]
    """One for each row of `values`."""
    column_labels: list[str]
    """One for each column of `values`."""
    values: Matrix
    """The cells, unrounded."""
    digits: int
    """Decimals to show."""


class _DistributionQuery(QuerySchema):
    distribution: DistributionField
    df: QueryDf | None = Field(None, examples=[14])
    """Degrees of freedom of t or χ²: 0.1 to 1e12, or for t `inf`."""
    df1: QueryDf | None = None
    """The numerator's degrees of freedom of F: 0.1 to 1e12, or `inf`."""
    df2: QueryDf | None = None
    """The denominator's degrees of freedom of F: 0.1 to 1e12, or `inf`."""
    tail: TailField = None


class CriticalValueQuery(_DistributionQuery):
    alpha: Alpha = 0.05
    tests: Count = 1
    """The number of tests that share `alpha`: each is run at alpha/tests (Bonferroni)."""


class CriticalValue(Schema):
    """Where a test starts to reject."""

    critical_value: float
    """Reject beyond this value. Two-sided, it is the upper one."""
    lower_critical_value: float | None = None
    """Two-sided only: reject below this value too."""
    tail: TailUsed


class PValueQuery(_DistributionQuery):
    statistic: float = Field(examples=[2.5])
    """The observed value."""


class PValue(Schema):
    """How surprising a statistic is."""

    p_value: float
    """The probability of a statistic at least this extreme. It underflows to 0 below about 1e-308."""
    log10_p: float | None
    """Its logarithm, which stays right when `p_value` underflows. Null if p is exactly 0, or below 10^(−7e307)."""
    tail: TailUsed


class _DistributionBatch(BodySchema):
    distribution: DistributionField
    df: Vector | None = None
    """Degrees of freedom of t or χ²: 0.1 to 1e12. For t, 1e30 or more is infinite."""
    df1: Vector | None = None
    """The numerator's degrees of freedom of F: 0.1 to 1e12, or 1e30 for infinite."""
    df2: Vector | None = None
    """The denominator's degrees of freedom of F: 0.1 to 1e12, or 1e30 for infinite."""
    tail: TailField = None


class CriticalValuesRequest(_DistributionBatch):
    """Arrays have the same length, or length 1 to hold for all."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"distribution": "t", "alpha": [0.05], "df": [5, 1e30]}]})

    alpha: Vector | None = None
    """Significance levels between 0 and 1. Default: 0.05."""


class CriticalValuesResult(Schema):
    """Critical values in the order asked for."""

    critical_values: Vector
    """Reject beyond these values. Two-sided, they are the upper ones."""
    lower_critical_values: Vector | None = None
    """Two-sided only: reject below these values too."""
    tail: TailUsed


class PValuesRequest(_DistributionBatch):
    """Arrays have the same length, or length 1 to hold for all."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"distribution": "f", "statistics": [0.5, 4], "df1": [3], "df2": [12]}]}
    )

    statistics: Vector
    """The observed values."""


class PValuesResult(Schema):
    """P-values in the order asked for."""

    p_values: Vector
    """The probability of a statistic at least this extreme. It underflows to 0 below about 1e-308."""
    log10_p: VectorWithNulls
    """Their logarithms, which stay right when p underflows. Null if p is exactly 0, or below 10^(−7e307)."""
    tail: TailUsed
