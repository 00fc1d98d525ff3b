"""Penalties on other tools' scales."""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.algebra.design import Design
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, Remedy, numbers_in, require

Convention = Literal["textbook", "correlation", "mass", "sklearn", "glmnet"]
Penalised = Literal["ridge", "lasso"]


def log_grid(largest: float, smallest: float, steps: int = 100) -> Floats:
    grid = np.exp(np.linspace(math.log(largest), math.log(smallest), steps))
    grid[0], grid[-1] = largest, smallest
    return grid


def factors(design: Design, method: Penalised) -> dict[str, float]:
    """Return each other tool's penalty over the textbook λ, where it has one for this fit."""
    if not (design.standardize and design.intercept):
        return {}
    n = design.n
    if method == "lasso":
        known = dict.fromkeys(("sklearn", "glmnet"), 1 / (2 * math.sqrt(n * (n - 1))))
    else:
        y_spread = float(design.targets.spread[0]) * math.sqrt((n - 1) / n)
        known = {"correlation": 1 / (n - 1), "mass": n / (n - 1), "sklearn": n / (n - 1), "glmnet": y_spread / (n - 1)}
    return {name: factor for name, factor in known.items() if name != "glmnet" or design.q == 1}


def equivalents(design: Design, method: Penalised, penalty: float) -> dict[str, float]:
    return {name: penalty * factor for name, factor in factors(design, method).items()}


def given_grid(
    design: Design, method: Penalised, given: ArrayLike | None, convention: Convention, field: str
) -> Floats | None:
    """Return the caller's `penalty` or `penalties` as textbook λ, largest first."""
    if given is None:
        return None
    values = numbers_in(given, field)
    if values.ndim != (field == "penalties") or not values.size:
        raise InputError(f"{field} must be {'a list of numbers' if field == 'penalties' else 'one number'}.", field)
    require((values >= 0) & (values <= 1e300), values, field, "a penalty is from 0 to 1e300")
    values = np.unique(values)[::-1] if values.ndim else values.reshape(1)
    return values / _factor(design, method, convention) + 0.0


def _factor(design: Design, method: Penalised, convention: Convention) -> float:
    if convention == "textbook":
        return 1
    known = factors(design, method)
    if convention not in known:
        cause = "needs standardize and intercept" if not known else f"does not exist for {method}"
        if known and convention == "glmnet":
            cause = "needs one target"
        detail = f"The {convention} convention {cause}. Give the penalty as the textbook's λ."
        remedy = Remedy("Read the penalty as the textbook's λ", {"penalty_convention": "textbook"})
        raise InputError(detail, "penalty_convention", code="not_applicable", remedies=[remedy])
    return known[convention]
