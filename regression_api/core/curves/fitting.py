"""Fitting y = size · shape(a polynomial in u), by linearising or by nonlinear least squares."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from regression_api.core import ols
from regression_api.core.algebra.numerics import exact_dot, length_of, norms, squares
from regression_api.core.curves import families as links
from regression_api.core.curves.families import Link
from regression_api.core.dataset import Dataset
from statbook_kit.arrays import LARGEST_VALUE, Floats

_SEARCH_POINTS = 200
_STARTS = 5


class UnfitError(Exception):
    """A family can't be fitted to these data. The message says why."""


class BeyondDoubleError(UnfitError):
    """The curve may exist, but a double can't hold its numbers while x is counted from 0."""


@dataclass(frozen=True)
class Line:
    """A fitted curve, with its polynomial in t = (u − centre)/unit, where it is well conditioned."""

    link: Link
    centre: float
    unit: float
    estimates: Floats  # the size, then the coefficients of 1, t, t², …
    root: Floats  # root @ root.T is their covariance

    def predict(self, u: Floats) -> Floats:
        return self.estimates[0] * self.link.shape(self.polynomial(u))

    def polynomial(self, u: Floats) -> Floats:
        t, (*lower, line) = (u - self.centre) / self.unit, self.estimates[1:].tolist()
        for coefficient in reversed(lower):
            line = line * t + coefficient
        return line

    def in_powers_of_u(self) -> tuple[Floats, Floats]:
        """Convert `estimates` and `root` to the coefficients of 1, u, u², …"""
        count = len(self.estimates) - 1
        binomials, shifts, powers = _expansion(count)
        change, units = binomials * (-self.centre / self.unit) ** shifts, self.unit**-powers
        if not (np.isfinite(change).all() and units.min() > 1e-300):
            raise UnfitError("its parameters are beyond a double. Bring x nearer to 1")
        estimates = exact_dot(change, self.estimates)[0] if count > 4 else change @ self.estimates
        return estimates * units, change @ self.root * units[:, None]


@cache
def _expansion(count: int) -> tuple[Floats, Floats, Floats]:
    """Return the binomial coefficients and exponents that expand powers of (u − centre), and each term's power of u.

    The first row and column belong to the size, which they leave as it is.
    """
    powers, binomials, shifts = np.arange(count), np.eye(count + 1), np.zeros((count + 1, count + 1))
    binomials[1:, 1:] = [[math.comb(k, j) for k in range(count)] for j in range(count)]
    shifts[1:, 1:] = np.maximum(powers - powers[:, None], 0)
    return binomials, shifts, np.append(0.0, powers)


def linearized(u: Floats, y: Floats, link: Link, degree: int, size: float) -> Line:
    """Regress the link's inverse of y on the powers of u, by least squares."""
    if link.inverse is None:
        raise UnfitError("it can't be made a line. Use nonlinear estimation")
    z = link.inverse(y / size)
    if not np.abs(z).max() <= LARGEST_VALUE:
        raise UnfitError(f"linearising it needs {link.needs}")
    centre, unit = _centre_and_unit(u)
    powers, level = np.vander((u - centre) / unit, degree + 1, increasing=True), z.mean()
    left, values, right = np.linalg.svd(powers, full_matrices=False)
    if values[-1] < 1e-12 * values[0]:
        raise UnfitError(f"it needs {degree + 1} clearly different values of x")
    inverse_root = right.T / values
    coefficients = inverse_root @ ((z - level) @ left)
    residuals = z - level - powers @ coefficients
    coefficients[0] += level
    if degree > 3 or values[-1] < 1e-3 * values[0]:  # going back to powers of u will magnify any error
        refined = ols.fit(Dataset.from_arrays(powers[:, 1:], z))
        coefficients, residuals = refined.tables[0].estimates, refined.residuals[:, 0]
    root = np.vstack([np.zeros(degree + 1), inverse_root * (length_of(residuals) / math.sqrt(len(y) - degree - 1))])
    return Line(link, centre, unit, np.append(size, coefficients), root)


