"""Lines up a model's results with the new rows that were sent, leaving a gap for each row that was skipped."""

from dataclasses import replace

import numpy as np

from regression_api.core.dataset import place_of, refuse_failures
from regression_api.core.model import Model
from regression_api.data.new_rows import SKIP_BAD_ROWS, NewRows
from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError
from statbook_kit.notes import Note


def with_features(sent: NewRows, model: Model, skip_bad_rows: bool) -> NewRows:
    """Apply the model's transforms, so that `x` holds its features."""
    features, failures = model.transform(sent.x)
    if features is sent.x:
        return sent
    if not failures:
        return replace(sent, x=features)
    rows = _usable_rows(sent)
    if not skip_bad_rows:
        refuse_failures(failures, rows, sent.source, remedies=[SKIP_BAD_ROWS])
    skipped = sent.skipped | {int(rows[place]): reason for place, reason in failures.items()}
    by_row = {"x": features, "truth": sent.truth, "effects": sent.effects}
    kept = {name: np.delete(values, list(failures), axis=0) for name, values in by_row.items() if values is not None}
    return replace(sent, skipped=skipped, **kept)  # type: ignore[arg-type]


def with_gaps(values: Floats, new: NewRows) -> Floats:
    """`values` has an entry or a row for each usable row. NaN stands only for a skipped row."""
    if not (finite := np.isfinite(values)).all():
        place = place_of(int(_usable_rows(new)[np.argwhere(~finite)[0, 0]]), new.source)
        raise InputError(f"The result for {place} is too large for a double. Check its values.", code="beyond_double")
    return for_each_row_sent(values, new, np.nan)


def for_each_row_sent(values: np.ndarray, new: NewRows, gap: float | None) -> np.ndarray:
    if not new.skipped:
        return values
    result = np.full((new.n_rows, *values.shape[1:]), gap)
    result[_usable_rows(new)] = values
    return result


def notes_on_unlike_rows(count: int, of_rows: int) -> list[Note]:
    if not count:
        return []
    found = f"{count:,} of {of_rows:,} rows are unlike the training rows, where chance gives about 1%."
    return [Note("outside_rows", f"{found} Don't rely on their predictions or intervals.")]


def _usable_rows(new: NewRows) -> Indices:
    return np.delete(np.arange(new.n_rows), list(new.skipped))
