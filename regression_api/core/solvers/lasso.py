"""The lasso's coefficients (Tibshirani, 1996)."""

from dataclasses import dataclass

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import Floats
from regression_api.core.solvers.lasso_solver import solve_path
from regression_api.core.solvers.path import Method, Path


@dataclass(frozen=True)
class LassoMethod(Method):
    """The grid holds textbook penalties, largest first."""

    certify_last: bool = False

    def path(self, design: Design) -> Path:
        weights = np.zeros((design.p, len(self.grid), design.q))
        for target in np.flatnonzero(design.cross.any(axis=0)).tolist():
            penalties = self.grid / design.targets.scale[target] / design.unit
            weights[:, :, target] = solve_path(design, target, penalties, self.certify_last)
        return Path(None, weights)


def solve(design: Design, penalty: float) -> Floats:
    """Features × responses: the exact solution at one penalty above 0."""
    entering = 2 * (np.abs(design.cross) * design.targets.scale).max() * design.unit
    warm_starts = entering * np.geomspace(1, 1e-4, 11)
    method = LassoMethod(np.append(warm_starts[warm_starts > penalty], penalty), certify_last=True)
    return method.path(design).coefficients()[:, -1]
