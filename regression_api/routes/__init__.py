"""The regression operations."""

from regression_api.routes import columns, curves, diagnostics, fits, predict

ROUTERS = (fits.router, predict.router, diagnostics.router, columns.router, curves.router)
