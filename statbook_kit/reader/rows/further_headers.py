"""Finds rows of numbers that may be a further header: years, codes or wavelengths."""

import numpy as np

from statbook_kit.arrays import Indices
from statbook_kit.reader.cells.values import BLANK, WORD
from statbook_kit.reader.table import Table
from statbook_kit.reader.thresholds import FEWEST_AXIS_COLUMNS, HEADER_CHANCE, HEADER_ROWS, ROWS_COMPARED, YEARS


def further_headers(table: Table) -> dict[int, str]:
    """Return the first rows, for as long as their labels or their numbers are of another kind than those below."""
    found, below = dict[int, str](), np.arange(HEADER_ROWS, min(HEADER_ROWS + ROWS_COMPARED, table.n_rows))
    for row in range(HEADER_ROWS if len(below) > 1 and table.origin.has_header else 0):
        if row not in table.set_aside:
            if not (_has_odd_label(table, row, below) or labels_the_columns(table, row, below)):
                break
            found[row] = "looks like a second header"
    return found


def labels_the_columns(table: Table, row: int, others: Indices) -> bool:
    """Whether a row holds only years or only whole numbers, or runs along an axis, and none of the `others` does."""
    columns = table.numeric_columns[:200]
    values = table.numbers[columns, row]
    columns, values = columns[values == values], values[values == values]
    steps = values[1:] - values[:-1]
    if len(values) >= FEWEST_AXIS_COLUMNS and (steps * np.sign(steps[0]) > 0).all():
        other_steps = np.diff(table.numbers[columns[:, None], others], axis=0)
        if not (other_steps * np.sign(steps[0]) >= 0).all(axis=0).any():
            return True
    if (values != values.round()).any() or set(values.tolist()) <= {0, 1, 100}:  # series start there, and so do indices
        return False
    rest = table.numbers[columns[:, None], others]
    rest = rest[:, (rest == rest).any(axis=0)]
    is_alike = ~(np.abs(rest - rest.round()) > 0)
    if 2 * np.count_nonzero(is_year := (values >= YEARS[0]) & (values <= YEARS[1])) > len(values):
        is_alike[is_year] &= ~((rest[is_year] < YEARS[0]) | (rest[is_year] > YEARS[1]))
    chances = (is_alike[values != 0].sum(axis=1) + 0.5) / (rest.shape[1] + 1)
    return bool(chances.prod() < HEADER_CHANCE and not is_alike.all(axis=0).any())


def _has_odd_label(table: Table, row: int, others: Indices) -> bool:
    """Unlike those of the `others`, a row's first cell ends in a colon, or is empty beside only whole numbers."""
    if table.holds[0, row] == WORD and table.cell(0, row).endswith((":", "：")):
        return not table.cell(0, others[0]).endswith((":", "："))
    is_nameless = table.holds[0, row] == BLANK and (table.holds[0, others] == WORD).all()
    return bool(is_nameless and not (np.abs(table.numbers[:, row]) % 1 > 0).any())
