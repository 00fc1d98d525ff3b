"""What ridge and the lasso share: their options, and the reading of a given penalty."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from numpy.typing import ArrayLike

from regression_api.core.fitting.setup import Setup
from regression_api.core.options import Option, Standardize
from regression_api.core.tuning.penalties import Convention, Penalised, given_grid
from statbook_kit.arrays import Floats
from statbook_kit.errors import Remedy, refuse_given


@dataclass(eq=False)
class PenaltyOptions:
    penalty: Annotated[float | None, Option("The penalty. Leave it out to have it chosen.", least=0, most=1e300)] = None
    _: KW_ONLY
    penalties: Annotated[
        ArrayLike | None,
        Option(
            "The grid of penalties to choose from or, if `penalty` is given, the grid of the trace. By default it has "
            "100 values, from near least squares to near the mean."
        ),
    ] = None
    penalty_convention: Annotated[
        Convention,
        Option(
            "The tool on whose scale `penalty` and `penalties` are given. `sklearn` is its alpha after a "
            "StandardScaler. The penalty that comes back is always the textbook's λ."
        ),
    ] = "textbook"
    standardize: Standardize = True


def refuse_unused(options: PenaltyOptions, select: str | None, trace: bool) -> None:
    if options.penalty is not None:
        refuse_given("when penalty is given", select=select)
        refuse_given("when penalty is given, except as a trace's grid", penalties=None if trace else options.penalties)
    elif options.penalties is None and options.penalty_convention != "textbook":
        refuse_given("without penalty or penalties", penalty_convention=options.penalty_convention)


def given_penalties(setup: Setup, method: Penalised, options: PenaltyOptions) -> tuple[float | None, Floats | None]:
    """Return the caller's penalty and grid as the textbook's λ, the grid largest first. A 0 needs a full rank."""
    design, convention = setup.design, options.penalty_convention
    penalty = given_grid(design, method, options.penalty, convention, "penalty")
    grid = given_grid(design, method, options.penalties, convention, "penalties")
    for field, found in (("penalty", penalty), ("penalties", grid)):
        if found is not None and found[-1] == 0:
            chosen = Remedy("Let cross-validation choose the penalty", {field: None, "penalty_convention": "textbook"})
            advice = "Use a penalty above 0, or leave one of them out."
            setup.require_independent(design.spectrum, advice, field, remedies=[chosen])
    return None if penalty is None else float(penalty[0]), grid
