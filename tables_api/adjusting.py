"""From a request to adjust, in any of its forms, to its answer."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from statbook_kit import notes
from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError, refuse_given
from statbook_kit.http import table_data
from statbook_kit.http.limits import Limits
from statbook_kit.http.schemas import Note
from tables_api.core import multiple_testing
from tables_api.schemas import multiple_testing as schemas


def adjust(body: schemas.AdjustRequest, limits: Limits) -> schemas.Adjustment:
    form = table_data.form_of(body, ("p_values", "statistics"))
    if form in table_data.TABLE_FORMS:
        return _adjust_table(body, limits)
    refuse_given(
        "without a table",
        p_column=body.p_column,
        statistic_column=body.statistic_column,
        label_column=body.label_column,
    )
    limits.check_batch(body)
    values = getattr(body, form)
    if body.labels and len(body.labels) != len(values):
        detail = f"There are {len(body.labels)} labels for {len(values)} tests. Give one for each."
        raise InputError(detail, "labels", code="size_mismatch")
    p = multiple_testing.p_values_of(values, body.tail, body.df) if form == "statistics" else values
    return _adjusted(body, p, body.labels)


def _adjust_table(body: schemas.AdjustRequest, limits: Limits) -> schemas.Adjustment:
    from tables_api import results_table  # it imports Arrow, which adds to start-up time and memory

    refuse_given("to a table. Use label_column", labels=body.labels)
    found = results_table.read(body, limits)
    p, statistics = found.values, found.values if found.are_statistics else None
    if found.are_statistics:
        p = np.where(np.isnan(p), np.nan, multiple_testing.p_values_of(np.nan_to_num(p), body.tail, body.df))
    as_read = {"column": found.column, "labels": found.labels, "statistics": statistics, "p_values": p}
    return _adjusted(body, p, found.labels, found.notes, **as_read)


def _adjusted(
    body: schemas.AdjustRequest,
    p: Floats,
    labels: list[str] | None,
    read_notes: Sequence[notes.Note] = (),
    /,
    **as_read: Any,
) -> schemas.Adjustment:
    result = multiple_testing.adjust(body.method, p, body.alpha, body.tests)
    return schemas.Adjustment(
        adjusted_p_values=result.adjusted,
        rejected=result.rejected,
        n_tests=result.n_tests,
        n_rejected=int(np.count_nonzero(result.rejected)),
        rejected_labels=list(compress(labels or (), result.rejected)),
        p_threshold=result.p_threshold,
        critical_value=multiple_testing.hurdle(result.p_threshold, body.tail, body.df),
        pi0=result.pi0,
        warnings=list(map(Note.of, (*read_notes, *result.warnings))),
        **as_read,
    )
