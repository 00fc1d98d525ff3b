"""The lasso (Tibshirani 1996), which in the design's units minimises ‖y − Xb‖² + 2t‖b‖₁. We call t the bound.

The homotopy finds the path, and the Karush–Kuhn–Tucker (KKT) conditions then check it (Osborne, Presnell and Turlach
2000). They say that xⱼ′(y − Xb) is t·sign(bⱼ) for each active feature, and within ±t for each other.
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

    def can_forecast(self, design: Design) -> bool:
        return _worth_squaring(design)

    def forecast(self, stack: Stack, held_x: Floats, held_y: Floats) -> Forecast:
        design = stack.design
        weights, reliable = np.empty((stack.sets, design.p, len(self.grid), design.q)), np.ones(stack.sets, dtype=bool)
        for target, bounds in enumerate(_bounds(design, self.grid)):
            cross, y_squares = stack.cross[:, target], stack.squares[:, design.p + target]
            products = SweptProducts(stack.gram, cross, y_squares, design.most_components)
            found, passed = _from_cross_products(products, bounds * stack.rescale_y[..., target], stack.retained)
            weights[..., target], reliable = found.mT, reliable & passed
        return Forecast(Path(None, weights), held_x, reliable)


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
        is_refined = passed and _refine(design, y, found[-1], bounds[-1])
        if is_refined and _meets_kkt(design, y, found[-1:], bounds[-1:])[0]:
            return found
    found = follow(FactoredRows(design.x, y, most), bounds[None])[0]
    for step in np.flatnonzero(~_meets_kkt(design, y, found, bounds)):
        found[step] = _solve_on_active_set(design, y, np.sign(found[step]), bounds[step])
        if not _meets_kkt(design, y, found[[step]], bounds[[step]])[0]:
            message = "The lasso did not converge at so small a penalty. Use larger penalties, or ridge."
            raise InputError(message, "penalty", code="no_solution")
    return found


def _from_cross_products(products: SweptProducts, bounds: Floats, retained: Floats) -> tuple[Floats, Mask]:
    """Return the coefficients as sets × steps × features, and which sets are optimal beyond their rounding."""
    found, lengths = follow(products, bounds), products.lengths[..., None]
    violations = _kkt_violations(found, products.cross[:, None] - found @ products.gram, bounds).max(axis=-1)
    rounding = EPSILON / retained[:, None] * lengths.max(axis=1) * (np.abs(found) @ lengths)[..., 0]
    passed = (np.maximum(violations, rounding / 10) < _CROSS_PRODUCTS_TOLERANCE * bounds).all(axis=1)
    found[~passed] = 0
    return found, passed


def _refine(design: Design, y: Floats, coefficients: Floats, bound: float) -> bool:
    """Refine the active coefficients iteratively, in place, with the rows' residuals. Say whether that converged."""
    active = np.flatnonzero(coefficients)
    lengths = np.sqrt(design.features.squares[active])
    correlations = design.gram[active][:, active] / lengths / lengths[:, None]
    subgradient = np.sign(coefficients[active]) * bound
    for _ in range(_REFINEMENTS):
        violations = ((y - design.x @ coefficients) @ design.x)[active] - subgradient
        try:
            step = np.linalg.solve(correlations, violations / lengths)
        except np.linalg.LinAlgError:
            return False
        coefficients[active] += step / lengths
        if np.linalg.norm(step) <= 1e-11 * np.linalg.norm(coefficients[active] * lengths):
            return True
    return False


def _solve_on_active_set(design: Design, y: Floats, signs: Floats, bound: float) -> Floats:
    """Solve X′X·b = X′y − t·signs by X = QR. Where the path is steep, a point between its knots has lost digits."""
    active, coefficients = np.flatnonzero(signs), np.zeros(design.p)
    basis, triangle = np.linalg.qr(design.x[:, active])
    shrinkage = bound * solve_triangular(triangle, signs[active], trans="T")
    coefficients[active] = solve_triangular(triangle, y @ basis - shrinkage)
    return coefficients


def _meets_kkt(design: Design, y: Floats, found: Floats, bounds: Floats) -> Mask:
    """Say at which steps the rows confirm the KKT conditions, as far as their rounding can."""
    lengths = np.sqrt(design.features.squares)
    rounding = 16 * EPSILON * lengths * (np.linalg.norm(y) + np.abs(found) @ lengths)[:, None]
    violations = _kkt_violations(found, (y - found @ design.x.T) @ design.x, bounds)
    confirmed = (violations <= _TOLERANCE * bounds[:, None] + rounding).all(axis=1)
    # If rounding swamps the penalty, the conditions hold for any best fit, so they prove only a unique one.
    swamped = violations.max(axis=1) >= 1e-2 * bounds
    return confirmed & ~swamped if swamped.any() and design.spectrum.rank < design.p else confirmed


def _kkt_violations(coefficients: Floats, correlations: Floats, bounds: Floats) -> Floats:
    """Measure how far each feature's correlation with the residuals is from what the KKT conditions allow."""
    signs, bounds = np.sign(coefficients), bounds[..., None]
    return np.abs(correlations - signs * bounds) - bounds * (signs == 0)
