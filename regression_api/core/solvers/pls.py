"""Partial least squares: b = Σ rₖ·qₖ′ over its components (Wold).

There is one algorithm, `pls_kernel.extract`. This module chooses how it multiplies by X′X, and judges the result.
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
_FEW_CELLS = 300_000  # of X, times the training sets: passing over so few costs no more than the calls do


class PlsMethod(CountsComponents):
    """Partial least squares, over a grid of numbers of components."""

    def path(self, design: Design) -> Path:
        factors = factors_of(design, int(self.grid[-1]))
        return self.summed(factors.rotations[0].T, factors.y_loadings[0])

    def stack_cells(self, design: Design, left_out: float) -> int:
        return max(int(self.grid[-1]), 1) * (3 * design.p + len(self.grid) * design.q)

    def most_stack_cells(self, design: Design) -> int:
        """Wide data gets larger stacks, because their training sets share each pass over the rows."""
        return super().most_stack_cells(design) * (1 if design.tall else 4)

    def needs_gram(self, design: Design, sets: int) -> bool:
        return _worth_squaring(design, sets, int(self.grid[-1]))

    def forecast(self, stack: Stack, held_x: Floats, held_y: Floats) -> Forecast:
        most = int(self.grid[-1])
        if self.needs_gram(stack.design, stack.sets):
            factors, sound = _of_stack(stack, stack.gram_times_by_products, _LEAST_BY_CROSS_PRODUCTS, most)
            if not sound.all():
                factors, sound = _of_stack(stack, stack.gram_times_by_root, _LEAST_BY_ROWS, most)
        else:
            factors, sound = _of_stack(stack, stack.gram_times_by_rows, _LEAST_BY_ROWS, most)
        return Forecast(self.summed(factors.rotations.mT, factors.y_loadings), held_x, sound)


def factors_of(design: Design, components: int) -> Factors:
    """Extract as many components as are asked for, or as the rank allows, by the quickest sound way."""
    if components > design.most_components or not (design.p and design.targets.varies.all()):
        return _along_principal_axes(design, components)
    ways: list[tuple[Product, float]] = [(lambda r: r @ design.x.T @ design.x, _LEAST_BY_ROWS * _RETURNED_MARGIN**2)]
    if _worth_squaring(design, 1, components):
        ways.insert(0, (lambda r: r @ design.gram, _LEAST_BY_CROSS_PRODUCTS * _RETURNED_MARGIN))
    y_weights, total = _y_weights(design, np.ones((1, design.q))), design.features.squares.sum(keepdims=True)
    floor = _floor(design.columns.squares[None], y_weights)
    for gram_times, least_share in ways:
        factors = extract(gram_times, design.cross.T[None], y_weights, components, floor)
        if _is_sound(design, factors, np.maximum(least_share * total, noise_floor(design.features.noise)))[0]:
            return factors
    return _along_principal_axes(design, components)


def _worth_squaring(design: Design, sets: int, components: int) -> bool:
    """Say whether X′X pays. It costs as much as p/24 products through the rows for one set, or p/100 for many."""
    pays = design.has_gram or design.p < 24 * components * min(sets, 4)
    return pays and design.tall and design.x.size * sets > _FEW_CELLS


def _of_stack(stack: Stack, gram_times: Product, least_share: float, components: int) -> tuple[Factors, Mask]:
    p = stack.design.p
    y_weights = _y_weights(stack.design, stack.rescale[:, p:])
    factors = extract(gram_times, stack.cross, y_weights, components, _floor(stack.squares, y_weights))
    least = np.maximum(least_share * stack.before_subtraction(stack.squares[:, :p].sum(axis=1)), stack.noise_floor)
    return factors, _is_sound(stack.design, factors, least)


def _is_sound(design: Design, factors: Factors, least: Floats) -> Mask:
    """Say whether every component's sum of squares is above `least`, which also shows that the rank is there."""
    lengths = np.maximum(np.vecdot(factors.rotations, factors.rotations), 1)
    sound = (factors.score_squares > lengths * least[:, None]).all(axis=1)
    if factors.spent.any() and not design.well_conditioned:  # what looks spent may be a direction of tiny variance
        sound &= ~factors.spent.any(axis=1)
    return sound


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


def _floor(squares: Floats, y_weights: Floats) -> Floats:
    """Estimate the length of the rounding in Y′X, from the sums of squares of [X, Y]."""
    responses = y_weights.shape[1]
    return _NOISE * np.sqrt(squares[:, :-responses].sum(axis=1) * np.vecdot(squares[:, -responses:], y_weights**2))


def _y_weights(design: Design, rescale: Floats) -> Floats:
    """Return weights for the responses. The design always scales them, and without `standardize` these undo that."""
    if design.standardize:
        return np.ones_like(rescale)
    sizes = design.targets.scale * design.targets.varies / rescale
    return sizes / (sizes.max() or 1)
