"""The route class of every operation.

An endpoint declares `query` or `body` (a schema), and optionally `limits` and path parameters. FastAPI documents it
from that signature, and this class serves it. An `async def` runs on the event loop, a plain `def` in a worker process.
The `dependencies` of a route, its router or the app run first, in the HTTP process, before the body is read.
"""

import asyncio
import inspect
import re
import zlib
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Annotated, Any, NoReturn, TypeVar, get_type_hints

from fastapi import APIRouter, Depends, FastAPI
from fastapi.routing import APIRoute
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from statbook_kit.errors import InputError
from statbook_kit.http.body import Body
from statbook_kit.http.job import Answer, Handler, Job
from statbook_kit.http.limits import PIECE_BYTES, Limits
from statbook_kit.http.media import checked_content_type
from statbook_kit.http.problems import ParameterError, ProblemError
from statbook_kit.http.query_reader import read_query
from statbook_kit.http.schemas import QuerySchema

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

_NO_BYTES = memoryview(b"")


def _limits_of(request: Request) -> Limits:
    return request.app.state.limits


CurrentLimits = Annotated[Limits, Depends(_limits_of)]


def operations(prefix: str, tag: str) -> APIRouter:
    """Make a router of operations, to be given to `add_operations`. Their ids are their functions' names."""
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=Operation,
        generate_unique_id_function=lambda route: route.name,
        lifespan=_refuse_inclusion,  # only include_router passes a router's lifespan on to the app
    )


def add_operations(app: FastAPI, router: APIRouter) -> None:
    """Add a router's operations to the app, with the app's dependencies before their own."""
    for route in router.routes:
        assert isinstance(route, Operation)
        app.router.routes.append(route.within(app) if app.router.dependencies or route.dependencies else route)


def _refuse_inclusion(*_: object) -> NoReturn:
    """FastAPI has no public way to tell a route class which dependencies `include_router` has added."""
    raise TypeError("Add operations with add_operations. With include_router, their dependencies would be skipped.")


def on_the_loop_when(is_quick: Callable[[Any], bool]) -> Callable[[Endpoint], Endpoint]:
    """Run a plain `def` on the event loop when its query passes `is_quick`, which spares it the trip to a worker.

    Nothing can stop it there, so this is only for single look-ups.
    """

    def mark(endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["is_quick"] = is_quick
        return endpoint

    return mark


class Operation(APIRoute):
    """A route that reads its own query and body. It finds `limits` and the `pool` of workers in the app's state."""

    _is_built = False

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, endpoint, **options)
        self._options, self._is_built = options, True
        parameters = get_type_hints(endpoint)
        self._handler = Handler(endpoint, "limits" in parameters, parameters.get("body"))
        self._query_schema = parameters.get("query")
        self._on_loop = inspect.iscoroutinefunction(endpoint)
        self._is_quick = getattr(endpoint, "is_quick", None)
        self._may_be_cached = self.methods == {"GET"} and path.startswith("/v1/")
        folder, _, name = path.rpartition("/")
        if folder and not self.param_convertors:  # the last part is a name, such as a method's, in any letter case
            self.path_regex = re.compile(rf"^{re.escape(folder)}/(?i:{re.escape(name)})\Z")
        served = {"query", "limits", *self.param_convertors, *([] if self._on_loop else ["body"])}
        if unserved := sorted(inspect.signature(endpoint).parameters.keys() - served):
            raise TypeError(f"{self.name} can't be given {unserved[0]}. See {__name__} for what an endpoint may take.")
        if not self.dependencies:
            self.app = self._serve  # FastAPI's preparations for dependencies would add a tenth to a look-up

    def within(self, app: FastAPI) -> "Operation":
        """Return the same operation, with the app's dependencies and its `dependency_overrides`."""
        guards = {"dependencies": [*app.router.dependencies, *self.dependencies], "dependency_overrides_provider": app}
        return Operation(self.path, self.endpoint, **self._options | guards)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        async def respond(request: Request) -> Response:
            return _Deferred(self._serve)

        if self._is_built:  # FastAPI asks again only for a route that was included by way of some other router
            _refuse_inclusion()
        if not self.dependencies:
            return respond
        overrides = self.dependency_overrides_provider
        guarded = APIRoute(self.path, respond, dependencies=self.dependencies, dependency_overrides_provider=overrides)
        return guarded.get_route_handler()

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        state = scope["app"].state
        limits = state.limits
        body = Body(receive, limits, complete=not self._handler.body_schema)
        try:
            job = Job(self._handler, self._arguments(scope), self._content_type(scope, body))
            tag = _entity_tag(scope) if self._may_be_cached else None
            deliver = partial(_send, send, body, tag=tag)
            if tag and tag in dict(scope["headers"]).get(b"if-none-match", b""):
                await deliver(Answer(304, [], b""))
            elif self._on_loop:
                await deliver(Answer.of(await job.call(_NO_BYTES, limits)))
            elif self._is_quick and self._is_quick(job.arguments["query"]):
                await deliver(job.answer(_NO_BYTES, limits))
            else:
                await state.pool.serve(job, body, deliver)
        except (ProblemError, InputError) as error:
            await _send(send, body, self._handler.refusal(error))

    def _arguments(self, scope: Scope) -> dict[str, Any]:
        arguments = dict(scope["path_params"])
        if self._query_schema:
            arguments["query"] = read_query(scope["query_string"], self._query_schema)
        elif scope["query_string"]:
            try:
                read_query(scope["query_string"], QuerySchema)
            except ProblemError as error:
                raise ParameterError(422, str(error), error.mistakes[0][0]) from None
        return arguments

    def _content_type(self, scope: Scope, body: Body) -> str:
        """Return the body's type, having refused a body whose headers show that it can't be read."""
        if not (schema := self._handler.body_schema):
            return ""
        headers = dict(scope["headers"])
        content_type = checked_content_type(headers, schema)
        if (length := headers.get(b"content-length", b"")).isdigit():
            body.check_size(int(length))
        return content_type


class _Deferred(Response):
    """A response that does its work when it is sent, so that the pool can count its memory until the client has it."""

    def __init__(self, serve: ASGIApp) -> None:
        self._serve = serve
        self.background = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._serve(scope, receive, send)
        if self.background:
            await self.background()


def _entity_tag(scope: Scope) -> bytes:
    """An answer depends only on the version and the URL, so its tag is known without computing it."""
    return b'"%s-%x"' % (scope["app"].version.encode(), zlib.crc32(scope["path"].encode() + scope["query_string"]))


async def _send(send: Send, body: Body, answer: Answer, tag: bytes | None = None) -> None:
    """Send the answer in pieces, which the client must take one by one, and between which others are served."""
    caching = [(b"cache-control", b"max-age=3600"), (b"etag", tag)] if tag and answer.status < 400 else []
    await send({"type": "http.response.start", "status": answer.status, "headers": answer.headers + caching})
    rest = answer.content
    while len(rest) > PIECE_BYTES:
        rest = memoryview(rest)
        await send({"type": "http.response.body", "body": rest[:PIECE_BYTES], "more_body": True})
        rest = rest[PIECE_BYTES:]
        await asyncio.sleep(0)
    await send({"type": "http.response.body", "body": bytes(rest), "more_body": not body.complete})
    if not body.complete:
        await body.discard_rest()
        await send({"type": "http.response.body"})
