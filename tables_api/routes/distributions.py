"""The look-ups: critical values and p-values, one at a time or in batches."""

import math
from typing import Annotated, Any

import numpy as np
from fastapi import Query
from fastapi.responses import PlainTextResponse

from statbook_kit.http.operation import CurrentLimits, on_the_loop_when, operations
from tables_api.core.distributions import lookups
from tables_api.core.distributions.answers import PValue, number_alone
from tables_api.core.distributions.registry import FAMILIES
from tables_api.schemas import distributions as schemas
from tables_api.schemas.fields import given

router = operations("/v1", "lookups")
single_lookup = on_the_loop_when(lambda query: not FAMILIES[query.distribution].slow)


@router.get("/critical-value")
@single_lookup
def critical_value(query: Annotated[schemas.CriticalValueQuery, Query()]) -> schemas.CriticalValue:
    """Find the value beyond which a test rejects.

    Give the `distribution` and its parameters: `t` needs `df`, for example, and `normal` needs none.
    """
    found = lookups.critical_value(**given(query, "explain"))
    answer = schemas.CriticalValue(
        critical_value=found.value, lower_critical_value=found.lower, bounds=found.bounds, tail=found.tail
    )
    if query.explain:
        parameters = given(query, "explain", "tail", "alpha", "confidence", "tests")
        level = lookups.alpha_of(query.alpha, query.confidence) / query.tests
        answer.headline, answer.explanation = lookups.explain(found=found, asked=level, **parameters)
    return answer


@router.get("/p-value")
@single_lookup
def p_value(query: Annotated[schemas.PValueQuery, Query()]) -> schemas.PValue:
    """Find the p-value of one statistic.

    Give the `distribution` and its parameters: `t` needs `df`, for example, and `normal` needs none.
    """
    found = lookups.p_value(statistics=query.statistic, **given(query, "statistic", "explain"))
    log10_p, is_bound = found.log10_p if found.log10_p > -math.inf else None, _is_bound(found, query.distribution)
    answer = schemas.PValue(p_value=found.p, log10_p=log10_p, tail=found.tail, p_is_bound=is_bound, bounds=found.bounds)
    if query.explain:
        parameters = given(query, "explain", "tail", "statistic")
        answer.headline, answer.explanation = lookups.explain(found=found, asked=query.statistic, **parameters)
    return answer


@router.get("/critical-value/text", response_class=PlainTextResponse)
@single_lookup
def critical_value_text(query: Annotated[schemas.CriticalValueTextQuery, Query()]) -> PlainTextResponse:
    """Get a critical value as the number alone.

    It is unrounded, with a decimal point, for a spreadsheet's cell or a shell. Of two values, it is the upper one.
    """
    return PlainTextResponse(number_alone(lookups.critical_value(**given(query))))


@router.get("/p-value/text", response_class=PlainTextResponse)
@single_lookup
def p_value_text(query: Annotated[schemas.PValueTextQuery, Query()]) -> PlainTextResponse:
    """Get a p-value as the number alone.

    It is unrounded, with a decimal point, for a spreadsheet's cell or a shell. Only the JSON says if it is a bound.
    """
    return PlainTextResponse(number_alone(lookups.p_value(statistics=query.statistic, **given(query, "statistic"))))


@router.post("/critical-values")
def critical_values(body: schemas.CriticalValuesRequest, limits: CurrentLimits) -> schemas.CriticalValuesResult:
    """Find many critical values of one distribution.

    Each numeric parameter is an array, and one of length 1 holds for every entry.
    """
    limits.check_batch(body)
    alpha = np.array([0.05]) if body.alpha is None else body.alpha
    values, lower, tail = lookups.critical_value(alpha=alpha, **given(body, "alpha"))
    return schemas.CriticalValuesResult(critical_values=values, lower_critical_values=lower, tail=tail)


@router.post("/p-values")
def p_values(body: schemas.PValuesRequest, limits: CurrentLimits) -> schemas.PValuesResult:
    """Find many p-values of one distribution.

    Each numeric parameter is an array, and one of length 1 holds for every entry.
    """
    limits.check_batch(body)
    found = lookups.p_value(**given(body))
    is_bound = _is_bound(found, body.distribution)
    return schemas.PValuesResult(p_values=found.p, log10_p=found.log10_p, tail=found.tail, p_is_bound=is_bound)


def _is_bound(found: PValue, distribution: str) -> Any:
    family = FAMILIES[distribution]
    return found.p_is_bound if family.p_range or family.overstates_p else None
