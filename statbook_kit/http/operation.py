"""The route class of every operation.

An endpoint declares `query` or `body` (a schema), and optionally `limits` and path parameters. FastAPI documents it
from that signature; this class serves it. An `async def` runs on the event loop, a plain `def` in a worker process.
The `dependencies` of a route, its router or the app run first, in the HTTP process, before the body is read.
"""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from typing import Annotated, Any, TypeVar, get_type_hints

from fastapi import APIRouter, Depends, FastAPI
from fastapi.routing import APIRoute, _effective_route_context_var
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from statbook_kit.errors import InputError
from statbook_kit.http.body import Body
from statbook_kit.http.job import Job, written
from statbook_kit.http.limits import PIECE_BYTES, Limits
from statbook_kit.http.media import check_media_type
from statbook_kit.http.problems import ParameterError, ProblemError, as_problem
from statbook_kit.http.query_reader import read_query
from statbook_kit.http.schemas import QuerySchema

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

_NO_BYTES = memoryview(b"")


def _limits_of(request: Request) -> Limits:
    return request.app.state.limits


CurrentLimits = Annotated[Limits, Depends(_limits_of)]


def operations(prefix: str, tag: str) -> APIRouter:
    """A router whose operation ids are its functions' names."""
    return APIRouter(prefix=prefix, tags=[tag], route_class=Operation, generate_unique_id_function=lambda r: r.name)


def add_operations(app: FastAPI, router: APIRouter) -> None:
    """As `app.include_router(router)`, but quicker to route to if the app has no dependencies to add."""
    if app.router.dependencies:
        app.include_router(router)
    else:
        app.router.routes.extend(router.routes)


def quick_when(is_quick: Callable[..., bool]) -> Callable[[Endpoint], Endpoint]:
    """Run a plain `def` on the event loop when its arguments pass `is_quick`. It must then take under a millisecond."""

    def mark(endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["is_quick"] = is_quick
        return endpoint

    return mark


class Operation(APIRoute):
    """The app's state holds `limits` and `pool`."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, endpoint, **options)
        parameters = get_type_hints(endpoint)
        self._query_schema, self._body_schema = parameters.get("query"), parameters.get("body")
        self._takes_limits = "limits" in parameters
        self._on_loop = inspect.iscoroutinefunction(endpoint)
        self._is_quick = getattr(endpoint, "is_quick", None)
        served = {"query", "limits", *self.param_convertors, *([] if self._on_loop else ["body"])}
        if unserved := sorted(inspect.signature(endpoint).parameters.keys() - served):
            raise TypeError(f"{self.name} can't be given {unserved[0]}. See {__name__} for what an endpoint may take.")
        if not self.dependencies:
            self.app = self._serve  # FastAPI's preparations for dependencies would add a tenth to a look-up

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        async def respond(request: Request) -> Response:
            return _Deferred(self._serve)

        route = _effective_route_context_var.get() or self  # as included, with its routers' dependencies too
        if not route.dependencies:
            return respond
        overrides = route.dependency_overrides_provider
        guarded = APIRoute(
            route.path, respond, dependencies=route.dependencies, dependency_overrides_provider=overrides
        )
        return guarded.get_route_handler()

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        limits, pool = scope["app"].state.limits, scope["app"].state.pool
        body = self._body(scope, receive, limits)
        try:
            job = self._job(scope)
            if self._on_loop:
                await _send(written(await job.call(_NO_BYTES, limits)), body, send)
            elif self._is_quick and self._is_quick(**job.arguments):
                await _send(job.answer(_NO_BYTES, limits), body, send)
            else:
                await body.read_start()
                async with pool.answer(job, body) as response:
                    await _send(response, body, send)
        except (ProblemError, InputError) as error:
            await _send(as_problem(error).response(in_body=self._body_schema is not None), body, send)

    def _body(self, scope: Scope, receive: Receive, limits: Limits) -> Body:
        if not self._body_schema:
            return Body(receive, limits, declared=0, complete=True)
        length = Headers(scope=scope).get("content-length", "")
        return Body(receive, limits, declared=int(length) if length.isdecimal() else None)

    def _job(self, scope: Scope) -> Job:
        arguments = dict(scope["path_params"])
        if self._query_schema:
            arguments["query"] = read_query(scope["query_string"], self._query_schema)
        elif scope["query_string"]:
            try:
                read_query(scope["query_string"], QuerySchema)
            except ProblemError as error:
                raise ParameterError(422, str(error), error.mistakes[0][0]) from None
        if not self._body_schema:
            return Job(self.endpoint, arguments, self._takes_limits)
        headers = Headers(scope=scope)
        check_media_type(headers, self._body_schema)
        return Job(self.endpoint, arguments, self._takes_limits, self._body_schema, headers["content-type"])


class _Deferred(Response):
    """Does its work when it is sent, so that the pool can count an answer's memory until the client has it all."""

    def __init__(self, serve: ASGIApp) -> None:
        self._serve = serve
        self.background = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._serve(scope, receive, send)
        if self.background:
            await self.background()


async def _send(response: Response, body: Body, send: Send) -> None:
    """In pieces, which the client must take one by one, and between which other requests are served."""
    await send({"type": "http.response.start", "status": response.status_code, "headers": response.raw_headers})
    rest = memoryview(response.body)
    while len(rest) > PIECE_BYTES:
        await send({"type": "http.response.body", "body": rest[:PIECE_BYTES], "more_body": True})
        rest = rest[PIECE_BYTES:]
        await asyncio.sleep(0)
    await send({"type": "http.response.body", "body": bytes(rest), "more_body": not body.complete})
    if not body.complete:
        await body.discard_rest()
        await send({"type": "http.response.body"})
