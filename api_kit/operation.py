"""The route class of every operation.

An endpoint declares `query` or `body` (a schema), and optionally `limits` and path parameters. FastAPI documents it
from that signature; this class serves it. An `async def` runs on the event loop, a plain `def` in the compute pool.
"""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, get_type_hints

from fastapi import APIRouter, Depends
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from api_kit.body import Body
from api_kit.limits import Limits
from api_kit.media import check_media_type, read_body
from api_kit.problems import ParameterError, ProblemError
from api_kit.query_reader import read_query
from api_kit.schemas import QuerySchema, to_json
from core_kit.errors import InputError

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


def _limits_of(request: Request) -> Limits:
    return request.app.state.limits


CurrentLimits = Annotated[Limits, Depends(_limits_of)]


def operations(prefix: str, tag: str) -> APIRouter:
    """A router whose operation ids are its functions' names."""
    return APIRouter(prefix=prefix, tags=[tag], route_class=Operation, generate_unique_id_function=lambda r: r.name)


def quick_when(is_quick: Callable[[Any], bool]) -> Callable[[Endpoint], Endpoint]:
    """Run a plain `def` on the event loop for the queries that pass `is_quick`. They must take under a millisecond."""

    def mark(endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["is_quick"] = is_quick
        return endpoint

    return mark


class Operation(APIRoute):
    """The app's state holds `limits` and `pool`."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, endpoint, **options)
        self._parameters = get_type_hints(endpoint)
        self._on_loop = inspect.iscoroutinefunction(endpoint)
        self._is_quick = getattr(endpoint, "is_quick", None)
        self.app = self._serve

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        state = scope["app"].state
        body = Body(Request(scope, receive), state.limits) if "body" in self._parameters else None
        try:
            arguments = self._url_arguments(scope, state.limits)
            if self._on_loop:
                response = _written(await self.endpoint(**arguments))
            elif self._is_quick and self._is_quick(arguments["query"]):
                response = self._compute(arguments, None, state.limits)
            else:
                if body:
                    check_media_type(body.headers, self._parameters["body"])
                    body.check_length()
                response = await state.pool.run(lambda: self._compute(arguments, body, state.limits), body)
        except ProblemError as error:
            response = error.response(in_body=bool(body))
        except InputError as error:
            response = ProblemError(422, str(error), error.where).response(in_body=bool(body))
        await send({"type": "http.response.start", "status": response.status_code, "headers": response.raw_headers})
        unread = body is not None and not body.complete
        await send({"type": "http.response.body", "body": response.body, "more_body": unread})
        if body and unread:
            await body.discard_rest(send)

    def _url_arguments(self, scope: Scope, limits: Limits) -> dict[str, Any]:
        arguments = dict(scope["path_params"])
        if "query" in self._parameters:
            arguments["query"] = read_query(scope["query_string"], self._parameters["query"])
        elif scope["query_string"]:
            try:
                read_query(scope["query_string"], QuerySchema)
            except ProblemError as error:
                raise ParameterError(422, str(error), error.mistakes[0][0]) from None
        if "limits" in self._parameters:
            arguments["limits"] = limits
        return arguments

    def _compute(self, arguments: dict[str, Any], body: Body | None, limits: Limits) -> Response:
        if body:
            arguments["body"] = read_body(body.take(), body.headers["content-type"], self._parameters["body"], limits)
        try:
            return _written(self.endpoint(**arguments))
        except ValidationError as error:
            if not (fields := [each["loc"][0] for each in error.errors() if each["type"] == "finite_number"]):
                raise
            remedy = "Change the data's units to bring them nearer to 1."
            raise ProblemError(422, f"The result's {fields[0]} is too large for a double. {remedy}") from None


def _written(result: BaseModel | Response) -> Response:
    return result if isinstance(result, Response) else Response(to_json(result), media_type="application/json")
