"""Time whole jobs beside the baseline: uploads, transforms, intervals, comparisons, plots, and many callers at once."""

import io
import json
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import numpy as np
import orjson
import pandas as pd
import pyarrow as pa
from sklearn.linear_model import LassoCV, LinearRegression, RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import statbook
from benchmarks import baseline
from benchmarks.data import polynomial_terms, spectra
from benchmarks.jobs import as_fields
from benchmarks.speed import caller, race
from tests.service import running

BASELINE = ("-m", "uvicorn", "benchmarks.whole_jobs_baseline:app", "--no-access-log", "--timeout-keep-alive", "600")
WRITERS = {
    "csv": lambda frame, file: frame.to_csv(file, index=False),
    "xlsx": lambda frame, file: frame.to_excel(file, index=False),
    "parquet": lambda frame, file: frame.to_parquet(file),
    "arrow": lambda frame, file: frame.to_feather(file, compression="uncompressed"),
}
SPECTRAL_STEPS = [{"kind": "savgol", "window": 15, "order": 2, "derivative": 1}, {"kind": "snv"}]

http = httpx.Client(timeout=300)


def report(name, ours, theirs):
    (our_time, their_time), _ = race(ours, theirs)
    print(f"| {name} | {our_time * 1e3:,.1f} | {their_time * 1e3:,.1f} | {their_time / our_time:.1f}× |", flush=True)


def frame_of(x, y):
    return pd.DataFrame(x).add_prefix("x").assign(y=y[:, 0])


def encoded(fields):
    return orjson.dumps(fields, default=np.ndarray.tolist)


def uploader(url, name, content, **fields):
    return lambda: http.post(url, files={"file": (name, content)}, data={"targets": "y"} | fields).raise_for_status()


def uploads(ours, theirs):
    for ending, rows, features in [(ending, *shape) for ending in WRITERS for shape in ((60, 15), (5000, 60))]:
        WRITERS[ending](frame_of(*polynomial_terms(rows, features)).round(5), file := io.BytesIO())
        sent = f"data.{ending}", file.getvalue()
        calls = (uploader(url, *sent, penalty="1") for url in (f"{ours}/v1/regression/ridge", f"{theirs}/upload"))
        report(f"ridge from {ending}, {rows:,} × {features}", *calls)


def frame_as_arrow(ours, theirs):
    """Each side's time includes the client's encoding."""
    frame = frame_of(*spectra(6000, 170))

    def as_arrow():
        table, sink = pa.Table.from_pandas(frame), io.BytesIO()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        uploader(f"{ours}/v1/regression/pls", "data.arrow", sink.getvalue(), max_components="20")()

    def as_json():
        fields = {"x": frame.drop(columns="y").to_numpy().tolist(), "y": frame.y.tolist(), "max_components": 20}
        caller(theirs, "/v1/regression/pls", json.dumps(fields).encode())()

    report("tuned PLS from a 6,000 × 170 frame, as Arrow beside JSON", as_arrow, as_json)


def steps(ours, theirs):
    for name, operation, peer, source, shapes, options in [
        ("PLS with transforms", "pls", "transforms", spectra, [(215, 100), (2000, 700)], {"max_components": 20}),
        (
            "OLS intervals",
            "ols",
            "intervals",
            polynomial_terms,
            [(60, 15), (5000, 60)],
            {"include": ["uncertainty"]},
        ),
        ("compare", "compare", "compare", polynomial_terms, [(120, 25), (1500, 150)], {}),
        ("ridge with plots", "ridge", "plots", polynomial_terms, [(60, 15), (3000, 60)], {"include": ["plots"]}),
    ]:
        for rows, features in shapes:
            extra = {"transforms": SPECTRAL_STEPS} if peer == "transforms" else {}
            body = encoded(as_fields(*source(rows, features)) | options | extra)
            calls = caller(ours, f"/v1/regression/{operation}", body), caller(theirs, f"/{peer}", body)
            report(f"{name}, {rows:,} × {features}", *calls)


def estimators():
    folds = KFold(10, shuffle=True, random_state=0)
    for source, rows, features in ((spectra, 240, 100), (polynomial_terms, 3000, 120)):
        frame = frame_of(*source(rows, features))
        x, y = frame.drop(columns="y"), frame.y
        data = baseline.Data.model_construct(x=x, y=y, max_components=20)
        for name, ours, theirs in [
            ("Ridge (RidgeCV scales once)", statbook.Ridge(), RidgeCV(np.geomspace(1e-2, 1e7, 100))),
            ("Lasso", statbook.Lasso(), LassoCV(cv=folds)),
            ("PCR", statbook.PCR(max_components=20), baseline.pcr),
            ("PLS", statbook.PLS(max_components=20), baseline.pls),
            ("OLS (LinearRegression has no inference)", statbook.OLS(), LinearRegression()),
        ]:
            peer = (theirs, data) if callable(theirs) else (make_pipeline(StandardScaler(), theirs).fit, x, y)
            report(f"statbook.{name}, {rows:,} × {features}", partial(ours.fit, x, y), partial(*peer))


def throughput(url):
    """Folds share the idle cores, which must cost nothing when none is idle."""
    body = encoded(as_fields(*polynomial_terms(1000, 250)))

    def one_caller(count):
        call = caller(url, "/v1/regression/ridge", body)
        for _ in range(count):
            call()

    for callers in (1, 2, 4):
        started = time.perf_counter()
        with ThreadPoolExecutor(callers) as threads:
            list(threads.map(one_caller, [24 // callers] * callers))
        print(f"Tuned ridge, 1,000 × 250, {callers} at a time: {24 / (time.perf_counter() - started):.1f} a second")


def main():
    warnings.simplefilter("ignore")
    print("| Job | statbook, ms | Baseline, ms | Ratio |\n|---|--:|--:|--:|")
    with running() as ours, running(command=BASELINE) as theirs:
        for jobs in (uploads, frame_as_arrow, steps):
            jobs(ours.url, theirs.url)
        estimators()
        throughput(ours.url)


if __name__ == "__main__":
    main()
