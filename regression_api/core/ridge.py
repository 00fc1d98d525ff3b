"""Ridge regression: minimise RSS + λ‖b‖² (Hoerl and Kennard, 1970)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.algebra.design import Design
from regression_api.core.dataset import Dataset
from regression_api.core.fitting import regions
from regression_api.core.fitting.fit import Fit, summarise
from regression_api.core.fitting.setup import Setup
from regression_api.core.folds import Split
from regression_api.core.solvers.ridge import RidgeMethod
from regression_api.core.solvers.solution import in_data_units
from regression_api.core.tuning import penalties as scales
from regression_api.core.tuning.driver import Choice, assess, notes_on_edge, tune
from regression_api.core.tuning.ridge_diagnostics import RidgeDiagnostics
from regression_api.core.tuning.trace import RidgeTrace, ridge_trace
from regression_api.core.uncertainty import Region
from statbook_kit.arrays import Floats
from statbook_kit.errors import check_choice, check_number, refuse_given

RidgeRule = Literal["min", "one_se", "gcv", "vif", "sse_ratio"]


@dataclass(frozen=True, repr=False)
class RidgeFit(Fit):
    penalty: float
    equivalent_penalties: dict[str, float]
    shrinkage_factors: Floats
    effective_df: float
    max_vif: float
    sse_ratio: float  # NaN if least squares fits exactly
    trace: RidgeTrace | None


@np.errstate(all="ignore")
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
    held_out: bool = False,
    uncertainty: bool = False,
) -> RidgeFit:
    """At `penalty` or, without it, at the one that `select` chooses.

    penalties: the grid to choose from or, with `penalty`, the trace's. By default 100 from near OLS to near the mean.
    penalty_convention: whose scale those two are on. The result is always on the textbook's.
    select: `min` (the default) or `one_se` by cross-validation; `gcv`; `vif`, the least penalty that brings every
        VIF down to `max_vif` (10); or `sse_ratio`, the largest that keeps SSE within `max_sse_ratio` (1.1) of OLS's.
    trace: return the coefficients and diagnostics along the grid.
    The other options are those of every method, which `Setup` describes.
    """
    check_choice(select, RidgeRule, "select")
    scales.check_options(penalty, penalties, penalty_convention, select, trace)
    check_number(max_vif, "max_vif", above=0)
    check_number(max_sse_ratio, "max_sse_ratio", above=1)
    if select != "vif":
        refuse_given("unless select is vif", max_vif=max_vif)
    if select != "sse_ratio":
        refuse_given("unless select is sse_ratio", max_sse_ratio=max_sse_ratio)
    if select in ("vif", "sse_ratio") and not trace:
        refuse_given(f"when select is {select}, which is solved off the grid", penalties=penalties)
    setup = Setup(data, standardize=standardize, intercept=intercept, cv=cv, held_out=held_out, uncertainty=uncertainty)
    given, grid = setup.given_penalties("ridge", penalty, penalties, penalty_convention)
    if select == "vif":
        given = RidgeDiagnostics(setup.design).penalty_for_vif(max_vif or 10)
    elif select == "sse_ratio":
        given = RidgeDiagnostics(setup.design).penalty_for_sse_ratio(max_sse_ratio or 1.1)
    return fit_to(setup, given, grid, select, trace)


def fit_to(
    setup: Setup,
    given: float | None = None,
    grid: Floats | None = None,
    select: RidgeRule | None = None,
    trace: bool = False,
) -> RidgeFit:
    """With options that are checked, and penalties on the textbook's scale."""
    design, diagnostics = setup.design, RidgeDiagnostics(setup.design)
    if given is None:
        choice = _choose(setup, diagnostics, diagnostics.default_grid() if grid is None else grid, select)
    else:
        choice = assess(setup.validator_if_asked, RidgeMethod(np.array([given])))
    penalty, chosen = choice.setting, np.array([choice.setting])
    if penalty == 0:
        solution = setup.least_squares(design.spectrum)
    else:
        solution = in_data_units(design, RidgeMethod(chosen).path(design).coefficients()[:, 0])
    notes = notes_on_edge(grid, penalty) if given is None else []
    common = summarise(setup, solution, choice.held_out, notes, method="ridge", penalty=penalty)
    shrinkage = diagnostics.shrinkage(chosen)[0]

    def region_of(training: Design) -> Region:
        return regions.principal_region(training, penalty=penalty * (training.n / design.n))

    if setup.uncertainty:
        common = regions.with_uncertainty(common, setup, [regions.calibrate(setup, region_of)], shrinkage.sum())
    return RidgeFit(
        **vars(common),
        penalty=penalty,
        equivalent_penalties=scales.equivalents(design, "ridge", penalty),
        shrinkage_factors=shrinkage,
        effective_df=float(shrinkage.sum()),
        max_vif=float(diagnostics.max_vif(chosen)[0]),
        sse_ratio=float(diagnostics.sse_ratio(chosen)[0]),
        trace=ridge_trace(design, diagnostics, grid) if trace else None,
    )


def _choose(setup: Setup, diagnostics: RidgeDiagnostics, grid: Floats, select: RidgeRule | None) -> Choice:
    if select != "gcv":
        return tune(setup.validator, RidgeMethod(grid), "one_se" if select == "one_se" else "min")
    criterion = diagnostics.gcv(grid) @ setup.design.response_weights
    return assess(setup.validator_if_asked, RidgeMethod(grid), int(np.nan_to_num(criterion, nan=np.inf).argmin()))
