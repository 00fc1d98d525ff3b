"""Hurdles on z for several looks at one growing sample, by the recursion of Armitage, McPherson and Rowe (1969).

The z of two successive looks, at shares s and t of the information, are standard normal with correlation ρ = √(s/t).
So either, given the other, is normal about ρ times it, with variance 1 − ρ². From look to look we carry the chance
that the experiment has not stopped yet, given the present z. Unlike the density of z, that never underflows.
"""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, Remedy, check_choice, checked_count, numbers_in, require
from statbook_kit.names import choose_name
from tables_api.core.numerics.roots import invert
from tables_api.core.parameters import single
from tables_api.core.planning.designs import ALPHA

Boundary = Literal["pocock", "obrien-fleming", "pocock-spending", "obrien-fleming-spending"]
BoundaryTail = Literal["two-sided", "upper"]

MOST_LOOKS = 100
_LEAST_STEP = 1e-4  # between two shares. The nodes needed grow as one over its root
_LOWEST_Z = -8.5  # where a one-sided test's integrals start
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_PANEL_WIDTH = 5  # standard deviations, over which those nodes integrate a normal curve to 1e-14
_ALIASES: dict[str, Boundary] = {"obf": "obrien-fleming", "lan-demets": "obrien-fleming-spending"}


class Boundaries(NamedTuple):
    critical_values: Floats
    p_thresholds: Floats
    alpha_spent: Floats  # up to and with each look
    information: Floats


def boundary_named(name: object) -> Boundary:
    return choose_name(name, get_args(Boundary), _ALIASES, "boundary")


def sequential(
    boundary: str,
    looks: int | None = None,
    *,
    information: ArrayLike | None = None,
    alpha: float = 0.05,
    tail: BoundaryTail = "two-sided",
) -> Boundaries:
    """Return the z that stops an experiment at each look, so that all the looks together have the level `alpha`.

    boundary: "pocock" is one constant, and "obrien-fleming" a constant over √t. Both need every look in advance.
        "pocock-spending" and "obrien-fleming-spending" are Lan and DeMets's forms, which need only the looks so far.
    looks: the number of equally spaced looks, up to 100.
    information: in place of `looks`, the rising shares t of the whole sample that have been seen at each.
    tail: "two-sided", with alpha/2 in each tail, or "upper".
    """
    boundary, shares = boundary_named(boundary), _checked_shares(looks, information)
    check_choice(str(tail), BoundaryTail, "tail")
    sides = 2 if tail == "two-sided" else 1
    level = single(ALPHA.checked(alpha), "alpha") / sides
    if boundary == "pocock-spending":
        hurdles, spent = _spend(np.log(level * np.log1p((math.e - 1) * shares)), shares, sides)
    elif boundary == "obrien-fleming-spending":
        hurdles, spent = _spend(math.log(2) + special.log_ndtr(special.ndtri(level / 2) / shares**0.5), shares, sides)
    elif shares[-1] == 1:
        hurdles, spent = _scale(np.ones_like(shares) if boundary == "pocock" else shares**-0.5, level, shares, sides)
    else:
        detail = f"The last share in information is {shares[-1]}, but {boundary} needs every look, up to a share of 1."
        remedy = Remedy("Spend alpha as the looks come", {"boundary": f"{boundary}-spending"})
        raise InputError(detail, "information", remedies=[remedy])
    return Boundaries(hurdles, sides * special.ndtr(-hurdles), sides * spent, shares)


def _checked_shares(looks: int | None, information: ArrayLike | None) -> Floats:
    if (looks is None) == (information is None):
        raise InputError("Give either the number of equally spaced looks, or their shares in information.", "looks")
    if information is None:
        looks = checked_count(looks, "looks", least=1, most=MOST_LOOKS)
        return np.arange(1, looks + 1) / looks
    shares = np.atleast_1d(numbers_in(information, "information"))
    if shares.ndim > 1 or not 1 <= len(shares) <= MOST_LOOKS:
        raise InputError(f"information must be a list of 1 to {MOST_LOOKS} shares.", "information")
    require((shares > 0) & (shares <= 1), shares, "information", "a share of the sample is above 0 and at most 1")
    rises = np.diff(shares, prepend=0).round(12) >= _LEAST_STEP
    require(rises, shares, "information", f"each share must be at least {_LEAST_STEP} above the one before")
    return shares


