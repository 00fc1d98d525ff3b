"""Curve estimation: fit families of curves in one predictor, and rank them on y's own scale."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.algebra.numerics import checked_units, length_of, norms
from regression_api.core.curves import fitting
from regression_api.core.curves.equations import with_origin, written_equation
from regression_api.core.curves.families import FAMILIES, IDENTITY, LOGISTIC, Family, FamilyName, Link, Transform
from regression_api.core.curves.fitting import BeyondDoubleError, Line, UnfitError
from regression_api.core.dataset import Dataset
from regression_api.core.dominance import find_dominant_rows
from regression_api.core.fitting.setup import Setup
from statbook_kit.arrays import LARGEST_VALUE, Floats
from statbook_kit.errors import InputError, check_choice, check_number, checked_count, numbers_in, refuse_given
from statbook_kit.names import choose_name

Estimation = Literal["linearized", "nonlinear"]
_EXACT = 1e-12  # of y. Smaller errors are rounding, and must not decide between curves that both fit exactly


@dataclass(frozen=True)
class FittedCurve:
    family: FamilyName
    equation: str  # in b0, b1, …
    fitted_equation: str  # in numbers
    parameters: Floats
    std_errors: Floats
    sse: float
    r_squared: float
    aicc: float | None
    x_origin: float  # the curve is in x less this
    line: Line

    @np.errstate(all="ignore")
    def predict(self, x: ArrayLike) -> Floats:
        """Return the curve's values, with NaN where it is not defined."""
        return _values(FAMILIES[self.family], self.line, np.asarray(x, dtype=float) - self.x_origin)


@dataclass(frozen=True)
class Ranking:
    curves: list[FittedCurve]  # lowest SSE first
    skipped: dict[FamilyName, str]
    data: Dataset
    x_new: Floats  # where a forecast was asked for

    @property
    def best(self) -> FittedCurve:
        """The curve with the least AICc or, with too few points for that, the closest of the simplest."""
        return min(self.curves, key=lambda each: (math.inf if each.aicc is None else each.aicc, len(each.parameters)))


@np.errstate(all="ignore")
def fit(
    points: Dataset,
    families: Sequence[FamilyName] | None = None,
    *,
    estimation: Estimation = "linearized",
    degree: int | None = None,
    upper_bound: float | None = None,
    x_new: ArrayLike = (),
) -> Ranking:
    """Fit the `families`, or by default all that the data allow. `points` has one feature and one response."""
    check_choice(estimation, Estimation, "estimation")
    degree = checked_count(degree, "degree", least=1, most=20)
    check_number(upper_bound, "upper_bound", above=0, at_most=np.inf)
    (xs, ys), setup = np.ascontiguousarray(points.sample.rows.T), Setup(points)
    checked_units(setup.design.targets.spread**2, "the SSE")
    chosen = _chosen_families(families, degree, upper_bound)

    @cache  # compound, growth and exponential are one fit
    def fit_line(transform: Transform, link: Link, degree: int, origin: float) -> Line:
        u, size = transform.apply(xs - origin), upper_bound if link is LOGISTIC else None
        if len(xs) <= (count := degree + 1 + (link is LOGISTIC and size is None)):
            raise UnfitError(f"it needs more than {count} points")
        if estimation == "nonlinear" and link is not IDENTITY:
            return fitting.nonlinear(u, ys, link, size)
        if link is LOGISTIC and size is None:
            raise UnfitError("linearising it needs an upper bound")
        return fitting.linearized(u, ys, link, degree, size or 1.0)

    def fit_curve(name: FamilyName, origin: float) -> FittedCurve:
        family = FAMILIES[name]
        exempt = (xs == 0) & (family.defined_at_zero and estimation == "nonlinear")
        u = family.transform.apply(xs - origin)
        if not (exempt | (np.abs(u) <= LARGEST_VALUE)).all() or not u.any():
            raise BeyondDoubleError(f"it needs {family.transform.needs}")
        line = fit_line(family.transform, family.link, family.degree or degree, origin)
        return _curve(name, line, xs, origin, ys, setup.design.targets.spread[0])

    curves, skipped = [], {}
    for name in chosen:
        try:
            try:
                curves.append(fit_curve(name, 0.0))
            except BeyondDoubleError:
                if not FAMILIES[name].has_any_origin:
                    raise
                curves.append(fit_curve(name, float(xs.min())))
        except (UnfitError, InputError) as reason:
            skipped[name] = f"{name} can't be fitted: {str(reason).rstrip('.')}."
    if not curves:
        raise InputError(" ".join(skipped.values()), "families", code="no_solution")
    curves.sort(key=lambda curve: curve.sse)
    return Ranking(curves, skipped, _with_growth_excused(points), numbers_in(x_new, "x_new"))


