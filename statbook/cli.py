"""The `statbook` command."""

import argparse
import json
from importlib.metadata import version
from typing import Any

from pydantic import ValidationError


def main() -> None:
    parser = argparse.ArgumentParser(prog="statbook", description="Statistical tables and regression over HTTP.")
    parser.add_argument("--version", action="version", version=f"statbook {version('statbook')}")
    commands = parser.add_subparsers(dest="command", required=True)
    serve = commands.add_parser("serve", help="start the service", argument_default=argparse.SUPPRESS)
    serve.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    serve.add_argument("--port", type=int, help="default: 8000")
    serve.add_argument("--workers", type=int, help="processes kept ready to compute (default: one a core, up to 8)")
    commands.add_parser("openapi", help="print the OpenAPI document")
    options = vars(parser.parse_args())
    try:
        if options.pop("command") == "serve":
            _serve(**options)
        else:
            _print_openapi()
    except ValidationError as error:
        parser.error("; ".join(f"STATBOOK_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors()))


def _print_openapi() -> None:
    from statbook.app import describe_api

    print(json.dumps(describe_api().openapi(), indent=2))


def _serve(**options: Any) -> None:
    from statbook.server import serve
    from statbook.settings import Settings

    serve(Settings(**options))
