"""Finds a row that dwarfs all the others, as a total or a stray header does."""

import numpy as np

from statbook_kit.arrays import Floats, Indices
from statbook_kit.reader.thresholds import FEWEST_ROWS_DOMINATED

_SAMPLED_ROWS = 500  # enough that their variation alone rules out an ordinary column


def find_dominant_rows(rows: Floats, columns: Indices) -> Indices:
    """Return the rows that hold over half of the variation in at least half of `columns`. There are at most two."""
    if len(rows) < FEWEST_ROWS_DOMINATED or not len(columns):
        return columns[:0]
    if len(rows) > 2 * _SAMPLED_ROWS:
        # Such a row must show in any set of more than half of the columns, so a large table needs only those read.
        suspects = _could_be_dominated(rows, columns[: len(columns) // 2 + 1])
        if not len(_holders(rows[:, suspects])):
            return columns[:0]
    holders = _holders(rows if len(columns) == rows.shape[1] else rows[:, columns])
    return holders[:0] if 2 * len(holders) < len(columns) else np.flatnonzero(2 * np.bincount(holders) >= len(columns))


def _holders(rows: Floats) -> Indices:
    """Return the row that holds over half of a column's variation, for each column that has such a row."""
    distances = rows - rows.sum(axis=0) / len(rows)
    np.abs(distances, out=distances)
    largest = distances.max(axis=0)
    distances /= np.maximum(largest, 1e-300)  # so that the squares neither overflow nor vanish
    is_held = (np.einsum("ij,ij->j", distances, distances) < 2) & (largest > 1e-300)
    return distances[:, is_held].argmax(axis=0)


def _could_be_dominated(rows: Floats, columns: Indices) -> Indices:
    """No row is further from the mean than a column's range, and no sample varies more than all the rows do."""
    leading = rows[:, : columns[-1] + 1]
    ranges = (leading.max(axis=0) - leading.min(axis=0))[columns]
    sample = rows[:: len(rows) // _SAMPLED_ROWS, columns] / np.where(ranges > 0, ranges, np.inf)
    return columns[len(sample) * sample.var(axis=0) < 2]
