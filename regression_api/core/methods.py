"""The table of regression methods. The comparison, the routes and the loading of stored models all follow it."""

from collections.abc import Callable
from typing import NamedTuple

from regression_api.core import lasso, ols, pcr, pls, ridge
from regression_api.core.fitting.fit import Fit
from regression_api.core.fitting.setup import Setup


class RegressionMethod(NamedTuple):
    fit_by_default: Callable[[Setup], Fit]  # chooses its own setting, on the folds that the setup has
    other_names: tuple[str, ...]  # these are refused, with "Did you mean". They are in lower case


METHODS = {
    "ols": RegressionMethod(ols.fit_to, ("lm", "linear", "least squares", "linear regression", "mlr")),
    "ridge": RegressionMethod(ridge.fit_to, ("l2", "tikhonov", "ridgecv", "ridge regression")),
    "lasso": RegressionMethod(lasso.fit_to, ("l1", "glmnet", "lassocv")),
    "pcr": RegressionMethod(pcr.fit_to, ("pca", "principal components")),
    "pls": RegressionMethod(pls.fit_to, ("plsr", "pls regression", "partial least squares")),
}
