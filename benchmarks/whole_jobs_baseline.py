"""The baseline's routes for whole jobs: files, transforms, intervals, comparisons and plots, on the usual libraries."""

import io
from typing import Annotated

import numpy as np
import pandas as pd
import statsmodels.api as sm
from fastapi import Form, UploadFile
from matplotlib.figure import Figure
from scipy.signal import savgol_filter
from sklearn.linear_model import LinearRegression, ridge_regression
from sklearn.model_selection import cross_val_predict

from benchmarks import baseline
from benchmarks.baseline import Answer, Data, answer, app

READERS = {
    "csv": pd.read_csv,
    "xlsx": lambda file: pd.read_excel(file, engine="calamine"),
    "parquet": pd.read_parquet,
    "arrow": pd.read_feather,
}


def with_arrays(x, y, **options):
    return Data.model_construct(x=x, y=y, **options)


@app.post("/upload")
def upload(file: UploadFile, targets: Annotated[str, Form()], penalty: Annotated[float, Form()]) -> Answer:
    table = READERS[file.filename.rpartition(".")[2]](file.file)
    return baseline.ridge(with_arrays(table.drop(columns=targets), table[targets], penalty=penalty))


@app.post("/transforms")
def transforms(data: Data) -> Answer:
    x = savgol_filter(data.arrays()[0], 15, 2, 1)
    x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, ddof=1, keepdims=True)
    return baseline.pls(with_arrays(x, data.y, max_components=data.max_components))


@app.post("/intervals")
def intervals(data: Data) -> Answer:
    """As a service with no stored state must: the fit, its held-out error, and the matrix that intervals need."""
    x, y = data.arrays()
    held_out = cross_val_predict(LinearRegression(), x, y, cv=data.splits(x))
    fit = sm.OLS(y[:, 0], sm.add_constant(x)).fit()
    return answer([np.sqrt(np.mean((held_out - y) ** 2))], [*fit.params, *fit.bse, *fit.cov_params().ravel()])


@app.post("/compare")
def compare(data: Data) -> Answer:
    x, y = data.arrays()
    parts = [cross_val_predict(LinearRegression(), x, y, cv=data.splits(x)).ravel()]
    parts += [fit(with_arrays(x, y)).values for fit in (baseline.ridge, baseline.lasso, baseline.pcr)]
    parts.append(baseline.pls(with_arrays(x, y, max_components=20)).values)
    return answer(np.concatenate(parts))


@app.post("/plots")
def plots(data: Data) -> list[str]:
    """A tuned ridge's six: the trace, the error curve, the coefficients, and three of rows."""
    x, y = data.arrays()
    z, y, grid = baseline.scaled(x)[0], y[:, 0] - y.mean(), np.geomspace(1e-2, 1e7, 100)
    slopes = baseline.ridge(data).values
    path = ridge_regression(z, np.tile(y[:, None], len(grid)), grid, solver="svd")
    fitted, documents = z @ path[0], []
    points = [(y, fitted, "o"), (y, fitted, "o"), (fitted, y - fitted, "o"), (slopes, "o")]
    for marks in [(np.log(grid), path), (np.log(grid), (path**2).sum(axis=1)), *points]:
        figure, text = Figure(layout="constrained"), io.StringIO()
        figure.subplots().plot(*marks)
        figure.savefig(text, format="svg")
        documents.append(text.getvalue())
    return documents
