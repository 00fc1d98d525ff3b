"""uvicorn's HTTP connection, with what we need beyond it."""

import asyncio
from typing import Any

import httptools
from uvicorn.protocols.http.flow_control import HIGH_WATER_LIMIT
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from statbook.observe import VERSION_HEADER
from statbook_kit.http.problems import ProblemError


class Connection(HttpToolsProtocol):
    """Drops a client that stops reading, refuses malformed HTTP as a problem, and ignores an offer to upgrade.

    Java's HttpClient and `curl --http2` offer h2c. httptools stops at the end of such a request's headers, so we
    parse them again without the offer, and carry on in HTTP/1.1.
    """

    stall_seconds: float
    _stall: asyncio.TimerHandle | None = None

    def pause_writing(self) -> None:
        super().pause_writing()
        self._stall = self.loop.call_later(self.stall_seconds, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._stall:
            self._stall.cancel()

    def on_body(self, body: bytes) -> None:
        if len(body) > HIGH_WATER_LIMIT and not self.cycle.body:
            self.cycle.body = b""  # type: ignore[assignment]  # a bytearray would copy it twice on its way to us
        super().on_body(body)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        try:
            while data:
                data = self._parse(data)
        except httptools.HttpParserError:
            self._refuse_malformed_http()

    def _refuse_malformed_http(self) -> None:
        detail = "The request is not valid HTTP/1.1. Check that its URL is percent-encoded, and starts with http://."
        response = ProblemError(400, detail).response(in_body=False)
        headers = [*self.server_state.default_headers, *response.raw_headers, VERSION_HEADER, (b"connection", b"close")]
        self.transport.write(_head(b"HTTP/1.1 400 Bad Request", headers) + response.body)
        self.transport.close()

    def _parse(self, data: bytes) -> bytes:
        """Parse up to an offer to upgrade, and return what is still to be parsed."""
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            if self.scope["method"] == "CONNECT":
                raise httptools.HttpParserError from None
            head = self._head_without_upgrade()
            self.parser = httptools.HttpRequestParser(self)
            return head + data[upgrade.args[0] :]
        return b""

    def _head_without_upgrade(self) -> bytes:
        request = b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
        return _head(request, [(name, value) for name, value in self.headers if name != b"upgrade"])

    def _should_upgrade(self) -> bool:
        """Keep uvicorn from starting anything for the request that makes the offer."""
        return True


def _head(first_line: bytes, headers: list[tuple[bytes, bytes]]) -> bytes:
    return b"\r\n".join([first_line, *map(b": ".join, headers), b"", b""])


def connection_class(stall_seconds: float) -> Any:
    return type("Connection", (Connection,), {"stall_seconds": stall_seconds})
