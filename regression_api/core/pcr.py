"""Principal components regression: least squares on the leading components (Massy, 1965)."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from regression_api.core import pca
from regression_api.core.dataset import Dataset
from regression_api.core.fitting.components import ComponentsFit, checked_options, with_distances
from regression_api.core.fitting.fit import summarise
from regression_api.core.fitting.regions import principal_region
from regression_api.core.fitting.setup import Setup
from regression_api.core.folds import Split
from regression_api.core.solvers.pcr import PcrMethod
from regression_api.core.solvers.solution import in_data_units
from regression_api.core.tuning.driver import assess, check_rank, tune_components
from regression_api.core.tuning.rules import Rule
from statbook_kit.arrays import Floats
from statbook_kit.errors import check_choice, check_number, quote, refuse_given
from statbook_kit.notes import Note

PcrRule = Literal["min", "one_se", "variance"]


@dataclass(frozen=True, repr=False)
class PcrFit(ComponentsFit):
    pca: pca.Components


@np.errstate(all="ignore")
def fit(
    data: Dataset,
    components: int | None = None,
    *,
    max_components: int | None = None,
    select: PcrRule | None = None,
    min_variance: float | None = None,
    cv: Split | None = None,
    standardize: bool = True,
    scores: bool = False,
    distances: bool = False,
    held_out: bool = False,
    uncertainty: bool = False,
) -> PcrFit:
    """With `components` or, without it, with as many as `select` chooses.

    max_components: the most to try. By default, all.
    select: `min` (the default) or `one_se` by cross-validation, or `variance`, the fewest that explain
        `min_variance` (0.85) of the features.
    scores, distances: return each row's scores, and its held-out T² and Q.
    The other options are those of every method, which `Setup` describes.
    """
    check_choice(select, PcrRule, "select")
    check_number(min_variance, "min_variance", above=0, at_most=1)
    components, max_components = checked_options(components, max_components, select, scores, distances)
    if select == "variance":
        refuse_given("when select is variance", max_components=max_components)
    else:
        refuse_given("unless select is variance", min_variance=min_variance)
    setup = Setup(data, standardize=standardize, cv=cv, held_out=held_out, uncertainty=uncertainty)
    if select == "variance":
        wanted = (min_variance or 0.85) * (1 - 1e-14)
        components = int(np.argmax(pca.cumulative_shares(setup.design.spectrum.values) >= wanted)) + 1
    return fit_to(setup, components, max_components, "one_se" if select == "one_se" else "min", scores, distances)


def fit_to(
    setup: Setup,
    given: int | None = None,
    most: int | None = None,
    rule: Rule = "min",
    scores: bool = False,
    distances: bool = False,
) -> PcrFit:
    """With options that are checked."""
    design, spectrum = setup.design, setup.design.spectrum
    shares = (spectrum.projections**2 / design.targets.squares).T
    if given is None:
        choice = tune_components(setup.validator, PcrMethod, rule, most, first_try=spectrum.rank)
        notes = choice.notes
    else:
        check_rank(given, spectrum.rank)
        choice = assess(setup.validator_if_asked, PcrMethod(np.array([given])))
        notes = _notes_on_what_is_left_out(setup.data, shares, given)
    components = int(choice.setting)
    if components == design.p:
        solution = setup.least_squares(spectrum)
    else:
        solution = in_data_units(design, PcrMethod(np.array([components])).path(design).coefficients()[:, 0])
    notes += pca.notes_on_ties(design, components)
    common = summarise(setup, solution, choice.held_out, notes, method="pcr", components=components)
    common, found = with_distances(
        common, setup, partial(principal_region, components=components), components, distances
    )
    described = pca.describe(design, components, scores)
    return PcrFit(
        **vars(common),
        components=components,
        explained_x=described.proportion[:components],
        explained_y=shares[:, :components],
        distances=found,
        pca=described,
    )


def _notes_on_what_is_left_out(data: Dataset, shares: Floats, components: int) -> list[Note]:
    """Hadi and Ling's (1998) caution: a component's variance says nothing of how well it predicts."""
    kept, left_out = shares[:, :components].sum(axis=1), shares[:, components:].sum(axis=1)
    return [
        Note(
            "dropped_components_matter",
            f"The components left out explain {left_out[target]:.1%} of {quote(data.target_names[target])}, "
            f"and those kept {kept[target]:.1%}. Choose by cross-validation, or use PLS.",
        )
        for target in np.flatnonzero(left_out > kept)[:20]
    ]
