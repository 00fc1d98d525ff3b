"""The operations on tables, look-ups and multiple testing."""

import math
from itertools import compress
from typing import Annotated

import numpy as np
from fastapi import Path, Query
from fastapi.responses import PlainTextResponse

from api_kit.limits import Limits
from api_kit.operation import CurrentLimits, operations
from api_kit.problems import ProblemError
from tables_api import schemas
from tables_api.core import distributions, multiple_testing, tables
from tables_api.core.errors import InputError, quote, require
from tables_api.render import render

lookups = operations("/v1", "lookups")
book = operations("/v1/tables", "tables")
testing = operations("/v1/multiple-testing", "testing")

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
    _check_batch(body, limits)
    alpha = np.array([0.05]) if body.alpha is None else body.alpha
    values, lower, tail = distributions.critical_value(
        body.distribution, alpha, body.tail, df=body.df, df1=body.df1, df2=body.df2
    )
    return schemas.CriticalValuesResult(critical_values=values, lower_critical_values=lower, tail=tail)


@lookups.post("/p-values")
def p_values(body: schemas.PValuesRequest, limits: CurrentLimits) -> schemas.PValuesResult:
    """Many p-values of one distribution."""
    _check_batch(body, limits)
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


@testing.get("/thresholds")
def thresholds(query: Annotated[schemas.ThresholdsQuery, Query()], limits: CurrentLimits) -> schemas.Thresholds:
    """Before any data: what the 1st, 2nd, … smallest p-value has to reach."""
    ranks = query.ranks or min(query.tests, 100)
    require(ranks <= query.tests, ranks, "ranks", f"there are only {query.tests} tests")
    limits.check("max_ranks", ranks, "ranks", "Ask for fewer.", "ranks")
    cutoffs = multiple_testing.thresholds(query.method, query.tests, np.arange(1, ranks + 1), query.alpha)
    hurdles = multiple_testing.hurdle(cutoffs, query.tail, query.df)
    return schemas.Thresholds(p_thresholds=cutoffs, critical_values=hurdles)


@testing.post("/adjust")
def adjust(body: schemas.AdjustRequest, limits: CurrentLimits) -> schemas.Adjustment:
    """After the data: adjusted p-values, what is rejected, and the hurdle that this implies."""
    _check_batch(body, limits)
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


def _check_batch(body: object, limits: Limits) -> None:
    for field, values in vars(body).items():
        if isinstance(values, np.ndarray):
            require(len(values) > 0, "empty", field, "it needs at least one number")
            limits.check("max_batch", len(values), "values", "Send them in several requests.", field)


def _table(name: tables.TableName, query: schemas.TableQuery, limits: Limits) -> tables.Table:
    if name not in tables.PAGES:
        raise ProblemError(404, f"There is no table {quote(name)}. Choose {', '.join(tables.PAGES)}.", ("name",))
    axes = {"df": query.df, "df1": query.df1, "df2": query.df2, "alpha": query.alpha}
    cells = math.prod(map(len, tables.choose_axes(name, **axes).values()))
    limits.check("max_table_cells", cells, "cells in the table", "Use /v1/critical-values for long lists.")
    return tables.table(name, digits=query.digits, **axes)
