"""Ridge regression: minimise RSS + λ‖b‖² (Hoerl and Kennard, 1970)."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np

from regression_api.core.algebra.design import Design
from regression_api.core.dataset import Dataset
from regression_api.core.fitting import regions
from regression_api.core.fitting.fit import Fit, on_safe_folds, summarise
from regression_api.core.fitting.penalised import PenaltyOptions, given_penalties, refuse_unused
from regression_api.core.fitting.setup import Setup, options_and_extras
from regression_api.core.options import Intercept, Option
from regression_api.core.solvers.ridge import RidgeMethod
from regression_api.core.solvers.solution import in_data_units
from regression_api.core.tuning import penalties as scales
from regression_api.core.tuning.driver import Choice, assess, notes_on_edge, tune
from regression_api.core.tuning.ridge_diagnostics import RidgeDiagnostics
from regression_api.core.tuning.trace import RidgeTrace, ridge_trace
from regression_api.core.uncertainty import Region
from statbook_kit.arrays import Floats
from statbook_kit.errors import refuse_given

RidgeRule = Literal["min", "one_se", "gcv", "vif", "sse_ratio"]


@dataclass(kw_only=True, eq=False)
class RidgeOptions(PenaltyOptions):
    select: Annotated[
        RidgeRule | None,
        Option(
            "The rule that chooses the penalty. `min`, the default, takes the least cross-validated error, and "
            "`one_se` the largest penalty within one standard error of it. `gcv` uses generalised cross-validation. "
            "`vif` takes the least penalty that meets `max_vif`, and `sse_ratio` the largest that meets "
            "`max_sse_ratio`."
        ),
    ] = None
    max_vif: Annotated[
        float | None,
        Option("The largest variance inflation factor that the rule `vif` allows. It is 10 by default.", least=1e-6),
    ] = None
    max_sse_ratio: Annotated[
        float | None,
        Option(
            "The largest sum of squared errors that the rule `sse_ratio` allows, as a multiple of that of least "
            "squares. It is 1.1 by default.",
            above=1,
        ),
    ] = None
    intercept: Intercept = True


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
def fit(data: Dataset, penalty: float | None = None, **keywords: Any) -> RidgeFit:
    """Fit ridge regression. `RidgeOptions` describes `penalty` and the other options, and `Extras` the rest."""
    options, extras = options_and_extras(RidgeOptions, penalty=penalty, **keywords)
    select = options.select
    refuse_unused(options, select, extras.trace)
    if select != "vif":
        refuse_given("unless select is vif", max_vif=options.max_vif)
    if select != "sse_ratio":
        refuse_given("unless select is sse_ratio", max_sse_ratio=options.max_sse_ratio)
    if select in ("vif", "sse_ratio") and not extras.trace:
        refuse_given(f"when select is {select}, which is solved off the grid", penalties=options.penalties)
    setup = Setup(data, extras, standardize=options.standardize, intercept=options.intercept)
    return on_safe_folds(setup, partial(estimate, options=options))


def estimate(setup: Setup, options: RidgeOptions) -> RidgeFit:
    """Fit on the setup's folds, at the penalty that is given or that `select` chooses."""
    design, diagnostics, select = setup.design, RidgeDiagnostics(setup.design), options.select
    given, grid = given_penalties(setup, "ridge", options)
    if select == "vif":
        given = diagnostics.penalty_for_vif(options.max_vif or 10)
    elif select == "sse_ratio":
        given = diagnostics.penalty_for_sse_ratio(options.max_sse_ratio or 1.1)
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

    if setup.extras.uncertainty:
        common = regions.with_uncertainty(common, setup, [regions.calibrate(setup, region_of)], shrinkage.sum())
    return RidgeFit(
        **vars(common),
        penalty=penalty,
        equivalent_penalties=scales.equivalents(design, "ridge", penalty),
        shrinkage_factors=shrinkage,
        effective_df=float(shrinkage.sum()),
        max_vif=float(diagnostics.max_vif(chosen)[0]),
        sse_ratio=float(diagnostics.sse_ratio(chosen)[0]),
        trace=ridge_trace(design, diagnostics, grid) if setup.extras.trace else None,
    )


def _choose(setup: Setup, diagnostics: RidgeDiagnostics, grid: Floats, select: RidgeRule | None) -> Choice:
    if select != "gcv":
        return tune(setup.validator, RidgeMethod(grid), "one_se" if select == "one_se" else "min")
    criterion = diagnostics.gcv(grid) @ setup.design.response_weights
    return assess(setup.validator_if_asked, RidgeMethod(grid), int(np.nan_to_num(criterion, nan=np.inf).argmin()))
