"""From a validated request to what the core takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split
from regression_api.core.model import Model
from regression_api.core.options import TimeOptions, values_of
from regression_api.data import moments
from regression_api.data.new_rows import NewRows, from_table, source_columns
from regression_api.data.roles import to_dataset
from regression_api.schemas.predict import PredictRequest
from regression_api.schemas.requests import FeaturesRequest, FitRequest
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, Remedy, refuse_given
from statbook_kit.http.limits import Limits
from statbook_kit.http.table_data import TABLE_FORMS, form_of, table
from statbook_kit.row_numbers import checked_rows

_NEED_ROWS = ("fitted", "held_out", "uncertainty", "scores", "plots")


def dataset(body: FeaturesRequest, limits: Limits, for_least_squares: bool = False, **roles: Any) -> Dataset:
    """Return the request's data, before any transforms. `roles` are the method's own options that name columns."""
    roles |= values_of(TimeOptions, body) if isinstance(body, FitRequest) else {}
    split = _split(body)
    if form_of(body) in TABLE_FORMS:
        targets = _required(body.targets, "targets", "the columns to predict") if isinstance(body, FitRequest) else []
        return to_dataset(
            table(body, limits, [*targets, *(body.features or ())]),
            targets,
            body.features,
            body.categorical or (),
            split.group_column if split else None,
            limits.max_cells,
            exclude=body.exclude or (),
            for_least_squares=for_least_squares,
            **roles,
        )
    refuse_given("without a table", **roles)
    if split:
        split.refuse_given("without a table, where cv.groups gives the groups", "group_column")
    return _from_moments(body) if body.blocks else _from_matrix(body)


def transformed(body: FeaturesRequest, limits: Limits, **roles: Any) -> Dataset:
    """Return the request's data, with the features that its transforms make."""
    return dataset(body, limits, **roles).transformed(steps(body), limits.max_cells)


def steps(body: FeaturesRequest) -> list[dict[str, Any]]:
    return [step.model_dump(exclude_none=True) for step in body.transforms or ()]


def keywords(body: FeaturesRequest, options: type, draws_details: bool = True) -> dict[str, Any]:
    """Return the method's `options`, and the `Extras` that `cv` and `include` ask for.

    Plots need the trace, scores and distances if they draw such details.
    """
    include = body.include or ()
    for_plots = draws_details and "plots" in include
    return values_of(options, body) | {
        "cv": _split(body),
        "held_out": "held_out" in include,
        "uncertainty": "uncertainty" in include,
        "trace": for_plots or "trace" in include,
        "scores": for_plots or "scores" in include,
        "distances": for_plots,
    }


def new_rows(body: PredictRequest, fitted: Model, limits: Limits) -> NewRows:
    if form_of(body) in TABLE_FORMS:
        rows = table(body, limits, source_columns(fitted))
        return from_table(fitted, rows, limits.max_cells, skip_bad_rows=bool(body.skip_bad_rows))
    assert body.x is not None
    fitted.require_no_effects()
    truth = _true_responses(body, len(body.x), len(fitted.target_names))
    x = fitted.aligned(body.x, body.feature_names)
    if body.exclude_rows is None:
        return NewRows(x, len(x), truth=truth)
    excluded = checked_rows(body.exclude_rows, len(x)).tolist()
    truth = None if truth is None else np.delete(truth, excluded, axis=0)
    return NewRows(
        np.delete(x, excluded, axis=0), len(x), dict.fromkeys(excluded, "The row is left out on request."), truth
    )


def _split(body: FeaturesRequest) -> Split | None:
    if not isinstance(body, FitRequest) or (cv := body.cv) is None:
        return None
    return Split(cv.method, cv.folds, cv.seed, cv.gap, cv.groups, group_column=cv.group_column)


def _from_matrix(body: FeaturesRequest) -> Dataset:
    assert body.x is not None
    if not isinstance(body, FitRequest):
        return Dataset.from_arrays(body.x, None, body.feature_names, None, body.exclude_rows)
    if (body.y is None) == (body.y_matrix is None):
        raise InputError("With x, send either y or, for several responses, y_matrix.", "y")
    y = body.y_matrix if body.y is None else body.y
    return Dataset.from_arrays(body.x, y, body.feature_names, body.target_names, body.exclude_rows)


def _from_moments(body: FeaturesRequest) -> Dataset:
    blocks = [moments.Block(block.n, block.means, block.covariance) for block in body.blocks or ()]
    features = _required(body.feature_names, "feature_names", "the names of the blocks' first columns")
    targets: Sequence[str] = ()
    if isinstance(body, FitRequest):
        targets = _required(body.target_names, "target_names", "the names of the blocks' last columns")
    data = moments.from_blocks(blocks, features, targets)
    include = body.include or ()
    if needing := [position for position, extra in enumerate(include) if extra in _NEED_ROWS]:
        detail = f"Moments are not enough to include {include[needing[0]]}. Leave it out, or send the rows."
        remedy = Remedy(
            "Include only what moments can give",
            {"include": [extra for extra in include if extra not in _NEED_ROWS] or None},
        )
        raise InputError(detail, "include", needing[0], code="needs_rows", remedies=[remedy])
    return data


def _true_responses(body: PredictRequest, n_rows: int, n_targets: int) -> Floats | None:
    if body.y is not None:
        refuse_given("when y is given", y_matrix=body.y_matrix)
    field, truth = ("y_matrix", body.y_matrix) if body.y is None else ("y", body.y[:, None])
    if truth is not None and truth.shape != (n_rows, n_targets):
        sizes = f"{field} is {truth.shape[0]} × {truth.shape[1]}, for {n_rows} rows and {n_targets} targets."
        advice = "Send a value for each, in y for one target or y_matrix for several."
        raise InputError(f"{sizes} {advice}", field, code="size_mismatch")
    return truth


def _required(names: list[str] | None, field: str, meaning: str) -> list[str]:
    if names is None:
        raise InputError(f"The request needs {field}, which gives {meaning}.", field)
    return names
