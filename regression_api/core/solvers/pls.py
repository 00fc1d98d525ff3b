"""Partial least squares (Wold 1975): B = Σ rₖ·qₖ′, where tₖ = X·rₖ are the scores and qₖ the y-loadings.

`pls_kernel.extract` finds the components, and needs only products with X′X. This module chooses how to take those
products, and checks that every component is large enough for that choice to have kept its digits.
"""

from dataclasses import replace

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import EPSILON
from regression_api.core.algebra.spectrum import noise_floor
from regression_api.core.algebra.stack import Product, Stack
from regression_api.core.solvers.path import CountsComponents, Forecast, Path
from regression_api.core.solvers.pls_kernel import Factors, extract
from statbook_kit.arrays import Floats, Mask

_NOISE = 32 * EPSILON
# Each way to multiply leaves about nine digits, down to components with this share of the total variance.
_LEAST_BY_CROSS_PRODUCTS = 1e-7
_LEAST_BY_ROWS = 1e-14
_RETURNED_MARGIN = 100  # the returned model must have two digits more, or it goes the next way


class PlsMethod(CountsComponents):
    """Partial least squares, over a grid of numbers of components."""

    def path(self, design: Design) -> Path:
        factors = factors_of(design, int(self.grid[-1]))
        return self.summed(factors.rotations[0].T, factors.y_loadings[0])

    def needs_gram(self, design: Design, sets: int) -> bool:
        return design.gram_pays_for(int(self.grid[-1]), sets)

    def forecast(self, stack: Stack, held_x: Floats, held_y: Floats) -> Forecast:
        most = int(self.grid[-1])
        if self.needs_gram(stack.design, stack.sets):
            factors, reliable = _of_stack(stack, stack.gram_times_by_products, _LEAST_BY_CROSS_PRODUCTS, most)
            if not reliable.all():
                factors, reliable = _of_stack(stack, stack.gram_times_by_root, _LEAST_BY_ROWS, most)
        else:
            factors, reliable = _of_stack(stack, stack.gram_times_by_rows, _LEAST_BY_ROWS, most)
        return Forecast(self.summed(factors.rotations.mT, factors.y_loadings), held_x, reliable)


def factors_of(design: Design, components: int) -> Factors:
    """Extract as many components as are asked for, or as the rank allows, by the quickest reliable way."""
    if components > design.most_components or not (design.p and design.targets.varies.all()):
        return _along_principal_axes(design, components)
    ways: list[tuple[Product, float]] = [(lambda r: r @ design.x.T @ design.x, _LEAST_BY_ROWS * _RETURNED_MARGIN**2)]
    if design.gram_pays_for(components):
        ways.insert(0, (lambda r: r @ design.gram, _LEAST_BY_CROSS_PRODUCTS * _RETURNED_MARGIN))
    y_weights, total = _y_weights(design, np.ones((1, design.q))), design.features.squares.sum(keepdims=True)
    floor = _deflation_floor(design.columns.squares[None], y_weights)
    for gram_times, least_share in ways:
        factors = extract(gram_times, design.cross.T[None], y_weights, components, floor)
        if _is_reliable(design, factors, np.maximum(least_share * total, noise_floor(design.features.noise)))[0]:
            return factors
    return _along_principal_axes(design, components)


def _of_stack(stack: Stack, gram_times: Product, least_share: float, components: int) -> tuple[Factors, Mask]:
    p = stack.design.p
    y_weights = _y_weights(stack.design, stack.rescale[:, p:])
    factors = extract(gram_times, stack.cross, y_weights, components, _deflation_floor(stack.squares, y_weights))
    least = np.maximum(least_share * stack.before_subtraction(stack.squares[:, :p].sum(axis=1)), stack.noise_floor)
    return factors, _is_reliable(stack.design, factors, least)


def _is_reliable(design: Design, factors: Factors, least: Floats) -> Mask:
    """Say whether every t′t/r′r is above `least`, which also shows that X has the rank for so many components."""
    squared_norms = np.maximum(np.vecdot(factors.rotations, factors.rotations), 1)
    reliable = (factors.score_squares > squared_norms * least[:, None]).all(axis=1)
    # What looks exhausted may be a direction of tiny variance.
    if factors.exhausted.any() and not design.well_conditioned:
        reliable &= ~factors.exhausted.any(axis=1)
    return reliable


def _along_principal_axes(design: Design, components: int) -> Factors:
    """Extract components where X′X is diagonal, so that each axis keeps its own digits however small it is."""
    spectrum = design.spectrum
    values, axes = spectrum.values, spectrum.directions.T
    cross, noise = spectrum.projections.T * values, _NOISE * np.sqrt(design.targets.squares)[:, None] * values
    y_weights, count = _y_weights(design, np.ones((1, design.q))), min(components, spectrum.rank)
    factors = extract(lambda vectors: vectors * values**2, cross[None], y_weights, count, np.zeros(1), noise)
    return replace(
        factors, weights=factors.weights @ axes, rotations=factors.rotations @ axes, loadings=factors.loadings @ axes
    )


def _deflation_floor(squares: Floats, y_weights: Floats) -> Floats:
    """Estimate the norm of the rounding errors in the deflated Y′X, from the sums of squares of [X, Y]."""
    responses = y_weights.shape[1]
    return _NOISE * np.sqrt(squares[:, :-responses].sum(axis=1) * np.vecdot(squares[:, -responses:], y_weights**2))


def _y_weights(design: Design, rescale: Floats) -> Floats:
    """Return weights for the responses. The design always scales them, and without `standardize` these undo that."""
    if design.standardize:
        return np.ones_like(rescale)
    sizes = design.targets.scale * design.targets.varies / rescale
    return sizes / (sizes.max() or 1)
