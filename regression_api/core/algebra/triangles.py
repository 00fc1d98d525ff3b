"""Replacing many rows by a few that have the same cross-products: the triangle R of their QR decomposition."""

import numpy as np

from regression_api.core.algebra.numerics import norms
from statbook_kit.arrays import Floats

_CELLS_AT_ONCE = 2**17  # about what fits in the cache


def condensed(rows: Floats, n_features: int) -> Floats:
    """Return few rows with the same X′X, X′Y and sums of squares as the `rows` [X, Y].

    No fit needs the products of one response with another, so they are not worked out when the responses are many.
    """
    if rows.shape[1] <= 2 * n_features:
        return _triangle(rows)
    basis, triangle = np.linalg.qr(rows[:, :n_features])
    explained = basis.T @ rows[:, n_features:]
    unexplained = norms(rows[:, n_features:] - basis @ explained)
    return np.block([[triangle, explained], [np.zeros(n_features), unexplained]])


def _triangle(matrix: Floats) -> Floats:
    """Decompose a long matrix a block of rows at a time, and then the blocks' triangles together."""
    rows, columns = matrix.shape
    block = max(16 * columns, _CELLS_AT_ONCE // columns)
    if rows > 2 * block:
        return _triangle(np.vstack([_triangle(matrix[start : start + block]) for start in range(0, rows, block)]))
    return np.asarray(np.linalg.qr(matrix, mode="r"))
