"""Requests and responses of the tables and look-ups."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field

from statbook_kit.http.arrays import Array, Booleans, Vector, VectorWithNulls
from statbook_kit.http.schemas import LARGEST_COUNT, BodySchema, QuerySchema, Schema
from tables_api import fields
from tables_api.core.distributions import Distribution, Tail
from tables_api.core.render import Format
from tables_api.fields import QueryDf as QueryDf

Alpha = Annotated[float, Field(gt=0, lt=1, description="The significance level, as a fraction: 0.05 is 5%.")]
Count = Annotated[int, Field(ge=1, le=LARGEST_COUNT)]
DistributionField = Annotated[Distribution, Field(description=fields.describe_distributions(), examples=["t"])]
TailField = Annotated[Tail | None, Field(description=fields.describe_tails())]
TailUsed = Annotated[Tail, Field(description="The tail that was used.")]


@fields.table_parameters
class TableQuery(QuerySchema):
    digits: int | None = Field(None, ge=0, le=12)
    """Decimals to show. Default: the book's."""


class TableTextQuery(TableQuery):
    format: Format = Field("plain", examples=["markdown"])
    """How to write the table."""


class Table(Schema):
    """A table's cells and captions."""

    name: str
    """Its name in `/v1/tables/{name}`."""
    title: str
    """What it holds."""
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
    values: Annotated[NDArray[np.float64], Array(ndim=2, nullable=True)]
    """The cells, unrounded. Null where there are too few observations for a critical value to exist."""
    digits: int
    """Decimals to show."""


@fields.lookup_parameters
class _DistributionQuery(QuerySchema):
    distribution: DistributionField
    tail: TailField = None


class CriticalValueQuery(_DistributionQuery):
    alpha: Alpha = 0.05
    tests: Count = 1
    """The number of tests that share `alpha`: each is run at alpha/tests (Bonferroni)."""


class CriticalValue(Schema):
    """Where a test starts to reject."""

    critical_value: float
    """Reject beyond this value (for a rank statistic, at it too). Two-sided, it is the upper one."""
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
    p_is_bound: bool | None = None
    """Only for distributions whose p-values have a limited range. If true, `p_value` is that range's end, and the true
    one is beyond it."""


@fields.batch_parameters
class _DistributionBatch(BodySchema):
    distribution: DistributionField
    tail: TailField = None


class CriticalValuesRequest(_DistributionBatch):
    """Arrays have the same length, or length 1 to hold for all."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"distribution": "t", "alpha": [0.05], "df": [5, 1e30]}]})

    alpha: Vector | None = None
    """Significance levels between 0 and 1. Default: 0.05."""


class CriticalValuesResult(Schema):
    """Critical values in the order asked for."""

    critical_values: Vector
    """Reject beyond these values (for a rank statistic, at them too). Two-sided, they are the upper ones."""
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
    p_is_bound: Booleans | None = None
    """Only for distributions whose p-values have a limited range. Where true, the p-value is that range's end, and the
    true one is beyond it."""
