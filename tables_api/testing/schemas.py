"""Requests and responses of multiple testing."""

from typing import Annotated

from pydantic import ConfigDict, Field

from statbook_kit.http.arrays import Booleans, Vector, VectorWithNulls
from statbook_kit.http.schemas import Items, Name, Note, QuerySchema, Schema
from statbook_kit.http.table_data import TableData
from tables_api.core.distributions import Tail
from tables_api.core.multiple_testing import FixedMethod, Method
from tables_api.schemas import Alpha, Count, QueryDf

TestTail = Annotated[Tail | None, Field(description="The tail of each test. Default: `two-sided`.")]


class ThresholdsQuery(QuerySchema):
    method: FixedMethod = Field(examples=["bh"])
    """One of the methods whose thresholds don't depend on the data."""
    tests: Count = Field(examples=[316])
    """The number of tests."""
    ranks: Count | None = Field(None, examples=[3])
    """How many thresholds to return, from the smallest p-value's. Default: min(tests, 100)."""
    alpha: Alpha = 0.05
    df: QueryDf | None = None
    """Give it if the statistics are t; otherwise they are standard normal."""
    tail: TestTail = None


class Thresholds(Schema):
    """What the 1st, 2nd, … smallest p-value has to reach."""

    p_thresholds: Vector
    """The cutoff on p at each rank."""
    critical_values: Vector
    """The same cutoffs on the statistic."""


class AdjustRequest(TableData):
    """Send `p_values`, `statistics`, or a table with a row for each test."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"method": "bh", "statistics": [3.4, 2.5, 0.8], "labels": ["value", "momentum", "size"]}]
        }
    )

    method: Method
    """`bh`, `by`, `bky` and `storey` control the false discovery rate; the others the family-wise error rate."""
    p_values: Vector | None = None
    """The unadjusted p-values, from 0 to 1."""
    statistics: Vector | None = None
    """Standard normal statistics, or t statistics if `df` is given."""
    labels: Items[str] | None = None
    """A name for each test."""
    p_column: Name | None = None
    """A table's column of p-values. Default: the one named like p or p_value, or else its only numeric column."""
    statistic_column: Name | None = None
    """A table's column of statistics. Default, if none has p-values by its name: the one named like t or z."""
    label_column: Name | None = None
    """A table's column of names. Default: its first column of text."""
    tests: Count | None = None
    """The number of tests, if more were tried than are sent. Those not sent count as p = 1."""
    alpha: Alpha = 0.05
    df: float | None = None
    """Degrees of freedom of the statistics and of `critical_value`. 1e30 or more is infinite."""
    tail: TestTail = None


class Adjustment(Schema):
    """What survives, in the order sent."""

    adjusted_p_values: Vector
    """Compare these with `alpha`."""
    rejected: Booleans
    """Whether each adjusted p-value is at most `alpha`."""
    n_tests: int
    """The number of tests adjusted for."""
    n_rejected: int
    """The number of rejections."""
    rejected_labels: list[str]
    """The labels of the rejected tests. Empty if no labels were sent."""
    p_threshold: float
    """The method's own cutoff on p at the last rejected rank, or at the first if none is rejected."""
    critical_value: float | None
    """That cutoff on the statistic. Null if it is one-sided and every statistic passes."""
    pi0: float | None = None
    """`storey` only: the estimated share of true nulls."""
    column: str | None = None
    """With a table: the column that was read."""
    labels: list[str] | None = None
    """With a table that has them: each row's label."""
    statistics: VectorWithNulls | None = None
    """With a table of statistics: each as it was read, or null if it is missing."""
    p_values: VectorWithNulls | None = None
    """With a table: each row's unadjusted p-value, or null if it is missing."""
    warnings: list[Note]
    """What to know about the result, or about how a table was read."""
