import numpy as np

from benchmarks.data import independent, spectra
from regression_api.core import lasso, ols, pcr, pls, ridge
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split
from tests.oracles.regression import refit, splits_of


def graded(rows, features, condition):
    """Make features whose singular values fall evenly by a factor of `condition`, and a response with no signal."""
    rng, rank = np.random.default_rng(0), min(rows, features)
    axes = np.linalg.qr(rng.normal(size=(features, rank)))[0].T
    return rng.normal(size=(rows, rank)) * np.geomspace(1, 1 / condition, rank) @ axes, rng.normal(size=(rows, 1))


def repeated_rows(jitter):
    x, y = independent(24, 40)
    x[1::2] = x[::2] + jitter * np.cos(x[::2] * 99)
    return x, y


def with_outlier(size):
    x, y = independent(30, 4)
    x[3, 1] = size
    return x, y


def fit(method, x, y, setting, **options):
    data = Dataset.from_arrays(x, y)
    if method == "ols":
        return ols.fit(data, **options)
    return {"ridge": ridge, "lasso": lasso, "pcr": pcr, "pls": pls}[method].fit(data, setting, **options)


def relative_error(found, expected):
    return np.abs(found - expected).max() / np.abs(expected).max()


def held_out_error(method, x, y, setting):
    found = fit(method, x, y, setting, cv=Split("loo") if method == "ols" else Split("kfold", folds=4))
    expected = np.empty_like(y)
    for training, held in splits_of(found.cv.fold_of_row):
        expected[held] = refit(method, x[training], y[training], setting)(x[held])
    return relative_error(found.held_out, expected)


def fitted_error(method, x, y, setting):
    return relative_error(fit(method, x, y, setting).fitted, refit(method, x, y, setting)(x))
