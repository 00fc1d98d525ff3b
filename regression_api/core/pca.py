"""Principal components of the centred, scaled features."""

from dataclasses import dataclass

import numpy as np

from regression_api.core.algebra.design import FullDesign
from regression_api.core.algebra.numerics import Floats, checked_units, squares
from regression_api.core.dataset import Dataset, Note
from regression_api.core.tuning.selection import check_rank

_TIE = 1e-9


@dataclass(frozen=True)
class Components:
    """The first three fields cover every component; the rest, those kept, with one row a component."""

    eigenvalues: Floats
    proportion: Floats
    cumulative: Floats
    weights: Floats
    loadings: Floats
    communalities: Floats
    scores: Floats | None  # one row an observation


def analyse(
    data: Dataset, components: int | None = None, *, standardize: bool = True, scores: bool = False
) -> tuple[Components, list[Note]]:
    design = FullDesign(data, standardize)
    return describe(design, design.spectrum.rank if components is None else components, scores), design.notes


def describe(design: FullDesign, kept: int, scores: bool) -> Components:
    spectrum = design.spectrum
    check_rank(kept, spectrum.rank)
    values = spectrum.values
    if 0 < kept < spectrum.rank and values[kept] > values[kept - 1] * (1 - _TIE):
        tie = f"Components {kept} and {kept + 1} have the same variance, so which one is kept is arbitrary."
        design.notes.append(Note("tied_components", f"{tie} Keep both or neither."))
    eigenvalues = (values * design.unit) ** 2 / design.divisor
    checked_units(eigenvalues, "an eigenvalue")
    weights = spectrum.directions[:, :kept].T
    weights = weights * signs(weights)[:, None]
    loadings = weights * values[:kept, None] / np.sqrt(design.squares[: design.p])
    return Components(
        eigenvalues=eigenvalues,
        proportion=values**2 / (values**2).sum(),
        cumulative=cumulative_shares(values),
        weights=design.spread_over_features(weights),
        loadings=design.spread_over_features(loadings),
        communalities=design.spread_over_features(squares(loadings)),
        scores=design.x @ weights.T * design.unit if scores else None,
    )


def cumulative_shares(values: Floats) -> Floats:
    running = np.cumsum(values**2)
    return running / running[-1]


def signs(vectors: Floats) -> Floats:
    """For each row, the sign that makes its largest entry positive, or the first of those that tie for largest."""
    sizes = np.abs(vectors)
    leading = np.argmax(sizes >= sizes.max(axis=1, keepdims=True) - _TIE, axis=1)
    return np.where(vectors[np.arange(len(vectors)), leading] < 0, -1.0, 1.0)
