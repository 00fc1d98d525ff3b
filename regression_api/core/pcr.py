"""Principal components regression: least squares on the leading components, b = Σ vₖ·(uₖ′y)/sₖ (Massy, 1965)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from core_kit.errors import quote, refuse_given
from regression_api.core import pca
from regression_api.core.algebra.design import FullDesign
from regression_api.core.algebra.numerics import Floats, Indices
from regression_api.core.dataset import Dataset, Note
from regression_api.core.fit import Fit, in_data_units, summarise
from regression_api.core.folds import Split
from regression_api.core.solvers import least_squares
from regression_api.core.solvers.path import SpectralMethod
from regression_api.core.tuning import selection
from regression_api.core.tuning.cross_validation import Rule

PcrRule = Literal["min", "one_se", "variance"]


@dataclass(frozen=True)
class PcrFit(Fit):
    components: int
    explained_x: Floats
    explained_y: Floats  # responses × components
    pca: pca.Components


def method(grid: Indices) -> SpectralMethod:
    return SpectralMethod(len(grid), lambda values, _: (np.arange(values.shape[-2])[:, None] < grid) / values)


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
) -> PcrFit:
    """With `components` or, without it, with as many as `select` chooses."""
    if components is not None:
        refuse_given("when components is given", select=select, max_components=max_components)
    if select != "variance":
        refuse_given("unless select is variance", min_variance=min_variance)
    design = FullDesign(data, standardize)
    spectrum, curves = design.spectrum, None
    shares = (spectrum.projections**2 / design.squares[design.p :]).T
    if select == "variance":
        refuse_given("when select is variance", max_components=max_components)
        wanted = (min_variance or 0.85) * (1 - 1e-14)
        components = int(np.argmax(pca.cumulative_shares(spectrum.values) >= wanted)) + 1
    if components is None:
        rule: Rule = "one_se" if select == "one_se" else "min"
        components, curves = selection.choose_components(design, method, cv, rule, max_components, spectrum.rank)
    else:
        selection.check_rank(components, spectrum.rank)
        if cv:
            curves = selection.validate_components(design, method(np.array([components])), components, cv)
        _note_what_is_left_out(design, shares, components)

    if components == design.p:
        solution = least_squares.solve(design, spectrum)
    else:
        solution = in_data_units(design, method(np.array([components])).path(design).coefficients()[:, 0])
    described = pca.describe(design, components, scores)
    return PcrFit(
        **vars(summarise(design, "pcr", solution, curves)),
        components=components,
        explained_x=described.proportion[:components],
        explained_y=shares[:, :components],
        pca=described,
    )


def _note_what_is_left_out(design: FullDesign, shares: Floats, components: int) -> None:
    """Hadi and Ling's (1998) caution: a component's variance says nothing of how well it predicts."""
    kept, left_out = shares[:, :components].sum(axis=1), shares[:, components:].sum(axis=1)
    for target in np.flatnonzero(left_out > kept)[:20]:
        message = (
            f"The components left out explain {left_out[target]:.1%} of {quote(design.data.target_names[target])}, "
            f"and those kept {kept[target]:.1%}. Choose by cross-validation, or use PLS."
        )
        design.notes.append(Note("dropped_components_matter", message))
