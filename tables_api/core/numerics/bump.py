"""The volume under a smooth bump in two variables, for many bumps at once.

A coarse grid finds the box that holds each bump, and a fine one integrates over that box.
"""

from collections.abc import Callable

import numpy as np

from statbook_kit.arrays import Floats, Mask

_NEGLIGIBLE_DROP = 27.0  # in the logarithm of the height
_COARSE = (np.arange(16) + 0.5) / 16
_EVEN = (np.arange(44) + 0.5) / 44
_GAUSS, _GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(44)


def log_volume(
    log_height: Callable[[Floats, Floats], Floats], x_span: tuple[float, float], y_span: tuple[float, float], count: int
) -> Floats:
    """Return the logarithm of each of `count` volumes. A bump must vanish at both ends of x, but need not in y.

    `log_height(x, y)` gets arrays that broadcast to bumps × x nodes × y nodes.
    """
    x_box, y_box = (np.tile(span, (count, 1)) for span in (x_span, y_span))
    heights = log_height(_nodes(x_box, _COARSE)[:, :, None], _nodes(y_box, _COARSE)[:, None, :])
    top = heights.max(axis=(1, 2), keepdims=True)
    matters = heights > top - _NEGLIGIBLE_DROP
    x_box, y_box = _narrowed(x_box, matters.any(axis=2)), _narrowed(y_box, matters.any(axis=1))
    heights = log_height(_nodes(x_box, _EVEN)[:, :, None], _nodes(y_box, (1 + _GAUSS) / 2)[:, None, :])
    mean = np.exp(heights - top).mean(axis=1) @ _GAUSS_WEIGHTS / 2
    return top.ravel() + np.log(mean * np.diff(x_box).ravel() * np.diff(y_box).ravel())


def _nodes(box: Floats, fractions: Floats) -> Floats:
    return box[:, :1] + (box[:, 1:] - box[:, :1]) * fractions


def _narrowed(box: Floats, matters: Mask) -> Floats:
    """Cut each box at the first coarse node on either side that doesn't matter."""
    first, last = matters.argmax(axis=1), len(_COARSE) - 1 - matters[:, ::-1].argmax(axis=1)
    return _nodes(box, np.clip(np.column_stack([first - 0.5, last + 1.5]) / len(_COARSE), 0, 1))
