"""A spreadsheet's last row is often its totals, which would wreck a fit without a sign."""

import re

import numpy as np

from core_kit.errors import InputError, quote
from regression_api.core.algebra.numerics import Floats
from regression_api.data.table import Table

_LABEL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|average|avg|mean|合计|总计):?", re.IGNORECASE)
_FEWEST_ROWS = 6  # in fewer, a row can equal the sum of the others by chance


def refuse_summary_row(table: Table, numeric_columns: list[Floats]) -> None:
    """By its label, or because in most columns it is the sum of the rows above."""
    first, last = table.columns[0] if table.columns else None, table.n_rows - 1
    if first and _LABEL.fullmatch(label := first.cell(last)) and first.text.to_pylist().count(label) == 1:
        raise table.error_at(
            first, last, f"is {quote(label)}, so it looks like a summary. Remove the row, or rename it."
        )
    sample = numeric_columns[:50]
    totals = sum(map(_ends_in_its_total, sample)) if table.n_rows >= _FEWEST_ROWS else 0
    if totals >= 2 and 2 * totals > len(sample):
        detail = f"Row {last} (counting from 0), the last, is the total of the rows above it."
        raise InputError(f"{detail} Remove it or, if it is data, move it up.", table.source)


def _ends_in_its_total(values: Floats) -> bool:
    above = values[:-1]
    return bool(abs(np.nansum(above) - values[-1]) < 1e-3 * abs(values[-1]) and np.count_nonzero(above) > 2)
