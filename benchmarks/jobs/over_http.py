"""The same request, sent to statbook and to the baseline's service."""

import http.client
import io
import tempfile
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import orjson
import pandas as pd
import pyreadstat

from benchmarks.baseline import libraries
from benchmarks.data import as_frame, independent, noisy_spectra, panel, polynomial_terms, spectra
from benchmarks.jobs import Job, generated

LOO, FORWARD = {"method": "loo"}, {"method": "forward"}
GROUPS = {"method": "groups", "groups": np.arange(5000) ** 2 % 41}
SPECTRAL_STEPS = [{"kind": "savgol", "window": 15, "order": 2, "derivative": 1}, {"kind": "snv"}]
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "arrow": lambda frame, path: frame.to_feather(path, compression="uncompressed"),
    "dta": lambda frame, path: frame.to_stata(path, write_index=False),
    "sav": pyreadstat.write_sav,
}


def caller(url, path, body, content_type="application/json"):
    connection = http.client.HTTPConnection(url.removeprefix("http://"))

    def call():
        connection.request("POST" if body else "GET", path, body, {"content-type": content_type})
        response = connection.getresponse()
        content = response.read()
        assert response.status == 200, content[:500]
        return content

    return call


def encoded(fields):
    return orjson.dumps(fields, default=np.ndarray.tolist)


def picked(same):
    """`same` takes from our answer the part that the baseline computes too."""
    return same and (lambda ours, theirs: (same(orjson.loads(ours)), orjson.loads(theirs)["values"]))


def request(name, path, fields=None, same=None, tolerance=1e-6):
    def prepare(servers):
        body = fields and encoded(fields())
        return [caller(url, path, body) for url in servers]

    return Job("HTTP", name, prepare, picked(same), tolerance)


def form_of(frame, ending, **fields):
    with tempfile.TemporaryDirectory() as folder:
        WRITERS[ending](frame, path := Path(folder, f"data.{ending}"))
        form = httpx.Request(
            "POST", "/", files={"file": (path.name, path.read_bytes())}, data={"targets": "y"} | fields
        )
    return form.read(), form.headers["content-type"]


def upload(ending, source):
    def prepare(servers):
        sent = form_of(as_frame(*source.make()).round(5), ending, penalty=1)
        return caller(servers.ours, "/v1/regression/ridge", *sent), caller(servers.theirs, "/upload", *sent)

    return Job("HTTP", f"upload {ending}, ridge, fixed, {source.name}", prepare, picked(coefficients))


def panel_upload(rows):
    """The libraries work in this process, so they are spared HTTP."""

    def prepare(servers):
        frame = panel(rows)
        sent, file = form_of(frame, "parquet", absorb="firm", cluster_column="firm", exclude="year"), frame.to_parquet()
        ours = caller(servers.ours, "/v1/regression/ols", *sent)
        return ours, lambda: libraries.absorbed(pd.read_parquet(io.BytesIO(file)), ["firm"])

    name = f"upload parquet, ols, one absorbed effect, {rows:,} rows"
    return Job("HTTP", name, prepare, lambda ours, theirs: (standard_errors(orjson.loads(ours)), theirs[0]))


def as_matrix(x, y):
    return {"x": x, "y": y[:, 0]} if y.shape[1] == 1 else {"x": x, "y_matrix": y}


def as_predictors(x, _):
    return {"x": x}


def as_csv(x, y):
    return {"csv": as_frame(x, y).round(5).to_csv(index=False), "targets": ["y"]}


def as_dated_csv(x, y):
    frame = as_frame(x, y).round(5).assign(day=pd.date_range("1990-01-01", periods=len(x)))
    return {"csv": frame.to_csv(index=False), "targets": ["y"]}


def as_records(x, y):
    return {"records": as_frame(x, y).round(5).to_dict("records"), "targets": ["y"]}


def as_blocks(x, y):
    parts, names = np.split(np.column_stack([x, y]), 20), [f"x{j}" for j in range(x.shape[1])]
    blocks = [{"n": len(part), "means": part.mean(axis=0), "covariance": np.cov(part.T)} for part in parts]
    return {"blocks": blocks, "feature_names": names, "target_names": ["y"]}


def with_model(x, _):
    equation = {"target": "y", "intercept": 1.0, "coefficients": [0.5] * x.shape[1]}
    names = [f"x{j}" for j in range(x.shape[1])]
    return {"x": x, "model": {"format_version": 1, "method": "ols", "feature_names": names, "equations": [equation]}}


def coefficients(answer):
    return [equation["coefficients"] for equation in answer["model"]["equations"]]


def held_out_errors(answer):
    return [curve["mse"][1:] for curve in answer["cv"]["curves"]]


def standard_errors(answer):
    return answer["fits"][0]["std_errors"]


def regression(operation, detail, source, same=None, form=as_matrix, **options):
    name, path = ", ".join(filter(None, [operation, detail, source.name])), f"/v1/regression/{operation}"
    return request(name, path, lambda: form(*source.make()) | options, same, source.tolerance)


def tuned(method, source, detail="tuned", **options):
    """The libraries tune penalties over grids of their own, so only the components' errors can be compared."""
    if method in ("pcr", "pls"):
        return regression(method, detail, source, held_out_errors, max_components=20, **options)
    return regression(method, detail + " (RidgeCV scales once)" * (method == "ridge"), source, **options)


def equal_ridge(source, detail="tuned", **options):
    """The baseline does as statbook does: the same penalties and folds, and scales from each fold's own rows."""
    penalties = np.geomspace(1e6, 1e-6, 100)
    return regression("ridge", f"{detail} (the equal job)", source, held_out_errors, penalties=penalties, **options)


