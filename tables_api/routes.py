"""The operations on tables and look-ups."""

import math
from typing import Annotated, Any

import numpy as np
from fastapi import Path, Query
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from statbook_kit.errors import quote
from statbook_kit.http.limits import Limits
from statbook_kit.http.operation import CurrentLimits, operations, quick_when
from statbook_kit.http.problems import ProblemError
from tables_api import catalogue, schemas
from tables_api.core import distributions, tables
from tables_api.core.distributions import registry
from tables_api.testing import routes as testing

lookups = operations("/v1", "lookups")
book = operations("/v1/tables", "tables")
ROUTERS = (lookups, book, testing.router)


TableName = Annotated[registry.TableName, Path(description="The table.", examples=["t"])]


def _is_quick(query: schemas.CriticalValueQuery | schemas.PValueQuery) -> bool:
    return not registry.FAMILIES[query.distribution].slow


def _is_quick_table(name: str, query: schemas.TableQuery) -> bool:
    return name in ("t", "chi2", "f") and not _given(query, "digits")


@lookups.get("/critical-value")
@quick_when(_is_quick)
def critical_value(query: Annotated[schemas.CriticalValueQuery, Query()]) -> schemas.CriticalValue:
    """The value beyond which a test rejects."""
    value, lower, tail = distributions.critical_value(**_given(query))
    return schemas.CriticalValue(critical_value=value, lower_critical_value=lower, tail=tail)


@lookups.get("/p-value")
@quick_when(_is_quick)
def p_value(query: Annotated[schemas.PValueQuery, Query()]) -> schemas.PValue:
    """The p-value of one statistic."""
    found = distributions.p_value(statistics=query.statistic, **_given(query, "statistic"))
    log10_p = found.log10_p if found.log10_p > -math.inf else None
    return schemas.PValue(p_value=found.p, log10_p=log10_p, tail=found.tail, p_is_bound=_bounds(found, query))


@lookups.post("/critical-values")
def critical_values(body: schemas.CriticalValuesRequest, limits: CurrentLimits) -> schemas.CriticalValuesResult:
    """Many critical values of one distribution."""
    limits.check_batch(body)
    alpha = np.array([0.05]) if body.alpha is None else body.alpha
    values, lower, tail = distributions.critical_value(alpha=alpha, **_given(body, "alpha"))
    return schemas.CriticalValuesResult(critical_values=values, lower_critical_values=lower, tail=tail)


@lookups.post("/p-values")
def p_values(body: schemas.PValuesRequest, limits: CurrentLimits) -> schemas.PValuesResult:
    """Many p-values of one distribution."""
    limits.check_batch(body)
    found = distributions.p_value(**_given(body))
    return schemas.PValuesResult(
        p_values=found.p, log10_p=found.log10_p, tail=found.tail, p_is_bound=_bounds(found, body)
    )


@book.get("")
async def list_tables() -> catalogue.TableList:
    """The tables and the distributions, each with its parameters."""
    return catalogue.CATALOGUE


@book.get("/{name}")
@quick_when(_is_quick_table)
def get_table(name: TableName, query: Annotated[schemas.TableQuery, Query()], limits: CurrentLimits) -> schemas.Table:
    """The book's table or the same table for other values. Repeat a parameter for several rows or columns."""
    return schemas.Table(**vars(_table(name, query, limits)))


@book.get("/{name}/text", response_class=PlainTextResponse)
def get_table_text(
    name: TableName, query: Annotated[schemas.TableTextQuery, Query()], limits: CurrentLimits
) -> PlainTextResponse:
    """A table rounded and set as text, in any of five formats."""
    return PlainTextResponse(_table(name, query, limits).text(query.format))


def _given(request: BaseModel, *left_out: str) -> dict[str, Any]:
    return {name: value for name, value in vars(request).items() if value is not None and name not in left_out}


def _bounds(found: distributions.PValue, request: schemas.PValueQuery | schemas.PValuesRequest) -> Any:
    return found.p_is_bound if registry.FAMILIES[request.distribution].p_range else None


def _table(name: str, query: schemas.TableQuery, limits: Limits) -> tables.Table:
    if name not in registry.PAGES:
        raise ProblemError(404, f"There is no table {quote(name)}. Choose {', '.join(registry.PAGES)}.", ("name",))
    parameters = _given(query, "digits", "format")
    cells = math.prod(map(np.size, tables.choose_parameters(name, **parameters).values()))
    limits.check("max_table_cells", cells, "cells in the table", "Use /v1/critical-values for long lists.")
    return tables.table(name, digits=query.digits, **parameters)
