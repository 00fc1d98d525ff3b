"""The operations on distributions, tables and multiple testing."""

from tables_api.routes import distributions, multiple_testing, tables

ROUTERS = (distributions.router, tables.router, multiple_testing.router)
