"""An Arrow table, such as a data frame, as a table."""

import pyarrow as pa

from regression_api.data.column import Column
from regression_api.data.table import Table


def from_arrow(table: pa.Table) -> Table:
    """Numeric columns stay numbers, and any other is read as its text."""
    columns = []
    for name, chunks in zip(table.column_names, table.columns, strict=True):
        cells = chunks.combine_chunks()
        if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            columns.append(Column(name, cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)))
        else:
            columns.append(Column(name, cells.cast(pa.string())))
    return Table(columns, table.num_rows, "records")
