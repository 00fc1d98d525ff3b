"""From a validated request to named arrays."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from api_kit.limits import Limits
from core_kit.errors import InputError, refuse_given
from regression_api.core.algebra.numerics import Floats
from regression_api.core.dataset import Dataset
from regression_api.core.model import Model
from regression_api.data import moments
from regression_api.schemas.data import PredictorData, TableData
from regression_api.schemas.predict import PredictRequest

if TYPE_CHECKING:  # the table readers are imported on first use, since Arrow adds to start-up time and memory
    from regression_api.data.new_rows import NewRows
    from regression_api.data.table import Table

TABLE_FORMS = ("records", "csv", "file")
_TABLE_FIELDS = {"targets", "features", "exclude", "categorical", "missing", "decimal", "keep_all_rows"}
_FIELDS_OF_FORM = {
    "x": {"y", "y_matrix", "feature_names", "target_names"},
    "records": _TABLE_FIELDS,
    "csv": _TABLE_FIELDS | {"delimiter", "header"},
    "file": _TABLE_FIELDS | {"delimiter", "header", "encoding", "sheet"},
    "blocks": {"feature_names", "target_names"},
}
_ALL_FIELDS = sorted(set.union(*_FIELDS_OF_FORM.values()))
_NEED_ROWS = ("fitted", "held_out", "uncertainty", "scores", "plots")


def dataset(body: PredictorData, limits: Limits) -> Dataset:
    form, fields = form_of(body), vars(body)
    group_column = cv.group_column if (cv := fields.get("cv")) else None
    row_columns = {name: fields.get(name) for name in ("cluster_column", "weight_column")}
    if form in TABLE_FORMS:
        from regression_api.data.roles import to_dataset

        targets = _required(body, "targets", "the columns to predict")
        return to_dataset(
            table(body, limits, [*targets, *(body.features or ())]),
            targets,
            body.features,
            body.categorical or (),
            group_column,
            limits.max_cells,
            exclude=body.exclude or (),
            in_time_order=cv is not None and cv.method == "forward",
            **row_columns,
        )
    refuse_given("without a table", **row_columns)
    refuse_given("without a table. Use cv.groups", "cv", group_column=group_column)
    if body.blocks:
        blocks = [moments.Block(block.n, block.means, block.covariance) for block in body.blocks]
        features = _required(body, "feature_names", "the names of the blocks' first columns")
        data = moments.from_blocks(blocks, features, _required(body, "target_names", "the names of their last columns"))
        for position, extra in enumerate(fields.get("include") or ()):
            if extra in _NEED_ROWS:
                data.require_rows(extra, "include", position)
        return data
    y, y_matrix = fields.get("y"), fields.get("y_matrix")
    if "y" in fields and (y is None) == (y_matrix is None):
        raise InputError("With x, send either y or, for several responses, y_matrix.", "y")
    assert body.x is not None
    return Dataset.from_arrays(body.x, y_matrix if y is None else y, body.feature_names, fields.get("target_names"))


def table(body: TableData, limits: Limits, wanted: Sequence[str] = (), **leniency: bool) -> "Table":
    """`wanted` are names that the header should have. `leniency` is those flags of `Reading` that a route sets."""
    from regression_api.data.cells.grid import Origin, Reading
    from regression_api.data.csv_reader import read_text
    from regression_api.data.formats.records_reader import read_records

    reading = Reading(
        wanted=wanted,
        delimiter=body.delimiter,
        decimal=body.decimal,
        missing=body.missing,
        header=body.header,
        max_cells=limits.max_cells,
        **{"keep_all_rows": bool(body.keep_all_rows)} | leniency,
    )
    if body.file is not None:
        from regression_api.data.formats.file_reader import read_file

        return read_file(body.file, reading, body.encoding, body.sheet)
    if body.csv is not None:
        return read_text(body.csv, reading, Origin("csv", "text"))
    assert body.records is not None
    return read_records(body.records, reading)


def new_rows(body: PredictRequest, fitted: Model, limits: Limits) -> "NewRows":
    from regression_api.data.new_rows import NewRows, from_table, source_columns

    if form_of(body) in TABLE_FORMS:
        rows = table(body, limits, source_columns(fitted), keep_doubtful_rows=True)
        return from_table(fitted, rows, limits.max_cells, skip_bad_rows=bool(vars(body).get("skip_bad_rows")))
    assert body.x is not None
    truth = _true_responses(body, len(body.x), len(fitted.target_names))
    return NewRows(fitted.aligned(body.x, body.feature_names), len(body.x), truth=truth)


def _true_responses(body: PredictRequest, n_rows: int, n_targets: int) -> Floats | None:
    y, y_matrix = vars(body).get("y"), vars(body).get("y_matrix")
    if y is not None:
        refuse_given("when y is given", y_matrix=y_matrix)
    field, truth = ("y_matrix", y_matrix) if y is None else ("y", y[:, None])
    if truth is not None and truth.shape != (n_rows, n_targets):
        sizes = f"{field} is {truth.shape[0]} × {truth.shape[1]}, for {n_rows} rows and {n_targets} targets."
        raise InputError(f"{sizes} Send a value for each, in y for one target or y_matrix for several.", field)
    return truth


def form_of(body: TableData, lists: Sequence[str] = ()) -> str:
    """Which form the data came in, having refused the fields of the others. `lists` are an operation's own forms."""
    fields = vars(body)
    known = [form for form in (*lists, *_FIELDS_OF_FORM) if form in fields]
    forms = [form for form in known if fields[form] is not None]
    if len(forms) != 1:
        choices = ", ".join(known)
        found = f"It has {' and '.join(forms)}." if forms else "It has none, or an empty one."
        raise InputError(f"The request needs its data in exactly one of {choices}. {found}", *(forms[1:2] or lists[:1]))
    foreign = {name: fields.get(name) for name in _ALL_FIELDS if name not in _FIELDS_OF_FORM.get(forms[0], ())}
    refuse_given(f"to data sent as {forms[0]}", **foreign)
    return forms[0]


def _required(body: PredictorData, field: str, meaning: str) -> list[str]:
    """Empty if the operation has no such field."""
    names = vars(body).get(field, [])
    if names is None:
        raise InputError(f"{field} is required: {meaning}.", field)
    return names
