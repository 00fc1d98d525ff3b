"""What a good engineer would write: plain FastAPI and pydantic on the fastest library for each job."""

import contextlib
import io
from typing import Any

import ikpls.fast_cross_validation.numpy
import ikpls.numpy
import numpy as np
import pandas as pd
import statsmodels.api as sm
from fastapi import FastAPI
from pydantic import BaseModel
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.linear_model import Lasso, LassoCV, Ridge, RidgeCV
from sklearn.model_selection import KFold, LeaveOneOut, TimeSeriesSplit
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.multitest import multipletests

app = FastAPI()


class Batch(BaseModel):
    method: str = ""
    alpha: list[float] = []
    df: list[float] = []
    statistics: list[float] = []
    p_values: list[float] = []


class Data(BaseModel):
    x: list[list[float]] | None = None
    y: list[float] | None = None
    y_matrix: list[list[float]] | None = None
    csv: str | None = None
    records: list[dict[str, Any]] | None = None
    blocks: list[dict[str, Any]] | None = None
    targets: list[str] = []
    penalty: float | None = None
    penalties: list[float] | None = None
    components: int | None = None
    max_components: int | None = None
    standardize: bool = True
    se_type: str = "classical"
    cv: dict[str, Any] = {}
    model: dict[str, Any] = {}

    def arrays(self):
        if self.csv is None and self.records is None:
            y = self.y if self.y_matrix is None else self.y_matrix
            return np.asarray(self.x), None if y is None else np.asarray(y).reshape(len(y), -1)
        table = pd.read_csv(io.StringIO(self.csv)) if self.csv else pd.DataFrame(self.records)
        return table.drop(columns=self.targets).to_numpy(), table[self.targets].to_numpy()

    def splits(self, x):
        method = self.cv.get("method", "kfold")
        if method == "groups":
            groups = np.asarray(self.cv["groups"])
            return [(np.flatnonzero(groups != g), np.flatnonzero(groups == g)) for g in np.unique(groups)]
        splitter = {
            "kfold": KFold(10, shuffle=True, random_state=0),
            "loo": LeaveOneOut(),
            "forward": TimeSeriesSplit(),
        }
        return list(splitter[method].split(x))


class Points(BaseModel):
    x: list[float]
    y: list[float]


class Answer(BaseModel):
    values: list[float]
    extra: list[float] = []
    flags: list[bool] = []


def answer(values, extra=(), flags=()):
    return Answer(values=np.ravel(values).tolist(), extra=np.ravel(extra).tolist(), flags=np.ravel(flags).tolist())


@app.get("/healthz")
async def empty():
    return {}


@app.get("/v1/critical-value")
def critical_value(distribution: str, df: float, alpha: float = 0.05) -> Answer:
    return Answer(values=[stats.t.isf(alpha / 2, df)])


@app.get("/v1/tables/t")
def table() -> Answer:
    df = np.array([*range(1, 31), 60, 90, 120, np.inf])
    return answer(stats.t.isf(np.array([0.2, 0.1, 0.05, 0.02, 0.01]) / 2, df[:, None]))


@app.get("/v1/multiple-testing/thresholds")
def thresholds(method: str, tests: int) -> Answer:
    cutoffs = 0.05 * np.arange(1, 101) / tests
    return answer(stats.norm.isf(cutoffs / 2), cutoffs)


@app.post("/v1/critical-values")
def critical_values(batch: Batch) -> Answer:
    values = stats.t.isf(np.asarray(batch.alpha) / 2, batch.df)
    return answer(values, -values)


@app.post("/v1/p-values")
def p_values(batch: Batch) -> Answer:
    p = 2 * stats.t.sf(np.abs(batch.statistics), batch.df)
    return answer(p, np.log10(p))


@app.post("/v1/multiple-testing/adjust")
def adjust(batch: Batch) -> Answer:
    rejected, adjusted, _, _ = multipletests(batch.p_values, method={"bh": "fdr_bh"}.get(batch.method, batch.method))
    return answer(adjusted, flags=rejected)


