"""Showing how a table is read."""

from api_kit.operation import CurrentLimits, operations
from regression_api import intake, responses
from regression_api.schemas.columns import ColumnsRequest, ColumnsResult, ColumnSummary, RowLeftOut

router = operations("/v1/regression", "regression")

_MOST_ROWS_LISTED = 1000


@router.post("/columns")
def describe_columns(body: ColumnsRequest, limits: CurrentLimits) -> ColumnsResult:
    """How a fit would read a table: its format, its columns, its first rows, and the rows that it leaves out."""
    from regression_api.data.columns.description import describe

    intake.form_of(body)
    table = intake.table(body, limits, header_optional=True)
    origin = table.origin
    return ColumnsResult(
        n_rows=int(table.observed.sum()),
        columns=[ColumnSummary(**each._asdict(), used=each.why_unused is None) for each in describe(table)],
        format=origin.format,
        header=origin.has_header,
        encoding=origin.encoding,
        delimiter=origin.delimiter,
        decimal=table.decimal,
        sheet=origin.sheet,
        sheets=list(origin.sheets),
        rows_left_out=[RowLeftOut(**row._asdict()) for row in table.left_out[:_MOST_ROWS_LISTED]],
        warnings=responses.warnings(table.notes),
    )
