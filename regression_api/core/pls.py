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
from regression_api.core.fitting.first_fold import check_first_fold, notes_on_first_fold
from regression_api.core.fitting.fit import summarise
from regression_api.core.fitting.regions import region_along
from regression_api.core.fitting.setup import Extras, Select, Setup
from regression_api.core.folds import Split
from regression_api.core.options import checked
from regression_api.core.solvers.pls import PlsMethod, factors_of
from regression_api.core.solvers.solution import in_data_units
from regression_api.core.tuning.driver import assess, check_rank, tune_components
from regression_api.core.tuning.rules import Rule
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


def fit(
    data: Dataset,
    components: int | None = None,
    *,
    cv: Split | None = None,
    scores: bool = False,
    distances: bool = False,
    held_out: bool = False,
    uncertainty: bool = False,
    **options: Any,
) -> PlsFit:
    """Fit PLS. `PlsOptions` describes `components` and the other options, and `Extras` the rest."""
    extras = Extras(cv=cv, scores=scores, distances=distances, held_out=held_out, uncertainty=uncertainty)
    return fit_with(data, PlsOptions(components, **options), extras)


@np.errstate(all="ignore")
def fit_with(data: Dataset, options: PlsOptions, extras: Extras) -> PlsFit:
    options = checked(PlsOptions, options)
    refuse_unused(options, options.select)
    setup = Setup(data, extras, standardize=options.standardize)
    return fit_to(setup, options.components, options.max_components, options.select or "min")


def fit_to(
    setup: Setup,
    given: int | None = None,
    most: int | None = None,
    rule: Rule = "min",
) -> PlsFit:
    """Fit with the `given` number of components, or with the number up to `most` that `rule` chooses."""
    design = setup.design
    choice = tune_components(setup.validator, PlsMethod, rule, most, _FIRST_TRY) if given is None else None
    components = int(choice.setting) if choice else given or 0
    if components > design.most_components:
        check_rank(components, design.spectrum.rank)
    factors = factors_of(design, components)
    check_rank(components, factors.spent.shape[1])
    if choice is None:
        check_first_fold(setup, components)
        choice, notes = assess(setup.validator_if_asked, PlsMethod(np.array([components]))), []
    else:
        notes = choice.notes + notes_on_first_fold(setup, components)

    if components == design.p:
        solution = setup.least_squares(design.spectrum)
    else:
        solution = in_data_units(design, factors.rotations[0].T @ factors.y_loadings[0])
    live = ~factors.spent[0]
    notes += _notes_on_exhaustion(int(live.sum()), components)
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
    live = ~factors.spent[0]
    return region_along(design, factors.rotations[0, live], factors.score_squares[0, live], factors.loadings[0, live])


def _notes_on_exhaustion(live: int, components: int) -> list[Note]:
    if live == components:
        return []
    message = f"Nothing is left for the features to explain after component {live}, so later ones change nothing."
    return [Note("components_exhausted", message)]


def _vip(weights: Floats, shares: Floats) -> Floats:
    """Variable importance in projection: √(p · Σ shareₖ·wₖ² / Σ shareₖ)."""
    return np.sqrt(weights.shape[1] * (shares @ weights**2) / (shares.sum() or np.nan))
