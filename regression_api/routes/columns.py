"""Showing how a table is read."""

from regression_api import responses
from regression_api.schemas.columns import ColumnsRequest, ColumnsResult, ColumnSummary, RowLeftOut
from statbook_kit.http import table_data
from statbook_kit.http.operation import CurrentLimits, operations

router = operations("/v1/regression", "regression")

_MOST_ROWS_LISTED = 1000


@router.post("/columns")
def describe_columns(body: ColumnsRequest, limits: CurrentLimits) -> ColumnsResult:
    """How a fit would read a table: its format, its columns, its first rows, and the rows that it leaves out."""
    from statbook_kit.reader.columns.description import describe

    table_data.form_of(body)
    table = table_data.table(body, limits, header_optional=True)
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
