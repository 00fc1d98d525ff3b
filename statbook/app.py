"""The app factory."""

import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException

from api_kit.openapi import polish
from api_kit.operation import operations
from api_kit.pool import ComputePool
from api_kit.problems import ProblemError
from api_kit.schemas import Schema
from regression_api import routes as regression
from statbook.observe import Observer, metrics_text
from statbook.settings import Settings
from tables_api import routes as tables
from testing_api import routes as testing

_STATIC = Path(__file__).with_name("static")
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_TAGS = {
    "tables": "The tables at the back of the book, for its rows and columns or any others.",
    "lookups": "Critical values and p-values of the normal, t, χ² and F distributions.",
    "testing": "Multiple testing: thresholds before the data, adjusted p-values after it.",
    "regression": "Least squares, ridge, lasso, PCR and PLS, with diagnosis and prediction.",
    "service": "For operators.",
}

service = operations("", "service")


class Health(Schema):
    """The service is up."""

    status: str
    """Always `ok`."""


@service.get("/healthz")
async def health() -> Health:
    """Answers while the process lives."""
    return Health(status="ok")


@service.get("/readyz")
def ready() -> Health:
    """Answers from a compute thread, so it is a 503 while no small request could be served."""
    return Health(status="ok")


@service.get("/metrics", response_class=PlainTextResponse)
async def metrics() -> Response:
    """Request counts and durations in Prometheus' text format."""
    return Response(metrics_text(), media_type=CONTENT_TYPE_LATEST)


async def page() -> FileResponse:
    return FileResponse(_STATIC / "index.html", headers=_PAGE_HEADERS)


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings()
    # Libraries' warnings may quote a user's data into the log. What they warn of is checked in the results.
    warnings.filterwarnings("ignore", module=r"sklearn|matplotlib|numpy|scipy|regression_api")
    routers = (tables.lookups, tables.book, testing.router, *regression.ROUTERS, service)
    app = FastAPIOffline(
        title="statbook",
        version=version("statbook"),
        summary="Statistical tables, multiple-testing thresholds, and regression with many predictors.",
        openapi_tags=[{"name": name, "description": text} for name, text in _TAGS.items()],
        routes=[route for router in routers for route in router.routes],
        exception_handlers={HTTPException: _routing_problem},
        separate_input_output_schemas=False,
        redirect_slashes=False,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.add_api_route("/", page, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=_STATIC), name="static")
    app.state.limits = settings
    app.state.pool = ComputePool(settings)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["X-Request-ID"],
            expose_headers=["X-Request-ID", "Retry-After"],
        )
    app.add_middleware(Observer, access_log=settings.access_log)
    _polish_openapi(app)
    return app


def _polish_openapi(app: FastAPI) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        return app.openapi_schema or polish(generate())

    app.openapi = openapi  # type: ignore[method-assign]


async def _routing_problem(request: Request, error: HTTPException) -> Response:
    details = {
        404: "There is nothing at this path. /docs lists the operations.",
        405: f"This path does not take that method. Use {(error.headers or {}).get('Allow')}.",
    }
    problem = ProblemError(error.status_code, details.get(error.status_code, error.detail))
    return problem.response(in_body=False, headers=error.headers)
