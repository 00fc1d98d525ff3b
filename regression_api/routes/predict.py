"""Prediction from a stored model."""

import math

import numpy as np

from regression_api import intake, responses
from regression_api.core.model import accuracy
from regression_api.core.transforms.pipeline import check_expansion
from regression_api.core.uncertainty import Assessment
from regression_api.data.new_rows import NewRows
from regression_api.data.prediction import for_each_row_sent, notes_on_unlike_rows, with_features, with_gaps
from regression_api.schemas.predict import Prediction, PredictRequest, PredictResult, SkippedRow
from regression_api.stored_model import from_stored
from statbook_kit.arrays import Floats
from statbook_kit.http.operation import CurrentLimits, operations

router = operations("/v1/regression", "regression")


@router.post("/predict")
def predict(body: PredictRequest, limits: CurrentLimits) -> PredictResult:
    """Apply a stored model to new rows.

    Columns are matched by name. If the true responses are there too, the predictions are scored.
    """
    model = from_stored(body.model)
    sent = intake.new_rows(body, model, limits)
    limits.check("max_cells", sent.n_rows * len(model.target_names), "predictions", "Send fewer rows at a time.")
    if model.pipeline:
        check_expansion(len(sent.x), len(model.feature_names), limits.max_cells)
    new = with_features(sent, model, bool(body.skip_bad_rows))

    values = new.predicted_by(model)
    predictions = [
        Prediction(target=name, values=with_gaps(values[:, target], new), **_scores(values, new.truth, target))
        for target, name in enumerate(model.target_names)
    ]
    result, notes = PredictResult(predictions=predictions), list(new.notes)
    if body.skip_bad_rows or new.skipped:
        result.skipped_rows = [SkippedRow(row=row, reason=new.skipped[row]) for row in sorted(new.skipped)]
    if model.uncertainty or body.level is not None:
        result.level = body.level or 0.95
        found = model.assess_features(new.x, values, result.level)
        _add_assessment(result, found, new)
        notes += notes_on_unlike_rows(int(found.outside.sum()), len(new.x))
    if body.include:
        result.rows = responses.row_labels(new.source)
        for prediction, truth in zip(predictions, () if new.truth is None else new.truth.T, strict=False):
            prediction.observed = for_each_row_sent(truth, new, np.nan)
    result.warnings = responses.warnings(notes) or None
    return result


def _add_assessment(result: PredictResult, found: Assessment, new: NewRows) -> None:
    for prediction, lower, upper in zip(result.predictions, found.lower.T, found.upper.T, strict=True):
        prediction.lower, prediction.upper = with_gaps(lower, new), with_gaps(upper, new)
    result.leverage = with_gaps(found.leverage, new)
    if found.t2 is not None and found.q is not None:
        result.t2, result.q = with_gaps(found.t2, new), with_gaps(found.q, new)
    result.outside = for_each_row_sent(found.outside, new, None).tolist()


@np.errstate(all="ignore")
def _scores(predictions: Floats, truth: Floats | None, target: int) -> dict[str, float]:
    scores = {} if truth is None else accuracy(predictions[:, target], truth[:, target])
    return {name: value for name, value in scores.items() if math.isfinite(value)}
