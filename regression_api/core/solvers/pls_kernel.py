"""PLS components by the kernel algorithm (Dayal and MacGregor, 1997), for a stack of training sets in step.

It gives the NIPALS solution while touching X only through X′Y and products with X′X.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import EPSILON, Floats, Mask
from regression_api.core.algebra.stack import Stack

_NOISE = 32 * EPSILON
_LEAST_VARIANCE = 1e-7  # of a component, over the total; below it, cross-products leave under nine digits


@dataclass(frozen=True)
class Factors:
    """Each array is training sets × components × features (or responses). A spent component explains no y."""

    weights: Floats  # w
    rotations: Floats  # r, so that the scores are t = Xr
    loadings: Floats  # p = X′t/t′t
    y_loadings: Floats  # q = Y′t/t′t
    score_squares: Floats  # t′t
    spent: Mask


def from_cross_products(stack: Stack, components: int) -> tuple[Factors, Mask]:
    """The fast route, and for which training sets it is sound. Those have rank `components` or more."""
    design, p = stack.design, stack.design.p
    total = stack.squares[:, :p].sum(axis=1)
    y_weights = _y_weights(design, stack.rescale[:, p:])
    floor = _NOISE * np.sqrt(total * (stack.squares[:, p:] * y_weights**2).sum(axis=1))
    factors = _extract(stack.gram_times, stack.cross, y_weights, components, floor)
    lengths = np.maximum(np.vecdot(factors.rotations, factors.rotations), 1)
    least = np.maximum(_LEAST_VARIANCE * total / stack.retained, stack.noise_floor)
    sound = (factors.score_squares > lengths * least[:, None]).all(axis=1)
    if factors.spent.any() and not design.fast_spectrum:  # what looks spent may be a direction of tiny variance
        sound &= ~factors.spent.any(axis=1)
    return factors, sound


def from_spectrum(design: Design, components: int) -> Factors:
    """The stable route, up to the rank. Along the principal axes X′X is diagonal, so each axis keeps its own digits."""
    spectrum = design.spectrum
    values = spectrum.values[:, None]
    cross, noise = values * spectrum.projections, _NOISE * values * np.sqrt(design.targets.squares)
    y_weights = _y_weights(design, np.ones((1, design.q)))
    count = min(components, spectrum.rank)
    factors = _extract(lambda vectors: vectors * spectrum.values**2, cross[None], y_weights, count, np.zeros(1), noise)
    axes = spectrum.directions.T
    return replace(
        factors, weights=factors.weights @ axes, rotations=factors.rotations @ axes, loadings=factors.loadings @ axes
    )


def _y_weights(design: Design, rescale: Floats) -> Floats:
    """The design always scales the responses. Without `standardize`, these undo that where it matters."""
    if design.standardize:
        return np.ones_like(rescale)
    sizes = design.targets.scale * design.targets.varies / rescale
    return sizes / (sizes.max() or 1)


@np.errstate(all="ignore")  # a training set that breaks down is found unsound afterwards
def _extract(
    gram_times: Callable[[Floats], Floats],
    cross: Floats,
    y_weights: Floats,
    components: int,
    floor: Floats,
    noise: Floats | None = None,
) -> Factors:
    """X′Y is spent when its length is below `floor`, or when every entry is below its own `noise`."""
    sets, features, responses = cross.shape
    cross = cross.swapaxes(1, 2).copy()
    weights, rotations, loadings = np.empty((3, sets, components, features))
    y_loadings = np.empty((sets, components, responses))
    score_squares, spent = np.empty((sets, components)), np.empty((sets, components), dtype=bool)
    done = np.zeros(sets, dtype=bool)
    for k in range(components):
        if noise is not None:
            cross[:, np.abs(cross[0]) <= noise.T] = 0
        w = cross[:, 0] if responses == 1 else _dominant_direction(cross * y_weights[..., None])
        length = np.sqrt(np.vecdot(w, w))
        done |= ~(length > floor)
        r = w = np.divide(w, length[:, None], out=weights[:, k])
        if done.any():  # go on in an arbitrary direction, which shows whether the rank is there
            probe = np.cos(np.arange(features) ** 2 * (k + 1.0))
            w[done] = probe / np.linalg.norm(probe)
        for _ in range(0 if k == 0 else 1 if noise is None else 2):
            r = r - np.vecmat(np.matvec(loadings[:, :k], r), rotations[:, :k])
        gram_r = gram_times(r)
        squared = np.vecdot(r, gram_r)
        inverse = np.where(squared > 0, 1 / squared, 0)
        np.multiply(gram_r, inverse[:, None], out=loadings[:, k])
        y_loadings[:, k] = np.vecdot(cross, r[:, None]) * (inverse * ~done)[:, None]
        cross -= y_loadings[:, k, :, None] * gram_r[:, None]
        rotations[:, k], score_squares[:, k], spent[:, k] = r, squared, done
    return Factors(weights, rotations, loadings, y_loadings, score_squares, spent)


def _dominant_direction(cross: Floats) -> Floats:
    """The leading singular direction among the features, times its singular value."""
    largest = np.abs(cross).max(axis=(1, 2), keepdims=True)
    scaled = np.nan_to_num(cross / largest)
    mixture = np.linalg.eigh(scaled @ scaled.swapaxes(1, 2))[1][..., -1]
    return (mixture[:, None] @ cross)[:, 0]
