"""Principal components regression (Massy 1965).

With the eigenpairs (λₖ, vₖ) of X′X, largest first, the fit on m components is b = Σ vₖ·(vₖ′X′y)/λₖ, for k up to m.
"""

import numpy as np
import scipy.linalg

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.normal_equations import UNCORRECTED_CONDITION, RowSide, Side, smaller_side
from regression_api.core.algebra.stack import Stack
from regression_api.core.solvers.path import CountsComponents, Forecast, Path
from statbook_kit.arrays import Floats, Mask

_CORRECTABLE_CONDITION = 1e13
_MOST_CORRECTIONS = 6
_CONVERGED = 1e-7  # a rotation by this angle leaves an error that is a hundred times smaller
_FEW = 1 / 12  # of a matrix's eigenvectors: up to this share, finding only those is quicker


class PcrMethod(CountsComponents):
    """Principal components regression, over a grid of numbers of components."""

    def path(self, design: Design) -> Path:
        """From the SVD X = U·diag(s)·V′, in which vₖ′X′y/λₖ is uₖ′y/sₖ."""
        spectrum, most = design.spectrum, int(self.grid[-1])
        return self.summed(spectrum.directions[:, :most], (spectrum.projections / spectrum.values[:, None])[:most])

    def can_forecast(self, design: Design) -> bool:
        most = int(self.grid[-1])
        return 0 < most <= design.most_components and design.known_condition(most) <= _CORRECTABLE_CONDITION

    def forecast(self, stack: Stack, held_x: Floats, held_y: Floats) -> Forecast:
        side, most = smaller_side(stack), int(self.grid[-1])

        # 1. Find the eigenpairs. The error of each is in proportion to the largest eigenvalue over its own.
        eigenvalues, eigenvectors = _eigenpairs(stack, side.matrix, most)
        largest = stack.before_subtraction(eigenvalues[:, 0])
        reliable = eigenvalues[:, most - 1] > np.maximum(largest / _CORRECTABLE_CONDITION, stack.noise_floor)
        values, vectors = np.where(reliable[:, None], eigenvalues[:, :most], 1), eigenvectors[:, :most].copy()
        inaccurate = (values[reliable] < largest[reliable, None] / UNCORRECTED_CONDITION).any(axis=0)

        # 2. Refine the inaccurate ones, which are the last.
        if inaccurate.any():
            last = slice(int(inaccurate.argmax()), most)
            values[:, last], vectors[:, last], reliable = _refined(side, eigenvalues, eigenvectors, last, reliable)

        # 3. Regress on each component.
        slopes = vectors @ side.right_side.mT / values[..., None]
        if not (inaccurate.any() and isinstance(side, RowSide)):
            return Forecast(self.summed(vectors.mT, slopes), side.predictors(held_x), reliable)

        # 4. The eigenvectors of XX′ are the uₖ, and vₖ = X′uₖ/sₖ magnifies their errors along the larger components.
        #    Reorthogonalise the vₖ by one step of Gram–Schmidt.
        singular_values = np.sqrt(values)[..., None]
        directions = side.coefficients(vectors) / singular_values
        directions -= np.tril(directions @ directions.mT, -1) @ directions
        return Forecast(self.summed(directions.mT, slopes * singular_values), held_x, reliable)


def _eigenpairs(stack: Stack, matrices: Floats, count: int) -> tuple[Floats, Floats]:
    """Return at least the `count` largest, largest first, with one eigenvector in each row. Refining needs them all."""
    size = matrices.shape[-1]
    only_leading = count <= _FEW * size and stack.design.known_condition(count) < UNCORRECTED_CONDITION / 10
    if only_leading:
        values, vectors = scipy.linalg.eigh(matrices, subset_by_index=(size - count, size - 1), check_finite=False)
    if not only_leading or (values[:, 0] < stack.before_subtraction(values[:, -1]) / UNCORRECTED_CONDITION).any():
        values, vectors = np.linalg.eigh(matrices)
    return values[:, ::-1], np.ascontiguousarray(vectors.mT[:, ::-1])


@np.errstate(all="ignore")  # with equal eigenvalues it never converges
def _refined(side: Side, values: Floats, vectors: Floats, wanted: slice, reliable: Mask) -> tuple[Floats, Floats, Mask]:
    """Refine the `wanted` eigenpairs of a matrix A by Newton's method (Dongarra, Moler and Wilkinson 1983).

    The residuals A·v − λ·v go through the rows, which have digits that A has lost. Also say which sets converged.
    """
    refined, places = vectors[:, wanted].copy(), np.arange(wanted.start, wanted.stop)
    for _ in range(_MOST_CORRECTIONS):
        products = side.left_side(side.coefficients(refined))
        rayleigh_quotients = np.vecdot(refined, products)[..., None]
        residuals = products - rayleigh_quotients * refined
        angles = residuals @ vectors.mT / (rayleigh_quotients - values[:, None])  # towards each other eigenvector
        angles[:, places - wanted.start, places] = 0
        refined += angles @ vectors
        refined /= np.linalg.norm(refined, axis=-1, keepdims=True)
        converged = reliable & (np.abs(angles).max(axis=(1, 2)) <= _CONVERGED)
        if (converged == reliable).all():
            break
    refined[~converged], rayleigh_quotients[~converged] = 0, 1
    return rayleigh_quotients[..., 0], refined, converged
