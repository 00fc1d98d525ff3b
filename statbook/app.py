"""The app factory."""

import difflib
import warnings
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from regression_api import routes as regression
from statbook.observe import Observer
from statbook.pages import add_pages
from statbook.settings import Settings
from statbook_kit.errors import QUOTE_LENGTH
from statbook_kit.http.openapi import polish
from statbook_kit.http.operation import Operation, add_operations, operations
from statbook_kit.http.pool.pool import Pool
from statbook_kit.http.problems import ProblemError
from statbook_kit.http.schemas import Schema
from tables_api import routes as tables

_TAGS = {
    "tables": "The tables at the back of the book, for its rows and columns or any others.",
    "lookups": "Critical values and p-values, one at a time or in batches.",
    "planning": "Power and sample size before an experiment, and the hurdles for looking at it early.",
    "testing": "Multiple testing: thresholds before the data, adjusted p-values after it.",
    "regression": "Least squares, ridge, lasso, PCR and PLS, with diagnosis and prediction.",
    "service": "For operators.",
}

service = operations("", "service")


class Health(Schema):
    """The service is up."""

    status: str
    """The status is always `ok`."""


@service.get("/healthz")
async def health() -> Health:
    """Check that the HTTP process is alive.

    Use it to decide when to restart the service.
    """
    return Health(status="ok")


async def _refuse_if_stopping(request: Request) -> None:
    if request.app.state.is_stopping():
        raise HTTPException(503, "The service is shutting down.")


@service.get("/readyz", dependencies=[Depends(_refuse_if_stopping)])
def ready() -> Health:
    """Check that a worker can compute.

    The answer is a 503 while no small request could be served, and once the service is shutting down.
    """
    return Health(status="ok")


@service.get("/metrics", response_class=PlainTextResponse)
async def metrics() -> Response:
    """Get the counts and durations of requests.

    They are in Prometheus' text format.
    """
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


def describe_api(**options: Any) -> FastAPI:
    """Make an app with the operations and their document, but no workers. `options` go to FastAPI."""
    app = FastAPI(
        title="statbook",
        version=version("statbook"),
        summary="Statistical tables, multiple-testing thresholds, and regression with many predictors.",
        description="Errors are problem details with a `code`. Their `remedies` are the fields that would mend them.",
        servers=[{"url": "/"}],
        openapi_tags=[{"name": name, "description": text} for name, text in _TAGS.items()],
        exception_handlers={HTTPException: _routing_problem},
        separate_input_output_schemas=False,
        redirect_slashes=False,
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # its records would hold queries
        **options,
    )
    for router in (*tables.ROUTERS, *regression.ROUTERS, service):
        add_operations(app, router)
    _polish_openapi(app)
    return app


def create_app(settings: Settings, pool: Pool) -> FastAPI:
    # Libraries' warnings may quote a user's data into the log. What they warn of is checked in the results.
    warnings.filterwarnings("ignore", module=r"sklearn|matplotlib|numpy|scipy|regression_api")
    app = describe_api(lifespan=lambda _: pool.running())
    add_pages(app)
    app.state.limits = settings
    app.state.pool = pool
    app.state.is_stopping = lambda: False
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["X-Request-ID", "Retry-After", "Statbook-Version", "ETag"],
        )
    app.add_middleware(Observer, access_log=settings.access_log)
    return app


def _polish_openapi(app: FastAPI) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        return app.openapi_schema or polish(generate())

    app.openapi = openapi  # type: ignore[method-assign]


async def _routing_problem(request: Request, error: HTTPException) -> Response:
    detail = str(error.detail)
    if error.status_code == 404:
        detail = f"There is nothing at this path. {_nearest_path(request)}/docs lists the operations."
    elif error.status_code == 405:
        detail = f"This path does not take that method. Use {(error.headers or {}).get('Allow', 'GET')}."
    return ProblemError(error.status_code, detail).response(in_body=False, headers=error.headers)


def _nearest_path(request: Request) -> str:
    """Suggest the operation whose name is most like the last part of the path, if one is much like it."""
    paths = {route.path.rpartition("/")[2]: route.path for route in request.app.routes if isinstance(route, Operation)}
    name = request.scope["path"].rstrip("/").rpartition("/")[2][:QUOTE_LENGTH].lower()
    return "".join(f"Did you mean {paths[close]}? " for close in difflib.get_close_matches(name, paths, 1, 0.75))
