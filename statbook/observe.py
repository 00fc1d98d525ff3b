"""A request id, metrics and one log line for each request. None of them holds a user's data."""

import itertools
import os
import re
import secrets
import sys
import time
import traceback
from functools import cache

import orjson
import structlog
from prometheus_client import REGISTRY, CollectorRegistry, Histogram, generate_latest, multiprocess
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api_kit.problems import ProblemError

_SECONDS = Histogram(
    "statbook_request_duration_seconds",
    "Time from a request's headers to the end of its response.",
    ["operation", "status"],
    buckets=(0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60),
)
_REQUEST_ID = re.compile(rb"[\w.-]{1,64}")


def metrics_text() -> bytes:
    """With several workers, the sum over all of them."""
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)


class Observer:
    """ASGI middleware. It also turns a fault of ours into a problem response."""

    def __init__(self, app: ASGIApp, access_log: bool) -> None:
        self._app = app
        self._access_log = access_log
        self._log = structlog.BytesLogger(sys.stdout.buffer)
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
                message["headers"] = [*message["headers"], (b"x-request-id", request_id)]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except Exception as error:
            frames = traceback.format_tb(error.__traceback__)  # without the message, which may quote data
            self._write("error", "fault", request_id, error=type(error).__name__, traceback=frames)
            if not status:
                fault = ProblemError(500, f"A fault in statbook. Its log has the cause under {request_id.decode()}.")
                await fault.response(in_body=False)(scope, receive, send_with_id)
        seconds = time.perf_counter() - started
        operation = getattr(scope.get("route"), "name", None) or "other"
        _timer(operation, status).observe(seconds)
        if self._access_log:
            self._write("info", "request", request_id, operation=operation, status=status, seconds=round(seconds, 6))

    def _write(self, level: str, event: str, request_id: bytes, **fields: object) -> None:
        line = {"timestamp": time.time(), "level": level, "event": event, "request_id": request_id.decode(), **fields}
        self._log.msg(orjson.dumps(line))


@cache
def _timer(operation: str, status: int) -> Histogram:
    return _SECONDS.labels(operation, status)
