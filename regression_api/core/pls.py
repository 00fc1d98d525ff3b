"""Partial least squares: regress on the directions of X that covary most with Y (Wold)."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from regression_api.core import pca
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import squares
from regression_api.core.dataset import Dataset
from regression_api.core.fitting.components import ComponentsFit, ComponentsOptions, refuse_unused, with_distances
from regression_api.core.fitting.fit import on_safe_folds, summarise
from regression_api.core.fitting.regions import region_along
from regression_api.core.fitting.setup import Select, Setup, options_and_extras
from regression_api.core.solvers.pls import PlsMethod, factors_of
from regression_api.core.solvers.solution import in_data_units
from regression_api.core.tuning.driver import assess, check_rank, tune_components
from regression_api.core.uncertainty import Region
from statbook_kit.arrays import Floats
from statbook_kit.notes import Note

_FIRST_TRY = 20


@dataclass(kw_only=True, eq=False)
class PlsOptions(ComponentsOptions):
    select: Select = None


@dataclass(frozen=True, repr=False)
class PlsFit(ComponentsFit):
    vip: Floats  # NaN if no y is explained
    weights: Floats  # one row a component
    loadings: Floats
    scores: Floats | None  # one row an observation


@np.errstate(all="ignore")
def fit(data: Dataset, components: int | None = None, **keywords: Any) -> PlsFit:
    """Fit PLS. `PlsOptions` describes `components` and the other options, and `Extras` the rest."""
    options, extras = options_and_extras(PlsOptions, components=components, **keywords)
    refuse_unused(options, options.select)
    return on_safe_folds(Setup(data, extras, standardize=options.standardize), partial(estimate, options=options))


def estimate(setup: Setup, options: PlsOptions) -> PlsFit:
    """Fit on the setup's folds, with the number of components that is given or that cross-validation chooses."""
    design, choice = setup.design, None
    if options.components is None:
        choice = tune_components(setup.validator, PlsMethod, options.select, options.max_components, _FIRST_TRY)
    components = int(choice.setting) if choice else options.components or 0
    if components > design.most_components:
        check_rank(components, design.spectrum.rank)
    factors = factors_of(design, components)
    check_rank(components, factors.exhausted.shape[1])
    choice = choice or assess(setup.validator_if_asked, PlsMethod(np.array([components])))

    if components == design.p:
        solution = setup.least_squares(design.spectrum)
    else:
        solution = in_data_units(design, factors.rotations[0].T @ factors.y_loadings[0])
    live = ~factors.exhausted[0]
    notes = choice.notes + _notes_on_exhaustion(int(live.sum()), components)
    common = summarise(setup, solution, choice.held_out, notes, method="pls", components=components)
    common, found = with_distances(common, setup, partial(_region, components=components), components)

    orient = (pca.signs(factors.weights[0]) * live)[:, None]
    weights, loadings = factors.weights[0] * orient + 0.0, factors.loadings[0] * orient + 0.0
    explained_y = factors.score_squares[0] * factors.y_loadings[0].T ** 2 / design.targets.squares[:, None]
    return PlsFit(
        **vars(common),
        components=components,
        explained_x=factors.score_squares[0] * squares(loadings.T) / design.features.squares.sum(),
        explained_y=explained_y,
        distances=found,
        vip=design.pad_constants(_vip(weights, explained_y.sum(axis=0))),
        weights=design.pad_constants(weights),
        loadings=design.pad_constants(loadings),
        scores=design.x @ (factors.rotations[0] * orient).T * design.unit + 0.0 if setup.extras.scores else None,
    )


def _region(design: Design, components: int) -> Region:
    factors = factors_of(design, components)
    live = ~factors.exhausted[0]
    return region_along(design, factors.rotations[0, live], factors.score_squares[0, live], factors.loadings[0, live])


def _notes_on_exhaustion(live: int, components: int) -> list[Note]:
    if live == components:
        return []
    message = f"Nothing is left for the features to explain after component {live}, so later ones change nothing."
    return [Note("components_exhausted", message)]


def _vip(weights: Floats, shares: Floats) -> Floats:
    """Variable importance in projection: √(p · Σ shareₖ·wₖ² / Σ shareₖ)."""
    return np.sqrt(weights.shape[1] * (shares @ weights**2) / (shares.sum() or np.nan))