def scaled(x):
    scaler = StandardScaler().fit(x)
    return scaler.transform(x), scaler.scale_


@app.post("/v1/regression/ridge")
def ridge(data: Data) -> Answer:
    if data.blocks:
        return ridge_from_moments(data)
    x, y = data.arrays()
    if data.penalties is not None:
        return ridge_by_folds(data, x, y)
    z, scale = scaled(x) if data.standardize else (x, 1)
    solver = (
        RidgeCV(np.geomspace(1e-2, 1e7, 100)) if data.penalty is None else Ridge(data.penalty * len(x) / (len(x) - 1))
    )
    return answer(solver.fit(z, y).coef_ / scale)


def ridge_by_folds(data, x, y):
    """Scales from each fold's own rows. With a copy of y for each penalty, Ridge needs only one SVD a fold."""
    penalties, splits, errors = np.asarray(data.penalties), data.splits(x), 0
    for train, held in splits:
        scaler, solver = StandardScaler(), Ridge(penalties * len(train) / (len(train) - 1), solver="svd")
        solver.fit(scaler.fit_transform(x[train]), np.tile(y[train], len(penalties)))
        errors += ((solver.predict(scaler.transform(x[held])) - y[held]) ** 2).sum(axis=0)
    z, scale = scaled(x)
    slopes = Ridge(penalties[errors.argmin()] * len(x) / (len(x) - 1)).fit(z, y).coef_ / scale
    return answer(errors[1:] / sum(len(held) for _, held in splits), slopes)


def ridge_from_moments(data):
    n, means, covariances = (
        np.array([block[field] for block in data.blocks]) for field in ("n", "means", "covariance")
    )
    offsets = means - n @ means / n.sum()
    products = np.tensordot(n - 1, covariances, 1) + offsets.T * n @ offsets
    gram = products[:-1, :-1]
    return answer(np.linalg.solve(gram + data.penalty * np.diag(gram.diagonal()) / (n.sum() - 1), products[:-1, -1]))


@app.post("/v1/regression/lasso")
def lasso(data: Data) -> Answer:
    x, y = data.arrays()
    z, scale = scaled(x)
    if data.penalty is None:
        solver = LassoCV(cv=data.splits(x))  # its defaults: a shorter grid than ours, and four digits at best
    else:
        solver = Lasso(data.penalty / (2 * np.sqrt(len(x) * (len(x) - 1))), tol=1e-9, max_iter=100_000)
    return answer(solver.fit(z, y[:, 0]).coef_ / scale)


@app.post("/v1/regression/pls")
def pls(data: Data) -> Answer:
    x, y = data.arrays()
    options = {"algorithm": 2 if len(x) > x.shape[1] else 1, "ddof": 1}
    components, mse = data.components, ()
    if components is None:
        splits, most = data.splits(x), data.max_components
        if data.cv.get("method") == "forward":
            fits = ((ikpls.numpy.PLS(**options).fit(x[train], y[train], most), held) for train, held in splits)
            errors = [((fit.predict(x[held]) - y[held]) ** 2).sum(axis=1) for fit, held in fits]
        else:
            folds = np.empty(len(x), dtype=int)
            for fold, (_, held) in enumerate(splits):
                folds[held] = fold
            with contextlib.redirect_stdout(io.StringIO()):
                errors = (
                    ikpls.fast_cross_validation.numpy.PLS(**options)
                    .cross_validate(
                        x,
                        y,
                        most,
                        folds,
                        lambda truth, predicted: ((predicted - truth) ** 2).sum(axis=1),
                        n_jobs=1,
                        verbose=0,
                    )
                    .values()
                )
        mse = sum(errors) / sum(len(held) for _, held in splits)
        components = int((mse / y.var(axis=0)).sum(axis=1).argmin()) + 1
    fit = ikpls.numpy.PLS(**options).fit(x, y, components)
    slopes = (fit.B[-1] * fit.Y_std / fit.X_std.T).T
    return answer(
        np.transpose(mse) if len(mse) else slopes, np.concatenate([slopes.ravel(), fit.W.ravel(), fit.P.ravel()])
    )


