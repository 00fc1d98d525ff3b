"""Finds a row that dwarfs all the others, as a total, a stray header or a slip of the hand does."""

import numpy as np

from regression_api.core.algebra.sample import Sample
from statbook_kit.arrays import Indices
from statbook_kit.reader.thresholds import FEWEST_ROWS_DOMINATED, FEWEST_VALUES_DOMINATED, NEARLY_ALL_VARIATION


@np.errstate(all="ignore")
def find_dominant_rows(sample: Sample, columns: Indices) -> Indices:
    """Return the rows that hold over half of the variation in half of `columns`, or nine tenths of it in one."""
    found = sample.standardized
    shares = (found.farthest / found.lengths) ** 2
    held = columns[((shares > 0.5) & (found.lengths > found.rounding))[columns]]
    if sample.n < FEWEST_ROWS_DOMINATED or not len(held):
        return held[:0]
    holders = np.abs(found.rows[:, held]).argmax(axis=0)
    is_dominant = 2 * np.bincount(holders) >= len(columns)
    for row, column in zip(holders.tolist(), held.tolist(), strict=True):
        if shares[column] >= NEARLY_ALL_VARIATION and not is_dominant[row]:
            is_dominant[row] = len(np.unique(sample.rows[:, column])) >= FEWEST_VALUES_DOMINATED
    return is_dominant.nonzero()[0]
