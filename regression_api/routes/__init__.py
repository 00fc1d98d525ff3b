"""The regression operations."""

from regression_api.routes import columns, curves, diagnostics, fits

ROUTERS = (fits.router, diagnostics.router, columns.router, curves.router)
