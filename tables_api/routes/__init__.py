"""The operations on distributions, tables, planning and multiple testing."""

from tables_api.routes import distributions, multiple_testing, planning, tables

ROUTERS = (distributions.router, tables.router, planning.router, multiple_testing.router)