def principal_fit(x, y, components):
    scaler = StandardScaler().fit(x)
    pca = PCA(components, svd_solver="covariance_eigh" if len(x) > x.shape[1] else "full")
    scores = pca.fit_transform(scaler.transform(x))
    return scaler, pca, scores.T @ (y - y.mean(axis=0)) / (scores**2).sum(axis=0)[:, None]


@app.post("/v1/regression/pcr")
def pcr(data: Data) -> Answer:
    x, y = data.arrays()
    splits, errors = data.splits(x), 0
    most = data.max_components or min(x.shape[1], min(len(train) for train, _ in splits) - 1)
    for train, held in splits:
        scaler, pca, slopes = principal_fit(x[train], y[train], most)
        predicted = np.cumsum(pca.transform(scaler.transform(x[held]))[..., None] * slopes, axis=1)
        errors += ((predicted + y[train].mean(axis=0) - y[held, None]) ** 2).sum(axis=0)
    mse = errors / sum(len(held) for _, held in splits)
    scaler, pca, slopes = principal_fit(x, y, int((mse / y.var(axis=0)).sum(axis=1).argmin()) + 1)
    return answer(mse.T, np.vstack([slopes.T @ pca.components_ / scaler.scale_, *weights_and_loadings(pca)]))


def weights_and_loadings(pca):
    return pca.components_, pca.components_ * np.sqrt(pca.explained_variance_)[:, None]


@app.post("/v1/regression/ols")
def ols(data: Data) -> Answer:
    x, y = data.arrays()
    fit = sm.OLS(y[:, 0], sm.add_constant(x)).fit(cov_type={"classical": "nonrobust", "hc3": "HC3"}[data.se_type])
    summary = [fit.params, fit.tvalues, fit.pvalues, *fit.conf_int().T, [fit.rsquared_adj, fit.fvalue, fit.f_pvalue]]
    return answer(fit.bse, np.concatenate(summary))


@app.post("/v1/regression/pca")
def pca(data: Data) -> Answer:
    z = scaled(data.arrays()[0])[0]
    fit = PCA(svd_solver="covariance_eigh" if len(z) > z.shape[1] else "full").fit(z)
    return answer(
        fit.explained_variance_ratio_[: len(z) - 1], [part[: data.components] for part in weights_and_loadings(fit)]
    )


@app.post("/v1/regression/collinearity")
def collinearity(data: Data) -> Answer:
    kept = correlation = np.corrcoef(data.arrays()[0].T)
    while (vif := np.linalg.inv(kept).diagonal()).max() > 10:
        kept = np.delete(np.delete(kept, vif.argmax(), 0), vif.argmax(), 1)
    return answer(np.linalg.inv(correlation).diagonal(), np.linalg.eigh(correlation)[0])


@app.post("/v1/regression/predict")
def predict(data: Data) -> Answer:
    equation = data.model["equations"][0]
    return answer(data.arrays()[0] @ equation["coefficients"] + equation["intercept"])


@app.post("/v1/regression/curves")
def curves(points: Points) -> Answer:
    x, y = np.array(points.x), np.array(points.y)
    same, log, inverse = (np.positive, np.positive), (np.log, np.exp), (np.reciprocal, np.reciprocal)
    families = [(u, same) for u in (x, np.log(x), 1 / x, np.c_[x, x**2], np.c_[x, x**2, x**3])]
    families += [(u, log) for u in (np.log(x), x, 1 / x, x, x)] + [(1 / x, inverse), (np.exp(-x), inverse)]
    fits = [(sm.OLS(forth(y), sm.add_constant(u)).fit(), back) for u, (forth, back) in families]
    errors = sorted(((back(fit.fittedvalues) - y) ** 2).sum() for fit, back in fits)
    return answer(errors, np.concatenate([np.r_[fit.params, fit.bse] for fit, _ in fits]))
