"""A request id, the version, metrics and one log line for each request. None of them holds a user's data."""

import asyncio
import itertools
import re
import secrets
import sys
import time
from functools import cache
from importlib.metadata import version

import orjson
from prometheus_client import Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from statbook_kit.http.problems import Fault, ProblemError

_SECONDS = Histogram(
    "statbook_request_duration_seconds",
    "Time from a request's headers to the end of its response.",
    ["operation", "status"],
    buckets=(0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60),
)
VERSION_HEADER = (b"statbook-version", version("statbook").encode())
_REQUEST_ID = re.compile(rb"[\w.-]{1,64}")


class Observer:
    """ASGI middleware that records each request, and turns a fault of ours into a problem response."""

    def __init__(self, app: ASGIApp, access_log: bool) -> None:
        self._app = app
        self._access_log = access_log
        self._log = sys.stdout.buffer
        self._ids = map((secrets.token_hex(6).encode() + b"-%x").__mod__, itertools.count())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), 0
        request_id = dict(scope["headers"]).get(b"x-request-id")
        if not (request_id and _REQUEST_ID.fullmatch(request_id)):
            request_id = next(self._ids)

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id), VERSION_HEADER]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except asyncio.CancelledError:  # the service is stopping, and has waited for this request long enough
            if not status:
                problem = ProblemError(503, "The service stopped before this request was done. Send it again.")
                await problem.response(in_body=False)(scope, receive, send_with_id)
            raise
        except Exception as error:
            fault = Fault.of(error)
            self._write("error", "fault", request_id, error=fault.kind, traceback=fault.traceback)
            if not status:
                problem = ProblemError(500, f"{fault.detail} The service's log has it under {request_id.decode()}.")
                await problem.response(in_body=False)(scope, receive, send_with_id)
        seconds = time.perf_counter() - started
        operation = getattr(scope.get("route"), "name", None) or "other"
        _timer(operation, status).observe(seconds)
        if self._access_log:
            self._write("info", "request", request_id, operation=operation, status=status, seconds=round(seconds, 6))

    def _write(self, level: str, event: str, request_id: bytes, **fields: object) -> None:
        line = {"timestamp": time.time(), "level": level, "event": event, "request_id": request_id.decode(), **fields}
        self._log.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
        self._log.flush()


@cache
def _timer(operation: str, status: int) -> Histogram:
    return _SECONDS.labels(operation, status)
