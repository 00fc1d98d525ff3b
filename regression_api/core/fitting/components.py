"""What PCR and PLS share: their options, and the distances T² and Q."""

from collections.abc import Callable
from dataclasses import dataclass

from regression_api.core.algebra.design import Design
from regression_api.core.fitting import regions
from regression_api.core.fitting.fit import Fit
from regression_api.core.fitting.regions import Calibration
from regression_api.core.fitting.setup import Setup
from regression_api.core.uncertainty import Region
from statbook_kit.arrays import Floats
from statbook_kit.errors import check_flags, checked_count, refuse_given

_FEWEST_ROWS_FOR_DISTANCES = 4


@dataclass(frozen=True, repr=False)
class ComponentsFit(Fit):
    components: int
    explained_x: Floats
    explained_y: Floats  # responses × components
    distances: Calibration | None


def checked_options(
    components: int | None, max_components: int | None, select: str | None, scores: bool, distances: bool
) -> tuple[int | None, int | None]:
    check_flags(scores=scores, distances=distances)
    if components is not None:
        refuse_given("when components is given", select=select, max_components=max_components)
    return checked_count(components, "components"), checked_count(max_components, "max_components", least=1)


def with_distances(
    fit: Fit, setup: Setup, region_of: Callable[[Design], Region], components: int, wanted: bool
) -> tuple[Fit, Calibration | None]:
    if not (setup.uncertainty or (wanted and setup.design.n >= _FEWEST_ROWS_FOR_DISTANCES)):
        return fit, None
    setup.data.require_rows("distances", "distances")
    found = regions.calibrate(setup, region_of, with_q=True)
    return regions.with_uncertainty(fit, setup, [found], components) if setup.uncertainty else fit, found
