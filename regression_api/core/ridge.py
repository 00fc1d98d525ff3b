"""Ridge regression: minimise RSS + λ‖b‖², so that b = V·diag(s/(s² + λ))·U′y (Hoerl and Kennard, 1970)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from core_kit.errors import InputError, refuse_given
from regression_api.core.algebra.design import Design, FullDesign
from regression_api.core.algebra.numerics import Floats, Mask, checked_units
from regression_api.core.dataset import Dataset
from regression_api.core.fit import Fit, in_data_units, summarise
from regression_api.core.folds import Split
from regression_api.core.solvers import least_squares
from regression_api.core.solvers.path import SpectralMethod
from regression_api.core.solvers.ridge_curve import RidgeCurve
from regression_api.core.tuning import penalties as scales
from regression_api.core.tuning import selection
from regression_api.core.tuning.trace import Trace, trace_of

RidgeRule = Literal["min", "one_se", "gcv", "vif", "sse_ratio"]
DropReason = Literal["small_and_stable", "shrinks_to_zero", "unstable"]

_SMALL_COEFFICIENT = 0.1


@dataclass(frozen=True)
class RidgeTrace(Trace):
    max_vif: Floats
    sse_ratio: Floats
    gcv: Floats  # responses × steps
    drop_reasons: dict[DropReason, Mask]  # each responses × features


@dataclass(frozen=True)
class RidgeFit(Fit):
    penalty: float
    equivalent_penalties: dict[str, float]
    shrinkage_factors: Floats
    effective_df: float
    max_vif: float
    sse_ratio: float  # NaN if least squares fits exactly
    trace: RidgeTrace | None


def method(grid: Floats) -> SpectralMethod:
    def filter_(values: Floats, design: Design) -> Floats:
        if grid[-1] == 0 and values.shape[-2] < design.p:
            cause = f"At penalty 0 a training set has no single fit: its rank is {values.shape[-2]} of {design.p}."
            raise InputError(f"{cause} Use penalties above 0.", "cv")
        return 1 / (values + grid / design.unit / design.unit / values)

    return SpectralMethod(len(grid), filter_)


def fit(
    data: Dataset,
    penalty: float | None = None,
    *,
    penalties: ArrayLike | None = None,
    penalty_convention: scales.Convention = "textbook",
    select: RidgeRule | None = None,
    max_vif: float | None = None,
    max_sse_ratio: float | None = None,
    cv: Split | None = None,
    standardize: bool = True,
    intercept: bool = True,
    trace: bool = False,
) -> RidgeFit:
    """At `penalty` or, without it, at the one that `select` chooses."""
    if select != "vif":
        refuse_given("unless select is vif", max_vif=max_vif)
    if select != "sse_ratio":
        refuse_given("unless select is sse_ratio", max_sse_ratio=max_sse_ratio)
    if select in ("vif", "sse_ratio") and not trace:
        refuse_given(f"when select is {select}, which is solved off the grid", penalties=penalties)
    design = FullDesign(data, standardize, intercept)
    given = scales.given_grid(design, "ridge", penalty, penalties, penalty_convention, select)

    curve, curves = RidgeCurve(design), None
    grid = curve.default_grid() if given is None else given
    if select == "vif":
        tried = np.array([curve.penalty_for_vif(max_vif or 10)])
    elif select == "sse_ratio":
        tried = np.array([curve.penalty_for_sse_ratio(max_sse_ratio or 1.1)])
    else:
        tried = grid
    by_validation = penalty is None and select in (None, "min", "one_se")
    if by_validation or cv:
        curves = selection.validate_penalties(design, method(tried), tried, cv)
    if select == "gcv":
        step = int(np.argmin(np.nan_to_num(curve.gcv(grid) @ design.response_weights, nan=np.inf)))
    else:
        step = curves.choose("one_se" if select == "one_se" else "min") if curves else 0
    chosen = tried[step : step + 1]
    if penalties is not None and tried is grid:
        selection.note_edge(design, grid, chosen[0])

    if chosen[0] == 0:
        solution = least_squares.solve(design, design.spectrum)
    else:
        solution = in_data_units(design, method(chosen).path(design).coefficients()[:, 0])
    shrinkage = curve.shrinkage(chosen)[0]
    return RidgeFit(
        **vars(summarise(design, "ridge", solution, curves)),
        penalty=float(chosen[0]),
        equivalent_penalties=scales.equivalents(design, "ridge", float(chosen[0])),
        shrinkage_factors=shrinkage,
        effective_df=float(shrinkage.sum()),
        max_vif=float(curve.max_vif(chosen)[0]),
        sse_ratio=float(curve.sse_ratio(chosen)[0]),
        trace=_trace(design, curve, grid if penalty is None else curve.default_grid()) if trace else None,
    )


def _trace(design: FullDesign, curve: RidgeCurve, grid: Floats) -> RidgeTrace:
    units = design.scale[design.p :, None] ** 2
    checked_units(units, "GCV")
    return RidgeTrace(
        **vars(trace_of(design, method(grid), grid)),
        max_vif=curve.max_vif(grid),
        sse_ratio=curve.sse_ratio(grid),
        gcv=curve.gcv(grid).T * units,
        drop_reasons=_drop_reasons(design, curve),
    )


def _drop_reasons(design: FullDesign, curve: RidgeCurve) -> dict[DropReason, Mask]:
    """He's three reasons, read off the trace from near least squares to k = 1, whatever the caller's grid."""
    k_is_one = design.squares[: design.p].mean() * design.unit**2
    grid = scales.log_grid(k_is_one, curve.default_grid()[-1], 50)
    path = trace_of(design, method(grid), grid).standardized_coefficients
    highest, lowest, last = path.max(axis=1), path.min(axis=1), np.abs(path[:, 0])
    largest = np.maximum(highest, -lowest)
    small = largest < _SMALL_COEFFICIENT
    return {
        "small_and_stable": small,
        "shrinks_to_zero": ~small & (last < np.minimum(_SMALL_COEFFICIENT, largest / 4)),
        "unstable": ~small & (np.minimum(highest, -lowest) > _SMALL_COEFFICIENT / 2),
    }
