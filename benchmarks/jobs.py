"""The requests that are timed. To add one, put a `Job` in a list below, and its peer in baseline.py."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.data import from_file, independent, noisy_spectra, polynomial_terms, spectra


class Job(NamedTuple):
    name: str
    path: str
    body: Callable[[], dict] | None
    same: Callable[[dict], object] | None = None  # picks the part of our answer that the baseline computes too
    goal: float = 1
    tolerance: float = 1e-6  # of that comparison


class Source(NamedTuple):
    name: str
    make: Callable[[], tuple]  # X and Y


def generated(kind, rows, features, responses=1):
    name = f"{kind.__name__.replace('_', ' ')}, {rows:,} × {features:,}" + f", {responses} responses" * (responses > 1)
    return Source(name, partial(kind, rows, features, responses))


def as_fields(x, y):
    return {"x": x, "y": y[:, 0]} if y.shape[1] == 1 else {"x": x, "y_matrix": y}


def matrix(rows, features):
    return as_fields(*independent(rows, features))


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


def standard_errors(answer):
    return answer["fits"][0]["std_errors"]


def fit(method, detail, source, goal=1, **options):
    if method == "ols":
        same = standard_errors
    elif "penalty" in options or "components" in options:
        same = coefficients
    else:  # the libraries tune penalties over grids of their own, unless they are given ours
        same = held_out_errors if method in ("pcr", "pls") or "penalties" in options else None
    body = lambda: as_fields(*source.make()) | options  # noqa: E731
    # On collinear data the libraries' cross-products keep only a few digits. The tests hold ours to a plain refit.
    tolerance = 1e-6 if source.name.startswith("independent") else 1e-3
    return Job(f"{method}, {detail}, {source.name}", f"/v1/regression/{method}", body, same, goal, tolerance)


def tuned(method, source, goal=1, detail="tuned", **options):
    """Over ten folds, unless `cv` says otherwise, and up to 20 components."""
    if method == "ridge" and "penalties" not in options:
        detail += " (RidgeCV scales once)"
    return fit(method, detail, source, goal, **({"max_components": 20} if method in ("pcr", "pls") else {}) | options)


def equal_ridge(source, goal=2, detail="tuned", **options):
    """The baseline does as statbook does: the same penalties and folds, and scales from each fold's own rows."""
    return tuned("ridge", source, goal, f"{detail} (the equal job)", penalties=np.geomspace(1e6, 1e-6, 100), **options)


def each_method(source, **goals):
    return [*(tuned(method, source, goal) for method, goal in goals.items()), equal_ridge(source)]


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
GROUPS = {"method": "groups", "groups": np.arange(5000) ** 2 % 41}

HEADLINE = [
    *each_method(generated(polynomial_terms, 1966, 817), ridge=5, pcr=4, pls=4, lasso=3),
    *each_method(generated(spectra, 240, 100), ridge=2, pcr=3, pls=2),
    *each_method(generated(noisy_spectra, 60, 401), ridge=1.5),
    tuned("lasso", generated(polynomial_terms, 1500, 80), 4),
    tuned("pls", generated(spectra, 180, 2400), 4),
    fit("ridge", "fixed", generated(polynomial_terms, 70, 12), 2.5, penalty=2),
    critical_values(90_000, 2),
    adjustment("bh", 1_000_000, 2),
    adjustment("hommel", 30_000, 20),
]


def on_real_data(folder):
    """Stock & Watson's California schools, and the gasoline spectra of R's pls package."""
    schools = partial(from_file, folder / "schools.csv", "testscore", 1966, expand=True, leave_out=["districtcode"])
    gasoline = partial(from_file, folder / "gasoline.csv", "octane")
    return [
        *each_method(Source("schools.csv, 1,966 × 817", schools), ridge=5, pcr=4, pls=4, lasso=3),
        *each_method(Source("gasoline.csv, 60 × 401", gasoline), ridge=1.5, pcr=2, pls=2, lasso=2),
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
        tuned(method, generated(*shape))
        for method in ("ridge", "pcr", "pls", "lasso")
        for shape in (
            (polynomial_terms, 60, 25),
            (polynomial_terms, 100_000, 20),
            (polynomial_terms, 3000, 250),
            (spectra, 150, 700),
            (spectra, 3000, 300),
            (noisy_spectra, 100, 5000),
            (independent, 5000, 200),
        )
    ),
    *(tuned(method, generated(spectra, 3000, 100, responses=10)) for method in ("ridge", "pcr", "pls")),
    equal_ridge(generated(spectra, 150, 700)),
    equal_ridge(generated(polynomial_terms, 500, 30), detail="loo", cv=LOO),
    *(tuned(method, generated(polynomial_terms, 500, 30), detail="loo", cv=LOO) for method in ("ridge", "pcr", "pls")),
    fit("ridge", "loo, unscaled", generated(spectra, 240, 100), cv=LOO, standardize=False),
    tuned("pls", generated(noisy_spectra, 60, 400), 4, "loo", cv=LOO),
    tuned("pls", generated(independent, 1000, 200), 6, "loo", cv=LOO),
    *(tuned(method, generated(independent, 5000, 100), detail="forward", cv=FORWARD) for method in ("pcr", "pls")),
    tuned("pls", generated(independent, 5000, 100), detail="groups", cv=GROUPS),
    *(
        fit(method, "fixed", generated(*shape), **setting)
        for method, setting in (("ridge", {"penalty": 2}), ("pls", {"components": 5}), ("lasso", {"penalty": 20}))
        for shape in ((independent, 60, 15), (independent, 3000, 1000), (noisy_spectra, 100, 5000))
    ),
    fit("ols", "classical", generated(independent, 60, 15)),
    fit("ols", "classical", generated(independent, 100_000, 20)),
    fit("ols", "hc3", generated(independent, 5000, 200), se_type="hc3"),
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
