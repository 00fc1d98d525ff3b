"""Standardised coefficients along a grid of penalties."""

from dataclasses import dataclass

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import Floats
from regression_api.core.solvers.path import Method


@dataclass(frozen=True)
class Trace:
    penalties: Floats  # largest first
    standardized_coefficients: Floats  # responses × steps × features


def trace_of(design: Design, method: Method, grid: Floats) -> Trace:
    return Trace(grid, design.standardized(method.path(design).coefficients().T))
