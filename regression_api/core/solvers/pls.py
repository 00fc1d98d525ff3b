"""Partial least squares: b = Σ rₖ·qₖ′ over its components (Wold)."""

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import Mask
from regression_api.core.algebra.stack import Stack
from regression_api.core.solvers import pls_kernel
from regression_api.core.solvers.path import CountsComponents, Path
from regression_api.core.solvers.pls_kernel import Factors


class PlsMethod(CountsComponents):
    def path(self, design: Design) -> Path:
        path = self._filtered(factors_of(design, int(self.grid[-1])))
        assert path.directions is not None
        return Path(path.directions[0], path.weights[0])

    def stack_cells(self, design: Design, held_rows: float) -> int:
        most, p = int(self.grid[-1]), design.p
        return most * (3 * p + len(self.grid) * design.q)

    def stack_path(self, stack: Stack) -> tuple[Path, Mask]:
        factors, sound = pls_kernel.from_cross_products(stack, int(self.grid[-1]))
        return self._filtered(factors), sound

    def _filtered(self, factors: Factors) -> Path:
        taken = np.arange(factors.spent.shape[1])[:, None] < self.grid
        return Path.filtered(factors.rotations.swapaxes(1, 2), taken, factors.y_loadings)


def factors_of(design: Design, components: int) -> Factors:
    """As many as are asked for, or as the rank allows."""
    if components <= design.most_components and design.p and design.targets.varies.all():
        factors, sound = pls_kernel.from_cross_products(Stack(design, [np.empty(0, dtype=np.intp)]), components)
        if sound[0]:
            return factors
    return pls_kernel.from_spectrum(design, components)
