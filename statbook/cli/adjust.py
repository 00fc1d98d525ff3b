"""`statbook adjust`: the service's adjustment of a table, from a file to a CSV."""

import sys
from typing import Any, BinaryIO

import click
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv
from pydantic import ValidationError

from statbook import settings
from statbook_kit.errors import InputError
from statbook_kit.http.form_reader import form_fields
from statbook_kit.http.problems import invalid
from statbook_kit.http.schemas import to_json
from tables_api import adjusting
from tables_api.schemas.multiple_testing import AdjustRequest

_NO_OPTIONS = ("method", "file", "csv", "records", "p_values", "statistics", "labels")


def parameters() -> list[click.Parameter]:
    options = [
        click.Option(
            ["--" + name.replace("_", "-")],
            multiple=field.repeats,
            metavar=field.kind.upper(),
            help=AdjustRequest.model_fields[name].description,
        )
        for name, field in form_fields(AdjustRequest).items()
        if name not in _NO_OPTIONS
    ]
    return [click.Argument(["method"]), click.Argument(["file"], type=click.File("rb")), *options]


def run(file: BinaryIO, as_json: bool, **options: Any) -> None:
    given = {name: value for name, value in options.items() if value not in (None, ())}
    try:
        request = AdjustRequest.model_validate(given | {"file": file.read()}, strict=False)
    except ValidationError as error:
        problem = invalid(error, AdjustRequest, in_body=False)
        raise InputError(str(problem), remedies=problem.remedies) from None
    answer = adjusting.adjust(request, settings.checked())
    if as_json:
        click.echo(to_json(answer))
        return
    for warning in answer.warnings:
        click.echo(f"warning: {warning.message}", err=True)
    columns = {
        "label": answer.labels and _as_text(pa.array(answer.labels)),
        "statistic": answer.statistics,
        "p_value": answer.p_values,
        "adjusted_p_value": answer.adjusted_p_values,
        "rejected": answer.rejected,
    }
    filled = {name: pa.array(cells, from_pandas=True) for name, cells in columns.items() if cells is not None}
    csv.write_csv(pa.table(filled), sys.stdout.buffer, csv.WriteOptions(quoting_header="none"))


def _as_text(labels: pa.Array) -> pa.Array:
    """Put an apostrophe before whatever a spreadsheet would take for a formula. A negative number is none."""
    return pc.replace_substring_regex(labels, r"^\s*([=+@]|-.*[^\d.])", r"'\0")