def nonlinear(u: Floats, y: Floats, link: Link, size: float | None) -> Line:
    """Fit by least squares on y itself. `size` is None to estimate it. Where u is infinite, the curve is 0."""
    from scipy.optimize import least_squares as minimise

    finite, y_unit = np.isfinite(u), _power_of_two_above(np.abs(y).max())
    # Centre where y is largest: that is where these curves are pinned down, however far u stretches.
    centre = (
        0.0 if link is links.SATURATION else None if link is links.LOGISTIC else u[finite][np.abs(y[finite]).argmax()]
    )
    centre, unit = _centre_and_unit(u[finite], centre)
    t, target = (u[finite] - centre) / unit, y[finite] / y_unit
    free = np.array([size is None and link in (links.LOGISTIC, links.SATURATION), link is not links.SATURATION, True])

    def residuals(values: Floats, estimates: Floats) -> Floats:
        estimates[free] = values
        return np.nan_to_num(estimates[0] * link.shape(estimates[1] + estimates[2] * t) - target, nan=1e100).clip(
            -1e100, 1e100
        )

    def jacobian(values: Floats, estimates: Floats) -> Floats:
        estimates[free] = values
        line = estimates[1] + estimates[2] * t
        slope = estimates[0] * link.slope(line)
        return np.nan_to_num(np.column_stack([link.shape(line), slope, slope * t])[:, free]).clip(-1e100, 1e100)

    def descend(start: Floats) -> tuple[float, Floats]:
        found = minimise(
            residuals,
            start[free],
            jacobian,
            method="lm",
            x_scale="jac",
            ftol=1e-15,
            xtol=1e-15,
            gtol=1e-15,
            max_nfev=300,
            args=(start,),
        )
        start[free] = found.x
        return found.cost, start

    _, estimates = min(map(descend, _starts(t, target, link, size and size / y_unit)), key=lambda each: each[0])
    errors = residuals(estimates[free], estimates)
    slopes = jacobian(estimates[free], estimates)
    lengths = np.maximum(norms(slopes), 1e-200)
    left, values, right = np.linalg.svd(slopes / lengths, full_matrices=False)
    right = right / lengths
    step = right.T @ (left.T @ errors / values)  # Gauss–Newton's next, which at a minimum gains and moves nothing
    level = np.linalg.norm(left.T @ errors) <= 1e-6 * np.linalg.norm(errors) + 1e-12 * np.linalg.norm(target)
    if not (
        values[-1] > 1e-9 * values[0] and level and (np.abs(step) <= 1e-4 * (np.abs(estimates[free]) + 1e-2)).all()
    ):
        raise UnfitError("least squares has no minimum at finite parameters, or did not converge to one")
    sse = errors @ errors + np.sum((y[~finite] / y_unit) ** 2)
    root = np.zeros((3, free.sum()))
    root[free] = right.T / values * math.sqrt(sse / (len(y) - free.sum()))

    estimates[0], root[0] = estimates[0] * y_unit, root[0] * y_unit
    if link is links.EXP:  # fold the size into the line, leaving its sign
        estimates[:2] = np.sign(estimates[0]), estimates[1] + np.log(np.abs(estimates[0]))
    elif link is links.RECIPROCAL:
        estimates, root = estimates / estimates[0], root / estimates[0]
    return Line(link, centre, unit, estimates, root)


def _starts(t: Floats, y: Floats, link: Link, size: float | None) -> Floats:
    """Choose starting values: the best few of a grid of shapes over the data's range, each with its best size."""
    some = np.argsort(t)[np.linspace(0, len(t) - 1, min(len(t), _SEARCH_POINTS)).astype(int)]
    t, y = t[some], y[some]
    steepest = np.clip(10 / np.diff(np.unique(t)).min(initial=1), 300, 1e8)  # steep enough to part the closest points
    rates = np.outer([-1, 1], np.geomspace(0.02, steepest, 40)).ravel()
    if link is links.LOGISTIC:
        among = np.quantile(t, np.linspace(0, 1, 21))
        midpoints = np.concatenate([np.linspace(2 * t[0] - t[-1], 2 * t[-1] - t[0], 16), among])
        lines = np.column_stack([-np.outer(rates, midpoints).ravel(), np.repeat(rates, len(midpoints))])
    elif link is links.RECIPROCAL:  # a pole near or far beyond either end, or between two neighbours
        distances = np.geomspace(1e-9, 100, 45)
        poles = np.concatenate([t[0] - distances, t[-1] + distances, (t[1:] + t[:-1]) / 2])
        lines = np.column_stack([-poles, np.ones_like(poles)])
    else:
        peaks = np.maximum(rates * t[0], rates * t[-1]) * (link is links.EXP)  # taken off, or exp would overflow
        lines = np.column_stack([-peaks, rates])
    shapes = link.shape(lines[:, 0] + lines[:, 1] * t[:, None])
    sizes = y @ shapes / squares(shapes) if size is None else np.full(len(lines), size)
    fits = shapes * sizes
    costs = np.nan_to_num(squares(fits - y[:, None]), nan=np.inf)
    chosen = list[int]()
    unlike = np.ones(len(lines), dtype=bool)
    for _ in range(_STARTS):  # each unlike those before it, so that they don't all lead to one minimum
        chosen.append(int(np.argmin(np.where(unlike, costs, np.inf))))
        unlike &= squares(fits - fits[:, chosen[-1:]]) > costs[chosen[0]] / 4
    return np.nan_to_num(np.column_stack([sizes, lines])[sorted(set(chosen))])


def _centre_and_unit(u: Floats, centre: float | None = None) -> tuple[float, float]:
    """Choose a round centre, unless one is given, and a power of two as the unit, so that round data stay exact."""
    low, high = u.min(), u.max()
    if low == high:
        raise UnfitError("it needs different values of x")
    step = _power_of_two_above(high - low) / 8
    centre = round((low / 2 + high / 2) / step) * step if centre is None else centre
    return centre, _power_of_two_above(max(centre - low, high - centre))


def _power_of_two_above(size: float) -> float:
    return np.ldexp(1.0, math.frexp(size)[1])
