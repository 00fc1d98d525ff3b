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


def written_equation(family: Family, line: Line, parameters: Floats, x: Floats, y: Floats) -> str:
    """Put the `parameters` into the family's formula. The last of a logistic's three is its upper bound."""
    tolerance, u = _TOLERANCE * np.ptp(y), family.transform.apply(x)
    u = u[np.isfinite(u)]
    coefficients = line.in_powers_of_u()[0][1:]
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


def _sensitivity(line: Line, coefficients: Floats, variable: Floats, u: Floats) -> float:
    """Bound the change in y at the points `u`, for a relative change of 1 in every written number."""
    # Where a parameter is written as exp(coefficient), its relative error is the coefficient's absolute error.
    errors = np.abs(coefficients) + (line.link in (EXP, LOGISTIC))
    of_line = np.polynomial.polynomial.polyval(np.abs(variable), errors)
    return float(np.nanmax(np.abs(line.slope(u)) * of_line + np.abs(line.predict(u))))


def _digits(sensitivity: float, tolerance: float) -> int:
    """Rounding to d significant digits changes a number by at most 5·10⁻ᵈ of itself."""
    needed = np.nan_to_num(np.log10(5 * sensitivity / tolerance), nan=_MOST_DIGITS)
    return math.ceil(np.clip(needed, _FEWEST_DIGITS, _MOST_DIGITS))


def _tidy(equation: str) -> str:
    """Use one kind of minus, and merge a negative number's sign with the sign before it."""
    return equation.replace("−", "-").replace("+ -", "- ").replace("- -", "+ ").replace("(--", "(")
