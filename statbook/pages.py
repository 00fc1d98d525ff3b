"""The web page and `/docs`. Their links are relative, so they work behind any path prefix."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

_HERE = Path(__file__).parent
_REVALIDATE = {"Cache-Control": "no-cache"}  # or an upgrade could leave a browser with stale scripts
_PAGE_HEADERS = _REVALIDATE | {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class _RevalidatedFiles(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(_REVALIDATE)
        return response


async def page() -> FileResponse:
    return FileResponse(_HERE / "static" / "index.html", headers=_PAGE_HEADERS)


async def docs() -> FileResponse:
    return FileResponse(_HERE / "docs.html", headers=_REVALIDATE)


def add_pages(app: FastAPI) -> None:
    app.add_api_route("/", page, include_in_schema=False)
    app.add_api_route("/docs", docs, include_in_schema=False)
    app.mount("/static", _RevalidatedFiles(directory=_HERE / "static"), name="static")
    app.mount("/swagger-ui", _RevalidatedFiles(directory=str(files("fastapi_offline") / "static")), name="swagger_ui")
