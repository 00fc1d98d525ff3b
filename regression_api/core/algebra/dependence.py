"""Which columns are exact combinations of which."""

from dataclasses import dataclass

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import norms
from regression_api.core.algebra.spectrum import Spectrum
from statbook_kit.arrays import Floats, Indices


@dataclass(frozen=True)
class Dependence:
    """Here x[:, redundant] = x[:, basis] @ weights, where the basis is the earliest columns that span the rest."""

    basis: Indices
    redundant: Indices
    weights: Floats  # 0 where a column's part is within rounding

    @property
    def involved(self) -> Indices:
        return np.union1d(self.basis[self.weights.any(axis=1)], self.redundant)


def find_dependence(design: Design, spectrum: Spectrum) -> Dependence:
    noise = design.features.noise
    columns = (spectrum.directions * spectrum.values).T / noise  # each column in units of its own noise
    orthonormal, strengths, _ = np.linalg.svd(columns.T, full_matrices=False)
    tolerance = min(max(10 / strengths[-1], 1e-7), 0.1 / np.sqrt(design.p))
    basis = _earliest_independent(orthonormal, tolerance)
    redundant = np.setdiff1d(np.arange(design.p), basis)
    inverse = np.asarray(np.linalg.inv(columns[:, basis]), dtype=float)
    weights = inverse @ columns[:, redundant]
    uncertainty = norms(inverse.T)[:, None] * np.hypot(norms(weights), 1)
    weights[np.abs(weights) <= np.minimum(uncertainty, np.abs(weights).max(axis=0) / 2)] = 0
    return Dependence(basis, redundant, weights * noise[redundant] / noise[basis, None])


def _earliest_independent(vectors: Floats, tolerance: float) -> Indices:
    """Go down the rows by Gram–Schmidt, and return the first ones that span the space."""
    rank = vectors.shape[1]
    found, chosen = np.empty((rank, rank)), list[int]()
    for index, vector in enumerate(vectors):
        earlier = found[: len(chosen)]
        for _ in range(2):
            vector = vector - (earlier @ vector) @ earlier
        if (length := np.linalg.norm(vector)) > tolerance:
            found[len(chosen)] = vector / length
            chosen.append(index)
            if len(chosen) == rank:
                break
    return np.array(chosen)
