"""The `statbook` command."""

import argparse
import json
import os
import signal
import sys
import tempfile
from importlib.metadata import version

from pydantic import ValidationError

_BLAS_VARIABLES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def main() -> None:
    parser = argparse.ArgumentParser(prog="statbook", description="Statistical tables and regression over HTTP.")
    parser.add_argument("--version", action="version", version=f"statbook {version('statbook')}")
    commands = parser.add_subparsers(dest="command", required=True)
    serve = commands.add_parser("serve", help="start the service", argument_default=argparse.SUPPRESS)
    serve.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    serve.add_argument("--port", type=int, help="default: 8000")
    serve.add_argument("--workers", type=int, help="processes (default: one for each core, up to 4)")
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
    from statbook.app import create_app

    print(json.dumps(create_app().openapi(), indent=2))


def _serve(**options: str | int) -> None:
    import loky
    import uvicorn

    from statbook.server_log import LOG_CONFIG
    from statbook.settings import Settings

    settings = Settings(**options)  # type: ignore[arg-type]
    cores = loky.cpu_count()  # honours affinity and the container's CPU limit
    workers = settings.workers or min(cores, 4)
    blas_threads = settings.blas_threads or max(cores // workers, 1)
    # BLAS and prometheus_client read their variables when they are imported, so nothing above may import them.
    for name in _BLAS_VARIABLES:
        if settings.blas_threads or not os.environ.get(name):
            os.environ[name] = str(blas_threads)
    # uvicorn raises the signal again after draining: unwind then, so that the folder below is removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with tempfile.TemporaryDirectory(prefix="statbook-metrics-") as metrics_folder:
        if workers > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics_folder
        uvicorn.run(
            "statbook.worker:start",
            factory=True,
            host=settings.host,
            port=settings.port,
            workers=workers,
            ws="none",
            log_config=LOG_CONFIG,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,
            timeout_lame_duck=settings.lame_duck_seconds,
            timeout_worker_healthcheck=30,
        )
