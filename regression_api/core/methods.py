"""The table of regression methods. The comparison, the routes and the loading of stored models all follow it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from regression_api.core import lasso, ols, pcr, pls, ridge
from regression_api.core.fitting.fit import Fit
from regression_api.core.fitting.setup import Setup


class RegressionMethod(NamedTuple):
    estimate: Callable[[Setup], Fit]  # chooses its own setting, on the folds that the setup has
    other_names: tuple[str, ...]  # these are refused, with "Did you mean". They are in lower case


METHODS = {
    "ols": RegressionMethod(ols.estimate, ("lm", "linear", "least squares", "linear regression", "mlr")),
    "ridge": RegressionMethod(
        partial(ridge.estimate, options=ridge.RidgeOptions()), ("l2", "tikhonov", "ridgecv", "ridge regression")
    ),
    "lasso": RegressionMethod(partial(lasso.estimate, options=lasso.LassoOptions()), ("l1", "glmnet", "lassocv")),
    "pcr": RegressionMethod(partial(pcr.estimate, options=pcr.PcrOptions()), ("pca", "principal components")),
    "pls": RegressionMethod(
        partial(pls.estimate, options=pls.PlsOptions()), ("plsr", "pls regression", "partial least squares")
    ),
}
