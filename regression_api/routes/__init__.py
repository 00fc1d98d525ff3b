"""The regression operations."""

from importlib import import_module

from fastapi import APIRouter

from regression_api.core.methods import METHODS
from regression_api.routes import columns, compare, curves, diagnostics, predict

_FITS: list[APIRouter] = [import_module(f"regression_api.routes.fits.{name}").router for name in METHODS]

ROUTERS = (*_FITS, compare.router, predict.router, diagnostics.router, columns.router, curves.router)
