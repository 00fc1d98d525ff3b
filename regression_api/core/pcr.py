"""Principal components regression: least squares on the leading components (Massy, 1965)."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np

from regression_api.core import pca
from regression_api.core.dataset import Dataset
from regression_api.core.fitting.components import ComponentsFit, ComponentsOptions, refuse_unused, with_distances
from regression_api.core.fitting.fit import on_safe_folds, summarise
from regression_api.core.fitting.regions import principal_region
from regression_api.core.fitting.setup import Setup, options_and_extras
from regression_api.core.options import Option
from regression_api.core.solvers.pcr import PcrMethod
from regression_api.core.solvers.solution import in_data_units
from regression_api.core.tuning.driver import assess, check_rank, tune_components
from statbook_kit.arrays import Floats
from statbook_kit.errors import quote, refuse_given
from statbook_kit.notes import Note

PcrRule = Literal["min", "one_se", "variance"]


@dataclass(kw_only=True, eq=False)
class PcrOptions(ComponentsOptions):
    select: Annotated[
        PcrRule | None,
        Option(
            "The rule that chooses the number of components. `min`, the default, takes the least cross-validated "
            "error, and `one_se` the fewest within one standard error of it. `variance` takes the fewest that "
            "explain `min_variance` of the features."
        ),
    ] = None
    min_variance: Annotated[
        float | None,
        Option(
            "The share of the features' variance that the rule `variance` keeps. It is 0.85 by default.",
            above=0,
            most=1,
        ),
    ] = None


@dataclass(frozen=True, repr=False)
class PcrFit(ComponentsFit):
    pca: pca.Components


@np.errstate(all="ignore")
def fit(data: Dataset, components: int | None = None, **keywords: Any) -> PcrFit:
    """Fit PCR. `PcrOptions` describes `components` and the other options, and `Extras` the rest."""
    options, extras = options_and_extras(PcrOptions, components=components, **keywords)
    refuse_unused(options, options.select)
    if options.select == "variance":
        refuse_given("when select is variance", max_components=options.max_components)
    else:
        refuse_given("unless select is variance", min_variance=options.min_variance)
    return on_safe_folds(Setup(data, extras, standardize=options.standardize), partial(estimate, options=options))


def estimate(setup: Setup, options: PcrOptions) -> PcrFit:
    """Fit on the setup's folds, with the number of components that is given or that `select` chooses."""
    design, spectrum, given, rule = setup.design, setup.design.spectrum, options.components, options.select
    shares = (spectrum.projections**2 / design.targets.squares).T
    if rule == "variance":
        wanted = (options.min_variance or 0.85) * (1 - 1e-14)
        given, rule = int(np.argmax(pca.cumulative_shares(spectrum.values) >= wanted)) + 1, None
    if given is None:
        choice = tune_components(setup.validator, PcrMethod, rule, options.max_components, first_try=spectrum.rank)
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
    common, found = with_distances(common, setup, partial(principal_region, components=components), components)
    described = pca.describe(design, components, setup.extras.scores)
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
