"""Prediction from a stored model."""

import math

import numpy as np

from api_kit.operation import CurrentLimits, operations
from core_kit.errors import InputError
from regression_api import intake, responses
from regression_api.core.algebra.numerics import Floats, Indices
from regression_api.core.dataset import Note, refuse_failures
from regression_api.core.model import accuracy
from regression_api.core.pipeline import check_expansion
from regression_api.schemas.predict import Prediction, PredictRequest, PredictResult, SkippedRow
from regression_api.stored_model import from_stored

router = operations("/v1/regression", "regression")


@router.post("/predict")
def predict(body: PredictRequest, limits: CurrentLimits) -> PredictResult:
    """Apply a stored model to new rows, and score it if their true responses are there."""
    model = from_stored(body.model)
    sent = intake.new_rows(body, model, limits)
    limits.check("max_cells", sent.n_rows * len(model.target_names), "predictions", "Send fewer rows at a time.")
    if model.pipeline:
        check_expansion(len(sent.x), len(model.feature_names), limits.max_cells)

    rows, truth = np.delete(np.arange(sent.n_rows), list(sent.skipped)), sent.truth
    features, failures = model.transform(sent.x)
    if not body.skip_bad_rows:
        refuse_failures(failures, rows)
    skipped = sent.skipped | {int(rows[place]): reason for place, reason in failures.items()}
    if failures:
        usable = np.delete(np.arange(len(rows)), list(failures))
        rows, features, truth = rows[usable], features[usable], None if truth is None else truth[usable]

    def by_row(values: Floats | None) -> Floats | None:
        return None if values is None else _with_gaps(values, rows, sent.n_rows)

    values = model.predict_from_features(features)
    predictions = [
        Prediction(target=name, values=by_row(values[:, target]), **_scores(values, truth, target))
        for target, name in enumerate(model.target_names)
    ]
    result, notes = PredictResult(predictions=predictions), list(sent.notes)
    if body.skip_bad_rows:
        result.skipped_rows = [SkippedRow(row=row, reason=skipped[row]) for row in sorted(skipped)]
    if model.uncertainty or body.level is not None:
        result.level = body.level or 0.95
        found = model.assess_features(features, values, result.level)
        for target, prediction in enumerate(predictions):
            prediction.lower, prediction.upper = by_row(found.lower[:, target]), by_row(found.upper[:, target])
        result.leverage, result.t2, result.q = by_row(found.leverage), by_row(found.t2), by_row(found.q)
        flags = np.full(sent.n_rows, None)
        flags[rows] = found.outside.tolist()
        result.outside = flags.tolist()
        notes += _notes_on_unlike_rows(int(found.outside.sum()), len(rows))
    result.warnings = responses.warnings(notes) or None
    return result


def _with_gaps(values: Floats, rows: Indices, n_rows: int) -> Floats:
    """NaN goes out as null, which stands only for a skipped row."""
    if not (finite := np.isfinite(values)).all():
        raise InputError(f"The result for row {rows[finite.argmin()]} is too large for a double. Check its values.")
    result = np.full(n_rows, np.nan)
    result[rows] = values
    return result


@np.errstate(all="ignore")
def _scores(predictions: Floats, truth: Floats | None, target: int) -> dict[str, float]:
    scores = {} if truth is None else accuracy(predictions[:, target], truth[:, target])
    return {name: value for name, value in scores.items() if math.isfinite(value)}


def _notes_on_unlike_rows(count: int, of_rows: int) -> list[Note]:
    if not count:
        return []
    found = f"Unlike the training rows: {count:,} of {of_rows:,} rows, where chance gives about 1%."
    return [Note("outside_rows", f"{found} Don't rely on their predictions or intervals.")]
