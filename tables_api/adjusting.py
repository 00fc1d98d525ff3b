"""From a request to adjust, in any of its forms, to its answer."""

from itertools import compress

import numpy as np

from statbook_kit.errors import InputError, refuse_given
from statbook_kit.http import table_data
from statbook_kit.http.limits import Limits
from statbook_kit.http.schemas import Note
from tables_api.core import multiple_testing
from tables_api.schemas import multiple_testing as schemas


def adjust(body: schemas.AdjustRequest, limits: Limits) -> schemas.Adjustment:
    form = table_data.form_of(body, ("p_values", "statistics"))
    if form in table_data.TABLE_FORMS:
        from tables_api import results_table  # it imports Arrow, which adds to start-up time and memory

        refuse_given("to a table. Use label_column", labels=body.labels)
        as_read = results_table.read(body, limits)._asdict()
        p, labels, df, notes = as_read["p_values"], as_read["labels"], as_read.pop("df"), as_read.pop("notes")
    else:
        refuse_given("without a table", **{name: value for name, value in vars(body).items() if "_column" in name})
        limits.check_batch(body)
        as_read, p, labels, df, notes = {}, getattr(body, form), body.labels, body.df, []
        if labels and len(labels) != len(p):
            detail = f"There are {len(labels)} labels for {len(p)} tests. Give one for each."
            raise InputError(detail, "labels", code="size_mismatch")
        p = multiple_testing.p_values_of(p, body.tail, df) if form == "statistics" else p
    result = multiple_testing.adjust(body.method, p, body.alpha, body.tests)
    return schemas.Adjustment(
        adjusted_p_values=result.adjusted,
        rejected=result.rejected,
        n_tests=result.n_tests,
        n_rejected=int(np.count_nonzero(result.rejected)),
        rejected_labels=list(compress(labels or (), result.rejected)),
        p_threshold=result.p_threshold,
        critical_value=None if np.ndim(df) else multiple_testing.hurdle(result.p_threshold, body.tail, df),
        pi0=result.pi0,
        warnings=list(map(Note.of, (*notes, *result.warnings))),
        **as_read,
    )
