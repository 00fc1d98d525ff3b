"""The curve families (He, chapter 9), as data.

All but the polynomials are a *link* applied to a line α + β·u in some *transform* u of x. `report` renames (α, β) as
the family's own parameters; it must take complex numbers, which is how it is differentiated.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from statbook_kit.arrays import Floats

FamilyName = Literal[
    "linear", "logarithmic", "inverse", "quadratic", "cubic", "polynomial", "power", "compound", "s", "growth",
    "exponential", "logistic", "hyperbolic", "s2", "saturation",
]  # fmt: skip


@dataclass(frozen=True)
class Transform:
    apply: Callable[[Floats], Floats]
    needs: str = ""


@dataclass(frozen=True)
class Link:
    """y = size · shape(α + β·u), where the size is a sign, a given bound, or a parameter."""

    shape: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]  # the derivative of shape
    inverse: Callable[[Floats], Floats] | None  # of y/size; None if the curve can't be made a line
    needs: str = ""


def _logistic(line: Floats) -> Floats:
    return 1 / (1 + np.exp(line))


X = Transform(lambda x: x)
LOG_X = Transform(np.log, "x above 0")
INVERSE_X = Transform(lambda x: 1 / x, "x other than 0")
EXP_MINUS_X = Transform(lambda x: np.exp(-x), "x within a span of about 700")

IDENTITY = Link(lambda line: line, np.ones_like, lambda y: y)
EXP = Link(np.exp, np.exp, np.log, "y above 0")
RECIPROCAL = Link(lambda line: 1 / line, lambda line: -1 / line**2, lambda y: 1 / y, "y other than 0")
LOGISTIC = Link(
    _logistic,
    lambda line: -_logistic(line) * _logistic(-line),
    lambda share: np.log((1 - share) / share),
    "y between 0 and the upper bound",
)
SATURATION = Link(lambda line: -np.expm1(-line), lambda line: np.exp(-line), None)  # its line has no α


@dataclass(frozen=True)
class Family:
    equation: str
    transform: Transform = X
    link: Link = IDENTITY
    report: Callable[..., Sequence[Any]] = lambda size, *line: line
    degree: int | None = 1  # None: the caller's
    positive: bool = False  # it can't go below 0
    defined_at_zero: bool = False  # though its transform is not

    @property
    def has_any_origin(self) -> bool:
        """Whether the family is the same when x is counted from another origin."""
        return self.transform in (X, EXP_MINUS_X) and self.link is not SATURATION


FAMILIES: dict[FamilyName, Family] = {
    "linear": Family("y = b0 + b1·x"),
    "logarithmic": Family("y = b0 + b1·ln x", LOG_X),
    "inverse": Family("y = b0 + b1/x", INVERSE_X),
    "quadratic": Family("y = b0 + b1·x + b2·x²", degree=2),
    "cubic": Family("y = b0 + b1·x + b2·x² + b3·x³", degree=3),
    "polynomial": Family("y = b0 + b1·x + … + b{degree}·x^{degree}", degree=None),
    "power": Family("y = b0·x^b1", LOG_X, EXP, lambda size, a, b: (size * np.exp(a), b), defined_at_zero=True),
    "compound": Family("y = b0·b1^x", X, EXP, lambda size, a, b: (size * np.exp(a), np.exp(b))),
    "s": Family("y = exp(b0 + b1/x)", INVERSE_X, EXP, positive=True),
    "growth": Family("y = exp(b0 + b1·x)", X, EXP, positive=True),
    "exponential": Family("y = b0·exp(b1·x)", X, EXP, lambda size, a, b: (size * np.exp(a), b)),
    "logistic": Family("y = 1/(1/u + b0·b1^x)", X, LOGISTIC, lambda size, a, b: (np.exp(a) / size, np.exp(b), size)),
    "hyperbolic": Family("y = x/(b0·x + b1)", INVERSE_X, RECIPROCAL, defined_at_zero=True),
    "s2": Family("y = 1/(b0 + b1·exp(−x))", EXP_MINUS_X, RECIPROCAL),
    "saturation": Family("y = b0·(1 − exp(−b1·x))", X, SATURATION, lambda size, a, b: (size, b)),
}