def t_batch(field, count):
    rng = np.random.default_rng(0)
    values = rng.uniform(0.001, 0.2, count) if field == "alpha" else rng.normal(size=count) * 2
    return {"distribution": "t", field: values, "df": rng.integers(1, 200, count)}


def tests(method, count):
    return {"method": method, "p_values": np.random.default_rng(0).random(count) ** 2}


def points(count):
    x = np.linspace(1, 9, count)
    return {"x": x, "y": 2 * x**1.3 * np.exp(np.random.default_rng(0).normal(size=count) / 20)}


def field(name):
    return lambda answer: answer[name]


def table_jobs():
    yield request("a t critical value", "/v1/critical-value?distribution=t&df=14", same=field("critical_value"))
    yield request("a t p-value", "/v1/p-value?distribution=t&df=14&statistic=2", same=field("p_value"))
    yield request("a sample size", "/v1/power?test=two-sample-t&effect=0.35&power=0.8", same=field("n"))
    yield request("the t table", "/v1/tables/t", same=field("values"))
    yield request("thresholds", "/v1/multiple-testing/thresholds?method=bh&tests=316", same=field("critical_values"))
    for count in (10, 90_000):
        alphas, statistics = partial(t_batch, "alpha", count), partial(t_batch, "statistics", count)
        yield request(f"{count:,} t critical values", "/v1/critical-values", alphas, field("critical_values"))
        yield request(f"{count:,} t p-values", "/v1/p-values", statistics, field("p_values"))
    for method, count in (("bh", 20), ("bh", 1_000_000), ("hommel", 30_000)):
        fields, same = partial(tests, method, count), field("adjusted_p_values")
        yield request(f"adjust, {method}, {count:,} tests", "/v1/multiple-testing/adjust", fields, same)


def fixed_jobs():
    settings = {"ridge": {"penalty": 2}, "lasso": {"penalty": 20}, "pcr": {"components": 5}, "pls": {"components": 5}}
    for source in (generated(polynomial_terms, 70, 12), generated(polynomial_terms, 5000, 60)):
        yield regression("ols", "", source, standard_errors)
        yield regression("ols", "hc3", source, standard_errors, se_type="hc3")
        yield from (regression(method, "fixed", source, coefficients, **settings[method]) for method in settings)
    for method in ("ridge", "pcr", "pls"):
        yield regression(method, "fixed", generated(noisy_spectra, 100, 5000), coefficients, **settings[method])
    for rows in (1, 100_000):
        source = generated(independent, rows, 20)
        yield regression("predict", "", source, lambda answer: answer["predictions"][0]["values"], with_model)


def input_jobs():
    for source in (generated(polynomial_terms, 80, 12), generated(polynomial_terms, 9000, 46)):
        yield from (upload(ending, source) for ending in WRITERS)
        yield regression("ridge", "fixed, from records", source, coefficients, as_records, penalty=1)
    yield from (
        upload(ending, generated(independent, 200, width)) for ending in ("dta", "sav") for width in (300, 3000)
    )
    yield from map(panel_upload, (30_000, 300_000))
    yield regression("ridge", "fixed, from csv", generated(independent, 100, 20_000), coefficients, as_csv, penalty=1)
    moments = generated(independent, 20_000, 200)
    yield regression("ridge", "fixed, from 20 blocks", moments, coefficients, as_blocks, penalty=1)


def tuned_jobs(sources):
    for source in sources:
        yield from (tuned(method, source) for method in ("ridge", "lasso", "pcr", "pls"))
        yield equal_ridge(source)


def fold_jobs():
    yield tuned("pls", generated(spectra, 180, 2400))
    yield tuned("pls", generated(spectra, 3000, 100, responses=10))
    yield tuned("pls", generated(noisy_spectra, 60, 400), "leave-one-out", cv=LOO)
    yield tuned("pls", generated(independent, 5000, 100), "groups", cv=GROUPS)
    yield tuned("pls", generated(polynomial_terms, 3000, 60), "forward, from dated csv", form=as_dated_csv, cv=FORWARD)
    yield tuned("pcr", generated(polynomial_terms, 500, 30), "leave-one-out", cv=LOO)
    yield tuned("ridge", generated(polynomial_terms, 500, 30), "leave-one-out", cv=LOO)
    yield equal_ridge(generated(polynomial_terms, 500, 30), "leave-one-out", cv=LOO)


def other_jobs():
    for source in (generated(spectra, 215, 100), generated(spectra, 2000, 700)):
        yield regression("pls", "tuned, with transforms", source, max_components=20, transforms=SPECTRAL_STEPS)
    for source in (generated(polynomial_terms, 120, 25), generated(polynomial_terms, 1500, 150)):
        # The answers are not compared, since statsmodels' pseudo-inverse drops directions that these columns do have.
        yield regression("ols", "with intervals", source, include=["uncertainty"])
        yield regression("compare", "", source)
        yield regression("ridge", "tuned, with plots", source, include=["plots"])
    for source in (generated(independent, 60, 15), generated(independent, 5000, 200)):
        yield regression("pca", "", source, field("proportion"), as_predictors, components=10)
        yield regression("collinearity", "", source, field("vif"), as_predictors)
    for count in (30, 100_000):
        fields = partial(points, count)
        yield request(
            f"curves, {count:,} points", "/v1/regression/curves", fields, lambda a: [c["sse"] for c in a["curves"]]
        )


def jobs(tuned_sources):
    return [*table_jobs(), *fixed_jobs(), *input_jobs(), *tuned_jobs(tuned_sources), *fold_jobs(), *other_jobs()]
