"""Which plots each result has."""

from regression_api.core.compare import Comparison
from regression_api.core.curves.ranking import Ranking
from regression_api.core.dataset import Dataset
from regression_api.core.fitting.fit import Fit
from regression_api.core.lasso import LassoFit
from regression_api.core.pca import Components
from regression_api.core.pcr import PcrFit
from regression_api.core.pls import PlsFit
from regression_api.core.ridge import RidgeFit
from regression_api.plots import components, fitted, tuning


def plots_of(result: Fit | Comparison | Components | Ranking, data: Dataset) -> dict[str, str]:
    """SVG documents by name, the most telling first. The trace and the scores are drawn if the result has them."""
    if isinstance(result, Comparison):
        return {}
    if isinstance(result, Ranking):
        return {"curves": fitted.curves(result)}
    if isinstance(result, Components):
        return {"scree": tuning.scree(result)} | _component_plots(result, data)
    plots, penalised = {}, isinstance(result, RidgeFit | LassoFit)
    if isinstance(result, RidgeFit | LassoFit) and result.trace:
        title = "Ridge trace" if isinstance(result, RidgeFit) else "Lasso path"
        plots["trace"] = tuning.trace(result.trace, result.penalty, title, data.feature_names, data.target_names)
    if result.cv:
        plots["cv"] = tuning.cross_validation(result.cv, penalised, data.target_names)
    if isinstance(result, PcrFit):
        plots |= plots_of(result.pca, data)
    if isinstance(result, PlsFit):
        plots |= {"vip": components.vip(result.vip, data.feature_names)} | _component_plots(result, data)
    return plots | {"predicted": fitted.predicted(result), "residuals": fitted.residuals(result)}


def _component_plots(result: Components | PlsFit, data: Dataset) -> dict[str, str]:
    plots = {} if result.scores is None else {"scores": components.scores(result.scores)}
    return plots | {"loadings": components.loadings(result.loadings, data.feature_names)}
