"""From a validated request to named arrays."""

from typing import TYPE_CHECKING

from regression_api.core.dataset import Dataset
from regression_api.core.model import Model
from regression_api.data import moments
from regression_api.schemas.data import PredictorData
from regression_api.schemas.predict import PredictRequest
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, refuse_given
from statbook_kit.http.limits import Limits
from statbook_kit.http.table_data import TABLE_FORMS, form_of, table

if TYPE_CHECKING:  # the table readers are imported on first use, since Arrow adds to start-up time and memory
    from regression_api.data.new_rows import NewRows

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


def _required(body: PredictorData, field: str, meaning: str) -> list[str]:
    """Empty if the operation has no such field."""
    names = vars(body).get(field, [])
    if names is None:
        raise InputError(f"{field} is required: {meaning}.", field)
    return names
