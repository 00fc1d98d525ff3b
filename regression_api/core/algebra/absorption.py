"""Taking one or two sets of fixed effects out of some columns, with no dummy variables built.

Call the dummy variables A and B, where A has more levels. A′WA is diagonal, so A's effects are weighted means. What is
left for B's is the Schur complement B′WB − C′(A′WA)⁻¹C, where C = A′WB (Abowd, Creecy and Kramarz, 2002). It is the
Laplacian of a graph on B's levels, so it has one solution once a level of each connected set is held at 0.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, cg

from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError

_MOST_LEVELS_FACTORED = 1000  # with more, the Schur complement is too large to form, and conjugate gradients solve it
_TOLERANCE = 1e-14
_NO_SOLUTION = "The two columns' effects can't be told apart to full precision. Absorb one, or use more even weights."


class Absorption:
    """The projection on the effects of one or two columns. `codes` has, for each column, each row's level from 0."""

    rank: int  # of the dummy variables
    connected_sets: list[Indices] | None = None  # of each column's levels, if there are several sets

    def __init__(self, codes: Sequence[Indices], weights: Floats | None) -> None:
        self._swapped = len(codes) == 2 and codes[1].max() > codes[0].max()
        self._codes = codes[::-1] if self._swapped else codes
        self._weights, self._totals = weights, np.bincount(self._codes[0], weights)[:, None]
        self.rank = len(self._totals)
        if len(codes) == 2:
            self._prepare_second(np.ones(len(codes[0])) if weights is None else weights)

    def split(self, within: Floats) -> tuple[Floats, list[Floats]]:
        """Take the effects out of the columns, in place. Return those, and each set of effects as levels × columns."""
        first = self._sums(0, within) / self._totals
        self._subtract(0, first, within)
        if len(self._codes) == 1:
            return within, [first]
        second = np.zeros((len(self._is_free), within.shape[1]))
        second[self._is_free] = self._solve(self._sums(1, within)[self._is_free])
        correction = -(self._shared @ second) / self._totals
        self._subtract(1, second, within)
        self._subtract(0, correction, within)
        return within, [second, first + correction] if self._swapped else [first + correction, second]

    def _sums(self, which: int, columns: Floats) -> Floats:
        """Return A′W or B′W times the columns."""
        weighted = columns if self._weights is None else columns * self._weights[:, None]
        return np.column_stack([np.bincount(self._codes[which], column) for column in weighted.T])

    def _subtract(self, which: int, effects: Floats, columns: Floats) -> None:
        for column, of_levels in zip(columns.T, effects.T, strict=True):
            column -= of_levels.take(self._codes[which])

    def _prepare_second(self, weights: Floats) -> None:
        self._shared = shared = sparse.csr_array((weights, tuple(self._codes)))  # C
        of_a, of_b = shared.shape
        starts = np.append(shared.indptr, np.full(of_b, shared.nnz))
        links = sparse.csr_array((shared.data, shared.indices + of_a, starts), shape=(of_a + of_b,) * 2)
        count, set_of_level = connected_components(links, directed=False)
        self.rank += of_b - count
        if count > 1:
            sets = np.split(set_of_level.astype(np.intp), [of_a])
            self.connected_sets = sets[::-1] if self._swapped else sets
        self._is_free = np.ones(of_b, dtype=bool)
        self._is_free[np.unique(set_of_level[of_a:], return_index=True)[1]] = False
        self._solve = self._by_cholesky() if of_b <= _MOST_LEVELS_FACTORED else self._by_conjugate_gradients()

    def _by_cholesky(self) -> Callable[[Floats], Floats]:
        shared = self._shared
        if np.prod(shared.shape) <= 4 * shared.nnz:  # a panel that is mostly filled multiplies faster as it is
            shared = shared.toarray()
        laplacian = -sparse.csr_array(shared.T @ (shared / self._totals)).toarray()
        np.fill_diagonal(laplacian, 0)
        np.fill_diagonal(laplacian, -laplacian.sum(axis=1))  # each row sums to 0, and this way nothing cancels
        try:
            factor = linalg.cho_factor(laplacian[np.ix_(self._is_free, self._is_free)])
        except linalg.LinAlgError:
            raise InputError(_NO_SOLUTION, "absorb", code="no_solution") from None
        return lambda sums: linalg.cho_solve(factor, sums)

    def _by_conjugate_gradients(self) -> Callable[[Floats], Floats]:
        shared = self._shared[:, self._is_free]
        shares, totals, shape = (shared / self._totals).T.tocsr(), shared.sum(axis=0), (shared.shape[1],) * 2
        laplacian = LinearOperator(shape, lambda effects: totals * effects - shares @ (shared @ effects), dtype=float)

        def solve(sums: Floats) -> Floats:
            unit = np.abs(sums).max(initial=0) or 1
            effects, failed = cg(laplacian, sums / unit, rtol=_TOLERANCE, M=sparse.diags_array(1 / totals))
            if failed:
                raise InputError(_NO_SOLUTION, "absorb", code="no_solution")
            return effects * unit

        return lambda sums: np.column_stack([solve(column) for column in sums.T])
