"""Showing how a table is read."""

from typing import TYPE_CHECKING

from regression_api import responses
from regression_api.core.transforms.spectra import find_spectra
from regression_api.schemas.columns import ColumnsRequest, ColumnsResult, ColumnSummary, RowLeftOut
from statbook_kit.errors import clip
from statbook_kit.http import table_data
from statbook_kit.http.operation import CurrentLimits, operations
from statbook_kit.notes import Note

if TYPE_CHECKING:  # the reader is imported on first use, since Arrow adds to start-up time and memory
    from statbook_kit.reader.table import Table

router = operations("/v1/regression", "regression")

_MOST_ROWS_LISTED = 1000
_PREVIEW_ROWS = 5


@router.post("/columns")
def describe_columns(body: ColumnsRequest, limits: CurrentLimits) -> ColumnsResult:
    """Show how a fit would read a table.

    The answer has its format, its columns, and the rows that a fit would leave out or ask about.
    """
    table_data.form_of(body)
    table = table_data.table(body, limits, header_optional=True)
    origin, doubts = table.origin, [Note("doubtful_rows", table.doubt)] if table.doubts else []
    return ColumnsResult(
        n_rows=int(table.observed.sum()),
        columns=_summaries(table),
        format=origin.format,
        header=origin.has_header,
        encoding=origin.encoding,
        delimiter=origin.delimiter,
        decimal=table.decimal,
        sheet=origin.sheet,
        sheets=list(origin.sheets),
        rows_left_out=[RowLeftOut(**row._asdict()) for row in table.left_out[:_MOST_ROWS_LISTED]],
        doubtful_rows=list(table.doubts),
        warnings=responses.warnings(table.notes + doubts),
    )


def _summaries(table: "Table") -> list[ColumnSummary]:
    from statbook_kit.reader.cells.numbers import shortest
    from statbook_kit.reader.cells.values import NUMBER
    from statbook_kit.reader.columns.kinds import PLAIN, verdicts

    def as_read(column: int, row: int, kind: str) -> str:
        if table.holds[column, row] == NUMBER and kind in ("number", "mixed"):
            return shortest(table.as_typed(column, table.numbers[column, row]))
        return "" if table.missing[column, row] else clip(table.cell(column, row))

    unusual, rows = verdicts(table, table.observed), table.observed.nonzero()[0][:_PREVIEW_ROWS].tolist()
    found = {column: unusual.get(column, PLAIN) for column in range(len(table.names)) if table.is_named(column)}
    numeric = [column for column, verdict in found.items() if verdict.kind == "number" and not verdict.why_unused]
    in_spectrum = {numeric[at] for spectrum in find_spectra([table.names[at] for at in numeric]) for at in spectrum}
    return [
        ColumnSummary(
            name=table.names[column],
            missing=int(table.counts.gaps[column]),
            used=verdict.why_unused is None,
            in_spectrum=column in in_spectrum,
            preview=[as_read(column, row, verdict.kind) for row in rows],
            **verdict._asdict(),
        )
        for column, verdict in found.items()
    ]
