"""The operations on tables and look-ups."""

import math
from typing import Annotated

import numpy as np
from fastapi import Path, Query
from fastapi.responses import PlainTextResponse

from api_kit.limits import Limits
from api_kit.operation import CurrentLimits, operations
from api_kit.problems import ProblemError
from core_kit.errors import quote
from tables_api import schemas
from tables_api.core import distributions, tables
from tables_api.render import render

lookups = operations("/v1", "lookups")
book = operations("/v1/tables", "tables")


TableName = Annotated[tables.TableName, Path(description="The table.", examples=["t"])]


@lookups.get("/critical-value")
async def critical_value(query: Annotated[schemas.CriticalValueQuery, Query()]) -> schemas.CriticalValue:
    """The value beyond which a test rejects."""
    value, lower, tail = distributions.critical_value(**vars(query))
    return schemas.CriticalValue(critical_value=value, lower_critical_value=lower, tail=tail)


@lookups.get("/p-value")
async def p_value(query: Annotated[schemas.PValueQuery, Query()]) -> schemas.PValue:
    """The p-value of one statistic."""
    p, log10_p, tail = distributions.p_value(
        query.distribution, query.statistic, query.tail, df=query.df, df1=query.df1, df2=query.df2
    )
    return schemas.PValue(p_value=p, log10_p=log10_p if log10_p > -math.inf else None, tail=tail)


@lookups.post("/critical-values")
def critical_values(body: schemas.CriticalValuesRequest, limits: CurrentLimits) -> schemas.CriticalValuesResult:
    """Many critical values of one distribution."""
    limits.check_batch(body)
    alpha = np.array([0.05]) if body.alpha is None else body.alpha
    values, lower, tail = distributions.critical_value(
        body.distribution, alpha, body.tail, df=body.df, df1=body.df1, df2=body.df2
    )
    return schemas.CriticalValuesResult(critical_values=values, lower_critical_values=lower, tail=tail)


@lookups.post("/p-values")
def p_values(body: schemas.PValuesRequest, limits: CurrentLimits) -> schemas.PValuesResult:
    """Many p-values of one distribution."""
    limits.check_batch(body)
    p, log10_p, tail = distributions.p_value(**vars(body))
    return schemas.PValuesResult(p_values=p, log10_p=log10_p, tail=tail)


@book.get("")
async def list_tables() -> schemas.TableList:
    """The names and titles of the tables."""
    return schemas.TableList(tables=[schemas.TableEntry(name=n, title=page.title) for n, page in tables.PAGES.items()])


@book.get("/{name}")
def get_table(name: TableName, query: Annotated[schemas.TableQuery, Query()], limits: CurrentLimits) -> schemas.Table:
    """The book's table or, with parameters, the same table for other degrees of freedom and levels."""
    return schemas.Table(**vars(_table(name, query, limits)))


@book.get("/{name}/text", response_class=PlainTextResponse)
def get_table_text(
    name: TableName, query: Annotated[schemas.TableTextQuery, Query()], limits: CurrentLimits
) -> PlainTextResponse:
    """A table rounded and set as text, in any of five formats."""
    return PlainTextResponse(render(_table(name, query, limits), query.format))


def _table(name: tables.TableName, query: schemas.TableQuery, limits: Limits) -> tables.Table:
    if name not in tables.PAGES:
        raise ProblemError(404, f"There is no table {quote(name)}. Choose {', '.join(tables.PAGES)}.", ("name",))
    axes = {"df": query.df, "df1": query.df1, "df2": query.df2, "alpha": query.alpha}
    cells = math.prod(map(len, tables.choose_axes(name, **axes).values()))
    limits.check("max_table_cells", cells, "cells in the table", "Use /v1/critical-values for long lists.")
    return tables.table(name, digits=query.digits, **axes)