def _with_growth_excused(points: Dataset) -> Dataset:
    """The last point of a growing series dwarfs the others too, but only a slip does so on a logarithmic scale."""
    if not len(points.dominant_rows):
        return points
    rows = points.sample.rows
    logarithms = np.arcsinh(rows / np.abs(rows).min(axis=0, where=rows != 0, initial=np.inf))  # which allows for 0
    if len(find_dominant_rows(replace(points.sample, rows=logarithms), np.arange(2))):
        return points
    notes = [note for note in points.notes if note.code != "dominant_rows"]
    return replace(points, dominant_rows=points.dominant_rows[:0], notes=notes)


def _chosen_families(
    families: Sequence[FamilyName] | None, degree: int | None, upper_bound: float | None
) -> list[FamilyName]:
    asked = [choose_name(name, FAMILIES, {}, "families", at) for at, name in enumerate(families or ())]
    names = list(dict.fromkeys(asked or (name for name in FAMILIES if degree or name != "polynomial")))
    if "polynomial" not in names:
        refuse_given("unless families has polynomial", degree=degree)
    elif degree is None:
        raise InputError("The polynomial family needs degree.", "degree")
    if "logistic" not in names:
        refuse_given("unless families has logistic", upper_bound=upper_bound)
    return names


def _curve(name: FamilyName, line: Line, x: Floats, origin: float, y: Floats, y_spread: float) -> FittedCurve:
    family = FAMILIES[name]
    if family.positive and line.estimates[0] < 0:
        raise UnfitError("it is always positive, and y is not")
    estimates, root = line.in_powers_of_u()
    parameters = np.array(family.report(*estimates))
    # The delta method, by complex steps: exact at any parameter value, 0 included.
    std_errors = norms(np.array(family.report(*(estimates[:, None] + 1e-30j * root))).imag.T * 1e30)
    count = root.shape[1]  # a given upper_bound is not a parameter
    residual_length = length_of(y - _values(family, line, x - origin))
    underflowed = (np.abs(parameters) < 1e-270) & (np.array(family.report(*np.sign(estimates))) != 0)
    if not (np.abs(parameters) < 1e270).all() or not np.isfinite(std_errors).all() or underflowed.any():
        raise BeyondDoubleError("its parameters are beyond a double. Bring x nearer to 0")
    if not np.isfinite(residual_length**2):
        raise UnfitError("the fitted curve is infinite, or beyond a double, at one of the points")
    r_squared = 1 - (residual_length / y_spread) ** 2 / (len(y) - 1)
    equation = family.equation.format(degree=len(estimates) - 2)
    written = written_equation(family, line, estimates[1:], parameters, family.transform.apply(x - origin), np.ptp(y))
    if origin:
        equation, written = with_origin(equation, origin), with_origin(written, origin)
    aicc = _aicc(max(residual_length, _EXACT * length_of(y)), len(y), count + 1)
    fit = parameters[:count], std_errors[:count], residual_length**2, r_squared, aicc
    return FittedCurve(name, equation, written, *fit, origin, line)


def _aicc(residual_length: float, n: int, k: int) -> float | None:
    """Return Hurvich and Tsai's (1989) criterion, n·ln(SSE/n) + 2kn/(n − k − 1), where k counts the variance too."""
    return n * (2 * math.log(residual_length) - math.log(n)) + 2 * k * n / (n - k - 1) if n > k + 1 else None


def _values(family: Family, line: Line, x: Floats) -> Floats:
    u = family.transform.apply(x)
    values = line.predict(u)
    return np.where(np.isfinite(values) & (np.isfinite(u) | (x != 0) | family.defined_at_zero), values, np.nan)
