"""Each job on the usual libraries. A function returns the values that are checked against ours, and any others.

`x` is a matrix, `y` has a column for each response, and `splits` pairs each fold's training and held-out rows.
"""

import contextlib
import io
import tempfile
from functools import partial

import ikpls.fast_cross_validation.numpy
import ikpls.numpy
import numpy as np
import pandas as pd
import pyreadstat
import statsmodels.api as sm
from matplotlib.figure import Figure
from scipy.signal import savgol_filter
from sklearn.decomposition import PCA
from sklearn.linear_model import Lasso, LassoCV, LinearRegression, Ridge, RidgeCV, ridge_regression
from sklearn.model_selection import KFold, LeaveOneGroupOut, LeaveOneOut, TimeSeriesSplit, cross_val_predict
from sklearn.preprocessing import StandardScaler

PENALTIES = np.geomspace(1e-2, 1e7, 100)
TEN_FOLDS = KFold(10, shuffle=True, random_state=0)


def read_spss(file):
    with tempfile.NamedTemporaryFile() as copy:
        copy.write(file.read())
        copy.flush()
        return pyreadstat.read_sav(copy.name)[0]


READERS = {
    "csv": pd.read_csv,
    "gz": partial(pd.read_csv, compression="gzip"),
    "xlsx": partial(pd.read_excel, engine="calamine"),
    "parquet": pd.read_parquet,
    "arrow": pd.read_feather,
    "dta": pd.read_stata,
    "sav": read_spss,
}


