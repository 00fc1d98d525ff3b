"""What PCR and PLS share: their options, and the distances T² and Q."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from regression_api.core.algebra.design import Design
from regression_api.core.fitting import regions
from regression_api.core.fitting.fit import Fit
from regression_api.core.fitting.regions import Calibration
from regression_api.core.fitting.setup import Setup
from regression_api.core.options import Option, Standardize
from regression_api.core.uncertainty import Region
from statbook_kit.arrays import LARGEST_COUNT, Floats
from statbook_kit.errors import refuse_given

_FEWEST_ROWS_FOR_DISTANCES = 4


@dataclass(eq=False)
class ComponentsOptions:
    components: Annotated[
        int | None,
        Option(
            "The number of components. With 0, the model predicts the mean. Leave it out to have it chosen.",
            least=0,
            most=LARGEST_COUNT,
        ),
    ] = None
    _: KW_ONLY
    max_components: Annotated[
        int | None,
        Option(
            "The most components to try. By default PCR tries all of them, and PLS tries 20, and twice as many for as "
            "long as the best is the last.",
            least=1,
            most=LARGEST_COUNT,
        ),
    ] = None
    standardize: Standardize = True


@dataclass(frozen=True, repr=False)
class ComponentsFit(Fit):
    components: int
    explained_x: Floats
    explained_y: Floats  # responses × components
    distances: Calibration | None


def refuse_unused(options: ComponentsOptions, select: str | None) -> None:
    if options.components is not None:
        refuse_given("when components is given", select=select, max_components=options.max_components)


def with_distances(
    fit: Fit, setup: Setup, region_of: Callable[[Design], Region], components: int
) -> tuple[Fit, Calibration | None]:
    if not (setup.extras.uncertainty or (setup.extras.distances and setup.design.n >= _FEWEST_ROWS_FOR_DISTANCES)):
        return fit, None
    setup.data.require_rows("distances", "distances")
    found = regions.calibrate(setup, region_of, with_q=True)
    return regions.with_uncertainty(fit, setup, [found], components) if setup.extras.uncertainty else fit, found
