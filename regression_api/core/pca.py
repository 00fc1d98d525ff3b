"""Principal components of the centred, scaled features."""

from dataclasses import dataclass

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import checked_units, squares
from regression_api.core.dataset import Dataset
from regression_api.core.fitting.setup import Setup
from regression_api.core.tuning.driver import check_rank
from statbook_kit.arrays import Floats
from statbook_kit.errors import check_flags, checked_count
from statbook_kit.notes import Note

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


@np.errstate(all="ignore")
def analyse(
    data: Dataset, components: int | None = None, *, standardize: bool = True, scores: bool = False
) -> tuple[Components, list[Note]]:
    """Keep that many `components` (default: all), of features that are centred and, with `standardize`, scaled."""
    components = checked_count(components, "components", least=1)
    check_flags(scores=scores)
    setup = Setup(data, standardize=standardize)
    kept = components or setup.design.spectrum.rank
    return describe(setup.design, kept, scores), setup.notes + notes_on_ties(setup.design, kept)


def notes_on_ties(design: Design, kept: int) -> list[Note]:
    values = design.spectrum.values
    if not (0 < kept < len(values) and values[kept] > values[kept - 1] * (1 - _TIE)):
        return []
    tie = f"Components {kept} and {kept + 1} have the same variance, so which one is kept is arbitrary."
    return [Note("tied_components", f"{tie} Keep both or neither.")]


def describe(design: Design, kept: int, scores: bool) -> Components:
    spectrum = design.spectrum
    check_rank(kept, spectrum.rank)
    values = spectrum.values
    eigenvalues = (values * design.unit) ** 2 / design.divisor
    checked_units(eigenvalues, "an eigenvalue")
    weights = spectrum.directions[:, :kept].T
    weights = weights * signs(weights)[:, None]
    loadings = weights * values[:kept, None] / np.sqrt(design.features.squares)
    return Components(
        eigenvalues=eigenvalues,
        proportion=values**2 / (values**2).sum(),
        cumulative=cumulative_shares(values),
        weights=design.pad_constants(weights),
        loadings=design.pad_constants(loadings),
        communalities=design.pad_constants(squares(loadings)),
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