class _Running:
    """The experiments that have not stopped, at the Gauss–Legendre nodes of their latest z."""

    def __init__(self, shares: Floats, sides: int) -> None:
        self._sides, self._look = sides, 0
        self._correlations = np.sqrt(np.append(0, shares[:-1]) / shares)
        self._spreads = np.sqrt(np.diff(shares, prepend=0) / shares)
        # Before the first look, all the experiments are running, at z = 0.
        self._z, self._weights = np.zeros(1), np.full(1, math.sqrt(2 * math.pi))

    def log_crossing(self, hurdle: float) -> float:
        """Return the logarithm of the chance of reaching the next look and stopping there, above the hurdle."""
        correlation, spread = self._correlations[self._look], self._spreads[self._look]
        terms = special.log_ndtr((correlation * self._z - hurdle) / spread) - self._z**2 / 2
        return terms.max() + np.log(self._weights @ np.exp(terms - terms.max()) / math.sqrt(2 * math.pi))

    def pass_look(self, hurdle: float) -> None:
        correlation, spread = self._correlations[self._look], self._spreads[self._look]
        lowest = -hurdle if self._sides == 2 else _LOWEST_Z
        panels = math.ceil((hurdle - lowest) / (_PANEL_WIDTH * self._spreads[self._look : self._look + 2].min()))
        width = (hurdle - lowest) / panels
        z = lowest + width * (np.arange(panels)[:, np.newaxis] + (1 + _NODES) / 2).ravel()
        before = np.exp(np.subtract.outer(correlation * z, self._z) ** 2 / (-2 * spread**2))
        still_running = before @ self._weights / (spread * math.sqrt(2 * math.pi))
        self._z, self._weights = z, still_running * np.tile(_WEIGHTS * width / 2, panels)
        self._look += 1


def _spend(log_spent: Floats, shares: Floats, sides: int) -> tuple[Floats, Floats]:
    """Solve look by look for the hurdle that spends what is left of that look's allowance in one tail."""
    log_steps = log_spent + np.log(-np.expm1(-np.diff(log_spent, prepend=-np.inf)))
    running, hurdles = _Running(shares, sides), np.empty_like(shares)
    for look, log_step in enumerate(log_steps):
        lowest, highest = -special.ndtri_exp([log_spent[look], log_step])
        hurdles[look] = _root(running.log_crossing, log_step, lowest, highest)
        running.pass_look(hurdles[look])
    return hurdles, np.exp(log_spent)


def _scale(shape: Floats, level: float, shares: Floats, sides: int) -> tuple[Floats, Floats]:
    """Solve for the multiple of `shape` that spends the level. It lies between one test's hurdle and Bonferroni's."""

    def spent(constant: float) -> Floats:
        running, steps = _Running(shares, sides), []
        for hurdle in constant * shape:
            steps.append(running.log_crossing(hurdle))
            running.pass_look(hurdle)
        return np.cumsum(np.exp(steps))

    lowest, highest = -special.ndtri([level, level / len(shares)])
    constant = _root(lambda constant: np.log(spent(constant)[-1]), math.log(level), lowest, highest)
    return constant * shape, spent(constant)


def _root(log_chance: Callable[[float], float], wanted: float, lowest: float, highest: float) -> float:
    if highest - lowest < 1e-12:  # no earlier look has stopped anything to speak of
        return highest + 0.0
    low, high = np.array([[max(lowest, 1e-9)], [highest]])
    guesses = (low + high) / 2, (low + 2 * high) / 3
    return invert(lambda z, _: np.array([log_chance(z.item()) - wanted]), np.ones(1), guesses, (low, high)).item()
