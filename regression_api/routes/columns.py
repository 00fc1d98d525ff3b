"""Showing how a table is read."""

from api_kit.operation import operations
from regression_api import intake
from regression_api.schemas.columns import ColumnsRequest, ColumnsResult, ColumnSummary

router = operations("/v1/regression", "regression")


@router.post("/columns")
def describe_columns(body: ColumnsRequest) -> ColumnsResult:
    """The columns of a table, as a fit would read them."""
    from regression_api.data.roles import describe

    table = intake.table(body)
    each = [ColumnSummary(name=name, kind=kind, missing=missing) for name, kind, missing in describe(table)]
    return ColumnsResult(n_rows=table.n_rows, columns=each)
