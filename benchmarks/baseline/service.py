"""The baseline over HTTP: plain FastAPI and pydantic. It takes statbook's requests, at statbook's paths."""

import io
from typing import Annotated, Any

import numpy as np
import pandas as pd
from fastapi import FastAPI, Form, UploadFile
from pydantic import BaseModel
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestIndPower

from benchmarks.baseline import libraries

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
    include: list[str] = []
    transforms: list[dict[str, Any]] = []
    model: dict[str, Any] = {}

    def arrays(self):
        if self.csv is not None or self.records is not None:
            table = pd.read_csv(io.StringIO(self.csv)) if self.csv else pd.DataFrame(self.records)
            return table.select_dtypes("number").drop(columns=self.targets).to_numpy(), table[self.targets].to_numpy()
        x, y = np.asarray(self.x), self.y if self.y_matrix is None else self.y_matrix
        x = libraries.derivative_and_snv(x) if self.transforms else x
        return x, None if y is None else np.asarray(y).reshape(len(y), -1)

    def splits(self, x):
        return libraries.splits_of(x, **self.cv)


class Points(BaseModel):
    x: list[float]
    y: list[float]


class Answer(BaseModel):
    values: list[float]
    extra: list[float] = []
    flags: list[bool] = []
    plots: list[str] = []


def answer(values, extra=(), flags=()):
    return Answer(values=np.ravel(values).tolist(), extra=np.ravel(extra).tolist(), flags=np.ravel(flags).tolist())


@app.get("/healthz")
async def empty():
    return {}


@app.get("/v1/critical-value")
def critical_value(distribution: str, df: float, alpha: float = 0.05) -> Answer:
    return Answer(values=[stats.t.isf(alpha / 2, df)])


@app.get("/v1/p-value")
def p_value(distribution: str, df: float, statistic: float) -> Answer:
    return Answer(values=[2 * stats.t.sf(abs(statistic), df)])


@app.get("/v1/power")
def sample_size(test: str, effect: float, power: float, alpha: float = 0.05) -> Answer:
    return answer(np.ceil(TTestIndPower().solve_power(effect, alpha=alpha, power=power)))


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


@app.post("/upload")
def upload(file: UploadFile, targets: Annotated[str, Form()], penalty: Annotated[float, Form()]) -> Answer:
    table = libraries.READERS[file.filename.rpartition(".")[2]](file.file)
    return answer(*libraries.ridge(table.drop(columns=targets).to_numpy(), table[targets].to_numpy(), penalty))


@app.post("/v1/regression/ridge")
def ridge(data: Data) -> Answer:
    if data.blocks:
        return answer(*libraries.ridge_from_moments(data.blocks, data.penalty))
    x, y = data.arrays()
    if "plots" in data.include:
        return Answer(values=[], plots=libraries.ridge_plots(x, y))
    if data.penalties is not None:
        return answer(*libraries.ridge_by_folds(x, y, np.asarray(data.penalties), data.splits(x)))
    return answer(*libraries.ridge(x, y, data.penalty, data.standardize))


@app.post("/v1/regression/lasso")
def lasso(data: Data) -> Answer:
    x, y = data.arrays()
    return answer(*libraries.lasso(x, y, data.penalty, data.splits(x) if data.penalty is None else None))


@app.post("/v1/regression/pls")
def pls(data: Data) -> Answer:
    x, y = data.arrays()
    if data.components is not None:
        return answer(*libraries.pls(x, y, data.components))
    return answer(*libraries.tuned_pls(x, y, data.max_components, data.splits(x)))


@app.post("/v1/regression/pcr")
def pcr(data: Data) -> Answer:
    x, y = data.arrays()
    if data.components is not None:
        return answer(*libraries.pcr(x, y, data.components))
    return answer(*libraries.tuned_pcr(x, y, data.max_components, data.splits(x)))


@app.post("/v1/regression/ols")
def ols(data: Data) -> Answer:
    x, y = data.arrays()
    if "uncertainty" in data.include:
        return answer(*libraries.ols_with_intervals(x, y, data.splits(x)))
    return answer(*libraries.ols(x, y[:, 0], data.se_type))


@app.post("/v1/regression/compare")
def compare(data: Data) -> Answer:
    x, y = data.arrays()
    return answer(*libraries.compare(x, y, data.splits(x)))


@app.post("/v1/regression/pca")
def pca(data: Data) -> Answer:
    return answer(*libraries.pca(data.arrays()[0], data.components))


@app.post("/v1/regression/collinearity")
def collinearity(data: Data) -> Answer:
    return answer(*libraries.collinearity(data.arrays()[0]))


@app.post("/v1/regression/predict")
def predict(data: Data) -> Answer:
    equation = data.model["equations"][0]
    return answer(data.arrays()[0] @ equation["coefficients"] + equation["intercept"])


@app.post("/v1/regression/curves")
def curves(points: Points) -> Answer:
    return answer(*libraries.curves(np.array(points.x), np.array(points.y)))