def splits_of(x, method="kfold", groups=None):
    forward = TimeSeriesSplit(test_size=len(x) // 10)  # statbook's default, for a multiple of ten rows
    splitters = {"kfold": TEN_FOLDS, "loo": LeaveOneOut(), "forward": forward, "groups": LeaveOneGroupOut()}
    return list(splitters[method].split(x, groups=groups))


def scaled(x):
    scaler = StandardScaler()
    return scaler.fit_transform(x), scaler.scale_


def ridge(x, y, penalty=None, standardize=True):
    """Without a penalty, RidgeCV chooses one. It scales once, so its held-out rows leak into the scaling."""
    z, scale = scaled(x) if standardize else (x, 1)
    solver = RidgeCV(PENALTIES) if penalty is None else Ridge(penalty * len(x) / (len(x) - 1))
    return solver.fit(z, y).coef_ / scale, ()


def ridge_by_folds(x, y, penalties, splits):
    """Scale from each fold's own rows. With a copy of y for each penalty, Ridge needs only one SVD a fold."""
    errors = 0
    for train, held in splits:
        scaler, solver = StandardScaler(), Ridge(penalties * len(train) / (len(train) - 1), solver="svd")
        solver.fit(scaler.fit_transform(x[train]), np.tile(y[train], len(penalties)))
        errors += ((solver.predict(scaler.transform(x[held])) - y[held]) ** 2).sum(axis=0)
    return errors[1:] / sum(len(held) for _, held in splits), ridge(x, y, penalties[errors.argmin()])[0]


def ridge_from_moments(blocks, penalty):
    n, means, covariances = (np.array([block[field] for block in blocks]) for field in ("n", "means", "covariance"))
    offsets = means - n @ means / n.sum()
    products = np.tensordot(n - 1, covariances, 1) + offsets.T * n @ offsets
    gram = products[:-1, :-1]
    return np.linalg.solve(gram + penalty * np.diag(gram.diagonal()) / (n.sum() - 1), products[:-1, -1]), ()


def lasso(x, y, penalty=None, splits=None):
    z, scale = scaled(x)
    if penalty is None:
        solver = LassoCV(cv=splits)  # its defaults give a shorter grid than ours, and four digits at best
    else:
        solver = Lasso(penalty / (2 * np.sqrt(len(x) * (len(x) - 1))), tol=1e-9, max_iter=100_000)
    return solver.fit(z, y[:, 0]).coef_ / scale, ()


def _ikpls_options(x):
    return {"algorithm": 2 if len(x) > x.shape[1] else 1, "ddof": 1}


def pls(x, y, components):
    fit = ikpls.numpy.PLS(**_ikpls_options(x)).fit(x, y, components)
    return (fit.B[-1] * fit.Y_std / fit.X_std.T).T, np.append(fit.W, fit.P)


def tuned_pls(x, y, most, splits):
    def squared_errors(truth, predicted):
        return ((predicted - truth) ** 2).sum(axis=1)

    if sum(len(held) for _, held in splits) < len(x):  # ikpls' fast route needs folds that cover every row
        fits = ((ikpls.numpy.PLS(**_ikpls_options(x)).fit(x[train], y[train], most), held) for train, held in splits)
        errors = [squared_errors(y[held], fit.predict(x[held])) for fit, held in fits]
    else:
        folds = np.empty(len(x), dtype=int)
        for fold, (_, held) in enumerate(splits):
            folds[held] = fold
        validator = ikpls.fast_cross_validation.numpy.PLS(**_ikpls_options(x))
        with contextlib.redirect_stdout(io.StringIO()):
            errors = validator.cross_validate(x, y, most, folds, squared_errors, n_jobs=1, verbose=0).values()
    mse = sum(errors) / sum(len(held) for _, held in splits)
    return mse.T, np.append(*pls(x, y, _best_count(mse, y)))


def _best_count(mse, y):
    return int((mse / y.var(axis=0)).sum(axis=1).argmin()) + 1


def quickest_pca(x, components=None):
    return PCA(components, svd_solver="covariance_eigh" if len(x) > x.shape[1] else "full")


def _principal_fit(x, y, components):
    scaler, pca = StandardScaler(), quickest_pca(x, components)
    scores = pca.fit_transform(scaler.fit_transform(x))
    return scaler, pca, scores.T @ (y - y.mean(axis=0)) / (scores**2).sum(axis=0)[:, None]


def _weights_and_loadings(pca, components=None):
    return np.append(
        pca.components_[:components], (pca.components_.T * np.sqrt(pca.explained_variance_)).T[:components]
    )


def pcr(x, y, components):
    scaler, pca, slopes = _principal_fit(x, y, components)
    return slopes.T @ pca.components_ / scaler.scale_, _weights_and_loadings(pca)


def tuned_pcr(x, y, most, splits):
    most, errors = most or min(x.shape[1], min(len(train) for train, _ in splits) - 1), 0
    for train, held in splits:
        scaler, pca, slopes = _principal_fit(x[train], y[train], most)
        predicted = np.cumsum(pca.transform(scaler.transform(x[held]))[..., None] * slopes, axis=1)
        errors += ((predicted + y[train].mean(axis=0) - y[held, None]) ** 2).sum(axis=0)
    mse = errors / sum(len(held) for _, held in splits)
    return mse.T, np.append(*pcr(x, y, _best_count(mse, y)))


def ols(x, y, se_type="classical"):
    """Here `x` may be a frame, and `y` is one response."""
    fit = sm.OLS(y, sm.add_constant(x)).fit(cov_type="nonrobust" if se_type == "classical" else se_type.upper())
    summary = [
        fit.params,
        fit.tvalues,
        fit.pvalues,
        np.ravel(fit.conf_int()),
        [fit.rsquared_adj, fit.fvalue, fit.f_pvalue],
    ]
    return fit.bse, np.concatenate(summary)


def ols_with_intervals(x, y, splits):
    """A service that stores nothing must return the fit, its held-out error, and the matrix that intervals need."""
    held_out = cross_val_predict(LinearRegression(), x, y, cv=splits)
    fit = sm.OLS(y[:, 0], sm.add_constant(x)).fit()
    return fit.bse, [np.sqrt(np.mean((held_out - y) ** 2)), *fit.params, *fit.cov_params().ravel()]


def absorbed(frame, effects):
    """Return the errors clustered by firm, and the rest of the table."""
    from pyfixest import feols  # slow to import

    features = " + ".join(name for name in frame if name.startswith("x"))
    fit = feols(f"y ~ {features} | {' + '.join(effects)}", frame, vcov={"CRV1": "firm"}, fixef_rm="none")
    return fit.se().to_numpy(), fit.tidy()


def pca(x, components):
    fit = quickest_pca(x).fit(scaled(x)[0])
    return fit.explained_variance_ratio_[: len(x) - 1], _weights_and_loadings(fit, components)


def collinearity(x):
    kept = correlation = np.corrcoef(x.T)
    while (vif := np.linalg.inv(kept).diagonal()).max() > 10:
        kept = np.delete(np.delete(kept, vif.argmax(), 0), vif.argmax(), 1)
    return np.linalg.inv(correlation).diagonal(), np.linalg.eigh(correlation)[0]


def curves(x, y):
    same, log, inverse = (np.positive, np.positive), (np.log, np.exp), (np.reciprocal, np.reciprocal)
    families = [(u, same) for u in (x, np.log(x), 1 / x, np.c_[x, x**2], np.c_[x, x**2, x**3])]
    families += [(u, log) for u in (np.log(x), x, 1 / x, x, x)] + [(1 / x, inverse), (np.exp(-x), inverse)]
    fits = [(sm.OLS(forth(y), sm.add_constant(u)).fit(), back) for u, (forth, back) in families]
    errors = sorted(((back(fit.fittedvalues) - y) ** 2).sum() for fit, back in fits)
    return errors, np.concatenate([np.r_[fit.params, fit.bse] for fit, _ in fits])


def derivative_and_snv(x):
    x = savgol_filter(x, 15, 2, 1)
    return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, ddof=1, keepdims=True)


def compare(x, y, splits):
    held_out = cross_val_predict(LinearRegression(), x, y, cv=splits)
    fits = ridge(x, y), lasso(x, y, splits=splits), tuned_pcr(x, y, None, splits), tuned_pls(x, y, 20, splits)
    return [np.sqrt(np.mean((held_out - y) ** 2))], np.concatenate([values.ravel() for values, _ in fits])


def ridge_plots(x, y):
    """Draw a tuned ridge's six plots: the trace, the error curve, the coefficients, and three of rows."""
    slopes, z, y = ridge(x, y)[0].ravel(), scaled(x)[0], y[:, 0] - y.mean()
    path = ridge_regression(z, np.tile(y[:, None], len(PENALTIES)), PENALTIES, solver="svd")
    fitted, along, documents = z @ path[0], np.log(PENALTIES), []
    points = [(y, fitted, "o"), (y, fitted, "o"), (fitted, y - fitted, "o"), (slopes, "o")]
    for marks in [(along, path), (along, (path**2).sum(axis=1)), *points]:
        figure, text = Figure(layout="constrained"), io.StringIO()
        figure.subplots().plot(*marks)
        figure.savefig(text, format="svg")
        documents.append(text.getvalue())
    return documents
