"""The requests that are timed. `same` picks the part of our answer that the baseline computes too."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd


class Job(NamedTuple):
    name: str
    path: str
    body: Callable[[], dict] | None
    same: Callable[[dict], object] | None = None
    goal: float = 1


def matrix(rows, features, responses=1, collinear=False):
    rng = np.random.default_rng(rows + features)
    factors = rng.normal(size=(rows, 8))
    if collinear:  # smooth spectra
        peaks = np.exp(-(((np.linspace(0, 1, features) - rng.random((8, 1))) / 0.1) ** 2))
        x = factors @ peaks + 1e-3 * rng.normal(size=(rows, features))
    else:
        x = factors @ rng.normal(size=(8, features)) / 2 + rng.normal(size=(rows, features))
    y = x @ rng.normal(size=(features, responses)) / np.sqrt(features) + rng.normal(size=(rows, responses))
    if x.size > 4e6:  # to stay within the body limit
        x = x.round(5)
    return {"x": x, "y": y[:, 0]} if responses == 1 else {"x": x, "y_matrix": y}


def as_table(form, rows, features):
    data = matrix(rows, features)
    table = pd.DataFrame(data["x"]).add_prefix("x").assign(y=data["y"]).round(5)
    return {
        form: table.to_csv(index=False) if form == "csv" else table.to_dict("records"),
        "targets": ["y"],
        "penalty": 1,
    }


def as_blocks(count, features):
    data = matrix(count * 1000, features)
    parts = np.split(np.column_stack([data["x"], data["y"]]), count)
    blocks = [{"n": len(part), "means": part.mean(axis=0), "covariance": np.cov(part.T)} for part in parts]
    return {"blocks": blocks, "feature_names": [f"x{j}" for j in range(features)], "target_names": ["y"], "penalty": 1}


def with_model(rows, features):
    equation = {"target": "y", "intercept": 1.0, "coefficients": [0.5] * features}
    names = [f"x{j}" for j in range(features)]
    model = {"format_version": 1, "method": "ols", "feature_names": names, "equations": [equation]}
    return {"x": matrix(rows, features)["x"], "model": model}


def t_batch(field, count):
    rng = np.random.default_rng(0)
    values = rng.uniform(0.001, 0.2, count) if field == "alpha" else rng.normal(size=count) * 2
    return {"distribution": "t", field: values, "df": rng.integers(1, 200, count)}


def points(count):
    x = np.linspace(1, 9, count)
    return {"x": x, "y": 2 * x**1.3 * np.exp(np.random.default_rng(0).normal(size=count) / 20)}


def coefficients(answer):
    return [equation["coefficients"] for equation in answer["model"]["equations"]]


def held_out_errors(answer):
    return [curve["mse"][1:] for curve in answer["cv"]["curves"]]


def fit(method, detail, rows, features, goal=1, responses=1, collinear=False, **options):
    fixed = "penalty" in options or "components" in options
    same = coefficients if fixed else held_out_errors if method in ("pcr", "pls") else None
    if method == "ols":
        same = lambda answer: answer["fits"][0]["std_errors"]  # noqa: E731
    shape = f"{rows:,} × {features:,}" + f", {responses} responses" * (responses > 1) + ", spectra" * collinear
    body = lambda: matrix(rows, features, responses, collinear) | options  # noqa: E731
    return Job(f"{method}, {detail}, {shape}", f"/v1/regression/{method}", body, same, goal)


def diagnosis(operation, field, rows, features, **options):
    body = lambda: {"x": matrix(rows, features)["x"]} | options  # noqa: E731
    return Job(
        f"{operation}, {rows:,} × {features:,}", f"/v1/regression/{operation}", body, lambda answer: answer[field]
    )


def critical_values(count, goal=1):
    body = partial(t_batch, "alpha", count)
    return Job(
        f"{count:,} t critical values", "/v1/critical-values", body, lambda answer: answer["critical_values"], goal
    )


def adjustment(method, count, goal=1):
    body = lambda: {"method": method, "p_values": np.random.default_rng(0).random(count) ** 2}  # noqa: E731
    return Job(f"{method} on {count:,}", "/v1/multiple-testing/adjust", body, lambda a: a["adjusted_p_values"], goal)


LOO, FORWARD = {"method": "loo"}, {"method": "forward"}

HEADLINE = [
    critical_values(100_000, 1.2),
    adjustment("bh", 1_000_000, 2),
    adjustment("hommel", 30_000, 20),
    fit("ridge", "fixed", 60, 15, 2.5, penalty=2),
    fit("ridge", "tuned", 5000, 200, 10),
    fit("pls", "loo", 60, 400, 4, cv=LOO, max_components=10),
    fit("pls", "loo", 1000, 200, 6, cv=LOO, max_components=20),
    fit("pls", "10-fold", 5000, 200, 4, max_components=20),
    fit("pls", "10-fold", 200, 2000, 4, max_components=20),
    fit("pcr", "10-fold", 5000, 200, 4),
    fit("lasso", "tuned", 1500, 80),
]

WIDER = [
    Job("the t table", "/v1/tables/t", None, lambda answer: answer["values"]),
    Job("thresholds", "/v1/multiple-testing/thresholds?method=bh&tests=316", None, lambda a: a["critical_values"]),
    Job("100,000 t p-values", "/v1/p-values", partial(t_batch, "statistics", 100_000), lambda a: a["p_values"]),
    critical_values(10),
    critical_values(1_000_000),
    adjustment("bh", 20),
    adjustment("holm", 5_000_000),
    *(
        fit(method, "tuned", rows, features, **shape, **options)
        for method, options in (("ridge", {}), ("pcr", {"max_components": 20}), ("pls", {"max_components": 10}))
        for rows, features, shape in (
            (60, 25, {}),
            (100_000, 20, {}),
            (100, 20_000, {}),
            (3000, 100, {"responses": 10}),
            (150, 700, {"collinear": True}),
            (3000, 300, {"collinear": True}),
            (50_000, 200, {}),
        )
    ),
    fit("ridge", "loo", 500, 30, cv=LOO),
    fit("ridge", "fixed", 100, 20_000, penalty=2),
    fit("ridge", "fixed", 3000, 1000, penalty=2),
    fit("pcr", "loo", 500, 30, cv=LOO),
    fit("pcr", "forward", 5000, 100, cv=FORWARD),
    fit("pls", "forward", 5000, 100, cv=FORWARD, max_components=10),
    fit("pls", "groups", 5000, 100, cv={"method": "groups", "groups": np.arange(5000) ** 2 % 41}, max_components=10),
    fit("pls", "loo", 10_000, 200, cv=LOO, max_components=20),
    fit("pls", "fixed", 60, 15, components=3),
    fit("pls", "fixed", 2000, 2000, components=10),
    fit("lasso", "fixed", 60, 15, penalty=2),
    fit("lasso", "tuned", 15_000, 80),
    fit("lasso", "tuned", 50, 400),
    fit("lasso", "tuned", 60, 200, collinear=True),
    fit("ols", "classical", 60, 15),
    fit("ols", "classical", 100_000, 20),
    fit("ols", "hc3", 5000, 200, se_type="hc3"),
    diagnosis("pca", "proportion", 60, 15),
    diagnosis("pca", "proportion", 5000, 200, components=10),
    diagnosis("pca", "proportion", 100, 20_000, components=10),
    diagnosis("collinearity", "vif", 60, 15),
    diagnosis("collinearity", "vif", 5000, 200),
    *(
        Job(
            f"ridge from {form}, {rows:,} × {p:,}",
            "/v1/regression/ridge",
            partial(as_table, form, rows, p),
            coefficients,
        )
        for form, rows, p in (("csv", 60, 15), ("csv", 300_000, 20), ("csv", 100, 20_000), ("records", 50_000, 20))
    ),
    Job("ridge from 20 blocks × 200", "/v1/regression/ridge", partial(as_blocks, 20, 200), coefficients),
    *(
        Job(
            f"predict, {rows:,} × 20",
            "/v1/regression/predict",
            partial(with_model, rows, 20),
            lambda a: a["predictions"][0]["values"],
        )
        for rows in (100, 100_000)
    ),
    *(
        Job(
            f"curves, {count:,} points",
            "/v1/regression/curves",
            partial(points, count),
            lambda a: [c["sse"] for c in a["curves"]],
        )
        for count in (30, 100_000)
    ),
]
