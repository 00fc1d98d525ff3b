"""Writes a fitted curve as an equation with numbers, in enough digits to reproduce the curve.

Far from x = 0, as with calendar years, a curve's terms are huge and nearly cancel. Four digits of each would then give
another curve altogether.
"""

import math
import re

import numpy as np

from regression_api.core.curves.families import EXP, IDENTITY, LOGISTIC, Family, X
from regression_api.core.curves.fitting import Line
from statbook_kit.arrays import Floats

_TOLERANCE = 1e-5  # how far the written curve may be from the fitted one, as a share of y's range
_FEWEST_DIGITS = 4
_MOST_DIGITS = 17  # these give a double exactly
_MOST_READABLE_DIGITS = 10


def written_equation(
    family: Family, line: Line, coefficients: Floats, parameters: Floats, u: Floats, y_range: float
) -> str:
    """Put the `parameters` into the family's formula. The last of a logistic's three is its upper bound.

    `u` is the transform of x at each point, and `coefficients` are those of its powers in the `line`.
    """
    tolerance, u = _TOLERANCE * y_range, u[np.isfinite(u)]
    digits = _digits(_sensitivity(line, coefficients, u, u), tolerance)
    if family.transform is not X or family.link is not IDENTITY:
        values = dict(zip(("b0", "b1", "u"), parameters, strict=False))
        return _tidy(re.sub(r"\b(b[01]|u)\b", lambda name: f"{values[name[0]]:.{digits}g}", family.equation))
    variable = "x"
    if digits > _MOST_READABLE_DIGITS and line.centre:  # about the middle of the data, the terms don't cancel
        variable = f"(x - {np.format_float_positional(line.centre, trim='-')})"
        coefficients = line.estimates[1:] / line.unit ** np.arange(len(coefficients))
        digits = _digits(_sensitivity(line, coefficients, u - line.centre, u), tolerance)
    powers = ["", f"·{variable}", *(f"·{variable}^{power}" for power in range(2, len(coefficients)))]
    terms = (f"{coefficient:.{digits}g}{power}" for coefficient, power in zip(coefficients, powers, strict=True))
    return _tidy("y = " + " + ".join(terms))


def with_origin(equation: str, origin: float) -> str:
    return re.sub(r"\bx\b", _tidy(f"(x - {np.format_float_positional(origin, trim='-')})"), equation)


def _sensitivity(line: Line, coefficients: Floats, variable: Floats, u: Floats) -> float:
    """Bound the change in y at the points `u`, for a relative change of 1 in every written number."""
    # Where a parameter is written as exp(coefficient), its relative error is the coefficient's absolute error.
    of_line: Floats | float = 0.0
    sizes = np.abs(variable)
    for coefficient in coefficients[::-1].tolist():
        of_line = of_line * sizes + (abs(coefficient) + (line.link in (EXP, LOGISTIC)))
    polynomial, link = line.polynomial(u), line.link
    return abs(line.estimates[0]) * (np.abs(link.slope(polynomial)) * of_line + np.abs(link.shape(polynomial))).max()


def _digits(sensitivity: float, tolerance: float) -> int:
    """Rounding to d significant digits changes a number by at most 5·10⁻ᵈ of itself."""
    if not 0 < (magnification := 5 * sensitivity / tolerance) < 10**_MOST_DIGITS:
        return _MOST_DIGITS
    return max(math.ceil(math.log10(magnification)), _FEWEST_DIGITS)


def _tidy(equation: str) -> str:
    """Use one kind of minus, and merge a negative number's sign with the sign before it."""
    return equation.replace("−", "-").replace("+ -", "- ").replace("- -", "+ ").replace("(--", "(")
