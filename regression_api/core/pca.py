"""Principal components of the centred, scaled features."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import checked_units, exact_dot, squares
from regression_api.core.dataset import Dataset, default_names
from regression_api.core.fitting.setup import Setup, options_and_extras
from regression_api.core.model import Model
from regression_api.core.options import Option, Standardize
from regression_api.core.tuning.driver import check_rank
from statbook_kit.arrays import LARGEST_COUNT, Floats
from statbook_kit.notes import Note

_TIE = 1e-9


@dataclass(eq=False)
class PcaOptions:
    components: Annotated[
        int | None, Option("How many components to keep. By default, all are kept.", least=1, most=LARGEST_COUNT)
    ] = None
    _: KW_ONLY
    standardize: Standardize = True


@dataclass(frozen=True)
class Components:
    """The first three fields cover every component. The others cover those that are kept, with a row for each."""

    eigenvalues: Floats
    proportion: Floats
    cumulative: Floats
    weights: Floats
    loadings: Floats
    communalities: Floats
    scores: Floats | None  # one row an observation


@dataclass(frozen=True)
class PcaFit(Components):
    """The components, and a model with an equation for the scores on each of those kept."""

    model: Model


@np.errstate(all="ignore")
def analyse(data: Dataset, components: int | None = None, **keywords: Any) -> tuple[PcaFit, list[Note]]:
    """Find the principal components. `PcaOptions` describes the options, and `scores` asks for each row's scores."""
    options, extras = options_and_extras(PcaOptions, components=components, **keywords)
    setup = Setup(data, standardize=options.standardize)
    kept = options.components or setup.design.spectrum.rank
    found = describe(setup.design, kept, extras.scores)
    return PcaFit(**vars(found), model=_model(setup, found.weights)), setup.notes + notes_on_ties(setup.design, kept)


def _model(setup: Setup, weights: Floats) -> Model:
    """Write each score as an equation in the data's units, whose intercept takes away the sample's means exactly."""
    data, design = setup.data, setup.design
    units = design.unit / design.features.scale
    checked_units(units, "a coefficient")
    slopes = weights[:, design.kept] * units + 0.0
    centre_parts = design.centre_parts[:, : design.p]
    at_centre, lost = exact_dot(np.tile(slopes, len(centre_parts)), centre_parts.ravel())
    return Model(
        method="pca",
        feature_names=data.feature_names,
        categories=data.categories,
        target_names=default_names("PC", len(weights)),
        intercepts=0.0 - at_centre,
        coefficients=design.pad_constants(slopes),
        intercept_remainders=0.0 - lost,
        components=len(weights),
        pipeline=data.pipeline,
        centre=design.pad_constants(design.features.centre),
    )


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
    """Return the sign that makes each row's largest entry positive, or the first of those that tie for largest."""
    sizes = np.abs(vectors)
    leading = np.argmax(sizes >= sizes.max(axis=1, keepdims=True) - _TIE, axis=1)
    return np.where(vectors[np.arange(len(vectors)), leading] < 0, -1.0, 1.0)
