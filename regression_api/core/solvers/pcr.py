"""Least squares on the leading components: b = Σ vₖ·(uₖ′y)/sₖ (Massy, 1965)."""

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import Floats
from regression_api.core.solvers.path import CountsComponents, SpectralMethod


class PcrMethod(CountsComponents, SpectralMethod):
    def filter(self, values: Floats, design: Design) -> Floats:
        return (np.arange(values.shape[-2])[:, None] < self.grid) / values


class OlsMethod(SpectralMethod):
    """Every component that a training set has, so that one whose features are dependent still predicts."""

    def filter(self, values: Floats, design: Design) -> Floats:
        return 1 / values
