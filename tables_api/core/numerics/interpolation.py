"""A cheap stand-in for a smooth function that is dear to compute."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial, chebyshev

from statbook_kit.arrays import Floats

_TERMS = 16
_TOLERANCE = 2e-12
_MOST_HALVINGS = 8

_NODES = chebyshev.chebpts1(_TERMS)
_VALUES_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, _TERMS - 1)).T
_SERIES_TO_POWERS = np.array(
    [
        np.pad(Chebyshev.basis(degree, domain=[0, 1]).convert(kind=Polynomial).coef, (0, _TERMS - 1 - degree))
        for degree in range(_TERMS)
    ]
)


def piecewise_polynomial(function: Callable[[Floats], Floats], edges: Floats) -> Callable[[Floats], Floats]:
    """Return a match of `function` to about 1e-12 from the first edge to the last, which is constant beyond them.

    Each piece is halved until the last terms of its Chebyshev series are negligible.
    """
    starts, widths = edges[:-1], np.diff(edges)
    pieces = list[tuple[float, Floats]]()
    for _ in range(_MOST_HALVINGS):
        nodes = starts[:, None] + widths[:, None] * (1 + _NODES) / 2
        series = function(nodes.ravel()).reshape(nodes.shape) @ _VALUES_TO_SERIES
        good = np.abs(series[:, -2:]).max(axis=1) < _TOLERANCE
        powers = series @ _SERIES_TO_POWERS / widths[:, None] ** np.arange(_TERMS)
        pieces += zip(starts[good], powers[good, ::-1], strict=True)
        if good.all():
            breaks, coefficients = zip(*sorted(pieces, key=lambda piece: piece[0]), strict=True)
            return partial(_evaluate, np.array([*breaks, edges[-1]]), np.column_stack(coefficients))
        starts, halves = starts[~good], widths[~good] / 2
        starts, widths = np.concatenate([starts, starts + halves]), np.tile(halves, 2)
    raise ArithmeticError("the interpolation did not converge")


def _evaluate(breaks: Floats, coefficients: Floats, x: Floats) -> Floats:
    """Evaluate as scipy's `PPoly` does, whose import would add a quarter of a second to every start."""
    x = np.clip(x, breaks[0], breaks[-1])
    piece = np.searchsorted(breaks[1:-1], x)
    offset, total = x - breaks[piece], coefficients[0][piece]
    for row in coefficients[1:]:
        total *= offset
        total += row[piece]
    return total
