"""Standardised coefficients along a grid of penalties, and what He (chapter 7) reads from ridge's."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import checked_units
from regression_api.core.solvers.path import Method
from regression_api.core.solvers.ridge import RidgeMethod
from regression_api.core.tuning.penalties import log_grid
from regression_api.core.tuning.ridge_diagnostics import RidgeDiagnostics
from statbook_kit.arrays import Floats, Mask

DropReason = Literal["small_and_stable", "shrinks_to_zero", "unstable"]

_SMALL_COEFFICIENT = 0.1


@dataclass(frozen=True)
class Trace:
    penalties: Floats  # largest first
    standardized_coefficients: Floats  # responses × steps × features


@dataclass(frozen=True)
class RidgeTrace(Trace):
    max_vif: Floats
    sse_ratio: Floats
    gcv: Floats  # responses × steps
    drop_reasons: dict[DropReason, Mask]  # each responses × features


def trace_of(design: Design, method: Method) -> Trace:
    return Trace(method.grid, design.standardized(method.path(design).coefficients().T))


def ridge_trace(design: Design, diagnostics: RidgeDiagnostics, grid: Floats | None) -> RidgeTrace:
    grid = diagnostics.default_grid() if grid is None else grid
    units = design.targets.scale[:, None] ** 2
    checked_units(units, "GCV")
    return RidgeTrace(
        **vars(trace_of(design, RidgeMethod(grid))),
        max_vif=diagnostics.max_vif(grid),
        sse_ratio=diagnostics.sse_ratio(grid),
        gcv=diagnostics.gcv(grid).T * units,
        drop_reasons=_drop_reasons(design, diagnostics),
    )


def _drop_reasons(design: Design, diagnostics: RidgeDiagnostics) -> dict[DropReason, Mask]:
    """Read He's three reasons off the trace from near least squares to k = 1, whatever the caller's grid."""
    k_is_one = design.features.squares.mean() * design.unit**2
    grid = log_grid(k_is_one, diagnostics.default_grid()[-1], 50)
    path = trace_of(design, RidgeMethod(grid)).standardized_coefficients
    highest, lowest, last = path.max(axis=1), path.min(axis=1), np.abs(path[:, 0])
    largest = np.maximum(highest, -lowest)
    small = largest < _SMALL_COEFFICIENT
    return {
        "small_and_stable": small,
        "shrinks_to_zero": ~small & (last < np.minimum(_SMALL_COEFFICIENT, largest / 4)),
        "unstable": ~small & (np.minimum(highest, -lowest) > _SMALL_COEFFICIENT / 2),
    }
