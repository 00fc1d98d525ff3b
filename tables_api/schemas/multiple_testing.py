"""The requests and responses of multiple testing."""

from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field

from statbook_kit.http.arrays import Booleans, Integers, Vector, VectorWithNulls
from statbook_kit.http.schemas import Items, Name, Note, QuerySchema, Schema
from statbook_kit.http.table_data import TableData
from tables_api.core.distributions import Tail
from tables_api.core.multiple_testing.adjustment import FixedMethod, Method, fixed_method_named, method_named
from tables_api.schemas.fields import Alpha, Count, QueryDf

TestTail = Annotated[Tail | None, Field(description="The tail of each test. The default is `two-sided`.")]


class ThresholdsQuery(QuerySchema):
    method: Annotated[FixedMethod, BeforeValidator(fixed_method_named)] = Field(examples=["bh"])
    """One of the methods whose thresholds don't depend on the data, in any letter case."""
    tests: Count = Field(examples=[316])
    """The number of tests."""
    ranks: Count | None = Field(None, examples=[3])
    """The number of thresholds to return, starting with the smallest p-value's. The default is min(tests, 100)."""
    alpha: Alpha = 0.05
    df: QueryDf | None = None
    """The degrees of freedom, if the statistics are t. Without it they are standard normal."""
    tail: TestTail = None


class Thresholds(Schema):
    """The cutoffs that the smallest p-value, the second smallest, and so on, have to reach."""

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

    method: Annotated[Method, BeforeValidator(method_named)]
    """The method, in any letter case. `bh`, `by`, `bky` and `storey` control the false discovery rate, and the others
    the family-wise error rate."""
    p_values: Vector | None = None
    """The unadjusted p-values, from 0 to 1."""
    statistics: Vector | None = None
    """The test statistics. They are standard normal, or t if `df` is given."""
    labels: Items[str] | None = None
    """A name for each test."""
    p_column: Name | None = None
    """The table's column of p-values. By default it is the one whose name says p-value, or a lone one without a name.
    A column named like `LOG10P` is read as log₁₀ p or its negative, and is never taken unasked."""
    statistic_column: Name | None = None
    """The table's column of statistics. It is taken unasked only if it is the only column of numbers, and is named
    like t or z."""
    label_column: Name | None = None
    """The table's column of names. By default it is the first other column of mostly different text, or else of mostly
    different whole numbers, or else the first of text."""
    df_column: Name | None = None
    """The table's column of each statistic's degrees of freedom. Without `df`, it is by default the one named df."""
    tests: Count | None = None
    """The number of tests, if more were tried than are sent. Those not sent count as p = 1."""
    alpha: Alpha = 0.05
    df: float | None = None
    """The degrees of freedom of the statistics and of `critical_value`. 1e30 or more is infinite."""
    tail: TestTail = None


class Adjustment(Schema):
    """The adjusted p-values and the rejections, in the order sent."""

    adjusted_p_values: VectorWithNulls
    """The adjusted p-values, to compare with `alpha`. One is null where a table's value is missing."""
    rejected: Booleans
    """Each entry says whether that adjusted p-value is at most `alpha`."""
    n_tests: int
    """The number of tests adjusted for. A missing value is no test."""
    n_rejected: int
    """The number of rejections."""
    rejected_labels: list[str]
    """The labels of the rejected tests. The list is empty if the tests have no labels."""
    p_threshold: float
    """The method's own cutoff on p at the last rejected rank, or at the first if none is rejected."""
    critical_value: float | None
    """The same cutoff on the statistic. It is null if their df differ, or if every one-sided statistic passes."""
    pi0: float | None = None
    """The estimated share of true null hypotheses. Only `storey` has it."""
    column: str | None = None
    """The name of the column that was read, if a table was sent."""
    label_column: str | None = None
    """The name of the column that gave the labels."""
    labels: list[str] | None = None
    """Each row's label, if a table with labels was sent."""
    lines: Integers | None = None
    """Each row's line in the text or row in the sheet, as messages give it, if the table has no labels."""
    statistics: VectorWithNulls | None = None
    """Each row's statistic as it was read, or null if it is missing. Only a table of statistics has them."""
    p_values: VectorWithNulls | None = None
    """Each row's unadjusted p-value, or null if it is missing. Only a table has them."""
    warnings: list[Note]
    """The warnings say what to know about the result, or about how a table was read."""
