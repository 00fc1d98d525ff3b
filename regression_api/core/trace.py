"""Standardised coefficients along a grid of penalties."""

from dataclasses import dataclass

from regression_api.core.design import Design
from regression_api.core.numerics import Floats
from regression_api.core.path import Method
from tables_api.core import work


@dataclass(frozen=True)
class Trace:
    penalties: Floats  # largest first
    standardized_coefficients: Floats  # responses × steps × features


def trace_of(design: Design, method: Method, grid: Floats) -> Trace:
    announce_trace(design, len(grid))
    work.announce(method.extra_seconds(design), "Use fewer penalties or responses.")
    return Trace(grid, design.standardized(method.path(design).coefficients().T))


def announce_trace(design: Design, steps: int) -> None:
    cells = steps * design.sample.n_features * design.q
    work.announce(2 * cells * work.SECONDS_PER_CELL_HELD, "Use fewer penalties, or leave out the trace.")
