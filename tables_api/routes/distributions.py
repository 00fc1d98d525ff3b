"""The look-ups: critical values and p-values, one at a time or in batches."""

import math
from typing import Annotated, Any

import numpy as np
from fastapi import Query

from statbook_kit.http.operation import CurrentLimits, operations, quick_when
from tables_api.core import distributions
from tables_api.core.distributions.registry import FAMILIES
from tables_api.core.numerics.numbers import Numbers
from tables_api.schemas import distributions as schemas
from tables_api.schemas.fields import given

router = operations("/v1", "lookups")

_SHORT_BATCH = 32
_SIZES = ("df", "df1", "df2", "groups", "mean")


@router.get("/critical-value")
@quick_when(lambda query: _is_quick_to_invert(query, query.alpha / query.tests))
def critical_value(query: Annotated[schemas.CriticalValueQuery, Query()]) -> schemas.CriticalValue:
    """Find the value beyond which a test rejects."""
    found = distributions.critical_value(**given(query, "explain"))
    answer = schemas.CriticalValue(critical_value=found.value, lower_critical_value=found.lower, tail=found.tail)
    if query.explain:
        parameters = given(query, "explain", "tail", "alpha", "tests")
        level = query.alpha / query.tests
        answer.headline, answer.explanation = distributions.explain(found=found, asked=level, **parameters)
    return answer


@router.get("/p-value")
@quick_when(lambda query: not FAMILIES[query.distribution].slow)
def p_value(query: Annotated[schemas.PValueQuery, Query()]) -> schemas.PValue:
    """Find the p-value of one statistic."""
    found = distributions.p_value(statistics=query.statistic, **given(query, "statistic", "explain"))
    log10_p = found.log10_p if found.log10_p > -math.inf else None
    answer = schemas.PValue(p_value=found.p, log10_p=log10_p, tail=found.tail, p_is_bound=_bounds(found, query))
    if query.explain:
        parameters = given(query, "explain", "tail", "statistic")
        answer.headline, answer.explanation = distributions.explain(found=found, asked=query.statistic, **parameters)
    return answer


@router.post("/critical-values")
@quick_when(lambda body: _is_short(body) and _is_quick_to_invert(body, 0.05 if body.alpha is None else body.alpha))
def critical_values(body: schemas.CriticalValuesRequest, limits: CurrentLimits) -> schemas.CriticalValuesResult:
    """Find many critical values of one distribution."""
    limits.check_batch(body)
    alpha = np.array([0.05]) if body.alpha is None else body.alpha
    values, lower, tail = distributions.critical_value(alpha=alpha, **given(body, "alpha"))
    return schemas.CriticalValuesResult(critical_values=values, lower_critical_values=lower, tail=tail)


@router.post("/p-values")
@quick_when(lambda body: _is_short(body) and not FAMILIES[body.distribution].slow)
def p_values(body: schemas.PValuesRequest, limits: CurrentLimits) -> schemas.PValuesResult:
    """Find many p-values of one distribution."""
    limits.check_batch(body)
    found = distributions.p_value(**given(body))
    return schemas.PValuesResult(
        p_values=found.p, log10_p=found.log10_p, tail=found.tail, p_is_bound=_bounds(found, body)
    )


def _bounds(found: distributions.PValue, request: schemas.PValueQuery | schemas.PValuesRequest) -> Any:
    return found.p_is_bound if FAMILIES[request.distribution].p_range else None


def _is_short(body: schemas.CriticalValuesRequest | schemas.PValuesRequest) -> bool:
    return all(len(value) <= _SHORT_BATCH for value in vars(body).values() if isinstance(value, np.ndarray))


def _is_quick_to_invert(request: schemas.CriticalValueQuery | schemas.CriticalValuesRequest, level: Numbers) -> bool:
    """At an extreme level or size, a critical value takes several quadratures, and some milliseconds."""
    least, most = _ends(level)
    sizes = [_ends(size) for name in _SIZES if (size := getattr(request, name)) is not None]
    is_ordinary = (
        least >= 1e-12 and most <= 0.99 and all(smallest >= 1 and largest <= 1e4 for smallest, largest in sizes)
    )
    return is_ordinary and math.prod(largest for _, largest in sizes) <= 1e5 and not FAMILIES[request.distribution].slow


def _ends(values: Numbers) -> tuple[float, float]:
    listed = values.tolist() if isinstance(values, np.ndarray) else [values]
    return min(listed, default=0), max(listed, default=0)
