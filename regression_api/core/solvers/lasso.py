"""The lasso's coefficients (Tibshirani, 1996): the homotopy's path, with every step checked for optimality.

In the design's units it minimises ‖y − Xb‖² + 2t‖b‖₁, and t is called the bound.
"""

import numpy as np
from scipy.linalg import solve_triangular

from regression_api.core.algebra.active_sets import FactoredRows, SweptProducts
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import EPSILON
from regression_api.core.algebra.stack import Stack
from regression_api.core.solvers.homotopy import follow
from regression_api.core.solvers.path import Forecast, Method, Path
from statbook_kit.arrays import Floats, Mask
from statbook_kit.errors import InputError

# An answer passes if it is exact for penalties that differ from the one asked for by this share, feature by feature.
_TOLERANCE = 1e-9
_CROSS_PRODUCTS_TOLERANCE = 2e-8  # for folds and traces, and before the returned model is refined
_REFINEMENTS = 2


class LassoMethod(Method):
    """The lasso, over a grid of textbook penalties, largest first."""

    def path(self, design: Design) -> Path:
        bounds, weights = _bounds(design, self.grid), np.zeros((design.p, len(self.grid), design.q))
        for target in np.flatnonzero(design.cross.any(axis=0)).tolist():
            weights[..., target] = _solve_response(design, target, bounds[target]).T
        return Path(None, weights)

    def stack_cells(self, design: Design, left_out: float) -> int | None:
        return design.p * (2 * design.p + len(self.grid) * (design.q + 10)) if _worth_squaring(design) else None

    def most_stack_cells(self, design: Design) -> int:
        """The lasso's stacks outgrow the cache, because their training sets share the calls at each knot."""
        return 4 * super().most_stack_cells(design)

    def forecast(self, stack: Stack, held_x: Floats, held_y: Floats) -> Forecast:
        design = stack.design
        weights, sound = np.empty((stack.sets, design.p, len(self.grid), design.q)), np.ones(stack.sets, dtype=bool)
        for target, bounds in enumerate(_bounds(design, self.grid)):
            cross, y_squares = stack.cross[:, target], stack.squares[:, design.p + target]
            products = SweptProducts(stack.gram, cross, y_squares, design.most_components)
            found, passed = _from_cross_products(products, bounds * stack.rescale_y[..., target], stack.retained)
            weights[..., target], sound = found.mT, sound & passed
        return Forecast(Path(None, weights), held_x, sound)


def solve(design: Design, penalty: float) -> Floats:
    """Return the exact coefficients at one penalty above 0, as features × responses."""
    return LassoMethod(np.array([penalty])).path(design).coefficients()[:, 0]


@np.errstate(over="ignore")
def _bounds(design: Design, penalties: Floats) -> Floats:
    """Turn the penalties into bounds, as responses × steps. The largest allowed makes every coefficient 0."""
    return np.minimum(penalties / design.targets.scale[:, None] / design.unit / 2, 1e150)


def _worth_squaring(design: Design) -> bool:
    """Say whether X′X is small enough beside the rows to be the quicker route."""
    return design.p <= max(6 * len(design.rows), 150)


def _solve_response(design: Design, target: int, bounds: Floats) -> Floats:
    """Return steps × features of coefficients, from cross-products if the rows confirm them, else from the rows."""
    y, most = design.y[:, target], design.most_components
    if _worth_squaring(design):
        products = SweptProducts(design.gram[None], design.cross.T[[target]], design.targets.squares[[target]], most)
        (found,), (passed,) = _from_cross_products(products, bounds[None], retained=np.ones(1))
        if passed and _refine(design, y, found[-1], bounds[-1]) and _is_minimum(design, y, found[-1:], bounds[-1:])[0]:
            return found
    found = follow(FactoredRows(design.x, y, most), bounds[None])[0]
    for step in np.flatnonzero(~_is_minimum(design, y, found, bounds)):
        found[step] = _with_signs(design, y, np.sign(found[step]), bounds[step])
        if not _is_minimum(design, y, found[[step]], bounds[[step]])[0]:
            message = "The lasso did not converge at so small a penalty. Use larger penalties, or ridge."
            raise InputError(message, "penalty", code="no_solution")
    return found


def _from_cross_products(products: SweptProducts, bounds: Floats, retained: Floats) -> tuple[Floats, Mask]:
    """Return the coefficients as sets × steps × features, and which sets are optimal beyond their rounding."""
    found, lengths = follow(products, bounds), products.lengths[..., None]
    misses = _misses(found, products.cross[:, None] - found @ products.gram, bounds).max(axis=-1)
    rounding = EPSILON / retained[:, None] * lengths.max(axis=1) * (np.abs(found) @ lengths)[..., 0]
    passed = (np.maximum(misses, rounding / 10) < _CROSS_PRODUCTS_TOLERANCE * bounds).all(axis=1)
    found[~passed] = 0
    return found, passed


def _refine(design: Design, y: Floats, coefficients: Floats, bound: float) -> bool:
    """Win back from the rows' residuals, in place, the digits that squaring lost. Say whether that worked."""
    active = np.flatnonzero(coefficients)
    lengths = np.sqrt(design.features.squares[active])
    correlations = design.gram[active][:, active] / lengths / lengths[:, None]
    pull = np.sign(coefficients[active]) * bound
    for _ in range(_REFINEMENTS):
        missing = ((y - design.x @ coefficients) @ design.x)[active] - pull
        try:
            step = np.linalg.solve(correlations, missing / lengths)
        except np.linalg.LinAlgError:
            return False
        coefficients[active] += step / lengths
        if np.linalg.norm(step) <= 1e-11 * np.linalg.norm(coefficients[active] * lengths):
            return True
    return False


def _with_signs(design: Design, y: Floats, signs: Floats, bound: float) -> Floats:
    """Solve afresh with those signs. Where the path is steep, a point on its lines has lost digits."""
    active, coefficients = np.flatnonzero(signs), np.zeros(design.p)
    basis, triangle = np.linalg.qr(design.x[:, active])
    pull = solve_triangular(triangle, signs[active], trans="T")
    coefficients[active] = solve_triangular(triangle, y @ basis - bound * pull)
    return coefficients


def _is_minimum(design: Design, y: Floats, found: Floats, bounds: Floats) -> Mask:
    """Say at which steps the rows confirm the optimality conditions, as far as their rounding can."""
    lengths = np.sqrt(design.features.squares)
    rounding = 16 * EPSILON * lengths * (np.linalg.norm(y) + np.abs(found) @ lengths)[:, None]
    misses = _misses(found, (y - found @ design.x.T) @ design.x, bounds)
    confirmed = (misses <= _TOLERANCE * bounds[:, None] + rounding).all(axis=1)
    # If rounding swamps the penalty, the conditions hold for any best fit, so they prove only a unique one.
    swamped = misses.max(axis=1) >= 1e-2 * bounds
    return confirmed & ~swamped if swamped.any() and design.spectrum.rank < design.p else confirmed


def _misses(coefficients: Floats, correlations: Floats, bounds: Floats) -> Floats:
    """Measure how far each feature's correlation with the residuals is from what the minimum demands of it."""
    signs, bounds = np.sign(coefficients), bounds[..., None]
    return np.abs(correlations - signs * bounds) - bounds * (signs == 0)
