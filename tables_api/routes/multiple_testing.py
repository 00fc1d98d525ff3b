"""The operations of multiple testing."""

from typing import Annotated

import numpy as np
from fastapi import Query

from statbook_kit.errors import require
from statbook_kit.http.operation import CurrentLimits, operations
from tables_api import adjusting
from tables_api.core import multiple_testing
from tables_api.schemas import multiple_testing as schemas

router = operations("/v1/multiple-testing", "testing")


@router.get("/thresholds")
def thresholds(query: Annotated[schemas.ThresholdsQuery, Query()], limits: CurrentLimits) -> schemas.Thresholds:
    """Find a method's cutoffs before any data.

    They are those that the smallest p-value, the second smallest, and so on, have to reach.
    """
    ranks = query.ranks or min(query.tests, 100)
    require(ranks <= query.tests, ranks, "ranks", f"there are only {query.tests} tests")
    limits.check("max_ranks", ranks, "ranks", "Ask for fewer.", "ranks")
    cutoffs = multiple_testing.thresholds(query.method, query.tests, np.arange(1, ranks + 1), query.alpha)
    hurdles = multiple_testing.hurdle(cutoffs, query.tail, query.df)
    return schemas.Thresholds(p_thresholds=cutoffs, critical_values=hurdles)


@router.post("/adjust")
def adjust(body: schemas.AdjustRequest, limits: CurrentLimits) -> schemas.Adjustment:
    """Adjust the p-values of many tests.

    The answer says which tests are rejected, and the hurdle that this implies. Send the results as a list or a table.
    """
    return adjusting.adjust(body, limits)
