"""Finds a row that dwarfs all the others, as a total or a stray header does."""

import numpy as np

from statbook_kit.arrays import Floats, Indices
from statbook_kit.reader.thresholds import FEWEST_ROWS_DOMINATED

_MANY_ROWS = 1000  # with more, it pays to rule out columns without copying them
_BLOCK_ROWS = 1000
_LEAST_UNCANCELLED = 1e-9  # of a column's uncentred squares. Less variation than this may be their rounding


def find_dominant_rows(rows: Floats, columns: Indices) -> Indices:
    """Return the rows that hold over half of the variation in at least half of `columns`, which must be sorted."""
    if len(rows) < FEWEST_ROWS_DOMINATED or not len(columns):
        return columns[:0]
    needed, held, unread = (len(columns) + 1) // 2, np.zeros(len(rows), dtype=np.intp), columns
    # Columns are read only while some row could still hold enough of them, which usually spares half.
    while len(unread) and (spare := held.max() + len(unread) - needed) >= 0:
        some, unread = unread[: spare + 2], unread[spare + 2 :]
        if len(rows) > _MANY_ROWS:
            some = _could_be_held(rows, some)
        np.add.at(held, _holders(rows[:, some]), 1)
    return (held >= needed).nonzero()[0]


def _holders(rows: Floats) -> Indices:
    """Return the row that holds over half of a column's variation, for each column that has such a row."""
    distances = rows - rows.sum(axis=0) / len(rows)
    np.abs(distances, out=distances)
    largest = distances.max(axis=0)
    distances /= np.maximum(largest, 1e-300)  # so that the squares neither overflow nor vanish
    is_held = (np.einsum("ij,ij->j", distances, distances) < 2) & (largest > 1e-300)
    return distances[:, is_held].argmax(axis=0)


@np.errstate(all="ignore")
def _could_be_held(rows: Floats, columns: Indices) -> Indices:
    """Return the columns in which one block of rows holds about half of the variation, or whose sums can't tell."""
    blocks = np.array_split(rows[:, columns[0] : columns[-1] + 1], max(len(rows) // _BLOCK_ROWS, 8))
    sizes = np.array([[len(block)] for block in blocks])
    parts = np.array([(np.ones(len(block)) @ block, np.einsum("ij,ij->j", block, block)) for block in blocks])
    sums, squares = parts[..., columns - columns[0]].transpose(1, 0, 2)
    mean = sums.sum(axis=0) / len(rows)
    variation = squares - 2 * mean * sums + sizes * mean**2
    total = variation.sum(axis=0)
    is_spread = (2.1 * variation.max(axis=0) < total) & (total > _LEAST_UNCANCELLED * squares.sum(axis=0) + 1e-250)
    return columns[~is_spread]
