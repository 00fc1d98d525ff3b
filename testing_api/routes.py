"""The operations of multiple testing."""

from itertools import compress
from typing import Annotated

import numpy as np
from fastapi import Query

from api_kit.operation import CurrentLimits, operations
from core_kit.errors import InputError, require
from tables_api.core import multiple_testing
from testing_api import schemas

router = operations("/v1/multiple-testing", "testing")


@router.get("/thresholds")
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
    limits.check_batch(body)
    result = multiple_testing.adjust(body.method, _unadjusted(body), body.alpha, body.tests)
    return schemas.Adjustment(
        adjusted_p_values=result.adjusted,
        rejected=result.rejected,
        n_tests=result.n_tests,
        n_rejected=int(np.count_nonzero(result.rejected)),
        rejected_labels=list(compress(body.labels or (), result.rejected)),
        p_threshold=result.p_threshold,
        critical_value=multiple_testing.hurdle(result.p_threshold, body.tail, body.df),
        pi0=result.pi0,
    )


def _unadjusted(body: schemas.AdjustRequest) -> np.ndarray:
    if body.p_values is not None and body.statistics is None:
        p = body.p_values
    elif body.statistics is not None and body.p_values is None:
        p = multiple_testing.p_values_of(body.statistics, body.tail, body.df)
    else:
        raise InputError("Send either p_values or statistics, with at least one number.", "p_values")
    if body.labels and len(body.labels) != len(p):
        raise InputError(f"There are {len(body.labels)} labels for {len(p)} tests. Give one for each.", "labels")
    return p
