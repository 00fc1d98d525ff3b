"""Prediction from a stored model."""

import math
from dataclasses import replace

import numpy as np

from api_kit.operation import CurrentLimits, operations
from core_kit.errors import InputError
from regression_api import intake, responses
from regression_api.core.algebra.numerics import Floats, Indices
from regression_api.core.dataset import Note, place_of, refuse_failures
from regression_api.core.model import Model, accuracy
from regression_api.core.pipeline import check_expansion
from regression_api.core.uncertainty import Assessment
from regression_api.data.new_rows import NewRows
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
    new = _transformed(sent, model, bool(body.skip_bad_rows))

    values = model.predict_from_features(new.x)
    predictions = [
        Prediction(target=name, values=_with_gaps(values[:, target], new), **_scores(values, new.truth, target))
        for target, name in enumerate(model.target_names)
    ]
    result, notes = PredictResult(predictions=predictions), list(new.notes)
    if body.skip_bad_rows:
        result.skipped_rows = [SkippedRow(row=row, reason=new.skipped[row]) for row in sorted(new.skipped)]
    if model.uncertainty or body.level is not None:
        result.level = body.level or 0.95
        found = model.assess_features(new.x, values, result.level)
        _add_assessment(result, found, new)
        notes += _notes_on_unlike_rows(int(found.outside.sum()), len(new.x))
    if body.include:
        result.rows = responses.row_labels(getattr(new, "source", None))
        for prediction, truth in zip(predictions, () if new.truth is None else new.truth.T, strict=False):
            prediction.observed = _for_each_row_sent(truth, new, np.nan)
    result.warnings = responses.warnings(notes) or None
    return result


def _transformed(sent: NewRows, model: Model, skip_bad_rows: bool) -> NewRows:
    """With the model's features as `x`."""
    features, failures = model.transform(sent.x)
    if not failures:
        return replace(sent, x=features)
    rows = _usable_rows(sent)
    if not skip_bad_rows:
        refuse_failures(failures, rows, getattr(sent, "source", None))
    skipped = sent.skipped | {int(rows[place]): reason for place, reason in failures.items()}
    truth = None if sent.truth is None else np.delete(sent.truth, list(failures), axis=0)
    return replace(sent, x=np.delete(features, list(failures), axis=0), skipped=skipped, truth=truth)


def _add_assessment(result: PredictResult, found: Assessment, new: NewRows) -> None:
    for prediction, lower, upper in zip(result.predictions, found.lower.T, found.upper.T, strict=True):
        prediction.lower, prediction.upper = _with_gaps(lower, new), _with_gaps(upper, new)
    result.leverage = _with_gaps(found.leverage, new)
    if found.t2 is not None and found.q is not None:
        result.t2, result.q = _with_gaps(found.t2, new), _with_gaps(found.q, new)
    result.outside = _for_each_row_sent(found.outside, new, None).tolist()


def _with_gaps(values: Floats, new: NewRows) -> Floats:
    """NaN goes out as null, which stands only for a skipped row."""
    if not (finite := np.isfinite(values)).all():
        place = place_of(int(_usable_rows(new)[finite.argmin()]), getattr(new, "source", None))
        raise InputError(f"The result for {place} is too large for a double. Check its values.")
    return _for_each_row_sent(values, new, np.nan)


def _for_each_row_sent(values: np.ndarray, new: NewRows, gap: float | None) -> np.ndarray:
    if not new.skipped:
        return values
    result = np.full(new.n_rows, gap)
    result[_usable_rows(new)] = values
    return result


def _usable_rows(new: NewRows) -> Indices:
    return np.delete(np.arange(new.n_rows), list(new.skipped))


@np.errstate(all="ignore")
def _scores(predictions: Floats, truth: Floats | None, target: int) -> dict[str, float]:
    scores = {} if truth is None else accuracy(predictions[:, target], truth[:, target])
    return {name: value for name, value in scores.items() if math.isfinite(value)}


def _notes_on_unlike_rows(count: int, of_rows: int) -> list[Note]:
    if not count:
        return []
    found = f"Unlike the training rows: {count:,} of {of_rows:,} rows, where chance gives about 1%."
    return [Note("outside_rows", f"{found} Don't rely on their predictions or intervals.")]
