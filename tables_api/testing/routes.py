"""The operations of multiple testing."""

from itertools import compress
from typing import Annotated

import numpy as np
from fastapi import Query

from statbook_kit.errors import require
from statbook_kit.http.operation import CurrentLimits, operations, quick_when
from statbook_kit.http.schemas import Note
from tables_api.core import multiple_testing
from tables_api.testing import results, schemas

router = operations("/v1/multiple-testing", "testing")


@router.get("/thresholds")
@quick_when(lambda query: query.ranks is None and query.df is None and query.alpha >= 1e-6)  # far tails are slower
def thresholds(query: Annotated[schemas.ThresholdsQuery, Query()], limits: CurrentLimits) -> schemas.Thresholds:
    """Before any data: what the 1st, 2nd, … smallest p-value has to reach."""
    ranks = query.ranks or min(query.tests, 100)
    require(ranks <= query.tests, ranks, "ranks", f"there are only {query.tests} tests")
    limits.check("max_ranks", ranks, "ranks", "Ask for fewer.", "ranks")
    cutoffs = multiple_testing.thresholds(query.method, query.tests, np.arange(1, ranks + 1), query.alpha)
    hurdles = multiple_testing.hurdle(cutoffs, query.tail, query.df)
    return schemas.Thresholds(p_thresholds=cutoffs, critical_values=hurdles)


@router.post("/adjust")
def adjust(body: schemas.AdjustRequest, limits: CurrentLimits) -> schemas.Adjustment:
    """After the data: adjusted p-values, what is rejected, and the hurdle that this implies."""
    sent = results.read(body, limits)
    is_missing = np.isnan(sent.values)
    p = np.where(is_missing, 1.0, sent.values)
    if sent.are_statistics:
        p = np.where(is_missing, 1.0, multiple_testing.p_values_of(p, body.tail, body.df))
    result = multiple_testing.adjust(body.method, p, body.alpha, body.tests)
    from_table = sent.column is not None
    return schemas.Adjustment(
        adjusted_p_values=result.adjusted,
        rejected=result.rejected,
        n_tests=result.n_tests,
        n_rejected=int(np.count_nonzero(result.rejected)),
        rejected_labels=list(compress(sent.labels or (), result.rejected)),
        p_threshold=result.p_threshold,
        critical_value=multiple_testing.hurdle(result.p_threshold, body.tail, body.df),
        pi0=result.pi0,
        column=sent.column,
        labels=sent.labels if from_table else None,
        statistics=sent.values if from_table and sent.are_statistics else None,
        p_values=np.where(is_missing, np.nan, p) if from_table else None,
        warnings=[Note(code=code, message=message) for code, message in (*sent.notes, *result.warnings)],
    )
