"""Which plots each result has."""

from collections.abc import Callable
from functools import partial

from regression_api.core.compare import Comparison
from regression_api.core.curves.ranking import Ranking
from regression_api.core.dataset import Dataset
from regression_api.core.fitting.components import ComponentsFit
from regression_api.core.fitting.fit import Fit
from regression_api.core.lasso import LassoFit
from regression_api.core.pca import Components
from regression_api.core.pcr import PcrFit
from regression_api.core.pls import PlsFit
from regression_api.core.ridge import RidgeFit
from regression_api.plots import curves, errors, features, rows, tuning
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, quote

Result = Fit | Comparison | Components | Ranking
Drawings = dict[str, Callable[[], str]]


def plots_of(result: Result, data: Dataset) -> dict[str, str]:
    """Draw every plot that the result has, as SVG documents by name, with the most telling first."""
    return {name: draw() for name, draw in drawings_of(result, data).items()}


def plot_of(name: str, result: Result, data: Dataset) -> str:
    """Draw just one of the result's plots."""
    drawings = drawings_of(result, data)
    if name not in drawings:
        raise InputError(
            f"This result has no plot {quote(name)}. It has {', '.join(drawings)}.", "name", code="unknown_name"
        )
    return drawings[name]()


def drawings_of(result: Result, data: Dataset) -> Drawings:
    """Map each plot's name to a function that draws it."""
    if isinstance(result, Comparison):
        return {"comparison": partial(errors.comparison, result, data.target_names[0])}
    if isinstance(result, Ranking):
        return {"curves": partial(curves.fitted_curves, result)}
    if isinstance(result, Components):
        return {"scree": partial(tuning.scree, result)} | _of_components(result, result.proportion, data)
    if not data.feature_names:  # only means were estimated
        return {}
    return (
        _of_validation(result, data)
        | {"coefficients": partial(features.coefficients, result, data)}
        | _of_method(result, data)
        | {"predicted": partial(rows.predicted, result, data), "residuals": partial(rows.residuals, result)}
    )


def _of_validation(fit: Fit, data: Dataset) -> Drawings:
    if fit.cv is None:
        return {}
    cv = partial(tuning.cross_validation, fit.cv, fit) if len(fit.cv.grid) > 1 else partial(errors.at_one_setting, fit)
    return {"cv": cv} if fit.held_out is None else {"cv": cv, "held_out": partial(rows.held_out, fit, data)}


def _of_method(fit: Fit, data: Dataset) -> Drawings:
    drawings: Drawings = {}
    if isinstance(fit, RidgeFit | LassoFit) and fit.trace:
        drawings["trace"] = partial(tuning.trace, fit.trace, fit, data)
    if isinstance(fit, ComponentsFit) and fit.distances:
        drawings["distances"] = partial(rows.distances, fit.distances, data)
    if isinstance(fit, PcrFit):
        drawings |= drawings_of(fit.pca, data)
    if isinstance(fit, PlsFit):
        drawings["vip"] = partial(features.vip, fit.vip, data)
        drawings |= _of_components(fit, fit.explained_x, data)
    return drawings


def _of_components(result: Components | PlsFit, shares: Floats, data: Dataset) -> Drawings:
    drawings: Drawings = {"loadings": partial(features.loadings, result.loadings, data)}
    if result.scores is not None:
        drawings["scores"] = partial(rows.scores, result.scores, shares[: len(result.loadings)], data)
    return drawings
