"""Strains from what a request holds: large ones, unreasonable ones, and those whose cost could outgrow their job."""

import base64
import io
import re
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import xlwt

from benchmarks.data import independent
from benchmarks.jobs.over_http import as_csv, as_matrix, as_records, encoded
from benchmarks.load.harness import (
    LASSO,
    PCR,
    PLS,
    PREDICT,
    RIDGE,
    http,
    many_predictions,
    matrix,
    report,
    service,
    strained,
    watched,
)
from statbook.container import limits_within


def fixed_fit(form, rows, features):
    return encoded(form(*independent(rows, features)) | {"penalty": 1})


def tiny_records():
    return b'{"targets": ["y"], "records": [' + b'{"x":1,"y":2},{"x":2,"y":5},' * 3_300_000 + b'{"x":0,"y":0}]}'


def large_requests():
    with service() as server:
        strained(server, "A tuned fit", matrix(13_000, 200), {200})
        strained(server, "A fit from CSV", fixed_fit(as_csv, 285_000, 20), {200})
        strained(server, "A fit from records", fixed_fit(as_records, 160_000, 20), {200})
        strained(server, "A lasso of 5,000 × 1,400", matrix(5000, 1400), {200}, LASSO, most_seconds=60)


def many_large_bodies():
    with service() as server:
        strained(server, "40 tuned fits at once", matrix(5000, 200), {200, 503}, count=40)
        strained(server, "30 fits at once", fixed_fit(as_matrix, 60_000, 200), {200, 503}, count=30)


def unreasonable_requests():
    rows = "".join(f"level{row % 2000},{row % 7}\n" for row in range(6000))
    long_name = {"csv": f"{'n' * 160_000},y\n{rows}", "targets": ["y"], "penalty": 1}
    semicolons = {"csv": "a;b;c;d;y\n" + "1;2;3;4;5\n" * 6_000_000, "targets": ["y"]}
    bad_cells = {"x": [["bad"] * 200] * 10_000, "y": [1] * 10_000}
    with service() as server:
        strained(server, "Eight predictions of 24 million values", many_predictions(24_000), {200, 503}, PREDICT, 8, 60)
        strained(server, "6.6 million tiny records", tiny_records(), {200, 422}, most_seconds=65)
        strained(server, "2,000 levels under a very long name", encoded(long_name), {422})
        strained(server, "30 million cells between semicolons", encoded(semicolons), {422}, most_seconds=3)
        strained(server, "2 million bad cells", encoded(bad_cells), {422}, most_seconds=2)
        hours = matrix(9000, 1200, cv={"folds": 4500})
        strained(server, "Hours of cross-validation", hours, {422}, PCR, most_seconds=15)


def small_container():
    """The service gets the limits that it would take in such a container, and must then stay within its memory."""
    gigabyte, name = 2**30, "With the limits of a 1 GB container"
    within = {"most_megabytes": gigabyte / 1e6}
    with service(**limits_within(gigabyte)) as server:
        strained(server, f"{name}: tiny records", tiny_records(), {422}, **within)
        strained(server, f"{name}: 20 tuned fits at once", matrix(5000, 200), {200, 503}, count=20, **within)


def cost_of(body):
    """Fit on a new service. Return the response, the most MB that its worker gained, and what was seen meanwhile."""

    def highest(process):
        return int(re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024 / 1e6

    with service() as server:
        before = {process: highest(process) for process in server.descendants()}
        with watched(server) as seen:
            response = http.post(server.url + RIDGE, content=body)
        # A worker that grew much has been replaced, and took its own record with it.
        gains = [highest(process) - start if process.is_running() else np.inf for process, start in before.items()]
    return response, max(gains), seen


def with_file(content):
    return encoded({"file": base64.b64encode(content).decode(), "targets": ["y"], "penalty": 1})


def workbook(ending, cells):
    """`cells` maps (row, column), counted from 0, to a value."""
    book, content = openpyxl.Workbook() if ending == "xlsx" else xlwt.Workbook(), io.BytesIO()
    sheet = book.active if ending == "xlsx" else book.add_sheet("Sheet")
    for (row, column), value in cells.items():
        sheet.cell(row + 1, column + 1, value) if ending == "xlsx" else sheet.write(row, column, value)
    book.save(content)
    return content.getvalue()


def stray_cell():
    rows = [["a", "b", "y"], *np.column_stack(independent(40, 2)).tolist()]
    table = {(row, column): value for row, values in enumerate(rows) for column, value in enumerate(values)}
    for ending, place, name in [("xlsx", (999_999, 23), "X1000000"), ("xls", (65_535, 255), "IV65536")]:
        response, gain, seen = cost_of(with_file(workbook(ending, table | {place: "x"})))
        answered = response.json().get("n_rows") == 40 or (response.status_code == 422 and name in response.text)
        report(
            f"A stray cell at {name} beside 40 rows, {ending}",
            f"{response.status_code} in {response.elapsed.total_seconds():.1f} s, with {gain:,.0f} MB more; {seen}",
            answered and gain < 300 and seen.is_contained(),
        )


def wide_csv():
    x, y = independent(12, 200_000)
    _, matrix_gain, _ = cost_of(encoded(as_matrix(x.round(2), y) | {"penalty": 1}))
    response, gain, seen = cost_of(encoded(as_csv(x.round(2), y) | {"penalty": 1}))
    report(
        "A CSV of 12 × 200,000",
        f"{response.status_code} with {gain:,.0f} MB more, where the matrix takes {matrix_gain:,.0f} MB; {seen}",
        response.is_success and gain <= 2 * matrix_gain < np.inf and seen.is_contained(),
    )


def many_responses():
    bodies = [matrix(200, 20, responses, max_components=10) for responses in (100, 1000)]
    with service() as server, watched(server) as seen:
        few, many = (
            min(http.post(server.url + PLS, content=body).raise_for_status().elapsed.total_seconds() for _ in range(3))
            for body in bodies
        )
    measured = f"{many / few:.0f} times as long as with 100 ({many:.2f} s); {seen}"
    report("A tuned PLS of 200 × 20 with 1,000 responses", measured, many < 15 * few and seen.is_contained())


def shared_dictionary():
    """Each of the stream's batches refers to the same 4 MB of levels, of which few are used."""
    levels, stream = pa.array([f"{level:0200d}" for level in range(20_000)]), pa.BufferOutputStream()
    x, y = independent(2000, 1)
    kinds = pa.DictionaryArray.from_arrays(np.arange(len(x), dtype=np.int32) % 5, levels)
    batch = pa.record_batch({"kind": kinds, "x": x[:, 0], "y": y[:, 0]})
    with pa.ipc.new_stream(stream, batch.schema) as writer:
        for _ in range(200):
            writer.write_batch(batch)
    with service() as server:
        strained(server, "200 Arrow batches that share a dictionary", with_file(stream.getvalue()), {200})


STRAINS = [
    large_requests,
    many_large_bodies,
    unreasonable_requests,
    small_container,
    stray_cell,
    wide_csv,
    many_responses,
    shared_dictionary,
]
