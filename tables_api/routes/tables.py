"""The list of tables, and each table as JSON or as text."""

from typing import Annotated

from fastapi import Path, Query
from fastapi.responses import PlainTextResponse

from statbook_kit.errors import InputError
from statbook_kit.http.limits import Limits
from statbook_kit.http.operation import CurrentLimits, operations
from statbook_kit.http.problems import ProblemError
from tables_api.core.distributions import registry
from tables_api.core.tables import compute as tables
from tables_api.schemas import catalogue
from tables_api.schemas import tables as schemas
from tables_api.schemas.fields import given

router = operations("/v1/tables", "tables")

TableName = Annotated[registry.TableName, Path(description="The table's name, in any letter case.", examples=["t"])]


@router.get("")
async def list_tables() -> catalogue.TableList:
    """List the tables, the distributions and the tests of power.

    Each comes with its parameters, from which a client can build a form.
    """
    return catalogue.CATALOGUE


@router.get("/{name}")
def get_table(name: TableName, query: Annotated[schemas.TableQuery, Query()], limits: CurrentLimits) -> schemas.Table:
    """Get a table as it is printed, or for other values.

    Its cells are unrounded. Repeat a parameter for several rows or columns.
    """
    return schemas.Table(**vars(_table(name, query, limits)))


@router.get("/{name}/text", response_class=PlainTextResponse)
def get_table_text(
    name: TableName, query: Annotated[schemas.TableTextQuery, Query()], limits: CurrentLimits
) -> PlainTextResponse:
    """Get a table as text.

    Its cells are rounded, and set as plain text, CSV, Markdown, LaTeX or HTML.
    """
    return PlainTextResponse(_table(name, query, limits).text(query.format))


def _table(name: str, query: schemas.TableQuery, limits: Limits) -> tables.Table:
    try:
        name = registry.page_named(name).name
    except InputError as error:  # the name is part of the path, which no remedy's fields can change
        raise ProblemError(404, str(error), error.where, code=error.code) from None
    parameters = given(query, "digits", "format")
    cells = tables.count_cells(name, **parameters)
    limits.check(
        "max_table_cells", cells, "cells in the table", "Use /v1/critical-values or /v1/p-values for long lists."
    )
    return tables.table(name, digits=query.digits, **parameters)
