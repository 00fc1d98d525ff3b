"""Plain fits that share no code with statbook's, and data to try them on."""

import mpmath as mp
import numpy as np
from sklearn.linear_model import LassoLars, Ridge


def generate(rows, features, responses=1, seed=0, noise=1.0):
    """Correlated features in different units."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, features)) + rng.normal(size=(rows, 2)) @ rng.normal(size=(2, features))
    y = x @ rng.normal(size=(features, responses)) + noise * rng.normal(size=(rows, responses))
    return x * rng.uniform(0.5, 5, features) + rng.normal(size=features), y * rng.uniform(0.5, 5, responses) + 3


def refit(method, x, y, setting, standardize=True, intercept=True, weights=None):
    """Return a function that predicts, from scikit-learn or the textbook's steps."""
    kept = np.ptp(x, axis=0) > 0 if intercept else x.any(axis=0)
    x, roots = x[:, kept], 1 if weights is None else np.sqrt(weights)[:, None]
    x_mean, y_mean = (np.average(each, axis=0, weights=weights) * intercept for each in (x, y))
    x, y = (x - x_mean) * roots, (y - y_mean) * roots
    x_scale = np.sqrt((x**2).sum(axis=0) / (len(x) - intercept)) if standardize or method == "ols" else 1
    y_scale = y.std(axis=0, ddof=1) if standardize and method == "pls" else 1
    slopes = _SOLVERS[method](x / x_scale, y / y_scale, setting)
    return lambda new: (new[:, kept] - x_mean) / x_scale @ slopes * y_scale + y_mean


def refit_each_fold(method, x, y, grid, splits, weights=None, **options):
    """Return the MSE and its standard error, each steps × responses."""
    weights = np.ones(len(x)) if weights is None else weights

    def fold_mse(train, held, step):
        predict = refit(method, x[train], y[train], step, weights=weights[train], **options)
        return np.average((predict(x[held]) - y[held]) ** 2, axis=0, weights=weights[held])

    sizes = np.array([weights[held].sum() for _, held in splits])
    by_fold = np.array([[fold_mse(train, held, step) for step in grid] for train, held in splits])
    mse = np.average(by_fold, axis=0, weights=sizes)
    return mse, np.sqrt(np.average((by_fold - mse) ** 2, axis=0, weights=sizes) / (len(splits) - 1))


def splits_of(fold_of_row):
    folds = np.asarray(fold_of_row)
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(folds.max() + 1)]


def _shortest_least_squares(x, y, _):
    return np.linalg.lstsq(x, y, rcond=1e-11)[0]


def _ridge(x, y, penalty):
    return Ridge(penalty, fit_intercept=False, solver="svd").fit(x, y).coef_.reshape(y.shape[1], -1).T


def _lasso(x, y, penalty):
    solver = LassoLars(penalty / (2 * len(x)), fit_intercept=False)
    return np.column_stack([solver.fit(x, column).coef_ for column in y.T])


def _pcr(x, y, components):
    axes = np.linalg.svd(x, full_matrices=False)[2][: int(components)].T
    return axes @ np.linalg.lstsq(x @ axes, y)[0]


def _nipals(x, y, components):
    weights, residual_x = np.empty((x.shape[1], 0)), x
    for _ in range(int(components)):
        w = np.linalg.svd(residual_x.T @ y, full_matrices=False)[0][:, :1]
        t = residual_x @ w
        weights, residual_x = np.hstack([weights, w]), residual_x - t @ (t.T @ residual_x) / (t.T @ t)
    return weights @ np.linalg.lstsq(x @ weights, y)[0]


_SOLVERS = {"ols": _shortest_least_squares, "ridge": _ridge, "lasso": _lasso, "pcr": _pcr, "pls": _nipals}


@mp.workdps(400)
def exact_fit(x, y, penalty=0, components=None, standardize=True):
    """The intercept and slopes of ridge or, with `components`, of PLS, from the doubles exactly as given."""
    x, y = np.vectorize(mp.mpf)(x), np.vectorize(mp.mpf)(y)
    x_mean, y_mean = x.sum(axis=0) / len(x), y.sum() / len(y)
    scale = np.vectorize(mp.sqrt)(((x - x_mean) ** 2).sum(axis=0) / (len(x) - 1)) if standardize else 1
    z = (x - x_mean) / scale
    gram, cross = mp.matrix((z.T @ z).tolist()) + penalty * mp.eye(x.shape[1]), mp.matrix((z.T @ (y - y_mean)).tolist())
    space = mp.eye(x.shape[1])
    if components:  # PLS is least squares within the Krylov space
        space = mp.matrix([list(gram**power * cross / mp.norm(gram**power * cross)) for power in range(components)]).T
    slopes = np.array(list(space * mp.lu_solve(space.T * gram * space, space.T * cross))) / scale
    return np.array([y_mean - x_mean @ slopes, *slopes], dtype=float)
