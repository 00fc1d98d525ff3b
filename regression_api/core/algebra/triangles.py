"""Replacing many rows by a few that have the same cross-products: the triangle R of their QR decomposition."""

from contextlib import suppress

import numpy as np

from regression_api.core.algebra import lapack
from regression_api.core.algebra.numerics import norms
from statbook_kit.arrays import Floats

_LEAST_INDEPENDENCE = 1e-3  # the least eigenvalue of the columns' correlations at which Cholesky leaves twelve digits


def condensed(rows: Floats, n_features: int, try_cholesky: bool = False) -> Floats:
    """Return few rows with the same X′X, X′Y and sums of squares as the `rows` [X, Y].

    No fit needs the products of one response with another, so they are not worked out when the responses are many.
    """
    if rows.shape[1] <= 2 * n_features:
        found = _by_cholesky(rows) if try_cholesky else None
        return _by_reflections(rows) if found is None else found
    basis, triangle = np.linalg.qr(rows[:, :n_features])
    explained = basis.T @ rows[:, n_features:]
    unexplained = norms(rows[:, n_features:] - basis @ explained)
    return np.block([[triangle, explained], [np.zeros(n_features), unexplained]])


def _by_reflections(matrix: Floats) -> Floats:
    """Decompose by Householder's method, in blocks of rows that fit in the cache."""
    rows, columns = matrix.shape
    block = max(8 * columns, 2**18 // columns)
    if rows > block:
        return _by_reflections(np.vstack([_by_reflections(matrix[at : at + block]) for at in range(0, rows, block)]))
    if matrix.size < 2**15:
        return np.asarray(np.linalg.qr(matrix, mode="r"))
    factored = np.array(matrix, order="F")
    panel = min(rows, columns, max(columns // 12, 16))  # numpy's QR factors each panel a column at a time
    lapack.call(
        "dgeqrt", rows, columns, panel, factored, rows, np.empty(panel * columns), panel, np.empty(panel * columns)
    )
    return np.triu(factored[:columns])


def _by_cholesky(matrix: Floats) -> Floats | None:
    """Decompose the cross-products, which is four times as quick. There is no answer if that would lose digits."""
    with np.errstate(all="ignore"):
        products = matrix.T @ matrix
    sums = products.diagonal()
    if sums.min() > 1e-280 and sums.max() < 1e280:
        with suppress(np.linalg.LinAlgError):
            np.linalg.cholesky(products - np.diag(sums * _LEAST_INDEPENDENCE))
            return np.asarray(np.linalg.cholesky(products, upper=True))
    return None
