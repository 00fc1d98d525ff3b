"""Partial least squares: regress on the directions of X that covary most with Y, b = Σ rₖ·qₖ′ (Wold)."""

from dataclasses import dataclass

import numpy as np

from core_kit.errors import refuse_given
from regression_api.core import pca
from regression_api.core.algebra.design import Design, FullDesign
from regression_api.core.algebra.numerics import Floats, Indices, Mask, squares
from regression_api.core.algebra.stack import Stack
from regression_api.core.dataset import Dataset, Note
from regression_api.core.fit import Fit, in_data_units, summarise
from regression_api.core.folds import Split
from regression_api.core.solvers import least_squares, pls_kernel
from regression_api.core.solvers.path import Path
from regression_api.core.solvers.pls_kernel import Factors
from regression_api.core.tuning import selection
from regression_api.core.tuning.cross_validation import Rule

_FIRST_TRY = 20


@dataclass(frozen=True)
class PlsFit(Fit):
    components: int
    explained_x: Floats
    explained_y: Floats  # responses × components
    vip: Floats  # NaN if no y is explained
    weights: Floats  # one row a component
    loadings: Floats
    scores: Floats | None  # one row an observation


@dataclass(frozen=True)
class Pls:
    grid: Indices

    @property
    def steps(self) -> int:
        return len(self.grid)

    def path(self, design: Design) -> Path:
        path = self._filtered(_factors(design, int(self.grid[-1])))
        assert path.directions is not None
        return Path(path.directions[0], path.weights[0])

    def stack_cells(self, design: Design, held_rows: float) -> int:
        most, p = int(self.grid[-1]), design.p
        return most * (3 * p + self.steps * design.q)

    def stack_path(self, stack: Stack) -> tuple[Path, Mask]:
        factors, sound = pls_kernel.from_cross_products(stack, int(self.grid[-1]))
        return self._filtered(factors), sound

    def _filtered(self, factors: Factors) -> Path:
        taken = np.arange(factors.spent.shape[1])[:, None] < self.grid
        return Path.filtered(factors.rotations.swapaxes(1, 2), taken, factors.y_loadings)


def fit(
    data: Dataset,
    components: int | None = None,
    *,
    max_components: int | None = None,
    select: Rule | None = None,
    cv: Split | None = None,
    standardize: bool = True,
    scores: bool = False,
) -> PlsFit:
    """With `components` or, without it, with as many as cross-validation chooses."""
    design, curves = FullDesign(data, standardize), None
    given = components is not None
    if components is None:
        components, curves = selection.choose_components(design, Pls, cv, select or "min", max_components, _FIRST_TRY)
    else:
        refuse_given("when components is given", select=select, max_components=max_components)
    if components > design.most_components:
        selection.check_rank(components, design.spectrum.rank)
    method = Pls(np.array([components]))
    factors = _factors(design, components)
    selection.check_rank(components, factors.spent.shape[1])
    if given and cv:
        curves = selection.validate_components(design, method, components, cv)

    live = ~factors.spent[0]
    if not live.all():
        message = f"{live.sum()} components fit all that the features can explain. The rest are 0, and change nothing."
        design.notes.append(Note("components_exhausted", message))
    if components == design.p:
        solution = least_squares.solve(design, design.spectrum)
    else:
        solution = in_data_units(design, factors.rotations[0].T @ factors.y_loadings[0])
    orient = (pca.signs(factors.weights[0]) * live)[:, None]
    weights, loadings = factors.weights[0] * orient + 0.0, factors.loadings[0] * orient + 0.0
    explained_y = factors.score_squares[0] * factors.y_loadings[0].T ** 2 / design.squares[design.p :, None]
    return PlsFit(
        **vars(summarise(design, "pls", solution, curves)),
        components=components,
        explained_x=factors.score_squares[0] * squares(loadings.T) / design.squares[: design.p].sum(),
        explained_y=explained_y,
        vip=design.spread_over_features(_vip(weights, explained_y.sum(axis=0))),
        weights=design.spread_over_features(weights),
        loadings=design.spread_over_features(loadings),
        scores=design.x @ (factors.rotations[0] * orient).T * design.unit + 0.0 if scores else None,
    )


def _factors(design: Design, components: int) -> Factors:
    """As many as are asked for, or as the rank allows."""
    if components <= design.most_components and design.p and design.varies[design.sample.n_features :].all():
        factors, sound = pls_kernel.from_cross_products(Stack(design, [np.empty(0, dtype=np.intp)]), components)
        if sound[0]:
            return factors
    return pls_kernel.from_spectrum(design, components)


def _vip(weights: Floats, shares: Floats) -> Floats:
    """Variable importance in projection: √(p · Σ shareₖ·wₖ² / Σ shareₖ)."""
    return np.sqrt(weights.shape[1] * (shares @ weights**2) / (shares.sum() or np.nan))
