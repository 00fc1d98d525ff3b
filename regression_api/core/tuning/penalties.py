"""Penalties on other tools' scales, and the options that ridge and lasso share."""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from core_kit.errors import InputError, refuse_given, require
from regression_api.core.algebra.dependence import require_independent
from regression_api.core.algebra.design import FullDesign
from regression_api.core.algebra.numerics import Floats

Convention = Literal["textbook", "correlation", "mass", "sklearn", "glmnet"]
Penalised = Literal["ridge", "lasso"]


def log_grid(largest: float, smallest: float, steps: int = 100) -> Floats:
    grid = np.exp(np.linspace(math.log(largest), math.log(smallest), steps))
    grid[0], grid[-1] = largest, smallest
    return grid


def factors(design: FullDesign, method: Penalised) -> dict[str, float]:
    """Each other tool's penalty over the textbook λ, where it has one for this fit."""
    if not (design.standardize and design.intercept):
        return {}
    n = design.n
    if method == "lasso":
        known = dict.fromkeys(("sklearn", "glmnet"), 1 / (2 * math.sqrt(n * (n - 1))))
    else:
        y_spread = float(design.spread[design.p]) * math.sqrt((n - 1) / n)
        known = {"correlation": 1 / (n - 1), "mass": n / (n - 1), "sklearn": n / (n - 1), "glmnet": y_spread / (n - 1)}
    return {name: factor for name, factor in known.items() if name != "glmnet" or design.q == 1}


def equivalents(design: FullDesign, method: Penalised, penalty: float) -> dict[str, float]:
    return {name: penalty * factor for name, factor in factors(design, method).items()}


def given_grid(
    design: FullDesign,
    method: Penalised,
    penalty: float | None,
    penalties: ArrayLike | None,
    convention: Convention,
    select: str | None,
) -> Floats | None:
    """The caller's penalty or penalties as textbook λ, largest first. A 0 needs independent features."""
    if penalty is not None:
        refuse_given("when penalty is given", select=select, penalties=penalties)
    field, given = ("penalties", penalties) if penalty is None else ("penalty", penalty)
    if given is None:
        refuse_given(
            "without penalty or penalties", penalty_convention=None if convention == "textbook" else convention
        )
        return None
    values = np.asarray(given, dtype=float)
    require((values >= 0) & (values <= 1e300), values, field, "a penalty is from 0 to 1e300")
    values = values.reshape(1) if penalty is not None else np.unique(values)[::-1]
    if values[-1] == 0:
        require_independent(design, design.spectrum, "Use a penalty above 0, or leave one of them out.", field)
    return values / _factor(design, method, convention) + 0.0


def _factor(design: FullDesign, method: Penalised, convention: Convention) -> float:
    if convention == "textbook":
        return 1
    known = factors(design, method)
    if convention not in known:
        cause = "needs standardize and intercept" if not known else f"does not exist for {method}"
        if known and convention == "glmnet":
            cause = "needs one target"
        raise InputError(f"The {convention} convention {cause}. Give the penalty as textbook λ.", "penalty_convention")
    return known[convention]
