"""PLS components by the kernel algorithm (Dayal and MacGregor 1997, algorithm 2), for a stack of training sets.

It gives the NIPALS solution while touching X only through Y′X and products with X′X. How many digits it keeps depends
only on how those products are taken.
"""

from dataclasses import dataclass

import numpy as np

from regression_api.core.algebra.stack import Product
from statbook_kit.arrays import Floats, Mask


@dataclass(frozen=True)
class Factors:
    """Each array is training sets × components × features (or responses). An exhausted component explains no y."""

    weights: Floats  # w
    rotations: Floats  # r, so that the scores are t = Xr
    loadings: Floats  # p = X′t/t′t
    y_loadings: Floats  # q = Y′t/t′t
    score_squares: Floats  # t′t
    exhausted: Mask


@np.errstate(all="ignore")  # a training set that breaks down is found unreliable afterwards
def extract(
    gram_times: Product, cross: Floats, y_weights: Floats, components: int, floor: Floats, noise: Floats | None = None
) -> Factors:
    """Extract components from `cross`, which is Y′X, and from `gram_times`, which multiplies by X′X.

    Y′X is exhausted when its length is below `floor`, or when every entry is below its own `noise`.
    """
    sets, responses, features = cross.shape
    cross = cross.copy()
    weights, rotations, loadings = np.empty((3, sets, components, features))
    y_loadings = np.empty((sets, components, responses))
    score_squares, exhausted = np.empty((sets, components)), np.empty((sets, components), dtype=bool)
    done = np.zeros(sets, dtype=bool)
    for k in range(components):
        this = np.s_[:, k : k + 1]
        # 1. The weights w are the direction in which the deflated Y covaries most with X.
        if noise is not None:
            cross[np.abs(cross) <= noise] = 0
        direction = cross if responses == 1 else _dominant_direction(cross * y_weights[..., None])
        length = np.sqrt(direction @ direction.mT)
        done |= ~(length[:, 0, 0] > floor)
        rotation = np.divide(direction, length, out=weights[this])
        if done.any():  # go on in an arbitrary direction, which shows whether the rank is there
            probe = np.cos(np.arange(features) ** 2 * (k + 1.0))
            rotation[done] = probe / np.linalg.norm(probe)

        # 2. r = w − Σ (pⱼ′w)·rⱼ makes the scores orthogonal to the earlier ones. With one response, only the last pⱼ′w
        #    is more than rounding (Manne 1987). Then reorthogonalise against them all, which removes that rounding.
        if k:
            overlapping = slice(k - 1 if responses == 1 and noise is None else 0, k)
            rotation = rotation - (rotation @ loadings[:, overlapping].mT) @ rotations[:, overlapping]
            rotation -= (rotation @ loadings[:, :k].mT) @ rotations[:, :k]

        # 3. Regress X and Y on the scores t = X·r, which gives the loadings p and q.
        x_covariances = gram_times(rotation)
        squared = rotation @ x_covariances.mT
        inverse = np.where(squared > 0, 1 / squared, 0)
        np.multiply(x_covariances, inverse, out=loadings[this])
        y_loadings[this] = (rotation @ cross.mT) * (inverse * ~done[:, None, None])

        # 4. Deflate: Y′X loses q·p′·t′t.
        cross -= y_loadings[this].mT * x_covariances
        rotations[this], score_squares[:, k], exhausted[:, k] = rotation, squared[:, 0, 0], done
    return Factors(weights, rotations, loadings, y_loadings, score_squares, exhausted)


def _dominant_direction(cross: Floats) -> Floats:
    """Find the leading singular direction among the features, times its singular value.

    Only the smaller of the responses × responses and the features × features products is decomposed.
    """
    _, responses, features = cross.shape
    scaled = np.nan_to_num(cross / np.abs(cross).max(axis=(1, 2), keepdims=True))
    if responses <= features:
        mixture = np.linalg.eigh(scaled @ scaled.mT)[1][:, None, :, -1]
    else:
        mixture = np.linalg.eigh(scaled.mT @ scaled)[1][:, None, :, -1] @ scaled.mT
        mixture /= np.maximum(np.linalg.norm(mixture, axis=-1, keepdims=True), 1)  # it is 0, or at least 1
    return mixture @ cross
