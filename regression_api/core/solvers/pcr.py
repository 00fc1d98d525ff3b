"""Least squares on the leading components: b = Σ vₖ·(uₖ′y)/sₖ (Massy, 1965)."""

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.lapack import leading_eigenpairs
from regression_api.core.algebra.normal_equations import (
    UNCORRECTED_CONDITION,
    RowSide,
    Side,
    count_unknowns,
    smaller_side,
)
from regression_api.core.algebra.stack import Stack
from regression_api.core.solvers.path import CountsComponents, Forecast, Path
from statbook_kit.arrays import Floats, Mask

_CORRECTABLE_CONDITION = 1e13
_MOST_CORRECTIONS = 6
_SETTLED = 1e-7  # a turn this small leaves an error that is a hundred times smaller
_FEW = 1 / 12  # of a matrix's eigenvectors: up to this share, finding only those is quicker


class PcrMethod(CountsComponents):
    """Principal components regression, over a grid of numbers of components."""

    def path(self, design: Design) -> Path:
        spectrum, most = design.spectrum, int(self.grid[-1])
        return self.summed(spectrum.directions[:, :most], (spectrum.projections / spectrum.values[:, None])[:most])

    def stack_cells(self, design: Design, left_out: float) -> int | None:
        most, size = int(self.grid[-1]), count_unknowns(design, left_out)
        if not 0 < most <= design.most_components or design.known_condition(most) > _CORRECTABLE_CONDITION:
            return None
        return 2 * size * size + most * (design.p + len(self.grid) * design.q)

    def most_stack_cells(self, design: Design) -> int:
        """PCR's stacks are smaller, because each set's decomposition is long enough to be worth another core."""
        return super().most_stack_cells(design) // 4

    def forecast(self, stack: Stack, held_x: Floats, held_y: Floats) -> Forecast:
        side, most = smaller_side(stack), int(self.grid[-1])

        # 1. Only the components that the grid takes need be found, and well conditioned.
        few = most <= _FEW * side.matrix.shape[-1]
        only_leading = few and stack.design.known_condition(most) < UNCORRECTED_CONDITION / 10
        found = _only_leading(stack, side.matrix, most) if only_leading else None
        values, vectors = found or _largest_first(*np.linalg.eigh(side.matrix))
        largest = stack.before_subtraction(values[:, 0])
        sound = values[:, most - 1] > np.maximum(largest / _CORRECTABLE_CONDITION, stack.noise_floor)
        kept_values, kept = np.where(sound[:, None], values[:, :most], 1), vectors[:, :most].copy()
        doubtful = (kept_values[sound] < largest[sound, None] / UNCORRECTED_CONDITION).any(axis=0)

        # 2. Correct the doubtful ones, which are the last.
        if doubtful.any():
            first = int(doubtful.argmax())
            kept_values[:, first:], kept[:, first:], sound = _corrected(side, values, vectors, first, most, sound)

        # 3. Regress on each component.
        loadings = kept @ side.right_side.mT / kept_values[..., None]
        if not (doubtful.any() and isinstance(side, RowSide)):
            return Forecast(self.summed(kept.mT, loadings), side.predictors(held_x), sound)
        lengths = np.sqrt(kept_values)[..., None]
        directions = side.coefficients(kept) / lengths
        directions -= np.tril(directions @ directions.mT, -1) @ directions  # what rounding let in of larger components
        return Forecast(self.summed(directions.mT, loadings * lengths), held_x, sound)


def _only_leading(stack: Stack, matrices: Floats, count: int) -> tuple[Floats, Floats] | None:
    """Find just the leading eigenpairs. There is no answer if some need correcting, which takes all the others."""
    pairs = [leading_eigenpairs(matrix, count) for matrix in matrices]
    values, vectors = _largest_first(*map(np.array, zip(*pairs, strict=True)))
    doubtful = values[:, -1] < stack.before_subtraction(values[:, 0]) / UNCORRECTED_CONDITION
    return None if doubtful.any() else (values, vectors)


def _largest_first(values: Floats, vectors: Floats) -> tuple[Floats, Floats]:
    """Reorder eigh's result: the largest eigenvalue first, and one eigenvector in each row."""
    return values[:, ::-1], np.ascontiguousarray(vectors.mT[:, ::-1])


@np.errstate(all="ignore")  # equal eigenvalues make a correction that never settles
def _corrected(
    side: Side, values: Floats, vectors: Floats, first: int, end: int, sound: Mask
) -> tuple[Floats, Floats, Mask]:
    """Correct eigenpairs `first` to `end` by Newton's method, with residuals that go through the rows.

    Return their values, their vectors, and which training sets settled.
    """
    some, own = vectors[:, first:end].copy(), np.s_[:, np.arange(end - first), np.arange(first, end)]
    for _ in range(_MOST_CORRECTIONS):
        images = side.left_side(side.coefficients(some))
        better_values = np.vecdot(some, images)[..., None]
        turns = (images - better_values * some) @ vectors.mT / (better_values - values[:, None])
        turns[own] = 0
        some += turns @ vectors
        some /= np.linalg.norm(some, axis=-1, keepdims=True)
        settled = sound & (np.abs(turns).max(axis=(1, 2)) <= _SETTLED)
        if (settled == sound).all():
            break
    some[~settled], better_values[~settled] = 0, 1
    return better_values[..., 0], some, settled
